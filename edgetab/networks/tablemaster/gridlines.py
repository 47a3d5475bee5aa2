"""TableMASTER gives a box around each cell's text. This finds the boundaries between its rows and columns."""

import numpy as np

from edgetab.core.structure import TableStructure
from edgetab.core.types import Array


def find_gridlines(spans: Array, boxes: Array, axis: int, fasttab_result: TableStructure) -> Array:
    """`boxes` are NaN for empty cells. They are a few pixels out, so FastTab settles the exact places."""
    count, known = int(spans[:, axis + 2].max()), (fasttab_result.ys, fasttab_result.xs)[axis]
    if count == len(known) - 1:
        return known
    own = (spans[:, axis + 2] - spans[:, axis] == 1) & ~np.isnan(boxes[:, 0])
    lines, middles = spans[own, axis], (boxes[own, 1 - axis] + boxes[own, 3 - axis]) / 2
    seen = np.unique(lines)
    anchors = [known[0], *(np.median(middles[lines == line]) for line in seen), known[-1]]
    centres = np.interp(np.arange(count), [-0.5, *seen, count - 0.5], np.sort(np.clip(anchors, known[0], known[-1])))
    covers = fasttab_result.line_mask.covers[1 - axis], fasttab_result.line_mask.covers[3 - axis]
    text = fasttab_result.line_mask.pixels().sum(1 - axis)
    places = np.interp(np.arange(len(text)) + 0.5, [0, len(text)], covers)
    bounds = (centres[:-1] + centres[1:]) / 2
    for n, middle in enumerate(bounds):
        if (between := np.flatnonzero((places > centres[n]) & (places < centres[n + 1]))).size:
            # The emptiest place between the two lines, and of those the nearest to the middle.
            bounds[n] = places[between[(text[between] + np.abs(places[between] - middle) / covers[1]).argmin()]]
    return np.maximum.accumulate(np.r_[known[0], bounds, known[-1]]) + 1e-3 * np.arange(count + 1)
