"""Fills a drawn grid with its text, unless it may be something other than one plain table."""

from dataclasses import replace

import numpy as np
import regex

from edgetab.core.types import Array, Box
from training.dataset import CellLabel, TableLabel, TextLine
from training.harvest.boxes import as_boxes, centres, grown, mostly_inside, share_inside, sizes, stack, union
from training.harvest.grids import Grid
from training.harvest.ink import ink_box, ink_in
from training.harvest.lines import PageText
from training.harvest.spelling import RIGHT_TO_LEFT

FIGURE = regex.compile(r"[\p{Sc}(\[<>+±△▲−–-]* ?\d[\d.,' ]*[%)\]*]*|[–—-]")
LIST_MARKER = regex.compile(r"[^\p{L}\d]{0,2}|\(?(?:\d{1,2}(?:\.\d{1,2})*|\p{L}|[ivxIVX]{2,4})[.)、]|[oüØqnlv]")
_CAPTION_OR_NOTE = regex.compile(r"(?i)(?:(?:table|figure|tabella|bảng|таблица|表|표) ?\d|(?:notes?|sources?) ?:)")
_NARROWEST_EMS = 0.85  # narrower rows and columns come from rules that do not line up
_LEAST_FILLED_SHARE = 0.15  # of the cells
_MOST_PICTURED_SHARE, _MOST_PICTURED_AREA = 0.3, 0.55  # of the cells, and of the table
_MOST_SLOTS_A_CELL = 2.5  # more is a form's layout
_MOST_STRAY_INK = 0.1  # square ems in a cell whose text is known
_LEAST_LINE_SHARE_IN_CELL = 0.75
_CELL_INSET_EMS = 0.3
_ALIGNED_LINES = 4  # so many, side by side in three cells, are rows without rules


class AmbiguousGrid(Exception):
    """Its message says why a grid is no safe label."""


def without_caption_and_notes(grid: Grid, text: PageText) -> Grid:
    """A frame may hold them too, each in a cell across the whole table."""
    for index in (0, -1):
        row, col, end_row, end_col = grid.spans[index].tolist()
        inside = np.flatnonzero(mostly_inside(text.boxes, [grid.cell_boxes[index]]))
        is_band = end_col - col == len(grid.col_bounds) - 1 and len(grid.spans) > 1
        if is_band and len(inside) and _CAPTION_OR_NOTE.match(text.claims[inside[0]]):
            kept = slice(end_row, None) if index == 0 else slice(row + 1)
            spans = np.delete(grid.spans, index, 0) - np.array([1, 0, 1, 0]) * (kept.start or 0)
            grid = replace(grid, row_bounds=grid.row_bounds[kept], spans=spans, ruled_rows=grid.ruled_rows[kept])
    return grid


def label_grid(grid: Grid, text: PageText, curves: Array) -> TableLabel:
    cell_boxes, line_boxes = grid.cell_boxes, text.boxes
    inside = np.flatnonzero(mostly_inside(line_boxes, [grid.bbox]))
    _require(grid.is_clear, "its rules are incomplete")
    _require(min(len(grid.row_bounds), len(grid.col_bounds)) > 2, "it has one row or one column")
    _require(len(inside) >= 3, "it has no text")
    font_px = float(np.median([text.lines[index].font_px for index in inside]))
    _check_shape(grid, curves, font_px)
    shares = share_inside(line_boxes[inside], cell_boxes)
    _require(shares.max(1).min() >= _LEAST_LINE_SHARE_IN_CELL, "text runs over a rule")
    owners = shares.argmax(1)
    contents = [
        _baselines([(text.lines[index], text.claims[index]) for index in inside[owners == cell]])
        for cell in range(len(cell_boxes))
    ]
    _check_contents(grid, contents)
    _require(not _rules_cut_glyphs(grid, text), "text runs over a rule")
    interiors = grown(cell_boxes, -_CELL_INSET_EMS * font_px, -_CELL_INSET_EMS * font_px)
    is_pictured = ink_in(text.stray_ink, interiors) > _MOST_STRAY_INK * font_px**2
    _require(is_pictured.mean() <= _MOST_PICTURED_SHARE, "it holds drawings")
    _require(np.average(is_pictured, weights=sizes(cell_boxes).prod(1)) <= _MOST_PICTURED_AREA, "it frames a picture")
    cells = [
        _cell(span, content, ink_box(text.stray_ink, interior) if pictured else None)
        for span, content, interior, pictured in zip(
            grid.spans, contents, as_boxes(interiors), is_pictured, strict=True
        )
    ]
    bounds = grid.row_bounds.tolist(), grid.col_bounds.tolist()
    return TableLabel(grid.bbox, cells, None, font_px, *bounds, grid.ruled_rows, grid.ruled_cols)


type Baseline = list[tuple[TextLine, str]]  # lines side by side, each with what the text layer claims


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise AmbiguousGrid(reason)


