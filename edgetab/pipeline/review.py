"""The review stage: how far a table and each of its cells can be trusted."""

import logging

from edgetab.core.structure import TableStructure
from edgetab.pipeline.records import CellTexts
from edgetab.table import Table

_log = logging.getLogger(__name__)


def review(table: Table, structure: TableStructure, texts: CellTexts) -> Table:
    """Sets the table's confidences, and returns it. A cell's is that of its edges times that of its text."""
    confidences = structure.cell_confidences.copy()
    for index, reading in texts.readings.items():
        confidences[index] *= reading.confidence
    for cell, confidence in zip(table.cells, confidences.clip(0, 1).round(4).tolist(), strict=True):
        cell.confidence = confidence
    table.confidence = round(structure.confidence, 4)
    _log.debug(
        "kept a table of %d x %d at (%.0f, %.0f, %.0f, %.0f), with confidence %.2f",
        table.n_rows, table.n_cols, *table.bbox, table.confidence,
    )  # fmt: skip
    return table
