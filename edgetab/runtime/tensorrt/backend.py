"""The TensorRT back end. It runs engine files, and builds engines from ONNX models on first use."""

import threading
import weakref
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from edgetab.errors import EdgetabError
from edgetab.runtime.modelfile import ModelFile, ShapeRange
from edgetab.runtime.protocol import Backend, Graph, Session, Tensor, state_pairs
from edgetab.runtime.tensorrt.building import target
from edgetab.runtime.tensorrt.cache import KernelCache, cached_engine
from edgetab.runtime.tensorrt.cuda import Driver, current
from edgetab.runtime.tensorrt.library import Library, load_library
from edgetab.runtime.tensorrt.memory import Arena, Buffer, DeviceTensor

REBUILD = "Rebuild it here, with `edgetab build-engine` or `python export/build_trt.py`."
RUNS_BEFORE_CAPTURE = 3  # a CUDA graph pays only for a shape that keeps coming
MOST_CUDA_GRAPHS, MOST_COUNTED = 64, 4096

type _Bindings = tuple[tuple[str, int, tuple[int, ...] | None], ...]  # each tensor's name, address and, if fed, shape


def create(threads: int) -> Backend:
    return _Backend(library := load_library(), library.driver())


class _Backend:
    name = "tensorrt"
    threads = 1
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
    """An engine and its main context. All its contexts share one scratch buffer, so `lock` lets one run at a time."""

    def __init__(self, library: Library, driver: Driver, plan: bytes, shapes: dict[str, ShapeRange]) -> None:
        trt, self.library, self.driver, self.lock = library.api, library, driver, threading.Lock()
        self._runtime = trt.Runtime(library.logger)
        self._engine = engine = self._runtime.deserialize_cuda_engine(plan)
        if engine is None:
            raise library.failure("load this engine", REBUILD)
        if library.is_rtx:  # that edition captures CUDA graphs itself, once its kernels have settled
            self._settings = engine.create_runtime_config()
            self._settings.cuda_graph_strategy = trt.CudaGraphStrategy.WHOLE_GRAPH_CAPTURE
            weakref.finalize(self, KernelCache(self._settings, plan, driver).save)  # or at exit
        else:
            self._settings = trt.ExecutionContextAllocationStrategy.USER_MANAGED
            self._scratch = Buffer(Arena(driver), np.uint8, (max(engine.device_memory_size_v2, 1),))
        self.context = self.create_context()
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

    def create_context(self) -> Any:
        if (context := self._engine.create_execution_context(self._settings)) is None:
            raise self.library.failure("start this engine", REBUILD)
        if not self.library.is_rtx:
            context.set_device_memory(self._scratch.address, self._scratch.size)
        return context


class _Session:
    """Buffers and a stream. Each state has two buffers, which take turns as its input and its output."""

    def __init__(self, graph: _Graph) -> None:
        self._graph, self._arena = graph, Arena(graph.driver)
        self._buffers: dict[str, Buffer] = {}
        self._runs = Counter[_Bindings]()
        self._replays: dict[_Bindings, Callable[[], object] | None] = {}
        self._captured_contexts: list[Any] = []
        self.reset()

    def run(self, inputs: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        graph, context = self._graph, self._graph.context
        with current(graph.driver), graph.lock:
            fed = [(name, *self._place(name, value)) for name, value in inputs.items()]
            kept = (*graph.outputs, *graph.states, *graph.states.values())
            self._launch((*fed, *((name, self._buffer(name).address, None) for name in kept)))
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

    def _launch(self, bindings: _Bindings) -> None:
        """A CUDA graph holds its shapes and addresses, so it is replayed only for the very same `bindings`."""
        if replay := self._replays.get(bindings):
            replay()
        elif self._is_worth_capturing(bindings):
            self._capture(bindings)
        else:
            self._execute(self._graph.context, bindings)

    def _is_worth_capturing(self, bindings: _Bindings) -> bool:
        if self._graph.library.is_rtx or bindings in self._replays or len(self._replays) >= MOST_CUDA_GRAPHS:
            return False
        if len(self._runs) >= MOST_COUNTED:
            self._runs.clear()
        self._runs[bindings] += 1
        return self._runs[bindings] >= RUNS_BEFORE_CAPTURE

    def _capture(self, bindings: _Bindings) -> None:
        """Runs once, then records the run. A CUDA graph depends on its context's state, so it gets one of its own."""
        context, stream = self._graph.create_context(), self._arena.stream
        for name, _, shape in bindings:
            if shape is not None:
                context.set_input_shape(name, shape)
        self._execute(context, bindings)
        self._captured_contexts.append(context)
        captured = self._graph.driver.capture(stream, lambda: context.execute_async_v3(stream))
        self._replays[bindings] = self._arena.own(captured) if captured else None

    def _execute(self, context: Any, bindings: _Bindings) -> None:
        for name, address, _ in bindings:
            context.set_tensor_address(name, address)
        if not context.execute_async_v3(self._arena.stream):
            raise self._graph.library.failure("run this engine", "Check that the GPU has free memory.")
