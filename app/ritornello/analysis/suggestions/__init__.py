"""Suggests labels in every dimension, each with a confidence. `draft.suggest` is the way in."""
