"""The pages of whatever the caller has: a picture, a multi-page TIFF or a PDF."""

from collections.abc import Callable, Generator, Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from edgetab.errors import EdgetabError, PageError
from edgetab.io.images import is_pdf, load_page, open_frames
from edgetab.io.page import Page, PageChoice, choose_pages
from edgetab.io.sources import ImageSource, capture, open_captured, source_name

type Pages = Generator[Page | PageError, None, None]


def open_document(source: ImageSource, choice: PageChoice, password: str | bytes | None, text_layer: bool) -> Pages:
    """Each chosen page or, in its place, why it cannot be decoded.

    Raises:
        EdgetabError: at once if the source cannot be opened; at the first page if it is no document, or is locked.
    """
    name = source_name(source) or "the document"
    if isinstance(source, np.ndarray | Image.Image):
        return _attempts(lambda _: load_page(source), choose_pages(choice, 1, name))
    return _pages_of_file(capture(source, name), name, choice, _as_text(password), text_layer)


def _pages_of_file(
    source: Path | bytes, name: str, choice: PageChoice, password: str | None, text_layer: bool
) -> Pages:
    with open_captured(source, name) as file:
        if is_pdf(file):
            from edgetab.io.pdf import pdf_pages

            yield from pdf_pages(file, name, choice, password, text_layer)
        else:
            with open_frames(file, name) as frames:
                yield from _attempts(frames.page, choose_pages(choice, frames.count, name))


def _attempts(load: Callable[[int], Page], numbers: Iterable[int]) -> Pages:
    for number in numbers:
        try:
            yield load(number)
        except EdgetabError as error:
            yield PageError(number, error)


def _as_text(password: object) -> str | None:
    if password is None:
        return None
    try:
        return (password.encode() if isinstance(password, str) else password).decode()  # type: ignore[attr-defined]
    except (AttributeError, UnicodeError):
        raise EdgetabError("password must be a string, or its bytes in UTF-8.") from None
