"""What FastTab has not learnt of rules."""

import numpy as np

from edgetab.core.imaging import runs
from edgetab.core.types import Pixels
from edgetab.networks.fasttab.boundaries import Boundaries

_RULE_CONTRAST = 30  # grey levels


def out_along_rules(cols: Boundaries, ink: Pixels, rows: Boundaries) -> Boundaries:
    """The outer columns reach as far as the table's rules and fills run unbroken."""
    darkest = ink[max(int(rows.positions[0]) - 1, 0) : int(rows.positions[-1]) + 2].max(0)
    first, *inner, last = cols.positions
    for start, end in runs(darkest > int(darkest.min()) + _RULE_CONTRAST).tolist():
        first = start + 0.5 if start < first < end else first
        last = end - 0.5 if start < last < end else last
    return Boundaries(np.array([first, *inner, last]), cols.losses)
