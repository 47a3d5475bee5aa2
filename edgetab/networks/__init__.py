"""Each network's pre- and post-processing, once for all runtimes."""
