"""Reads a table's cells. QuickRead takes every line, and PP-OCR those that QuickRead is unsure of."""

import re
from dataclasses import dataclass
from itertools import islice

from edgetab.core.crop import Crop
from edgetab.core.line_crops import LineCrop
from edgetab.core.structure import TableStructure
from edgetab.networks.readers.cascade import ReadLines
from edgetab.networks.readers.ctc import Reading
from edgetab.pipeline.text.joining import join_lines
from edgetab.pipeline.text.lines import OUTSIDE, cut_cell_lines
from edgetab.table import Word

_MINUS = re.compile(r"(?<![\w%)\]])[–−](?=[$€£]?\.?\d)|^[–−] (?=\.?\d)")
_LEADER = re.compile(r"(?<=\S) ?(?:[.·…] ?){4,}$")


@dataclass(frozen=True)
class CellTexts:
    readings: dict[int, Reading]  # by cell index; a cell without text is absent
    outside: list[Word]  # in the crop's pixels


def read_cells(crop: Crop, structure: TableStructure, read: ReadLines, only: set[int] | None = None) -> CellTexts:
    cell_lines = cut_cell_lines(crop, structure, only)
    upright = _read_each([cell.candidates[0] for cell in cell_lines], read)
    uncertain = [n for n, cell in enumerate(cell_lines) if len(cell.candidates) > 1 and _is_uncertain(upright[n])]
    turned = iter(_read_each([lines for n in uncertain for lines in cell_lines[n].candidates[1:]], read))
    for n in uncertain:
        # The upright reading has a head start, since a turned one can pass for a short word.
        if _score(best := max(islice(turned, len(cell_lines[n].candidates) - 1), key=_score)) > 1.5 * _score(
            upright[n]
        ):
            upright[n] = best
    texts = CellTexts({}, [])
    for cell, readings in zip(cell_lines, upright, strict=True):
        lines = [_LEADER.sub("", _MINUS.sub("-", reading.text)) for reading in readings]
        if cell.cell == OUTSIDE:
            texts.outside.extend(
                Word(line.box, text) for line, text in zip(cell.candidates[0], lines, strict=True) if text
            )
        else:
            texts.readings[cell.cell] = Reading(join_lines(lines), min(reading.confidence for reading in readings))
    return texts


def legibility(readings: list[Reading]) -> float:
    """From 0 to 1: how confidently some lines read."""
    return _score(readings) / (sum(len(reading.text) for reading in readings) + 4)


def _read_each(cell_lines: list[list[LineCrop]], read: ReadLines) -> list[list[Reading]]:
    results = iter(read([line for lines in cell_lines for line in lines]))
    return [list(islice(results, len(lines))) for lines in cell_lines]


def _is_uncertain(readings: list[Reading]) -> bool:
    """Turned text, read upright, comes out as scraps of a letter or two."""
    return any(confidence < 0.9 or len(text) < 2 for text, confidence in readings)


def _score(readings: list[Reading]) -> float:
    """How much text a way of reading explains, and how confidently. One letter alone explains little."""
    letters = (sum(char.isalnum() * (1 + (char > "\u2e80")) for char in reading.text) for reading in readings)
    return sum(max(count - 0.6, 0) * reading.confidence for count, reading in zip(letters, readings, strict=True))
