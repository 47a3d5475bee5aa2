"""Turns Ctrl-C into a request to stop after the page in hand."""

import ctypes
import multiprocessing
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Interrupt:
    """Called, it says whether Ctrl-C was pressed. It takes no lock, since a signal handler sets it."""

    def __init__(self) -> None:
        self._flag = ctypes.c_bool()

    def __call__(self) -> bool:
        return self._flag.value

    def share(self) -> None:
        """Let the processes that are started with this object see it too."""
        own, self._flag = self._flag, multiprocessing.get_context("spawn").RawValue(ctypes.c_bool)
        if own.value:
            self._flag.value = True

    @contextmanager
    def listening(self) -> Iterator[None]:
        """A second Ctrl-C raises KeyboardInterrupt as usual."""
        is_default = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if not is_default or threading.current_thread() is not threading.main_thread():
            yield
            return
        signal.signal(signal.SIGINT, self._handle)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _handle(self, *_: object) -> None:
        if self():
            raise KeyboardInterrupt
        self._flag.value = True
