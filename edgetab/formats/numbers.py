"""Decides, from all of a column's amounts, what its marks and signs mean."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from statistics import median

from edgetab.formats.amounts import OTHER_MARK, Amount, parse_amount
from edgetab.formats.columns import MAX_VALUE_CHARS, Ambiguity, Column
from edgetab.formats.identifiers import holds_identifiers
from edgetab.formats.locales import has_three_decimals

_POINT_CURRENCIES = ("$", "US$", "USD", "£", "GBP")  # a point after these may well start three decimals
_STRAY_RATIO = 3  # of the cells that read two ways to those that would settle them
_LEAST_WHOLE_SHARE = 0.1  # of a column's cells, for its whole numbers to outweigh the other columns
_ALSO_WORDS = {"ALL", "AMD", "BOB", "CAD", "COP", "CUP", "GEL", "MAD", "MOP", "PEN", "PHP", "SOS", "TOP", "R", "Ft"}
_NEVER_NEGATIVE_HEADING = re.compile(
    r"\b(?:S\.?[DE]|SEM)\b|(?i:\bstd\b|standard (?:dev|err)|\bt-stat|^(?:no\b|#|№|rank|pos\b|place|number))"
)


@dataclass(frozen=True)
class NumberColumn:
    column: Column
    amounts: list[Amount]
    marks: list[str]  # the decimal marks that explain every amount

    @cached_property
    def needs_mark(self) -> bool:
        """Whether its values depend on a decimal mark that its own digits do not prove."""
        return self._is_contested or (len(self.marks) > 1 and not all(amount.is_whole for amount in self.amounts))

    @cached_property
    def own_mark(self) -> str | None:
        """The decimal mark that it proves, or failing that suggests."""
        if self._is_contested:
            return None
        if self.needs_mark:
            return OTHER_MARK[self._separator] if self._has_money or self._whole_numbers else None
        return self.marks[0] if len(self.marks) == 1 else None

    def decimal_mark(self, others: Sequence["NumberColumn"], locale_mark: str | None) -> str | None:
        """Its own evidence comes first, then the locale, then the other columns. None if that leaves a doubt."""
        if not self.needs_mark:
            return self.marks[0]
        if self._mixes_marks:
            return None
        voters = [other for other in others if other is not self and other._can_settle_others]
        voters = [other for other in voters if not other.needs_mark] or voters
        votes = {other.own_mark for other in voters}
        outer_mark = locale_mark or (votes.pop() if len(votes) == 1 else None)
        if self.own_mark is None or outer_mark in (None, self.own_mark):
            mark = self.own_mark or outer_mark
            if self._rests_on_a_stray and self._has_money and not locale_mark:
                return None
            return mark if mark in self.marks else None
        if self._has_money:
            # A unit price may have three decimals, where the other sums of that money have two.
            shares_currency = any(other._currencies & self._currencies for other in voters)
            is_written_after = self._separator == "," and all(a.currency in a.after for a in self.amounts)
            return outer_mark if shares_currency or is_written_after else self.own_mark
        if not self._is_near_whole_numbers():
            return outer_mark
        return self.own_mark if len(self._whole_numbers) >= _LEAST_WHOLE_SHARE * len(self.amounts) else None

    def ambiguous_mark(self) -> Ambiguity:
        pairs = list(zip(self.column.entries, self.amounts, strict=True))
        entries = [entry for entry, a in pairs if a.reads_two_ways] or [entry for entry, a in pairs if not a.is_whole]
        name = "comma" if "," in entries[0].text else "point"
        meaning = "part a list" if self._may_be_lists else "part thousands"
        is_odd = self._mixes_marks or self._rests_on_a_stray
        remedy = "Its cells disagree, so check them" if is_odd else "Give a locale to settle it"
        cause = f"the {name} in {entries[0].cell.text} may be a decimal mark or {meaning}. {remedy}"
        return Ambiguity("ambiguous_number", cause, entries)

    def ambiguous_signs(self) -> Ambiguity | None:
        """Brackets also hold errors, shares and footnotes, and a per cent sign may stand for those below it."""
        pairs = list(zip(self.column.entries, self.amounts, strict=True))
        bracketed = [entry for entry, amount in pairs if amount.sign == "()"]
        if bracketed and not self._brackets_are_losses():
            cause = f"the brackets in {bracketed[0].cell.text} may not mean a negative number"
            return Ambiguity("ambiguous_number", cause, bracketed)
        bare = [entry for entry, amount in pairs if not amount.is_percentage and amount.digits.strip("0.,")]
        if bare and self.amounts[0].is_percentage and not self._currencies:
            cause = f"{bare[0].cell.text} may be a percentage, as {pairs[0][0].cell.text} above it is"
            return Ambiguity("ambiguous_number", cause, bare)
        return None

    def read(self, mark: str) -> list[tuple[Decimal, str]]:
        """Each entry's value, and the spreadsheet format that shows it as printed."""
        signs = {amount.sign for amount in self.amounts if amount.numerals[mark].magnitude}
        # A card statement leaves its charges unmarked, so its credits must count against them.
        negative = {"-", "()", "DR", "CR"} if signs == {"", "CR"} else {"-", "()", "DR"}
        return [(a.value(mark, a.sign in negative), a.number_format(mark, a.sign in negative)) for a in self.amounts]

    @cached_property
    def _separator(self) -> str:
        doubtful = [amount for amount in self.amounts if amount.reads_two_ways] or self.amounts
        return "," if any("," in amount.digits for amount in doubtful) else "."

    @cached_property
    def _can_settle_others(self) -> bool:
        return bool(self.own_mark) and (not self.needs_mark or self._has_money or self._is_near_whole_numbers())

    @cached_property
    def _is_contested(self) -> bool:
        return self._may_be_lists or self._mixes_marks or self._rests_on_a_stray

    @cached_property
    def _fractions(self) -> list[Amount]:
        """The amounts that can only be read with a fraction."""
        return [a for a in self.amounts if len(a.numerals) == 1 and a.numerals[self.marks[0]].fraction]

    @cached_property
    def _mixes_marks(self) -> bool:
        """As 1,204 and 1.390 do, of which one was probably misread."""
        separators = {char for amount in self.amounts for char in amount.digits} & {".", ","}
        return (
            len(separators) > 1
            and not self._fractions
            and any(
                amount.reads_two_ways and (len(self.marks) > 1 or self.marks[0] in amount.digits)
                for amount in self.amounts
            )
        )

    @cached_property
    def _rests_on_a_stray(self) -> bool:
        """Whether 12,500 would be a fraction only because of an odd cell, such as 0,5 or a mistyped 1,1024."""
        mark = self.marks[0]
        doubtful = [amount for amount in self.amounts if amount.reads_two_ways and mark in amount.digits]
        proofs = self._fractions or [a for a in self.amounts if a.is_whole and not a.digits.isdecimal()]  # 899 854
        if not doubtful or not proofs or any(len(a.numerals[mark].fraction) == 3 for a in proofs):
            return False
        currencies = {amount.currency for amount in doubtful} - {"", *(_POINT_CURRENCIES if mark == "." else ())}
        is_other_money = bool(currencies - {amount.currency for amount in proofs})
        return is_other_money or len(doubtful) >= _STRAY_RATIO * len(proofs)

    @cached_property
    def _currencies(self) -> set[str]:
        return {amount.currency for amount in self.amounts} - {""}

    @cached_property
    def _has_money(self) -> bool:
        """Whether a currency says that three digits after the separator are no fraction."""
        return any(
            not has_three_decimals(currency) and not (self._separator == "." and currency in _POINT_CURRENCIES)
            for currency in self._currencies
        )

    @cached_property
    def _whole_numbers(self) -> list[int]:
        """Those that say the same. 0 and 1 stand among ratios, and 1234 shows that thousands are not grouped."""
        if any(a.is_percentage or a.exponent or has_three_decimals(a.currency) for a in self.amounts):
            return []
        wholes = [int(a.numerals["."].whole) for a in self.amounts if a.is_whole]
        least_grouped = min(len(a.digits) - 1 for a in self.amounts if not a.is_whole)
        return [] if len(str(max(wholes, default=0))) >= least_grouped else [n for n in wholes if n > 1]

    def _is_near_whole_numbers(self) -> bool:
        """Whether 1.234 is nearer its neighbours as 1234, as beside 860, than as a fraction, as beside 2."""
        fractions = [float(a.numerals[self._separator].magnitude) for a in self.amounts if not a.is_whole]
        return median(self._whole_numbers) > min(fractions) * math.sqrt(1000)

    @cached_property
    def _may_be_lists(self) -> bool:
        """Whether it reads as well as references: 3, 4,7 and 12,13."""
        pairs = [re.fullmatch(r"([1-9]\d?),([1-9]\d?)", text) for text in self.column.texts if not text.isdecimal()]
        steps = [int(pair[2]) - int(pair[1]) for pair in pairs if pair and pair[2][-1] not in "05"]
        is_ascending = bool(steps) and len(steps) == len(pairs) and min(steps) > 0
        return is_ascending and (len(pairs) < len(self.amounts) or max(steps) == 1)

    def _brackets_are_losses(self) -> bool:
        bracketed = [amount for amount in self.amounts if amount.sign == "()"]
        if any(amount.currency for amount in bracketed):
            return True
        if _NEVER_NEGATIVE_HEADING.search(self.column.heading):
            return False
        if len(bracketed) == len(self.amounts):
            has_cents = all(re.fullmatch(r"[1-9]\d*[.,]\d\d", a.digits) and not a.is_percentage for a in bracketed)
            is_grouped = any(re.match(r"[1-9]\d{0,2}[,' ]\d{3}|.*\.\d{3}[.,]", a.digits) for a in bracketed)
            return is_grouped or (has_cents and "(" not in self.column.heading)
        # A standard error stands under its estimate, in a row with no name.
        unnamed = sum(not e.has_label for e, a in zip(self.column.entries, self.amounts, strict=True) if a.sign == "()")
        return bool(self._currencies) or unnamed < 2 or 2 * unnamed <= len(bracketed)


