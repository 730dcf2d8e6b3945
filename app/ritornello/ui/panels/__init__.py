"""The widgets around the timeline."""
