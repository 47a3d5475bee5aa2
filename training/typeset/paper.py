"""Printed pages. Each kind gives what stands between a page's margins, whose size it is told in ems."""

from training.typeset import lookalikes, prose, stationery
from training.typeset.composer import Composer
from training.typeset.figures import barcode, figure
from training.typeset.flows import Genres, fill, filler, flow, tables
from training.typeset.markup import div, inline, lines, row
from training.typeset.table_html import exhibit

REPORT_GENRES: Genres = {"real": 12, "figures": 3, "mixed": 2, "office": 2.5, "datasheet": 0.5, "fields": 0.4}
_OFFICE_GENRES: Genres = {"office": 6, "fields": 1.5, "checklist": 1.5, "mixed": 1.5, "real": 2, "timetable": 0.7}
_PAGES_WITHOUT_TABLES = {
    "prose": 3, "article": 2, "contents": 3, "letter": 1.5, "form": 1, "figures": 3, "manual": 2, "statute": 1.5,
    "notice": 1.5,
}  # fmt: skip


def report(page: Composer, width: float, height: float) -> str:
    return _with_running_lines(page, flow(fill(page, width, height, REPORT_GENRES, page.dice.one(1, 1, 1, 2, 2, 3))))


def office(page: Composer, width: float, height: float) -> str:
    return _with_running_lines(page, flow(fill(page, width, height * 0.7, _OFFICE_GENRES, page.dice.one(1, 1, 2, 3))))


def article(page: Composer, width: float, height: float, has_tables: bool = True) -> str:
    """In two or three columns, perhaps under a table that crosses them."""
    dice, genres = page.dice, {"real": 8.0, "figures": 1.0}
    n_columns, gap = 3 if width > 60 and dice.chance(0.2) else 2, dice.uniform(1, 2.5)
    top = exhibit(page, "real", dice.count(4, 18), width, captioned=0.95) if has_tables and dice.chance(0.45) else ""
    counts = [has_tables * dice.one(0, 0, 1, 1 if top else 2) for _ in range(n_columns)]
    counts[0] = counts[0] or int(has_tables and not top)
    dice.shuffle(counts)
    columns = [flow(fill(page, (width + gap) / n_columns - gap, height * 1.1, genres, count)) for count in counts]
    return _with_running_lines(page, top + row(columns, f"flex:1;min-height:0;gap:{gap:.1f}em"))


def no_table(page: Composer, width: float, height: float) -> str:
    dice = page.dice
    match dice.weighted(_PAGES_WITHOUT_TABLES):
        case "article":
            return article(page, width, height, has_tables=False)
        case "contents":
            html = lookalikes.contents_list(page, int(height / 2))
        case "manual":
            html = "".join(prose.body_text(page, 2) + lookalikes.code(page, width) for _ in range(5))
        case "statute":
            html = prose.heading(page) + "".join(lookalikes.margin_notes(page) for _ in range(3))
        case "notice":
            html = stationery.letterhead(page) + "".join(lookalikes.numbered_fields(page, width) for _ in range(3))
        case "letter":
            html = stationery.letterhead(page) + stationery.parties(page, width) + prose.heading(page)
            html += "".join(filler(page, width) for _ in range(dice.randint(1, 4))) + stationery.signatures(page)
            return flow(html) + stationery.small_print(page)
        case "form":
            html = "".join(
                prose.heading(page) + dice.one(stationery.blanks, stationery.details)(page) for _ in range(5)
            )
        case "figures":
            count = dice.one(1, 2)
            html = "".join(
                row([div(figure(page, width / count - 1), "flex:1") for _ in range(count)], "gap:2em")
                + prose.body_text(page, 2) * dice.chance(0.5)
                for _ in range(4)
            )
        case _:
            html = fill(page, width, height, {}, 0)
    return _with_running_lines(page, flow(html))


def invoice(page: Composer, width: float, height: float) -> str:
    dice = page.dice
    html = _opening(page, "invoice", width)
    html += exhibit(page, "mixed", 1, width, ruling="grid", captioned=0) if dice.chance(0.12) else ""
    html += exhibit(page, "invoice", dice.one(dice.count(1, 24), dice.randint(3, 10)), width, captioned=0.15)
    html += exhibit(page, "figures", dice.count(1, 3), width / 2, captioned=0.5) if dice.chance(0.25) else ""
    return flow(html + _closing(page, width)) + _foot(page)


def statement(page: Composer, width: float, height: float) -> str:
    dice = page.dice
    html = _opening(page, "statement", width) if dice.chance(0.8) else prose.running_line(page, "bottom")
    html += tables(page, {"figures": 1, "fields": 1}, dice.randint(2, 4), width, 0.5) if dice.chance(0.2) else ""
    html += exhibit(page, "statement", dice.randint(5, int(height / 1.7)), width, captioned=0.15)
    return flow(html + _closing(page, width)) + _foot(page)


