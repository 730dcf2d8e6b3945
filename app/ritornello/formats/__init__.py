"""Annotation files: one module a format, and `registry` to read and write them all."""
