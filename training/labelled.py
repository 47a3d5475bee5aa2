"""Pictures of tables and of pages, with what is known of them, as training holds them in memory."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from edgetab.core.crop import crop_to_ink
from edgetab.core.font_size import DEFAULT_FONT_PX
from edgetab.core.imaging import to_grey
from edgetab.core.types import Array, Pixels
from edgetab.io.images import load_image
from edgetab.pipeline.text.ink import find_ink
from edgetab.tools.labels import Label
from training.dataset import TextLine

EXHIBIT_KINDS = ("tables", "captions", "notes")  # the regions that belong to tables


@dataclass(frozen=True)
class Drawn:
    """What only a renderer or a PDF knows. Pairs are for rows, then columns."""

    lines: Array  # a box for each line of text
    bounds: tuple[Array, Array]
    ruled: tuple[Array, Array]  # whether a rule or a change of fill marks each boundary
    texts: list[str]
    is_on_page: bool = False  # the picture shows what lies around the table, and `lines` includes it


@dataclass(frozen=True)
class LabelledTable:
    grey: Pixels
    spans: Array  # a row of (row, col, end row, end col) per cell, in reading order
    boxes: Array  # each cell's text; NaN where it is empty
    header_rows: int | None
    font_px: float
    canonical: bool = False
    drawn: Drawn | None = None

    def extents(self, axis: int) -> Array:
        """Where the text of each row (axis 0) or column (axis 1) starts and ends.

        A line with no text of its own gets the middle half of its drawn slot, or NaN if that is not known.
        """
        starts, ends = self.spans[:, axis], self.spans[:, axis + 2]
        own = ends - starts == 1
        low, high = np.full((2, ends.max()), np.nan)
        np.fmin.at(low, starts[own], self.boxes[own, 1 - axis])
        np.fmax.at(high, starts[own], self.boxes[own, 3 - axis])
        extents = np.stack([low, high], 1)
        if self.drawn is not None:
            bounds = self.drawn.bounds[axis]
            middles = bounds[:-1, None] + np.diff(bounds)[:, None] * [0.25, 0.75]
            extents = np.where(np.isnan(extents), middles, extents)
        return extents

    def outline(self) -> Array:
        """The box around the text, and around the rules where it is known where they are."""
        box = np.r_[np.nanmin(self.boxes[:, :2], 0), np.nanmax(self.boxes[:, 2:], 0)]
        if self.drawn is None:
            return box
        (ys, xs), (ruled_ys, _) = self.drawn.bounds, self.drawn.ruled
        is_ruled = [ruled_ys.any(), ruled_ys[0], ruled_ys.any(), ruled_ys[-1]]
        return np.where(is_ruled, [xs[0], ys[0], xs[-1], ys[-1]], box)

    def moved(self, grey: Pixels, scale: tuple[float, float], shift: tuple[float, float]) -> "LabelledTable":
        """The same table on a picture that was scaled and then shifted. Pairs are x, then y."""
        gain, offset = np.tile(scale, 2), np.tile(shift, 2)
        drawn = self.drawn
        if drawn is not None:
            bounds = drawn.bounds[0] * scale[1] + shift[1], drawn.bounds[1] * scale[0] + shift[0]
            drawn = replace(drawn, lines=drawn.lines * gain + offset, bounds=bounds)
        return replace(self, grey=grey, boxes=self.boxes * gain + offset, font_px=self.font_px * scale[1], drawn=drawn)

    def cropped(self, x0: int, y0: int, x1: int, y1: int) -> "LabelledTable":
        return self.moved(self.grey[y0:y1, x0:x1], (1, 1), (-x0, -y0))


@dataclass(frozen=True)
class LabelledPage:
    grey: Pixels
    font_px: float
    regions: dict[str, Array]  # boxes by kind, such as "tables"; a kind that was not labelled is absent
    unsure: Array = field(default_factory=lambda: np.zeros((0, 4)))  # what may or may not be a table
    lines: list[TextLine] = field(default_factory=list)
    is_born_digital: bool = False  # and so known to be upright, level and flat, with a font of exactly `font_px`


def load(label: Label) -> LabelledTable:
    grey = to_grey(load_image(label.read_image()))
    font_px = label.font_px or (picture.font_px if (picture := crop_to_ink(grey)) else DEFAULT_FONT_PX)
    boxes = _text_boxes(grey, label.boxes, font_px) if label.boxes_are_cells else label.boxes
    return LabelledTable(grey, label.spans, boxes, label.header_rows, font_px, label.canonical)


def _text_boxes(grey: Pixels, cell_boxes: Array, font_px: float) -> Array:
    """Shrink each cell's box to the text in it."""
    cells = cell_boxes.round().astype(int).clip(0, grey.shape[::-1] * 2)
    inked = (find_ink(grey, np.zeros_like(grey), cells, font_px).labels > 0).view(np.uint8)
    boxes = np.full(cells.shape, np.nan)
    for index, (x0, y0, x1, y1) in enumerate(cells.tolist()):
        x, y, width, height = cv2.boundingRect(inked[y0:y1, x0:x1]) if x0 < x1 and y0 < y1 else (0, 0, 0, 0)
        if width > 0.2 * font_px:
            room = max(font_px - height, 0) / 2  # a line's box is an em high, even around a dash
            boxes[index] = x0 + x, max(y0, y0 + y - room), x0 + x + width, min(y1, y0 + y + height + room)
    return boxes


def as_drawn(table: LabelledTable) -> LabelledTable:
    """Undo the merges with blank neighbours that PubTables-1M's canonical form makes in headers and stubs."""
    if not table.canonical:
        return table
    extents = table.extents(0), table.extents(1)
    cells = []
    for span, box in zip(table.spans.tolist(), table.boxes, strict=True):
        row, col, end_row, end_col = kept = span.copy()
        in_head, is_blank = row < (table.header_rows or 0), np.isnan(box[0])
        doubtful = (in_head or col == 0, is_blank or (not in_head and end_col - col == len(extents[1])))
        for axis in (0, 1):
            lines = extents[axis][span[axis] : span[axis + 2]]
            overlap = np.minimum(lines[:, 1], box[3 - axis]) - np.maximum(lines[:, 0], box[1 - axis])
            touched = np.flatnonzero(overlap > 0.3 * table.font_px)
            if doubtful[axis] and (is_blank or len(touched) == 1):
                kept[axis] += 0 if is_blank else touched[0]
                kept[axis + 2] = kept[axis] + 1
        cells.append((kept, box))
        freed = [(r, c) for r in range(row, end_row) for c in range(col, end_col)]
        freed = [(r, c) for r, c in freed if not (kept[0] <= r < kept[2] and kept[1] <= c < kept[3])]
        cells += [([r, c, r + 1, c + 1], np.full(4, np.nan)) for r, c in freed]
    spans, boxes = zip(*sorted(cells, key=lambda cell: cell[0]), strict=True)
    return replace(table, spans=np.array(spans), boxes=np.array(boxes), canonical=False)
