"""The whole way from a document to its tables."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from edgetab.core.heap import trim_now_and_then
from edgetab.core.types import Box
from edgetab.core.words import Words
from edgetab.io.page import Page
from edgetab.networks.registry import Models
from edgetab.pipeline.assemble import assemble
from edgetab.pipeline.detect import detect
from edgetab.pipeline.patches.false_positives import is_false_positive
from edgetab.pipeline.patches.symbol_columns import join_symbol_columns
from edgetab.pipeline.recognize import recognize
from edgetab.pipeline.records import Rectify, Region
from edgetab.pipeline.rectify.search import rectify
from edgetab.pipeline.review import review
from edgetab.pipeline.text.sources import area_of, read_text
from edgetab.table import Table

type _Outcome = Table | Region | None  # a region comes back if it needs OCR, on a finer rendering
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    text: bool = True
    is_one_table: bool = False  # the picture is a table, and need not be searched for any
    words: Words | None = None  # the caller's own OCR


def read_document(pages: Iterable[Page], models: Models, options: Options, source: str | None) -> Iterator[Table]:
    """`pages` come from `io.documents.open_document`, and `source` is their file's name."""
    for page in pages:
        trim_now_and_then()
        _log.debug("reading page %d of %s", page.number, source or "the input")
        # Cached, since `detect` rectifies some regions to choose between them.
        rectified = cache(partial(rectify, fasttab=models.fasttab, readers=models.readers))
        if options.is_one_table:
            regions = [Region(page.view, is_given=True)]
        else:
            regions = detect(page, models.detector, rectified)
        read = partial(_read, rectified=rectified, models=models, options=options, source=source)
        outcomes = [read(region, page) for region in regions]
        tables = [outcome for outcome in outcomes if isinstance(outcome, Table)]
        if page.render_finely and any(isinstance(outcome, Region) for outcome in outcomes):
            scan = page.render_finely()
            found = detect(scan, models.detector, rectified)
            tables = list(_with_scanned(outcomes, found, scan, read))
        yield from tables


def _read(
    region: Region, page: Page, rectified: Rectify, models: Models, options: Options, source: str | None
) -> _Outcome:
    prediction = rectified(region)
    if prediction is None or is_false_positive(prediction, region):
        return None
    prediction = recognize(prediction, page, region, models.tablemaster)
    texts = read_text(prediction, page, models.readers, options.words, options.text)
    if texts is None:
        _log.debug("the text layer does not hold %s: reading it again as a scan", region)
        return region
    prediction, texts = join_symbol_columns(prediction, texts)
    return review(assemble(prediction, texts, page, source), prediction.structure, texts)


def _with_scanned(
    outcomes: list[_Outcome], found: list[Region], scan: Page, read: Callable[[Region, Page], _Outcome]
) -> Iterator[Table]:
    """The tables already read and, for each region that needs OCR, those `found` at its place in the finer `scan`."""
    done = [outcome.bbox for outcome in outcomes if isinstance(outcome, Table)]
    unused = list(found)
    for outcome in outcomes:
        if isinstance(outcome, Table):
            yield outcome
        elif outcome is not None:
            area = area_of(outcome.view)
            regions = [region for region in unused if _coincide(area_of(region.view), area)]
            if any(_coincide(area_of(region.view), box) for region in regions for box in done):  # fused with another
                regions = [Region(scan.view.crop(*(round(edge * scan.scale) for edge in area)), outcome.is_certain)]
            unused = [region for region in unused if region not in regions]
            yield from (table for region in regions if isinstance(table := read(region, scan), Table))


def _coincide(a: Box, b: Box) -> bool:
    """Whether either box holds the other's centre."""
    return any(
        all(outer[n] < (inner[n] + inner[n + 2]) / 2 < outer[n + 2] for n in (0, 1))
        for outer, inner in ((a, b), (b, a))
    )
