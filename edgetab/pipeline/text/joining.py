"""Puts a cell's lines and words together as a person would type them."""

import re
from collections.abc import Iterable

_UNSPACED = re.compile("[\u2e80-\u303f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]")  # Chinese and Japanese


def join_words(words: Iterable[str]) -> str:
    text = ""
    for word in words:
        text += word if not text or (_UNSPACED.match(text[-1]) and _UNSPACED.match(word)) else f" {word}"
    return text


def join_lines(lines: Iterable[str]) -> str:
    """No space comes after a hyphen that ends a line, or at a break in Chinese or Japanese."""
    text = ""
    for line in filter(None, lines):
        is_hyphenated = len(text) > 1 and text[-1] in "-–/" and text[-2].isalnum() and line[0].isalnum()
        is_glued = not text or is_hyphenated or _UNSPACED.match(text[-1]) or _UNSPACED.match(line)
        text += line if is_glued else f" {line}"
    return text
