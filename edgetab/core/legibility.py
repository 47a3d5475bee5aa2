"""What can spoil a picture of print: glare, blur and the picture's edge."""

import cv2
import numpy as np

from edgetab.core.imaging import grey_levels, kernel, scaled
from edgetab.core.types import Array, Box, Pixels

LEAST_FONT_PX = 9.0  # smaller print is often misread
MOST_BLUR_EMS = 0.26
_GLARE_EM_PX = 6  # in the copy that is searched
SATURATED, _BRIGHTEST_PAPER = 250, 238  # grey levels
_LEAST_GLARE_EMS = 1.5  # across
_HALO_SHARE = 0.25  # of the rim around what is burnt out
_STROKE_CONTRAST = 30  # grey levels
_EDGE_EMS = 0.7


def find_glare(grey: Pixels, em: float) -> Pixels | None:
    """A small mask of where light has burnt the paper out. Unlike a white cell, glare fades into the paper."""
    small = scaled(grey, min(_GLARE_EM_PX / em, 1))
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, kernel(_GLARE_EM_PX, _GLARE_EM_PX))
    if (level := grey_levels(paper, [0.4])[0]) > _BRIGHTEST_PAPER:
        return None
    side = _LEAST_GLARE_EMS * _GLARE_EM_PX
    burnt = cv2.morphologyEx((paper >= SATURATED).view(np.uint8), cv2.MORPH_OPEN, kernel(side, side))
    is_sloping = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, kernel(3, 3)) > 1
    is_between = (paper > (2 * level + SATURATED) / 3) & (paper < SATURATED) & is_sloping
    rim = cv2.dilate(burnt, kernel(side, side)) & ~burnt
    halo = cv2.morphologyEx(is_between.view(np.uint8), cv2.MORPH_OPEN, kernel(3, 3)) & rim
    return burnt if halo.sum() > _HALO_SHARE * rim.sum() else None


def blur_ems(grey: Pixels, em: float) -> float:
    """How wide the edges of strokes are, in the direction in which they are widest."""
    window = kernel(0.7 * em, 0.7 * em)
    contrast = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, window)[1:, 1:]
    if not (is_print := contrast > max(_STROKE_CONTRAST, contrast.max(initial=0) / 2)).any():
        return 0.0
    steps = (cv2.absdiff(grey[1:, 1:], other) for other in (grey[:-1, 1:], grey[1:, :-1]))
    steepest = min(cv2.mean(cv2.dilate(step, window), is_print.view(np.uint8))[0] for step in steps)
    return float(cv2.mean(contrast, is_print.view(np.uint8))[0] / max(steepest, 1) / em)


def cut_sides(box: Box, size: tuple[float, ...], em: float) -> Array:
    """Whether a table reaches the picture's edge at its left, top, right and bottom."""
    return np.asarray(np.r_[box[:2], np.subtract(size, box[2:])] < _EDGE_EMS * em)
