"""One module for each inference runtime, imported only when it is chosen."""

import importlib
import os

from edgetab.backends.protocol import Backend
from edgetab.errors import EdgetabError, needs_extra

# Both CPU runtimes report home unless these are set before they are imported, and stay set.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

# The back ends that can run each kind of model file. The default is the first: see docs/benchmarks.md.
RUNS_ON = {"onnx": ("onnxruntime", "openvino", "tensorrt"), "openvino": ("openvino",), "tensorrt": ("tensorrt",)}
NAMES = RUNS_ON["onnx"]
MOST_USEFUL_THREADS = 4  # these small graphs gain nothing from more


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def choose_backend(runtime: str, name: str | None = None, threads: int | None = None) -> Backend:
    """The back end called `name`, or the default one, for a model file of the given runtime."""
    if name is not None and name not in NAMES:
        raise EdgetabError(f"There is no back end {name!r}. Choose from {', '.join(NAMES)}.")
    if threads is not None and (not isinstance(threads, int) or threads < 1):
        raise EdgetabError(f"threads must be a whole number from 1 up, not {threads!r}.")
    if runtime not in RUNS_ON:
        raise EdgetabError(f"This model is for the runtime {runtime!r}, which this edgetab lacks. Upgrade edgetab.")
    name = name or RUNS_ON[runtime][0]
    if name not in RUNS_ON[runtime]:
        raise EdgetabError(f"This model was built for {runtime}, so {name} cannot run it. Use the ONNX model instead.")
    with needs_extra(name, f"The {name} back end"):
        module = importlib.import_module(f"{__name__}.{name}")
        backend: Backend = module.create(min(threads or MOST_USEFUL_THREADS, usable_cores()))
    return backend
