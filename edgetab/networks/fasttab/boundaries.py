"""From per-pixel logits along one axis to the boundaries of its rows or columns."""

from dataclasses import dataclass

import numpy as np

from edgetab.core.types import Array
from edgetab.networks.thresholds import FastTabThresholds

_EDGE_LOGIT = -100  # the picture's edges are always gaps


@dataclass(frozen=True)
class Boundaries:
    positions: Array  # in the network's pixels; none if the axis has no content
    losses: Array  # for each line, minus the log of the probability that it is neither split nor joined wrongly

    def without(self, cuts: Array) -> "Boundaries":
        """Joins the two lines that meet at each of these inner boundaries."""
        starts = np.delete(np.arange(len(self.losses)), cuts)
        return Boundaries(np.delete(self.positions, cuts), np.add.reduceat(self.losses, starts))


def loss(logits: Array) -> Array:
    """Minus the log of the probability of the likelier answer."""
    return np.log1p(np.exp(-np.abs(logits)))


def find_boundaries(logits: Array, least_run_logits: float = FastTabThresholds.least_run_logits) -> Boundaries:
    """One boundary in each gap between runs of content, where the boundary logit peaks."""
    content = logits[:, 0].copy()
    content[[0, -1]] = _EDGE_LOGIT
    starts = np.concatenate([[0], np.flatnonzero(np.diff(content > 0)) + 1])
    edges, evidence = [*starts.tolist(), len(content)], np.add.reduceat(content, starts).tolist()
    while len(evidence) > 1 and abs(weakest := min(evidence, key=abs)) < least_run_logits:
        run = evidence.index(weakest)  # never the first or the last, which the edges anchor
        evidence[run - 1 : run + 2] = [evidence[run - 1] - weakest + evidence[run + 1]]
        del edges[run : run + 2]
    if len(evidence) == 1:
        return Boundaries(np.empty(0), np.empty(0))
    peaks = [start + int(logits[start:end, 1].argmax()) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return Boundaries(np.array(peaks) + 0.5, _line_losses(content, peaks))


def _line_losses(content: Array, peaks: list[int]) -> Array:
    """A turning point of the logits near zero is a line or a gap that almost was, or almost was not."""
    smooth = np.convolve(content, [0.25, 0.5, 0.25], "same")
    turns = np.flatnonzero(np.diff(np.diff(smooth) > 0)) + 1
    lines = np.searchsorted(peaks[1:-1], turns)
    return np.bincount(lines, loss(smooth[turns]), len(peaks) - 1)
