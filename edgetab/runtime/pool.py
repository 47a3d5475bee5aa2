"""A model file loaded on a back end, shared between threads."""

import ctypes
import os
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from edgetab.core.files import reason
from edgetab.core.locks import fork_safe_lock
from edgetab.errors import EdgetabError
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.protocol import Backend, Graph, Session, Tensor


class Sessions:
    """One caller's sessions, one for each graph of a model."""

    def __init__(self, graphs: Mapping[str, Graph], backend_name: str) -> None:
        self._sessions: dict[str, Session] = {name: graph.session() for name, graph in graphs.items()}
        self._backend_name = backend_name

    def run(self, graph: str, **inputs: Tensor) -> Mapping[str, Tensor]:
        try:
            return self._sessions[graph].run(inputs)
        except EdgetabError:
            raise
        except Exception as error:  # each runtime has exception types of its own
            raise EdgetabError(
                f"{self._backend_name} could not run the graph {graph!r}: {reason(error)}. "
                "Check that memory is free, or rebuild the model file."
            ) from error

    def reset(self) -> None:
        for session in self._sessions.values():
            session.reset()


class SessionPool:
    """Gives each caller sessions of its own, and reuses them afterwards."""

    def __init__(self, model: ModelFile, backend: Backend, graph_names: tuple[str, ...]) -> None:
        self.backend = backend
        self._idle: list[Sessions] = []
        self._lock = fork_safe_lock()
        _POOLS.add(self)
        try:
            self._graphs = {name: backend.load(model, name) for name in graph_names}
        except EdgetabError:
            raise
        except Exception as error:
            raise EdgetabError(
                f"{backend.name} could not load this {model.family} model: {reason(error)}. Rebuild the model file."
            ) from error

    @contextmanager
    def acquire(self) -> Iterator[Sessions]:
        """Sessions that saw a failure are dropped, so the next caller inherits nothing from it."""
        with self._lock:
            sessions = self._idle.pop() if self._idle else Sessions(self._graphs, self.backend.name)
        yield sessions
        with self._lock:
            self._idle.append(sessions)


def _after_fork() -> None:
    """A forked child never frees what it inherits: the runtimes would wait for threads that only the parent has."""
    for pool in _POOLS:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(pool))  # a mere reference would be dropped at exit


_POOLS: weakref.WeakSet[SessionPool] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
