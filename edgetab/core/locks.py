"""Locks that a forked child finds open, since the thread that held them stays with the parent."""

import os
import threading
import weakref
from _thread import LockType

import cv2

_LOCKS: weakref.WeakSet[LockType] = weakref.WeakSet()
_opencv_threads: list[int] = []  # for each fork in progress


def fork_safe_lock() -> LockType:
    _LOCKS.add(lock := threading.Lock())
    return lock


def _open_all() -> None:
    for lock in _LOCKS:
        if lock.locked():
            lock.release()


def _stop_opencv_threads() -> None:
    """One that is just going to sleep holds a lock of OpenCV's own, on which the child would wait for ever."""
    _opencv_threads.append(cv2.getNumThreads())
    cv2.setNumThreads(1)


def _allow_opencv_threads() -> None:
    cv2.setNumThreads(_opencv_threads.pop())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_stop_opencv_threads, after_in_parent=_allow_opencv_threads, after_in_child=_allow_opencv_threads
    )
    os.register_at_fork(after_in_child=_open_all)
