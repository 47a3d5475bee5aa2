"""Labelled tables for training: zip archives of images with a `labels.jsonl` (docs/training.md has the format)."""

import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from edgetab.arrays import Array, Pixels


@dataclass(frozen=True)
class LabelledTable:
    grey: Pixels
    spans: Array  # a row of (row, col, end row, end col) per cell, in reading order
    boxes: Array  # each cell's text; NaN where it is empty
    header_rows: int
    font_px: float

    def extents(self, axis: int) -> Array:
        """Where the text of each row (axis 0) or column (axis 1) starts and ends; NaN if it has none of its own."""
        starts, ends = self.spans[:, axis], self.spans[:, axis + 2]
        own = ends - starts == 1
        low, high = np.full((2, ends.max()), np.nan)
        np.fmin.at(low, starts[own], self.boxes[own, 1 - axis])
        np.fmax.at(high, starts[own], self.boxes[own, 3 - axis])
        return np.stack([low, high], 1)


def read_archive(path: Path) -> list[tuple[bytes, bytes]]:
    """Each table's encoded image and its label, left unparsed to keep memory small."""
    with zipfile.ZipFile(path) as archive:
        return [(archive.read(json.loads(line)["image"]), line) for line in archive.read("labels.jsonl").splitlines()]


def parse(image: bytes, label: bytes) -> LabelledTable:
    table = json.loads(label)
    cells = sorted(table["cells"], key=lambda cell: (cell["row"], cell["col"]))
    return LabelledTable(
        np.asarray(cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_GRAYSCALE)),
        np.array([(c["row"], c["col"], c["row"] + c["rowspan"], c["col"] + c["colspan"]) for c in cells]),
        np.array([cell["bbox"] or [np.nan] * 4 for cell in cells], np.float32),
        table["header_rows"],
        table["font_px"],
    )


def as_drawn(table: LabelledTable) -> LabelledTable:
    """Undo the merges with blank neighbours that PubTables-1M's canonical form makes in headers and stubs."""
    extents = table.extents(0), table.extents(1)
    cells = []
    for span, box in zip(table.spans.tolist(), table.boxes, strict=True):
        row, col, end_row, end_col = kept = span.copy()
        in_head, is_blank = row < table.header_rows, np.isnan(box[0])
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
    return replace(table, spans=np.array(spans), boxes=np.array(boxes))
