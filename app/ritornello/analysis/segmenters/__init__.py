"""Boundaries from one vector a bar, with nothing learned.

A boundary is the index of the bar that starts a segment. Every result holds 0 and the number of bars.
"""
