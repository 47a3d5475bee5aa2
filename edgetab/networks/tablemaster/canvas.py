"""Places a picture on TableMASTER's canvas. Training uses this too."""

from dataclasses import dataclass

import cv2
import numpy as np

from edgetab.core.paper import paper_level
from edgetab.core.types import Array, Pixels

SIDE = 480
HEIGHT_STEP = 32
BEFORE, AFTER = 4, 12  # the narrow model's margins; its counter keeps the last 8 px for an end mark


@dataclass(frozen=True)
class Canvas:
    """The network's picture, and where the original lies on it."""

    pixels: Pixels  # height x width x channels
    scale: tuple[float, float]  # canvas pixels per original pixel, in x and y
    margin: int

    def to_picture(self, boxes: Array) -> Array:
        """The network's boxes (centre and size, as fractions of SIDE) as corners in the original's pixels."""
        centre, half = boxes[..., :2] * SIDE, boxes[..., 2:] * SIDE / 2
        return (np.concatenate([centre - half, centre + half], -1) - self.margin) / np.tile(self.scale, 2)


def square_canvas(bgr: Pixels) -> Canvas:
    """The published recipe: bilinear, without antialiasing, at the top left of a black square."""
    height, width = bgr.shape[:2]
    size = [max(1, side * SIDE // max(height, width)) for side in (width, height)]
    pixels = np.zeros((SIDE, SIDE, 3), np.uint8)
    pixels[: size[1], : size[0]] = cv2.resize(bgr, size)
    return Canvas(pixels, (size[0] / width, size[1] / height), 0)


def trimmed_canvas(grey: Pixels) -> Canvas:
    """The narrow model's recipe: paper for padding, and no more height than the picture needs."""
    height, width = grey.shape
    scale = (SIDE - BEFORE - AFTER) / max(height, width)
    size = [max(1, round(side * scale)) for side in (width, height)]
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    below = AFTER + -(size[1] + BEFORE + AFTER) % HEIGHT_STEP
    paper = paper_level(small)
    pixels = cv2.copyMakeBorder(small, BEFORE, below, BEFORE, SIDE - BEFORE - size[0], cv2.BORDER_CONSTANT, value=paper)
    return Canvas(pixels[..., None], (size[0] / width, size[1] / height), BEFORE)
