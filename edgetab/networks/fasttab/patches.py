"""A thin rule along the whole table settles what the network is unsure of: text that touches it, or no text at all."""

from typing import NamedTuple

import numpy as np

from edgetab.core.imaging import runs
from edgetab.core.types import Array, Pixels
from edgetab.networks.fasttab.boundaries import Boundaries, find_boundaries
from edgetab.networks.fasttab.merging import JOINS_LEFT, JOINS_UP

LEAST_RULE_PX = 40  # a shorter stroke may be a letter's
_CONTRAST, _NEAR_PX, _SURE = 30, 3, 6.0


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
    seen = ink[:, round(start) : round(end)]
    faintest = seen.min(1).astype(np.int16)
    is_rule = faintest[2:-2] - np.maximum(faintest[:-4], faintest[4:]) > _CONTRAST
    if (found := is_rule.nonzero()[0]).size:
        # Between two lines of light text, a dark fill is just as thin. But the pixels beside it mostly have its tone.
        is_alike = np.abs(seen[[found, found + 4]] - seen[found + 2].astype(np.int16)) < _CONTRAST // 2
        is_rule[found] = is_alike.mean(2).min(0) < 0.45
    return Rules(runs(is_rule).mean(1) + 2, start, end)


def part_at_rules(lines: Boundaries, logits: Array, rules: Rules) -> Boundaries:
    if not rules.places.size:
        return lines
    missed = rules.places[np.abs(rules.places[:, None] - lines.positions).min(1) > _NEAR_PX].astype(int)
    if not (missed := missed[logits[missed, 0] > 0]).size:
        return lines
    ruled = logits.copy()
    ruled[missed[:, None] + [-1, 0, 1]], ruled[missed, 1] = -_SURE, _SURE
    return parted if len((parted := find_boundaries(ruled)).losses) else lines


def forbid_merges(cell_logits: Array, grid: tuple[Boundaries, Boundaries], rules: tuple[Rules, Rules]) -> None:
    """No cell is merged across a rule."""
    for axis, joins in enumerate((cell_logits[..., JOINS_UP], cell_logits[..., JOINS_LEFT].T)):
        if rules[axis].places.size and joins[1:].max(initial=-1) > -1:
            across = grid[1 - axis].positions
            middles = (across[:-1] + across[1:]) / 2
            seen = (middles > rules[axis].start) & (middles < rules[axis].end)
            joins[np.ix_(rules[axis].mark(grid[axis].positions[:-1]), seen)] = -_SURE


def empty_form(ink: Pixels) -> tuple[Boundaries, Boundaries] | None:
    """The grid of a picture that has rules and no text."""
    ys, xs = (find_rules(side, 0, side.shape[1] * 0.85).places for side in (ink, ink.T))
    if min(len(ys), len(xs)) < 2 or min(np.diff(ys).min(), np.diff(xs).min()) <= _NEAR_PX:
        return None
    return Boundaries(ys, np.zeros(len(ys) - 1)), Boundaries(xs, np.zeros(len(xs) - 1))


def out_to_the_ink(cols: Boundaries, ink: Pixels, rows: Boundaries) -> Boundaries:
    """The outer columns reach as far as the table's rules and fills do."""
    darkest = ink[int(rows.positions[0]) : int(rows.positions[-1]) + 1].max(0)
    if not (inked := np.flatnonzero(darkest > int(darkest.min()) + _CONTRAST)).size:
        return cols
    first, *inner, last = cols.positions
    return Boundaries(np.array([min(first, inked[0] + 0.5), *inner, max(last, inked[-1] + 0.5)]), cols.losses)
