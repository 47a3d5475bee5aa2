"""Invents a page's text in one language: words, sentences, names, amounts and dates."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from string import ascii_uppercase, digits

from babel import Locale, dates, numbers
from faker import Faker
from faker.config import AVAILABLE_LOCALES

from training.typeset.chance import Dice
from training.typeset.languages import Language
from training.typeset.vocabulary import BUSINESS_WORDS, LINKS, TERMS, UNITS

_NATIVE_DIGITS = {"Arabic": ("٠١٢٣٤٥٦٧٨٩", 0.3), "Devanagari": ("०१२३४५६७८९", 0.12), "Thai": ("๐๑๒๓๔๕๖๗๘๙", 0.1)}
_STOPS = {"Hans": "，。", "Hant": "，。", "Japanese": "、。", "Arabic": "،.", "Devanagari": ",।", "Thai": "  "}
_FIRST_CONTENT_WORD = 40  # the words before it in a list are mostly articles and prepositions


def tidy(text: str) -> str:
    """In NFC, with ordinary spaces and nothing invisible."""
    if not text.isascii() or not text.isprintable():
        text = re.sub(r"[^\S\n]", " ", unicodedata.normalize("NFC", text))
        text = "".join(char for char in text if char == "\n" or unicodedata.category(char)[0] != "C")
    return text.strip()


class Wording:
    def __init__(self, dice: Dice, language: Language, word_lists: Path | None) -> None:
        self.dice, self.language = dice, language
        name = dice.choice(language.locales)
        self.locale, self._faker = _locale(name), _faker(name)
        self._faker.seed_instance(dice.getrandbits(32))
        self._words = _words(language, word_lists)
        self._currency = numbers.get_territory_currencies(name[-2:], date(2024, 1, 1))[0]
        if dice.chance(0.12):
            self._currency = dice.one("USD", "EUR", "EUR", "GBP", "JPY", "CHF", "INR", "KRW")
        self.currency_sign = tidy(numbers.get_currency_symbol(self._currency, self.locale))
        native, probability = _NATIVE_DIGITS.get(language.script, (digits, 0))
        self._digits = str.maketrans(digits, native if dice.chance(probability) else digits)
        self._has_arabic_marks = language.script == "Arabic" and self._in_digits("0") != "0" and dice.chance(0.5)
        self._comma, self._stop = tuple(_STOPS.get(language.script, ",."))

    def word(self, first: int = _FIRST_CONTENT_WORD) -> str:
        if self.language.code == "en" and self.dice.chance(0.5):
            return self.dice.choice(BUSINESS_WORDS)
        first = min(first, len(self._words) // 100 + 1)
        word = self._words[self.dice.count(first, len(self._words)) - 1]
        # Lists from the web are full of English, and it is the accents that a reader has to learn.
        if word.isascii() and self.dice.chance({"en": 0, "vi": 0.75}.get(self.language.code, 0.4)):
            return self.word(first)
        return word

    def phrase(self, most_words: int = 3, least_words: int = 1) -> str:
        count = self.dice.randint(least_words, max(least_words, most_words))
        words = [self._inner_word() if 0 < n < count - 1 else self.word() for n in range(count)]
        text = self.language.space.join(words)
        return tidy(text[0].upper() + text[1:])

    def sentence(self, most_words: int = 22) -> str:
        dice, clauses = self.dice, [self.phrase(most_words * 2 // 3, 3)]
        if dice.chance(0.45):
            clauses.append(
                self.language.space.join(self._inner_word() for _ in range(dice.randint(2, most_words // 2)))
            )
        joint = dice.one(*[self._comma] * 6, "；" if self._comma == "，" else ";", ":") + self.language.space
        return tidy(joint.join(clauses) + self._stop)

    def paragraph(self, most_sentences: int = 6) -> str:
        joint = "" if self._stop == "。" else " "
        return joint.join(self.sentence() for _ in range(self.dice.randint(1, most_sentences)))

    def term(self, kind: str) -> str:
        """What documents call such a thing. Only English has real terms."""
        return self.dice.choice(TERMS[kind].split("|")) if self.language.code == "en" else self.phrase(2)

    def fake(self, kind: str) -> str:
        """An invented "name", "company", "city", "address", "street_address", "phone_number", "safe_email" or "job"."""
        text = tidy(self._faker.format(kind))
        is_half_english = self.language.is_right_to_left and not text.isascii() and re.search("[a-z]", text)
        return self.phrase(3) if is_half_english else text

    def country(self) -> str:
        return tidy(self.dice.choice(_countries(self.locale)))

    def number(self, value: float, places: int = 0, grouped: bool = True) -> str:
        whole = self.locale.decimal_formats[None].pattern.partition(".")[0] if grouped else "0"
        text = self._in_digits(numbers.format_decimal(value, whole + ("." + "0" * places) * (places > 0), self.locale))
        return text.replace(",", "٬").replace(".", "٫") if self._has_arabic_marks else text

    def money(self, value: float) -> str:
        return self._in_digits(numbers.format_currency(value, self._currency, locale=self.locale))

    def date_writer(self) -> Callable[[], str]:
        """Writes rising dates in one format."""
        dice, day = self.dice, date(1995, 1, 1) + timedelta(self.dice.randrange(12_000))
        form = dice.one("short", "short", "medium", "medium", "medium", "long", "yyyy-MM-dd", "dd/MM/yyyy", "dd MMM",
                        "dd.MM.yyyy", "dd-MMM-yy", "MM/dd")  # fmt: skip

        def write() -> str:
            nonlocal day
            day += timedelta(dice.count(1, 20) - 1)
            return self._in_digits(dates.format_date(day, form, self.locale))

        return write

    def code_writer(self) -> Callable[[], str]:
        dice = self.dice
        prefix = "".join(dice.choices(ascii_uppercase, k=dice.randint(0, 3)))
        form = prefix + dice.one("-", "", "", "/", " ") * bool(prefix) + dice.one(
            "####", "######", "###-##", "??###", "#########", "##.###", "?#?#?#", "####/##", "###?", "#### ####"
        )  # fmt: skip
        alphabets = {"#": digits, "?": ascii_uppercase}
        return lambda: "".join(dice.choice(alphabets.get(char, char)) for char in form)

    def calendar_names(self, unit: str) -> list[str]:
        """Of the "days" or the "months"."""
        names = getattr(self.locale, unit)["format"][self.dice.one("wide", "abbreviated")]
        return [tidy(names[key]) for key in sorted(names)]

    def _inner_word(self) -> str:
        dice = self.dice
        if self.language.code == "en" and dice.chance(0.3):
            return dice.choice(LINKS)
        if dice.chance(0.93):
            return self.word(first=1)
        brackets = "（）" if self._stop == "。" else "()"
        return dice.one(
            lambda: self.number(dice.count(1, 5000)),
            lambda: str(dice.randint(1980, 2035)),
            lambda: f"{self.number(dice.uniform(0, 99), 1)}{dice.one('%', ' ' + dice.choice(UNITS))}",
            lambda: self.word().join(brackets),
            lambda: self.word().join(dice.one("“”", '""', "‘’", "「」" if self._stop == "。" else "«»", "[]")),
            lambda: self.word() + dice.one("-", "/", " & ", " – ", "’" if self.language.script == "Latin" else "·")
            + self.word(),
            lambda: "".join(dice.choices(ascii_uppercase, k=dice.randint(2, 4))),
        )()  # fmt: skip

    def _in_digits(self, text: str) -> str:
        return tidy(text).translate(self._digits)


_locale = cache(Locale.parse)


@cache
def _faker(locale: str) -> Faker:
    return Faker(locale if locale in AVAILABLE_LOCALES else "en_US", use_weighting=False)


@cache
def _countries(locale: Locale) -> list[str]:
    return sorted(locale.territories.values())


@cache
def _words(language: Language, folder: Path | None) -> list[str]:
    """Without a word list, the names of countries, languages and currencies give real words in every script."""
    if folder and (path := folder / f"{language.code}.txt").exists():
        return path.read_text(encoding="utf-8").split()
    locale = _locale(language.locales[0])
    names = " ".join([*locale.territories.values(), *locale.languages.values(), *locale.currencies.values()])
    words = sorted(set(re.split(r"[\s(),（）\d–-]+", tidy(names))) - {""})
    Dice(0).shuffle(words)
    return words
