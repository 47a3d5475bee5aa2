"""The object that users load once and call for each picture or document."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from edgetab.core.batch import in_order
from edgetab.core.files import StrPath
from edgetab.errors import EdgetabError
from edgetab.io.documents import open_document
from edgetab.io.images import SAMPLE, load_page
from edgetab.io.page import PageChoice
from edgetab.io.sources import ImageSource, source_name
from edgetab.io.words import WordSource, parse_words
from edgetab.networks.registry import DETECTOR_FAMILIES, STRUCTURE_FAMILIES, Models, open_model
from edgetab.pipeline.flow import Options, read_page
from edgetab.pipeline.guides import Guides
from edgetab.pipeline.pages import read_pages
from edgetab.runtime import choose_backend
from edgetab.runtime.modelfile import ModelFile, is_model
from edgetab.runtime.sharing import sharing_pool
from edgetab.table import Table

_MODEL_REMEDIES = {
    "model": "Give 'fasttab', 'tablemaster' or a model file.",
    "ocr_model": "ocr_model takes the path of a PP-OCR recognition model (.onnx), not a language.",
    "detector": "Give the path of a table detector's model file.",
}


class Recognizer:
    """Reads tables. One Recognizer may be shared between threads, and pickles as its settings.

    Args:
        model: "fasttab", "tablemaster", or a model file, whose manifest says which model and runtime it holds.
        backend: "onnxruntime", "openvino" or "tensorrt". By default, the best installed CPU runtime for the model.
        threads: how many threads each network may use. By default, the usable cores, up to four.
        ocr_model: a PP-OCR recognition model (.onnx), for scripts that the bundled one does not read.
        detector: a table detector's model file, in place of the bundled one.

    Raises:
        EdgetabError: if a model is missing, damaged or of the wrong kind, or the back end cannot run it.
    """

    def __init__(
        self,
        model: StrPath = "fasttab",
        *,
        backend: str | None = None,
        threads: int | None = None,
        ocr_model: StrPath | None = None,
        detector: StrPath | None = None,
    ) -> None:
        files = {
            "model": (model, STRUCTURE_FAMILIES),
            "ocr_model": (ocr_model, ["ppocr"]),
            "detector": (detector, DETECTOR_FAMILIES),
        }
        chosen = [_open(key, *file) for key, file in files.items() if file[0] is not None or key == "model"]
        self._models = Models(choose_backend(chosen[0].runtime, backend, threads), chosen)
        self._settings: dict[str, Any] = {"backend": backend, "threads": threads}
        self._settings |= {key: _portable(name) for key, (name, _) in files.items()}
        for family in ("fasttab", *(file.family for file in chosen)):
            self._models.load(family)

    @property
    def backend(self) -> str:
        """The name of the runtime in use."""
        return self._models.backend.name

    def run(self, image: ImageSource, *, text: bool = True, words: WordSource | None = None) -> Table:
        """Read a picture of one table.

        Args:
            image: a path, bytes, an open binary file, a PIL image, or an array as `cv2.imread` gives it.
            text: False gives the structure alone.
            words: the caller's own OCR, used in place of edgetab's, as (box or four corners, text) pairs.

        Returns:
            The table, in the picture's pixels. It has no cells if the picture is blank or is prose.

        Raises:
            EdgetabError: if the picture or the words cannot be read, or the picture is past a limit.
        """
        own_words = None if words is None else parse_words(words)
        page, name = load_page(image), source_name(image)
        for table in read_page(page, self._models, Options(text, is_one_table=True, words=own_words), name):
            return table
        return Table(source=name, outside_words=own_words.with_boxes() if own_words else [], backdrop=page.backdrop)

    def extract(
        self,
        source: ImageSource,
        *,
        pages: PageChoice = None,
        password: str | bytes | None = None,
        text: bool = True,
        text_layer: bool = True,
        region: Iterable[float] | None = None,
        columns: Iterable[float] | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Iterator[Table]:
        """Find and read every table in a PDF, a scan, a photo or a crop, a few pages at a time.

        Args:
            source: whatever `run` takes, a PDF, or a TIFF of many pages.
            pages: a number, a list or a string like "1,3-5", counted from 1. By default, all.
            password: for a locked PDF.
            text: False gives the structure alone.
            text_layer: False reads a PDF as if it were a scan.
            region: (x0, y0, x1, y1), in the units of `Table.bbox`. It is read as one table on every page, unsearched.
            columns: the x of each boundary between columns, in the same units, in place of those that would be found.
            cancelled: asked before each page. The iteration ends when it returns true.

        Returns:
            An iterator of each page's tables, in reading order. Boxes are in pixels, or in points for a PDF.

        Raises:
            EdgetabError: at once, if an option is wrong or the source cannot be opened. When the iteration starts, if
                it is no document, is locked, or lacks a chosen page. When it ends, naming every page that was damaged
                or past a limit: the other pages' tables come first.
        """
        if cancelled is not None and not callable(cancelled):
            raise EdgetabError("cancelled must be a function, such as a threading.Event's is_set.")
        options = Options(text, guides=Guides.of(region, columns))
        document = open_document(source, pages, password, text_layer)
        return read_pages(document, self._models, options, source_name(source), cancelled)

    def run_many(
        self, images: Iterable[ImageSource], *, text: bool = True, workers: int = 2
    ) -> Iterator[Table | EdgetabError]:
        """Call `run` for each image. While one worker decodes or post-processes a picture, another's network runs.

        Args:
            images: any iterable of what `run` takes. It is read only a little ahead.
            text: False gives the structure alone.
            workers: how many pictures are read at once.

        Returns:
            An iterator of each image's table, in order. An image that fails gives its error, and the rest go on.

        Raises:
            EdgetabError: if `images` is one image, or `workers` is under 1.
        """
        if _is_one_image(images):
            raise EdgetabError("run_many takes a list of images. For one image, call run.")
        if not isinstance(workers, int | np.integer) or workers < 1:
            raise EdgetabError(f"workers must be a whole number from 1 up, not {workers!r}.")

        def attempt(image: ImageSource) -> Table | EdgetabError:
            try:
                return self.run(image, text=text)
            except EdgetabError as error:
                return error

        return in_order(sharing_pool(workers), attempt, images, ahead=2 * workers)

    def warm_up(self) -> Self:
        """Load every model and run it, so that the first real picture is as quick as the rest. Returns self.

        Raises:
            EdgetabError: if a model cannot be loaded.
        """
        for reader in ("wideread", "fullread", "ppocr"):
            self._models.load(reader)
        list(self.extract(SAMPLE))
        return self

    def close(self) -> None:
        """Free the models. Any later call raises an EdgetabError."""
        self._models.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._settings), ()

    def __repr__(self) -> str:
        return f"Recognizer({self._settings['model']!r}, backend={self.backend!r})"


def models_of(recognizer: Recognizer) -> Models:
    """For edgetab's own session, tools and benchmarks. It is not part of the public API."""
    return recognizer._models


def _open(option: str, name: StrPath | None, families: Sequence[str]) -> ModelFile:
    remedy = _MODEL_REMEDIES[option]
    if not isinstance(name, str | os.PathLike):
        raise EdgetabError(f"{option} cannot be {name!r:.40}. {remedy}")
    if not is_model(name):
        raise EdgetabError(f"There is no model file {os.fspath(name)!r}. {remedy}")
    return open_model(name, families)


def _is_one_image(images: object) -> bool:
    """An array of three dimensions is one picture if its last is the channels, and else a stack of grey ones."""
    if isinstance(images, np.ndarray) and images.dtype != object:
        return images.ndim < 3 or (images.ndim == 3 and images.shape[2] <= 4)
    is_file = isinstance(images, str | bytes | bytearray | memoryview) or hasattr(images, "read")
    return is_file or not (isinstance(images, Iterable) or hasattr(images, "__getitem__"))


def _portable(name: StrPath | None) -> str | None:
    """A path that still holds in another process, whatever its working folder."""
    return None if name is None else name if name in STRUCTURE_FAMILIES else str(Path(name).resolve())
