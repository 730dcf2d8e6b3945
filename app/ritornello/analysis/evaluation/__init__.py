"""Scores segmentation methods against references, as the comparison of barwise embeddings does."""
