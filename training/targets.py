"""Dense targets along one axis, and their loss. FastTab and the narrow TableMASTER's counter share them."""

import numpy as np
import torch.nn.functional as F
from torch import Tensor

from edgetab.core.types import Array


def content_runs(extents: Array, length: int, inset: float) -> Array | None:
    """Where each line's run starts and ends, drawn in so that gaps show. None if lines overlap or are unknown."""
    if np.isnan(extents).any():
        return None
    low, high = extents[:, 0] + inset, extents[:, 1] - inset
    lack = np.maximum(3.2 - (low[1:] - high[:-1]), 0) / 2
    low[1:] += lack
    high[:-1] -= lack
    lack = np.maximum(3 - (high - low), 0) / 2
    edges = np.stack([low - lack, high + lack], 1).round().clip(1, length - 1).astype(int)
    return edges if np.diff(edges.ravel()).min() >= 2 else None


def content_target(runs: Array, length: int) -> Array:
    """Per pixel, whether it is inside a line's run, and a weight that makes narrow runs and gaps count."""
    edges = runs.ravel()
    sizes = np.diff(np.r_[0, edges, length])
    weight = np.repeat(np.clip(8 / sizes, 0.15, 2.5), sizes)
    weight[np.r_[edges, edges - 1]] *= 0.3
    return np.stack([np.repeat(np.arange(len(sizes)) % 2, sizes), weight], 1).astype(np.float32)


def weighted_loss(logits: Tensor, target: Tensor, weight: Tensor) -> Tensor:
    total = F.binary_cross_entropy_with_logits(logits.float(), target.float(), weight.float(), reduction="sum")
    return total / weight.sum().clamp(min=1)
