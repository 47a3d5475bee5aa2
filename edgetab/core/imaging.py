"""Small operations on pixels and profiles."""

from typing import Any

import cv2
import numpy as np

from edgetab.core.types import Array, Pixels

_BILINEAR_SCALE = 0.8  # shrinking further than this would alias
_HISTOGRAM_PIXELS = 20_000


def to_grey(image: Pixels) -> Pixels:
    """Always a new array, so the caller may reuse theirs."""
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image.copy()


def resize(grey: Pixels, width: int, height: int) -> Pixels:
    """Scale without aliasing. Exact halvings and bilinear steps are several times faster than one area resize."""
    while grey.shape[1] >= 2 * width and grey.shape[0] >= 2 * height:
        grey = halve(grey)
    is_gentle = width > _BILINEAR_SCALE * grey.shape[1] and height > _BILINEAR_SCALE * grey.shape[0]
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_LINEAR if is_gentle else cv2.INTER_AREA)


def scaled(grey: Pixels, scale: float) -> Pixels:
    return grey if scale == 1 else resize(grey, *(max(1, round(side * scale)) for side in grey.shape[::-1]))


def halve(grey: Pixels) -> Pixels:
    height, width = grey.shape
    even = (
        cv2.copyMakeBorder(grey, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE) if height % 2 or width % 2 else grey
    )
    return cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def grey_levels(grey: Pixels, shares: list[float]) -> list[int]:
    """The level below which each share of the pixels lies."""
    step = 1 + int((grey.size / _HISTOGRAM_PIXELS) ** 0.5)
    counts = cv2.calcHist([np.ascontiguousarray(grey[::step, ::step])], [0], None, [256], [0, 256]).ravel().cumsum()
    return counts.searchsorted(np.multiply(shares, counts[-1])).tolist()


def runs(flags: Any) -> Array:
    """The start and end of each stretch of true values, one pair a row."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def kernel(width: float, height: float) -> Pixels:
    """A rectangle for morphology, with each side made odd."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def edge_pixels(grey: Pixels) -> Pixels:
    return np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
