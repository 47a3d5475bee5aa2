"""Measures of the tables that were found in a whole document."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from edgetab import Table
from edgetab.core.view import box_overlaps

Rows = list[list[str]]
Boxes = Sequence[Sequence[float]]
Fact = Mapping[str, Any]  # a line of olmOCR-bench's table_tests.jsonl

LEAST_OVERLAP = 0.75
STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
HEADINGS = {"top_heading": "up", "left_heading": "left"}
_ALIKE_IN_CELLS = str.maketrans("–—−‐‑‘’“”□✓✔", "-----''\"\"☐☑☑")
_ALIKE_IN_FACTS = str.maketrans("‘’‚“”„＿–—‑‒−\u00b5", "'''\"\"\"_-----\u03bc")


class Verdict(NamedTuple):
    f1: float  # of the texts that stand beside the right neighbours
    clean: int  # tables that need no correction
    wanted: int
    false: int  # tables that are mostly no part of any real one


def judge(found: Sequence[Rows], wanted: Sequence[Rows], strict: bool = False) -> Verdict:
    """With `strict`, a raised digit differs from a plain one."""
    found, wanted = ([kept for rows in tables if (kept := _plain_rows(rows, strict))] for tables in (found, wanted))
    ours, theirs = (sum(map(_neighbours, tables), Counter()) for tables in (found, wanted))
    total = ours.total() + theirs.total()
    return Verdict(
        f1=2 * (ours & theirs).total() / total if total else 1.0,
        clean=(Counter(map(repr, found)) & Counter(map(repr, wanted))).total(),
        wanted=len(wanted),
        false=sum(4 * (pairs & theirs).total() <= pairs.total() for pairs in map(_neighbours, found)),
    )


def summary(verdicts: Sequence[Verdict]) -> dict[str, float]:
    """F1 is the documents' mean."""
    return {
        "F1": 100 * sum(each.f1 for each in verdicts) / len(verdicts),
        "clean, %": share(sum(each.clean for each in verdicts), sum(each.wanted for each in verdicts)),
        "false tables": sum(each.false for each in verdicts),
    }


def share(part: int, whole: int) -> float:
    return 100 * part / max(whole, 1)


def box_f1(pages: Sequence[tuple[Boxes, Boxes]]) -> float:
    """Over each page's found and wanted boxes."""
    right = 0
    for found, wanted in pages:
        overlaps = box_overlaps(np.reshape(wanted, (-1, 4)), np.reshape(found, (-1, 4)))
        right += int((overlaps.max(1, initial=0) >= LEAST_OVERLAP).sum())
    return share(2 * right, sum(len(found) + len(wanted) for found, wanted in pages))


def items_right(items: Sequence[Mapping[str, str]], printed: str, tables: Sequence[Rows]) -> list[bool]:
    """Is each name in one row with its total? The items come from an invoice's XML, so only printed ones count."""
    printed = _squeezed(printed)
    pairs = [(_squeezed(item["name"]), _squeezed(f"{Decimal(item['total']):.2f}")) for item in items]
    return [
        any(
            any(name in _squeezed(text) for text in row) and any(re.sub(r"\D", "", text) == total for text in row)
            for rows in tables
            for row in rows
        )
        for name, total in pairs
        if name in printed and total in printed
    ]


def holds(fact: Fact, table: Table) -> bool:
    """Does the table have the fact's cell, with its neighbours and headings?"""
    cells = table.cells
    slots = [[(c.row + i, c.col + j) for i in range(c.rowspan) for j in range(c.colspan)] for c in cells]
    owner = {slot: n for n, own in enumerate(slots) for slot in own}

    def beside(n: int, way: str) -> set[int]:
        return {owner.get((row + STEPS[way][0], col + STEPS[way][1]), n) for row, col in slots[n]} - {n}

    def headings(n: int, way: str) -> set[int]:
        """The header cells on the way to the table's edge, or else the cells at that edge."""
        passed: set[int] = set()
        front = beside(n, way)
        while front:
            passed |= front
            front = {m for each in front for m in beside(each, way)} - passed
        return {m for m in passed if cells[m].row < table.header_rows} or {m for m in passed if not beside(m, way)}

    def reads(n: int, key: str) -> bool:
        wanted = _plain_text(fact[key])
        least = max(0.5, 1 - fact["max_diffs"] / max(len(wanted), 1))
        return bool(Indel.normalized_similarity(wanted, _plain_text(cells[n].text)) >= least - 1e-9)

    def around(n: int, key: str) -> set[int]:
        return beside(n, key) if key in STEPS else headings(n, HEADINGS[key])

    asked = [key for key in (*STEPS, *HEADINGS) if fact.get(key)]
    return any(
        reads(n, "cell") and all(any(reads(m, key) for m in around(n, key)) for key in asked) for n in range(len(cells))
    )


def _plain_text(text: str) -> str:
    """olmOCR-bench takes paired stars and underscores for Markdown, and drops them."""
    text = re.sub(r"<br/?>", " ", text)
    for mark in (r"\*\*", "__", r"\*", "_"):
        text = re.sub(f"{mark}(.*?){mark}", r"\1", text)
    return unicodedata.normalize("NFC", " ".join(text.split())).translate(_ALIKE_IN_FACTS)


def _plain_rows(rows: Rows, strict: bool) -> Rows:
    """Without spaces, and without empty rows and columns, on which labels and tools differ by convention."""

    def plain(text: str | None) -> str:
        text = unicodedata.normalize("NFC" if strict else "NFKC", text or "")
        return re.sub(r"\s", "", text.translate(_ALIKE_IN_CELLS))

    width = max(map(len, rows), default=0)
    padded = ([*map(plain, row), *[""] * (width - len(row))] for row in rows)
    columns = [column for column in zip(*padded, strict=True) if any(column)]
    return [list(row) for row in zip(*columns, strict=True) if any(row)]


def _neighbours(rows: Rows) -> Counter[tuple[str, str, str]]:
    """Each text with the next one to its right and below, as in the ICDAR 2013 competition."""
    return Counter(
        (way, first, second)
        for way, lines in (("across", rows), ("down", list(zip(*rows, strict=True))))
        for line in lines
        for first, second in pairwise(text for text in line if text)
    )


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
