"""Ritornello: a workstation for annotating the structure of music."""

__version__ = "0.1.0"
