"""A caption or a note within a table's frame looks like a row. Only its words tell that it is none."""

import logging
import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np

from edgetab.core.view import corners
from edgetab.pipeline.context import NOTE_LABEL, starts_with_label
from edgetab.pipeline.records import CellTexts, Prediction, Region

_UNIT_LINE = re.compile(r"\([^()]*[^\d\s()][^()]*\)")
_LEAST_ROWS = 2
_log = logging.getLogger(__name__)


def without_title_rows(prediction: Prediction, region: Region, texts: CellTexts) -> tuple[Prediction, Region] | None:
    """None if it has none. The region has those rows marked, so that their text is the caption and the notes."""
    structure, by_row = prediction.structure, defaultdict[int, list[str]](list)
    for cell, reading in texts.readings.items():
        row, _, end_row, _ = structure.spans[cell].tolist()
        for covered in range(row, end_row if reading.text else row):
            by_row[covered].append(reading.text)
    lines = {row: found[0] for row, found in by_row.items() if len(found) == 1}
    first, end = 0, structure.shape[0]
    while first in lines and (starts_with_label(lines[first]) or _UNIT_LINE.fullmatch(lines[first])):
        first += 1
    while (label := NOTE_LABEL.match(text := lines.get(end - 1, ""))) and " " in text[label.end() :]:
        end -= 1
    if not _LEAST_ROWS <= end - first < structure.shape[0] or structure.shape[1] == 1:
        return None
    _log.debug("took %d row(s) for the caption, and %d for notes", first, structure.shape[0] - end)
    (left, right), ys = structure.xs[[0, -1]], structure.ys
    rows = prediction.view.to_caller(corners(np.array([[left, top, right, bottom] for top, bottom in pairwise(ys)])))
    captions, notes = np.vstack([region.captions, rows[:first]]), np.vstack([region.notes, rows[end:]])
    inner = replace(prediction, structure=structure.only_rows(first, end))
    return inner, replace(region, captions=captions, notes=notes)
