"""The pages of whatever the caller has: a picture, a multi-page TIFF or a PDF."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import numpy as np
from PIL import Image

from edgetab.errors import EdgetabError
from edgetab.io.images import is_pdf, load_page, open_frames
from edgetab.io.page import Document, PageChoice, choose_pages
from edgetab.io.sources import ImageSource, capture, open_captured, source_name


def open_document(
    source: ImageSource, choice: PageChoice, password: str | bytes | None, text_layer: bool
) -> AbstractContextManager[Document]:
    """The chosen pages.

    Raises:
        EdgetabError: at once if the source cannot be opened; on entering if it is no document, or is locked.
    """
    name = source_name(source) or "the document"
    if isinstance(source, np.ndarray | Image.Image):
        return nullcontext(Document(choose_pages(choice, 1, name), lambda _: nullcontext(load_page(source))))
    return _open_file(capture(source, name), name, choice, _as_text(password), text_layer)


@contextmanager
def _open_file(
    source: Path | bytes, name: str, choice: PageChoice, password: str | None, text_layer: bool
) -> Iterator[Document]:
    with open_captured(source, name) as file:
        if is_pdf(file):
            from edgetab.io.pdf import open_pdf

            with open_pdf(file, name, choice, password, text_layer) as document:
                yield document
        else:
            with open_frames(file, name) as frames:
                yield Document(choose_pages(choice, frames.count, name), lambda n: nullcontext(frames.page(n)))


def _as_text(password: object) -> str | None:
    if password is None:
        return None
    try:
        return (password.encode() if isinstance(password, str) else password).decode()  # type: ignore[attr-defined]
    except (AttributeError, UnicodeError):
        raise EdgetabError("password must be a string, or its bytes in UTF-8.") from None
