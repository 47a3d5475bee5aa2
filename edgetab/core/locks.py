"""Locks that a forked child finds open, since the thread that held them stays with the parent."""

import os
import threading
import weakref
from _thread import LockType

_LOCKS: weakref.WeakSet[LockType] = weakref.WeakSet()


def fork_safe_lock() -> LockType:
    _LOCKS.add(lock := threading.Lock())
    return lock


def _open_all() -> None:
    for lock in _LOCKS:
        if lock.locked():
            lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_open_all)
