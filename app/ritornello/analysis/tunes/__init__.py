"""Recognises a tune across performances, and carries an annotation from one to another."""
