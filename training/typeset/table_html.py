"""Writes a styled table as HTML, with its caption and notes."""

import re

from training.typeset.composer import Composer
from training.typeset.fitting import is_figure, text_ems, widest_ems
from training.typeset.labels import cell_name
from training.typeset.markup import colour, div, font_family, inline, lines, paragraph
from training.typeset.styling import WHITE, Rule, StyledCell, StyledTable
from training.typeset.typefaces import pick_stack

DETACHED_TOTAL_SHARE = 0.1
_LEADING_CURRENCY = re.compile(r"([$£€¥₹]) ?(?=[\d(—–])")


class TableMarkup:
    """The choices that only HTML can draw: leaders, pills, turned headings, currency signs set apart."""

    def __init__(self, page: Composer, index: int, is_plain: bool = False) -> None:
        self._page, self._index, self.table = page, index, page.tables[index]
        dice, table = page.style_dice("cells"), self.table
        self._is_open = is_open = not table.col_rules[:, 1:-1].any()
        may_vary = not is_plain and not page.words.language.is_right_to_left
        self._has_leaders = may_vary and is_open and not page.is_screen and dice.chance(0.07)
        self._parts_currency = may_vary and dice.chance(0.35)
        self._turns_headings = may_vary and not is_open and table.shape[1] > 5 and dice.chance(0.06)
        self._pill = dice.one("border:1px solid #888", "background:#ddd", "background:#555;color:#fff", "")
        self._has_pills = page.is_screen and not is_plain
        self._draws_boxes = dice.chance(0.9 if page.is_screen else 0.2)
        self._detail_style = dice.one("", "", "", "font-size:.85em", "font-size:.85em;color:#666", "font-style:italic")
        self._paragraph_style = f"margin-top:{dice.one(0, 0, 0.3, 0.6)}em"
        self._indent_ems, self._hang_ems = dice.uniform(0.6, 1.8), dice.uniform(1.5, 2.6)
        self._section_gap_ems = dice.one(0, 0, dice.uniform(0.3, 1.2)) * is_open
        self._head_style = dice.one(*[""] * 8, "font-style:italic", "font-size:.88em", "letter-spacing:.05em")
        self._is_plain = is_plain

    def rows(self) -> list[str]:
        """The cells of each row."""
        rows = [""] * self.table.shape[0]
        for cell in self.table.cells:
            _, row, col, end_row, end_col = cell.place
            spans = f"rowspan={end_row - row} colspan={end_col - col}"
            name = cell_name(self._index, cell)
            rows[row] += f'<td {spans} data-part="{name}" style="{self._style(cell)}">{self._contents(cell)}</td>'
        return rows

    def _style(self, cell: StyledCell) -> str:
        across, down = self.table.padding_ems
        style = [f"text-align:{cell.align};vertical-align:{cell.valign};color:{colour(cell.ink)}"]
        style += [f"padding:{down:.2f}em {across:.2f}em"]
        style += [self._border(side, rule) for side, rule in self.table.borders(cell).items()]
        options = {
            f"background-color:{colour(cell.fill)}": cell.fill != WHITE,
            "font-weight:bold": cell.is_bold,
            "font-style:italic": "i" in cell.flags,
            "direction:rtl": self._page.words.language.is_right_to_left,
            "white-space:nowrap": is_figure(cell.text) or text_ems(cell.text) < 5 or self._is_plain,
            f"padding-inline-start:{across + self._indent_ems:.2f}em": "n" in cell.flags,
            f"padding-top:{down + self._section_gap_ems:.2f}em": "s" in cell.flags,
            self._head_style: cell.place.row < self.table.header_rows,
        }
        return ";".join(style + [option for option, applies in options.items() if applies])

    def _border(self, side: str, rule: Rule) -> str:
        px, grey = rule.width * self._page.hairline_px, colour(rule.grey)
        if not rule.is_inset:
            return f"border-{side}:{px}px {rule.pattern} {grey}"
        stripe = f"linear-gradient({grey},{grey}) no-repeat center top/calc(100% - .7em) {px}px"
        return f"background:{stripe}" if side == "top" else ""

    def _contents(self, cell: StyledCell) -> str:
        text, place = cell.text, cell.place
        if not text:
            return "&nbsp;" * 5
        first, *rest = (inline(line, self._draws_boxes) for line in text.split("\n"))
        if rest or "\t" in text:
            style = self._detail_style if "d" in cell.flags else self._paragraph_style * (len(text) > 60)
            return paragraph(first, "", self._hang_ems) + "".join(paragraph(p, style, self._hang_ems) for p in rest)
        if place.row < self.table.header_rows:
            is_turned = self._turns_headings and place.end_col - place.col == 1 and place.col and text_ems(text) < 12
            return div(first, css_class="turned") if is_turned else first
        if self._has_pills and "p" in cell.flags:
            return f'<span style="{self._pill};border-radius:.7em;padding:.1em .6em;white-space:nowrap">{first}</span>'
        if self._parts_currency and cell.align == "right" and (sign := _LEADING_CURRENCY.match(text)):
            amount = inline(text[sign.end() :])
            return div(
                f"<span>{sign[1]} </span><span>{amount}</span>", "justify-content:space-between", css_class="row"
            )
        if self._has_leaders and place.col == 0 and cell.align == "left" and "s" not in cell.flags:
            return div(div(first) + div("", css_class="leader"), "align-items:end", css_class="row")
        return first


