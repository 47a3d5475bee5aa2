"""Cuts each cell's ink into lines, guided by FastTab's line mask. Ink that the mask missed is cut too."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.imaging import runs, scaled
from edgetab.core.line_crops import LineCrop
from edgetab.core.structure import TableStructure
from edgetab.core.types import Array, Box, Pixels
from edgetab.pipeline.patches.scrubbing import rule_dashes, rule_stubs, without_dust
from edgetab.pipeline.text.ink import Ink, filled_bands, find_ink

LARGEST_FONT_PX = 30  # larger print is scaled down first, since no reader gains from it
OUTSIDE = -1
_OUTSIDE_EMS = 0.1  # a blob this far above or below the grid is not in it
_BESIDE_EMS = 1.0  # the same, to the left and right
_TALLEST_GLYPH_EMS = 1.3
_OVERHANG_EMS = 0.4  # a blob that reaches further into the next row is cut
_RULE_WIDTH_EMS = 0.2
_TALLEST_LINE_EMS = 1.5
_TURNED_ASPECT = 0.7  # the least height of turned text, over its width
_LEAST_TURNED_LINE_EMS = 0.45
_HALF_SPACE_EMS = 0.3
_SCENE_EMS, _SIDE_EMS = 1.0, 0.2  # what a line's scene shows above and below it, and beside it
_SLIVER_EMS = 0.3  # a band of ink no taller is an accent, a dash or dirt
_UNMASKED_SLIVER_EMS = 0.55
_ACCENT_GAP_EMS = 0.3
_ACCENT_WIDTH_EMS = 0.9
_TWO_LINES_EMS = 1.9
_LEAST_PITCH_EMS = 0.7  # from one line to the next
_VALLEY_SHARE = 0.15  # of the ink in the fullest row of pixels


@dataclass(frozen=True)
class CellLines:
    """One cell's text, or the text above or below the grid. Where it may be turned, each way is a candidate."""

    cell: int
    candidates: list[list[LineCrop]]


@dataclass(frozen=True)
class _CellInk:
    """The part of the picture that holds one cell's text."""

    strength: Pixels
    inked: Array
    line_mask: Pixels
    origin: tuple[int, int]
    scene: Pixels  # the picture there, and as far around it on every side

    def around(self, left: int, top: int, right: int, bottom: int, side: int) -> Pixels:
        border = (len(self.scene) - len(self.inked)) // 2
        return self.scene[top : bottom + 2 * border, left + border - side : right + border + side]

    def turned(self, quarters: int) -> "_CellInk":
        strength, inked = (np.ascontiguousarray(np.rot90(part, quarters)) for part in (self.strength, self.inked))
        return _CellInk(strength, inked, np.zeros_like(strength), self.origin, np.rot90(self.scene, quarters))


def cut_cell_lines(crop: Crop, structure: TableStructure, only: set[int] | None = None) -> list[CellLines]:
    """The text of every cell and of what lies outside the grid, or of `only` some cells."""
    scale = min(1.0, LARGEST_FONT_PX / crop.font_px)
    grey, em = scaled(crop.grey, scale), crop.font_px * scale
    line_mask = _placed_mask(structure, grey.shape, scale)
    cell_boxes = (structure.boxes() * scale).round().astype(int).clip(0, grey.shape[::-1] * 2)
    ink = find_ink(grey, line_mask, cell_boxes, em)
    cell_lines = []
    for cell, cell_ink in _ink_by_cell(grey, ink, line_mask, structure, scale, em):
        if only is not None and cell not in only:
            continue
        is_turnable = cell != OUTSIDE and _may_be_turned(cell_ink.inked, em)
        ways = [cell_ink, cell_ink.turned(-1), cell_ink.turned(1)] if is_turnable else [cell_ink]
        if candidates := [lines for way in ways if (lines := _cut_lines(way, em, scale))]:
            cell_lines.append(CellLines(cell, candidates))
    return cell_lines


def cut_block_lines(grey: Pixels, font_px: float) -> list[LineCrop]:
    """The lines of a picture of running text, for which there is no line mask."""
    if min(grey.shape) < _SLIVER_EMS * font_px:
        return []
    scale = min(1.0, LARGEST_FONT_PX / font_px)
    grey, em = scaled(grey, scale), font_px * scale
    no_mask = np.zeros_like(grey)
    ink = find_ink(grey, no_mask, filled_bands(grey, em), em)
    whole = _CellInk(ink.strength, ink.labels > 0, no_mask, (0, 0), _bordered(grey, em))
    return _cut_lines(whole, em, scale) if ink.labels.any() else []


