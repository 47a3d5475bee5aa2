"""Finds the parts of a page that might be tables although no grid is drawn there."""

import numpy as np

from edgetab.core.types import Array, Box, Pixels
from training.harvest.boxes import as_boxes, centres, crop, grown, mostly_inside, sizes, touching_groups, union
from training.harvest.cells import FIGURE, LIST_MARKER
from training.harvest.grids import Grid
from training.harvest.ink import ink_in
from training.harvest.lines import PageText

_PROSE_WIDTH_EMS = 16  # two lines this wide, side by side, are columns of running text
_ROW_GAP_EMS = 5  # between rows of one table, with wrapped lines in between
_HEADING_REACH_EMS, _STUB_REACH_EMS = 1.3, 6
_SMALLEST_TABLE_EMS = (10, 3)
_LEAST_PAPER_SHARE = 0.4  # of a picture, in its commonest grey; photographs have less
_LEAST_PRINT_SHARE = 0.02


def aligned_text(text: PageText, known: list[Box], font_px: float) -> list[Box]:
    """Blocks, outside the known regions, in which two or more baselines hold text side by side."""
    is_marker = np.array([bool(LIST_MARKER.fullmatch(claim)) and bool(claim) for claim in text.claims], bool)
    boxes = text.boxes[~is_marker & ~mostly_inside(text.boxes, known)]
    is_wide = sizes(boxes)[:, 0] > _PROSE_WIDTH_EMS * font_px
    beside = (np.abs(boxes[:, 3:] - boxes[:, 3]) < 0.6 * font_px) & ~np.eye(len(boxes), dtype=bool)
    beside &= ~(is_wide[:, None] & is_wide)
    rows = np.unique(
        [union(boxes[[index, *np.flatnonzero(row)]]) for index, row in enumerate(beside) if row.any()], axis=0
    )
    blocks = [union(rows[group]) for group in touching_groups(grown(rows, 0, _ROW_GAP_EMS * font_px / 2))]
    return as_boxes(grown([box for box in blocks if box[3] - box[1] > 2 * font_px], font_px / 2, font_px))


def printed_pictures(pictures: Array, grey: Pixels, stray_ink: Pixels, font_px: float) -> list[Box]:
    """Pictures that are large enough to be tables, and look like print."""
    pictures = pictures[(sizes(pictures) > np.multiply(_SMALLEST_TABLE_EMS, font_px)).all(1)]
    pictures = pictures[ink_in(stray_ink, pictures) > _LEAST_PRINT_SHARE * sizes(pictures).prod(1)]
    return [box for box in as_boxes(pictures) if _paper_share(crop(grey, box)[::4, ::4]) > _LEAST_PAPER_SHARE]


def holds_columns_of_figures(box: Box, text: PageText, font_px: float) -> bool:
    """Whether four or more baselines end in a figure that stands apart, with no running text among them."""
    inside = np.flatnonzero(mostly_inside(text.boxes, [box]))
    figures = text.boxes[[index for index in inside if FIGURE.fullmatch(text.claims[index])]]
    figures = figures[figures[:, 0] > (box[0] + box[2]) / 2]
    return len(np.unique(figures[:, 3] // font_px)) >= 4 and len(figures) >= 0.25 * len(inside)


def is_continued_outside(grid: Grid, text: PageText, font_px: float) -> bool:
    """Whether headings stand over the columns, totals under them, or stubs beside the rows, outside the rules."""
    boxes = text.boxes[~mostly_inside(text.boxes, [grid.bbox])]
    (x, y), (x0, y0, x1, y1), reach = centres(boxes).T, grid.bbox, _HEADING_REACH_EMS * font_px
    columns = grid.col_bounds.searchsorted(boxes[:, ::2])
    is_in_a_column = (columns[:, 0] == columns[:, 1]) & (x0 < x) & (x < x1)
    over, under = (
        is_in_a_column & (y0 - reach < boxes[:, 3]) & (y < y0),
        is_in_a_column & (y1 < y) & (boxes[:, 1] < y1 + reach),
    )
    n_headed = max(len(set(columns[side, 0])) for side in (over, under))
    is_stub = (y0 < y) & (y < y1) & (x < x0) & (boxes[:, 2] > x0 - _STUB_REACH_EMS * font_px)
    is_stub &= sizes(boxes)[:, 0] < _PROSE_WIDTH_EMS * font_px
    n_stubs, n_rows = len(set(grid.row_bounds.searchsorted(y[is_stub]))), len(grid.row_bounds) - 1
    return n_headed >= max(2, 0.6 * (len(grid.col_bounds) - 1)) or n_stubs >= max(2, 0.7 * n_rows)


def _paper_share(grey: Pixels) -> float:
    return float(np.bincount(grey.ravel() // 16, minlength=1).max() / max(grey.size, 1))
