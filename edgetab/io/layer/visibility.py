"""Which letters can be seen: those whose ink is missing when the page is drawn without them.

That one test covers clips, patches, colours, transparency, render modes and hidden layers.
"""

import logging
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

import cv2
import numpy as np

from edgetab.core.types import Array, Pixels
from edgetab.io.layer.contents import Contents, switched_off
from edgetab.io.layer.letters import Letters, group_boxes, touching_pairs

_LEGIBLE_CONTRAST = 16  # levels, somewhere in a word
_TRACE_CONTRAST = 4  # levels, for each of its letters, whose strokes may be thinner than a pixel
_END_SHARE = 0.45  # of a box. With no ink in this much at either end, most of the glyph is cut off.
_MIDDLE = 0.4, 0.6  # shares of a box
_SNAP_PX = 0.6  # how far a glyph may be moved, to sit on whole pixels
_NARROW_PX, _THIN_PX = 2, 6  # a letter or a word so small is not judged by its parts
_OVERLAP_EMS = 0.15  # kerning brings neighbours no further into each other's boxes
_OVERLAP_SHARE = 0.5  # of the smaller box
_MARK_EMS = 0.35  # the height of a point, a comma or a hyphen
_MOST_PASSES = 8
_FULL_BLOCK = ord("█")
_log = logging.getLogger(__name__)


class Visibility:
    """`picture` is the page in grey, and `size` its width and height in points. `render` takes `in_colour`."""

    def __init__(self, contents: Contents, picture: Pixels, size: Array, render: Callable[[bool], Pixels]) -> None:
        self._contents, self._picture, self._render = contents, picture, render
        self._to_pixels = np.tile(picture.shape[::-1] / size, 2)

    def judge(self, letters: Letters) -> tuple[Array, Array]:
        """Which letters are shown, and which of the others lie under or over a different text."""
        is_shown, is_overlaid = np.zeros((2, len(letters)), bool)
        is_painted = self._contents.is_painted[letters.objects]
        if not is_painted.any():
            return is_shown, is_overlaid
        pairs = _overlapping_objects(letters)
        passes = _passes(pairs, len(self._contents.handles))
        if not len(pairs):
            is_shown = self._inked(letters, self._picture, self._bare_grey) & is_painted
            if is_shown[is_painted].all():
                return is_shown, is_overlaid
        # Texts that overlap are drawn apart, and in colour, since red on green may be one grey.
        bare = self._without(self._contents.handles, in_colour=True)
        for number in np.unique(passes[letters.objects[is_painted]]).tolist():
            own = is_painted & (passes[letters.objects] == number)
            drawn = self._without(self._contents.handles[passes != number], in_colour=True)
            is_shown[own] = self._inked(letters.take(own), drawn, bare)
        is_shown &= ~_under_blocks(letters, is_shown)
        _log.debug("%d of %d letters in the text layer are not shown", (~is_shown).sum(), len(letters))
        return is_shown, ~is_shown & np.isin(letters.objects, pairs)

    @cached_property
    def _bare_grey(self) -> Pixels:
        return self._without(self._contents.handles, in_colour=False)

    def _without(self, handles: Array, in_colour: bool) -> Pixels:
        with switched_off(handles):
            return self._render(in_colour)

    def _inked(self, letters: Letters, drawn: Pixels, bare: Pixels) -> Array:
        """A letter is judged along its line, and its whole word across the line, so a shaved word stays whole."""
        boxes, limits = letters.boxes * self._to_pixels, np.tile(bare.shape[1::-1], 2)
        x0, y0, x1, y1 = (group_boxes(boxes, np.array([0]))[0] + (-2, -2, 2, 2)).clip(0, limits).astype(int)
        if x0 == x1 or y0 == y1:
            return np.zeros(len(letters), bool)
        contrast = cv2.absdiff(drawn[y0:y1, x0:x1], bare[y0:y1, x0:x1])
        if contrast.ndim == 3:
            contrast = np.maximum.reduce(cv2.split(contrast))
        legible, traces = (
            cv2.integral((contrast >= level).view(np.uint8)) for level in (_LEGIBLE_CONTRAST, _TRACE_CONTRAST)
        )
        boxes -= (x0, y0, x0, y0)
        along = np.where((letters.turns % 2 == 0)[:, None], (1, 0), (0, 1))
        sizes = boxes[:, 2:] - boxes[:, :2]
        slack = _SNAP_PX * np.maximum(1 - along, sizes < _NARROW_PX)
        boxes += np.hstack([-slack, slack])
        is_slanted = self._contents.is_slanted[letters.objects]
        is_shown = _has_ink(traces, _part(boxes, along * ~is_slanted[:, None], *_MIDDLE))
        # A substitute font's glyphs may miss their boxes, so a letter counts as cut only beside one that is gone.
        loose = letters.loose_boxes * self._to_pixels - (x0, y0, x0, y0)
        advances = np.where(np.tile(along, 2), _part(loose, along, *_MIDDLE), boxes)
        is_shown |= _has_ink(traces, advances)
        is_beside_gap = (letters.is_joined & ~np.roll(is_shown, 1)) | np.roll(letters.is_joined & ~is_shown, -1)
        is_shown &= ~is_beside_gap | _has_both_ends(traces, boxes, along)
        starts, word = letters.word_starts, (~letters.is_joined).cumsum() - 1
        words, across = group_boxes(boxes, starts), 1 - along[starts]
        is_thin = ((words[:, 2:] - words[:, :2]) * across).sum(1) < _THIN_PX
        is_shown &= (is_thin | _has_both_ends(traces, words, across))[word] | is_slanted
        is_start = letters.is_run_start
        is_shown &= _has_ink(legible, group_boxes(boxes, np.flatnonzero(is_start)))[is_start.cumsum() - 1]
        # A decimal point that a rule or a clip has swallowed still stands between its digits.
        is_mark = np.diff(letters.upright_boxes[:, 1::2])[:, 0] < _MARK_EMS * letters.ems
        is_inner = letters.is_joined & np.roll(letters.is_joined, -1)
        return np.asarray(is_shown | (is_mark & is_inner & np.roll(is_shown, 1) & np.roll(is_shown, -1)))


