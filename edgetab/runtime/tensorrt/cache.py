"""Engines that are built on first use are kept in EDGETAB_CACHE, or else in the user's cache folder."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from edgetab.errors import EdgetabError
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.tensorrt.building import build_engine, target
from edgetab.runtime.tensorrt.library import load_library


def cached_engine(model: ModelFile) -> ModelFile:
    """An FP16 engine for this model, this TensorRT and this GPU."""
    import platformdirs

    digest = hashlib.sha256(json.dumps([target(load_library()), model.shapes, model.settings]).encode())
    for files in model.graphs.values():
        digest.update(files["onnx"])
    folder = Path(os.environ.get("EDGETAB_CACHE") or platformdirs.user_cache_dir("edgetab", appauthor=False))
    path = folder / f"{model.family}-{digest.hexdigest()[:16]}.engine"
    with suppress(EdgetabError):  # not there yet, or damaged
        return ModelFile.open(path)
    engine = build_engine(model)
    with suppress(EdgetabError):  # a read-only home folder costs a build each start, and nothing else
        engine.save(path)
    return engine
