"""Cuts a large picture into overlapping tiles, so that time and memory grow in step with its area."""

from itertools import pairwise
from typing import NamedTuple

OVERLAP_PX = 128


class TileRange(NamedTuple):
    """A tile's pixels along one axis. It decides those from `first` to `last`; the rest is context."""

    start: int
    end: int
    first: int
    last: int

    def whole(self, stride: int = 1) -> slice:
        return slice(self.start // stride, self.end // stride)

    def own(self, stride: int = 1) -> slice:
        return slice(self.first // stride, self.last // stride)

    def own_within(self, stride: int = 1) -> slice:
        return slice((self.first - self.start) // stride, (self.last - self.start) // stride)


def tile_ranges(length: int, limit: int, overlap: int = OVERLAP_PX) -> list[TileRange]:
    """The fewest ranges of one size that cover `length`. The arguments are multiples of 16."""
    if length <= limit:
        return [TileRange(0, length, 0, length)]
    overlap = min(overlap, limit // 64 * 16)
    count = -(-(length - overlap) // (limit - overlap))
    size = min(limit, -(-(length + (count - 1) * overlap) // (64 * count)) * 64)
    starts = [(length - size) // 16 * n // (count - 1) * 16 for n in range(count)]
    cuts = [0, *((start + size + following) // 2 for start, following in pairwise(starts)), length]
    return [TileRange(start, start + size, cuts[n], cuts[n + 1]) for n, start in enumerate(starts)]
