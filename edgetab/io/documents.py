"""The pages of whatever the caller has: a picture, a multi-page TIFF or a PDF."""

import io
import os
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image

from edgetab.core.files import reason
from edgetab.errors import EdgetabError
from edgetab.io.images import ImageSource, load_image, open_frames, source_name
from edgetab.io.page import Page, PageChoice, choose_pages


def open_document(
    source: ImageSource, choice: PageChoice, password: str | None, text_layer: bool
) -> Generator[Page, None, None]:
    name = source_name(source) or "the document"
    with ExitStack() as stack:
        if (file := _as_file(source, name, stack)) is None:
            yield from (Page(number, load_image(source)) for number in choose_pages(choice, 1, name))
            return
        start, is_pdf = file.tell(), b"%PDF-" in file.read(1024)
        file.seek(start)
        if is_pdf:
            from edgetab.io.pdf import pdf_pages

            yield from pdf_pages(file, name, choice, password, text_layer)
            return
        frames = stack.enter_context(open_frames(file, name))
        for number in choose_pages(choice, frames.count, name):
            yield Page(number, frames.load(number - 1))


def _as_file(source: ImageSource, name: str, stack: ExitStack) -> IO[bytes] | None:
    if isinstance(source, str | os.PathLike):
        try:
            return stack.enter_context(Path(source).open("rb"))
        except (OSError, ValueError) as error:
            raise EdgetabError(f"Cannot read {name}: {reason(error)}. Check the path.") from error
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    return (
        None
        if isinstance(source, np.ndarray | Image.Image) or not hasattr(source, "read")
        else io.BytesIO(source.read())
    )
