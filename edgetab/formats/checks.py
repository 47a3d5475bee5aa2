"""Checks a table's values against each other. Nothing is ever altered to make a sum work."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, pairwise, product

from edgetab.core.results import Place, TableData, TableWarning
from edgetab.formats.amounts import parse_amount
from edgetab.formats.columns import Column, Entry, data_columns

CHECK_KINDS = ("odd_value", "wrong_total", "wrong_balance", "repeated_labels")
_LEAST_CELLS, _USUAL_SHARE = 5, 0.8  # of a column, for it to have a usual form
_NUMBER = re.compile(r"[^\w\s]{0,3} ?\d[\d.,' ]*[^\w\s]{0,3}")
_MISREAD = re.compile(r"[^\w\s]{0,3}[\d.,]*(?:\d[.,]?[OoIlSB|]|[OoIlSB|][.,]?\d|[.,]{2})[\d.,]*[^\w\s]{0,3}")
_DECIMALS = re.compile(r"\d([.,]\d\d?)\W{0,3}$")
_TOTAL = re.compile(
    r"(?:grand )?(?:total\w{0,2}|summe|gesamt|totaal|razem|итого|всего|合计|合計|총계|합계)\W*", re.IGNORECASE
)
_LEAST_LABELS = 3
_SAMPLED_ROWS = 30  # that must show a running balance, before a whole table is parsed
_LEAST_STEPS, _MOST_WRONG_SHARE = 4, 0.3  # of a running balance

type Figures = dict[int, Decimal]  # a column's, by row


def doubts(table: TableData, columns: list[Column] | None = None) -> list[TableWarning]:
    """The warnings which say that a table may have been read wrongly: its findings, and those of these checks."""
    columns = data_columns(table) if columns is None else columns
    odd = [warning for column in columns if (warning := _odd_values(column))]
    return [
        *table.findings,
        *odd,
        *_wrong_totals(table, columns),
        *_wrong_balances(columns),
        *_repeated_labels(columns),
    ]


def by_cell(warnings: list[TableWarning]) -> dict[Place, str]:
    """All the messages for each cell that has any."""
    messages = defaultdict(list)
    for warning in warnings:
        for place in warning.cells:
            messages[place].append(warning.message)
    return {place: " ".join(some) for place, some in messages.items()}


def _odd_values(column: Column) -> TableWarning | None:
    """A figure with a letter in it, or sums of money of which one lacks the others' mark."""
    texts, least = column.texts, _USUAL_SHARE * len(column.texts)
    if len(texts) < _LEAST_CELLS or sum(bool(_NUMBER.fullmatch(text)) for text in texts) < least:
        return None
    marks = [found[1][0] if (found := _DECIMALS.search(text)) else "" for text in texts]
    usual, count = Counter(marks).most_common(1)[0]
    odd = [
        entry.cell
        for entry, mark in zip(column.entries, marks, strict=True)
        if _MISREAD.fullmatch(entry.text) or (usual and count >= least and _lacks_mark(entry.text, mark, usual))
    ]
    if not odd:
        return None
    message = f"In column {column.index + 1}, {odd[0].text} is not written as the other numbers are."
    return TableWarning("odd_value", message, tuple((cell.row, cell.col) for cell in odd))


def _lacks_mark(text: str, mark: str, usual: str) -> bool:
    return mark != usual and (bool(mark) or (text.isdecimal() and len(text) > 3))


def _repeated_labels(columns: list[Column]) -> Iterator[TableWarning]:
    """Tables side by side often have the same rows, so that the first one's labels come again."""
    labels = columns[0].texts if columns else []
    if len(set(labels)) < _LEAST_LABELS or not all(any(map(str.isalpha, label)) for label in labels):
        return
    for column in columns[2:-1]:
        if column.texts == labels:
            message = f"Column {column.index + 1} repeats the first, so these may be two tables side by side."
            yield TableWarning("repeated_labels", message, tuple((e.cell.row, e.cell.col) for e in column.entries))


