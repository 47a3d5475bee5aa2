"""Distorts a straight picture on purpose, to measure straightening. Training uses this too."""

import cv2
import numpy as np

from edgetab.core.types import Array, Pixels
from edgetab.core.view import corners

WHITE = (255, 255, 255)


def turn(pixels: Pixels, degrees: float) -> Pixels:
    """Anticlockwise, on a white ground just large enough."""
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    return _move_corners(pixels, _corners(pixels) @ matrix.T)


def keystone(pixels: Pixels, shifts: Array) -> Pixels:
    """Move each corner by a row of `shifts`, which are shares of the picture's width and height."""
    return _move_corners(pixels, _corners(pixels) + shifts * pixels.shape[1::-1])


def curl(pixels: Pixels, rise: float, at_left: bool) -> Pixels:
    """Bend the rows towards one side, as near a book's spine. `rise` is a share of the width, upwards."""
    height, width = pixels.shape[:2]
    room = round(abs(rise) * width * 1.25) + 1
    xs, ys = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(-room, height + room, dtype=np.float32))
    nearness = (1 - xs / width if at_left else xs / width) ** 3
    lifted = ys + rise * width * nearness * (1.2 - 0.4 * (ys / height).clip(0, 1))
    return cv2.remap(pixels, xs, lifted, cv2.INTER_CUBIC, borderValue=WHITE)


def _corners(pixels: Pixels) -> Array:
    return corners(np.array([[0, 0, *pixels.shape[1::-1]]], np.float32))[0]


def _move_corners(pixels: Pixels, moved: Array) -> Pixels:
    moved = (moved - moved.min(0) + 2).astype(np.float32)
    matrix = cv2.getPerspectiveTransform(_corners(pixels), moved)
    size = (moved.max(0) + 2).round().astype(int).tolist()
    return cv2.warpPerspective(pixels, matrix, size, flags=cv2.INTER_CUBIC, borderValue=WHITE)
