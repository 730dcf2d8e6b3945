"""Project folders and caches on disk."""
