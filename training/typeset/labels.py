"""Turns what an engine says it drew into a page's labels."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edgetab.core.types import Array, Box, Pixels
from training.dataset import CellLabel, PageLabel, TableLabel, TextLine
from training.typeset.languages import Language
from training.typeset.styling import WHITE, StyledCell, StyledTable
from training.typeset.typefaces import has_glyphs

ASCENT_EMS = 0.82  # of a line's box, above the baseline
_LEAST_CONTRAST = 24
_SLACK_EMS = 0.075  # of a line's box, which may be hidden while its letters are still whole


@dataclass(frozen=True)
class Part:
    """A piece of a page. Its name is "caption", "note", "figure", "prose", a `cell_name`, or "" for anything else."""

    name: str
    box: Box
    lines: list[TextLine]


@dataclass(frozen=True)
class Sheet:
    """A page as an engine drew it."""

    grey: Pixels
    parts: list[Part]
    tables: list[StyledTable]
    kind: str
    language: Language


def cell_name(table_index: int, cell: StyledCell) -> str:
    return f"{table_index}.{cell.place.cell}"


def union(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def label_sheet(sheet: Sheet, publisher: str) -> tuple[PageLabel, list[TableLabel]]:
    parts = _visible_parts(sheet)
    by_name, grids, unsure = {part.name: part for part in parts}, [], []
    for index, table in enumerate(sheet.tables):
        drawn = [(cell, by_name[name]) for cell in table.cells if (name := cell_name(index, cell)) in by_name]
        if grid := _label_table(table, drawn, sheet.grey.shape):
            grids.append(grid)
        elif drawn:
            unsure.append(_clipped(union(part.box for _, part in drawn), sheet.grey.shape))

    def text_boxes(name: str) -> list[Box]:
        return [union(line.bbox for line in part.lines) for part in parts if part.name == name and part.lines]

    lines = [line for part in parts for line in part.lines]
    page = PageLabel(
        publisher, "engine", _usual_font_px(lines), [grid.bbox for grid in grids], unsure,
        captions=text_boxes("caption"), notes=text_boxes("note"), prose=text_boxes("prose"),
        figures=[box for part in parts if part.name == "figure" and (box := _around_ink(sheet.grey, part.box))],
        lines=lines, kind=sheet.kind, language=sheet.language.code,
    )  # fmt: skip
    return page, grids


def _clipped(box: Box, shape: tuple[int, ...]) -> Box:
    height, width = shape
    return max(box[0], 0), max(box[1], 0), min(box[2], width), min(box[3], height)


def _usual_font_px(lines: list[TextLine]) -> float:
    lengths = Counter[float]()
    for line in lines:
        lengths[line.font_px] += len(line.text or " ")
    return max(lengths, key=lengths.__getitem__, default=0)


def _around_ink(grey: Pixels, box: Box) -> Box | None:
    """A figure's frame lies just outside its box, and a diagram may fill little of it."""
    left, top, right, bottom = map(round, _clipped((box[0] - 3, box[1] - 3, box[2] + 3, box[3] + 3), grey.shape))
    patch = grey[top:bottom, left:right]
    x, y, width, height = cv2.boundingRect((patch != patch[0, 0]).astype(np.uint8))
    return (left + x, top + y, left + x + width, top + y + height) if width else None


def _visible_parts(sheet: Sheet) -> list[Part]:
    """Without what left no ink on the page, and without the text of lines that are cut, overprinted or lack a glyph."""
    boxes = np.array([line.bbox for part in sheet.parts for line in part.lines]).reshape(-1, 4)
    overlap = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])
    heights = boxes[:, 3:] - boxes[:, 1:2]
    is_overprinted = iter(((overlap[..., 0] > 0.2 * heights) & (overlap[..., 1] > 0.3 * heights)).sum(1) > 1)
    parts = []
    for part in sheet.parts:
        lines = []
        for line in part.lines:
            x0, y0, x1, y1 = box = _clipped(line.bbox, sheet.grey.shape)
            is_spoilt = next(is_overprinted) or not has_glyphs(line.text or "", sheet.language)
            is_cut = max(abs(a - b) for a, b in zip(box, line.bbox, strict=True)) > _SLACK_EMS * line.font_px
            if (
                x1 > x0
                and y1 > y0
                and np.ptp(sheet.grey[int(y0) : int(y1) + 1, int(x0) : int(x1) + 1]) > _LEAST_CONTRAST
            ):
                lines.append(replace(line, bbox=box, text=None) if is_spoilt or is_cut else line)
        x0, y0, x1, y1 = _clipped(part.box, sheet.grey.shape)
        if lines or (x1 > x0 and y1 > y0):
            parts.append(replace(part, lines=lines))
    return parts