def _bordered(grey: Pixels, em: float) -> Pixels:
    return cv2.copyMakeBorder(grey, *[round(_SCENE_EMS * em)] * 4, cv2.BORDER_REPLICATE)


def _placed_mask(structure: TableStructure, shape: tuple[int, ...], scale: float) -> Pixels:
    mask = structure.line_mask.pixels()
    x0, y0, x1, y1 = np.multiply(structure.line_mask.covers, scale)
    step_x, step_y = (x1 - x0) / mask.shape[1], (y1 - y0) / mask.shape[0]
    placing = np.array([[step_x, 0, x0 + (step_x - 1) / 2], [0, step_y, y0 + (step_y - 1) / 2]])
    return cv2.warpAffine(mask, placing, shape[::-1], flags=cv2.INTER_NEAREST)


def _ink_by_cell(
    grey: Pixels, ink: Ink, line_mask: Pixels, structure: TableStructure, scale: float, em: float
) -> Iterator[tuple[int, _CellInk]]:
    """Each blob goes whole to the cell that holds its centre, so a boundary never cuts a letter."""
    ys, xs, cell_map = structure.ys * scale, structure.xs * scale, structure.cell_map()
    labels, boxes = _part_rows(ink, ys, cell_map, xs, em)
    centres, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    n_cells = len(structure.spans)
    cols, rows = xs[1:-1].searchsorted(centres[:, 0]), ys[1:-1].searchsorted(centres[:, 1])
    cell_indices = cell_map[rows, cols]
    reach = np.array([_BESIDE_EMS, _OUTSIDE_EMS]) * em
    for axis, bounds in enumerate((xs, ys)):  # each side's ink is read apart from the others'
        cell_indices[centres[:, axis] < bounds[0] - reach[axis]] = n_cells + 2 * axis
        cell_indices[centres[:, axis] > bounds[-1] + reach[axis]] = n_cells + 2 * axis + 1
    is_masked = np.zeros(len(boxes), bool)
    is_masked[labels[cv2.dilate(line_mask, np.ones((1, int(em) | 1), np.uint8)) > 0]] = True
    off_edge = np.minimum(np.abs(centres[:, 0] - xs[cols]), np.abs(centres[:, 0] - xs[cols + 1]))
    is_rule = rule_stubs(sizes, off_edge, is_masked, em) | rule_dashes(boxes, is_masked, xs, ys, em)
    cell_indices[is_rule | (sizes[:, 0] == 0)] = -1
    low, high = np.full((n_cells + 5, 2), max(labels.shape)), np.zeros((n_cells + 5, 2), int)
    np.minimum.at(low, cell_indices, boxes[:, :2])
    np.maximum.at(high, cell_indices, boxes[:, 2:])
    bordered = _bordered(grey, em)
    border = len(bordered) - len(grey)
    for cell_index, (x0, y0, x1, y1) in enumerate(np.hstack([np.maximum(low - 1, 0), high + 1])[:-1].tolist()):
        if x0 < x1 - 1:
            area = slice(y0, y1), slice(x0, x1)
            inked = cell_indices[labels[area]] == cell_index
            strength = ink.strength[area] * (inked | (labels[area] == 0))
            cell_ink = _CellInk(
                strength, inked, line_mask[area], (x0, y0), bordered[y0 : y1 + border, x0 : x1 + border]
            )
            yield cell_index if cell_index < n_cells else OUTSIDE, cell_ink


def _part_rows(ink: Ink, ys: Array, cell_indices: Array, xs: Array, em: float) -> tuple[Array, Array]:
    """Labels and boxes, with blobs cut in two where a descender touches the next row's text."""
    labels, boxes, added = ink.labels, ink.boxes, list[Box]()
    for label in np.flatnonzero(boxes[:, 3] - boxes[:, 1] > _TALLEST_GLYPH_EMS * em).tolist():
        x0, y0, x1, y1 = boxes[label].tolist()
        column = cell_indices[:, xs[1:-1].searchsorted((x0 + x1) / 2)]
        first, last = ys[1:-1].searchsorted([y0 + _OVERHANG_EMS * em, y1 - _OVERHANG_EMS * em])
        if x1 - x0 <= _RULE_WIDTH_EMS * em + 1:  # what is left of a rule
            continue
        for row in range(last, first, -1):
            if column[row] != column[row - 1]:
                y = round(ys[row])
                below = labels[y:y1, x0:x1]
                below[below == label] = len(boxes) + len(added)
                added.append((x0, y, x1, y1))
                boxes[label, 3] = y1 = y
    return labels, np.vstack([boxes, *added])


