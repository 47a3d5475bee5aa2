"""The TensorRT back end, with engine building, the engine cache and device memory."""

from edgetab.runtime.tensorrt.backend import create

__all__ = ["create"]