def _all_figures(columns: list[Column], end_row: float = math.inf) -> dict[int, Figures]:
    """By column, for those that hold only amounts above `end_row`."""
    tops = {column.index: [entry for entry in column.entries if entry.cell.row < end_row] for column in columns}
    return {col: figures for col, entries in tops.items() if (figures := _figures(entries))}


def _figures(entries: list[Entry]) -> Figures | None:
    """A column that reads two ways adds up alike in both."""
    amounts = []
    for _, text, _ in entries:
        if not (amount := parse_amount(text, None)):
            return None
        amounts.append(amount)
    mark = next((mark for mark in ".," if all(mark in amount.numerals for amount in amounts)), None)
    if mark is None:
        return None
    pairs = zip(entries, amounts, strict=True)
    return {entry.cell.row: amount.value(mark, amount.sign in ("-", "()", "DR")) for entry, amount in pairs}


def _wrong_totals(table: TableData, columns: list[Column]) -> Iterator[TableWarning]:
    """Of a last row that is named as the total, where there is no subtotal."""
    rows = table.to_rows()
    if not rows or not any(map(_TOTAL.fullmatch, rows[last := len(rows) - 1])):
        return
    if any(_TOTAL.search(text) for row in rows[table.header_rows : last] for text in row):
        return
    figures = _all_figures(columns)
    sums = {col: _misses_total(values, last) for col, values in figures.items() if last in values and len(values) > 2}
    for col, is_wrong in sums.items():
        *parts, total = figures[col].values()
        # A mean or a rate lies among its parts. Where several columns all miss, the rows are not parts of one sum.
        if is_wrong and not min(parts) <= total <= max(parts) and (len(sums) == 1 or not all(sums.values())):
            message = f"Column {col + 1} adds up to {sum(parts)}, but its total is {rows[last][col]}."
            yield TableWarning("wrong_total", message, ((last, col),))


def _misses_total(values: Figures, last: int) -> bool:
    """By more than rounding each part would explain."""
    parts = [value for row, value in values.items() if row != last]
    unit = Decimal(1).scaleb(max(int(value.as_tuple().exponent) for value in values.values()))
    return abs(sum(parts) - values[last]) > unit * (len(parts) + 1) / 2


def _wrong_balances(columns: list[Column]) -> Iterator[TableWarning]:
    if not _balances(_all_figures(columns, _SAMPLED_ROWS)):
        return
    for col, wrong in _balances(_all_figures(columns)).items():
        if wrong:
            message = f"In column {col + 1}, the balance in row {wrong[0] + 1} does not follow from the one above."
            yield TableWarning("wrong_balance", message, tuple((row, col) for row in wrong))


def _balances(figures: dict[int, Figures]) -> dict[int, list[int]]:
    """The columns whose steps are mostly the amounts in the one or two before them, and the rows where they are not."""
    found = {}
    for col in list(figures)[1:]:
        before = [figures[other] for other in figures if other < col][-2:]
        n_steps = sum(above != balance for above, balance in pairwise(figures[col].values()))
        choices = product([*combinations(before, 1), *combinations(before, 2)], (False, True))
        wrong = min((_unexplained(figures[col], *choice) for choice in choices), key=len)
        if n_steps >= _LEAST_STEPS and len(wrong) <= _MOST_WRONG_SHARE * n_steps:
            found[col] = wrong
    return found


def _unexplained(balances: Figures, amounts: tuple[Figures, ...], is_newest_first: bool) -> list[int]:
    shift = not is_newest_first
    return [
        row
        for (row_above, above), (row, balance) in pairwise(balances.items())
        if not _explains(amounts, range(row_above + shift, row + shift), balance - above)
    ]


def _explains(amounts: tuple[Figures, ...], rows: range, step: Decimal) -> bool:
    """Signs are not compared, since statements mark them in many ways."""
    sums = [abs(sum((column[row] for row in rows if row in column), Decimal())) for column in amounts]
    return abs(step) == abs(sums[0] - sum(sums[1:]))
