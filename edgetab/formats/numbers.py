"""Which cells are numbers beyond doubt, and the spreadsheet format that shows each as it was printed."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from edgetab.formats.locales import parse_locale

MAX_PLAIN_DIGITS = 9  # a longer run of digits with no separator is a phone or account number
MAX_DIGITS = 15  # all that a spreadsheet keeps
_PARTS = re.compile(
    r"(?P<sign>[-−–+]?)(?P<before>[$€£¥]?) ?(?P<open>\(?)(?P<late_sign>[-−]?)"
    r"(?P<digits>[0-9.,]*[0-9])(?P<close>\)?) ?(?P<after>[%€]?)"
)
_READINGS = {
    point: re.compile(rf"(0|[1-9]\d*|[1-9]\d{{0,2}}(?:\{group}\d{{3}})+|)(?:\{point}(\d+))?")
    for point, group in (".,", ",.")
}


class Number(NamedTuple):
    value: float
    format: str


class NumberReader:
    """Reads numbers in the light of the whole table, since `1,234` and `1.234` each have two meanings."""

    def __init__(self, texts: Iterable[str], locale: str | None) -> None:
        parts = (_PARTS.fullmatch(text) for text in texts)
        plain: dict[str, list[str]] = {".": [], ",": []}  # numbers that only this decimal mark can explain
        for digits in (part["digits"] for part in parts if part):
            if len(points := _possible_points(digits)) == 1:
                plain[points[0]].append(digits)
        # "1,2" is as often a list of footnotes as a fraction, so a comma needs better evidence than a point.
        has_comma = len(plain[","]) > 2 or any(digits[0] == "0" or "." in digits for digits in plain[","])
        is_point = bool(plain["."]) and not has_comma
        self._point = "." if is_point else "," if has_comma and len(plain[","]) > 4 * len(plain["."]) else None
        self._groups = self._point is not None and any(
            set(digits) & set(".,") - {self._point} for digits in plain[self._point]
        )
        if locale is not None and self._point is None:
            self._point, self._groups = parse_locale(locale).number_symbols["latn"]["decimal"], True

    def read(self, text: str) -> Number | None:
        part = _PARTS.fullmatch(text)
        if part is None or (point := self._decimal_point(part["digits"])) is None:
            return None
        sign = part["sign"] + part["late_sign"] + part["open"]
        # Brackets mean a loss around money. Elsewhere they hold errors, counts and footnotes.
        if len(sign) > 1 or bool(part["open"]) != bool(part["close"]) or (part["open"] and not part["before"]):
            return None
        printed, _, fraction = part["digits"].partition(point)
        whole = re.sub(r"\D", "", printed)
        if len(whole + fraction) > MAX_DIGITS or (part["digits"].isdigit() and len(whole) > MAX_PLAIN_DIGITS):
            return None
        value = float(f"{whole or 0}.{fraction}e{-2 if part['after'] == '%' else 0}")
        shape = ("#,##0" if printed != whole else "0") + (f".{'0' * len(fraction)}" if fraction else "")
        shape = (f'"{part["before"]}"' if part["before"] else "") + shape + part["after"].replace("€", '" €"')
        shape = {"+": f"+{shape};-{shape}", "(": f"{shape};({shape})"}.get(sign, shape)
        return Number(value if sign in ("", "+") else -value, shape)

    def _decimal_point(self, digits: str) -> str | None:
        points = _possible_points(digits)
        if len(points) == 2 and not digits.isdigit():
            return self._point if self._point and (self._point in digits or self._groups) else None
        if points == [","] and self._point != ",":
            return None
        return points[0] if points else None


def _possible_points(digits: str) -> list[str]:
    return [point for point, reading in _READINGS.items() if reading.fullmatch(digits)]
