"""FastTab: finds the grid in one pass, then decides which slots merge."""
