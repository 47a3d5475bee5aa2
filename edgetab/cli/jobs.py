"""Reads one file for the command, and spreads many files over the cores."""

import argparse
import io
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import cv2

from edgetab.cli.naming import OVERLAY
from edgetab.cli.options import open_recognizer
from edgetab.core.batch import in_order
from edgetab.core.files import write_atomically
from edgetab.errors import EdgetabError
from edgetab.formats import save
from edgetab.formats.overlay import draw
from edgetab.pipeline.join import join_pages
from edgetab.recognizer import Recognizer
from edgetab.runtime import usable_cores
from edgetab.table import Table

FILES_PER_PROCESS = 12  # fewer do not repay starting one


@dataclass(frozen=True)
class Job:
    source: Path
    stem: Path  # of its overlays
    result: Path | None  # None hands the tables back instead


@dataclass(frozen=True)
class Outcome:
    count: int = 0
    tables: list[Table] = field(default_factory=list)
    error: str | None = None


class Reader:
    def __init__(self, args: argparse.Namespace, recognizer: Recognizer) -> None:
        self._args, self._recognizer = args, recognizer

    def __call__(self, job: Job) -> Outcome:
        args = self._args
        try:
            tables = list(join_pages(self._tables(job)) if args.join else self._tables(job))
            if job.result is not None:
                save(tables, job.result, repeat=args.repeat)
        except EdgetabError as error:
            return Outcome(error=str(error) if job.source.name in str(error) else f"{job.source}: {error}")
        except Exception as error:  # whatever one file does, the others' results are still wanted
            return Outcome(error=f"{job.source}: unexpected {error!r}. Please report this file.")
        return Outcome(len(tables), [] if job.result else tables)

    def _tables(self, job: Job) -> Iterator[Table]:
        args, text = self._args, not self._args.no_text
        if args.crop:
            found = iter([table] if (table := self._recognizer.run(job.source, text=text)).cells else [])
        else:
            found = self._recognizer.extract(
                job.source, pages=args.pages, password=args.password, text=text, text_layer=not args.ocr
            )
        for page, group in groupby(found, lambda table: table.page):
            tables = list(group)
            if args.overlay:
                draw(tables).save(buffer := io.BytesIO(), "PNG", compress_level=3)
                write_atomically(f"{job.stem}{f'.page{page}' * (page > 1)}{OVERLAY}", buffer.getvalue())
            for table in tables:
                table.backdrop = None  # or a long document's pages would all stay in memory
                yield table


def run_jobs(jobs: Sequence[Job], args: argparse.Namespace) -> Iterator[Outcome]:
    """Half the work is Python, so a process for each core does better than one process with many threads."""
    cores = min(args.threads or usable_cores(), usable_cores())
    processes = 1 if args.verbose else min(cores, len(jobs) // FILES_PER_PROCESS)  # several would mix their logs
    recognizer = open_recognizer(args, cores if processes < 2 else 1)
    if processes < 2 or recognizer.backend == "tensorrt":
        cv2.setNumThreads(cores)
        yield from map(Reader(args, recognizer), jobs)
        return
    recognizer.close()  # it has shown that the options are sound, and still pickles
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker, (args, recognizer))
    try:
        yield from in_order(pool, _work, jobs, ahead=8 * processes)
    except BrokenProcessPool as error:
        raise EdgetabError("A worker process died, perhaps for lack of memory. Go on with --resume.") from error


_reader: Reader


def _start_worker(args: argparse.Namespace, recognizer: Recognizer) -> None:
    global _reader
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    cv2.setNumThreads(1)
    threading.Thread(target=_follow_parent, daemon=True).start()
    _reader = Reader(args, recognizer)


def _follow_parent() -> None:
    """A worker would otherwise outlive a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(job: Job) -> Outcome:
    return _reader(job)
