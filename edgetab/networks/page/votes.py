"""From the page network's votes to a box and a score for each table."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from edgetab.core.types import Array
from edgetab.core.view import box_overlaps
from edgetab.networks.tiles import TileRange

VOTE_STRIDE = 8  # pixels
_AGREEING_IOU = 0.5
_LEAST_VOTES = 6
_OVERLAP_SHARE, _KEPT_SCORE_SHARE = 0.25, 0.85
_SHARED_SHARE = 0.5  # of the smaller of two tiles' boxes, within the part of the page that both tiles see


class _Table(NamedTuple):
    box: Array
    probability_sum: float  # over the cells that voted for it
    votes: int

    @property
    def score(self) -> float:
        return self.probability_sum / max(float(_area(self.box)) / VOTE_STRIDE**2, self.votes)


def find_boxes(inside: Array, reaches: Array, quality: Array) -> Array:
    """Rows of x0, y0, x1, y1 and a score: the mean probability, over the box, of lying in this table.

    Each cell that is likely `inside` a table votes with its `reaches`, in the measure of their `quality`.
    """
    ys, xs = np.nonzero(inside > 0.5)
    centres, extent = (np.stack([xs, ys], 1) + 0.5) * VOTE_STRIDE, np.multiply(inside.shape[::-1] * 2, VOTE_STRIDE)
    inside, reaches, quality = inside[ys, xs], reaches[ys, xs], quality[ys, xs].clip(min=1e-3)
    votes = np.hstack([centres - reaches[:, :2], centres + reaches[:, 2:]]).clip(0, extent)
    weights = quality[:, None] / (reaches + VOTE_STRIDE) ** 3  # a side is best seen from near it
    found, is_free = list[_Table](), np.ones(len(votes), bool)
    while is_free.any():
        best = int(np.argmax(quality * is_free))
        voters = is_free & (box_overlaps(votes, votes[best : best + 1])[:, 0] > _AGREEING_IOU)
        voters[best] = True
        count = 0
        while count < voters.sum():  # the cells that a box takes in may see further
            box, count = np.average(votes[voters], 0, weights[voters]), int(voters.sum())
            voters |= is_free & ((centres > box[:2]) & (centres < box[2:])).all(1)
        is_free &= ~voters
        if count >= _LEAST_VOTES:
            _add(found, _Table(box, inside[voters].sum(), count))
    return np.reshape([[*table.box, table.score] for table in found], (-1, 5))


def _add(found: list[_Table], new: _Table) -> None:
    """Cells whose box lies largely on an earlier table are the rest of that table, if together they fill a box."""
    for n, old in enumerate(found):
        hull = np.r_[np.minimum(old.box[:2], new.box[:2]), np.maximum(old.box[2:], new.box[2:])]
        whole = _Table(hull, old.probability_sum + new.probability_sum, old.votes + new.votes)
        overlaps = _area(_shared(old.box, new.box)) > _OVERLAP_SHARE * _area(new.box)
        if overlaps and whole.score > _KEPT_SCORE_SHARE * old.score:
            found[n] = whole
            return
    found.append(new)


def unite_tiles(found: Iterable[tuple[TileRange, TileRange, Array]]) -> Array:
    """Each tile's scored boxes, on the whole page. The parts of a table that several tiles see become one."""
    parts: list[tuple[Array, Array]] = []  # a box, and what its tile sees
    for down, across, boxes in found:
        seen = np.array([across.start, down.start, across.end, down.end])
        own = np.array([across.first, down.first, across.last, down.last])
        placed = boxes + np.array([across.start, down.start] * 2 + [0])
        parts += [(box, seen) for box in placed if _area(_shared(box, own))]
    groups = np.arange(len(parts))
    for n, (box, seen) in enumerate(parts):
        for m, (other, other_seen) in enumerate(parts[:n]):
            if (seen != other_seen).any() and (shared := _area(_shared(box, other))):
                both = _shared(seen, other_seen)
                if shared > _SHARED_SHARE * min(_area(_shared(box, both)), _area(_shared(other, both))):
                    groups[groups == groups[n]] = groups[m]
    boxes = np.reshape([box for box, _ in parts], (-1, 5))
    united = (boxes[groups == group] for group in np.unique(groups))
    return np.reshape([[*some[:, :2].min(0), *some[:, 2:].max(0)] for some in united], (-1, 5))


def _shared(a: Array, b: Array) -> Array:
    return np.concatenate([np.maximum(a[..., :2], b[:2]), np.minimum(a[..., 2:4], b[2:4])], -1)


def _area(boxes: Array) -> Array:
    return np.asarray((boxes[..., 2:4] - boxes[..., :2]).clip(0).prod(-1))
