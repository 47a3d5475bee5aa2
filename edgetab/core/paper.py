"""The level of the paper behind the ink."""

LEAST_CONTRAST = 12  # grey levels; anything fainter is taken for paper
