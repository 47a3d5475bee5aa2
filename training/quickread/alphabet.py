"""What QuickRead can say. Anything else is UNKNOWN, which hands the line to PP-OCR."""

from edgetab.core.symbols import SUPERSCRIPTS, UNKNOWN

_SYMBOLS = "–—±×°·•≤≥≈†‡§¶€£¥®√✓↑↓→αβγδκλμχσΔ"
ALPHABET = ["", UNKNOWN, *map(chr, range(0x20, 0x7F)), *_SYMBOLS, *SUPERSCRIPTS.values()]  # 0 is CTC's blank
_INDEX = {char: index for index, char in enumerate(ALPHABET)}

# Characters that print cannot tell apart share a class.
LOOKALIKES = str.maketrans("−‐‑‒‘’′“”″∗µ∆º∼✔⋅∙\u2009", "–--–'''\"\"\"*μΔ°~✓·· ")


def encode(text: str) -> list[int]:
    return [_INDEX.get(char, _INDEX[UNKNOWN]) for char in text.translate(LOOKALIKES)]
