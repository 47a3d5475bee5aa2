"""The whole way from a document to its tables."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from edgetab.core.heap import trim_now_and_then
from edgetab.core.words import Words
from edgetab.io.page import Page
from edgetab.networks.registry import Models
from edgetab.pipeline.assemble import assemble
from edgetab.pipeline.detect import detect
from edgetab.pipeline.patches.false_positives import is_false_positive
from edgetab.pipeline.patches.symbol_columns import join_symbol_columns
from edgetab.pipeline.recognize import recognize
from edgetab.pipeline.records import Region
from edgetab.pipeline.rectify.search import rectify
from edgetab.pipeline.review import review
from edgetab.pipeline.text.sources import read_text
from edgetab.table import Table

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
        tables: list[Table] = []
        for region in regions:
            prediction = rectified(region)
            if prediction is None or is_false_positive(prediction, region):
                continue
            prediction = recognize(prediction, page, region, models.tablemaster)
            texts = read_text(prediction, page, models.readers, options.words, options.text)
            if texts is None:
                _log.debug("the text layer is not valid: reading the page again as a scan")
                tables = list(read_document([page.as_scan()], models, options, source))
                break
            prediction, texts = join_symbol_columns(prediction, texts)
            table = assemble(prediction, texts, page, source)
            tables.append(review(table, prediction.structure, texts))
        yield from tables
