"""From the page network's votes to a box and a score for each table."""

import numpy as np

from edgetab.core.types import Array

VOTE_STRIDE = 8  # pixels
LEAST_QUALITY = 0.3  # a cell below this casts no vote
LEAST_SCORE = 0.5
MATCH_IOU = 0.75


def find_boxes(reaches: Array, quality: Array) -> Array:
    """Rows of x0, y0, x1, y1 and a score, which is the IoU that the box is expected to have with a true table."""
    ys, xs = np.nonzero(quality > LEAST_QUALITY)
    centres = (np.stack([xs, ys], 1) + 0.5) * VOTE_STRIDE
    reaches, quality = reaches[ys, xs], quality[ys, xs]
    votes = np.hstack([centres - reaches[:, :2], centres + reaches[:, 2:]])
    found, is_free = [], np.ones(len(votes), bool)
    while is_free.any():
        best = int(np.argmax(quality * is_free))
        agree = is_free & (iou(votes, votes[best]) > 0.5)
        agree[best] = True
        weights = quality[agree, None] / (reaches[agree] + VOTE_STRIDE) ** 3  # a side is best seen from near it
        box = (votes[agree] * weights).sum(0) / weights.sum(0)
        is_within = ((centres > box[:2]) & (centres < box[2:])).all(1)
        # A box must be borne out by all the cells in it, and those that voted otherwise count against it.
        score = quality[agree].sum() / max(np.prod(box[2:] - box[:2]) / VOTE_STRIDE**2, agree.sum())
        is_free &= ~agree
        if score > LEAST_SCORE:
            found.append([*box, score])
            is_free &= ~is_within
    return np.reshape(found, (-1, 5))


def iou(boxes: Array, box: Array) -> Array:
    shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(1)
    return np.asarray(shared / ((boxes[:, 2:] - boxes[:, :2]).prod(1) + np.prod(box[2:] - box[:2]) - shared))


def count_matches(found: Array, truth: Array) -> int:
    return sum(bool((iou(found, box) > MATCH_IOU).any()) for box in truth)
