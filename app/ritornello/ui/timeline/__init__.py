"""The rows that share one time axis."""
