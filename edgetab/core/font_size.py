"""Measures the size of a picture's text, from the heights of its vertical strokes."""

import cv2
import numpy as np

from edgetab.core.imaging import halve, runs
from edgetab.core.paper import LEAST_CONTRAST
from edgetab.core.rules import blank_form_rules, upright_rule_columns
from edgetab.core.types import Pixels

DEFAULT_FONT_PX = 10.0
_WINDOW_PX = 48
_LEGIBLE_GLYPH_PX = 24  # taller than this, a window holds too few glyphs to show a line's height
_MEASURED_PIXELS = 1_200_000


def measure_font_px(grey: Pixels) -> float:
    """Measure on a small copy first, and go finer only until two sizes agree."""
    levels = [grey]
    while levels[-1].size > _MEASURED_PIXELS and min(levels[-1].shape) > 16:
        levels.append(halve(levels[-1]))
    level = len(levels) - 1
    height = _glyph_px(levels[level])
    while height > _LEGIBLE_GLYPH_PX and 0 < (coarser := _glyph_px(smaller := halve(levels[-1]))) < 0.7 * height:
        levels.append(smaller)
        level, height = level + 1, coarser
    while level and not 8 <= height <= _LEGIBLE_GLYPH_PX:
        finer = _glyph_px(levels[level - 1])
        if height and 0.8 < finer / (2 * height) < 1.25:
            break
        level, height = level - 1, finer
    # Fitted on rendered tables: capitals and digits are 0.715 em, and antialiasing adds half a pixel.
    return (height - 0.5) / 0.715 * 2**level if height else _font_px_without_text(grey)


def _font_px_without_text(grey: Pixels) -> float:
    """For a form not yet filled in: the size of text that would suit its rules."""
    rules = blank_form_rules(grey)
    return max(float(np.median(np.diff(rules))) / 1.7, 5.0) if len(rules) > 2 else DEFAULT_FONT_PX


def _glyph_px(grey: Pixels) -> float:
    """The usual height of a run of vertical strokes within a narrow window; 0 if there is none.

    Horizontal rules and fills have no such strokes, and light text has the same ones as dark.
    """
    height, width = grey.shape
    if width < 2:
        return 0.0
    steps = cv2.absdiff(grey[:, 1:], grey[:, :-1])
    strongest = np.sort(steps.max(0))
    strongest = strongest[strongest > LEAST_CONTRAST]
    if not len(strongest):
        return 0.0
    strokes = cv2.threshold(
        steps, max(LEAST_CONTRAST, 0.3 * strongest[len(strongest) * 3 // 4]), 255, cv2.THRESH_BINARY
    )[1]
    if height > 2 * _LEGIBLE_GLYPH_PX or height < width / 8:
        strokes[:, upright_rule_columns(strokes)] = 0
    windows = np.zeros((-(-strokes.shape[1] // _WINDOW_PX), height + 1), np.uint8)
    windows[:, :-1] = np.maximum.reduceat(strokes, np.arange(0, strokes.shape[1], _WINDOW_PX), 1).T
    heights = np.sort(np.diff(runs(windows.ravel())).ravel())
    heights = heights[heights >= 4]
    return float(heights[len(heights) * 30 // 100 : len(heights) * 65 // 100 + 1].mean()) if len(heights) else 0.0
