"""Fits the network behind tune recognition."""
