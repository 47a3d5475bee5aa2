"""What a structure model finds, before any text is read."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import cv2
import numpy as np

from edgetab.core.types import Array, Box, Pixels


class OrientationLogits(NamedTuple):
    """FastTab's logits for what may be wrong with a picture as a whole."""

    upside_down: float
    sideways: float
    crooked: float
    prose: float


@dataclass(frozen=True)
class LineMask:
    """FastTab's mask along the middle of each line of text."""

    patches: Array  # at half the network's resolution, as rows x columns x 16 patches of 4 x 4 booleans
    covers: Box  # the mask's corners, in the crop's pixels

    def pixels(self) -> Pixels:
        rows, cols = self.patches.shape[:2]
        return self.patches.reshape(rows, cols, 4, 4).transpose(0, 2, 1, 3).reshape(4 * rows, -1).view(np.uint8)

    def boxes(self) -> Array:
        """Along the middle of each line, in the crop's pixels."""
        stats = cv2.connectedComponentsWithStats(self.pixels(), connectivity=4)[2][1:]
        return np.hstack([self.to_crop(stats[:, :2]), self.to_crop(stats[:, :2] + stats[:, 2:4])])

    @property
    def step(self) -> Array:
        """The crop's pixels for each of `pixels()`, in x and y."""
        return np.asarray(np.subtract(self.covers[2:], self.covers[:2]) / np.multiply(self.patches.shape[1::-1], 4))

    def to_crop(self, points: Array) -> Array:
        """`points` are x and y in `pixels()`."""
        return np.asarray(points * self.step + self.covers[:2])


@dataclass(frozen=True)
class TableStructure:
    """A grid and its merges. Coordinates are the crop's pixels."""

    ys: Array  # the boundaries of the rows
    xs: Array
    spans: Array  # (row, col, end row, end col) of each cell, in reading order; they tile the grid
    has_text: Array  # for each cell
    header_rows: int
    cell_confidences: Array
    confidence: float
    line_mask: LineMask
    orientation: OrientationLogits

    @property
    def mean_confidence(self) -> float:
        """The mean confidence of a cell. Unlike `confidence`, it does not fall with the table's size."""
        return float(self.cell_confidences.mean())

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return len(self.ys) - 1, len(self.xs) - 1

    def shifted(self, x: float, y: float) -> Self:
        x0, y0, x1, y1 = self.line_mask.covers
        line_mask = replace(self.line_mask, covers=(x0 + x, y0 + y, x1 + x, y1 + y))
        return replace(self, ys=self.ys + y, xs=self.xs + x, line_mask=line_mask)

    def only_rows(self, first: int, end: int) -> Self:
        spans = self.spans.copy()
        spans[:, ::2] = spans[:, ::2].clip(first, end) - first
        kept = np.flatnonzero(spans[:, 0] < spans[:, 2])
        kept = kept[np.lexsort((spans[kept, 1], spans[kept, 0]))]
        return replace(
            self,
            ys=self.ys[first : end + 1],
            spans=spans[kept],
            has_text=self.has_text[kept],
            header_rows=min(max(self.header_rows - first, int(self.header_rows > 0)), end - first - 1),
            cell_confidences=self.cell_confidences[kept],
        )

    def boxes(self) -> Array:
        row, col, end_row, end_col = self.spans.T
        return np.stack([self.xs[col], self.ys[row], self.xs[end_col], self.ys[end_row]], 1)

    def cell_map(self) -> Array:
        """The index of the cell that covers each grid cell."""
        return cell_index_map(self.spans)


def cell_index_map(spans: Array) -> Array:
    """A rows x columns grid of indices into `spans`. A grid cell that no cell covers gets -1."""
    cell_map = np.full(spans[:, 2:].max(0), -1, np.int32)
    cell_map[spans[:, 0], spans[:, 1]] = np.arange(len(spans))
    for index in np.flatnonzero((spans[:, 2:] - spans[:, :2]).max(1) > 1).tolist():
        row, col, end_row, end_col = spans[index]
        cell_map[row:end_row, col:end_col] = index
    return cell_map
