"""Workers that run side by side divide a back end's threads, since each would otherwise wait on the others' helpers."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar

_WORKERS = ContextVar("workers", default=1)


def sharing_pool(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, "edgetab", _WORKERS.set, (workers,))


def own_share(threads: int) -> int:
    """For the thread that asks."""
    return max(threads // _WORKERS.get(), 1)
