"""Fills a column with a random run of tables, prose and figures. The engine drops whatever does not fit."""

from collections.abc import Callable
from copy import copy

from training.typeset import lookalikes, prose, stationery
from training.typeset.composer import Composer
from training.typeset.figures import figure
from training.typeset.markup import div, row
from training.typeset.table_html import exhibit

type Genres = dict[str, float]
_BLOCK_EMS = 5.5  # a little under the usual height of a block, so that a column is seldom left short


def fill(page: Composer, width_ems: float, height_ems: float, genres: Genres, n_tables: int) -> str:
    """The tables come early enough to be on the page."""
    dice = page.dice
    n_blocks = max(1, round(height_ems / _BLOCK_EMS * dice.one(1, 1, 1, dice.uniform(0.3, 1))) - 2 * n_tables)
    blocks = [filler(page, width_ems) for _ in range(n_blocks)]
    for _ in range(n_tables):
        most_rows = max(4, int(height_ems / 1.9 / n_tables))
        blocks.insert(
            dice.randint(0, n_blocks * 2 // 5),
            tables(page, genres, dice.one(dice.count, dice.randint)(3, most_rows), width_ems),
        )
    return "".join(blocks)


def tables(page: Composer, genres: Genres, n_rows: int, width_ems: float, side_by_side: float = 0.1) -> str:
    """One table, or a few in a row, or one beside text or a figure."""
    dice = page.dice
    if dice.chance(0.1):
        return _siblings(page, dice.weighted(genres), min(n_rows, 9), width_ems)
    if dice.chance(0.06):
        return _framed_section(page, dice.weighted(genres), n_rows, width_ems)
    if width_ems > 30 and dice.chance(0.08):
        table = exhibit(page, dice.weighted(genres), n_rows, width_ems, ruling=dice.one("none", None), captioned=0)
        return stationery.ruled_details(page, width_ems) + table
    if dice.chance(0.08):
        return _plain_list(page, n_rows, width_ems)
    if width_ems > 44 and dice.chance(0.06):
        return _twins(page, dice.weighted(genres), n_rows, width_ems)
    if width_ems < 44 or not dice.chance(side_by_side):
        return exhibit(page, dice.weighted(genres), n_rows, width_ems)
    n_panels, gap = 3 if width_ems > 66 and dice.chance(0.4) else 2, dice.skewed(0.6, 4)
    width = (width_ems - gap * (n_panels - 1)) / n_panels
    panels = [
        exhibit(page, dice.weighted(genres), dice.one(n_rows, dice.count(2, n_rows)), width)
        for _ in range(n_panels - 1)
    ]
    last: Callable[[], str] = dice.weighted({
        lambda: exhibit(page, dice.weighted(genres), n_rows, width): 5, lambda: figure(page, width): 1,
        lambda: prose.body_text(page): 1, lambda: stationery.details(page): 0.5,
    })  # fmt: skip
    panels.insert(dice.randrange(n_panels), last())
    return row([div(panel, "flex:1") for panel in panels], f"gap:{gap:.1f}em")


def _siblings(page: Composer, genre: str, most_rows: int, width_ems: float) -> str:
    """Tables of one look, one close under another, some with a single row."""
    dice, captioned = page.dice, page.dice.one(0, 1)
    close = copy(page)
    close.gap_ems = dice.skewed(0.5, 2)
    return "".join(
        exhibit(close, genre, dice.count(1, most_rows), width_ems, captioned=captioned)
        for _ in range(dice.randint(2, 3))
    )


def _twins(page: Composer, genre: str, n_rows: int, width_ems: float) -> str:
    """Tables of one look and one length, side by side."""
    gap, captioned = page.dice.skewed(0.6, 4), page.dice.one(0, 0, 1)
    twins = (exhibit(page, genre, n_rows, (width_ems - gap) / 2, captioned=captioned) for _ in range(2))
    return row([div(twin, "flex:1") for twin in twins], f"gap:{gap:.1f}em")


def _plain_list(page: Composer, n_rows: int, width_ems: float) -> str:
    """A narrow table with neither rules nor headings, set into the text."""
    dice, width = page.dice, min(width_ems, page.dice.uniform(22, 45))
    table = exhibit(page, "register", n_rows, width, ruling="none", captioned=0.2)
    lead = dice.one(prose.heading(page, size_ems=1), prose.body_text(page, 2), "")
    return lead + div(table, f"width:{width:.1f}em;margin-inline:{dice.uniform(0, (width_ems - width) / 2):.1f}em")


def _framed_section(page: Composer, genre: str, n_rows: int, width_ems: float) -> str:
    """A frame that holds more than the table."""
    dice = page.dice
    html = prose.heading(page) + dice.one(prose.body_text(page, 2), stationery.details(page), "")
    html += exhibit(page, genre, min(n_rows, 8), width_ems - 3, ruling=dice.one("none", "head", None), captioned=0.1)
    html += prose.body_text(page, 2) * dice.chance(0.4)
    return prose.spaced(page, html, f"border:1px solid;padding:{dice.uniform(0.4, 1.5):.1f}em")


def filler(page: Composer, width_ems: float) -> str:
    """A block that is no table."""
    make: Callable[[], str] = page.dice.weighted({
        lambda: prose.body_text(page): 10,
        lambda: prose.heading(page) + prose.body_text(page): 4,
        lambda: prose.bullets(page): 2.2,
        lambda: figure(page, width_ems): 2.8,
        lambda: prose.definitions(page): 0.6,
        lambda: lookalikes.equations(page): 0.9 * (not page.is_screen),
        lambda: prose.callout(page): 0.6,
        lambda: lookalikes.code(page, width_ems): 1,
        lambda: prose.vertical_text(page): 5 * page.words.language.is_cjk * (not page.is_screen),
        lambda: lookalikes.contents_list(page): 0.4,
        lambda: lookalikes.margin_notes(page): 0.4 * (width_ems > 30),
        lambda: lookalikes.numbered_fields(page, width_ems): 0.3,
        lambda: lookalikes.word_columns(page, width_ems): 0.3,
        lambda: stationery.parties(page, width_ems): 0.5,
        lambda: stationery.blanks(page): 0.2,
        lambda: stationery.cards(page, width_ems): 0.3,
    })  # fmt: skip
    return make()


def flow(html: str) -> str:
    """A column that the engine trims to its height."""
    return div(html, css_class="flow")
