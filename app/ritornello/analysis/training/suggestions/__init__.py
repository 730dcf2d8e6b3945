"""Fits the boundary network and the classifiers that label loops."""
