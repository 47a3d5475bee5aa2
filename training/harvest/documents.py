"""Chooses a document's pages, and harvests them."""

import hashlib
import random
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pypdfium2 as pdfium

from edgetab import EdgetabError
from training.harvest.agreement import Jury, needs_models
from training.harvest.page import HarvestedPage, harvest_page
from training.harvest.pdfs import may_hold_a_grid, page_texts

FONT_PX_RANGE = (13.0, 18.0)
_SMALLEST_FONT_PX = 7  # posters and plans come out smaller
_MISSES_A_PAGE = 3  # pages looked at in vain, for each that is wanted, before the search ends
_LEAST_LETTERS = 20  # a page with fewer is a scan, or blank


@dataclass(frozen=True)
class Quota:
    """The most pages to take from one document."""

    with_grids: int = sys.maxsize
    by_models: int = 0  # of those whose tables the PDF does not give away
    others: int = sys.maxsize  # for their lines, and as pages without tables
    leftovers: int = 0  # more of those, from among the pages that were tried for a grid anyway


class UnreadablePdf(EdgetabError):
    """Costs only that file."""


class Document:
    def __init__(self, path: Path) -> None:
        try:
            self.data = path.read_bytes()
            self._pdf: Any = pdfium.PdfDocument(self.data)
            self.texts = page_texts(self._pdf)
        except OSError as error:
            raise UnreadablePdf(f"Cannot read {path}: {error.strerror}.") from error
        except pdfium.PdfiumError as error:
            is_locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
            state = "locked. Save a copy with no password" if is_locked else "damaged. Save or fetch it again"
            raise UnreadablePdf(f"Cannot read {path}: it is {state}.") from error
        self._path = path
        self.name = hashlib.sha256(self.data).hexdigest()[:12]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pdf.close()

    def harvest(
        self, publisher: str, quota: Quota, jury: Jury | None = None, seen: set[int] | None = None
    ) -> Iterator[tuple[str, HarvestedPage]]:
        """Named pages, in a random order that is the same on every run.

        `seen` gathers hashes of pages' words. A page that differs from one of those only in its figures is passed over.
        """
        try:
            yield from self._harvest(publisher, quota, jury, seen)
        except (pdfium.PdfiumError, ValueError) as error:
            raise UnreadablePdf(f"Cannot read all of {self._path}: a page is damaged ({error}).") from error

    def _harvest(
        self, publisher: str, quota: Quota, jury: Jury | None, seen: set[int] | None
    ) -> Iterator[tuple[str, HarvestedPage]]:
        chance, left = random.Random(self.name), replace(quota, by_models=quota.by_models if jury else 0)
        n_misses = 0
        for index in chance.sample(range(len(self.texts)), len(self.texts)):
            font_px, words = chance.uniform(*FONT_PX_RANGE), "".join(filter(str.isalpha, self.texts[index]))
            has_words = len(words) >= _LEAST_LETTERS
            if has_words and seen is not None and hash(words) in seen:
                continue
            wants_any = (left.by_models and n_misses < _MISSES_A_PAGE * quota.by_models) or (left.others and has_words)
            wants_grid = has_words and left.with_grids and n_misses < _MISSES_A_PAGE + quota.with_grids
            if not (wants_any or wants_grid):
                continue
            with closing(self._pdf[index]) as page:
                if not (wants_any or may_hold_a_grid(page)):
                    continue
                harvested = harvest_page(page, publisher, font_px)
            n_misses += not harvested.grids
            if kind := _kind_wanted(harvested, left):
                left = replace(left, **{kind: getattr(left, kind) - 1})
                if seen is not None:
                    seen.add(hash(words))
                yield f"{self.name}-{index + 1}", jury.label(harvested) if jury and kind == "by_models" else harvested


def _kind_wanted(page: HarvestedPage, left: Quota) -> str | None:
    """The first field of the quota that the page can be counted against."""
    label = page.label
    fits = {
        "with_grids": page.grids,
        "by_models": needs_models(page),
        "others": label.lines,
        "leftovers": label.lines,
    }
    is_legible = label.font_px >= _SMALLEST_FONT_PX
    return next((kind for kind, fit in fits.items() if is_legible and fit and getattr(left, kind)), None)
