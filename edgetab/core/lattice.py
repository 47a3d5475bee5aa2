"""The grid that a table's rules and fills mark out."""

from typing import NamedTuple

import cv2
import numpy as np

from edgetab.core.imaging import kernel, scaled
from edgetab.core.types import Array, Pixels

_LARGE_EM_PX = 24  # a finer picture is halved
_EDGE_CONTRAST, _FAINT_CONTRAST = 14, 5  # grey levels
_STROKE_EMS = 1.6, 0.9  # across and down; a shorter stroke is taken for a letter's
_LONG_SHARE = 0.6  # of the table: other rules may end at one this long
_SHORT_SHARE, _SHORT_EMS = 0.15, 2  # a shorter rule counts only where a boundary was guessed
_STEP_SHARE = 0.7  # of a rule; text that touches it hides the rest
_DASH_GAP_EMS = 0.4
_SLACK_EMS = 0.2  # by which a rule may stray from its line, or stop short of the next
_LEAST_CELL_EMS = 0.6  # rules that lie closer are one


class Lattice(NamedTuple):
    """A side that is neither ruled nor open has dashes or text along it."""

    ys: Array  # the boundaries of the rows
    xs: Array
    is_ruled: Array  # rows x columns x the left and the upper side of each grid cell
    is_open: Array


class _Edges:
    """Steps of tone from one row of pixels to the next but one: at a rule, or at the edge of a fill."""

    def __init__(self, grey: Pixels, em: float, stroke_ems: float) -> None:
        self._em, self._padded = em, cv2.copyMakeBorder(grey, 1, 1, 0, 0, cv2.BORDER_CONSTANT, value=255)
        steps = cv2.absdiff(self._padded[2:], self._padded[:-2])
        is_edge = cv2.threshold(steps, _EDGE_CONTRAST, 1, cv2.THRESH_BINARY)[1]
        solid = cv2.morphologyEx(is_edge, cv2.MORPH_OPEN, kernel(stroke_ems * em, 1))
        self._lengths = cv2.reduce(solid, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0]

    def lines(self, least_px: float) -> Array:
        """The longest edges that lie a cell apart, each in the middle of its rule."""
        lengths, reach, found = self._lengths.copy(), round(_LEAST_CELL_EMS * self._em), []
        while lengths[peak := int(lengths.argmax())] > least_px:
            near = lengths[(start := max(peak - reach, 0)) : peak + reach + 1]
            places = (near > 0.7 * lengths[peak]).nonzero()[0]
            found.append(start + (places[0] + places[-1] + 1) / 2)
            near[:] = 0
        return np.sort(found)

    def is_ruled(self, lines: Array, crossing: Array) -> Array:
        """For each line, from each of the `crossing` lines to the next. A letter's stem stops short of them."""
        darker, lighter = self._strips(lines)
        inner, whole = self._ends(crossing, _SLACK_EMS * self._em), self._ends(crossing, 0)
        is_step = lighter - darker > _EDGE_CONTRAST
        steps = np.add.reduceat(is_step, inner, 2, np.int32)[..., ::2]
        contrast = np.maximum.reduceat(lighter, whole, 2) - np.maximum.reduceat(darker, whole, 2)
        is_whole = (contrast[..., ::2] > _EDGE_CONTRAST) & is_step[..., inner[::2]] & is_step[..., inner[1::2] - 1]
        return np.asarray((is_whole & (steps >= _STEP_SHARE * np.diff(inner)[::2])).any(1))

    def is_open(self, lines: Array, crossing: Array) -> Array:
        """The same, for a gap too long for a dashed rule."""
        darker, lighter = self._strips(lines)
        steps = cv2.dilate((lighter - darker).max(1), kernel(_DASH_GAP_EMS * self._em, 1))
        least = np.minimum.reduceat(steps, self._ends(crossing, _SLACK_EMS * self._em), 1)[:, ::2]
        return np.asarray(least <= _FAINT_CONTRAST)

    def _strips(self, lines: Array) -> tuple[Array, Array]:
        """The darker and the lighter tone of each step near each line."""
        reach = round(_SLACK_EMS * self._em) + 2
        rows = (lines.astype(int)[:, None] + np.arange(1 - reach, reach + 2)).clip(0, len(self._padded) - 1)
        strips = self._padded[rows]
        return np.minimum(strips[:, :-2], strips[:, 2:]), np.maximum(strips[:, :-2], strips[:, 2:])

    def _ends(self, crossing: Array, slack: float) -> Array:
        ends = np.stack([crossing[:-1] + slack, crossing[1:] - slack], 1).round().astype(int)
        return np.asarray(ends.ravel().clip(0, self._padded.shape[1] - 1))


def find_lattice(grey: Pixels, em: float, ys: Array, xs: Array) -> Lattice | None:
    """None unless rules run both ways. `ys` and `xs` are a guess at the grid, which helps to find dashed rules."""
    scale = 0.5 ** max(int(np.log2(2 * em / _LARGE_EM_PX)), 0)
    small, em, guesses = scaled(grey, scale), em * scale, (ys * scale, xs * scale)
    extents, apart = (np.ptp(guesses[1]), np.ptp(guesses[0])), _LEAST_CELL_EMS * em
    down = _Edges(cv2.transpose(small), em, _STROKE_EMS[1])
    long_xs = down.lines(_LONG_SHARE * extents[1])
    if not ((long_xs > guesses[1][0] + em) & (long_xs < guesses[1][-1] - em)).any():
        return None
    across = _Edges(small, em, _STROKE_EMS[0])
    if not len(long_ys := across.lines(_LONG_SHARE * extents[0])):
        return None
    ends = _open_ends(long_ys, guesses[0], down, long_xs), _open_ends(long_xs, guesses[1], across, long_ys)
    lines = [_with(long_ys, ends[0], apart), _with(long_xs, ends[1], apart)]
    for axis, edges in enumerate((across, down)):
        crossing, least = lines[1 - axis], max(_SHORT_SHARE * extents[axis], _SHORT_EMS * em)
        if len(crossing) < 2 or not len(found := edges.lines(least / 2)):
            return None
        found = _with(found[edges.is_ruled(found, crossing) @ np.diff(crossing) > least], ends[axis], apart)
        lines[axis] = _with(found, guesses[axis][~edges.is_open(guesses[axis], crossing).all(1)], apart)
    if len(lines[1]) < 2:
        return None
    is_ruled, is_open = (
        np.stack([test(down, lines[1], lines[0])[:-1].T, test(across, lines[0], lines[1])[:-1]], 2)
        for test in (_Edges.is_ruled, _Edges.is_open)
    )
    return Lattice(lines[0] / scale, lines[1] / scale, is_ruled, is_open)


def _open_ends(lines: Array, guess: Array, crossing_edges: _Edges, crossing: Array) -> Array:
    """The guessed ends to which the crossing rules run on, where a table has no frame or a page has cut it."""
    is_reached = crossing_edges.is_ruled(crossing, np.r_[guess[0], lines[[0, -1]], guess[-1]]).any(0)[::2]
    return np.asarray(guess[[0, -1]][is_reached])


def _with(lines: Array, more: Array, apart: float) -> Array:
    return np.sort(np.r_[lines, more[np.abs(more[:, None] - lines).min(1, initial=np.inf) > apart]])
