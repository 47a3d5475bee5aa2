"""Opens documents and reads them, a page to a job, so that showing a page or saving never waits for more than one."""

from collections.abc import Callable
from functools import partial

from PySide6 import QtCore

import edgetab
from edgetab.core.types import Box

from .document import Document
from .worker import Worker


class Reading(QtCore.QObject):
    found = QtCore.Signal(object)  # a page's tables
    drawn = QtCore.Signal(object)  # a region's tables
    failed = QtCore.Signal(str)
    progressed = QtCore.Signal()

    def __init__(self, worker: Worker, recognizer: Callable[[], edgetab.Recognizer]) -> None:
        super().__init__()
        self._worker, self._recognizer = worker, recognizer
        self._jobs: set[object] = set()  # those whose results are still wanted
        self.pages_read = 0
        self.n_failed_pages = 0

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def reset(self, pages_read: int = 0) -> None:
        self._jobs.clear()
        self.pages_read, self.n_failed_pages = pages_read, 0

    def cancel(self) -> None:
        """The page in hand runs to its end unseen, since a network cannot be interrupted."""
        self._jobs.clear()
        self.progressed.emit()

    def read_on(self, document: Document) -> None:
        page = self.pages_read + 1

        def done(tables: list[edgetab.Table]) -> None:
            self.pages_read = page
            self.found.emit(tables)  # first, so that showing this page does not wait for the next
            self.read_on(document)

        def failed(message: str) -> None:
            self.n_failed_pages += 1
            done([])
            self.failed.emit(message)

        if page <= document.n_pages:
            self.start(lambda: document.read(self._recognizer(), page), done, failed)

    def read_region(self, document: Document, page: int, region: Box) -> None:
        self.start(lambda: document.read(self._recognizer(), page, region), self.drawn.emit, self.failed.emit)

    def start[T](self, work: Callable[[], T], done: Callable[[T], object], failed: Callable[[str], object]) -> None:
        """As `Worker.submit`, but it can be cancelled."""
        self._jobs.add(job := object())
        self._worker.submit(work, partial(self._finish, job, done), partial(self._finish, job, failed))
        self.progressed.emit()

    def _finish[T](self, job: object, callback: Callable[[T], object], outcome: T) -> None:
        if job in self._jobs:
            self._jobs.remove(job)
            callback(outcome)
            self.progressed.emit()
