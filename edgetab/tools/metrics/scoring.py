"""Scores one result against its label, by every measure."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgetab.core.types import Array
from edgetab.table import Table
from edgetab.tools.labels import Label, table_spans
from edgetab.tools.metrics.grids import adjacency_f1, grits_top, right_cells
from edgetab.tools.metrics.teds import teds

_LOOKALIKES = str.maketrans("−‐‑‒–—‘’′“”∗∼", "------'''\"\"*~")


class Scores(NamedTuple):
    """Shares from 0 to 1. Those that need text are NaN where the label has none."""

    s_teds: float
    exact: float
    grits_top: float
    teds: float = np.nan
    adjacency_f1: float = np.nan
    wrong_cells: int = 0
    cells: int = 0  # labelled cells with text


def s_teds(table: Table, label: Label) -> float:
    return teds(_neutral(table_spans(table), label)[0], _neutral(label.spans, label)[0])


def score(table: Table, label: Label, text: bool) -> Scores:
    (found, found_from), (wanted, wanted_from) = (_neutral(spans, label) for spans in (table_spans(table), label.spans))
    scores = Scores(teds(found, wanted), float(np.array_equal(found, wanted)), grits_top(found, wanted))
    if not text or label.texts is None:
        return scores
    found_texts = [comparable(table.cells[index].text) for index in found_from]
    wanted_texts = [comparable(label.texts[index]) for index in wanted_from]
    if label.canonical:  # which part of a split cell holds its text is a matter of convention too
        found_texts, wanted_texts = _first_only(found_texts, found_from), _first_only(wanted_texts, wanted_from)
    cells = sum(map(bool, wanted_texts))
    return scores._replace(
        teds=teds(found, wanted, (found_texts, wanted_texts)),
        adjacency_f1=adjacency_f1(found, found_texts, wanted, wanted_texts),
        wrong_cells=cells - right_cells(found, found_texts, wanted, wanted_texts),
        cells=cells,
    )


def summarise(scores: Sequence[Scores]) -> dict[str, float]:
    """Percentages: means over tables, except that wrong cells are counted over all of them."""
    columns = dict(zip(Scores._fields, np.array(scores).T, strict=True))
    wrong, cells = columns.pop("wrong_cells").sum(), columns.pop("cells").sum()
    means = {name: float(100 * np.nanmean(values)) for name, values in columns.items() if not np.isnan(values).all()}
    return means | ({"wrong_cells": float(100 * wrong / cells)} if cells else {})


def comparable(text: str) -> str:
    """Without spaces, on which labels disagree, and with one form of each dash, quote and raised digit."""
    return "".join(unicodedata.normalize("NFKC", text).translate(_LOOKALIKES).split())


def _neutral(spans: Array, label: Label) -> tuple[Array, list[int]]:
    """Undo the merges on which conventions differ: full-width body rows, and row spans in the header or stub.

    Also returns the cell that each new cell came from.
    """
    if not label.canonical or not len(spans):
        return spans, list(range(len(spans)))
    header_rows, n_cols, cells = label.header_rows or 0, spans[:, 3].max(), []
    for index, (row, col, end_row, end_col) in enumerate(spans.tolist()):
        height = 1 if row < header_rows or col == 0 else end_row - row
        width = 1 if row >= header_rows and end_col - col == n_cols else end_col - col
        cells += [
            (r, c, r + height, c + width, index)
            for r in range(row, end_row, height)
            for c in range(col, end_col, width)
        ]
    ordered = np.array(sorted(cells))
    return ordered[:, :4], ordered[:, 4].tolist()


def _first_only(texts: list[str], sources: list[int]) -> list[str]:
    first = {source: place for place, source in reversed(list(enumerate(sources)))}
    return [
        text if first[source] == place else "" for place, (text, source) in enumerate(zip(texts, sources, strict=True))
    ]
