"""Changes a model file's precision or runtime. It needs the `convert` extra, and no PyTorch."""
