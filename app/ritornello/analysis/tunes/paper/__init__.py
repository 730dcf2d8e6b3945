"""The methods of the jazz standard recognition paper, which classify windows of a performance."""
