"""The Tune panel, and the row that shows a match on the timeline."""
