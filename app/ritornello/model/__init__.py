"""Immutable values and pure edits, in integer time. No Qt and no I/O."""
