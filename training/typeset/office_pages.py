"""Composes the pages that LibreOffice draws: word-processed documents and printed sheets."""

import numpy as np

from training.render.content import Corpus
from training.typeset.columns import BULLETS, list_marker
from training.typeset.composer import Composer
from training.typeset.fitting import narrowest_ems, widest_ems
from training.typeset.opendocument import PAGE_PT, OfficePage, Paragraph, PlacedTable
from training.typeset.typefaces import pick_family
from training.typeset.wording import Wording

OFFICE_KINDS = {"writer": 3.0, "calc": 1.0}
_GENRES = {
    "writer": {"office": 6, "real": 3, "form": 1.5, "checklist": 1.5, "fields": 1.5, "mixed": 1, "timetable": 0.7},
    "calc": {"ledger": 1.0, "figures": 2.0, "real": 2.0, "mixed": 1.0, "listing": 1.0},
}
_HEADINGS_EMS = 4  # the room that a sheet's row numbers take


def compose_office_page(words: Wording, corpus: Corpus | None, kind: str) -> OfficePage:
    dice, language = words.dice, words.language
    family = pick_family(dice, language)
    font_pt, margin_ems = dice.one(9, 10, 10, 11, 12), dice.uniform(3, 6)
    page = Composer(words, corpus, round(dice.uniform(12.5, 16), 1), [family], [family])
    width, shows_headings = PAGE_PT[0] / font_pt - 2 * margin_ems, kind == "calc" and dice.chance(0.5)
    blocks: list[Paragraph | PlacedTable] = []
    for _ in range(1 if kind == "calc" else dice.one(1, 1, 2, 3)):
        blocks += _text(words) if kind == "writer" else []
        if dice.chance(0.45):
            caption = f"{words.term('table')} {dice.randint(1, 9)}: {words.phrase(3 if kind == 'calc' else 8)}"
            blocks.append(Paragraph(caption, "caption", is_bold=dice.chance(0.6), space_after_ems=0.4))
        room = width - _HEADINGS_EMS * (kind == "calc")
        ruling = "grid" if shows_headings or dice.chance(0.7) else None
        index = page.add_table(
            dice.weighted(_GENRES[kind]), dice.count(3, 35 if kind == "calc" else 16), 0.8 * room, ruling
        )
        blocks.append(PlacedTable(index, _column_widths(page, index, room)))
        if kind == "writer":
            note = f"{words.term('note')}: {words.sentence()}" * dice.chance(0.25)
            blocks.append(Paragraph(note, "note", size_ems=0.85, space_after_ems=0.3))
    blocks += _text(words) if kind == "writer" else []
    return OfficePage(kind, language, family, font_pt, page.font_px, margin_ems, shows_headings, blocks, page.tables)


def _text(words: Wording) -> list[Paragraph]:
    dice, bullet = words.dice, words.dice.choice(BULLETS)
    heading = [Paragraph(words.phrase(6), size_ems=dice.one(1, 1.2, 1.4), is_bold=True, space_after_ems=0.5)]
    align = dice.one("left", "justify")
    prose = [
        Paragraph(words.paragraph(4), "prose", align=align, space_after_ems=0.7) for _ in range(dice.randint(0, 2))
    ]
    items = [Paragraph(f"{list_marker(bullet, n)}\t{words.sentence()}", "prose", space_after_ems=0.3) for n in range(3)]
    return heading * dice.chance(0.6) + prose + items * dice.chance(0.2)


def _column_widths(page: Composer, index: int, room_ems: float) -> list[float]:
    """Each column gets what it needs, and those that would wrap share the rest."""
    columns = page.tables[index].column_texts()
    least, most = (
        1.15 * np.array([measure(texts) for texts in columns]) + 1 for measure in (narrowest_ems, widest_ems)
    )
    wanted = np.sqrt((most - least).clip(0)) + 1
    spare = (room_ems if page.dice.chance(0.7) else min(room_ems, most.sum() + 8)) - least.sum()
    return (least + spare * wanted / wanted.sum() if spare > 0 else least * room_ems / least.sum()).tolist()
