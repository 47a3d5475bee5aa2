"""Text recognisers. Each takes line crops and returns a reading for each."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from edgetab.core.line_crops import LineCrop
from edgetab.networks.readers.ctc import Reading

type ReadLines = Callable[[Sequence[LineCrop]], list[Reading]]
type Found = dict[int, Reading]  # by the line's index


class Readers(NamedTuple):
    quick: ReadLines
    thorough: ReadLines
    best: ReadLines  # the one for a table's text


def read_some(read: ReadLines, lines: Sequence[LineCrop], some: Iterable[int]) -> Found:
    """A reader with nothing to read is not called, so it is not loaded."""
    indices = sorted(some)
    return dict(zip(indices, read([lines[n] for n in indices]), strict=True)) if indices else {}
