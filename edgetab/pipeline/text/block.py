"""Reads running text from the picture."""

import numpy as np

from edgetab.core.types import Array
from edgetab.core.view import View, corners
from edgetab.core.words import Words
from edgetab.networks.readers import Readers
from edgetab.pipeline.text.lines import cut_block_lines


class Block:
    """Running text in a band of a page. It is skimmed by the quick reader, and read well only where that is asked."""

    def __init__(self, view: View, box: Array, font_px: float, readers: Readers) -> None:
        """`box`, and the words, are in the pixels of `view`."""
        x0, y0, x1, y1 = box.round().clip(0).astype(int).tolist()
        self._lines, self._read = cut_block_lines(view.pixels[y0:y1, x0:x1], font_px), readers.best
        self._texts = [reading.text for reading in readers.quick(self._lines)]
        self._is_skimmed = np.ones(len(self._lines), bool)
        self.boxes = np.reshape([line.box for line in self._lines], (-1, 4)) + np.array([x0, y0, x0, y0])

    @property
    def words(self) -> Words:
        """One for each line."""
        return Words(corners(self.boxes), self._texts).take(n for n, text in enumerate(self._texts) if text)

    def read_well(self, is_wanted: Array) -> bool:
        """Whether any of those lines had only been skimmed."""
        if not (new := np.flatnonzero(is_wanted & self._is_skimmed).tolist()):
            return False
        for n, reading in zip(new, self._read([self._lines[n] for n in new]), strict=True):
            self._texts[n], self._is_skimmed[n] = reading.text, False
        return True