def _may_be_turned(inked: Array, em: float) -> bool:
    """Whether the ink stands in tall strips, each one line wide."""
    if len(inked) < max(_TALLEST_LINE_EMS * em, _TURNED_ASPECT * inked.shape[1]):
        return False
    return bool(_LEAST_TURNED_LINE_EMS * em < np.diff(runs(inked.any(0))).max(initial=0) < _TALLEST_GLYPH_EMS * em)


def _cut_lines(cell_ink: _CellInk, em: float, scale: float) -> list[LineCrop]:
    lines = []
    for top, bottom in _bands(cell_ink, em):
        if not (words := without_dust(cell_ink.inked[top:bottom], cell_ink.line_mask[top:bottom], em)):
            continue
        left, right = words[0][0], words[-1][1]
        first, last = np.flatnonzero(cell_ink.inked[top:bottom, left:right].any(1))[[0, -1]].tolist()
        top, bottom = top + first, top + last + 1
        strength = cell_ink.strength[max(top - 1, 0) : bottom + 1]
        # A wide gap, as between "$" and its number, shrinks to a space.
        space = round(_HALF_SPACE_EMS * em)
        gaps = [(end + space, start - space) for (_, end), (start, _) in pairwise(words) if start - end > em]
        edges = [max(left - 1, 0), *(edge for gap in gaps for edge in gap), right + 1]
        pixels = np.hstack([strength[:, start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])
        x, y = cell_ink.origin
        box = (x + left) / scale, (y + top) / scale, (x + right) / scale, (y + bottom) / scale
        lines.append(LineCrop(pixels, em, box, cell_ink.around(left, top, right, bottom, round(_SIDE_EMS * em))))
    return lines


def _bands(cell_ink: _CellInk, em: float) -> list[list[int]]:
    """The top and bottom of each line: runs of ink, cut between the mask's lines, with accents put back."""
    profile = cell_ink.inked.sum(1)
    bands = runs(profile > 0).tolist()
    if len(bands) == 1 and len(profile) < _TALLEST_LINE_EMS * em:
        return bands
    masked = cell_ink.line_mask.sum(1)
    centres = runs(masked > 0).mean(1)
    bands = [part for top, bottom in bands for part in _split(profile, masked, top, bottom, centres, em)]
    kept: list[list[int]] = []
    slivers: list[list[int]] = []
    for top, bottom in bands:
        is_sliver = bottom - top <= _SLIVER_EMS * em + 1 or (
            bottom - top < _UNMASKED_SLIVER_EMS * em and not masked[top:bottom].any()
        )
        (slivers if is_sliver else kept).append([top, bottom])
    if not kept:  # a dash, "=" or "*"
        kept.append(slivers.pop(int(np.argmax([masked[top:bottom].sum() for top, bottom in slivers]))))
    for top, bottom in slivers:
        nearest = min(kept, key=lambda band: max(band[0] - bottom, top - band[1]))
        is_close = max(nearest[0] - bottom, top - nearest[1]) < _ACCENT_GAP_EMS * em
        if is_close and np.diff(runs(cell_ink.inked[top:bottom].any(0))).max() < _ACCENT_WIDTH_EMS * em:
            nearest[:] = min(top, nearest[0]), max(bottom, nearest[1])
        elif not is_close and (bottom - top > _SLIVER_EMS * em + 1 or masked[top:bottom].any()):
            kept.append([top, bottom])
    return sorted(kept)


def _split(profile: Array, masked: Array, top: int, bottom: int, centres: Array, em: float) -> list[list[int]]:
    """Part lines that touch, where the ink between their masks is thinnest."""
    inside = [round(centre) for centre in centres if top <= centre < bottom]
    if bottom - top < _TALLEST_LINE_EMS * em:
        return [[top, bottom]]
    if len(inside) < 2 and bottom - top > _TWO_LINES_EMS * em:  # the mask ran the lines together, or missed them
        middle = (
            top
            + round(_LEAST_PITCH_EMS * em)
            + int(profile[top + round(_LEAST_PITCH_EMS * em) : bottom - round(_LEAST_PITCH_EMS * em)].argmin())
        )
        if profile[middle] < _VALLEY_SHARE * profile[top:bottom].max():
            halves = (top, middle), (middle, bottom)
            return [part for half in halves for part in _split(profile, masked, *half, centres, em)]
    cuts = [a + int(profile[a:b].argmin()) for a, b in pairwise(inside) if b - a > _LEAST_PITCH_EMS * em]
    return [list(pair) for pair in pairwise([top, *cuts, bottom]) if pair[0] < pair[1]]
