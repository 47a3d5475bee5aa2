"""The review stage: how far a table and each of its cells can be trusted, and what in the picture casts doubt."""

import logging
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from edgetab.core.legibility import LEAST_FONT_PX, MOST_BLUR_EMS, blur_ems, cut_sides, find_glare
from edgetab.core.results import Cell, TableWarning
from edgetab.core.types import Array
from edgetab.core.view import corners
from edgetab.io.page import Page
from edgetab.pipeline.drawn import is_inside_grid
from edgetab.pipeline.records import CellTexts, Prediction, Region
from edgetab.table import Table

DOUBTFUL_TEXT_CONFIDENCE = 0.75  # `python -m calibration.review` shows what others would flag
_MARGIN_EMS = 3  # a picture with fewer than two such margins is a crop, whose edges say nothing
_STRAY_EMS, _LEAST_STRAY_LINES = 0.5, 2
_SIDES = np.array(["left", "top", "right", "bottom"])
_log = logging.getLogger(__name__)


def review(table: Table, prediction: Prediction, texts: CellTexts, page: Page, region: Region) -> Table:
    """Sets the table's confidences and findings. A cell's confidence is that of its edges times that of its text."""
    structure = prediction.structure
    legible = np.ones(len(table.cells))
    for index, reading in texts.readings.items():
        legible[index] = reading.confidence
    for cell, confidence in zip(
        table.cells, (structure.cell_confidences * legible).clip(0, 1).round(4).tolist(), strict=True
    ):
        cell.confidence = confidence
    table.confidence = round(structure.confidence, 4)
    _log.debug(
        "kept a table of %d x %d at (%.0f, %.0f, %.0f, %.0f), with confidence %.2f",
        table.n_rows, table.n_cols, *table.bbox, table.confidence,
    )  # fmt: skip
    table.findings = list(_doubts(table, prediction, legible))
    if region.outline is not None and (not region.is_certain or table.n_cols == 1):
        table.findings.append(_warning("doubtful_table", "This may be no table, or only a part of one."))
    if not region.is_given:
        table.findings += _lost_print(table, prediction, page, region)
    if texts.is_ocr:
        table.findings += _poor_picture(table, prediction, page)
    return table


def _warning(kind: str, message: str, cells: Iterable[Cell] = ()) -> TableWarning:
    return TableWarning(kind, message, tuple((cell.row, cell.col) for cell in cells))


def _where(table: Table, is_chosen: Array) -> list[Cell]:
    return [table.cells[index] for index in np.flatnonzero(is_chosen).tolist()]


def _doubts(table: Table, prediction: Prediction, legible: Array) -> Iterator[TableWarning]:
    if cells := _where(table, prediction.structure.cell_confidences < prediction.thresholds.doubtful_confidence):
        yield _warning("doubtful_grid", "Some rows, columns or merged cells may be parted wrongly.", cells)
    if cells := _where(table, legible < DOUBTFUL_TEXT_CONFIDENCE):
        yield _warning("doubtful_text", f"The text of {len(cells)} cell(s) was hard to read.", cells)


def _lost_print(table: Table, prediction: Prediction, page: Page, region: Region) -> Iterator[TableWarning]:
    view, structure = prediction.view, prediction.structure
    em = _font_px(prediction, page) / page.scale
    margins = np.r_[table.bbox[:2], np.subtract(page.view.extent, table.bbox[2:])]
    if (is_cut := cut_sides(table.bbox, page.view.extent, em)).any() and (margins > _MARGIN_EMS * em).sum() >= 2:
        sides = " and ".join(_SIDES[is_cut])
        cells = (cell for cell in table.cells if cut_sides(cell.bbox, page.view.extent, em)[is_cut].any())
        yield _warning("cut_off", f"The table reaches the picture's {sides} edge, so part of it may be missing.", cells)
    if region.outline is not None:
        detected, slack = view.from_caller(region.outline), _STRAY_EMS * prediction.crop.font_px
        centres = corners(structure.line_mask.boxes()).mean(1)
        is_detected = ((centres > detected.min(0) + slack) & (centres < detected.max(0) - slack)).all(1)
        rows = np.sort(centres[is_detected & ~is_inside_grid(structure, centres), 1])
        if (np.diff(rows) < slack).sum() >= _LEAST_STRAY_LINES:  # a title or a note has one piece to a line
            yield _warning("stray_ink", "Some print that may belong to the table is in none of its cells.")


def _poor_picture(table: Table, prediction: Prediction, page: Page) -> Iterator[TableWarning]:
    em = _font_px(prediction, page)
    x0, y0, x1, y1 = (np.multiply(table.bbox, page.scale) + np.array([0, 0, 1, 1])).astype(int).tolist()
    if (burnt := find_glare(grey := page.view.pixels[y0:y1, x0:x1], em)) is not None:
        boxes = (np.array([cell.bbox for cell in table.cells]) * page.scale - (x0, y0, x0, y0)) * len(burnt) / len(grey)
        left, top, right, bottom = boxes.clip(0, burnt.shape[::-1] * 2).astype(int).T
        sums = cv2.integral(burnt)
        cells = _where(table, sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left] > 0)
        yield _warning("glare", "Glare hides part of the table. Take the picture again from another angle.", cells)
    if em < LEAST_FONT_PX:
        yield _warning("tiny_text", f"The print is only {em:.0f} pixels high. Use a finer picture, or move closer.")
    elif blur_ems(prediction.crop.grey, prediction.crop.font_px) > MOST_BLUR_EMS:
        yield _warning("blurred", "The picture is blurred. Take it again.")


def _font_px(prediction: Prediction, page: Page) -> float:
    """In the page's own pixels."""
    ends = prediction.view.to_caller(np.array([[0, 0], [0, prediction.crop.font_px]]))
    return float(np.linalg.norm(ends[1] - ends[0]) * page.scale)
