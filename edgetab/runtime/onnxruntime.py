"""The ONNX Runtime back end."""

from collections.abc import Mapping

import numpy as np
import onnxruntime as ort

from edgetab.core.locks import fork_safe_lock
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.protocol import Backend, Graph, Session, Tensor, state_pairs
from edgetab.runtime.sharing import own_share


def create(threads: int) -> Backend:
    ort.disable_telemetry_events()  # for Windows builds, which ignore the environment variable
    return _Backend(threads)


def _options(threads: int) -> ort.SessionOptions:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads  # given a count, it pins no thread
    options.log_severity_level = 4  # failures arrive as exceptions
    options.enable_cpu_mem_arena = False  # it would keep the memory of the largest table for ever
    options.enable_mem_pattern = False  # it keeps a plan for every shape that it meets
    options.add_session_config_entry("session.force_spinning_stop", "1")  # use no CPU between runs
    options.add_session_config_entry("session.dynamic_block_base", "4")  # threads that finish early take more work
    return options


def _open(graph: bytes, options: ort.SessionOptions) -> ort.InferenceSession:
    return ort.InferenceSession(graph, options, ["CPUExecutionProvider"], enable_fallback=0)


class _Backend:
    name = "onnxruntime"
    description = f"ONNX Runtime {ort.__version__}"
    compiles_per_shape = False

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def load(self, model: ModelFile, graph: str) -> Graph:
        return _Graph(model.graphs[graph]["onnx"], self.threads)


class _Graph:
    """ONNX Runtime fixes a graph's threads as it loads, so it is loaded again for workers that share them."""

    def __init__(self, onnx: bytes, threads: int) -> None:
        whole = _open(onnx, _options(threads))
        self._threads, self._loaded, self._lock = threads, {threads: whole}, fork_safe_lock()
        self._pairs = state_pairs([port.name for port in whole.get_inputs()])
        self._onnx = onnx if threads > 1 and not self._pairs else b""
        self.outputs = [port.name for port in whole.get_outputs()]

    def session(self) -> Session:
        return _StatefulSession(self._loaded[self._threads], self._pairs) if self._pairs else _Session(self)

    def for_this_thread(self) -> ort.InferenceSession:
        if (threads := own_share(self._threads)) not in self._loaded:
            with self._lock:
                if threads not in self._loaded:
                    self._loaded[threads] = _open(self._onnx, _options(threads))
        return self._loaded[threads]


class _Session:
    def __init__(self, graph: _Graph) -> None:
        self._graph = graph

    def run(self, inputs: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        names = self._graph.outputs
        return dict(zip(names, self._graph.for_this_thread().run(names, inputs), strict=True))

    def reset(self) -> None:
        """There is no state."""


class _StatefulSession:
    """Two bindings take turns: each reads the state from one set of buffers and writes it to the other."""

    def __init__(self, graph: ort.InferenceSession, pairs: dict[str, str]) -> None:
        self._graph = graph
        self._outputs = [port.name for port in graph.get_outputs() if port.name not in pairs.values()]
        self._buffers = {
            port.name: np.zeros((2, *port.shape), np.float32) for port in graph.get_inputs() if port.name in pairs
        }
        self._bindings = [graph.io_binding(), graph.io_binding()]
        for turn, binding in enumerate(self._bindings):
            for name in self._outputs:
                binding.bind_output(name)
            for name, both in self._buffers.items():
                binding.bind_cpu_input(name, both[turn])
                binding.bind_output(pairs[name], "cpu", 0, np.float32, both.shape[1:], both[1 - turn].ctypes.data)

    def run(self, inputs: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        binding = self._bindings[0]
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        for name in self._outputs:
            binding.bind_output(name)  # the last run's buffer may have another shape
        self._graph.run_with_iobinding(binding)
        self._bindings.reverse()
        return {name: value.numpy() for name, value in zip(self._outputs, binding.get_outputs(), strict=False)}

    def reset(self) -> None:
        for both in self._buffers.values():
            both.fill(0)
