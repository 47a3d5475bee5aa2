"""Deletes rules, frames, leaders and dust from the ink by their shape, since the readers would take them for text."""

import cv2
import numpy as np

from edgetab.core.imaging import kernel, runs
from edgetab.core.leaders import leader_blobs
from edgetab.core.rules import frame_mask, rule_strength
from edgetab.core.types import Array, Pixels


def erase_rules(
    strength: Pixels, faintest: int, line_mask: Pixels, cell_boxes: Array, em: float
) -> tuple[Pixels, Pixels]:
    """The ink without its rules, and the rules."""
    level = rule_strength(strength, 2.6 * em, 1)
    level[line_mask > 0] = 0  # a blurred word is as unbroken as a rule
    rules = cv2.max(level, rule_strength(strength, 1, 1.7 * em))
    if rules.any():
        strength = cv2.subtract(strength, rules) & ~_frame(strength > faintest, line_mask, cell_boxes, em)
    return strength, rules


def _frame(inked: Array, line_mask: Pixels, cell_boxes: Array, em: float) -> Pixels:
    """Away from a cell's edges, ink that is denser than a rule is text which touches one."""
    frame, inset = frame_mask(inked, em), round(0.5 * em)
    is_dense = cv2.blur(inked.view(np.uint8) * np.uint8(255), kernel(em, em).shape) > 45
    is_near_text = cv2.dilate(line_mask, kernel(1, 0.75 * em)) > 0
    frame[is_near_text & cv2.dilate(is_dense.view(np.uint8), kernel(3, 3)).view(bool)] = 0
    for x0, y0, x1, y1 in cell_boxes.tolist():
        inside = slice(y0 + inset, max(y1 - inset, 0)), slice(x0 + inset, max(x1 - inset, 0))
        frame[inside][is_dense[inside]] = 0
    return frame


def erase_leaders(strength: Pixels, inked: Pixels, labels: Array, boxes: Array, em: float) -> None:
    """Changes `strength`, `labels` and `boxes` in place."""
    if (dotted := leader_blobs(inked, labels, boxes, em)).any():
        gone = dotted.view(np.uint8).take(labels)
        labels[gone > 0], boxes[dotted] = 0, 0
        strength[(cv2.dilate(gone, kernel(3, 3)) > 0) & (labels == 0)] = 0


def rule_stubs(sizes: Array, off_edge: Array, is_masked: Array, em: float) -> Array:
    """Which blobs are what is left of an upright rule. `off_edge` is each one's distance from its column's edge."""
    is_at_edge = (off_edge < 0.3 * em + 1) & (~is_masked | (sizes[:, 1] > 1.1 * em))
    return np.asarray((sizes[:, 0] <= 0.2 * em + 1) & (is_at_edge | (sizes[:, 1] > 1.5 * em)))


def rule_dashes(boxes: Array, is_masked: Array, xs: Array, ys: Array, em: float) -> Array:
    """Which blobs make up dashed or dotted rules: they are thin, and cover much of one of the grid's boundaries."""
    sizes, centres = boxes[:, 2:] - boxes[:, :2], (boxes[:, :2] + boxes[:, 2:]) / 2
    is_dash, is_crossing = np.zeros(len(boxes), bool), np.ones(len(boxes), bool)
    for axis, (bounds, along) in enumerate(((xs, ys), (ys, xs))):
        nearest = ((bounds[1:] + bounds[:-1]) / 2).searchsorted(centres[:, axis])
        is_near = (np.abs(centres[:, axis] - bounds[nearest]) < 0.3 * em + 1) & (sizes[:, axis] <= 0.15 * em + 1)
        off = np.full(len(boxes), np.inf)
        shares = is_near * sizes[:, 1 - axis] / np.ptp(along)
        # Unlike a column of 1s, a rule goes on between the lines of text.
        is_dashed = (np.bincount(nearest, shares) > 0.3) & (np.bincount(nearest, shares * ~is_masked) > 0.1)
        for n in np.flatnonzero(is_dashed):
            # From the rule itself, since points and commas may lie as near to the boundary.
            off[nearest == n] = np.abs(centres[nearest == n, axis] - np.median(centres[is_near & (nearest == n), axis]))
        is_dash |= is_near & (off < 0.04 * em + 0.6)
        is_crossing &= off < sizes[:, axis] / 2 + 0.6
    return is_dash | is_crossing


def without_dust(inked: Array, line_mask: Pixels, em: float) -> list[list[int]]:
    """A line's runs of ink along x, less the lone specks and bits of rule that the mask does not call text."""
    pieces = runs(inked.any(0)).tolist()
    groups: list[list[int]] = []
    for start, end in pieces:
        if groups and start - groups[-1][1] < 0.7 * em:
            groups[-1][1] = end
        else:
            groups.append([start, end])

    def is_dust(start: int, end: int) -> bool:
        height = np.count_nonzero(inked[:, start:end].any(1))
        if height > 0.22 * em + 1:
            return False
        is_dash = max(0.22 * em, 1.5 * height) <= end - start <= 1.25 * em
        return end - start > 2.2 * em or not (is_dash or line_mask[:, start:end].any())

    return [group for group in groups if not is_dust(*group)]
