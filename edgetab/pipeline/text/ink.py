"""Separates the text's ink from paper, fills, rules and dot leaders. Sizes are in ems of the table's font."""

from dataclasses import dataclass

import cv2
import numpy as np

from edgetab.core.imaging import grey_levels, kernel, runs
from edgetab.core.types import Array, Pixels
from edgetab.pipeline.patches.scrubbing import erase_leaders, erase_rules

FAINTEST = 24  # grey levels; JPEG leaves ripples up to about this
_NEIGHBOUR_SHARE = 0.27  # of the strongest ink within an em
_STROKE_EMS = 0.8  # anything thicker is a fill
_FILL_LEVEL = 205  # a darker grey level may be a fill
_FILL_SHARE = 0.4  # of a cell
_AROUND_X_EMS, _AROUND_Y_EMS = 0.3, 0.5  # how far around the line mask a fill is judged
_TONE_QUANTILES = [0.03, 0.5, 0.97]
_MOST_GRAIN = 120  # grey levels


@dataclass(frozen=True)
class Ink:
    strength: Pixels  # 0 is paper
    labels: Array  # each pixel's blob, counted from 1; 0 is paper
    boxes: Array  # x0, y0, x1, y1 of each blob, by label


def find_ink(grey: Pixels, line_mask: Pixels, cell_boxes: Array, em: float) -> Ink:
    """`line_mask` is at the picture's size."""
    strength = _against_paper(grey, line_mask, cell_boxes, em)
    faintest = _faintest(strength, line_mask)
    strength, rules = erase_rules(strength, faintest, line_mask, cell_boxes, em)
    # Ink is judged against its neighbours, since pale and dark text share tables.
    nearby = cv2.dilate(strength, kernel(em, em))
    floor = cv2.max(cv2.dilate(rules, kernel(3, 3)) // 4, np.full_like(rules, faintest))
    inked = cv2.compare(strength, cv2.max(cv2.convertScaleAbs(nearby, alpha=_NEIGHBOUR_SHARE), floor), cv2.CMP_GT)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inked, connectivity=8)
    boxes = np.concatenate([stats[:, :2], stats[:, :2] + stats[:, 2:4]], 1)
    erase_leaders(strength, inked, labels, boxes, em)
    boxes[0] = 0
    return Ink(strength, labels, boxes)


def filled_bands(grey: Pixels, em: float) -> Array:
    """For want of cells, boxes that may hold light text on a fill: the whole picture, and each dark band across it."""
    bands = runs((grey < _FILL_LEVEL).mean(1) > _FILL_SHARE)
    rows = [(0, len(grey)), *bands[np.diff(bands)[:, 0] > em].tolist()]
    return np.array([[0, top, grey.shape[1], bottom] for top, bottom in rows])


def _against_paper(grey: Pixels, line_mask: Pixels, cell_boxes: Array, em: float) -> Pixels:
    """How far each pixel is from the fill behind it, for dark text and for light text on a dark fill."""
    window = kernel(_STROKE_EMS * em + 2, _STROKE_EMS * em + 2)
    strength = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, window)
    sums = cv2.integral(cv2.compare(grey, np.full_like(grey, _FILL_LEVEL), cv2.CMP_LT) & 1)
    x0, y0, x1, y1 = cell_boxes.T
    dark_pixels = sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]
    for left, top, right, bottom in cell_boxes[dark_pixels > _FILL_SHARE * (x1 - x0) * (y1 - y0)].tolist():
        area = slice(top, bottom), slice(left, right)
        # Judged around the text, because the cell's box may take in white paper beside its fill.
        around = cv2.dilate(line_mask[area], kernel(_AROUND_X_EMS * em, _AROUND_Y_EMS * em)) > 0
        darkest, fill, lightest = grey_levels(grey[area][around][None] if around.any() else grey[area], _TONE_QUANTILES)
        if lightest - fill > fill - darkest:
            strength[area] = cv2.morphologyEx(grey[area], cv2.MORPH_TOPHAT, window)
    return strength


def _faintest(strength: Pixels, line_mask: Pixels) -> int:
    """The weakest ink that stands out from this picture's grain."""
    unmarked = strength[::2, ::2][line_mask[::2, ::2] == 0]
    grain = grey_levels(unmarked[None], [0.5])[0] if unmarked.size else 0
    return min(FAINTEST + 2 * grain, _MOST_GRAIN)