def _label_table(table: StyledTable, drawn: list[tuple[StyledCell, Part]], shape: tuple[int, ...]) -> TableLabel | None:
    """None if too little of the table is on the page, or if the engine gave a row or column no room."""
    if not any(part.lines for _, part in drawn):
        return None
    ys, xs = _bounds(drawn, 0, shape[0]), _bounds(drawn, 1, shape[1])
    n_rows, n_cols = len(ys) - 1, len(xs) - 1
    drawn = [(cell, part) for cell, part in drawn if cell.place.row < n_rows and cell.place.col < n_cols]
    lines = [line for _, part in drawn for line in part.lines]
    if min(n_rows, n_cols) < 2 or not lines or np.isnan(ys + xs).any():
        return None
    owners, fills = np.zeros((n_rows, n_cols), int), np.zeros((n_rows, n_cols), int)
    for cell, _ in drawn:
        index, row, col, end_row, end_col = cell.place
        owners[row:end_row, col:end_col], fills[row:end_row, col:end_col] = index, cell.fill
    across = _marked(table.row_rules[: n_rows + 1, :n_cols], fills)
    down = _marked(table.col_rules[:n_rows, : n_cols + 1].T, fills.T)
    marks = [(xs[col], ys[row], xs[col + 1], ys[row]) for row, col in np.argwhere(across)]
    marks += [(xs[col], ys[row], xs[col], ys[row + 1]) for col, row in np.argwhere(down)]
    xs[0], ys[0], xs[-1], ys[-1] = bbox = _clipped(union([*marks, *(line.bbox for line in lines)]), shape)
    if min(*np.diff(ys), *np.diff(xs)) < 2:
        return None
    cells = [label for cell, part in drawn for label in _as_drawn(cell, part.lines, (ys, xs), (across, down))]
    return TableLabel(
        bbox, sorted(cells, key=lambda cell: (cell.row, cell.col)), min(table.header_rows, n_rows),
        _usual_font_px(lines), ys, xs, _mostly_marked(across, owners), _mostly_marked(down, owners.T),
    )  # fmt: skip


def _bounds(drawn: list[tuple[StyledCell, Part]], axis: int, page_size: int) -> list[float]:
    """Of the rows (axis 0) or columns that are on the page. The last counts if half of it, or any of its text, is."""
    starts = {cell.place[1 + axis]: part.box[1 - axis] for cell, part in drawn}
    last = max(starts)
    outermost = [(cell, part) for cell, part in drawn if cell.place[1 + axis] == last]
    end = min(part.box[3 - axis] for _, part in outermost)
    bounds = [starts.get(index, np.nan) for index in range(last + 1)]
    is_shown = any(part.lines for _, part in outermost) or (starts[last] + end) / 2 < page_size
    return [*bounds, min(end, page_size)] if is_shown else bounds


def _marked(rules: Array, fills: Array) -> Array:
    """Whether a rule or a change of fill shows, for each boundary between rows and each column."""
    padded = np.pad(fills, ((1, 1), (0, 0)), constant_values=WHITE)
    greys = np.array([[rule.grey if rule else -1 for rule in row] for row in rules])
    return (padded[1:] != padded[:-1]) | ((greys >= 0) & (greys != padded[1:]))


def _mostly_marked(marked: Array, owners: Array) -> list[bool]:
    """Merged cells that a boundary runs through do not count against it."""
    parts_cells = np.pad(owners[1:] != owners[:-1], ((1, 1), (0, 0)), constant_values=True)
    return (2 * (marked & parts_cells).sum(1) >= parts_cells.sum(1).clip(1)).tolist()


def _as_drawn(
    cell: StyledCell, lines: list[TextLine], bounds: tuple[list[float], list[float]], marked: tuple[Array, Array]
) -> Iterator[CellLabel]:
    """A merge that no rule and no centring shows shrinks to its text, and leaves empty cells."""
    bbox = union(line.bbox for line in lines) if lines else None
    whole, kept = [], []
    for axis, is_centred in enumerate((cell.valign == "middle", cell.align == "center")):
        edges = bounds[axis]
        span = range(cell.place[1 + axis], min(cell.place[3 + axis], len(edges) - 1))
        whole.append(span)
        if len(span) > 1 and not marked[axis][span.start + 1 : span.stop].any() and not (bbox and is_centred):
            touched = [n for n in span if bbox and edges[n] + 2 < bbox[3 - axis] and bbox[1 - axis] < edges[n + 1] - 2]
            span = range(touched[0], touched[-1] + 1) if touched else span[:1]
        kept.append(span)
    rows, cols = kept
    yield CellLabel(rows.start, cols.start, len(rows), len(cols), _cell_text(cell, lines), bbox)
    slots = ((row, col) for row in whole[0] for col in whole[1] if row not in rows or col not in cols)
    yield from (CellLabel(row, col, 1, 1, "", None) for row, col in slots)


def _cell_text(cell: StyledCell, lines: list[TextLine]) -> str | None:
    """What the cell was given, if that is what the engine drew."""
    words, drawn = cell.text.split(), "".join(line.text or "" for line in lines)
    return " ".join(words) if "".join(words) == "".join(drawn.split()) else None
