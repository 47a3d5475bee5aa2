"""Separates the text's ink from paper, fills, rules and dot leaders. Sizes are in ems of the table's font."""

from dataclasses import dataclass

import cv2
import numpy as np

from edgetab.core.imaging import grey_levels
from edgetab.core.types import Array, Pixels

FAINTEST = 24  # grey levels; JPEG leaves ripples up to about this


@dataclass(frozen=True)
class Ink:
    strength: Pixels  # 0 is paper
    labels: Array  # each pixel's blob, counted from 1; 0 is paper
    boxes: Array  # x0, y0, x1, y1 of each blob, by label


def find_ink(grey: Pixels, line_mask: Pixels, cell_boxes: Array, em: float) -> Ink:
    """`line_mask` is the line mask, at the picture's size."""
    strength = _against_paper(grey, line_mask, cell_boxes, em)
    faintest = _faintest(strength, line_mask)
    rules = cv2.max(_rules(strength, (_odd(2.6 * em), 1)), _rules(strength, (1, _odd(1.7 * em))))
    if rules.any():
        strength = cv2.subtract(strength, rules) & ~_frame(strength > faintest, line_mask, cell_boxes, em)
    # Ink is judged against its neighbours, since pale and dark text share tables.
    nearby = cv2.dilate(strength, _kernel(em, em))
    floor = cv2.max(cv2.dilate(rules, _kernel(3, 3)) // 4, np.full_like(rules, faintest))
    inked = cv2.compare(strength, cv2.max(cv2.convertScaleAbs(nearby, alpha=0.27), floor), cv2.CMP_GT)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inked, connectivity=8)
    boxes = np.concatenate([stats[:, :2], stats[:, :2] + stats[:, 2:4]], 1)
    if (dotted := _dotted(inked, labels, boxes, em)).any():
        gone = dotted.view(np.uint8).take(labels)
        labels[gone > 0], boxes[dotted] = 0, 0
        strength[(cv2.dilate(gone, _kernel(3, 3)) > 0) & (labels == 0)] = 0
    boxes[0] = 0
    return Ink(strength, labels, boxes)


def _odd(size: float) -> int:
    return int(size) | 1


def _kernel(width: float, height: float) -> Pixels:
    return np.ones((_odd(height), _odd(width)), np.uint8)


def _against_paper(grey: Pixels, line_mask: Pixels, cell_boxes: Array, em: float) -> Pixels:
    """How far each pixel is from the fill behind it, for dark text and for light text on a dark fill."""
    kernel = _kernel(0.8 * em + 2, 0.8 * em + 2)
    strength = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, kernel)
    sums = cv2.integral(cv2.compare(grey, np.full_like(grey, 205), cv2.CMP_LT) & 1)
    x0, y0, x1, y1 = cell_boxes.T
    dark_pixels = sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]
    for left, top, right, bottom in cell_boxes[dark_pixels > 0.4 * (x1 - x0) * (y1 - y0)].tolist():
        area = slice(top, bottom), slice(left, right)
        # Judged around the text, because the cell's box may take in white paper beside its fill.
        around = cv2.dilate(line_mask[area], _kernel(0.3 * em, 0.5 * em)) > 0
        darkest, fill, lightest = grey_levels(
            grey[area][around][None] if around.any() else grey[area], [0.03, 0.5, 0.97]
        )
        if lightest - fill > fill - darkest:
            strength[area] = cv2.morphologyEx(grey[area], cv2.MORPH_TOPHAT, kernel)
    return strength


def _rules(strength: Pixels, size: tuple[int, int]) -> Pixels:
    """Strokes longer than any letter. Unlike the darkest row of a word, a rule is as dark as its own average."""
    stroke = cv2.morphologyEx(strength, cv2.MORPH_OPEN, _kernel(*size), borderType=cv2.BORDER_CONSTANT, borderValue=0)
    is_even = cv2.compare(stroke, cv2.convertScaleAbs(cv2.blur(strength, size), alpha=0.55), cv2.CMP_GT)
    # A scanned rule wavers in strength, so a third more than its steady part is taken away.
    return cv2.convertScaleAbs(stroke & is_even, alpha=1.33)


def _frame(inked: Array, line_mask: Pixels, cell_boxes: Array, em: float) -> Pixels:
    """Rules that slant or waver, as scanned ones do: large, hollow shapes."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inked.view(np.uint8), connectivity=8)
    length, thickness = stats[:, 2:4].max(1), stats[:, 2:4].min(1)
    is_frame = (length > 2.5 * em) & np.where(
        thickness > 2 * em, stats[:, 4] < 0.4 * length * thickness, stats[:, 4] < 0.22 * em * length
    )
    is_frame[0] = False
    frame = cv2.dilate((is_frame * np.uint8(255)).take(labels), _kernel(3, 3))
    # Away from the edges, ink that is denser than a rule is text which touches one.
    inset, is_dense = round(0.5 * em), cv2.blur(inked.view(np.uint8) * np.uint8(255), (_odd(em),) * 2) > 45
    frame[
        (cv2.dilate(line_mask, _kernel(1, 0.75 * em)) > 0)
        & cv2.dilate(is_dense.view(np.uint8), _kernel(3, 3)).view(bool)
    ] = 0
    for x0, y0, x1, y1 in cell_boxes.tolist():
        inside = slice(y0 + inset, max(y1 - inset, 0)), slice(x0 + inset, max(x1 - inset, 0))
        frame[inside][is_dense[inside]] = 0
    return frame


def _faintest(strength: Pixels, line_mask: Pixels) -> int:
    """The weakest ink that stands out from this picture's grain."""
    unmarked = strength[::2, ::2][line_mask[::2, ::2] == 0]
    grain = grey_levels(unmarked[None], [0.5])[0] if unmarked.size else 0
    return min(FAINTEST + 2 * grain, 120)


def _dotted(inked: Pixels, labels: Array, boxes: Array, em: float) -> Array:
    """Which blobs belong to a leader or a broken rule: a chain of small marks, longer than an ellipsis."""
    sizes = boxes[:, 2:] - boxes[:, :2]
    found = np.zeros(len(boxes), bool)
    for axis, gap, length in ((0, 0.8, 1.6), (1, 0.45, 2.0)):
        is_small = (sizes[:, 1 - axis] <= 0.22 * em + 1) & (sizes[:, axis] <= 0.45 * em + 1)
        is_small[0] = False
        if is_small.sum() < 4:
            continue
        small = (is_small * np.uint8(255)).take(labels)
        thick, bridge, line = (
            np.rot90(kernel, axis) for kernel in (_kernel(1, 3), _kernel(gap * em, 1), _kernel(length * em, 1))
        )
        chain = cv2.morphologyEx(cv2.dilate(small, thick), cv2.MORPH_CLOSE, bridge) & ~cv2.dilate(inked & ~small, thick)
        chain = cv2.morphologyEx(chain, cv2.MORPH_OPEN, line, borderType=cv2.BORDER_CONSTANT, borderValue=0)
        found[labels[(chain & small) > 0]] = True
    return found
