"""What a structure model finds, before any text is read."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from edgetab.arrays import Array, Pixels
from edgetab.survey import Survey


@dataclass(frozen=True)
class LineMask:
    """FastTab's marks along the middle of each line of text."""

    patches: Array  # logits at half the network's resolution, as rows x columns x 16 patches of 4 x 4
    covers: tuple[float, float, float, float]  # the mask's corners, in the survey's pixels

    def pixels(self) -> Pixels:
        rows, cols = self.patches.shape[:2]
        return (self.patches > 0).reshape(rows, cols, 4, 4).transpose(0, 2, 1, 3).reshape(4 * rows, -1).view(np.uint8)


@dataclass(frozen=True)
class Layout:
    """A grid and its merges. Coordinates are the survey's pixels."""

    ys: Array  # the boundaries of the rows
    xs: Array
    spans: Array  # (row, col, end row, end col) of each cell, in reading order; they tile the grid
    header_rows: int
    cell_confidences: Array
    confidence: float
    line_mask: LineMask | None = None

    def boxes(self) -> Array:
        row, col, end_row, end_col = self.spans.T
        return np.stack([self.xs[col], self.ys[row], self.xs[end_col], self.ys[end_row]], 1)


class StructureModel(Protocol):
    def find_layout(self, image: Pixels, picture: Survey) -> Layout | None:
        """None if the picture holds no table. `image` is the whole picture, in colour if it had any."""
