"""Puts a line of Arabic or Hebrew, read from left to right, in the order in which it is typed."""

import re

from edgetab.core.symbols import RIGHT_TO_LEFT

_LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"
# A Latin phrase or a number keeps its own order. Any other character is a piece by itself.
_PIECE = re.compile(rf"[0-9]*[{_LATIN}](?:[{_LATIN}0-9 .,:/@&'-]*[{_LATIN}0-9])?|\d+(?:[.,:/٫٬]\d+)*%?|.", re.S)
_MIRRORED = str.maketrans("()[]{}", ")(][}{")


def logical_order(printed: str) -> str:
    """Text with no right-to-left letter is returned as it is."""
    if not RIGHT_TO_LEFT.search(printed):
        return printed
    text = "".join(reversed(_PIECE.findall(printed)))
    # Some readers name a bracket by its shape, and others by its meaning.
    first_bracket = next((char for char in text if char in "()[]{}"), "(")
    return text.translate(_MIRRORED) if first_bracket in ")]}" else text
