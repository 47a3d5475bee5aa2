"""Labelled tables, and the measures that compare a result with them."""
