"""Chooses a document's pages, and harvests them."""

import hashlib
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pypdfium2 as pdfium
import regex

from edgetab import EdgetabError
from training.harvest.agreement import Jury
from training.harvest.page import HarvestedPage, harvest_page
from training.harvest.pdfs import may_hold_a_grid, page_texts

FONT_PX_RANGE = (13.0, 18.0)
_SMALLEST_FONT_PX = 7  # posters and plans come out smaller
_MISSES_A_PAGE = 2  # how many pages may yield no grid, for each that is wanted, before a document is given up
_LEAST_SCAN_LETTERS = 20


@dataclass(frozen=True)
class Quota:
    """The most pages to take from one document."""

    with_grids: int = sys.maxsize
    by_models: int = 0  # of those whose tables the PDF does not give away
    others: int = sys.maxsize  # for their lines, and as pages without tables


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
        self.name = hashlib.sha256(self.data).hexdigest()[:12]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pdf.close()

    def harvest(
        self, publisher: str, quota: Quota, jury: Jury | None, seen: set[int]
    ) -> Iterator[tuple[str, HarvestedPage]]:
        """Named pages, in a random order that is the same on every run.

        `seen` holds hashes of pages' words. A page that differs from one of those only in its figures is passed over.
        """
        chance = random.Random(self.name)
        with_grids, by_models, others = quota.with_grids, quota.by_models, quota.others
        misses_left = _MISSES_A_PAGE * with_grids
        for index in chance.sample(range(len(self.texts)), len(self.texts)):
            font_px, words = chance.uniform(*FONT_PX_RANGE), regex.sub(r"\P{L}+", "", self.texts[index])
            has_words, wants_grid = len(words) >= _LEAST_SCAN_LETTERS, with_grids > 0 and misses_left > 0
            if (has_words and hash(words) in seen) or not (by_models or (has_words and (wants_grid or others))):
                continue
            page = self._pdf[index]
            try:
                if not (by_models or others or may_hold_a_grid(page)):
                    continue
                harvested = harvest_page(page, publisher, font_px)
            finally:
                page.close()
            label = harvested.label
            misses_left -= not harvested.grids
            if label.font_px < _SMALLEST_FONT_PX:
                continue
            if harvested.grids and with_grids:
                with_grids -= 1
            elif label.tables is None and not harvested.grids and by_models and jury:
                harvested, by_models = jury.label(harvested), by_models - 1
            elif label.lines and others:
                others -= 1
            else:
                by_models *= misses_left > 0
                continue
            seen.add(hash(words))
            yield f"{self.name}-{index + 1}", harvested
