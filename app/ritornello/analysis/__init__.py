"""Bars, embeddings, segmenters, suggestions and tunes, and the training of their models."""