def exhibit(
    page: Composer, genre: str, n_rows: int, width_ems: float, *, ruling: str | None = None, captioned: float = 0.5
) -> str:
    """A table, which has a caption with the probability `captioned`, and then perhaps notes."""
    dice, look = page.dice, page.style_dice("table")
    scale = 1 if page.font_px < 12.5 else max(look.one(1, 1, 1, 0.92, 0.85, 0.72), 9.5 / page.font_px)
    markup = TableMarkup(page, page.add_table(genre, n_rows, width_ems / scale, ruling))
    table, rows = markup.table, markup.rows()
    heights = [""] * len(rows)
    if genre in ("form", "checklist", "fields", "timetable") and dice.chance(0.5):
        heights = [f"height:{dice.uniform(1.8, 3.2):.1f}em"] * len(rows)
    elif genre == "invoice" and (last := _last_open_item(table)) and dice.chance(0.6):
        heights[last] = f"height:{dice.uniform(4, 20):.1f}em"
    is_wide = dice.chance(0.65) or genre in ("invoice", "statement", "receipt", "form", "ledger") or page.is_screen
    is_boxed = table.col_rules[:, 1:-1].any() and table.row_rules[1:-1].any(1).all()
    leading = look.uniform(1.45, 2.3) if is_boxed and look.chance(0.15) else look.uniform(1.05, 1.45)
    style = f"font-size:{scale}em;line-height:{leading + 0.2 * page.words.language.needs_shaping:.2f};"
    style += "width:100%" if is_wide else f"min-width:{dice.randint(30, 85)}%;" + dice.one("", "margin:auto")
    if look.chance(0.12):
        style += ";" + font_family(pick_stack(look, page.words.language))
    body = "".join(f'<tr style="{height}">{cells}</tr>' for height, cells in zip(heights, rows, strict=True))
    if is_boxed and "t" in table.cells[-1].flags and dice.chance(DETACHED_TOTAL_SHARE):
        before, start, total = body.rpartition("<tr ")
        body = f'{before}<tr style="height:{dice.uniform(0.4, 1.8):.1f}em"><td></td></tr>{start}{total}'
    columns = _column_widths(table, width_ems) if is_wide and (genre == "form" or dice.chance(0.6)) else ""
    html = f'<table data-least-rows={table.header_rows + 2} style="{style}">{columns}{body}</table>'
    above, below = "", ""
    if has_caption := dice.chance(captioned):
        is_below = look.chance(0.12)
        above, below = ("", _caption(page, "below")) if is_below else (_caption(page, ""), "")
    if genre not in ("receipt", "invoice") and dice.chance(0.2 if has_caption else 0.05):
        above += _unit_line(page)
    if dice.chance(0.5 if has_caption else 0.15 * (genre != "receipt")):
        below += _notes(page)
    frame = (
        look.one(*[""] * 6, "border:1px solid #444;padding:.5em", *["background:#eee;padding:.6em"] * 2) * has_caption
    )
    return div(above + html + below, f"margin-bottom:{page.gap_ems:.1f}em;{frame}", css_class="exhibit")


