"""What Babel knows about how the world writes numbers and dates. Babel is imported only when it is asked."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from locale import windows_locale
from typing import TYPE_CHECKING, NamedTuple

from edgetab.errors import EdgetabError

if TYPE_CHECKING:
    from babel import Locale

# Their month names and currency signs are known without being asked for. Each takes about 5 ms to load.
COMMON_LOCALES = (
    "en_US", "en_GB", "de_DE", "fr_FR", "es_ES", "it_IT", "pt_BR", "nl_NL", "sv_SE", "da_DK", "nb_NO", "fi_FI",
    "pl_PL", "cs_CZ", "sk_SK", "sl_SI", "hr_HR", "hu_HU", "ro_RO", "bg_BG", "ru_RU", "uk_UA", "el_GR", "tr_TR",
    "et_EE", "lv_LV", "lt_LT", "id_ID", "ms_MY", "he_IL", "ar_EG", "de_AT", "en_ZA", "es_PE",
)  # fmt: skip
_EVERYDAY_CURRENCY_WORDS = {  # that Babel does not list as symbols
    "Rs", "Fr", "SFr", "TL", "RMB", "Euro", "euro", "euros", "lei", "руб", "грн", "лв", "元", "円", "원", "đ", "บาท",
}  # fmt: skip


class Conventions(NamedTuple):
    """How one locale writes."""

    name: str
    decimal_mark: str  # "." or ","
    date_order: str  # "dmy", "mdy" or "ymd"


class Month(NamedTuple):
    number: int
    is_abbreviated: bool


def parse_locale(locale: str | None) -> Conventions | None:
    """Return those of a locale with a name like "de", "en_GB" or "pt-BR". An unknown one raises an EdgetabError."""
    if locale is None:
        return None
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        found = Locale.parse(str(locale).replace("-", "_"))
    except (ValueError, UnknownLocaleError) as error:
        raise EdgetabError(f"There is no locale {locale!r}. Name one like 'de', 'en_GB' or 'pt-BR'.") from error
    fields = re.findall("[dMy]", re.sub("'.*?'", "", found.date_formats["short"].pattern))
    return Conventions(str(found), get_decimal_symbol(found), "".join(dict.fromkeys(fields)).lower())


def is_currency(word: str, locale: str | None) -> bool:
    """Whether `word` is a sign such as € or US$, a code such as CHF, or an abbreviation such as zł."""
    if signs := [char for char in word if unicodedata.category(char) == "Sc"]:
        return re.fullmatch(r"[A-Z]{0,3}\$|\$[A-Z]{2}", word.replace(signs[0], "$")) is not None
    if (word := word.rstrip(".")) in _EVERYDAY_CURRENCY_WORDS:
        return True
    if re.fullmatch("[A-Z]{3}", word):
        return word in _currency_codes()
    return any(word in _currency_symbols(name) for name in _with_common(locale))


def has_three_decimals(currency: str) -> bool:
    """Whether a currency is divided into thousandths, as the Kuwaiti dinar is."""
    if not currency.isalpha():
        return False
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency) == 3


def month_names(words: set[str], locale: str | None) -> dict[str, Mapping[str, Month]]:
    """The month names of each locale that has all these words. The caller's locale, or else English, wins alone."""
    found = {}
    for name in _with_common(locale):
        if words <= (months := _months(name)).keys():
            if name == locale or name.startswith("en_"):
                return {name: months}
            found[name] = months
    return found


def fold(word: str) -> str:
    """A month's name as `month_names` knows it."""
    return word.casefold().rstrip(".").removeprefix("de ")


@cache
def spreadsheet_tag(locale: str) -> str:
    """What makes a spreadsheet's number format use this locale's marks and month names, or "" if nothing does."""
    codes = [code for code, name in windows_locale.items() if name == locale or name.startswith(f"{locale}_")]
    return f"[$-{min(codes):X}]" if codes else ""


def _with_common(locale: str | None) -> tuple[str, ...]:
    return (locale, *COMMON_LOCALES) if locale else COMMON_LOCALES


def _load(name: str) -> "Locale":
    from babel import Locale

    return Locale.parse(name)


@cache
def _currency_codes() -> frozenset[str]:
    """Of those in use. Many that have lapsed are also common abbreviations."""
    from babel.core import get_global

    histories = get_global("territory_currencies").values()
    return frozenset(code for history in histories for code, _, end, is_tender in history if is_tender and not end)


@cache
def _currency_symbols(name: str) -> frozenset[str]:
    from babel.core import get_global
    from babel.numbers import get_territory_currencies

    locale = _load(name)
    territory = locale.territory or get_global("likely_subtags").get(locale.language, "").rpartition("_")[2]
    symbols = (locale.currency_symbols.get(code, code) for code in get_territory_currencies(territory))
    return frozenset(symbol.rstrip(".\u200f") for symbol in symbols)


@cache
def _months(name: str) -> Mapping[str, Month]:
    meanings = defaultdict(list)
    for context in _load(name).months.values():
        for width in ("wide", "abbreviated"):
            for number, word in context[width].items():
                meanings[fold(word)].append(Month(number, width == "abbreviated"))
                meanings[fold(word)[:3]].append(Month(number, True))  # as programs shorten them
    if name.startswith("en"):
        meanings["sept"].append(Month(9, True))
    return {word: min(months) for word, months in meanings.items() if len({month.number for month in months}) == 1}
