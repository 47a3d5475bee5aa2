"""The assemble stage: a structure and its text as a `Table`, in the caller's coordinates."""

import numpy as np

from edgetab.core.results import Cell
from edgetab.core.structure import TableStructure
from edgetab.core.types import Array
from edgetab.core.view import View, bounds, corners
from edgetab.core.warps import is_dewarped
from edgetab.io.page import Page
from edgetab.pipeline.records import CellTexts, Prediction
from edgetab.table import Table

_CURVE_POINTS = 6  # along the top and the bottom of a cell whose row bends


def assemble(prediction: Prediction, texts: CellTexts, page: Page, source: str | None) -> Table:
    structure, view = prediction.structure, prediction.view
    polygons = view.to_caller(_outlines(structure, view))
    boxes = bounds(polygons).clip(0, np.tile(view.extent, 2)).round(2)
    row, col, end_row, end_col = structure.spans.T
    places = (part.tolist() for part in (row, col, end_row - row, end_col - col))
    cells = list(map(Cell, *places, map(tuple, boxes.tolist())))
    for index, reading in texts.readings.items():
        cells[index].text = reading.text
    if not view.keeps_boxes:
        for cell, polygon in zip(cells, polygons.round(2).tolist(), strict=True):
            cell.outline = tuple(map(tuple, polygon))
    (x0, y0), (x1, y1) = boxes[:, :2].min(0).tolist(), boxes[:, 2:].max(0).tolist()
    return Table(
        *structure.shape,
        header_rows=structure.header_rows,
        bbox=(x0, y0, x1, y1),
        page=page.number,
        source=source,
        cells=cells,
        outside_words=texts.outside,
        caption=texts.caption,
        notes=texts.notes,
        backdrop=page.backdrop,
    )


def _outlines(structure: TableStructure, view: View) -> Array:
    quads = corners(structure.boxes())
    if not is_dewarped(view):
        return quads
    return np.concatenate([np.linspace(quads[:, n], quads[:, n + 1], _CURVE_POINTS, axis=1) for n in (0, 2)], 1)