def _baselines(lines: Baseline) -> list[Baseline]:
    baselines: list[Baseline] = []
    for line, claim in sorted(lines, key=lambda pair: pair[0].bbox[3]):
        if not baselines or line.bbox[3] - baselines[-1][0][0].bbox[3] > 0.5 * line.font_px:
            baselines.append([])
        baselines[-1].append((line, claim))
    return [sorted(baseline, key=lambda pair: pair[0].bbox[0]) for baseline in baselines]


def _check_shape(grid: Grid, curves: Array, font_px: float) -> None:
    heights, widths = np.diff(grid.row_bounds), np.diff(grid.col_bounds)
    _require(min(heights.min(), widths.min()) >= _NARROWEST_EMS * font_px, "its rules do not line up")
    _require(len(heights) * len(widths) <= _MOST_SLOTS_A_CELL * len(grid.spans), "it lays out a form")
    large = curves[sizes(curves).max(1) > 2 * font_px]
    inner = large[mostly_inside(large, [grid.bbox]) & ~mostly_inside([grid.bbox] * len(large), large)]
    _require((share_inside(inner, grid.cell_boxes).max(1) > 0.7).all(), "it is a chart")


def _rules_cut_glyphs(grid: Grid, text: PageText) -> bool:
    """Lines are split at rules, so text that overflows a cell shows as a rule through a letter."""
    glyphs = text.glyphs.boxes[mostly_inside(text.glyphs.boxes, [grid.bbox])]
    near = glyphs[(np.abs(centres(glyphs)[:, :1] - grid.col_bounds) < sizes(glyphs)[:, :1] / 4).any(1)]
    return bool((share_inside(near, grid.cell_boxes).max(1) < 0.8).any())


def _check_contents(grid: Grid, contents: list[list[Baseline]]) -> None:
    is_filled = np.array([bool(content) for content in contents])
    row, col, end_row, end_col = grid.spans.T
    is_heading_filled = is_filled[row == 0].mean() > 0.7 and is_filled.sum() >= 3
    _require(is_filled.mean() >= _LEAST_FILLED_SHARE or is_heading_filled, "it is nearly empty")
    _require(is_filled[row == 0].any(), "it starts with an empty row")
    _require(len(set(col[is_filled])) > 1 or len(set(row[is_filled])) > 2, "its text is in one place")
    for content, is_merged in zip(contents, end_col - col > 1, strict=True):
        _require(not (is_merged and _stands_in_columns(content, grid)), "a rule between its cells does not show")
        n_figures = sum(bool(FIGURE.fullmatch(baseline[-1][1])) for baseline in content)
        _require(n_figures < 2 or (n_figures == 2 and len(content) > 3), "a box holds several rows of figures")
        split = [parts for baseline in content if len(parts := _parts(baseline)) > 1]
        _require(len(split) < 2 or len(split) < 0.3 * len(content), "a box holds several columns")
        _require(all(sum(bool(FIGURE.fullmatch(part)) for part in parts) < 2 for parts in split), "a box holds columns")
    for first in range(end_row.max()):
        counts = [len(contents[index]) for index in np.flatnonzero((row == first) & (end_row == first + 1))]
        is_stacked = any(count >= _ALIGNED_LINES and counts.count(count) >= min(3, len(counts)) for count in counts)
        _require(not is_stacked or end_row.max() > 4, "a row of boxes holds several rows")


def _stands_in_columns(content: list[Baseline], grid: Grid) -> bool:
    """Whether a merged cell's text is in pieces, each within a column of its own."""
    for baseline in content:
        ends = [line.bbox[::2] for line, claim in baseline if not LIST_MARKER.fullmatch(claim)]
        if len({first for first, last in grid.col_bounds.searchsorted(ends).reshape(-1, 2) if first == last}) > 1:
            return True
    return False


def _parts(baseline: Baseline) -> list[str]:
    """Without bullets and currency signs, and without single full-width characters, which are spread out to fill."""
    return [claim for _, claim in baseline if not LIST_MARKER.fullmatch(claim) and (len(claim) > 1 or claim.isdigit())]


def _cell(span: Array, content: list[Baseline], picture: Box | None) -> CellLabel:
    row, col, end_row, end_col = span.tolist()
    boxes = [line.bbox for baseline in content for line, _ in baseline] + ([picture] if picture else [])
    text = None if picture else _cell_text(content)
    return CellLabel(row, col, end_row - row, end_col - col, text, union(stack(boxes)) if boxes else None)


def _cell_text(content: list[Baseline]) -> str | None:
    texts = []
    for baseline in content:
        is_right_to_left = any(RIGHT_TO_LEFT.search(claim) for _, claim in baseline)
        for line, _ in baseline[:: -1 if is_right_to_left else 1]:
            if line.text is None:
                return None
            texts.append(line.text)
    return " ".join(texts)
