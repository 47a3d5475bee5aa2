"""PyTorch definitions of the models, their checkpoints, and what trains them."""
