"""Fits the models that ship with the program, and refits them for a project."""
