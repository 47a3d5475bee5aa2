"""A picture that was cut, turned or flattened on its way in, and the way back to the caller's coordinates."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from edgetab.core.types import Array, Box, Pixels


class Warp(Protocol):
    """One step between two pictures. Points are ... x 2, with pixel corners at whole numbers."""

    def outward(self, points: Array) -> Array: ...

    def inward(self, points: Array) -> Array: ...


@dataclass(frozen=True)
class Shift:
    """A crop or a change of scale, which keeps boxes as boxes."""

    x: float = 0.0
    y: float = 0.0
    scale: float = 1.0  # outer units per inner pixel

    def outward(self, points: Array) -> Array:
        return points * self.scale + (self.x, self.y)

    def inward(self, points: Array) -> Array:
        return (points - (self.x, self.y)) / self.scale


@dataclass(frozen=True)
class View:
    pixels: Pixels
    warps: tuple[Warp, ...] = ()  # the latest first
    extent: tuple[float, float] = (np.inf, np.inf)  # the width and height of the caller's picture

    @classmethod
    def of(cls, pixels: Pixels, scale: float = 1.0) -> "View":
        """`scale` is the picture's pixels for each of the caller's units."""
        return cls(pixels, (Shift(scale=1 / scale),), (pixels.shape[1] / scale, len(pixels) / scale))

    @property
    def keeps_boxes(self) -> bool:
        return all(isinstance(warp, Shift) for warp in self.warps)

    @property
    def area(self) -> Box:
        """The box around it, in the caller's coordinates."""
        height, width = self.pixels.shape[:2]
        x0, y0, x1, y1 = bounds(self.to_caller(corners(np.array([[0, 0, width, height]]))))[0].tolist()
        return x0, y0, x1, y1

    def then(self, pixels: Pixels, *warps: Warp) -> "View":
        return View(pixels, (*warps, *self.warps), self.extent)

    def crop(self, x0: int, y0: int, x1: int, y1: int) -> "View":
        return self.then(self.pixels[y0:y1, x0:x1], Shift(x0, y0))

    def to_caller(self, points: Array) -> Array:
        for warp in self.warps:
            points = warp.outward(points)
        return points

    def from_caller(self, points: Array) -> Array:
        for warp in reversed(self.warps):
            points = warp.inward(points)
        return points


def corners(boxes: Array) -> Array:
    """N x 4 boxes as N x 4 x 2 points, clockwise from the top left."""
    return boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]


def bounds(polygons: Array) -> Array:
    """The box around each of N x points x 2 polygons."""
    return np.concatenate([polygons.min(1), polygons.max(1)], 1)


def box_overlaps(a: Array, b: Array) -> Array:
    """Intersection over union, for each box of `a` with each of `b`."""
    common = (np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])).clip(0).prod(2)
    return np.asarray(common / ((a[:, 2:] - a[:, :2]).prod(1)[:, None] + (b[:, 2:] - b[:, :2]).prod(1) - common))
