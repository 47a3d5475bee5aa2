"""Measures that compare a result with its label."""
