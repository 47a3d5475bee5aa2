"""Measures the size of a picture's text, from the heights of its vertical strokes."""

import cv2
import numpy as np

from edgetab.core.imaging import halve, runs
from edgetab.core.paper import LEAST_CONTRAST
from edgetab.core.rules import blank_form_rules, leaning_rules, upright_rule_columns
from edgetab.core.types import Pixels

DEFAULT_FONT_PX = 10.0
CRISP_FONT_PX = 14  # in smaller print, a stroke or a point is about one pixel
_WINDOW_PX = 48
_LEGIBLE_GLYPH_PX = 24  # taller than this, a window holds too few glyphs to show a line's height
_MEASURED_PIXELS = 1_200_000
_LEAST_LEVEL_PX = 16  # the shorter side of the smallest copy
_HALVED_RATIO = 0.7  # glyphs that shrink less than this on halving were not glyphs
_LEAST_LEGIBLE_PX = 8
_LEAST_RATIO, _MOST_RATIO = 0.8, 1.25  # of two measurements that agree
_ANTIALIAS_PX, _CAPITAL_EMS = 0.5, 0.715  # fitted on rendered tables
_ROW_EMS, _LEAST_FONT_PX = 1.7, 5.0
_STROKE_SHARE = 0.3  # of a strong stroke's contrast
_STRIP_ASPECT = 8  # width over height
_LEAST_GLYPH_PX = 4
_RULE_GLYPHS = 2.5  # a stroke that is so many glyphs high is a rule
_LOW_PERCENTILE, _HIGH_PERCENTILE = 30, 65  # the heights between these are averaged


def measure_font_px(grey: Pixels) -> float:
    """Measure on a small copy first, and go finer only until two sizes agree."""
    levels = [grey]
    while levels[-1].size > _MEASURED_PIXELS and min(levels[-1].shape) > _LEAST_LEVEL_PX:
        levels.append(halve(levels[-1]))
    level = len(levels) - 1
    height = _glyph_px(levels[level])
    while (
        height > _LEGIBLE_GLYPH_PX and 0 < (coarser := _glyph_px(smaller := halve(levels[-1]))) < _HALVED_RATIO * height
    ):
        levels.append(smaller)
        level, height = level + 1, coarser
    while level and not _LEAST_LEGIBLE_PX <= height <= _LEGIBLE_GLYPH_PX:
        finer = _glyph_px(levels[level - 1])
        if height and _LEAST_RATIO < finer / (2 * height) < _MOST_RATIO:
            break
        level, height = level - 1, finer
    return (height - _ANTIALIAS_PX) / _CAPITAL_EMS * 2**level if height else _font_px_without_text(grey)


def _font_px_without_text(grey: Pixels) -> float:
    """For a form not yet filled in: the size of text that would suit its rules."""
    rules = blank_form_rules(grey)
    return max(float(np.median(np.diff(rules))) / _ROW_EMS, _LEAST_FONT_PX) if len(rules) > 2 else DEFAULT_FONT_PX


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
        steps, max(LEAST_CONTRAST, _STROKE_SHARE * strongest[len(strongest) * 3 // 4]), 255, cv2.THRESH_BINARY
    )[1]
    if height > 2 * _LEGIBLE_GLYPH_PX or height < width / _STRIP_ASPECT:
        strokes[:, upright_rule_columns(strokes)] = 0
        if (usual := _usual_run_px(strokes)) <= _LEGIBLE_GLYPH_PX:
            return usual
        # The sides of blank cells pass for large glyphs, but they go on from row to row.
        strokes[leaning_rules(strokes, _RULE_GLYPHS * usual)] = 0
    return _usual_run_px(strokes)


def _usual_run_px(strokes: Pixels) -> float:
    windows = np.zeros((-(-strokes.shape[1] // _WINDOW_PX), len(strokes) + 1), np.uint8)
    windows[:, :-1] = np.maximum.reduceat(strokes, np.arange(0, strokes.shape[1], _WINDOW_PX), 1).T
    heights = np.sort(np.diff(runs(windows.ravel())).ravel())
    heights = heights[heights >= _LEAST_GLYPH_PX]
    return (
        float(heights[len(heights) * _LOW_PERCENTILE // 100 : len(heights) * _HIGH_PERCENTILE // 100 + 1].mean())
        if len(heights)
        else 0.0
    )
