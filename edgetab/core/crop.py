"""What every later step needs to know about a picture: where its ink is, which way round, and how big the text is."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from edgetab.core.types import Array, Pixels

DEFAULT_FONT_PX = 10.0
LEAST_CONTRAST = 12  # grey levels; anything fainter is taken for paper
_WINDOW_PX = 48
_LEGIBLE_GLYPH_PX = 24  # taller than this, a window holds too few glyphs to show a line's height
_MEASURED_PIXELS = 1_200_000


@dataclass(frozen=True)
class Survey:
    grey: Pixels  # cropped to the ink and made dark on light
    origin: tuple[int, int]  # x and y of the crop in the whole picture
    font_px: float


def survey(grey: Pixels) -> Survey | None:
    """None if the picture is blank."""
    paper = sorted(grey[[0, 0, -1, -1], [0, -1, 0, -1]].tolist())[2]
    rows, cols = (_inked(grey, paper, axis) for axis in (1, 0))
    if not len(rows) or rows[-1] - rows[0] < 3 or cols[-1] - cols[0] < 3:
        return None
    if (inked := _dark_on_light(grey[rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1])) is None:
        return None
    return Survey(inked, (int(cols[0]), int(rows[0])), _font_px(inked))


def resize(grey: Pixels, width: int, height: int) -> Pixels:
    """Scale without aliasing. Exact halvings and bilinear steps are several times faster than one area resize."""
    while grey.shape[1] >= 2 * width and grey.shape[0] >= 2 * height:
        grey = _halve(grey)
    is_gentle = width > 0.8 * grey.shape[1] and height > 0.8 * grey.shape[0]
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_LINEAR if is_gentle else cv2.INTER_AREA)


def scaled(grey: Pixels, scale: float) -> Pixels:
    return grey if scale == 1 else resize(grey, *(max(1, round(side * scale)) for side in grey.shape[::-1]))


def grey_levels(grey: Pixels, shares: list[float]) -> list[int]:
    """The level below which each share of the pixels lies."""
    step = 1 + int((grey.size / 20_000) ** 0.5)
    counts = cv2.calcHist([np.ascontiguousarray(grey[::step, ::step])], [0], None, [256], [0, 256]).ravel().cumsum()
    return counts.searchsorted(np.multiply(shares, counts[-1])).tolist()


def runs(flags: Any) -> Array:
    """The start and end of each stretch of true values, one pair a row."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def _halve(grey: Pixels) -> Pixels:
    height, width = grey.shape
    even = (
        cv2.copyMakeBorder(grey, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE) if height % 2 or width % 2 else grey
    )
    return cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _inked(grey: Pixels, paper: int, axis: int) -> Array:
    return np.flatnonzero((grey.min(axis) < paper - LEAST_CONTRAST) | (grey.max(axis) > paper + LEAST_CONTRAST))


def _dark_on_light(grey: Pixels) -> Pixels | None:
    """Invert light text on a dark ground, and stretch a dim or faded picture. None if it is all grain and shadow."""
    darkest, paper, lightest = grey_levels(grey, [0.002, 0.5, 0.998])
    is_inverted = paper < 140 and lightest - paper > 1.5 * (paper - darkest)
    if is_inverted:
        grey, darkest, lightest = ~grey, 255 - lightest, 255 - darkest
    if lightest < 230 or lightest - darkest < 140:
        if (
            cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8)).max()
            < 1.5 * LEAST_CONTRAST
        ):
            return None
        gain = min(255 / max(lightest - darkest, 1), 4)
        grey = cv2.LUT(grey, (255 - (lightest - np.arange(256)) * gain).clip(0, 255).astype(np.uint8))
    return grey


def _font_px(grey: Pixels) -> float:
    """Measure on a small copy first, and go finer only until two sizes agree."""
    levels = [grey]
    while levels[-1].size > _MEASURED_PIXELS and min(levels[-1].shape) > 16:
        levels.append(_halve(levels[-1]))
    level = len(levels) - 1
    height = _glyph_px(levels[level])
    while height > _LEGIBLE_GLYPH_PX and 0 < (coarser := _glyph_px(smaller := _halve(levels[-1]))) < 0.7 * height:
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
    darkness = 255 - grey.mean(1)
    rules = runs(darkness > (darkness.max() + np.median(darkness)) / 2).mean(1)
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
        strokes[:, cv2.reduce(strokes, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0] > 255 * 0.6 * height] = (
            0  # vertical rules
        )
    windows = np.zeros((-(-strokes.shape[1] // _WINDOW_PX), height + 1), np.uint8)
    windows[:, :-1] = np.maximum.reduceat(strokes, np.arange(0, strokes.shape[1], _WINDOW_PX), 1).T
    heights = np.sort(np.diff(runs(windows.ravel())).ravel())
    heights = heights[heights >= 4]
    return float(heights[len(heights) * 30 // 100 : len(heights) * 65 // 100 + 1].mean()) if len(heights) else 0.0
