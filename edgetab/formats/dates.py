"""Decides, from all of a column's dates, which part is the day and which the month."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import NamedTuple

from edgetab.formats.amounts import literal
from edgetab.formats.columns import MAX_VALUE_CHARS, Ambiguity, Column
from edgetab.formats.identifiers import is_headed_as_identifier
from edgetab.formats.locales import Month, fold, month_names, spreadsheet_tag

YEARS = range(1600, 2200)
UNCLEAR_SHORT_YEARS = range(40, 70)  # as likely a birth as a maturity; earlier ones are 20xx and later ones 19xx
_ORDERS = ("dmy", "mdy", "ymd")
_NAME = r"([^\W\d_]{3,}\.?)"
_DAY = r"(\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_YEAR = r"(\d{4}|\d\d)(?: ?(?:г|р|r|g)\.?|\.)?"
_SHAPES = [  # each with the orders that it allows
    (re.compile(pattern, re.IGNORECASE), orders)
    for pattern, orders in (
        (r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]", ("ymd",)),
        *((rf"(\d{{4}}){mark} ?(\d\d?){mark} ?(\d\d?)\.?", ("ymd",)) for mark in (r"\.", "/", "[-–]")),
        *((rf"(\d\d?){mark}(\d\d?){mark}(\d{{4}}|\d\d)", _ORDERS) for mark in ("/", "[-–]")),
        (r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})(?: ?[гр]\.| ?r\.|\.)?", _ORDERS),
        (r"(\d\d)\.(\d\d)\.(\d\d)", _ORDERS),  # 1.2.10 is a version
        (rf"{_DAY}(?:[-/ ]| de | of )?{_NAME}(?:[-/ ]|, | del? | ')?{_YEAR}", ("dmy",)),
        (rf"{_NAME}[-/ ]?{_DAY}(?:[-/ ]|, ?){_YEAR}", ("mdy",)),
        (rf"(\d{{4}})(?:[-/ ]|\. ){_NAME}[-/ ](\d\d?)\.?", ("ymd",)),
    )
]


class _Printed(NamedTuple):
    parts: re.Match[str]  # its three groups are the day, the month and the year, in some order
    orders: tuple[str, ...]

    @property
    def month_name(self) -> str | None:
        return next((fold(part) for part in self.parts.groups() if not part.isdecimal()), None)

    def read(self, order: str, months: Mapping[str, Month]) -> date | None:
        """`order` is for a date that does not show its own."""
        field = dict(zip(order if order in self.orders else self.orders[0], self.parts.groups(), strict=True))
        if len(field["y"]) == 1 or len(field["d"]) > 2:
            return None
        year = int(field["y"])
        if len(field["y"]) == 2:
            year += 2000 if year < UNCLEAR_SHORT_YEARS.start else 1900
        try:
            month = int(field["m"]) if field["m"].isdecimal() else months[fold(field["m"])].number
            return date(year, month, int(field["d"])) if year in YEARS else None
        except ValueError:
            return None

    def number_format(self, order: str, months: Mapping[str, Month], locale: str, is_padded: bool) -> str:
        text, pattern, end = self.parts.string, "", 0
        for group, field in enumerate(order if order in self.orders else self.orders[0], 1):
            part = self.parts[group]
            if not part.isdecimal():
                width = 3 if months[fold(part)].is_abbreviated else 4
            else:
                width = len(part) if is_padded or field == "y" else 1
            pattern += literal(text[end : self.parts.start(group)]) + field * width
            end = self.parts.end(group) - (part.endswith(".") and locale.startswith("en"))
        return (spreadsheet_tag(locale) if self.month_name else "") + pattern + literal(text[end:])


class Reading(NamedTuple):
    order: str
    locale: str  # of the month names
    months: Mapping[str, Month]
    dates: list[date]


@dataclass(frozen=True)
class DateColumn:
    column: Column
    printed: list[_Printed]
    readings: list[Reading]  # every way in which all are dates

    @property
    def own_order(self) -> str | None:
        """The order that its all-digit dates prove."""
        orders = {reading.order for reading in self._likely_readings()}
        return orders.pop() if len(orders) == 1 else None

    def choose(self, outer_order: str | None) -> Reading | Ambiguity:
        """Its own evidence comes first, then the order that the locale or the other columns give."""
        readings = self.readings if outer_order == "ymd" else self._likely_readings()
        is_settled = any(reading.order == outer_order for reading in readings)
        if not is_settled and all(re.fullmatch(r"\d+\..*\d{4}\D*", text) for text in self.column.texts):
            outer_order = "dmy"  # no locale puts the month first with points
        readings = [reading for reading in readings if reading.order == outer_order] or readings
        first = readings[0]
        if rival := next((reading for reading in readings if reading.dates != first.dates), None):
            rows = zip(self.column.entries, first.dates, rival.dates, strict=True)
            entries, ones, others = zip(*(row for row in rows if row[1] != row[2]), strict=True)
            cause = f"{entries[0].cell.text} may be {ones[0]} or {others[0]}. Give a locale to settle it"
            return Ambiguity("ambiguous_date", cause, list(entries))
        rows_with_years = zip(self.column.entries, first.dates, strict=True)
        unclear = [
            e for e, day in rows_with_years if day.year % 100 in UNCLEAR_SHORT_YEARS and str(day.year) not in e.text
        ]
        return Ambiguity("ambiguous_date", f"{unclear[0].cell.text} has no century", unclear) if unclear else first

    def read(self, reading: Reading) -> list[tuple[date, str]]:
        """Each entry's date, and the spreadsheet format that shows it as printed."""
        return [
            (day, printed.number_format(reading.order, reading.months, reading.locale, self._is_padded(printed)))
            for day, printed in zip(reading.dates, self.printed, strict=True)
        ]

    def _likely_readings(self) -> list[Reading]:
        if _may_start_with_year(self.printed):
            return self.readings
        return [reading for reading in self.readings if reading.order != "ymd"] or self.readings

    @staticmethod
    def _is_padded(printed: _Printed) -> bool:
        return all(len(part) > 1 for part in printed.parts.groups())


def date_column(column: Column, locale: str | None) -> DateColumn | None:
    """Return None unless there is a way in which every entry is a date."""
    printed = []
    for text in column.texts:
        shapes = (_Printed(parts, orders) for shape, orders in _SHAPES if (parts := shape.fullmatch(text)))
        if len(text) > MAX_VALUE_CHARS or not (shape := next(shapes, None)):
            return None
        printed.append(shape)
    if not printed or (is_headed_as_identifier(column) and not any(re.search(r"\d{4}", t) for t in column.texts)):
        return None
    names = {name for shape in printed if (name := shape.month_name)}
    readings = []
    for language, months in (month_names(names, locale) if names else {"": {}}).items():
        for order in _ORDERS:
            dates = [day for shape in printed if (day := shape.read(order, months))]
            if len(dates) == len(printed):
                readings.append(Reading(order, language, months, dates))
    return DateColumn(column, printed, readings) if readings else None


def _may_start_with_year(printed: list[_Printed]) -> bool:
    """26/03/04 may. Down a column, the year changes less often than the day."""
    firsts, lasts = (len(list(groupby(shape.parts[group] for shape in printed))) for group in (1, 3))
    return firsts < lasts or (
        firsts == lasts and "/" not in printed[0].parts.string and "." not in printed[0].parts.string
    )