def number_column(column: Column, locale: str | None) -> NumberColumn | None:
    """Return None unless every entry is an amount, and they are all written one way."""
    amounts = []
    for text in column.texts:
        if len(text) > MAX_VALUE_CHARS or not (amount := parse_amount(text, locale)):
            return None
        amounts.append(amount)
    marks = [
        mark
        for mark in OTHER_MARK
        if all(mark in amount.numerals for amount in amounts)
        and len({amount.numerals[mark].group_mark for amount in amounts} - {""}) <= 1
    ]
    if not amounts or not marks or holds_identifiers(column) or _are_names(amounts):
        return None
    return NumberColumn(column, amounts, marks)


def _are_names(amounts: list[Amount]) -> bool:
    """Such as the age groups 60- and 65+, the resistor R12 or TOP 10. Real amounts have cents or groups."""
    if not all(amount.digits.isdecimal() for amount in amounts):
        trailing = [amount for amount in amounts if amount.has_trailing_sign]
        is_open_ended = all(a.sign == "+" and not re.search(r"[.,]\d\d$", a.digits) for a in trailing)
        return bool(trailing) and is_open_ended
    return any(
        (amount.has_trailing_sign and not amount.currency)
        or amount.currency in _ALSO_WORDS
        or (amount.before[-1:].isalpha() and amount.currency.isupper())
        for amount in amounts
    )
