"""The OpenVINO back end. It runs ONNX graphs and OpenVINO IR."""

import platform
from collections.abc import Mapping
from typing import Any

import numpy as np
import openvino as ov
from openvino.passes import MakeStateful, Manager

from edgetab.runtime.modelfile import GraphFiles, ModelFile
from edgetab.runtime.protocol import Backend, Graph, Session, Tensor, state_pairs

_CONFIG = {
    "PERFORMANCE_HINT": "LATENCY",
    "INFERENCE_PRECISION_HINT": "f32",  # or else results differ on CPUs with bf16
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
    "ENABLE_CPU_PINNING": False,  # it would pin the host's thread
    # With one thread (asked for, or all that the process's affinity allows), the Snippets pass dereferences
    # a null pointer while it compiles FastTab's grid graph. It also compiles anew for every shape.
    "SNIPPETS_MODE": "DISABLE",
}
_X86_CONFIG = {"CPU_RUNTIME_CACHE_CAPACITY": 1500}  # kernels for each graph; the default 5,000 take 200 MB more
_ARM_CONFIG = {
    "CPU_RUNTIME_CACHE_CAPACITY": 0,  # with a cache, Arm's FP32 convolutions give wrong numbers
    "LP_TRANSFORMS_MODE": False,  # so do its INT8 kernels; this runs INT8 graphs in FP32
}


def create(threads: int) -> Backend:
    return _Backend(threads)


def read_graph(core: ov.Core, files: GraphFiles) -> ov.Model:
    return core.read_model(files["onnx"], b"") if "onnx" in files else core.read_model(files["xml"], files["bin"])


class _Backend:
    name = "openvino"
    description = f"OpenVINO {ov.get_version().partition('-')[0]}"
    compiles_per_shape = True

    def __init__(self, threads: int) -> None:
        self.threads, self._core = threads, ov.Core()
        for_cpu = _X86_CONFIG if platform.machine().lower() in ("x86_64", "amd64") else _ARM_CONFIG
        self._config: dict[str, Any] = {**_CONFIG, **for_cpu, "INFERENCE_NUM_THREADS": threads}

    def load(self, model: ModelFile, graph: str) -> Graph:
        network = read_graph(self._core, model.graphs[graph])
        if pairs := state_pairs([port.any_name for port in network.inputs]):
            passes = Manager()
            passes.register_pass(MakeStateful(pairs))
            passes.run_passes(network)
        return _Graph(self._core.compile_model(network, "CPU", self._config))


class _Graph:
    def __init__(self, compiled: ov.CompiledModel) -> None:
        self._compiled = compiled

    def session(self) -> Session:
        return _Session(self._compiled)


class _Session:
    def __init__(self, compiled: ov.CompiledModel) -> None:
        self._request = compiled.create_infer_request()
        self._outputs = [port.names for port in compiled.outputs]

    def run(self, inputs: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        feed = {name: np.asarray(value) for name, value in inputs.items()}
        results = self._request.infer(feed, share_inputs=True, share_outputs=True).to_tuple()
        return {name: result for names, result in zip(self._outputs, results, strict=True) for name in names}

    def reset(self) -> None:
        self._request.reset_state()
