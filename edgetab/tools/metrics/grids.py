"""Measures that see a table as a grid: GriTS (Smock et al., 2023), cell adjacency (Göbel et al., 2012), wrong cells."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numba
import numpy as np

from edgetab.core.structure import cell_index_map
from edgetab.core.types import Array


def grits_top(found: Array, wanted: Array) -> float:
    """Each grid cell is compared by its cell's span, relative to itself, after rows and columns are aligned."""
    if not len(found):
        return 0.0
    a, b = _relative_spans(found)[:, :, None, None], _relative_spans(wanted)[None, None]
    common = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).prod(-1)
    around = (np.maximum(a[..., 2:], b[..., 2:]) - np.minimum(a[..., :2], b[..., :2])).prod(-1)
    similarity = (common / around).astype(np.float32)
    return float(2 * similarity[_aligned(similarity)].sum() / (a[..., 0].size + b[..., 0].size))


def right_cells(found: Array, found_texts: Sequence[str], wanted: Array, wanted_texts: Sequence[str]) -> int:
    """How many of the wanted cells with text have that very text in their place, once rows and columns are aligned."""
    if not len(found):
        return 0
    ids = np.unique(["", *found_texts, *wanted_texts], return_inverse=True)[1][1:]
    cell_map = cell_index_map(wanted)
    a, b = np.r_[ids[: len(found)], 0][cell_index_map(found)], np.r_[ids[len(found) :], 0][cell_map]
    same = (a[:, :, None, None] == b) & (b > 0)
    places = _aligned(same.astype(np.float32))
    return len(np.unique(cell_map[places[2:]][same[places]]))


def adjacency_f1(found: Array, found_texts: Sequence[str], wanted: Array, wanted_texts: Sequence[str]) -> float:
    a, b = _neighbours(found, found_texts), _neighbours(wanted, wanted_texts)
    return 2 * (a & b).total() / (a.total() + b.total()) if a or b else 1.0


def _neighbours(spans: Array, texts: Sequence[str]) -> Counter[tuple[int, str, str]]:
    """Each cell with text, paired with the next such cell to its right and below it."""
    cell_map = cell_index_map(spans) if len(spans) else np.empty((0, 0), int)
    pairs = {
        (axis, a, b)
        for axis, lines in enumerate((cell_map, cell_map.T))
        for line in lines.tolist()
        for a, b in pairwise(cell for cell in line if cell >= 0 and texts[cell])
        if a != b
    }
    return Counter((axis, texts[a], texts[b]) for axis, a, b in pairs)


def _relative_spans(spans: Array) -> Array:
    cell_map = cell_index_map(spans)
    relative = spans[cell_map] - np.tile(np.moveaxis(np.indices(cell_map.shape), 0, 2), 2)
    return np.where(cell_map[..., None] < 0, (0, 0, 1, 1), relative).astype(np.int32)


def _aligned(similarity: Array) -> tuple[Array, ...]:
    """Indices into a rows x cols x rows x cols array. Rows and columns are aligned apart, as GriTS does."""
    rows = _align(_line_rewards(similarity))
    cols = _align(_line_rewards(np.ascontiguousarray(similarity.transpose(1, 0, 3, 2))))
    return rows[:, :1], cols[None, :, 0], rows[:, 1:], cols[None, :, 1]


@numba.njit
def _best_totals(rewards: Array) -> Array:
    totals = np.zeros((rewards.shape[0] + 1, rewards.shape[1] + 1))
    for i in range(rewards.shape[0]):
        for j in range(rewards.shape[1]):
            totals[i + 1, j + 1] = max(totals[i, j] + rewards[i, j], totals[i, j + 1], totals[i + 1, j])
    return totals


@numba.njit
def _line_rewards(similarity: Array) -> Array:
    rewards = np.zeros((similarity.shape[0], similarity.shape[2]))
    for i in range(rewards.shape[0]):
        for j in range(rewards.shape[1]):
            rewards[i, j] = _best_totals(similarity[i, :, j])[-1, -1]
    return rewards


def _align(rewards: Array) -> Array:
    totals, (i, j), pairs = _best_totals(rewards), rewards.shape, []
    while i and j:
        if totals[i, j] == totals[i - 1, j - 1] + rewards[i - 1, j - 1]:
            i, j = i - 1, j - 1
            pairs.append((i, j))
        elif totals[i, j] == totals[i - 1, j]:
            i -= 1
        else:
            j -= 1
    return np.array(pairs[::-1], int).reshape(-1, 2)
