"""Quantises a model to INT8 and checks what that costs. It needs the `convert` extra, and no PyTorch."""
