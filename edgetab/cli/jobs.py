"""Spreads the command's files over the cores."""

import argparse
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import takewhile

import cv2

from edgetab.cli.interrupt import Interrupt
from edgetab.cli.options import open_recognizer
from edgetab.cli.output import Output
from edgetab.cli.reader import Job, Outcome, Reader
from edgetab.core.batch import in_order
from edgetab.errors import EdgetabError
from edgetab.runtime import usable_cores

FILES_PER_PROCESS = 12  # fewer do not repay starting one
_MOST_ON_WINDOWS = 61  # processes that a pool can wait for


def run_jobs(jobs: Sequence[Job], args: argparse.Namespace, output: Output, interrupt: Interrupt) -> Iterator[Outcome]:
    """Each job's outcome, in order. They end early after an `interrupt`.

    Raises:
        EdgetabError: if the models cannot be loaded, or a process dies.
    """
    cores = min(args.threads or usable_cores(), usable_cores())
    processes = 1 if args.verbose else process_count(cores, len(jobs))  # several would mix their logs
    reader = Reader(args, open_recognizer(args, cores if processes < 2 else 1), output, interrupt)
    wanted = takewhile(lambda _: not interrupt(), jobs)
    if processes < 2 or reader.recognizer.backend == "tensorrt":
        cv2.setNumThreads(cores)
        yield from map(reader, wanted)
        return
    reader.recognizer.close()  # it has shown that the options are sound, and still pickles
    context = multiprocessing.get_context("spawn")
    output.lock = context.Lock()
    interrupt.share()
    try:
        pool = ProcessPoolExecutor(processes, context, _start_worker, (reader,))
        yield from in_order(pool, _work, wanted, ahead=8 * processes)
    except BrokenProcessPool as error:
        if not interrupt():  # Ctrl-C ends a worker that is still starting
            raise EdgetabError("A worker process died, perhaps for lack of memory. Go on with --resume.") from error


def process_count(cores: int, files: int) -> int:
    """Half the work is Python, so a process for each core does better than one process with many threads."""
    return min(cores, files // FILES_PER_PROCESS, _MOST_ON_WINDOWS if sys.platform == "win32" else cores)


_reader: Reader


def _start_worker(reader: Reader) -> None:
    global _reader
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    cv2.setNumThreads(1)
    threading.Thread(target=_follow_parent, daemon=True).start()
    _reader = reader


def _follow_parent() -> None:
    """A worker would otherwise outlive a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(job: Job) -> Outcome:
    return _reader(job)
