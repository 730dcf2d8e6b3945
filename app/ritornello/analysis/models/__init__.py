"""Pretrained models that others publish: which there are, where they are kept, and reading them safely."""
