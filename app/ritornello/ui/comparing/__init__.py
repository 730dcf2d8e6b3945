"""Versions of a track side by side, and the settling of their differences."""
