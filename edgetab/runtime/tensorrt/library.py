"""Finds TensorRT 10 or 11, or TensorRT-RTX. The environment variable EDGETAB_TENSORRT can name the module."""

import importlib
import logging
import os
from dataclasses import dataclass
from functools import cache
from typing import Any

from edgetab.errors import EdgetabError

MODULES = ("tensorrt", "tensorrt_rtx")
_log = logging.getLogger("edgetab.tensorrt")


@dataclass(frozen=True)
class Library:
    api: Any
    logger: Any  # it must outlive everything made with it, so there is one for the process
    is_rtx: bool

    @property
    def name(self) -> str:
        return f"{'TensorRT-RTX' if self.is_rtx else 'TensorRT'} {self.api.__version__}"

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
        return Library(api, _logger(api), is_rtx=name == "tensorrt_rtx")
    raise EdgetabError(
        f"TensorRT is not installed ({'; '.join(causes)}). In the edgetab folder, with Python 3.14, run: "
        'pip install ".[tensorrt]", or ".[tensorrt-rtx]" for the smaller edition for GeForce and RTX cards.'
    )


def _logger(api: Any) -> Any:
    class Logger(api.ILogger):
        last_error = ""

        def log(self, severity: Any, message: str) -> None:
            if int(severity) <= int(api.ILogger.Severity.ERROR):
                self.last_error = message
            _log.log(logging.WARNING if severity == api.ILogger.Severity.WARNING else logging.DEBUG, message)

    return Logger()
