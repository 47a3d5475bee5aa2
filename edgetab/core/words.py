"""Words with their places, from a text layer or the caller's own OCR."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from edgetab.core.results import Word
from edgetab.core.types import Array
from edgetab.core.view import View, bounds

_SLACK_PX = 2


class Words(NamedTuple):
    quads: Array  # N x 4 x 2, clockwise; the first edge is the top of the word as it is read
    texts: list[str]

    def take(self, indices: Iterable[int]) -> "Words":
        chosen = list(indices)
        return Words(self.quads[chosen], [self.texts[n] for n in chosen])

    def plus(self, other: "Words") -> "Words":
        return Words(np.concatenate([self.quads, other.quads]), self.texts + other.texts)

    def seen_in(self, view: View) -> "Words":
        """From the caller's coordinates to the view's pixels."""
        return Words(view.from_caller(self.quads), self.texts)

    def within(self, shape: tuple[int, ...]) -> Array:
        """The indices of the words whose centres lie in a picture of this shape."""
        centres = self.quads.mean(1)
        return np.flatnonzero(((centres > -_SLACK_PX) & (centres < np.add(shape[1::-1], _SLACK_PX))).all(1))

    def with_boxes(self) -> list[Word]:
        """As a result holds them."""
        return list(map(Word, map(tuple, bounds(self.quads).round(2).tolist()), self.texts))

    def directions(self) -> Array:
        """For each word, how many quarter turns anticlockwise would set it upright."""
        x, y = (self.quads[:, 1] - self.quads[:, 0]).T
        return np.asarray(np.round(np.arctan2(y, x) / (np.pi / 2)).astype(int) % 4)

    def quarter_turns(self) -> int:
        """The direction of most of the words."""
        return int(np.bincount(self.directions(), minlength=4).argmax())


class LayerWords(NamedTuple):
    """What a PDF's text layer holds in one part of a page."""

    shown: Words
    hidden: Words  # clipped, covered or invisible, as a scanner's OCR is
    rules: Words  # typed with characters
