"""Chooses what a table says: a real table's text, or invented text, reshaped to suit the page and its rules."""

import re
from dataclasses import replace

import numpy as np

from edgetab.core.types import Array
from training.render.content import Content, Corpus
from training.typeset.chance import Dice
from training.typeset.fitting import is_figure, narrowest_ems
from training.typeset.invented import invent
from training.typeset.typefaces import has_glyphs
from training.typeset.wording import Wording, tidy

_HAN = re.compile("[一-鿿]")
_PHRASE = re.compile(r"[A-Za-z][a-z]{2,}(?: [A-Za-z]+)*")
_LONGEST_CELL = 400


def choose_content(
    words: Wording, corpus: Corpus | None, genre: str, n_rows: int, width_ems: float, is_boxed: bool
) -> Content:
    """`genre` is "real", or one that `invent` knows. Only rules on all sides can show blank rows and odd merges."""
    dice = words.dice
    if genre == "real" and corpus:
        content = _from_corpus(words, corpus, n_rows, width_ems)
    else:
        content = invent(words, dice.one("figures", "mixed") if genre == "real" else genre, n_rows, width_ems, is_boxed)
    owners, texts, head = content.owners.copy(), list(content.texts), content.header_rows
    if is_boxed and dice.chance(0.5 if genre == "timetable" else 0.12):
        _merge_at_random(dice, owners[head:])
    if is_boxed and head and dice.chance(0.4 if genre == "checklist" else 0.08):
        for cell in np.unique(owners[dice.one(head, dice.randint(head, len(owners))) :, dice.randint(0, 1) :]):
            texts[cell] = ""
    elif dice.chance(0.15 if is_boxed else 0.04):
        blank_share = dice.uniform(0.1, 0.6 if is_boxed else 0.3)
        for cell in np.unique(owners[head:, 1:]):
            texts[cell] *= not dice.chance(blank_share)
    if is_boxed and owners.shape[1] > 2 and dice.chance(0.1):
        _blank_out(dice, owners, head, texts)
    if genre in ("real", "mixed", "ledger", "office") and dice.chance(0.07):  # as on a table's later pages
        owners, head = owners[head:], 0
    if dice.chance(0.4 if genre in ("receipt", "ledger", "statement") else 0.02):
        texts = [tidy(text.upper()) if "\t" not in text else text for text in texts]
    content = _without_idle_lines(replace(content, owners=owners, texts=texts, header_rows=head), is_boxed)
    if min(content.owners.shape) < 2:
        return choose_content(words, corpus, "mixed", max(n_rows, 3), width_ems, is_boxed)
    return content


def _blank_out(dice: Dice, owners: Array, head: int, texts: list[str]) -> None:
    """A whole column, which may be one tall cell or hold only colons, or a few rows."""
    if dice.chance(0.4):
        blanked, text = owners[dice.sample(range(len(owners)), min(dice.count(1, 3), len(owners) - 1))], ""
    else:
        blanked, text = owners[:, dice.randrange(owners.shape[1])], dice.one("", "", "", ":")
    for cell in np.unique(blanked):
        texts[cell] = text
    if blanked.ndim == 1 and dice.chance(0.4) and np.isin(owners, blanked[head:]).sum() == len(owners) - head:
        blanked[head:] = blanked[-1]


def _from_corpus(words: Wording, corpus: Corpus, n_rows: int, width_ems: float) -> Content:
    wants_chinese = words.language.code == "zh_Hans"
    for _ in range(10):
        content = corpus.pick(words.dice)
        is_chinese = bool(_HAN.search("".join(content.texts)))
        if is_chinese == wants_chinese and len(content.owners) >= min(n_rows // 2, 25):
            break
    head = content.header_rows
    owners, texts, flags = content.owners[: head + n_rows], list(content.texts), list(content.flags)
    is_translated = words.language.code != "en" and not _HAN.search("".join(texts))
    for cell in np.unique(owners):
        text = tidy(texts[cell][:_LONGEST_CELL])
        text = _translated(words, text) if is_translated else text
        texts[cell] = text if has_glyphs(text, words.language) else words.phrase()
    alone = np.ones(owners.shape, bool)
    alone[:, 1:] &= owners[:, 1:] != owners[:, :-1]
    alone[:, :-1] &= owners[:, 1:] != owners[:, :-1]
    columns = [[texts[cell] for cell in column[mask]] for column, mask in zip(owners.T, alone.T, strict=True)]
    owners = owners[:, : max(2, np.searchsorted(np.cumsum([narrowest_ems(column) for column in columns]), width_ems))]
    _mark_roles(owners, head, texts, flags)
    return replace(content, owners=owners, texts=texts, flags=flags)


def _translated(words: Wording, text: str) -> str:
    """With as many words of the page's language, and its decimal mark."""
    if "," in words.number(0.5, 1):
        text = re.sub(r"(?<=\d)[.,](?=\d)", lambda mark: "," if mark[0] == "." else ".", text)
    text = text.replace("$", words.currency_sign)
    return _PHRASE.sub(lambda found: words.phrase(found[0].count(" ") + 1, found[0].count(" ") or 1), text)


def _mark_roles(owners: Array, head: int, texts: list[str], flags: list[str]) -> None:
    """Flag a real table's sections, totals and columns of figures, as invented tables have them."""
    for column in owners.T[1:]:
        filled = [texts[cell] for cell in column[head:] if texts[cell]]
        if 2 * sum(map(is_figure, filled)) > len(filled):
            for cell in column:
                flags[cell] = re.sub("[lcr]", "", flags[cell]) + "r"
    for first, *rest in owners[head:].tolist():
        if texts[first] and all(cell == first or not texts[cell] for cell in rest):
            flags[first] += "s"
        elif texts[first].lower().startswith(("total", "net ", "合计")):
            for cell in (first, *rest):
                flags[cell] += "t"


def _merge_at_random(dice: Dice, body: Array) -> None:
    n_rows, n_cols = body.shape
    for _ in range(dice.randint(1, 6) if body.size else 0):
        row, col = dice.randrange(n_rows), dice.randrange(n_cols)
        block = body[row : row + dice.one(1, 2, 2, 3, 5), col : col + dice.one(1, 1, 1, 2, 3)]
        if len(np.unique(block)) == block.size == np.isin(body, block).sum():
            block[:] = block[0, 0]


def _without_idle_lines(content: Content, is_boxed: bool) -> Content:
    """Drop the rows and columns that nothing on the page would show."""
    owners, head = content.owners, content.header_rows
    for axis in (0, 1):
        lines, keep = [set(line) for line in owners.tolist()], list[int]()
        for index, cells in enumerate(lines):
            own_cells = cells.difference(*lines[index + 1 : index + 2], *(lines[kept] for kept in keep[-1:]))
            if any(is_boxed or content.texts[cell].strip() for cell in own_cells):
                keep.append(index)
        head = sum(line < head for line in keep) if axis == 0 else head
        owners = owners[keep].T
    return replace(content, owners=owners, header_rows=min(head, len(owners) - 1))
