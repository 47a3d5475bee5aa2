"""One page of any document, and the choice of pages."""

import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from edgetab.core.imaging import to_grey
from edgetab.core.results import Backdrop
from edgetab.core.types import Box, Pixels
from edgetab.core.view import View
from edgetab.core.words import LayerWords, Words
from edgetab.errors import EdgetabError

MAX_PAGES = 20_000
type PageChoice = int | str | Iterable[int] | None


@dataclass(frozen=True)
class Page:
    number: int
    pixels: Pixels
    scale: float = 1.0  # pixels for each of the caller's units
    read_words: Callable[[], Words] | None = None  # of a born-digital page, shown or not, in the caller's units
    render_finely: Callable[[], "Page"] | None = None  # for OCR, if these pixels are too coarse for it
    read_layer: Callable[[Box], LayerWords] | None = None  # a PDF's text layer within a box; a scan may have one too
    font_px: float | None = None  # of most of the text, where a text layer tells

    @cached_property
    def view(self) -> View:
        """The page in grey, in an array of its own."""
        return View.of(to_grey(self.pixels), self.scale)

    @property
    def backdrop(self) -> Backdrop:
        return Backdrop(self.view.pixels, self.scale)


class Document(NamedTuple):
    """Threads may each open a page. Its text layer can be read until it is closed."""

    numbers: list[int]
    open_page: Callable[[int], AbstractContextManager[Page]]  # a damaged or oversized one raises an EdgetabError


def choose_pages(choice: PageChoice, count: int, name: str) -> list[int]:
    """Page numbers, counted from 1. A string is like "1,3-5,9-"."""
    if count > MAX_PAGES:
        raise EdgetabError(f"{name} has {count:,} pages, past the limit of {MAX_PAGES:,}. Split it.")
    if choice is None:
        return list(range(1, count + 1))
    ranges = (
        _parse(choice, count)
        if isinstance(choice, str)
        else ((n, n) for n in (choice if isinstance(choice, Iterable) else [choice]))
    )
    numbers: set[int] = set()
    for first, last in ranges:
        if not hasattr(first, "__index__"):
            raise EdgetabError(f'A list of pages holds whole numbers, not {first!r}. A string is like "1,3-5".')
        if not 1 <= first <= last <= count:
            asked = first if first == last or first > count else f"{first}-{last}"
            raise EdgetabError(f"{name} has no page {asked}. Its pages run from 1 to {count}.")
        numbers.update(range(first, last + 1))
    return sorted(numbers)


def _parse(choice: str, count: int) -> Iterable[tuple[int, int]]:
    for part in choice.split(","):
        if not (match := re.fullmatch(r"\s*(\d{1,9})\s*(?:([-–])\s*(\d{0,9})\s*)?", part)):
            raise EdgetabError(f"Cannot understand the pages {choice!r}. Write them like 1,3-5,9-")
        yield int(match[1]), int(match[3] or count) if match[2] else int(match[1])
