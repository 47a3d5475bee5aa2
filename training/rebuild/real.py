"""Goes round the real sources, a file at a time, so that a partial result is already varied."""

import logging
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import regex

from training.harvest.agreement import Jury
from training.harvest.documents import Document, UnreadablePdf
from training.harvest.exclusion import Reserved
from training.harvest.pdfs import find_pdfs
from training.rebuild import tucd
from training.rebuild.privacy import lists_people
from training.rebuild.source import Source
from training.rebuild.store import Store

logger = logging.getLogger(__name__)

type Steps = Iterator[str]  # deals with one file at each step, and says what became of it


@dataclass
class Job:
    steps: Steps
    weight: float
    seconds: float = 0.0  # of CPU time that it has had


def take_turns(jobs: list[Job], seconds: float) -> list[Job]:
    """Shares `seconds` of CPU time among the jobs, by their weights. Returns those that have not ended."""
    jobs, deadline = list(jobs), time.process_time() + seconds
    while jobs and (start := time.process_time()) < deadline:
        job = min(jobs, key=lambda job: job.seconds / job.weight)
        if (outcome := next(job.steps, None)) is None:
            jobs.remove(job)
        else:
            job.seconds += (cost := time.process_time() - start)
            logger.info("%s (%.2f s)", outcome, cost)
    return jobs


def tucd_steps(folder: Path, store: Store) -> Steps:
    for xml in _shuffled(sorted((folder / "cell_xml").glob("*.xml"))):
        if not store.is_done(key := f"tucd/{xml.name}"):
            with store.working_on(key):
                try:
                    page = tucd.import_table(xml, folder / "images" / f"{xml.stem}.jpg")
                except (ElementTree.ParseError, ValueError) as error:
                    logger.warning("Cannot read %s: %s", xml, error)
                    page = None
                if page:
                    store.add("tucd", page.label.publisher in tucd.HELD_OUT, xml.stem, page)
            yield f"{key}: {'1 table' if page else 'left out'}"


class PdfSteps:
    """The steps for one source."""

    def __init__(self, source: Source, store: Store, reserved: Reserved, jury: Jury | None) -> None:
        self._source, self._store, self._reserved, self._jury = source, store, reserved, jury
        self._seen: set[int] = set()

    def over(self, folder: Path) -> Steps:
        source, store = self._source, self._store
        for path in _shuffled(find_pdfs(folder)):
            key = f"{source.repository}/{path.relative_to(folder).as_posix()}"
            if store.is_done(key) or not regex.search(source.paths, key):
                continue
            if self._total(store.pages) >= source.pages:
                return
            if (publisher := source.publisher(key, [])) and store.pages[publisher] >= source.pages_a_publisher:
                continue
            with store.working_on(key):
                try:
                    with Document(path) as document:
                        outcome = self._take(document, key)
                except UnreadablePdf as error:
                    logger.warning("%s", error)
                    outcome = "unreadable"
            yield f"{key}: {outcome}"

    def _total(self, counts: dict[str, int]) -> int:
        prefix = self._source.publisher_prefix
        return sum(count for publisher, count in counts.items() if publisher.startswith(prefix))

    def _take(self, document: Document, key: str) -> str:
        source, store, quota = self._source, self._store, self._source.quota
        if self._reserved.holds(document.data, document.texts):
            return "left out, as a copy of an excluded document"
        if lists_people(document.texts):
            return "left out, as it may list people"
        if (publisher := source.publisher(key, document.texts)) is None:
            return "left out, as its publisher is unknown"
        # Model-labelled pages are spread over the run, and not all taken from its first files.
        progress = (self._total(store.pages) + 1) / source.pages
        if self._total(store.model_pages) >= source.model_pages * min(1, 0.2 + 2 * progress):
            quota = replace(quota, by_models=0)
        n_pages = n_tables = 0
        pages = document.harvest(publisher, quota, self._jury, self._seen)
        while store.pages[publisher] < source.pages_a_publisher and (named := next(pages, None)):
            name, page = named
            label = replace(page.label, kind=source.kind, language=source.language)
            store.add(source.name, source.is_held_out(publisher), name, replace(page, label=label))
            n_pages, n_tables = n_pages + 1, n_tables + len(page.grids)
        return f"{n_pages} pages, {n_tables} tables"


def _shuffled(paths: list[Path]) -> list[Path]:
    return random.Random(0).sample(paths, len(paths))
