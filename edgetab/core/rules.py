"""Finds ruling lines. In `ink` and `strength`, 0 is paper."""

import cv2
import numpy as np

from edgetab.core.imaging import kernel, runs
from edgetab.core.types import Array, Pixels

_EVEN_SHARE = 0.55  # of a stroke's mean strength, which its weakest pixel must reach
_WAVER_GAIN = 1.33  # a scanned rule wavers in strength, so it counts as a third more than its steady part
_FRAME_LENGTH_EMS, _FRAME_DEPTH_EMS, _FRAME_STROKE_EMS = 2.5, 2, 0.22
_FRAME_INK_SHARE = 0.4  # of its box
_UPRIGHT_RULE_SHARE = 0.6  # of the picture's height
_CROSSING_PX, _LEANING_RULE_PX = 7, 14  # the largest gap in a rule, and its most width with both its edges


def blank_form_rules(grey: Pixels) -> Array:
    """The y of each rule, however thick, in a picture that has no text."""
    darkness = 255 - grey.mean(1)
    return np.asarray(runs(darkness > (darkness.max() + np.median(darkness)) / 2).mean(1))


def upright_rule_columns(edges: Pixels) -> Array:
    """Which columns of a mask of vertical edges, 0 or 255, belong to a rule."""
    totals = cv2.reduce(edges, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0]
    return np.asarray(totals > 255 * _UPRIGHT_RULE_SHARE * len(edges))


def leaning_rules(edges: Pixels, least_px: float) -> Array:
    """Which pixels of such a mask belong to a rule that need not be upright. Level rules leave gaps in it."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(edges, kernel(3, _CROSSING_PX)))
    height, area = stats[:, 3:].T
    is_rule = (height > least_px) & (area < _LEANING_RULE_PX * height)
    return np.asarray(is_rule.take(labels))


def rule_strength(strength: Pixels, width: float, height: float) -> Pixels:
    """The ink of strokes at least this large. Unlike the darkest row of a word, a rule is as dark as its average."""
    shape = kernel(width, height)
    stroke = cv2.morphologyEx(strength, cv2.MORPH_OPEN, shape, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    is_even = cv2.compare(
        stroke, cv2.convertScaleAbs(cv2.blur(strength, shape.shape[::-1]), alpha=_EVEN_SHARE), cv2.CMP_GT
    )
    return cv2.convertScaleAbs(stroke & is_even, alpha=_WAVER_GAIN)


def frame_mask(inked: Array, em: float) -> Pixels:
    """Rules that slant or waver, as scanned ones do: large, hollow shapes."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inked.view(np.uint8), connectivity=8)
    length, thickness, area = stats[:, 2:4].max(1), stats[:, 2:4].min(1), stats[:, 4]
    is_frame = (length > _FRAME_LENGTH_EMS * em) & np.where(
        thickness > _FRAME_DEPTH_EMS * em,
        area < _FRAME_INK_SHARE * length * thickness,
        area < _FRAME_STROKE_EMS * em * length,
    )
    is_frame[0] = False
    return cv2.dilate((is_frame * np.uint8(255)).take(labels), kernel(3, 3))
