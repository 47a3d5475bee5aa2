"""Hands freed memory back to the system. glibc would keep all that the largest picture so far has needed."""

import ctypes
import sys
from itertools import count

PICTURES_PER_TRIM = 100  # a trim, and touching the pages again, takes a few milliseconds
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
_pictures = count(1)


def trim_now_and_then() -> None:
    if _trim and next(_pictures) % PICTURES_PER_TRIM == 0:
        _trim(0)
