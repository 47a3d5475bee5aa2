"""The command's standard output."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from edgetab.core.files import explained


def show(data: bytes) -> None:
    """Print UTF-8, whatever the console's code page could not hold.

    Raises:
        BrokenPipeError: if the reader has seen enough.
        EdgetabError: for any other failure, such as a full disk.
    """
    if sys.stdout is not None:
        with _guarded():
            sys.stdout.flush()
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()


def show_line(text: str) -> None:
    """As `show`, for a line of text."""
    show(f"{text}{os.linesep}".encode(errors="replace"))


@contextmanager
def _guarded() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
        if isinstance(error, BrokenPipeError):
            raise
        with explained("write", "to standard output", "Check where it leads"):
            raise
