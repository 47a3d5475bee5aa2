"""Runs slow work on one background thread, and hands each result to the UI thread."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from PySide6 import QtCore

import edgetab

_log = logging.getLogger(__name__)


class Worker(QtCore.QObject):
    _finished = QtCore.Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._pool = ThreadPoolExecutor(1)
        self._is_closed = False
        self._finished.connect(self._deliver, QtCore.Qt.ConnectionType.QueuedConnection)

    def submit[T](self, work: Callable[[], T], done: Callable[[T], object], failed: Callable[[str], object]) -> None:
        def report(job: Future[T]) -> None:
            if (error := job.exception()) is None:
                self._finished.emit(partial(done, job.result()))
            else:
                self._finished.emit(partial(failed, explain(error)))

        self._pool.submit(work).add_done_callback(report)

    def close(self) -> None:
        """Waits for what was submitted, which may be a save."""
        self._is_closed = True
        self._pool.shutdown()

    def _deliver(self, callback: Callable[[], object]) -> None:
        if not self._is_closed:
            callback()


def explain(error: BaseException) -> str:
    if isinstance(error, edgetab.EdgetabError):
        return str(error)
    _log.error("background work failed", exc_info=error)
    return f"Something went wrong: {error!r}."
