"""Beats and bars: a tracker listens once, and the decoder turns its evidence into a grid."""
