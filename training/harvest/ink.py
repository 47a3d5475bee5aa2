"""Compares the picture with what the PDF says is on it."""

import cv2
import numpy as np

from edgetab.core.types import Array, Box, Pixels
from training.harvest.boxes import grown, pixel_boxes

_LEAST_CONTRAST = 50  # grey levels between neighbouring pixels
_GLYPH_HALO_PX, _RULE_HALO_PX = 1.5, 3.0


def outlines(grey: Pixels) -> Pixels:
    """1 at the edges of ink, on any background."""
    gradient = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    return cv2.threshold(gradient, _LEAST_CONTRAST, 1, cv2.THRESH_BINARY)[1]


def ink_in(ink: Pixels, boxes: Array) -> Array:
    """The number of inked pixels in each box."""
    totals = cv2.integral(ink)
    x0, y0, x1, y1 = pixel_boxes(boxes, ink.shape).T
    return totals[y1, x1] - totals[y0, x1] - totals[y1, x0] + totals[y0, x0]


def stray_ink(ink: Pixels, glyph_boxes: Array, rule_boxes: Array) -> Pixels:
    """The ink that is neither text nor rule: pictures, stamps, and letters that the text layer lacks."""
    stray = ink.copy()
    for boxes, halo in ((glyph_boxes, _GLYPH_HALO_PX), (rule_boxes, _RULE_HALO_PX)):
        for x0, y0, x1, y1 in pixel_boxes(grown(boxes, halo, halo), ink.shape).tolist():
            stray[y0:y1, x0:x1] = 0
    return stray


def ink_box(ink: Pixels, within: Box) -> Box | None:
    x0, y0, x1, y1 = pixel_boxes([within], ink.shape)[0].tolist()
    if x1 <= x0 or y1 <= y0:
        return None
    x, y, width, height = cv2.boundingRect(ink[y0:y1, x0:x1])
    return (x0 + x, y0 + y, x0 + x + width, y0 + y + height) if width else None
