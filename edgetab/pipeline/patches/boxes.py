"""Completes the detector's boxes, where rows carry on past them or their labels stand beside them."""

import logging

import cv2
import numpy as np

from edgetab.core.imaging import kernel, runs, scaled
from edgetab.core.paper import on_light_paper
from edgetab.core.types import Array, Pixels
from edgetab.networks.page import Detection

_EM = 7  # pixels, in the copy that is searched
_INK_CONTRAST = 40  # grey levels
_LEAST_COLUMNS, _LEAST_LABELS = 4, 4
_SAMPLE_EMS = 8  # of a table's end, which show where its columns are
_UPRIGHT_SHARE = 0.6  # of a rule's length that must show, and of the rules that must carry on
_MOST_LABEL_SHARE, _MOST_LABEL_EMS = 0.4, 16  # widths; the share is of the table's
_log = logging.getLogger(__name__)


def complete(grey: Pixels, detection: Detection) -> Array:
    """Returns the boxes. None grows into another."""
    if not len(detection.boxes):
        return detection.boxes
    scale = min(_EM / detection.font_px, 1)
    page = on_light_paper(scaled(grey, scale))[0]
    inked = cv2.morphologyEx(page, cv2.MORPH_BLACKHAT, kernel(5, 5)) > _INK_CONTRAST
    boxes, (height, width) = detection.boxes.copy(), inked.shape
    for n, box in enumerate(boxes):
        free = inked.copy()
        for x0, y0, x1, y1 in (np.delete(boxes, n, 0) * scale).round().astype(int).tolist():
            free[y0:y1, x0:x1] = True  # solid ink is neither a row nor a label
        x0, y0, x1, y1 = found = (box * scale).round().astype(int).tolist()
        if x1 <= x0 or y1 <= y0:
            continue
        rows_end = _last_row(free[:, x0:x1], y0, y1)
        y1 = _boxed_total(free[:, x0:x1], y0, rows_end)
        y0 = height - _last_row(free[::-1, x0:x1], height - y1, height - y0)
        x0 = _labels_start(free, x0, y0, x1, y1, rows_end)
        x1 = width - _labels_start(free[:, ::-1], width - x1, y0, width - x0, y1, rows_end)
        if (grown := [x0, y0, x1, y1]) != found:
            _log.debug("grew a detection, since its rows carry on")
            box += np.subtract(grown, found) / scale
    return boxes


def _blocks(inked: Array) -> Array:
    """The stretches along x that hold text, with the gaps between letters closed."""
    return runs(cv2.morphologyEx(inked.any(0).view(np.uint8)[None], cv2.MORPH_CLOSE, kernel(0.7 * _EM, 1))[0])


def _last_row(inked: Array, top: int, bottom: int) -> int:
    """The table goes on while each next line has text in every one of its columns, and none between them."""
    start = max(bottom - _SAMPLE_EMS * _EM, top)
    if len(columns := _blocks(inked[start:bottom])) < _LEAST_COLUMNS:
        return bottom
    gutters = (columns[1:, 0] + columns[:-1, 1]) // 2
    for first, last in (runs(inked[start:].any(1)) + start).tolist():
        if last <= bottom:
            continue
        used = inked[first:last].any(0)
        if first > bottom + _EM or used[gutters].any() or not all(used[a:b].any() for a, b in columns.tolist()):
            break
        bottom = last
    return bottom


def _boxed_total(inked: Array, top: int, bottom: int) -> int:
    """Takes in one row that stands a little below a ruled table, if its upright rules carry on the table's."""
    uprights = runs(inked[max(bottom - _SAMPLE_EMS * _EM, top) : bottom].mean(0) > _UPRIGHT_SHARE)
    below = runs(inked[bottom:].any(1)) + bottom
    if len(uprights) < _LEAST_COLUMNS or not len(below := below[below[:, 1] > bottom + _EM]):
        return bottom
    first, last = below[0].tolist()
    is_ruled = inked[first:last].mean(0) > _UPRIGHT_SHARE
    carried_on = np.mean([is_ruled[max(start - 1, 0) : end + 1].any() for start, end in uprights.tolist()])
    is_one_row = first < bottom + 2 * _EM and _EM < last - first < 3 * _EM
    is_solid = inked[first:last].all(0).mean() > 0.5
    return int(last) if is_one_row and carried_on > _UPRIGHT_SHARE and not is_solid else bottom


def _labels_start(inked: Array, x0: int, y0: int, x1: int, y1: int, rows_end: int) -> int:
    """Takes in the nearest ink on the left, if it is one narrow column of text that ends with the rows or total."""
    top, edge = max(y0 - 2 * _EM, 0), max(x0 - _EM // 2, 0)
    if not edge or not len(blocks := _blocks(inked[y0:y1, :edge])):
        return x0
    start, end = blocks[-1].tolist()
    lines = runs(inked[top : y1 + 2 * _EM, start:end].any(1)) + top
    is_text = len(lines) >= _LEAST_LABELS and np.diff(lines).max() < 2 * _EM
    is_level = y0 - 2 <= lines[0, 0] < (y0 + y1) / 2 and rows_end - _EM < lines[-1, 1] < y1 + _EM
    is_narrow = 2 * _EM < end - start < min(_MOST_LABEL_SHARE * (x1 - start), _MOST_LABEL_EMS * _EM)
    return int(start) if is_text and is_level and is_narrow else x0
