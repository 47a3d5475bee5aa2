"""From a picture of one table to a `Table`: find the layout, fill in the text, and go back to the caller's pixels."""

from dataclasses import dataclass

import numpy as np

from edgetab.arrays import Array
from edgetab.layout import Layout
from edgetab.survey import Survey, survey
from edgetab.table import Cell, Table, Word
from edgetab.text.ctc import Reading
from edgetab.text.reader import CellTexts, read_cells
from edgetab.text.words import Words, match_words
from edgetab.toolkit import Toolkit
from edgetab.view import Shift, View, bounds, corners


@dataclass(frozen=True)
class Sighting:
    """A layout, with the picture that it lies on. `view` is of the survey's pixels."""

    view: View
    picture: Survey
    layout: Layout


def sight(tools: Toolkit, view: View) -> Sighting | None:
    if (picture := survey(view.pixels)) is None or (layout := tools.fasttab().find_layout(picture)) is None:
        return None
    return Sighting(view.then(picture.grey, Shift(*picture.origin)), picture, layout)


def fill(tools: Toolkit, seen: Sighting | None, text: bool, words: Words | None) -> Table:
    """`words` are in the caller's coordinates."""
    if seen is None:
        return Table(outside_words=_as_words(words) if words else [])
    texts = CellTexts({}, [])
    if words is not None:
        placed, outside = match_words(Words(seen.view.from_caller(words.quads), words.texts), seen.picture, seen.layout)
        texts = CellTexts({cell: Reading(text, 1.0) for cell, text in placed.items()}, _as_words(words.take(outside)))
    elif text:
        texts = read_cells(seen.picture, seen.layout, tools.read_lines)
        quads = seen.view.to_caller(corners(np.reshape([word.bbox for word in texts.outside], (-1, 4))))
        texts = CellTexts(texts.readings, _as_words(Words(quads, [word.text for word in texts.outside])))
    return _table(seen, texts)


def _as_words(words: Words) -> list[Word]:
    return list(map(Word, map(tuple, bounds(words.quads).round(2).tolist()), words.texts))


def _table(seen: Sighting, texts: CellTexts) -> Table:
    layout = seen.layout
    polygons = seen.view.to_caller(_outlines(layout.boxes(), seen))
    boxes = bounds(polygons).round(2)
    row, col, end_row, end_col = layout.spans.T
    places = (part.tolist() for part in (row, col, end_row - row, end_col - col))
    cells = list(map(Cell, *places, map(tuple, boxes.tolist())))
    confidences = layout.cell_confidences.copy()
    for index, reading in texts.readings.items():
        cells[index].text = reading.text
        confidences[index] *= reading.confidence
    for cell, confidence in zip(cells, confidences.clip(0, 1).round(4).tolist(), strict=True):
        cell.confidence = confidence
    if not seen.view.keeps_boxes:
        for cell, polygon in zip(cells, polygons.round(2).tolist(), strict=True):
            cell.outline = tuple(map(tuple, polygon))
    return Table(
        n_rows=len(layout.ys) - 1,
        n_cols=len(layout.xs) - 1,
        header_rows=layout.header_rows,
        confidence=round(layout.confidence, 4),
        bbox=(*boxes[:, :2].min(0).tolist(), *boxes[:, 2:].max(0).tolist()),
        cells=cells,
        outside_words=texts.outside,
    )


def _outlines(boxes: Array, seen: Sighting) -> Array:
    return corners(boxes)
