"""Checks a table's values against each other. Nothing is ever altered to make a sum work."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, pairwise, product

from edgetab.core.results import Place, TableData, TableWarning
from edgetab.formats.amounts import parse_amount
from edgetab.formats.columns import Column, data_columns

CHECK_KINDS = ("odd_value", "wrong_total", "wrong_balance")
_LEAST_CELLS, _USUAL_SHARE = 5, 0.8  # of a column, for it to have a usual form
_NUMBER = re.compile(r"[^\w\s]{0,3} ?\d[\d.,' ]*[^\w\s]{0,3}")
_MISREAD = re.compile(r"[^\w\s]{0,3}[\d.,]*(?:\d[.,]?[OoIlSB|]|[OoIlSB|][.,]?\d|[.,]{2})[\d.,]*[^\w\s]{0,3}")
_DECIMALS = re.compile(r"\d([.,]\d\d?)\W{0,3}$")
_TOTAL = re.compile(
    r"(?:grand )?(?:total\w{0,2}|summe|gesamt|totaal|razem|итого|всего|合计|合計|총계|합계)\W*", re.IGNORECASE
)
_LEAST_STEPS, _MOST_WRONG_SHARE = 4, 0.3  # of a running balance

type Figures = dict[int, Decimal]  # a column's, by row


def doubts(table: TableData) -> list[TableWarning]:
    """The warnings which say that a table may have been read wrongly: its findings, and those of these checks."""
    columns = data_columns(table)
    figures = {column.index: found for column in columns if (found := _figures(column))}
    odd = [warning for column in columns if (warning := _odd_values(column))]
    return [*table.findings, *odd, *_wrong_totals(table, figures), *_wrong_balances(figures)]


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


def _figures(column: Column) -> Figures | None:
    """None unless every entry is an amount. A column that reads two ways adds up alike in both."""
    amounts = []
    for text in column.texts:
        if not (amount := parse_amount(text, None)):
            return None
        amounts.append(amount)
    mark = next((mark for mark in ".," if all(mark in amount.numerals for amount in amounts)), None)
    if mark is None:
        return None
    pairs = zip(column.entries, amounts, strict=True)
    return {entry.cell.row: amount.value(mark, amount.sign in ("-", "()", "DR")) for entry, amount in pairs}


def _wrong_totals(table: TableData, figures: dict[int, Figures]) -> Iterator[TableWarning]:
    """Of a last row that is named as the total, where there is no subtotal."""
    rows = table.to_rows()
    named = [n for n, row in enumerate(rows) if n >= table.header_rows and any(map(_TOTAL.search, row))]
    if named != [last := len(rows) - 1] or not any(map(_TOTAL.fullmatch, rows[last])):
        return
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


def _wrong_balances(figures: dict[int, Figures]) -> Iterator[TableWarning]:
    """A running balance is a column whose steps are mostly the amounts in the one or two columns before it."""
    for col in list(figures)[1:]:
        before, n_steps = [figures[other] for other in figures if other < col][-2:], len(figures[col]) - 1
        choices = product([*combinations(before, 1), *combinations(before, 2)], (False, True))
        wrong = min((_unexplained(figures[col], *choice) for choice in choices), key=len)
        if n_steps >= _LEAST_STEPS and 0 < len(wrong) <= _MOST_WRONG_SHARE * n_steps:
            message = f"In column {col + 1}, the balance in row {wrong[0] + 1} does not follow from the one above."
            yield TableWarning("wrong_balance", message, tuple((row, col) for row in wrong))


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
    return any(sums) and abs(step) == abs(sums[0] - sum(sums[1:]))
