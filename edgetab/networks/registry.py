"""The models behind one Recognizer, each loaded when it is first needed."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

from edgetab.core.files import StrPath
from edgetab.core.line_crops import LineCrop
from edgetab.errors import EdgetabError
from edgetab.networks.detector import Detector
from edgetab.networks.fasttab.model import FastTab
from edgetab.networks.readers.cascade import cascade
from edgetab.networks.readers.ctc import Reading
from edgetab.networks.readers.ppocr import PPOCR, wrap_onnx
from edgetab.networks.readers.quickread import QuickRead
from edgetab.networks.tablemaster.model import TableMaster
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.protocol import Backend

_CLASSES: dict[str, Callable[[ModelFile, Backend], object]] = {
    "fasttab": FastTab,
    "tablemaster": TableMaster,
    "detector": Detector,
    "quickread": QuickRead,
    "ppocr": PPOCR,
}
STRUCTURE_FAMILIES = ("fasttab", "tablemaster")


class Models:
    """`chosen` model files stand in for the bundled ones of their families."""

    def __init__(self, backend: Backend, chosen: Sequence[ModelFile]) -> None:
        self.backend = backend
        self._files = {model.family: model for model in chosen}
        self._has_own_reader = "ppocr" in self._files
        self._loaded: dict[str, object] = {}
        self._lock = threading.Lock()

    def fasttab(self) -> FastTab:
        return cast(FastTab, self.load("fasttab"))

    def tablemaster(self) -> TableMaster:
        return cast(TableMaster, self.load("tablemaster"))

    def detector(self) -> Detector:
        return cast(Detector, self.load("detector"))

    def read_quickly(self, lines: Sequence[LineCrop]) -> list[Reading]:
        return cast(QuickRead, self.load("quickread")).read(lines)

    def read_thoroughly(self, lines: Sequence[LineCrop]) -> list[Reading]:
        return cast(PPOCR, self.load("ppocr")).read(lines)

    def read_lines(self, lines: Sequence[LineCrop]) -> list[Reading]:
        """A recogniser that the user names reads every line, since QuickRead would mistake Cyrillic for Latin."""
        if self._has_own_reader:
            return self.read_thoroughly(lines)
        return cascade(self.read_quickly, self.read_thoroughly)(lines)

    def load(self, family: str) -> object:
        with self._lock:
            if family not in self._loaded:
                try:
                    self._loaded[family] = _CLASSES[family](
                        self._files.get(family) or ModelFile.open(family), self.backend
                    )
                except (LookupError, TypeError, ValueError) as error:
                    raise EdgetabError(f"This {family} model's manifest is damaged ({error!r}). Rebuild it.") from error
                self._files.pop(family, None)  # the runtime has its own copy of the weights
            return self._loaded[family]


def open_model(name: StrPath, families: Sequence[str]) -> ModelFile:
    """A model file for one job. A recogniser may also be a bare PP-OCR graph."""
    is_bare = "ppocr" in families and Path(name).suffix.lower() == ".onnx"
    model = wrap_onnx(name) if is_bare else ModelFile.open(name)
    if model.family not in families:
        raise EdgetabError(f"{name} is a {model.family} model. This needs a {' or '.join(families)} model.")
    return model
