"""A "$" set far from its number can pass for a column of its own. Once the text is read, it can be put back."""

import logging
from dataclasses import replace

import numpy as np

from edgetab.core.structure import TableStructure
from edgetab.networks.readers.ctc import Reading
from edgetab.pipeline.records import CellTexts, Prediction

_BEFORE, _AFTER = frozenset("$€£¥"), frozenset({")", "%", ")%", "%)"})
_log = logging.getLogger(__name__)


def join_symbol_columns(prediction: Prediction, texts: CellTexts) -> tuple[Prediction, CellTexts]:
    structure, readings = _joined(prediction.structure, texts.readings)
    return replace(prediction, structure=structure), replace(texts, readings=readings)


def _joined(structure: TableStructure, readings: dict[int, Reading]) -> tuple[TableStructure, dict[int, Reading]]:
    if not any(reading.text in _BEFORE or reading.text in _AFTER for reading in readings.values()):
        return structure, readings
    for col in reversed(range(len(structure.xs) - 1)):
        own = np.flatnonzero((structure.spans[:, 1] == col) & (structure.spans[:, 3] == col + 1)).tolist()
        signs = {cell: readings[cell].text for cell in own if cell in readings and readings[cell].text}
        side = 1 if set(signs.values()) <= _BEFORE else -1 if set(signs.values()) <= _AFTER else 0
        if not signs or not side or not 0 <= col + side < len(structure.xs) - 1:
            continue
        hosts = structure.cell_map()[structure.spans[list(signs), 0], col + side].tolist()
        if all(host in readings and (structure.spans[host, 0] >= structure.header_rows) for host in hosts):
            _log.debug("column %d holds only signs: joining it to its neighbour", col)
            readings = dict(readings)
            for sign, host in zip(signs.values(), hosts, strict=True):
                text = readings[host].text
                readings[host] = readings[host]._replace(text=f"{sign} {text}" if side > 0 else text + sign)
            structure, readings = _without_column(structure, readings, col, side, own)
    return structure, readings


def _without_column(
    structure: TableStructure, readings: dict[int, Reading], col: int, side: int, own: list[int]
) -> tuple[TableStructure, dict[int, Reading]]:
    kept = np.delete(np.arange(len(structure.spans)), own)
    spans = structure.spans[kept]
    spans[:, 1::2] -= spans[:, 1::2] > col
    narrower = replace(
        structure,
        xs=np.delete(structure.xs, col + (side > 0)),
        spans=spans,
        has_text=structure.has_text[kept],
        cell_confidences=structure.cell_confidences[kept],
    )
    return narrower, {new: readings[old] for new, old in enumerate(kept.tolist()) if old in readings}
