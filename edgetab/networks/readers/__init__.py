"""Text recognisers. Each takes line crops and returns a reading for each."""
