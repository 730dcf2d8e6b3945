"""The window for whoever leads a campaign: everyone's progress, and the corpus's measures."""
