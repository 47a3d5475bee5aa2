"""FastTab's pre- and post-processing, for every back end."""
