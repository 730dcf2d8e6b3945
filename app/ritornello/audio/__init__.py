"""Decoding, peaks and playback."""
