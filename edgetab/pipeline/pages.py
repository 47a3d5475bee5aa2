"""Takes a document's pages through the pipeline, two at a time where that is faster. A bad page costs only itself."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import batched

from edgetab.errors import EdgetabError, PageError, pages_failed
from edgetab.io.page import Document
from edgetab.networks.registry import Models
from edgetab.pipeline.flow import Options, read_page
from edgetab.runtime.sharing import sharing_pool
from edgetab.table import Table

WORKERS = 2  # more would mostly wait for the GIL and for PDFium
_BATCH_PAGES = 6
_log = logging.getLogger(__name__)

type Outcome = list[Table] | PageError


def read_pages(
    opening: AbstractContextManager[Document],
    models: Models,
    options: Options,
    name: str | None,
    cancelled: Callable[[], bool] | None,
) -> Iterator[Table]:
    failures: list[PageError] = []
    with opening as document:
        attempt = partial(_attempt, document, models, options, name)
        outcomes = _in_batches(attempt, document.numbers, _batch_size(models, may_be_cancelled=cancelled is not None))
        for number in document.numbers:
            if cancelled and cancelled():
                break
            models.load("fasttab")  # being closed is no fault of a page's
            if isinstance(tables := next(outcomes), PageError):
                _log.debug("page %d failed: %s", number, tables)
                if failures:
                    tables.cause = EdgetabError(str(tables))  # a traceback would keep each bad page's pixels
                failures.append(tables)
            else:
                yield from tables
    if failures and document.numbers == [1] and isinstance(failures[0].cause, EdgetabError):
        raise failures[0].cause  # a lone picture has no pages to tell apart
    if failures:
        raise pages_failed(failures, name or "the document") from failures[0].cause


def _batch_size(models: Models, may_be_cancelled: bool) -> int:
    if models.backend.threads < WORKERS or _log.isEnabledFor(logging.DEBUG):  # two pages' logs would be mixed
        return 1
    return WORKERS if may_be_cancelled else _BATCH_PAGES


def _in_batches(attempt: Callable[[int], Outcome], numbers: list[int], size: int) -> Iterator[Outcome]:
    """Nothing runs between batches, when the caller may fork, use PDFium or drop the iterator."""
    for batch in batched(numbers, size):
        if len(batch) == 1:
            yield attempt(batch[0])
        else:
            with sharing_pool(WORKERS) as pool:
                outcomes = list(pool.map(attempt, batch))
            yield from outcomes


def _attempt(document: Document, models: Models, options: Options, name: str | None, number: int) -> Outcome:
    try:
        with document.open_page(number) as page:
            return read_page(page, models, options, name)
    except Exception as error:  # whatever one page does, the others are still wanted
        return PageError(number, error)
