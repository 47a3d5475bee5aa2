"""The object that users load once and call for each picture or document."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from edgetab.core.batch import in_order
from edgetab.core.files import StrPath
from edgetab.core.heap import trim_now_and_then
from edgetab.core.imaging import to_grey
from edgetab.core.types import Pixels
from edgetab.core.view import View
from edgetab.errors import EdgetabError
from edgetab.io.documents import read_pages
from edgetab.io.images import SAMPLE, ImageSource, load_image, source_name
from edgetab.io.page import Page, PageChoice
from edgetab.io.words import WordSource, parse_words
from edgetab.networks.registry import STRUCTURE_FAMILIES, Models, open_model
from edgetab.pipeline.assemble import as_words, build_table, layer_texts, ocr_texts, with_layout_of, word_texts
from edgetab.pipeline.detect import find_tables
from edgetab.pipeline.recognize import Prediction
from edgetab.pipeline.rectify.search import sight_upright
from edgetab.runtime import choose_backend
from edgetab.table import Backdrop, Table


class Recognizer:
    """Reads tables. One Recognizer may be shared between threads, and pickles as its settings.

    Args:
        model: "fasttab", "tablemaster", or a model file, whose manifest says which model and runtime it holds.
        backend: "onnxruntime", "openvino" or "tensorrt". By default, the best installed CPU runtime for the model.
        threads: how many threads each network may use. By default, the usable cores, up to four.
        ocr_model: a PP-OCR recognition model (.onnx), for scripts that the bundled one does not read.
        detector: a table detector's model file, in place of the bundled one.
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
            "detector": (detector, ["detector"]),
        }
        chosen = [open_model(name, families) for name, families in files.values() if name is not None]
        self.family = chosen[0].family
        self._tools: Models | None = Models(choose_backend(chosen[0].runtime, backend, threads), chosen)
        self.backend = self.tools.backend.name
        self._settings: dict[str, Any] = {"backend": backend, "threads": threads}
        self._settings |= {key: _portable(name) for key, (name, _) in files.items()}
        for family in ("fasttab", *(file.family for file in chosen)):
            self.tools.load(family)

    @property
    def tools(self) -> Models:
        if self._tools is None:
            raise EdgetabError("This Recognizer is closed. Make a new one.")
        return self._tools

    def run(self, image: ImageSource, *, text: bool = True, words: WordSource | None = None) -> Table:
        """Read a picture of one table. A picture with no table in it gives a table with no cells.

        `text=False` gives the structure alone. `words` are the caller's own OCR, as (box, text) pairs.
        """
        trim_now_and_then()
        own_words, pixels = None if words is None else parse_words(words), load_image(image)
        grey = to_grey(pixels)
        seen = sight_upright(self.tools, View.of(grey))
        if seen is None or seen.is_prose:
            table = Table(outside_words=as_words(own_words) if own_words else [])
        else:
            seen, texts = self._with_own_layout(seen, pixels, whole=True), None
            if own_words is not None:
                texts = word_texts(seen, own_words)
            elif text:
                texts = ocr_texts(seen, self.tools.read_lines)
            table = build_table(seen, texts)
        table.source, table.backdrop = source_name(image), Backdrop(grey)
        return table

    def extract(
        self,
        source: ImageSource,
        *,
        pages: PageChoice = None,
        password: str | None = None,
        text: bool = True,
        text_layer: bool = True,
        cancelled: Callable[[], bool] | None = None,
    ) -> Iterator[Table]:
        """Find and read every table in a PDF, a scan, a photo or a crop, one page at a time.

        `pages` is a number, a list or a string like "1,3-5". `text_layer=False` reads a PDF as if it were a scan.
        `cancelled` is asked before each page, and ends the iteration when it returns true.
        """
        for page in read_pages(source, pages, password, text_layer):
            if cancelled and cancelled():
                return
            tables = self._read_page(page, text)
            if tables is None:  # the text layer is not sound, so the page is rendered again, finely enough for OCR
                tables = self._read_page(page.as_scan(), text) or []
            for table in tables:
                table.page, table.source = page.number, source_name(source)
                yield table

    def run_many(
        self, images: Iterable[ImageSource], *, text: bool = True, workers: int = 2
    ) -> Iterator[Table | EdgetabError]:
        """`run` for each image, in order. An image that fails yields its error, and the rest go on.

        While one worker decodes or post-processes a picture, another's network runs.
        """
        if isinstance(images, str | bytes | os.PathLike) or workers < 1:
            raise EdgetabError("run_many takes a list of images and at least one worker. For one image, call run.")

        def attempt(image: ImageSource) -> Table | EdgetabError:
            try:
                return self.run(image, text=text)
            except EdgetabError as error:
                return error

        return in_order(ThreadPoolExecutor(workers, "edgetab"), attempt, images, ahead=2 * workers)

    def warm_up(self) -> Self:
        """Load every model and run it, so that the first real picture is as quick as the rest."""
        self.tools.load("ppocr")
        list(self.extract(SAMPLE))
        return self

    def close(self) -> None:
        """Free the models. Any later call raises an EdgetabError."""
        self._tools = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._settings), ()

    def __repr__(self) -> str:
        return f"Recognizer({self._settings['model']!r}, backend={self.backend!r})"

    def _read_page(self, page: Page, text: bool) -> list[Table] | None:
        trim_now_and_then()
        grey, tables = to_grey(page.pixels), []
        for seen in find_tables(self.tools, View.of(grey, page.scale), page.read_words):
            seen, texts = self._with_own_layout(seen, page.pixels, whole=False), None
            if text and page.read_words is None:
                texts = ocr_texts(seen, self.tools.read_lines)
            elif text and page.read_words and (texts := layer_texts(self.tools, seen, page.read_words())) is None:
                return None
            tables.append(replace(build_table(seen, texts), backdrop=Backdrop(grey, page.scale)))
        return tables

    def _with_own_layout(self, seen: Prediction, pixels: Pixels, whole: bool) -> Prediction:
        """FastTab looks first, whatever the model: it sets the picture upright and marks the lines of text."""
        return seen if self.family == "fasttab" else with_layout_of(self.tools.tablemaster(), seen, pixels, whole)


def _portable(name: StrPath | None) -> str | None:
    """A path that still holds in another process, whatever its working folder."""
    return None if name is None else name if name in STRUCTURE_FAMILIES else str(Path(name).resolve())
