"""What a network gets right on held-out data, in terms that mean more than its losses."""

Scores = dict[str, tuple[float, float]]  # each is a numerator and a denominator, so that batches add up
