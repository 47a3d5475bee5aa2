"""ROI Align as matrices, so that the span graph needs no special operator in any runtime."""

import numpy as np

from edgetab.core.types import Array

STRIDE = 8


def pooling_matrices(bounds: Array, length: int, padded_lines: int) -> Array:
    """1 x 2 x lines x length weights over a feature axis: each line's mean, and a bilinear sample at its start.

    `bounds` are in the network's pixels. Lines past the last are all zero.
    """
    left = np.arange(length, dtype=np.float32)
    edges = (bounds[:, None] / STRIDE).astype(np.float32)
    low, high = edges[:-1], edges[1:]
    weights = np.zeros((1, 2, padded_lines, length), np.float32)
    weights[0, 0, : len(low)] = np.maximum(np.minimum(high, left + 1) - np.maximum(low, left), 0) / (high - low)
    weights[0, 1, : len(low)] = np.maximum(1 - np.abs(left + 0.5 - low), 0)
    return weights
