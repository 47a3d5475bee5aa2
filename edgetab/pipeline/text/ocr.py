"""Reads a table's cells from the picture."""

import logging
import re
from itertools import islice

import numpy as np

from edgetab.core.leaders import strip_trailing_leader
from edgetab.core.line_crops import LineCrop, with_least_em
from edgetab.core.results import Word
from edgetab.core.view import corners
from edgetab.core.words import Words
from edgetab.networks.readers import ReadLines
from edgetab.networks.readers.ctc import Reading
from edgetab.pipeline.records import CellTexts, Prediction
from edgetab.pipeline.text.joining import join_lines
from edgetab.pipeline.text.lines import OUTSIDE, CellLines, cut_cell_lines

_TURNED_GAIN = 1.5  # times the upright score, since a turned reading can pass for a short word
_MINUS = re.compile(r"(?<![\w%)\]])[–−](?=[$€£]?\.?\d)|^[–−] (?=\.?\d)")
_UPRIGHT_CONFIDENCE = 0.9  # below this, a cell that may be turned is read that way too
_LEAST_EM_SHARE = 0.88  # dashed rules make the font measure too small
_PRIOR_LETTERS = 4  # so that a few letters never seem very legible
_CHANCE_LETTERS = 0.6  # what any scrap of ink explains
_log = logging.getLogger(__name__)


def read_cells(prediction: Prediction, read: ReadLines, only: set[int] | None = None) -> CellTexts:
    """Every cell and what lies outside the grid, or `only` some cells."""
    cells = cut_cell_lines(prediction.crop, prediction.structure, only)
    by_cell, outside = {}, list[Word]()
    for cell, readings in zip(cells, _read_best_way_up(cells, read), strict=True):
        texts = [strip_trailing_leader(_MINUS.sub("-", reading.text)) for reading in readings]
        if cell.cell == OUTSIDE:
            outside += (Word(line.box, text) for line, text in zip(cell.candidates[0], texts, strict=True) if text)
        else:
            by_cell[cell.cell] = Reading(join_lines(texts), min(reading.confidence for reading in readings))
    quads = prediction.view.to_caller(corners(np.reshape([word.bbox for word in outside], (-1, 4))))
    return CellTexts(by_cell, Words(quads, [word.text for word in outside]).with_boxes())


def legibility(readings: list[Reading]) -> float:
    """From 0 to 1: how confidently some lines read."""
    return _score(readings) / (sum(len(reading.text) for reading in readings) + _PRIOR_LETTERS)


def _read_best_way_up(cells: list[CellLines], read: ReadLines) -> list[list[Reading]]:
    readings = _read_each([cell.candidates[0] for cell in cells], read)
    uncertain = [n for n, cell in enumerate(cells) if len(cell.candidates) > 1 and _is_uncertain(readings[n])]
    turned = iter(_read_each([lines for n in uncertain for lines in cells[n].candidates[1:]], read))
    for n in uncertain:
        best = max(islice(turned, len(cells[n].candidates) - 1), key=_score)
        if _score(best) > _TURNED_GAIN * _score(readings[n]):
            _log.debug("cell %d reads better turned on its side", cells[n].cell)
            readings[n] = best
    return readings


def _read_each(cell_lines: list[list[LineCrop]], read: ReadLines) -> list[list[Reading]]:
    results = iter(read(with_least_em([line for lines in cell_lines for line in lines], _LEAST_EM_SHARE)))
    return [list(islice(results, len(lines))) for lines in cell_lines]


def _is_uncertain(readings: list[Reading]) -> bool:
    """Turned text, read upright, comes out as scraps of a letter or two."""
    return any(confidence < _UPRIGHT_CONFIDENCE or len(text) < 2 for text, confidence in readings)


def _score(readings: list[Reading]) -> float:
    """How much text a way of reading explains, and how confidently. One letter alone explains little."""
    letters = (sum(char.isalnum() * (1 + (char > "\u2e80")) for char in reading.text) for reading in readings)
    return sum(
        max(count - _CHANCE_LETTERS, 0) * reading.confidence for count, reading in zip(letters, readings, strict=True)
    )
