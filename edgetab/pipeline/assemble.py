"""From a sighting to a `Table`: fill in the text, and go back to the caller's coordinates."""

from dataclasses import replace

import numpy as np

from edgetab.core.structure import Layout
from edgetab.core.types import Array, Pixels
from edgetab.core.view import View, bounds, corners
from edgetab.core.warps import is_bent
from edgetab.networks.readers.ctc import Reading
from edgetab.networks.registry import Toolkit
from edgetab.networks.tablemaster.model import TableMaster
from edgetab.pipeline.patches.symbol_columns import join_symbol_columns
from edgetab.pipeline.recognize import Sighting
from edgetab.pipeline.text.layer_check import cells_left_out, is_meaningless, is_sound
from edgetab.pipeline.text.matching import Words, match_words
from edgetab.pipeline.text.ocr import CellTexts, ReadLines, read_cells
from edgetab.table import Cell, Table, Word

_CURVE_POINTS = 6  # along the top and the bottom of a cell whose row bends


def with_layout_of(model: TableMaster, seen: Sighting, pixels: Pixels, whole: bool) -> Sighting:
    """Replace FastTab's grid. `pixels` is the caller's picture, and `whole` says that the table is all of it."""
    shown, origin = seen.picture.grey, (0, 0)
    if model.is_published and seen.view.keeps_boxes and seen.view.extent == pixels.shape[1::-1]:
        # Those weights were trained on colour crops with their margins.
        (x, y), (height, width) = seen.view.to_caller(np.zeros(2)).astype(int).tolist(), shown.shape
        shown, origin = (pixels, (x, y)) if whole else (pixels[y : y + height, x : x + width], (0, 0))
    return replace(seen, layout=model.find_layout(shown, origin, seen.picture, seen.layout))


def ocr_texts(seen: Sighting, read: ReadLines, only: set[int] | None = None) -> CellTexts:
    texts = read_cells(seen.picture, seen.layout, read, only)
    quads = seen.view.to_caller(corners(np.reshape([word.bbox for word in texts.outside], (-1, 4))))
    return CellTexts(texts.readings, as_words(Words(quads, [word.text for word in texts.outside])))


def word_texts(seen: Sighting, words: Words) -> CellTexts:
    """`words` are in the caller's coordinates."""
    return _matched(seen, words, words.seen_in(seen.view))


def _matched(seen: Sighting, words: Words, placed: Words) -> CellTexts:
    """`placed` are the same words, in the survey's pixels."""
    texts, outside = match_words(placed, seen.picture, seen.layout)
    return CellTexts({cell: Reading(text, 1.0) for cell, text in texts.items()}, as_words(words.take(outside)))


def layer_texts(tools: Toolkit, seen: Sighting, words: Words) -> CellTexts | None:
    """From a page's text layer, or None if that is not sound. Cells whose text it lacks are read from the picture."""
    placed = words.seen_in(seen.view)
    within = placed.within(seen.picture.grey.shape)
    words, placed = words.take(within), placed.take(within)
    if not is_sound(placed, seen.picture, tools.read_quickly):
        return None
    texts = _matched(seen, words, placed)
    garbled = {cell for cell, reading in texts.readings.items() if is_meaningless(reading.text)}
    if lacking := garbled | (cells_left_out(placed, seen.layout) - texts.readings.keys()):
        texts.readings.update(ocr_texts(seen, tools.read_lines, lacking).readings)
    return texts


def as_words(words: Words) -> list[Word]:
    return list(map(Word, map(tuple, bounds(words.quads).round(2).tolist()), words.texts))


def build_table(seen: Sighting, texts: CellTexts | None) -> Table:
    layout, readings = join_symbol_columns(seen.layout, texts.readings) if texts else (seen.layout, {})
    polygons = seen.view.to_caller(_outlines(layout, seen.view))
    boxes = bounds(polygons).clip(0, np.tile(seen.view.extent, 2)).round(2)
    row, col, end_row, end_col = layout.spans.T
    places = (part.tolist() for part in (row, col, end_row - row, end_col - col))
    cells = list(map(Cell, *places, map(tuple, boxes.tolist())))
    confidences = layout.cell_confidences.copy()
    for index, reading in readings.items():
        cells[index].text = reading.text
        confidences[index] *= reading.confidence
    for cell, confidence in zip(cells, confidences.clip(0, 1).round(4).tolist(), strict=True):
        cell.confidence = confidence
    if not seen.view.keeps_boxes:
        for cell, polygon in zip(cells, polygons.round(2).tolist(), strict=True):
            cell.outline = tuple(map(tuple, polygon))
    (x0, y0), (x1, y1) = boxes[:, :2].min(0).tolist(), boxes[:, 2:].max(0).tolist()
    return Table(
        n_rows=len(layout.ys) - 1,
        n_cols=len(layout.xs) - 1,
        header_rows=layout.header_rows,
        confidence=round(layout.confidence, 4),
        bbox=(x0, y0, x1, y1),
        cells=cells,
        outside_words=texts.outside if texts else [],
    )


def _outlines(layout: Layout, view: View) -> Array:
    quads = corners(layout.boxes())
    if not is_bent(view):
        return quads
    return np.concatenate([np.linspace(quads[:, n], quads[:, n + 1], _CURVE_POINTS, axis=1) for n in (0, 2)], 1)
