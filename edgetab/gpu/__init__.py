"""TensorRT and CUDA: building engines, caching them, and device memory."""
