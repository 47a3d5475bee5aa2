"""Chooses a table's rules, fills, padding and alignment, for any engine to draw. Colours are grey levels."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from edgetab.core.types import Array
from training.render.content import Content, Place
from training.typeset.chance import Dice

WHITE = 255
UNBOXED_LABELS_SHARE = 0.08  # of grids: the rows' labels stand outside the rules
_TINTS = (238, 238, 238, 221, 221, 204, 187)  # multiples of 17, which the saved pictures keep apart
_UNFILLED_SHARES = {"none": 0.85, "booktabs": 0.8, "accounts": 0.7, "head": 0.5, "grid": 0.2, "columns": 0.2}
_DARK_FILLS = (0, 34, 51, 68, 85, 102, 119)


class Rule(NamedTuple):
    width: int  # in hairlines
    pattern: str  # as CSS names it
    grey: int
    is_inset: bool = False  # stops short of the cell's sides


@dataclass(frozen=True)
class StyledCell:
    text: str
    flags: str
    place: Place
    align: str  # left, center or right
    valign: str  # top, middle or bottom
    fill: int
    ink: int
    is_bold: bool


@dataclass(frozen=True)
class StyledTable:
    """Columns run from left to right, as drawn."""

    cells: list[StyledCell]
    header_rows: int
    row_rules: Array  # (rows + 1, columns) of Rule or None
    col_rules: Array  # (rows, columns + 1)
    padding_ems: tuple[float, float]  # across and down

    @property
    def shape(self) -> tuple[int, int]:
        return self.col_rules.shape[0], self.row_rules.shape[1]

    def column_texts(self) -> list[list[str]]:
        """Of the cells that keep to one column."""
        texts: list[list[str]] = [[] for _ in range(self.shape[1])]
        for cell in self.cells:
            if cell.place.end_col - cell.place.col == 1:
                texts[cell.place.col].append(cell.text)
        return texts

    def borders(self, cell: StyledCell) -> dict[str, Rule]:
        """A side that is ruled only in part is left to the neighbours to draw."""
        _, row, col, end_row, end_col = cell.place
        sides = {
            "top": self.row_rules[row, col:end_col], "bottom": self.row_rules[end_row, col:end_col],
            "left": self.col_rules[row:end_row, col], "right": self.col_rules[row:end_row, end_col],
        }  # fmt: skip
        return {side: rules[0] for side, rules in sides.items() if all(rules)}


def style_table(dice: Dice, content: Content, ruling: str, right_to_left: bool = False) -> StyledTable:
    """`ruling` is "grid", "rows", "booktabs", "head", "columns", "frame", "accounts", "stripes" or "none"."""
    cells = _style_cells(dice, content, ruling)
    row_rules, col_rules = _choose_rules(dice, content, ruling, cells)
    tightest = 0.1 if ruling in ("grid", "columns") else 0.3
    padding = dice.skewed(tightest, 1.0), dice.one(dice.uniform(0, 0.2), dice.skewed(0.1, 0.5), dice.skewed(0.15, 0.8))
    if right_to_left:
        n_cols, flipped = content.owners.shape[1], {"left": "right", "right": dice.one("left", "right")}
        for index, cell in enumerate(cells):
            place = cell.place._replace(col=n_cols - cell.place.end_col, end_col=n_cols - cell.place.col)
            cells[index] = replace(cell, place=place, align=flipped.get(cell.align, cell.align))
        cells.sort(key=lambda cell: (cell.place.row, cell.place.col))
        row_rules, col_rules = row_rules[:, ::-1], col_rules[:, ::-1]
    return StyledTable(cells, content.header_rows, row_rules, col_rules, padding)


def _style_cells(dice: Dice, content: Content, ruling: str) -> list[StyledCell]:
    head, is_plain = content.header_rows, dice.chance(_UNFILLED_SHARES.get(ruling, 0))

    def tint(probability: float) -> int:
        return dice.choice(_TINTS) if not is_plain and dice.chance(probability) else WHITE

    head_fill = dice.choice(_DARK_FILLS) if not is_plain and dice.chance(0.22) else tint(0.5)
    body_fill, stub_fill, label_fill, section_fill, total_fill = tint(0.05), tint(0.07), tint(0.5), tint(0.6), tint(0.3)
    stripe = dice.choice(_TINTS[:5]) if ruling == "stripes" else tint(0.1)
    stripe_phase, highlights = dice.randrange(2), dice.one(*[0] * 14, 0.08, 0.4) * (not is_plain)
    bold_head, bold_stub, bold_totals = dice.chance(0.75), dice.chance(0.1), dice.chance(0.7)
    bold_sections, bold_labels = dice.chance(0.8), dice.chance(0.5)
    figure_align = dice.weighted({"right": 6, "center": 3, "left": 1.5 if ruling != "accounts" else 0})
    text_align, head_align = dice.weighted({"left": 8, "center": 1.5}), dice.weighted({"": 6, "center": 4, "left": 1})
    stub_align = "left" if dice.chance(0.6) else text_align
    has_row_rules = ruling in ("grid", "rows", "stripes")
    valign = dice.weighted({"top": 5, "middle": 4 if has_row_rules else 0.4, "bottom": 0.4})
    head_valign, span_valign = dice.one("middle", "bottom", valign), dice.one("middle", valign)
    last_valign = "bottom" if dice.chance(0.1) else valign  # a bill's amount often stands by an item's last line
    ink, cells = dice.one(0, 0, 0, 0, 17, 34, 68), []
    for place in content.places():
        flags, in_head = content.flags[place.cell], place.row < head
        row_flags = content.flags[content.owners[place.row, 0]]
        align = figure_align if "r" in flags else "center" if "c" in flags else text_align if place.col else stub_align
        if in_head:
            align = "center" if place.end_col - place.col > 1 else head_align or align
            fill, is_bold = head_fill, bold_head
        elif "s" in row_flags:
            fill, is_bold = section_fill, bold_sections
        elif "t" in flags:
            fill, is_bold = total_fill, bold_totals
        elif "h" in flags:
            fill, is_bold = label_fill, bold_labels
        else:
            fill = stripe if (place.row + stripe_phase) % 2 and stripe < WHITE else body_fill
            fill = tint(1) if dice.chance(highlights) else stub_fill if place.col == 0 and stub_fill < WHITE else fill
            is_bold = "b" in flags or (bold_stub and place.col == 0)
        cell_valign = head_valign if in_head else span_valign if place.end_row - place.row > 1 else valign
        if not in_head and "r" in flags and place.end_col == content.owners.shape[1]:
            cell_valign = last_valign
        cell_ink = WHITE if fill in _DARK_FILLS else ink
        cells.append(StyledCell(content.texts[place.cell], flags, place, align, cell_valign, fill, cell_ink, is_bold))
    return cells


def _choose_rules(dice: Dice, content: Content, ruling: str, cells: list[StyledCell]) -> tuple[Array, Array]:
    owners, head = content.owners, content.header_rows
    n_rows, n_cols = owners.shape
    across, down = np.zeros((n_rows + 1, n_cols), int), np.zeros((n_rows, n_cols + 1), int)
    rules, (thin, strong, under_figures, closing) = _rule_kinds(dice, ruling, cells), range(1, 5)
    if ruling in ("grid", "rows"):
        across[:] = thin
        across[0] *= ruling == "grid" or dice.chance(0.5)
        across[-1] *= ruling == "grid" or dice.chance(0.8)
    if ruling in ("grid", "columns"):
        down[:] = thin
    elif ruling == "frame" and dice.chance(0.4):  # only the headings are boxed
        down[:head] = thin
    elif dice.chance(0.07) and ruling != "none":
        down[:, dice.one(slice(1, 2), slice(1, -1), slice(1, -1, 2))] = thin
    if ruling == "grid" and dice.chance(0.12):
        down[:, [0, -1]] = 0
    elif ruling in ("columns", "frame") or dice.chance({"grid": 0.3, "rows": 0.15, "stripes": 0.2}.get(ruling, 0)):
        across[[0, -1]] = down[:, [0, -1]] = dice.one(thin, strong)
    if ruling == "booktabs" or (ruling in ("rows", "head") and dice.chance(0.25)):
        across[[0, -1]] = strong
    if head and ruling != "none" and (ruling != "stripes" or dice.chance(0.5)):
        across[head] = under_figures if ruling == "accounts" and dice.chance(0.6) else dice.one(thin, strong)
    rules_sections, rules_totals = dice.chance(0.3), ruling != "none" and dice.chance(0.85)
    rules_groups, frees_totals = dice.chance(0.4), dice.chance(0.5)
    for cell in cells:
        _, row, col, end_row, end_col = cell.place
        opens_ruled_group = ("s" in cell.flags and rules_sections) or (end_row - row > 1 and rules_groups)
        if ruling not in ("grid", "none") and end_row < head and end_col - col > 1 and cell.text:
            across[end_row, col:end_col] = thin if ruling in ("rows", "columns") else under_figures
        elif "t" in cell.flags and row > head and rules_totals and ruling == "accounts":
            if "r" in cell.flags:
                across[row, col:end_col] = under_figures
                across[end_row, col:end_col] = closing if end_row == n_rows else 0
        elif "t" in cell.flags and rules_totals and "t" not in content.flags[owners[row - 1, -1]]:
            across[row, col:end_col] = thin if ruling == "grid" else strong
        elif ruling not in ("none", "accounts") and col == 0 and row > head and opens_ruled_group:
            across[row] = np.maximum(across[row], thin)
    has_labels = all(content.texts[cell] for cell in owners[head:, 0])
    if ruling == "grid" and n_cols > 3 and has_labels and dice.chance(UNBOXED_LABELS_SHARE):
        across[:, 0] = down[:, 0] = 0
        if dice.chance(0.3):
            across[:head] = down[:head] = 0
    if frees_totals:
        _unbox_empty_totals(content, across, down)
    across[1:-1][owners[1:] == owners[:-1]] = 0
    down[:, 1:-1][owners[:, 1:] == owners[:, :-1]] = 0
    return rules[across], rules[down]


def _rule_kinds(dice: Dice, ruling: str, cells: list[StyledCell]) -> Array:
    """No rule, a thin one, a strong one, the one over or under a column of figures, and the one that closes a sum."""
    grey = dice.one(0, 0, 0, 51, 102, 136, 170, 204) if ruling != "rows" else dice.one(0, 68, 136, 170, 204, 204, 221)
    fills = {cell.fill for cell in cells}
    grey = WHITE if WHITE not in fills and dice.chance(0.7) else 136 if grey in fills - {0} else grey
    thin = Rule(2 if dice.chance(0.07) else 1, dice.weighted({"solid": 22, "dashed": 1.6, "dotted": 1.4}), grey)
    strong = dice.weighted(
        {thin: 4, Rule(1, "solid", 0): 3, Rule(2, "solid", min(grey, 102)): 3, Rule(3, "double", 0): 0.5}
    )
    inset = Rule(1, "solid", min(grey, 68), dice.chance(0.7))
    return np.fromiter([None, thin, strong, inset, dice.one(Rule(3, "double", 0), inset, Rule(2, "solid", 0))], object)


def _unbox_empty_totals(content: Content, across: Array, down: Array) -> None:
    """Leave open the corner beside a bill's totals."""
    for row, cells in enumerate(content.owners.tolist()):
        for col, cell in enumerate(cells):
            if content.texts[cell] or "t" not in content.flags[cell]:
                break
            across[row + 1, col] = down[row, col] = 0
