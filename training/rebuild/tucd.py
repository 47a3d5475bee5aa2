"""Imports TUCD's annual-report tables, whose cells its authors boxed."""

from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from edgetab.core.types import Array, Box, Pixels
from training.dataset import CellLabel, PageLabel, TableLabel
from training.harvest.boxes import as_boxes, crop, grown, pixel_boxes, sizes, union
from training.harvest.ink import ink_box
from training.harvest.page import HarvestedPage

HELD_OUT = {"tucd/bayer", "tucd/citi", "tucd/gsk", "tucd/usu"}  # a tenth of the tables
MOST_FONT_PX = 13.0
_SMALLEST_FONT_PX = 6.0
_EM_PER_LINE_HEIGHT = 1.3  # of a line of digits
_LEAST_CONTRAST = 60  # grey levels between ink and its fill
_RULE_EMS = (2.5, 1.4)  # level and plumb strokes this long are no letters
_MOST_CUT_SHARE = 0.03  # of the cells, whose edges may pass through text
_MARGIN_PX = 3


def publisher_of(path: Path) -> str:
    """From a name such as ar_bmw_2010_eng_0_1. One company is spelt in two ways."""
    return "tucd/" + path.stem.split("_")[1].replace("atross", "atoss")


def import_table(xml: Path, picture: Path) -> HarvestedPage | None:
    """None for a table that lies sideways, or whose boxes do not make a grid."""
    spans, boxes = _read_cells(xml)
    if (grey := cv2.imread(str(picture), cv2.IMREAD_GRAYSCALE)) is None or len(spans) < 4 or not _tiles(spans):
        return None
    left, top, right, bottom = pixel_boxes(grown([union(boxes)], _MARGIN_PX, _MARGIN_PX), grey.shape)[0]
    grey, boxes = grey[top:bottom, left:right], boxes - (left, top, left, top)
    if not grey.size or (font_px := _font_px(grey, boxes)) < _SMALLEST_FONT_PX:
        return None
    if (scale := MOST_FONT_PX / font_px) < 1:
        grey, boxes = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), boxes * scale
        font_px = MOST_FONT_PX
    if (table := _label(grey, spans, boxes, font_px)) is None:
        return None
    return HarvestedPage(grey, PageLabel(publisher_of(xml), "source", font_px, None, kind="annual report"), [table])


def _read_cells(xml: Path) -> tuple[Array, Array]:
    names = ("start_row", "start_col", "end_row", "end_col", "x0", "y0", "x1", "y1")
    cells = [[float(cell.findtext(name, "0")) for name in names] for cell in ElementTree.parse(xml).iter("tablecell")]
    values = np.reshape(cells, (-1, 8))
    return values[:, :4].astype(int) + np.array([0, 0, 1, 1]), values[:, 4:]


def _tiles(spans: Array) -> bool:
    counts = np.zeros(spans[:, 2:].max(0), int)
    for row, col, end_row, end_col in spans.tolist():
        counts[row:end_row, col:end_col] += 1
    return bool((counts == 1).all())


def _marks(grey: Pixels, side_px: int) -> Pixels:
    """1 where the picture differs from its fill, whether the print is dark or light."""
    return (cv2.absdiff(grey, cv2.medianBlur(grey, side_px | 1)) > _LEAST_CONTRAST).astype(np.uint8)


def _font_px(grey: Pixels, boxes: Array) -> float:
    """From the letters' heights. 0 if they lie sideways, which makes most of them wider than tall."""
    _, ink = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    widths, heights = cv2.connectedComponentsWithStats(ink)[2][1:, 2:4].T
    is_letter = (heights >= 4) & (widths < 4 * heights) & (heights < 2 * np.median(sizes(boxes).min(1)))
    if is_letter.sum() < 10 or np.median(sizes(boxes)[:, 1]) > 1.5 * np.median(sizes(boxes)[:, 0]):
        return 0.0
    return _EM_PER_LINE_HEIGHT * float(np.percentile(heights[is_letter], 75))


def _label(grey: Pixels, spans: Array, boxes: Array, font_px: float) -> TableLabel | None:
    marks = _marks(grey, round(1.5 * font_px))
    kernels = (
        np.ones((1, round(_RULE_EMS[0] * font_px)), np.uint8),
        np.ones((round(_RULE_EMS[1] * font_px), 1), np.uint8),
    )
    level, plumb = (cv2.morphologyEx(marks, cv2.MORPH_OPEN, kernel) for kernel in kernels)
    text = marks & ~cv2.dilate(level | plumb, np.ones((3, 3), np.uint8))
    inks = [_text_box(text, box, font_px) for box in as_boxes(boxes)]
    is_filled = np.array([ink is not None for ink in inks])
    bounds = []
    for axis in (0, 1):
        places = _bounds(spans[:, axis::2], boxes[:, 1 - axis :: 2])
        is_used = np.array(
            [is_filled[(spans[:, axis] <= n) & (spans[:, axis + 2] == n + 1)].any() for n in range(len(places) - 1)]
        )
        if is_used.sum() < 2 or not (np.diff(places) > 0).all():
            return None
        # A blank spacer joins the row or column after it, and the last ones that before them.
        bounds.append([*places[[0, *(np.flatnonzero(is_used)[:-1] + 1)]].tolist(), float(places[-1])])
        spans[:, axis::2] = np.r_[0, is_used.cumsum()][spans[:, axis::2]]
    cells = [
        CellLabel(row, col, end_row - row, end_col - col, None, ink)
        for (row, col, end_row, end_col), ink in zip(spans.tolist(), inks, strict=True)
        if end_row > row and end_col > col
    ]
    if _cut_share(text, boxes[is_filled]) > _MOST_CUT_SHARE:
        return None
    cells.sort(key=lambda cell: (cell.row, cell.col))
    ruled = _ruled(grey, bounds[0], font_px), _ruled(grey.T, bounds[1], font_px)
    return TableLabel(union(boxes), cells, None, font_px, bounds[0], bounds[1], *ruled)


def _bounds(spans: Array, edges: Array) -> Array:
    """Where each boundary lies, by the cells that start or end at it; NaN if none does."""
    with np.errstate(invalid="ignore"):
        return np.bincount(spans.ravel(), edges.ravel()) / np.bincount(spans.ravel())


def _text_box(text: Pixels, cell: Box, font_px: float) -> Box | None:
    """Around the ink, and at least an em high."""
    (inner,) = as_boxes(grown([cell], -1, -1))
    if (box := ink_box(text, inner)) is None or crop(text, box).sum() < 0.25 * font_px:
        return None
    missing = max(font_px - (box[3] - box[1]), 0) / 2
    return box[0], max(box[1] - missing, cell[1]), box[2], min(box[3] + missing, cell[3])


def _cut_share(text: Pixels, boxes: Array) -> float:
    """The share of boxes whose top edge runs through the middle of letters."""
    tops = pixel_boxes(boxes, text.shape).tolist()
    return float(np.mean([text[max(y - 2, 0) : y + 2, x0:x1].all(0).sum() > 3 for x0, y, x1, _ in tops]))


def _ruled(grey: Pixels, bounds: list[float], font_px: float) -> list[bool]:
    """Whether an edge runs along most of the table near each boundary."""
    smooth = grey.astype(np.int16)
    is_edge = (np.abs(smooth[2:] - smooth[:-2]) > 10).mean(1) > 0.7
    reach = font_px / 2
    return [bool(is_edge[max(round(y - reach), 0) : round(y + reach)].any()) for y in bounds]