def ledger(page: Composer, width: float, height: float) -> str:
    """Filled by one table, which the page may cut."""
    dice = page.dice
    html = (
        prose.heading(page) + stationery.details(page, dice.randint(1, 3)) * dice.chance(0.4)
        if dice.chance(0.6)
        else ""
    )
    genre = dice.weighted({"ledger": 5, "real": 3, "figures": 2, "listing": 1, "statement": 1})
    html += exhibit(page, genre, int(height / dice.uniform(1.3, 2.4)), width, captioned=0.2)
    return _with_running_lines(page, flow(html))


def form(page: Composer, width: float, height: float) -> str:
    dice, genres = page.dice, {"form": 4.0, "checklist": 3.0, "fields": 2.0}
    html = stationery.letterhead(page) if dice.chance(0.4) else prose.heading(page, size_ems=1.6)
    for _ in range(dice.randint(1, 4)):
        html += dice.one(
            prose.heading(page), prose.heading(page), prose.body_text(page, 2), stationery.blanks(page), ""
        )
        html += exhibit(page, dice.weighted(genres), dice.count(3, 14), width, captioned=0.1)
    return _with_running_lines(page, flow(html + stationery.signatures(page)))


def panels(page: Composer, width: float, height: float) -> str:
    """Many small tables, close together, as on a data sheet or a summary."""
    dice = page.dice
    genres = dice.one({"datasheet": 4.0, "fields": 1.0}, {"figures": 2.0, "real": 2.0, "mixed": 1.0}, REPORT_GENRES)
    html, side_by_side, has_headings = prose.heading(page, size_ems=1.6), dice.one(0, 0.5, 1), dice.chance(0.5)
    for _ in range(dice.randint(3, 7)):
        html += (prose.heading(page) if has_headings else "") + tables(
            page, genres, dice.count(2, 10), width, side_by_side
        )
    return _with_running_lines(page, flow(html))


def timetable(page: Composer, width: float, height: float) -> str:
    html = prose.heading(page, size_ems=1.6) + stationery.details(page, 2) * page.dice.chance(0.4)
    html += exhibit(page, "timetable", page.dice.randint(4, 14), width, captioned=0.2)
    return _with_running_lines(page, flow(html + filler(page, width)))


def slide(page: Composer, width: float, height: float) -> str:
    dice, genres = page.dice, {"real": 3.0, "figures": 2.0, "mixed": 2.0, "office": 0.5}
    html = prose.heading(page, size_ems=dice.uniform(1.5, 2.2))
    html += tables(page, genres, dice.randint(3, 9), width, 0.4) if dice.chance(0.88) else figure(page, width * 0.7)
    return flow(html + prose.bullets(page) * dice.chance(0.5)) + prose.running_line(page, "top")


def receipt(page: Composer, width: float, height: float) -> str:
    dice, words = page.dice, page.words
    rule = div("", f"border-top:1px {dice.one('dashed', 'dashed', 'solid', 'none')};margin:.6em 0")
    shop = prose.heading(page, words.fake("company"), dice.uniform(1, 1.5)) + lines(words.fake("address"))
    html = div(shop, "text-align:center") + rule + stationery.details(page, dice.randint(1, 3)) + rule
    html += exhibit(page, "receipt", dice.count(3, 22), width, captioned=0) + rule
    html += div(inline(words.sentence(10)), "text-align:center")
    return html + (barcode(page, width * 0.7) if dice.chance(0.4) else "")


def _with_running_lines(page: Composer, html: str) -> str:
    header, footer = (prose.running_line(page, edge) * page.dice.chance(0.6) for edge in ("bottom", "top"))
    return header + html + footer


def _opening(page: Composer, kind: str, width: float) -> str:
    dice, title = page.dice, page.words.term(kind)
    is_in_letterhead = dice.chance(0.5)
    blocks = [stationery.parties(page, width) for _ in range(dice.one(1, 1, 2))]
    blocks.insert(dice.randint(0, 1), "" if is_in_letterhead else prose.heading(page, title, dice.uniform(1.2, 2)))
    blocks += [prose.body_text(page, 2)] * dice.chance(0.25)
    return stationery.letterhead(page, title if is_in_letterhead else None) + "".join(blocks)


def _closing(page: Composer, width: float) -> str:
    blocks = [
        prose.body_text(page, 2),
        stationery.parties(page, width),
        stationery.signatures(page),
        prose.callout(page),
    ]
    return "".join(page.dice.sample(blocks, page.dice.randint(0, 2)))


def _foot(page: Composer) -> str:
    return page.dice.one(stationery.small_print(page), prose.running_line(page, "top"), "")
