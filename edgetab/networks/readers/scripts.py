"""Latin, Greek and Cyrillic share shapes. The readers give one letter for each shape, and its word picks the script."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

LATIN, GREEK, CYRILLIC = "Latin", "Greek", "Cyrillic"
# Each script's own letters, and the readers' names for their shapes.
_TWINS = {
    LATIN: ("", ""),
    GREEK: ("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧΪΫοό", "ABEZHIKMNOPTYXÏŸoó"),
    CYRILLIC: ("АВЕКМНОРСТХЅІЈЁЇаеорсухѕіјёїГПФ", "ABEKMHOPCTXSIJËÏaeopcyxsijëïΓΠΦ"),
}
TO_SHAPES = str.maketrans(*map("".join, zip(*_TWINS.values(), strict=True)))
_FROM_SHAPES = {script: str.maketrans(shapes, letters) for script, (letters, shapes) in _TWINS.items()}
_GREEK, _CYRILLIC = "\u0386-\u03ce", "\u0400-\u04ff"
_SPELLINGS = {
    GREEK: re.compile(f"[{_GREEK}{_TWINS[GREEK][1]}]+"),
    CYRILLIC: re.compile(f"[{_CYRILLIC}{_TWINS[CYRILLIC][1]}]+"),
}
_IS_TELLING = re.compile(f"[{_GREEK}{_CYRILLIC}]")
_WORD = re.compile(f"[A-Za-zÀ-ÖØ-öø-ɏẠ-ỹ{_GREEK}{_CYRILLIC}]+")
_ROMAN_NUMERAL = re.compile("[IX]+")
_MOST_SYMBOLS = 2  # different Greek letters in a Latin word, as in μM and TNFα
_LEAST_WORD_LETTERS = 3  # fewer may be a symbol or a code


def in_their_scripts(lines: Sequence[str]) -> list[str]:
    """A word that could be in several scripts follows the rest of its line, or else the other lines."""
    if not any(map(_IS_TELLING.search, lines)):
        return list(lines)
    votes = [_votes(line) for line in lines]
    overall = sum(votes, Counter[str]())
    return [_respelt(line, own, overall) for line, own in zip(lines, votes, strict=True)]


def _votes(line: str) -> Counter[str]:
    choices = (_scripts(word) for word in _WORD.findall(line) if len(word) >= _LEAST_WORD_LETTERS)
    return Counter(scripts[0] for scripts in choices if len(scripts) == 1)


def _respelt(line: str, own: Counter[str], overall: Counter[str]) -> str:
    def respelt(match: re.Match[str]) -> str:
        if _ROMAN_NUMERAL.fullmatch(word := match[0]):
            return word
        is_code = word.isascii() and word.isupper() and len(word) <= _LEAST_WORD_LETTERS  # such as A4, OK or HP
        script = max(_scripts(word), key=lambda script: (own[script], 0 if is_code else overall[script]))
        return word.translate(_FROM_SHAPES[script])

    return _WORD.sub(respelt, line)


@lru_cache(4096)
def _scripts(word: str) -> list[str]:
    """Those that could spell it or, if it was misread, the most of it."""
    counts = {script: len("".join(spelling.findall(word))) for script, spelling in _SPELLINGS.items()}
    foreign = _IS_TELLING.findall(word)
    has_only_symbols = len(set(foreign)) <= _MOST_SYMBOLS and max(foreign, default="") < "\u0400"
    counts = {LATIN: len(word) - (0 if has_only_symbols else len(foreign))} | counts
    return [script for script, count in counts.items() if count == max(counts.values())]
