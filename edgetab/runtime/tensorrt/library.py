"""Finds TensorRT 10 or 11, or TensorRT-RTX. The environment variable EDGETAB_TENSORRT can name the module."""

import importlib
import logging
import os
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import Any

from edgetab.errors import EdgetabError
from edgetab.runtime.tensorrt.cuda import Driver, open_driver

MODULES = ("tensorrt", "tensorrt_rtx")
_FIRST_DRIVERS = {12: 525, 13: 580}  # for each major version of CUDA
_log = logging.getLogger("edgetab.tensorrt")


@dataclass(frozen=True)
class Library:
    api: Any
    logger: Any  # it must outlive everything made with it, so there is one for the process
    is_rtx: bool
    cuda_version: int  # the major one that it was built for

    @property
    def name(self) -> str:
        return f"{'TensorRT-RTX' if self.is_rtx else 'TensorRT'} {self.api.__version__}"

    def driver(self) -> Driver:
        """Asked for before TensorRT touches the GPU, since it explains an old driver badly."""
        if (driver := open_driver()).cuda_version < self.cuda_version:
            raise EdgetabError(
                f"The NVIDIA driver is too old: it runs CUDA {driver.cuda_version}, and {self.name} needs CUDA "
                f"{self.cuda_version}. Install driver {_FIRST_DRIVERS[self.cuda_version]} or later."
            )
        return driver

    def failure(self, what: str, remedy: str) -> EdgetabError:
        """TensorRT returns None or False when it fails, and tells only its logger why."""
        cause, self.logger.last_error = self.logger.last_error or "it gave no reason", ""
        if "out of memory" in cause.lower() or "outofmemory" in cause.lower():
            remedy = "Free some GPU memory, or rebuild the engine with a smaller --max-size."
        return EdgetabError(f"{self.name} could not {what}: {cause.rstrip('. ')}. {remedy}")


@cache
def load_library() -> Library:
    causes = []
    for name in [chosen] if (chosen := os.environ.get("EDGETAB_TENSORRT")) in MODULES else MODULES:
        try:
            api = importlib.import_module(name)
        except (ImportError, OSError) as error:
            causes.append(str(error))
            continue
        if name == "tensorrt" and tuple(map(int, api.__version__.split(".")[:2])) < (10, 9):
            raise EdgetabError(f"TensorRT {api.__version__} is too old. Install version 10.9 or later.")
        return Library(api, _logger(api), name == "tensorrt_rtx", _cuda_version(name))
    raise EdgetabError(
        f"TensorRT is not installed ({'; '.join(causes)}). In the edgetab folder, with Python 3.14, run: "
        'pip install ".[tensorrt]", or ".[tensorrt-rtx]" for the smaller edition for GeForce and RTX cards.'
    )


def _cuda_version(module: str) -> int:
    """The bindings do not say, but a wheel's name does. With no wheel, the oldest that TensorRT supports."""
    wheels = (version for version in _FIRST_DRIVERS if any(metadata.distributions(name=f"{module}_cu{version}")))
    return max(wheels, default=min(_FIRST_DRIVERS))


def _logger(api: Any) -> Any:
    class Logger(api.ILogger):
        last_error = ""

        def log(self, severity: Any, message: str) -> None:
            if int(severity) <= int(api.ILogger.Severity.ERROR):
                self.last_error = message
            _log.log(logging.WARNING if severity == api.ILogger.Severity.WARNING else logging.DEBUG, message)

    return Logger()
