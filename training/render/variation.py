"""Crops and rewrites a table's content, so that one source table gives many."""

import re
from dataclasses import replace
from random import Random

import numpy as np

from edgetab.core.types import Array
from training.render.content import Content
from training.render.faces import BLANK_LINE
from training.render.invention import phrase
from training.render.style import Style

_CJK = [bytes([high, low]).decode("gb2312") for high in range(0xB0, 0xB8) for low in range(0xA1, 0xFF)]
_WORD = re.compile(r"[A-Za-z]{2,}\s?")


def vary(content: Content, rnd: Random, style: Style) -> Content:
    """Only a fully ruled table may get blank lines and arbitrary merges, since nothing else would show them."""
    (owners, head), boxed = _crop(content.owners, content.header_rows, rnd), style.boxed
    texts = _reword(content.texts, rnd, boxed)
    if style.split_corner:
        texts[owners[0, 0]] = "\n".join(rnd.choice(texts)[:12].partition("\n")[0].strip() for _ in range(2)).strip()
    if style.rules != "ledger" and rnd.random() < (0.09 if boxed else 0.025):
        owners = owners[: head + rnd.randint(1, 8)]
        for cell in owners[head:, rnd.choice([-1, rnd.randrange(owners.shape[1])])].tolist():
            texts[cell] = _paragraphs(rnd, boxed)
    if boxed and rnd.random() < 0.3:
        _merge_at_random(owners, head, rnd)
    elif boxed and rnd.random() < 0.08:
        _make_form(owners, rnd)
    _thin_out(texts, owners, head, rnd, boxed)
    rows = np.r_[True, (owners[1:] != owners[:-1]).any(1)]
    cols = np.r_[True, (owners[:, 1:] != owners[:, :-1]).any(0)]
    if not boxed:
        filled = np.array([bool(text) for text in texts])[owners]
        rows &= filled.any(1)
        cols &= filled.any(0)
    return replace(content, owners=owners[rows][:, cols], texts=texts, header_rows=int(rows[:head].sum()))


def _crop(owners: Array, head: int, rnd: Random) -> tuple[Array, int]:
    n_rows, n_cols = owners.shape
    if n_rows - head > 3 and rnd.random() < (0.75 if n_rows > 24 else 0.2):
        keep = rnd.randint(1, n_rows - head)
        start = rnd.choice([head, rnd.randint(head, n_rows - keep)])
        owners = np.concatenate([owners[:head], owners[start : start + keep]])
    if n_cols > 3 and rnd.random() < 0.15:
        owners = owners[:, : rnd.randint(1 if rnd.random() < 0.1 else 2, n_cols)]
    if head and rnd.random() < 0.04:
        owners, head = owners[head:], 0
    return owners.copy(), head


def _reword(texts: list[str], rnd: Random, boxed: bool) -> list[str]:
    luck = rnd.random()
    if luck < 0.08:
        texts = [_WORD.sub(lambda word: "".join(rnd.choices(_CJK, k=1 + len(word[0]) // 4)), text) for text in texts]
    elif luck < 0.12:
        texts = [text.upper() for text in texts]
    if boxed and rnd.random() < 0.16:  # paragraphs and lists inside a cell
        breaks, weights = (" ", "\n", f"\n{BLANK_LINE}\n"), rnd.choice([(12, 4, 0), (12, 1, 1)])
        texts = [re.sub(" ", lambda _: rnd.choices(breaks, weights)[0], text) for text in texts]
    elif rnd.random() < 0.08:  # an interval or an error set below its estimate
        texts = [re.sub(r"(?<=\d) (?=[(\[])", "\n", text) for text in texts]
    return [text.strip() for text in texts]


def _paragraphs(rnd: Random, boxed: bool) -> str:
    joints = [" ", " ", "\n", f"\n{BLANK_LINE}\n"] if boxed else [" "]
    return "".join(f"{phrase(rnd, 18)}.{rnd.choice(joints)}" for _ in range(rnd.randint(1, 6))).strip()


def _thin_out(texts: list[str], owners: Array, head: int, rnd: Random, boxed: bool) -> None:
    """Turn the body into ticks, leave gaps in it, or blank its end as on a form not yet filled in."""
    body = np.unique(owners[head:, 1:]).tolist()
    if rnd.random() < 0.03:
        mark = rnd.choice("√×xX•+*-")
        for cell in body:
            texts[cell] = mark * (rnd.random() < 0.6)
    blanks = []
    if rnd.random() < (0.25 if boxed else 0.06):
        blanks += rnd.sample(body, round(len(body) * rnd.uniform(0.1, 0.9 if boxed else 0.4)))
    if boxed and rnd.random() < 0.1:
        blanks += owners[rnd.randint(max(head, 1), len(owners)) :, rnd.randint(0, 1) :].ravel().tolist()
    for cell in blanks:
        texts[cell] = ""


def _make_form(owners: Array, rnd: Random) -> None:
    """Each row is cut at its own places."""
    alone = np.bincount(owners.ravel())[owners] == 1
    for row, col in np.argwhere(alone[:, 1:] & alone[:, :-1]):
        if rnd.random() < 0.45:
            owners[row, col + 1] = owners[row, col]


def _merge_at_random(owners: Array, head: int, rnd: Random) -> None:
    n_rows, n_cols = owners.shape
    for _ in range(rnd.randint(1, 8)):
        row, col = rnd.randrange(n_rows), rnd.randrange(n_cols)
        end_row = row + rnd.choice([1, 1, 2, 3, rnd.randint(1, 10)])
        block = owners[
            row : min(end_row, head) if row < head else end_row, col : col + rnd.choice([1, 1, 2, 3, n_cols])
        ]
        if np.isin(owners, block).sum() == block.size:
            block[:] = block[0, 0]
