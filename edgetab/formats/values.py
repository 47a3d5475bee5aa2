"""A table's cells as numbers, dates and booleans. Each column is converted whole, or not at all."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from edgetab.core.results import Place, Repeat, TableData, TableWarning
from edgetab.formats.checks import doubts
from edgetab.formats.columns import Ambiguity, Column, data_columns
from edgetab.formats.dates import DateColumn, date_column
from edgetab.formats.locales import Conventions
from edgetab.formats.numbers import NumberColumn, number_column

type Value = Decimal | date | bool | str | None

AMBIGUITY_KINDS = ("ambiguous_number", "ambiguous_date")
_BOOLEANS = {"☑": True, "☒": True, "☐": False, "true": True, "false": False}
# A column with none of these reads only one way.
_DOUBTFUL = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[.,]\d{3}|,\d\d?)(?![\d.,])|\(.*\d|%|\d\D+\d+\D+\d|\d\D{3,}\d")
_log = logging.getLogger(__name__)


class Converted(NamedTuple):
    value: Decimal | date | bool | None
    number_format: str | None  # None if a spreadsheet should keep the text


@dataclass
class Values:
    cells: dict[Place, Converted] = field(default_factory=dict)  # text is absent
    warnings: list[TableWarning] = field(default_factory=list)

    def rows(self, table: TableData, repeat: Repeat) -> list[list[Value]]:
        def value(place: Place, text: str) -> Value:
            return self.cells[place].value if place in self.cells else text or None

        return table.spread([value((cell.row, cell.col), cell.text) for cell in table.cells], None, repeat)


def read_values(table: TableData, locale: Conventions | None) -> Values:
    return _read(data_columns(table), locale)


def all_warnings(table: TableData, locale: Conventions | None) -> list[TableWarning]:
    """Those that were found in the picture, and those about the text as it now stands."""
    columns = data_columns(table)
    # Most tables have no doubt for the other columns to settle, and then those need not be read.
    doubtful = (column for column in columns if any(map(_DOUBTFUL.search, column.texts)))
    has_doubt = any(map(_needs_settling, doubtful))
    return [*doubts(table, columns), *(_read(columns, locale, convert=False).warnings if has_doubt else [])]


def _needs_settling(column: Column) -> bool:
    if number := number_column(column, None):
        return number.needs_mark or number.ambiguous_signs() is not None
    dated = date_column(column, None)
    return dated is not None and isinstance(dated.choose(None), Ambiguity)


def _read(columns: list[Column], locale: Conventions | None, convert: bool = True) -> Values:
    name = locale.name if locale else None
    numbers = [found for column in columns if (found := number_column(column, name))]
    dates = [dated for column in columns if (dated := date_column(column, name))]
    values = Values()

    def keep(column: Column, converted: Sequence[tuple[Decimal | date | bool, str | None]]) -> None:
        _log.debug("column %d holds values of type %s", column.index + 1, type(converted[0][0]).__name__)
        values.cells |= {(cell.row, cell.col): Converted(None, None) for cell in column.placeholders}
        for entry, pair in zip(column.entries, converted, strict=True):
            values.cells[entry.cell.row, entry.cell.col] = Converted(*pair)

    def warn(column: Column, ambiguity: Ambiguity) -> None:
        _log.debug("column %d stays text: %s", column.index + 1, ambiguity.kind)
        places = tuple((entry.cell.row, entry.cell.col) for entry in ambiguity.entries)
        message = f"Column {column.index + 1} stays text, since {ambiguity.cause}."
        values.warnings.append(TableWarning(ambiguity.kind, message, places))

    for number in numbers:
        if (mark := number.decimal_mark(numbers, locale.decimal_mark if locale else None)) is None:
            warn(number.column, number.ambiguous_mark())
        elif ambiguity := number.ambiguous_signs():
            warn(number.column, ambiguity)
        elif convert:
            keep(number.column, number.read(mark))
    order = locale.date_order if locale else _date_order(dates, numbers)
    for dated in dates:
        if isinstance(reading := dated.choose(order), Ambiguity):
            warn(dated.column, reading)
        elif convert:
            keep(dated.column, dated.read(reading))
    for column in columns:
        if column.texts and all(text.casefold() in _BOOLEANS for text in column.texts):
            keep(column, [(_BOOLEANS[text.casefold()], None) for text in column.texts])
    return values


def _date_order(dates: list[DateColumn], numbers: list[NumberColumn]) -> str | None:
    """The one order that other dates prove. Failing that, those who write a decimal comma put the day first."""
    if orders := {dated.own_order for dated in dates} - {None}:
        return orders.pop() if len(orders) == 1 else None
    marks = {number.own_mark for number in numbers if not number.needs_mark} - {None}
    return "dmy" if marks == {","} else None
