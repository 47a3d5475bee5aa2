"""Patches for ruled tables, of which FastTab has seen too few: a thin rule along the whole table overrides it."""

from typing import NamedTuple

import numpy as np

from edgetab.core.imaging import runs
from edgetab.core.rules import RULE_CONTRAST, full_length_rules
from edgetab.core.types import Array, Pixels
from edgetab.networks.fasttab.boundaries import Boundaries, find_boundaries
from edgetab.networks.fasttab.merging import JOINS_LEFT, JOINS_UP

LEAST_RULE_PX = 40  # a shorter stroke may be a letter's
_NEAR_PX, _FORCED_LOGIT = 3, 6.0
_MOST_UNRULED_SHARE = 0.25


class Rules(NamedTuple):
    """The rules that part the lines of one axis, and the stretch of the other axis along which they were seen."""

    places: Array
    start: float
    end: float

    def mark(self, positions: Array) -> Array:
        return np.asarray(np.abs(positions[:, None] - self.places).min(1, initial=np.inf) <= _NEAR_PX)


def find_rules(ink: Pixels, low: float, high: float) -> Rules:
    """`ink` has the parted axis first. The table's ends are not searched, since headings often span a rule there."""
    start, end = low + 0.1 * (high - low), high - 0.1 * (high - low)
    if high - low < LEAST_RULE_PX:
        return Rules(np.empty(0), start, end)
    return Rules(full_length_rules(ink[:, round(start) : round(end)]), start, end)


def part_at_rules(lines: Boundaries, logits: Array, rules: Rules, least_run_logits: float) -> Boundaries:
    if not rules.places.size:
        return lines
    missed = rules.places[np.abs(rules.places[:, None] - lines.positions).min(1) > _NEAR_PX].astype(int)
    if not (missed := missed[logits[missed, 0] > 0]).size:
        return lines
    ruled = logits.copy()
    ruled[missed[:, None] + [-1, 0, 1]], ruled[missed, 1] = -_FORCED_LOGIT, _FORCED_LOGIT
    return parted if len((parted := find_boundaries(ruled, least_run_logits)).losses) else lines


def forbid_merges(cell_logits: Array, grid: tuple[Boundaries, Boundaries], rules: tuple[Rules, Rules]) -> None:
    """No cell is merged across a rule."""
    for axis, joins in enumerate((cell_logits[..., JOINS_UP], cell_logits[..., JOINS_LEFT].T)):
        if rules[axis].places.size and joins[1:].max(initial=-1) > -1:
            across = grid[1 - axis].positions
            middles = (across[:-1] + across[1:]) / 2
            seen = (middles > rules[axis].start) & (middles < rules[axis].end)
            joins[np.ix_(rules[axis].mark(grid[axis].positions[:-1]), seen)] = -_FORCED_LOGIT


def empty_form(ink: Pixels) -> tuple[Boundaries, Boundaries] | None:
    """The grid of a picture that has rules and no text."""
    ys, xs = (find_rules(side, 0, side.shape[1] * 0.85).places for side in (ink, ink.T))
    if min(len(ys), len(xs)) < 2 or min(np.diff(ys).min(), np.diff(xs).min()) <= _NEAR_PX:
        return None
    return Boundaries(ys, np.zeros(len(ys) - 1)), Boundaries(xs, np.zeros(len(xs) - 1))


def out_along_rules(cols: Boundaries, ink: Pixels, rows: Boundaries) -> Boundaries:
    """The outer columns reach as far as the table's rules and fills run unbroken."""
    darkest = ink[max(int(rows.positions[0]) - 1, 0) : int(rows.positions[-1]) + 2].max(0)
    first, *inner, last = cols.positions
    for start, end in runs(darkest > int(darkest.min()) + RULE_CONTRAST).tolist():
        first = start + 0.5 if start < first < end else first
        last = end - 0.5 if start < last < end else last
    return Boundaries(np.array([first, *inner, last]), cols.losses)


def keep_to_rules(lines: Boundaries, rules: Rules, least_loss: float) -> Boundaries:
    """Where the boundaries are drawn, but for a few that the network is unsure of, those few are dropped."""
    unruled = np.flatnonzero(~rules.mark(lines.positions[1:-1])) + 1
    is_unsure = np.maximum(lines.losses[unruled - 1], lines.losses[unruled]) > least_loss
    if not 0 < len(unruled) <= _MOST_UNRULED_SHARE * (len(lines.losses) - 1) or not is_unsure.all():
        return lines
    return lines.without(unruled)
