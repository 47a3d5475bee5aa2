"""Takes one printed amount apart: its digits, and the signs, brackets and currency around them."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from edgetab.formats.locales import is_currency, spreadsheet_tag

MINUS = "-−–‐‑‒－"
OTHER_MARK = {".": ",", ",": "."}
_CURRENCY = rf"[^\d\s()+%,.{re.escape(MINUS)}][^\d\s()+%,{re.escape(MINUS)}]{{0,5}}(?<![^\w][.])"
_SIGNS = rf"[ (+{re.escape(MINUS)}]*"
_CLOSERS = rf"[ )%+{re.escape(MINUS)}]*"
_AMOUNT = re.compile(
    rf"(?P<before>{_SIGNS}(?:(?P<leading>{_CURRENCY}){_SIGNS})?)"
    r"(?P<digits>(?:(?<![^\W\d_])[.,])?[0-9]+(?:[.,' ][0-9]+)*)(?P<exponent>[eE][-−–+][0-9]{1,2})?"
    rf"(?P<after>(?P<no_cents>[.,][-–—]{{1,2}})?{_CLOSERS}(?:(?P<trailing>{_CURRENCY}){_CLOSERS})??"
    r"(?P<side>(?i:[CD]R|DB)\.?|(?<=,[0-9][0-9] )[SH])?)"  # S and H are German for debit and credit
)
_NUMERALS = {
    mark: re.compile(
        rf"(?P<whole>0|[1-9]\d*|[1-9]\d{{0,2}}(?P<group>[{other}' ])\d{{3}}(?:(?P=group)\d{{3}})*"
        rf"|[1-9]\d?(?P<lakh>{'' if other == ',' else '(?!)'},)(?:\d\d,)+\d{{3}}|)(?:[{mark}](?P<fraction>\d+))?"
    )
    for mark, other in OTHER_MARK.items()
}
# A locale that writes each decimal mark and group mark. Point and comma are left to the spreadsheet's own.
_WRITTEN_IN = {(",", "."): "de_DE", (",", ""): "de_DE", (",", " "): "fr_FR", (".", "'"): "de_CH"}


class Numeral(NamedTuple):
    """An amount's digits, read with one decimal mark."""

    whole: str
    fraction: str
    group_mark: str
    has_lakhs: bool

    @property
    def magnitude(self) -> Decimal:
        return Decimal(f"{self.whole or 0}.{self.fraction}")


@dataclass(frozen=True)
class Amount:
    before: str
    digits: str
    exponent: str
    after: str
    currency: str
    sign: str  # "", "+", "-", "()", "CR" or "DR"
    numerals: dict[str, Numeral]  # for each decimal mark that can explain the digits

    @property
    def is_percentage(self) -> bool:
        return "%" in self.before + self.after

    @cached_property
    def is_whole(self) -> bool:
        """Whether it has neither point nor comma."""
        return not {".", ","} & set(self.digits)

    @property
    def reads_two_ways(self) -> bool:
        """As 1,234 and 1.234 do."""
        return len(self.numerals) > 1 and not self.is_whole

    @property
    def has_trailing_sign(self) -> bool:
        return self.sign in ("+", "-") and not set(self.before) & set(f"+{MINUS}")

    def value(self, mark: str, is_negative: bool) -> Decimal:
        numeral = self.numerals[mark]
        power = int(re.sub("[−–]", "-", self.exponent[1:]) or 0) - 2 * self.is_percentage
        # From a string, since arithmetic would round to the caller's decimal context.
        sign = "-" if is_negative and numeral.magnitude else ""
        return Decimal(f"{sign}{numeral.whole or 0}.{numeral.fraction}e{power}")

    def number_format(self, mark: str, is_negative: bool) -> str:
        """A spreadsheet's format that shows it as printed, and still shows a sign if the cell is changed."""
        whole, fraction, group_mark, has_lakhs = self.numerals[mark]
        if (mark, group_mark) == (".", " ") and fraction:  # no locale writes these two together
            digits = r"\ ".join(["###"] * ((len(whole) - 1) // 3) + ["##0"])
        else:
            digits = "#,##0" if group_mark else "0" if whole else "#"
        digits += f".{'0' * len(fraction)}" * bool(fraction) + "E+00" * bool(self.exponent)
        locale = "en_IN" if has_lakhs else _WRITTEN_IN.get(("," if group_mark == " " else mark, group_mark))
        tag = spreadsheet_tag(locale) if locale and "\\" not in digits and (fraction or group_mark) else ""
        printed = f"{tag}{literal(self.before)}{digits}{literal(self.after)}"
        if not self.sign:
            return printed
        before, after = (re.sub(rf"[()+{re.escape(MINUS)}]", "", text) for text in (self.before, self.after))
        if self.sign in ("CR", "DR"):
            after = re.sub(r" ?(?i:[CD]R|DB|\b[SH])\.?$", "", after)
        unsigned = f"{literal(before)}{digits}{literal(after)}"
        if not self.numerals[mark].magnitude:
            return f"{tag}{unsigned};{tag}-{unsigned};{printed}"
        return f"{tag}{unsigned};{printed}" if is_negative else f"{printed};{tag}-{unsigned}"


def parse_amount(text: str, locale: str | None) -> Amount | None:
    """Return None if `text` is not one amount. Its digits and spaces must be ASCII."""
    is_percent_first = text.startswith(("%", "-%"))  # as in Turkish
    if not (part := _AMOUNT.fullmatch(text.replace("%", "", 1) if is_percent_first else text)):
        return None
    numerals = {mark: numeral for mark in OTHER_MARK if (numeral := _numeral(part["digits"], mark))}
    if no_cents := part["no_cents"] or "":
        numerals = {mark: numeral for mark, numeral in numerals.items() if mark == no_cents[0] and not numeral.fraction}
    before, after = part["before"] + "%" * is_percent_first, part["after"]
    currency = part["leading"] or part["trailing"] or ""
    sign = _sign(before, after.removeprefix(no_cents), part["side"])
    units = (before + after).count("%") + bool(part["leading"]) + bool(part["trailing"])
    if not numerals or sign is None or units > 1 or (currency and not is_currency(currency, locale)):
        return None
    return Amount(before, part["digits"], part["exponent"] or "", after, currency, sign, numerals)


def literal(text: str) -> str:
    """`text` for a spreadsheet's number format, in which only a per cent sign keeps its meaning."""
    return "%".join(f'"{piece}"' if piece else "" for piece in text.split("%"))


def _numeral(digits: str, mark: str) -> Numeral | None:
    if not (part := _NUMERALS[mark].fullmatch(digits)):
        return None
    group_mark = part["group"] or part["lakh"] or ""
    return Numeral(part["whole"].replace(group_mark, ""), part["fraction"] or "", group_mark, bool(part["lakh"]))


def _sign(before: str, after: str, side: str | None) -> str | None:
    """None if there are several, or the brackets do not match."""
    signs = ["+" if char == "+" else "-" for char in before + after if char in f"+{MINUS}"]
    signs += ["()"] * before.count("(")
    if side:
        signs.append("CR" if side[0] in "CcH" else "DR")
    return None if len(signs) > 1 or before.count("(") != after.count(")") else "".join(signs)
