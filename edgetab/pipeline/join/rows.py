"""Judges the rows on each side of a page break: a repeated header, a new one, or the rest of a row that was cut."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from enum import Enum, auto

from edgetab.pipeline.join.breaks import CONTINUED

type Row = Sequence[str]

_LEAST_LIKENESS = 0.8  # of two readings of one heading
_USUAL_SHARE = 0.7  # of a column's filled cells, for their kind to be the column's
_KEY_SHARE = 0.9  # of the rows, for a column to be one that every row fills
_MOST_UNIT_LETTERS = 3  # beside figures, as in CHF 12.50 and 01 Mar
_LEAST_SAMPLE_ROWS = 3  # to tell what a column holds
_TOTAL = re.compile(r"(?:grand )?total\b|closing balance|summe|gesamt|итого|[合总][计計]", re.IGNORECASE)


class Kind(Enum):
    EMPTY = auto()
    WORDS = auto()
    YEAR = auto()
    FIGURES = auto()
    MIXED = auto()


def kind_of(text: str) -> Kind:
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    if not digits + letters:
        return Kind.EMPTY
    if re.fullmatch(r"(?:FY ?|Q[1-4] )?(?:19|20)\d\d(?:[-–/]\d\d)?", text):
        return Kind.YEAR
    return Kind.WORDS if not digits else Kind.FIGURES if letters <= _MOST_UNIT_LETTERS else Kind.MIXED


def usual_kind(column: Iterable[str], least_cells: int = 1) -> Kind | None:
    counts = Counter(kind for kind in map(kind_of, column) if kind is not Kind.EMPTY)
    return next((kind for kind, n in counts.items() if n >= max(_USUAL_SHARE * counts.total(), least_cells)), None)


def column_kinds(rows: Sequence[Row]) -> list[Kind | None]:
    return list(map(usual_kind, zip(*rows, strict=True)))


def repeated_rows(head: Sequence[Row], rows: Sequence[Row]) -> int:
    """How many of `rows` repeat the header, or some of its rows. A line such as "(continued)" may come first."""
    count, left = 0, iter(head)
    for number, row in enumerate(rows[: len(head) + 1], 1):
        if not _headings(row):
            continue
        if not any(_is_same_heading(row, other) for other in left):
            break
        count = number
    return count


def starts_with_header(rows: Sequence[Row], body: Sequence[Row], is_marked: bool) -> bool:
    """Whether, after any titles, `rows` have words or years where `body` has figures.

    It is not enough that the first row `is_marked` as a header, since a first row of data often is.
    """
    row = next((row for row in rows if sum(map(bool, row)) >= min(2, len(row))), ())
    over_figures = [kind_of(text) for text, kind in zip(row, column_kinds(body), strict=False) if kind is Kind.FIGURES]
    counts = Counter(kind for kind in over_figures if kind is not Kind.EMPTY)
    years = counts[Kind.YEAR] if is_marked or counts[Kind.YEAR] > 1 else 0
    return counts[Kind.WORDS] + counts[Kind.MIXED] + years > counts.total() / 2


def shares_a_heading(row: Row, head: Sequence[Row]) -> bool:
    return any(text and text == other for head_row in head for text, other in zip(row, head_row, strict=True))


def hold_other_kinds(before: Sequence[Row], after: Sequence[Row]) -> bool:
    """Whether a column has words on one page and figures on the other."""
    columns = zip(zip(*before, strict=True), zip(*after, strict=True), strict=False)
    return any(
        {usual_kind(column, _LEAST_SAMPLE_ROWS) for column in pair} == {Kind.WORDS, Kind.FIGURES} for pair in columns
    )


def is_total(row: Row) -> bool:
    return _TOTAL.match(next(filter(None, row), "")) is not None


def is_remainder(before: Sequence[Row], after: Sequence[Row]) -> bool:
    """Whether the first of `after` is the rest of the last of `before`."""
    upper, lower, others = before[-1], after[0], [*before[:-1], *after[1:]]
    filled = [bool(text) for text in lower]
    if not others or not any(filled) or not any(upper) or is_total(lower):
        return False
    shared = [col for col, text in enumerate(lower) if text and upper[col]]
    kinds = column_kinds(others)
    if not shared or any(kinds[col] in (Kind.FIGURES, Kind.YEAR) for col in shared):
        return False
    is_key = [sum(map(bool, column)) >= _KEY_SHARE * len(others) for column in zip(*others, strict=True)]
    goes_on = any(lower[col][0].islower() or upper[col][-1] in ",-–/&" for col in shared)
    if any([bool(text) for text in row] == filled for row in others):
        # Other rows look the same, as the names of sections do, so only a broken sentence tells.
        starts_low = any(row[col][:1].islower() for row in others for col in shared)
        return goes_on and not starts_low and not all(filled)
    lacks_key = any(key and not text for key, text in zip(is_key, lower, strict=True))
    return lacks_key and (goes_on or not filled[0])


def _headings(row: Row) -> list[str]:
    return [plain for text in row if (plain := re.sub(r"[\W_]", "", CONTINUED.sub("", text)).casefold())]


def _is_same_heading(row: Row, other: Row) -> bool:
    """OCR may read a letter differently each time, but another number or last letter, as in "Group B", is no slip."""
    ours, theirs = _headings(row), _headings(other)
    if "".join(ours) == "".join(theirs):
        return True
    return len(ours) == len(theirs) and all(
        re.findall(r"\d{2,}|\d$", a) == re.findall(r"\d{2,}|\d$", b)
        and a[-1] == b[-1]
        and SequenceMatcher(None, a, b).ratio() >= _LEAST_LIKENESS
        for a, b in zip(ours, theirs, strict=True)
    )
