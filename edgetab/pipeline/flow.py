"""The whole way from a page to its tables."""

import logging
from dataclasses import dataclass, field
from functools import partial

from edgetab.core.heap import trim_now_and_then
from edgetab.core.words import Words
from edgetab.io.page import Page
from edgetab.networks.registry import Models
from edgetab.pipeline.assemble import assemble
from edgetab.pipeline.bands import Band, area_with, find_bands
from edgetab.pipeline.context import with_context
from edgetab.pipeline.detect import detect, given_region
from edgetab.pipeline.guides import Guides, with_columns
from edgetab.pipeline.patches.false_positives import is_false_positive
from edgetab.pipeline.recognize import recognize
from edgetab.pipeline.records import CellTexts, Prediction, Region
from edgetab.pipeline.rectify.search import rectify
from edgetab.pipeline.rescan import Outcome, with_scanned
from edgetab.pipeline.review import review
from edgetab.pipeline.surroundings import measure
from edgetab.pipeline.text.sources import read_text
from edgetab.pipeline.title_rows import without_title_rows
from edgetab.table import Table

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    text: bool = True
    is_one_table: bool = False  # the picture is a table, and need not be searched for any
    words: Words | None = None  # the caller's own OCR
    guides: Guides = field(default_factory=Guides)


def read_page(page: Page, models: Models, options: Options, source: str | None) -> list[Table]:
    """`source` is the name of its file."""
    trim_now_and_then()
    _log.debug("reading page %d of %s", page.number, source or "the input")
    find = partial(_find, models=models, options=options)
    read = partial(_read, models=models, options=options, source=source)
    outcomes = [read(region, page) for region in find(page)]
    if page.render_finely and any(isinstance(outcome, Region) for outcome in outcomes):
        scan = page.render_finely()
        return list(with_scanned(outcomes, find(scan), scan, read))
    return [outcome for outcome in outcomes if isinstance(outcome, Table)]


def _find(page: Page, models: Models, options: Options) -> list[Region]:
    if options.is_one_table:
        return [Region(page.view, is_given=True)]
    if options.guides.region:
        return [given_region(page, options.guides.region)]
    return detect(page, models.detector, models.fasttab.margin_ems)


def _read(region: Region, page: Page, models: Models, options: Options, source: str | None) -> Outcome:
    prediction = rectify(region, models.fasttab, models.readers)
    if prediction is None or is_false_positive(prediction, region):
        return None
    prediction = recognize(prediction, page, region, models.tablemaster)
    if columns := options.guides.columns:
        prediction = with_columns(prediction, columns)
    texts, bands = _read_text(prediction, region, page, models, options)
    if texts and region.outline is not None and (inner := without_title_rows(prediction, region, texts)):
        prediction, region = inner
        texts, bands = _read_text(prediction, region, page, models, options)
    if texts is None:
        _log.debug("the text layer does not hold %s: reading it again as a scan", region)
        return region
    texts = with_context(texts, bands, prediction.crop.font_px, models.readers)
    table = assemble(prediction, texts, page, source)
    table.surroundings = None if options.is_one_table else measure(table, page)
    return review(table, prediction, texts, page, region)


def _read_text(
    prediction: Prediction, region: Region, page: Page, models: Models, options: Options
) -> tuple[CellTexts | None, list[Band]]:
    bands = find_bands(prediction, page, region) if options.text else []
    texts = read_text(prediction, page, models.readers, options.words, options.text, area_with(prediction, bands))
    return texts, bands
