"""TableMASTER: writes a table as HTML tokens, one at a time."""
