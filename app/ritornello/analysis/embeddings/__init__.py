"""One vector for each bar, or for any other span of a sound."""
