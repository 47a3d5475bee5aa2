"""Skew, perspective and curl, applied alike to a picture and to the points that label it."""

import math
from dataclasses import dataclass
from random import Random
from typing import Self

import cv2
import numpy as np

from edgetab.core.types import Array, Pixels


@dataclass(frozen=True)
class Warp:
    """First each column of pixels is lifted by `lift`, as on a curled page. Then `matrix` moves the whole."""

    lift: Array
    matrix: Array
    size: tuple[int, int]  # the width and height that hold the result
    skew_degrees: float  # anticlockwise
    is_flat: bool

    @classmethod
    def random(cls, shape: tuple[int, ...], rnd: Random, is_photo: bool) -> Self:
        """A scan is only turned. A photo has perspective too, and perhaps a curl, and some ground around it."""
        height, width = shape
        degrees = rnd.gauss(0, rnd.choice([2, 6, 12] if is_photo else [0.5, 1.5, 4]))
        corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
        moved, lift, margin = corners, np.zeros(width, np.float32), 0.0
        if is_photo:
            taper_x, taper_y = (rnd.choice([-1, 1]) * rnd.uniform(0.01, most) for most in (0.09, 0.05))
            moved = corners + np.array([[1], [-1], [1], [-1]]) * [taper_x * width, taper_y * height]
            margin = rnd.uniform(-0.01, 0.1) * width
            if rnd.random() < 0.5:
                across = np.linspace(0, 1, width, dtype=np.float32)[:: rnd.choice([-1, 1])]
                shape_of_curl = across**3 if rnd.random() < 0.6 else np.sin(across * math.pi * rnd.uniform(0.8, 2))
                lift = shape_of_curl * np.float32(rnd.uniform(-0.035, 0.035) * width)
        moved = moved @ cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2].T
        moved = (moved - moved.min(0) + margin).astype(np.float32)
        right, bottom = np.ceil(moved.max(0) + margin).astype(int).tolist()
        size = max(right, 1), max(bottom, 1)
        return cls(lift, cv2.getPerspectiveTransform(corners, moved), size, degrees, not is_photo)

    def picture(self, grey: Pixels, ground: Pixels) -> Pixels:
        """`ground` shows where the page does not reach, and has the result's size."""
        if self.lift.any():
            xs, ys = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in grey.shape[::-1]))
            grey = cv2.remap(grey, xs, ys + self.lift, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return cv2.warpPerspective(grey, self.matrix, self.size, ground, cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT)

    def points(self, points: Array) -> Array:
        """Any array whose last axis is x and y."""
        xs, ys = points[..., 0], points[..., 1]
        lifted = np.stack([xs, ys - np.interp(xs, np.arange(len(self.lift)), self.lift), np.ones_like(xs)], -1)
        moved = lifted @ self.matrix.T
        return np.asarray(moved[..., :2] / moved[..., 2:])


def leftover_tilt(grey: Pixels, font_px: float, rnd: Random) -> Pixels:
    """What straightening leaves: under half a line from end to end, which labels bear as they are."""
    height, width = grey.shape
    tilt_y, tilt_x = (rnd.uniform(-1, 1) * min(0.02, 0.5 * font_px / side) for side in (width, height))
    shear = np.array([[1, tilt_x, -tilt_x * height / 2], [tilt_y, 1, -tilt_y * width / 2]])
    return cv2.warpAffine(grey, shear, (width, height), borderMode=cv2.BORDER_REPLICATE)
