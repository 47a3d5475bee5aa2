"""Keeps engines built on first use, and TensorRT-RTX's kernels, in EDGETAB_CACHE or the user's cache folder."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from edgetab.core.files import write_atomically
from edgetab.errors import EdgetabError
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.tensorrt.building import build_engine, target
from edgetab.runtime.tensorrt.cuda import Driver, current
from edgetab.runtime.tensorrt.library import load_library


def cached_engine(model: ModelFile) -> ModelFile:
    """An FP16 engine for this model, this TensorRT and this GPU."""
    description = json.dumps([target(load_library()), model.shapes, model.settings]).encode()
    digest = _digest(description, *(files["onnx"] for files in model.graphs.values()))
    path = _folder() / f"{model.family}-{digest}.engine"
    with suppress(EdgetabError):  # not there yet, or damaged
        return ModelFile.open(path)
    engine = build_engine(model)
    with suppress(EdgetabError):  # a read-only home folder costs a build each start, and nothing else
        engine.save(path)
    return engine


class KernelCache:
    """What TensorRT-RTX compiles for one plan on one GPU. Without it, each process would compile that again."""

    def __init__(self, config: Any, plan: bytes, driver: Driver) -> None:
        self._path, self._driver = _folder() / f"{_digest(plan, driver.gpu.encode())}.kernels", driver
        self._config, self._kernels = config, config.create_runtime_cache()
        with suppress(OSError):  # TensorRT itself rejects a stale or damaged one
            self._kernels.deserialize(self._path.read_bytes())
        config.set_runtime_cache(self._kernels)

    def save(self) -> None:
        with suppress(EdgetabError), current(self._driver):
            if (compiled := self._kernels.serialize()) is not None:
                write_atomically(self._path, bytes(compiled))


def _folder() -> Path:
    import platformdirs

    return Path(os.environ.get("EDGETAB_CACHE") or platformdirs.user_cache_dir("edgetab", appauthor=False))


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
