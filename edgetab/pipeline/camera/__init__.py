"""Follows a page from one frame of a camera to the next."""
