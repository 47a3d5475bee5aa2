"""Calls PDFium for many objects or letters at once, and holds the lock that every call needs."""

import ctypes
import os
import threading
from collections import deque
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from pypdfium2 import raw

from edgetab.core.types import Array

LOCK = threading.RLock()  # PDFium is not thread-safe, even across documents
if hasattr(os, "register_at_fork"):
    # A fork waits for the call in progress, so that the child inherits neither a held lock nor half-made state.
    os.register_at_fork(before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release)


def address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def results(name: str, *arguments: Iterable[int]) -> Array:
    """What a function returns for each set of arguments. Handles go in and come out as addresses, and null as 0."""
    return np.array([result or 0 for result in map(_untyped(name), *arguments)], np.int64)


def outputs(name: str, dtype: type, shape: tuple[int, int], *arguments: Iterable[int]) -> Array:
    """What a function writes through its last arguments, with a row for each call. They may be one struct."""
    function = _untyped(name)
    found: Array = np.zeros(shape, dtype)
    start, step, pointers = found.ctypes.data, shape[1] * found.itemsize, len(function.argtypes) - len(arguments)
    columns = (range(start + n * found.itemsize, start + found.nbytes, step) for n in range(pointers))
    deque(map(function, *arguments, *columns), maxlen=0)
    return found


@cache
def _untyped(name: str) -> Any:
    """The function with addresses for pointers, since making a pointer object costs more than most calls do."""
    function = getattr(raw, name)
    types = (function.restype, *function.argtypes)
    return ctypes.PYFUNCTYPE(*(ctypes.c_void_p if hasattr(kind, "contents") else kind for kind in types))(
        address(function)
    )
