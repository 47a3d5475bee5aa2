"""The TensorRT back end. It runs engine files, and builds engines from ONNX models on first use."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from edgetab.errors import EdgetabError
from edgetab.runtime.modelfile import ModelFile, ShapeRange
from edgetab.runtime.protocol import Backend, Graph, Session, Tensor, state_pairs
from edgetab.runtime.tensorrt.building import target
from edgetab.runtime.tensorrt.cache import cached_engine
from edgetab.runtime.tensorrt.cuda import Driver, current, open_driver
from edgetab.runtime.tensorrt.library import Library, load_library
from edgetab.runtime.tensorrt.memory import Arena, Buffer, DeviceTensor

REBUILD = "Rebuild it here, with `edgetab build-engine` or `python export/build_trt.py`."
RUNS_BEFORE_CAPTURE = 3  # a CUDA graph pays only for a shape that keeps coming
MOST_CUDA_GRAPHS, MOST_COUNTED = 64, 4096


def create(threads: int) -> Backend:
    return _Backend(load_library(), open_driver())


class _Backend:
    name = "tensorrt"
    compiles_per_shape = True

    def __init__(self, library: Library, driver: Driver) -> None:
        self._library, self._driver = library, driver
        self.description = f"{library.name} on {driver.gpu}"

    def load(self, model: ModelFile, graph: str) -> Graph:
        engine = model if model.runtime == "tensorrt" else cached_engine(model)
        built_for, here = engine.source["tensorrt"], target(self._library)
        # A plan runs on any GPU of the compute capability that it was built on, which ends each GPU's name.
        if any(built_for[key].rpartition("(")[2] != here[key].rpartition("(")[2] for key in here):
            described = (f"{side['library']} on {side['gpu']} ({side['platform']})" for side in (built_for, here))
            raise EdgetabError("This engine was built with {}, and this is {}. ".format(*described) + REBUILD)
        with current(self._driver):
            return _Graph(self._library, self._driver, engine.graphs[graph]["plan"], engine.shapes[graph])


class _Graph:
    """An engine and its one context, which serves one thread at a time."""

    def __init__(self, library: Library, driver: Driver, plan: bytes, shapes: dict[str, ShapeRange]) -> None:
        trt, self.library, self.driver, self.lock = library.api, library, driver, threading.Lock()
        self._runtime = trt.Runtime(library.logger)
        self._engine = engine = self._runtime.deserialize_cuda_engine(plan)
        if engine is None:
            raise library.failure("load this engine", REBUILD)
        self.context = self._create_context()
        names = [engine.get_tensor_name(n) for n in range(engine.num_io_tensors)]
        self.states = state_pairs(names)
        self.outputs = [
            n for n in names if engine.get_tensor_mode(n) == trt.TensorIOMode.OUTPUT and n not in self.states.values()
        ]
        self.dtypes = {name: trt.nptype(engine.get_tensor_dtype(name)) for name in names}
        for name, (_, _, most) in shapes.items():
            self.set_shape(name, tuple(most))
        self.largest = {name: tuple(self.context.get_tensor_shape(name)) for name in names}

    def session(self) -> Session:
        with current(self.driver):
            return _Session(self)

    def set_shape(self, name: str, shape: tuple[int, ...]) -> None:
        if not self.context.set_input_shape(name, shape):
            raise self.library.failure(f"take {name} of shape {shape}", "Rebuild the engine with a larger --max-size.")

    def _create_context(self) -> Any:
        arguments = []
        if self.library.is_rtx:  # that edition captures CUDA graphs itself, once its kernels have settled
            self._config = self._engine.create_runtime_config()
            self._config.cuda_graph_strategy = self.library.api.CudaGraphStrategy.WHOLE_GRAPH_CAPTURE
            arguments.append(self._config)
        if (context := self._engine.create_execution_context(*arguments)) is None:
            raise self.library.failure("start this engine", REBUILD)
        return context


class _Session:
    """Buffers and a stream. Each state has two buffers, which take turns as its input and its output."""

    def __init__(self, graph: _Graph) -> None:
        self._graph, self._arena = graph, Arena(graph.driver)
        self._buffers: dict[str, Buffer] = {}
        self._runs = Counter[object]()
        self._replays: dict[object, Callable[[], object] | None] = {}
        self.reset()

    def run(self, inputs: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        graph, context = self._graph, self._graph.context
        with current(graph.driver), graph.lock:
            bindings = {name: self._place(name, value) for name, value in inputs.items()}
            for name in (*graph.outputs, *graph.states, *graph.states.values()):
                bindings[name] = self._buffer(name).address, None
            for name, (address, _) in bindings.items():
                context.set_tensor_address(name, address)
            self._launch(tuple(bindings.items()))
            graph.driver.wait(self._arena.stream)  # before another thread, or another graph's stream, goes on
            outputs = {
                name: DeviceTensor(self._buffers[name], tuple(context.get_tensor_shape(name))) for name in graph.outputs
            }
        for before, after in graph.states.items():
            self._buffers[before], self._buffers[after] = self._buffers[after], self._buffers[before]
        return outputs

    def reset(self) -> None:
        with current(self._graph.driver):
            for buffer in map(self._buffer, self._graph.states):
                self._graph.driver.zero(buffer.address, buffer.size, self._arena.stream)

    def _buffer(self, name: str) -> Buffer:
        if name not in self._buffers:
            self._buffers[name] = Buffer(self._arena, self._graph.dtypes[name], self._graph.largest[name])
        return self._buffers[name]

    def _place(self, name: str, value: Tensor) -> tuple[int, tuple[int, ...] | None]:
        shape = value.shape if isinstance(value, DeviceTensor) else np.shape(value)
        self._graph.set_shape(name, shape)  # first, since it refuses what would not fit the buffer
        if isinstance(value, DeviceTensor):
            return value.buffer.address, shape
        self._buffer(name).upload(np.asarray(value))
        return self._buffers[name].address, shape

    def _launch(self, key: object) -> None:
        """A CUDA graph holds its shapes and addresses, so it is replayed only for the very same `key`."""
        graph, stream = self._graph, self._arena.stream
        if replay := self._replays.get(key):
            replay()
            return
        if not graph.context.execute_async_v3(stream):
            raise graph.library.failure("run this engine", "Check that the GPU has free memory.")
        if graph.library.is_rtx or key in self._replays or len(self._replays) >= MOST_CUDA_GRAPHS:
            return
        if len(self._runs) >= MOST_COUNTED:
            self._runs.clear()
        self._runs[key] += 1
        if self._runs[key] >= RUNS_BEFORE_CAPTURE:
            captured = graph.driver.capture(stream, lambda: graph.context.execute_async_v3(stream))
            self._replays[key] = self._arena.own(captured) if captured else None
