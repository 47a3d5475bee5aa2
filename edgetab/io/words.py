"""Checks the words that a caller brings from their own OCR."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from edgetab.core.unicode import well_formed
from edgetab.core.view import corners
from edgetab.core.words import Words
from edgetab.errors import EdgetabError

type WordSource = Iterable[Sequence[Any]]  # (box or quadrilateral, text, anything else)


def parse_words(words: WordSource) -> Words:
    """Blank words, which Tesseract lists for its blocks and lines, are left out. A lone surrogate becomes U+FFFD.

    Raises:
        EdgetabError: if an item is not a box and a string.
    """
    quads, texts = [], []
    if not isinstance(words, Iterable):
        raise EdgetabError(f"words must be a list of (box, text) pairs, not {type(words).__name__}.")
    for word in words:
        try:
            box, text = np.asarray(word[0], float), word[1]
            if box.size not in (4, 8) or not np.isfinite(box).all() or not isinstance(text, str):
                raise ValueError
        except (ValueError, TypeError, LookupError, OverflowError) as error:
            raise EdgetabError(
                f"Cannot use the word {word!r:.80}. Give each as (box, text): (x0, y0, x1, y1) or four (x, y) corners, "
                "then a string."
            ) from error
        text = well_formed(text)  # no file can hold half a character
        if text.strip():
            quads.append(box.reshape(4, 2) if box.size == 8 else corners(box.reshape(1, 4))[0])
            texts.append(text.strip())
    return Words(np.reshape(quads, (-1, 4, 2)), texts)
