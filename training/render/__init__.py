"""Draws tables whose structure is known: content, then style, layout and paint."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from training.labelled import LabelledTable
from training.render.content import Content, Corpus
from training.render.invention import invent, invent_plain
from training.render.layout import lay_out
from training.render.paint import paint
from training.render.style import Style, choose_style
from training.render.variation import vary

INVENTED_SHARE = 0.03
MAX_EMS = 125


def draw(content: Content, style: Style, rnd: Random) -> LabelledTable:
    return paint(lay_out(content, style, rnd), rnd)


def plain_table(rnd: Random, n_rows: int, n_cols: int, rules: str = "rows", em: int = 14) -> LabelledTable:
    """A clean table of a given size, with one header row and no merges."""
    return draw(invent_plain(rnd, n_rows, n_cols), Style(rules=rules, em=em, wrap_head=40), rnd)


def random_tables(rnd: Random, corpus_folder: Path | None = None) -> Iterator[LabelledTable]:
    """Endless tables in all styles. With no corpus of real tables' text, all their content is invented."""
    corpus = Corpus(corpus_folder) if corpus_folder else None
    while True:
        content = corpus.pick(rnd) if corpus and rnd.random() > INVENTED_SHARE else invent(rnd)
        style = choose_style(rnd, content.financial)
        content = vary(content, rnd, style)
        if content.owners.size < 2 or not any(content.texts[cell] for cell in content.owners.flat):
            continue
        plan = lay_out(content, style, rnd)
        if max(plan.xs[-1], plan.ys[-1]) < MAX_EMS * style.em and (plan.is_tricky or rnd.random() < 0.5):
            yield paint(plan, rnd)
