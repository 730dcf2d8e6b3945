"""Other ways to find loops, in rows under the person's own."""
