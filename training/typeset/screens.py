"""Screenshots: web pages, admin screens and spreadsheet windows. The window's edge cuts whatever reaches it."""

from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from training.typeset import prose, stationery
from training.typeset.composer import Composer
from training.typeset.figures import logo
from training.typeset.flows import filler, tables
from training.typeset.markup import colour, div, inline, row
from training.typeset.styling import WHITE, Rule, StyledTable
from training.typeset.table_html import TableMarkup, exhibit

_GRIDLINE_GREYS = (204, 204, 221, 187)


def web_page(page: Composer, width: float, height: float) -> str:
    dice = page.dice
    column = min(width - 4, dice.uniform(42, 70))
    blocks = [filler(page, column) for _ in range(dice.randint(2, 5))]
    if dice.chance(0.85):
        genres = {"real": 6.0, "mixed": 2.0, "figures": 1.0, "office": 1.0, "listing": 1.0}
        blocks.insert(dice.randint(0, 1), tables(page, genres, dice.count(4, 25), column))
    body = div(prose.heading(page, size_ems=1.8) + "".join(blocks), f"width:{column:.1f}em;margin:1em auto")
    return _browser_bar(page) + _menu_bar(page) + body


def admin_screen(page: Composer, width: float, height: float) -> str:
    dice, words = page.dice, page.words
    sidebar_ems = dice.uniform(10, 15) * (width > 60 and dice.chance(0.65))
    links = "".join(div(inline(words.phrase(2)), "padding:.5em 1em") for _ in range(dice.randint(4, 12)))
    sidebar = div(links, f"flex:0 0 {sidebar_ems:.1f}em;min-height:100vh;{_bar_colours(page)}") * bool(sidebar_ems)
    inner = width - sidebar_ems - 5
    html = prose.heading(page, size_ems=1.5) + stationery.cards(page, inner) * dice.chance(0.3)
    html += prose.spaced(page, _buttons(page)) * dice.chance(0.6)
    if dice.chance(0.2):
        html += "".join(tables(page, {"listing": 1, "figures": 1}, dice.randint(3, 7), inner, 0.7) for _ in range(2))
    else:
        table = exhibit(
            page, dice.one("listing", "listing", "statement", "mixed"), dice.count(4, 25), inner, captioned=0
        )
        html += div(table + _buttons(page), dice.one("", "border:1px solid #ccc;border-radius:.5em;padding:1em"))
    return _browser_bar(page) + _menu_bar(page) + row([sidebar, div(html, "flex:1;padding:1em 1.4em")])


def spreadsheet(page: Composer, width: float, height: float) -> str:
    dice = page.dice
    genre, n_rows = dice.one("real", "ledger", "figures", "listing", "mixed"), dice.randint(4, int(height / 1.4))
    index = page.add_table(genre, n_rows, width * 0.7, dice.one("grid", "none", "none", "head"))
    gridline = Rule(1, "solid", dice.choice(_GRIDLINE_GREYS))
    padding = dice.skewed(0.05, 0.35), dice.uniform(0.02, 0.2)
    page.tables[index] = replace(_with_gridlines(page.tables[index], gridline), padding_ems=padding)
    line = f"{page.hairline_px}px solid {colour(gridline.grey)}"
    rows = "".join(f"<tr>{cells}</tr>" for cells in _sheet_rows(page, index, line, width, height))
    boxes = [div("B2", f"width:6em;border:{line}"), div("<i>fx</i>"), div("=SUM(B2:B9)", f"flex:1;border:{line}")]
    toolbars = _menu_bar(page) + div(_buttons(page), "background:#eee;padding:.4em")
    toolbars += row(boxes, "gap:.6em;padding:.3em")
    grid = div(f'<table style="white-space:nowrap;line-height:1.25">{rows}</table>', "direction:ltr")
    return toolbars * dice.chance(0.7) + grid


def _with_gridlines(table: StyledTable, gridline: Rule) -> StyledTable:
    across, down = table.row_rules.copy(), table.col_rules.copy()
    for cell in table.cells:
        _, top, left, bottom, right = cell.place
        rows, cols = slice(top, bottom), slice(left, right)
        for edge in (across[top, cols], across[bottom, cols], down[rows, left], down[rows, right]):
            for n in np.flatnonzero([not rule or rule.is_inset for rule in edge]):
                edge[n] = gridline
    return replace(table, row_rules=across, col_rules=down)


def _sheet_rows(page: Composer, index: int, line: str, width: float, height: float) -> list[str]:
    """The table lies among empty cells, under letters and beside numbers that are no part of it."""
    dice, margin, spare = page.dice, page.dice.one(0, 0, 1), int(width / 6)
    n_cols = margin + page.tables[index].shape[1] + spare

    def empty(count: int, *sides: str) -> str:
        """Ruled only on sides that do not face the table, whose own rules would lose."""
        return f'<td style="min-width:5.5em;{";".join(f"border-{side}:{line}" for side in sides)}"></td>' * count

    title = div(f"<b>{inline(page.words.phrase(3))}</b>", part="caption")
    above = [f"<td colspan={n_cols - spare}>{title}</td>{empty(spare, 'top', 'left')}"] * dice.chance(0.35)
    above += [empty(n_cols, "top", "left")] * dice.one(0, 0, 1, 2)
    markup = TableMarkup(page, index, is_plain=True)
    body = [empty(margin, "top") + cells + empty(spare, "top", "right") for cells in markup.rows()]
    below = [empty(n_cols, "bottom", "right")] * max(0, int(height / 1.3) - len(body))
    style = f"background:{dice.one('#eee', '#ddd', '#f6f6f6')};border:{line};text-align:center"
    style += f";min-width:{dice.uniform(1.6, 3):.1f}em"
    chosen, mark = (dice.choice("ABCD"), dice.randint(1, 9)), dice.one("background:#777;color:#fff", "background:#bbb")

    def heading(name: str | int) -> str:
        return f'<td style="{style};{mark * (name in chosen)}">{name}</td>'

    letters = "".join(map(heading, ["", *(ascii_uppercase * 2)[:n_cols]]))
    return [letters, *(heading(n) + cells for n, cells in enumerate(above + body + below, 1))]


def _bar_colours(page: Composer) -> str:
    fill = page.dice.one(WHITE, 238, 221, 34, 68)
    return f"background:{colour(fill)};color:{colour(WHITE if fill < 128 else 34)};outline:1px solid #ccc"


def _browser_bar(page: Composer) -> str:
    address = div(
        f"example.com/{page.words.code_writer()().lower()}", "background:#fff;border-radius:1em;padding:.2em 1em"
    )
    return div(address, "background:#ddd;padding:.4em 6em") * page.dice.chance(0.3)


def _menu_bar(page: Composer) -> str:
    dice = page.dice
    items = [logo(page)] * dice.chance(0.25) + [
        div(inline(page.words.term("action"))) for _ in range(dice.randint(3, 7))
    ]
    style = f"gap:{dice.uniform(1, 3):.1f}em;padding:{dice.uniform(0.3, 1):.1f}em 1em;align-items:center;"
    return row(items, style + _bar_colours(page)) * dice.chance(0.8)


def _buttons(page: Composer) -> str:
    dice = page.dice
    style = f"padding:.25em .8em;border-radius:.3em;{dice.one('border:1px solid #aaa', 'background:#ddd')}"
    labels = dice.one([page.words.term("action") for _ in range(dice.randint(2, 5))], ["«", "1", "2", "3", "»"])
    return row([div(inline(label), style) for label in labels], f"gap:.5em;justify-content:{dice.one('start', 'end')}")
