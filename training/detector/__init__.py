"""The table detector: a dense mask over a small picture of a page."""
