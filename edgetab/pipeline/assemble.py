"""From a sighting to a `Table`: fill in the text, and go back to the caller's coordinates."""

from dataclasses import replace

import numpy as np

from edgetab.core.structure import TableStructure
from edgetab.core.types import Array, Pixels
from edgetab.core.view import View, bounds, corners
from edgetab.core.warps import is_dewarped
from edgetab.core.words import Words
from edgetab.networks.readers.cascade import ReadLines
from edgetab.networks.readers.ctc import Reading
from edgetab.networks.registry import Models
from edgetab.networks.tablemaster.model import TableMaster
from edgetab.pipeline.patches.symbol_columns import join_symbol_columns
from edgetab.pipeline.recognize import Prediction
from edgetab.pipeline.text.layer_check import cells_left_out, is_meaningless, is_valid
from edgetab.pipeline.text.matching import match_words
from edgetab.pipeline.text.ocr import CellTexts, read_cells
from edgetab.table import Cell, Table, Word

_CURVE_POINTS = 6  # along the top and the bottom of a cell whose row bends


def with_layout_of(model: TableMaster, prediction: Prediction, pixels: Pixels, whole: bool) -> Prediction:
    """Replace FastTab's grid. `pixels` is the caller's picture, and `whole` says that the table is all of it."""
    shown, origin = prediction.crop.grey, (0, 0)
    if model.is_published and prediction.view.keeps_boxes and prediction.view.extent == pixels.shape[1::-1]:
        # Those weights were trained on colour crops with their margins.
        (x, y), (height, width) = prediction.view.to_caller(np.zeros(2)).astype(int).tolist(), shown.shape
        shown, origin = (pixels, (x, y)) if whole else (pixels[y : y + height, x : x + width], (0, 0))
    return replace(prediction, structure=model.predict(shown, origin, prediction.crop, prediction.structure))


def ocr_texts(prediction: Prediction, read: ReadLines, only: set[int] | None = None) -> CellTexts:
    texts = read_cells(prediction.crop, prediction.structure, read, only)
    quads = prediction.view.to_caller(corners(np.reshape([word.bbox for word in texts.outside], (-1, 4))))
    return CellTexts(texts.readings, as_words(Words(quads, [word.text for word in texts.outside])))


def word_texts(prediction: Prediction, words: Words) -> CellTexts:
    """`words` are in the caller's coordinates."""
    return _matched(prediction, words, words.seen_in(prediction.view))


def _matched(prediction: Prediction, words: Words, placed: Words) -> CellTexts:
    """`placed` are the same words, in the crop's pixels."""
    texts, outside = match_words(placed, prediction.crop, prediction.structure)
    return CellTexts({cell: Reading(text, 1.0) for cell, text in texts.items()}, as_words(words.take(outside)))


def layer_texts(tools: Models, prediction: Prediction, words: Words) -> CellTexts | None:
    """From a page's text layer, or None if that is not sound. Cells whose text it lacks are read from the picture."""
    placed = words.seen_in(prediction.view)
    within = placed.within(prediction.crop.grey.shape)
    words, placed = words.take(within), placed.take(within)
    if not is_valid(placed, prediction.crop, tools.read_quickly):
        return None
    texts = _matched(prediction, words, placed)
    garbled = {cell for cell, reading in texts.readings.items() if is_meaningless(reading.text)}
    if lacking := garbled | (cells_left_out(placed, prediction.structure) - texts.readings.keys()):
        texts.readings.update(ocr_texts(prediction, tools.read_lines, lacking).readings)
    return texts


def as_words(words: Words) -> list[Word]:
    return list(map(Word, map(tuple, bounds(words.quads).round(2).tolist()), words.texts))


def build_table(prediction: Prediction, texts: CellTexts | None) -> Table:
    structure, readings = (
        join_symbol_columns(prediction.structure, texts.readings) if texts else (prediction.structure, {})
    )
    polygons = prediction.view.to_caller(_outlines(structure, prediction.view))
    boxes = bounds(polygons).clip(0, np.tile(prediction.view.extent, 2)).round(2)
    row, col, end_row, end_col = structure.spans.T
    places = (part.tolist() for part in (row, col, end_row - row, end_col - col))
    cells = list(map(Cell, *places, map(tuple, boxes.tolist())))
    confidences = structure.cell_confidences.copy()
    for index, reading in readings.items():
        cells[index].text = reading.text
        confidences[index] *= reading.confidence
    for cell, confidence in zip(cells, confidences.clip(0, 1).round(4).tolist(), strict=True):
        cell.confidence = confidence
    if not prediction.view.keeps_boxes:
        for cell, polygon in zip(cells, polygons.round(2).tolist(), strict=True):
            cell.outline = tuple(map(tuple, polygon))
    (x0, y0), (x1, y1) = boxes[:, :2].min(0).tolist(), boxes[:, 2:].max(0).tolist()
    return Table(
        n_rows=len(structure.ys) - 1,
        n_cols=len(structure.xs) - 1,
        header_rows=structure.header_rows,
        confidence=round(structure.confidence, 4),
        bbox=(x0, y0, x1, y1),
        cells=cells,
        outside_words=texts.outside if texts else [],
    )


def _outlines(structure: TableStructure, view: View) -> Array:
    quads = corners(structure.boxes())
    if not is_dewarped(view):
        return quads
    return np.concatenate([np.linspace(quads[:, n], quads[:, n + 1], _CURVE_POINTS, axis=1) for n in (0, 2)], 1)
