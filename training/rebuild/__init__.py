"""Rebuilds all the training data from its public sources."""