def _last_open_item(table: StyledTable) -> int | None:
    """The row that stretches when an invoice is one tall box with rules between its columns only."""
    items = [cell for cell in table.cells if cell.place.row >= table.header_rows and "t" not in cell.flags]
    last = max((cell.place.row for cell in items), default=0)
    is_open = table.col_rules[:, 1:-1].any() and not table.row_rules[last].any() and items[-1].valign == "top"
    return last if is_open else None


def _column_widths(table: StyledTable, width_ems: float) -> str:
    """Nearer to equal than a browser would make them, as people set them in a word processor."""
    widths = [min(max(widest_ems(column), 4), width_ems) ** 0.7 for column in table.column_texts()]
    return "".join(f'<col style="width:{100 * width / sum(widths):.1f}%">' for width in widths)


def _caption(page: Composer, css_class: str) -> str:
    dice, look, words = page.dice, page.style_dice("caption"), page.words
    title = inline(words.phrase(7, 2) if dice.chance(0.65) else words.paragraph(2))
    if look.chance(0.75):
        number = look.one("{}.", "{}:", "{}", "2.{}", "A{} –").format(dice.randint(1, 12))
        label = f"{words.term('table').split()[0]} {number}"
        title = look.one(f"<b>{label}</b> {title}", f"{label} {title}", div(f"<b>{label}</b>") + div(title))
    if dice.chance(0.15):
        title += div(f"({inline(words.phrase(5))})", "font-weight:normal;font-size:.9em")
    style = look.one("", "", "font-weight:bold", "font-style:italic") + look.one("", "", ";text-align:center")
    style += f";font-size:{look.one(0.9, 1, 1, 1.1)}em;margin:{look.uniform(0.1, 0.8):.1f}em 0"
    if not css_class and look.chance(0.15):  # a band
        style += ";padding:.25em .4em;margin-bottom:.15em;" + look.one("background:#ccc", "background:#444;color:#fff")
    return div(title, style, part="caption", css_class=css_class)


def _unit_line(page: Composer) -> str:
    """Such as "(in thousands)", between a caption and its table."""
    dice, words = page.dice, page.words
    text = dice.one("({})", "({})", "{}").format(dice.one(words.phrase(3), words.phrase(7), f"{words.currency_sign}m"))
    style = f"font-size:{dice.one(0.85, 1)}em;text-align:{dice.one('left', 'center', 'right')}"
    return div(inline(text), style + dice.one("", "", ";font-style:italic"), part="caption")


def _notes(page: Composer) -> str:
    dice, words = page.dice, page.words
    markers = dice.one(["*", "**", "†"], ["¹", "²", "³"], ["(1)", "(2)", "(3)"], ["a", "b", "c"], None, None)
    marked = [f"{marker} {words.sentence(14)}" for marker in (markers or [])[: dice.count(1, 3)]]
    text = (
        "\n".join(marked) or f"{words.term('note')}: {dice.one(words.phrase(2), words.phrase(6), words.paragraph(3))}"
    )
    style = f"font-size:{max(dice.uniform(0.75, 1), 9 / page.font_px):.2f}em;margin-top:{dice.skewed(0.05, 1):.2f}em"
    return div(lines(text), style + dice.one("", "", "", ";font-style:italic"), part="note", css_class="below")
