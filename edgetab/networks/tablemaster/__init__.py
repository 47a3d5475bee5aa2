"""TableMASTER's pre-processing, decoding and post-processing, for every back end."""
