"""Scripts that turn checkpoints into model files."""
