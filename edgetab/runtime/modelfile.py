"""A model is one zip: `manifest.json` and the plain graphs. Nothing in it is code, except a TensorRT plan."""

import io
import json
import os
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from edgetab.core.files import StrPath, reason, write_atomically
from edgetab.errors import EdgetabError

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2**31  # the published TableMASTER, in FP32, is an eighth of this
BUNDLED = Path(__file__).parents[1] / "models"
ENGINE_SUFFIX = ".engine"
_MANIFEST = "manifest.json"
_FIELDS = {"family": str, "runtime": str, "precision": str, "settings": dict, "source": dict, "shapes": dict}

type GraphFiles = dict[str, bytes]  # by suffix: {"onnx": ...}, {"xml": ..., "bin": ...} or {"plan": ...}
type ShapeRange = list[list[int]]  # the least, the usual and the largest shape


@dataclass(frozen=True)
class ModelFile:
    family: str  # which pre- and post-processing the graphs need
    runtime: str  # "onnx", "openvino" or "tensorrt"
    precision: str
    settings: dict[str, Any]  # the family's constants, such as its vocabulary
    source: dict[str, Any]  # where the weights came from, and what built this file
    graphs: dict[str, GraphFiles] = field(repr=False)
    shapes: dict[str, dict[str, ShapeRange]] = field(default_factory=dict, repr=False)  # by graph, then by input

    def save(self, path: StrPath) -> None:
        """Write the model file, or raise an EdgetabError."""
        write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        """Return what `save` writes."""
        manifest = {"format": FORMAT_VERSION, **{name: getattr(self, name) for name in _FIELDS}}
        members = {f"{name}.{suffix}": data for name, files in self.graphs.items() for suffix, data in files.items()}
        buffer = io.BytesIO()
        # Not compressed, to load quickly, and undated, so that the same model is the same bytes.
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, data in {
                _MANIFEST: json.dumps(manifest, indent=1, ensure_ascii=False).encode(),
                **members,
            }.items():
                archive.writestr(zipfile.ZipInfo(name), data)
        return buffer.getvalue()

    @classmethod
    def open(cls, model: StrPath) -> "ModelFile":
        """Open a file, or a bundled model by its name."""
        path = _locate(model)
        if not is_model(path):
            raise EdgetabError(f"There is no model {model}. Give a model file, 'fasttab' or 'tablemaster'.")
        try:
            with zipfile.ZipFile(path) as archive:
                return _read(archive, path)
        except (PermissionError, IsADirectoryError) as error:
            raise EdgetabError(f"Cannot read the model {path}: {reason(error)}. Give a model file.") from error
        except (OSError, zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError) as error:
            raise EdgetabError(
                f"{path} is damaged, cut short or not an edgetab model ({reason(error)}). "
                "A bare ONNX graph, TensorRT plan or checkpoint lacks the manifest that edgetab needs: "
                "build a model file as docs/exporting.md shows."
            ) from error


def is_model(model: StrPath) -> bool:
    """Whether `model` is a bundled model's name, or a path that exists."""
    return os.path.exists(_locate(model))  # noqa: PTH110  # before Python 3.14, Path raises for a name that is too long


def _locate(model: StrPath) -> StrPath:
    bundled = {path.stem: path for path in BUNDLED.glob("*.edgetab")}
    return bundled.get(model, model) if isinstance(model, str) else model


def _is_shape_range(shapes: object) -> bool:
    if not (isinstance(shapes, list) and len(shapes) == 3 and all(isinstance(shape, list) for shape in shapes)):
        return False
    return len(set(map(len, shapes))) == 1 and all(
        all(type(size) is int for size in sizes) and 0 < sizes[0] <= sizes[2] for sizes in zip(*shapes, strict=True)
    )


def _read(archive: zipfile.ZipFile, path: StrPath) -> ModelFile:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise EdgetabError(f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB, which no edgetab model does.")
    manifest = json.loads(archive.read(_MANIFEST))
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format"), int):
        raise ValueError("its manifest has no format version")
    if manifest["format"] > FORMAT_VERSION:
        raise EdgetabError(f"{path} has format {manifest['format']}, newer than this edgetab reads. Upgrade edgetab.")
    if faulty := [name for name, kind in _FIELDS.items() if not isinstance(manifest.get(name), kind)]:
        raise ValueError(f"its manifest lacks {', '.join(faulty)}")
    if manifest["runtime"] == "tensorrt" and Path(path).suffix.lower() != ENGINE_SUFFIX:
        raise EdgetabError(
            f"{path} holds a TensorRT plan, which is native code. If you trust it, rename it to end in {ENGINE_SUFFIX}."
        )
    for graph, inputs in manifest["shapes"].items():
        if not (isinstance(inputs, dict) and all(map(_is_shape_range, inputs.values()))):
            raise EdgetabError(f"{path}'s manifest is damaged: the shapes of {graph!r} are wrong. Rebuild it.")
    graphs: dict[str, GraphFiles] = {}
    for member in archive.namelist():
        if member != _MANIFEST:
            name, _, suffix = member.rpartition(".")
            graphs.setdefault(name, {})[suffix] = archive.read(member)
    return ModelFile(**{name: manifest[name] for name in _FIELDS}, graphs=graphs)
