"""Reads one file for the command, and saves what came of it."""

import argparse
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from edgetab import formats
from edgetab.cli.interrupt import Interrupt
from edgetab.cli.output import Origin, Output, file_sha256
from edgetab.errors import EdgetabError
from edgetab.formats.checks import doubts
from edgetab.formats.locales import parse_locale
from edgetab.formats.overlay import draw
from edgetab.formats.values import AMBIGUITY_KINDS, all_warnings
from edgetab.io.images import OVERLAY
from edgetab.pipeline.join import join_pages
from edgetab.pipeline.join.stacking import stack
from edgetab.recognizer import Recognizer
from edgetab.table import Table

# The options that change a result.
_READING = ("model", "ocr_model", "detector", "no_text", "pages", "ocr", "crop", "region", "columns")
_OPTIONS = (*_READING, "join", "stack", "repeat", "locale", "no_escape_formulas", "overlay")


@dataclass(frozen=True)
class Job:
    source: Path
    stem: Path  # of its overlays
    result: Path | None  # None hands the tables back instead


@dataclass
class Outcome:
    tables: list[Table] = field(default_factory=list)  # those that are not saved yet
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    was_stopped: bool = False
    n_tables: int = 0
    to_review: list[str] = field(default_factory=list)  # a line for each table that needs it


@dataclass(frozen=True)
class Reader:
    """Called with a job, it returns the outcome, and raises nothing for a bad file."""

    args: argparse.Namespace
    recognizer: Recognizer
    output: Output
    interrupt: Interrupt

    def __call__(self, job: Job) -> Outcome:
        if self.interrupt():
            return Outcome(was_stopped=True)
        outcome = Outcome()
        with _reported(job, outcome):
            if job.result is None:
                self._read(job, outcome)
                return outcome
            options = {name: value for name in _OPTIONS if (value := getattr(self.args, name))}
            origin = Origin(str(job.source.absolute()), file_sha256(job.source), json.dumps(options))
            if not (self.args.resume and self.output.is_done(job.result, origin)):
                self.output.check(job.result)
                self._read(job, outcome)
                if self.args.stack and outcome.tables:
                    stack_tables(outcome)
                outcome.notes += save(outcome, job.result, self.args, self.output, origin)
        outcome.tables = []
        return outcome

    def _read(self, job: Job, outcome: Outcome) -> None:
        page: list[Table] = []
        with _reported(job, outcome):
            for table in self._tables(job, outcome):
                if page and page[0].page != table.page:
                    self._finish_page(page, job, outcome)
                    page = []
                page.append(table)
        if page:
            self._finish_page(page, job, outcome)
        if self.args.join:
            outcome.tables = list(join_pages(outcome.tables))
        outcome.n_tables = len(outcome.tables)
        for name, table in _named(outcome.tables):
            if kinds := dict.fromkeys(warning.kind.replace("_", " ") for warning in doubts(table)):
                outcome.to_review.append(f"{name}: {', '.join(kinds)}")
        if not (outcome.tables or outcome.errors or outcome.was_stopped):
            outcome.notes.append(f"found no table in {job.source}")

    def _tables(self, job: Job, outcome: Outcome) -> Iterator[Table]:
        def cancelled() -> bool:
            outcome.was_stopped = self.interrupt()
            return outcome.was_stopped

        args, text = self.args, not self.args.no_text
        if args.crop:
            return iter([table] if (table := self.recognizer.run(job.source, text=text)).cells else [])
        return self.recognizer.extract(
            job.source,
            pages=args.pages,
            password=args.password,
            text=text,
            text_layer=not args.ocr,
            region=args.region,
            columns=args.columns,
            cancelled=cancelled,
        )

    def _finish_page(self, tables: list[Table], job: Job, outcome: Outcome) -> None:
        if self.args.overlay:
            with _reported(job, outcome):
                draw(tables).save(buffer := io.BytesIO(), "PNG", compress_level=3)
                page = f".page{tables[0].page}" * (tables[0].page > 1)
                self.output.write(Path(f"{job.stem}{page}{OVERLAY}"), buffer.getvalue())
        for table in tables:
            table.backdrop = None  # or a long document's pages would all stay in memory
        outcome.tables += tables


def stack_tables(outcome: Outcome) -> list[str]:
    """Make one table of an outcome's. If they differ they stay apart, and the error is added to it and returned."""
    try:
        outcome.tables = [stack(outcome.tables)]
    except EdgetabError as error:
        outcome.errors.append(f"{error} The tables were written apart.")
        return outcome.errors[-1:]
    return []


def encode(tables: Sequence[Table], args: argparse.Namespace) -> bytes:
    """The tables in the format that the command was asked for."""
    return formats.encode(
        tables, args.format, args.repeat, locale=args.locale, escape_formulas=not args.no_escape_formulas
    )


def save(
    outcome: Outcome, path: Path, args: argparse.Namespace, output: Output, origin: Origin | None = None
) -> list[str]:
    """Write an outcome's tables, unless that would trade an older result for a failure or a fragment.

    Returns:
        Notes for the user.

    Raises:
        EdgetabError: if the file may not be replaced, or cannot be written.
    """
    is_finished = not (outcome.errors or outcome.was_stopped)
    if not (is_finished or outcome.tables):
        return []
    if outcome.was_stopped and output.holds_finished_work(path):
        return [f"stopped early, so {path} keeps what it held before"]
    data = encode(outcome.tables, args)
    notes = [note] if origin and (note := output.set_aside(path, origin)) else []
    output.write(path, data, origin, is_finished)
    if args.format == "xlsx":  # the only format that converts values
        notes += _ambiguities(outcome.tables, args.locale)
    if outcome.was_stopped:
        notes.append(f"stopped early, so {path} holds only the pages read so far")
    return notes


def _ambiguities(tables: Sequence[Table], locale: str | None) -> Iterator[str]:
    conventions = parse_locale(locale)
    for name, table in _named(tables):
        for warning in all_warnings(table, conventions):
            if warning.kind in AMBIGUITY_KINDS:
                yield f"{name}: {warning.message}"


def _named(tables: Sequence[Table]) -> Iterator[tuple[str, Table]]:
    for (source, page), group in groupby(tables, lambda table: (table.source, table.page)):
        for number, table in enumerate(group, 1):
            yield f"{source}, page {page}, table {number}", table


@contextmanager
def _reported(job: Job, outcome: Outcome) -> Iterator[None]:
    try:
        yield
    except EdgetabError as error:
        outcome.errors.append(str(error) if job.source.name in str(error) else f"{job.source}: {error}")
    except Exception as error:  # whatever one file does, the others' results are still wanted
        outcome.errors.append(f"{job.source}: unexpected {error!r}. Please report this file.")
