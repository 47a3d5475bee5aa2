"""Estimates how wide text is, so that a table can be given as many columns as the page has room for."""

import re
from collections.abc import Iterable
from unicodedata import east_asian_width

_LETTER_EMS = 0.53
_PADDING_EMS = 1.0
_UNBROKEN_EMS = 7


def text_ems(text: str) -> float:
    if text.isascii():
        return _LETTER_EMS * len(text)
    return sum(1 if east_asian_width(char) in "WF" else _LETTER_EMS for char in text)


def is_figure(text: str) -> bool:
    """An amount, a date, a code or the like, which is not wrapped."""
    return 0 < len(text) < 24 and 3 * sum(map(str.isdigit, text)) >= len(text)


def narrowest_ems(texts: Iterable[str]) -> float:
    """Of a column, below which it would look cramped."""
    return _PADDING_EMS + max(map(_narrowest, texts), default=0)


def widest_ems(texts: Iterable[str]) -> float:
    """Of a column in which nothing wraps."""
    return _PADDING_EMS + max((text_ems(line) for text in texts for line in text.split("\n")), default=0)


def _narrowest(text: str) -> float:
    whole = text_ems(text)
    if whole <= _UNBROKEN_EMS or is_figure(text):
        return whole
    longest_word = max(map(len, re.findall(r"[!-ӿ]+", text)), default=0)
    return max(_UNBROKEN_EMS, _LETTER_EMS * longest_word, min(whole / 4, 14))
