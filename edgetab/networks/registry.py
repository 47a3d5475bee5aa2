"""The models behind one Recognizer, each loaded when it is first needed."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

from edgetab.core.files import StrPath
from edgetab.core.line_crops import LineCrop
from edgetab.core.locks import fork_safe_lock
from edgetab.errors import EdgetabError
from edgetab.networks.fasttab.model import FastTab
from edgetab.networks.page import Detector
from edgetab.networks.page.masks import MaskDetector
from edgetab.networks.page.model import PageNet
from edgetab.networks.readers import Readers
from edgetab.networks.readers.cascade import cascade
from edgetab.networks.readers.ctc import Reading
from edgetab.networks.readers.ppocr import PPOCR, wrap_onnx
from edgetab.networks.readers.quickread import QuickRead
from edgetab.networks.readers.reader import Reader
from edgetab.networks.readers.strip_reader import StripReader
from edgetab.networks.tablemaster.model import TableMaster
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.protocol import Backend

_CLASSES: dict[str, Callable[[ModelFile, Backend], object]] = {
    "fasttab": FastTab,
    "tablemaster": TableMaster,
    "page": PageNet,
    "detector": MaskDetector,
    "quickread": QuickRead,
    "wideread": Reader,
    "fullread": Reader,
    "ppocr": PPOCR,
}
STRUCTURE_FAMILIES = ("fasttab", "tablemaster")
DETECTOR_FAMILIES = ("page", "detector")
OWN_READERS = ("quickread", "wideread", "fullread")
_READERS = (*OWN_READERS, "ppocr")
_log = logging.getLogger(__name__)


def job_of(family: str) -> str:
    """What a model is for, which is also the name of the bundled one."""
    return "detector" if family in DETECTOR_FAMILIES else family


class Models:
    """`chosen` model files stand in for the bundled ones of their jobs.

    A chosen PP-OCR reads every line, since QuickRead would mistake Cyrillic for Latin. So does a chosen reader of
    our own, or its errors would be hidden when it is measured.
    """

    def __init__(self, backend: Backend, chosen: Sequence[ModelFile]) -> None:
        self.backend = backend
        self._files = {job_of(model.family): model for model in chosen}
        self._chosen_jobs = frozenset(self._files)
        self._loaded: dict[str, object] | None = {}
        self._lock = fork_safe_lock()

    @property
    def fasttab(self) -> FastTab:
        return cast(FastTab, self.load("fasttab"))

    @property
    def tablemaster(self) -> TableMaster | None:
        """None unless it was chosen."""
        return cast(TableMaster, self.load("tablemaster")) if "tablemaster" in self._chosen_jobs else None

    @property
    def detector(self) -> Detector:
        return cast(Detector, self.load("detector"))

    @property
    def readers(self) -> Readers:
        """Each is loaded when it is first called."""
        best = next((partial(self._read, job) for job in _READERS if job in self._chosen_jobs), self._read_in_cascade)
        return Readers(partial(self._read, "quickread"), partial(self._read, "ppocr"), best)

    def load(self, family: str) -> object:
        job = job_of(family)
        with self._lock:
            if self._loaded is None:
                raise EdgetabError("This Recognizer is closed. Make a new one.")
            if job not in self._loaded:
                model = self._files.get(job) or ModelFile.open(job)
                try:
                    self._loaded[job] = _CLASSES[model.family](model, self.backend)
                except (LookupError, OverflowError, TypeError, ValueError) as error:
                    raise EdgetabError(f"This {job} model's manifest is damaged ({error!r}). Rebuild it.") from error
                self._files.pop(job, None)  # the runtime has its own copy of the weights
                _log.debug("loaded %s (%s) on %s", job, model.precision, self.backend.description)
            return self._loaded[job]

    def close(self) -> None:
        with self._lock:
            self._loaded = None

    def _read(self, job: str, lines: Sequence[LineCrop]) -> list[Reading]:
        return cast(StripReader | PPOCR, self.load(job)).read(lines)

    def _read_in_cascade(self, lines: Sequence[LineCrop]) -> list[Reading]:
        accepted = cast(QuickRead, self.load("quickread")).thresholds.accepted_confidence
        quick, wide, full, thorough = (partial(self._read, job) for job in _READERS)
        return cascade(lines, quick, wide, full, thorough, accepted)


def open_model(name: StrPath, families: Sequence[str]) -> ModelFile:
    """A model file for one job. A recogniser may also be a bare PP-OCR graph."""
    is_bare = "ppocr" in families and Path(name).suffix.lower() == ".onnx"
    model = wrap_onnx(name) if is_bare else ModelFile.open(name)
    if model.family not in families:
        raise EdgetabError(f"{name} is a {model.family} model. This needs a {' or '.join(families)} model.")
    return model
