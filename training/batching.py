"""Groups samples of one picture size into batches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from edgetab.core.types import Array

Sample = dict[str, Array]
Batch = dict[str, Tensor]
MOST_PICTURES = 12  # for each multiple of the batch size


def by_size(samples: Iterable[Sample | None], pixels: float, multiple: int) -> Iterator[Batch]:
    """Each batch holds about `pixels` x `multiple` pixels of "image". Other arrays are padded with zeros."""
    waiting: dict[tuple[int, ...], list[Sample]] = defaultdict(list)
    for sample in filter(None, samples):
        shape = sample["image"].shape
        group = waiting[shape]
        group.append(sample)
        if len(group) >= multiple * min(pixels / sample["image"].size, MOST_PICTURES):
            del waiting[shape]
            yield {name: _stack([member[name] for member in group]) for name in sample}


def _stack(arrays: list[Array]) -> Tensor:
    shape = np.max([array.shape for array in arrays], 0).astype(int)
    stacked = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for index, array in enumerate(arrays):
        stacked[index][tuple(map(slice, array.shape))] = array
    return torch.from_numpy(stacked)