def _has_ink(sums: Array, boxes: Array) -> Array:
    """`sums` is an integral image."""
    whole = np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])]).clip(0, np.tile(sums.shape[::-1], 2) - 1)
    x0, y0, x1, y1 = whole.astype(int).T
    return np.asarray(sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0] > 0)


def _has_both_ends(sums: Array, boxes: Array, axes: Array) -> Array:
    first, last = _part(boxes, axes, 0, _END_SHARE), _part(boxes, axes, 1 - _END_SHARE, 1)
    return np.asarray(_has_ink(sums, first) & _has_ink(sums, last))


def _part(boxes: Array, axes: Array, start: float, end: float) -> Array:
    """Each box from one share of its length to another. `axes` holds (1, 0) or (0, 1) for each."""
    lengths = (boxes[:, 2:] - boxes[:, :2]) * axes
    return np.hstack([boxes[:, :2] + start * lengths, boxes[:, 2:] - (1 - end) * lengths])


def _overlapping_objects(letters: Letters) -> Array:
    """Pairs of text objects, the earlier first, where one's ink could be taken for the other's."""
    starts = np.flatnonzero(letters.is_run_start)
    boxes, objects, ems = group_boxes(letters.boxes, starts), letters.objects[starts], letters.ems[starts]
    first, second = touching_pairs(boxes, boxes)
    first, second = (side[objects[first] < objects[second]] for side in (first, second))
    shared = np.minimum(boxes[first, 2:], boxes[second, 2:]) - np.maximum(boxes[first, :2], boxes[second, :2])
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    overlaps = (shared.min(1) > _OVERLAP_EMS * np.minimum(ems[first], ems[second])) | (
        shared.prod(1) > _OVERLAP_SHARE * np.minimum(areas[first], areas[second])
    )
    return np.column_stack([objects[first], objects[second]])[overlaps]


def _passes(pairs: Array, count: int) -> Array:
    """For each object, a rendering that holds none of those that it overlaps."""
    passes, earlier = np.zeros(count, int), defaultdict(list)
    for first, second in pairs.tolist():
        earlier[second].append(first)
    for index in sorted(earlier):
        passes[index] = min(set(range(_MOST_PASSES)) - set(passes[earlier[index]].tolist()), default=0)
    return passes


def _under_blocks(letters: Letters, is_shown: Array) -> Array:
    """Text may be blacked out by typing full blocks over it."""
    is_block, is_under = is_shown & (letters.codes == _FULL_BLOCK), np.zeros(len(letters), bool)
    if is_block.any():
        centres = (letters.boxes[:, :2] + letters.boxes[:, 2:]) / 2
        is_under[touching_pairs(np.tile(centres, 2), letters.boxes[is_block])[0]] = True
    return np.asarray(is_under & ~is_block)
