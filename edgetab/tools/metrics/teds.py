"""Tree-edit-distance similarity (Zhong et al., 2020), over table, row and cell nodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from edgetab.core.types import Array

_ROW, _TABLE = -1, -2


class _Tree(NamedTuple):
    """Nodes in post-order."""

    kinds: Array  # equal for two cells with the same spans
    leftmost: Array  # each node's first leaf
    key_roots: Array


def teds(found: Array, wanted: Array, texts: tuple[Sequence[str], Sequence[str]] | None = None) -> float:
    """From 0 to 1, for two arrays of spans in reading order. Without `texts` it is S-TEDS."""
    if texts is None and np.array_equal(found, wanted):
        return 1.0
    a, b = _tree(found), _tree(wanted)
    costs = (a.kinds[:, None] != b.kinds).astype(np.float32)
    if texts is not None and len(found) and len(wanted):
        cells = np.ix_(a.kinds >= 0, b.kinds >= 0)
        costs[cells] = np.maximum(costs[cells], cdist(*texts, scorer=Levenshtein.normalized_distance))
    distance = _zhang_shasha(costs, a.leftmost, a.key_roots, b.leftmost, b.key_roots)
    return max(0.0, 1 - float(distance) / (max(costs.shape) - 1))


def _tree(spans: Array) -> _Tree:
    rows: list[list[int]] = [[] for _ in range(spans[:, 2].max(initial=0))]
    for row, col, end_row, end_col in spans.tolist():
        rows[row].append((end_row - row) << 20 | end_col - col)
    kinds: list[int] = []
    leftmost: list[int] = []
    for cells in rows:
        leftmost += [*range(len(kinds), len(kinds) + len(cells)), len(kinds)]
        kinds += [*cells, _ROW]
    leftmost.append(0)
    highest = {leaf: node for node, leaf in enumerate(leftmost)}
    return _Tree(np.array([*kinds, _TABLE]), np.array(leftmost), np.array(sorted(highest.values())))


@numba.njit
def _zhang_shasha(costs: Array, left_a: Array, roots_a: Array, left_b: Array, roots_b: Array) -> float:
    trees = np.zeros(costs.shape)
    forests = np.zeros((costs.shape[0] + 1, costs.shape[1] + 1))
    for root_a in roots_a:
        for root_b in roots_b:
            first_a, first_b = left_a[root_a], left_b[root_b]
            for x in range(root_a - first_a + 2):
                for y in range(root_b - first_b + 2):
                    if x == 0 or y == 0:
                        forests[x, y] = x + y
                        continue
                    a, b = first_a + x - 1, first_b + y - 1
                    skip = min(forests[x - 1, y], forests[x, y - 1]) + 1
                    if left_a[a] == first_a and left_b[b] == first_b:
                        forests[x, y] = trees[a, b] = min(skip, forests[x - 1, y - 1] + costs[a, b])
                    else:
                        forests[x, y] = min(skip, forests[left_a[a] - first_a, left_b[b] - first_b] + trees[a, b])
    return trees[-1, -1]
