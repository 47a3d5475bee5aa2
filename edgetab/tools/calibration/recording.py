"""A back end that notes what each graph is fed, which is what calibration and conversion checks need."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from edgetab.core.types import Array
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.protocol import Backend, Graph, Session, Tensor

type Feeds = list[dict[str, Array]]


class Recorder:
    """Wraps a back end. Only the graphs named in `wanted`, as (family, graph), are recorded."""

    def __init__(self, backend: Backend, wanted: set[tuple[str, str]]) -> None:
        self.name, self.description, self.compiles_per_shape = (
            backend.name,
            backend.description,
            backend.compiles_per_shape,
        )
        self.threads = 1  # so that feeds come in order
        self.feeds: dict[str, Feeds] = defaultdict(list)
        self._backend, self._wanted = backend, wanted

    def load(self, model: ModelFile, graph: str) -> Graph:
        loaded = self._backend.load(model, graph)
        return _Graph(loaded, self.feeds[graph]) if (model.family, graph) in self._wanted else loaded


class _Graph:
    def __init__(self, graph: Graph, feeds: Feeds) -> None:
        self._graph, self._feeds = graph, feeds

    def session(self) -> Session:
        return _Session(self._graph.session(), self._feeds)


class _Session:
    def __init__(self, session: Session, feeds: Feeds) -> None:
        self._session, self._feeds = session, feeds

    def run(self, inputs: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        self._feeds.append({name: np.array(value) for name, value in inputs.items()})
        return self._session.run(inputs)

    def reset(self) -> None:
        self._session.reset()
