"""One module for each inference runtime, imported only when it is chosen."""

import importlib
import logging
import os
import sys
from importlib.util import find_spec

from edgetab.errors import EdgetabError, needs_extra, needs_package
from edgetab.runtime.protocol import Backend

# Both CPU runtimes report home unless these are set before they are imported, and stay set.
for _module, _opt_out in {"onnxruntime": "ORT_DISABLE_TELEMETRY", "openvino": "OPENVINO_TELEMETRY_OPTOUT"}.items():
    if _module in sys.modules and os.environ.get(_opt_out) != "1":
        logging.getLogger(__name__).warning(
            "%s was imported before edgetab, so its telemetry may be on. Set %s=1 before importing it.",
            _module, _opt_out,
        )  # fmt: skip
    os.environ[_opt_out] = "1"

# The back ends that can run each kind of model file. ONNX Runtime comes first: see docs/benchmarks.md.
RUNS_ON = {"onnx": ("onnxruntime", "openvino", "tensorrt"), "openvino": ("openvino",), "tensorrt": ("tensorrt",)}
NAMES = RUNS_ON["onnx"]
_NO_ONNXRUNTIME = (
    "Run: pip install onnxruntime. On a Python that it has no build for, such as 3.15, use the openvino back end."
)
MOST_USEFUL_THREADS = 4  # these small graphs gain nothing from more


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_backend(runtime: str = "onnx") -> str:
    """The best installed back end for a kind of model file. A GPU is used only when asked for."""
    if runtime != "onnx":
        return RUNS_ON[runtime][0]
    for name in ("onnxruntime", "openvino"):
        if find_spec(name) and find_spec(f"{__name__}.{name}"):  # a frozen app may hold either without the other
            return name
    raise EdgetabError("Neither ONNX Runtime nor OpenVINO is installed. In the edgetab folder, run: pip install .")


def choose_backend(runtime: str, name: str | None = None, threads: int | None = None) -> Backend:
    """The back end called `name`, or the default one, for a model file of the given runtime."""
    if name is not None and name not in NAMES:
        raise EdgetabError(f"There is no back end {name!r}. Choose from {', '.join(NAMES)}.")
    if threads is not None and (not isinstance(threads, int) or threads < 1):
        raise EdgetabError(f"threads must be a whole number from 1 up, not {threads!r}.")
    if runtime not in RUNS_ON:
        raise EdgetabError(f"This model is for the runtime {runtime!r}, which this edgetab lacks. Upgrade edgetab.")
    name = name or default_backend(runtime)
    if name not in RUNS_ON[runtime]:
        raise EdgetabError(f"This model was built for {runtime}, so {name} cannot run it. Use the ONNX model instead.")
    purpose = f"The {name} back end"
    with needs_package(purpose, _NO_ONNXRUNTIME) if name == "onnxruntime" else needs_extra(name, purpose):
        module = importlib.import_module(f"{__name__}.{name}")
        backend: Backend = module.create(min(threads or MOST_USEFUL_THREADS, usable_cores()))
    return backend
