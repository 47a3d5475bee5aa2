"""Renders a PDF one page at a time, through PDFium."""

import ctypes
import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import IO, Any

import numpy as np
import pypdfium2 as pdfium

from edgetab.core.files import reason
from edgetab.core.words import Words
from edgetab.errors import EdgetabError
from edgetab.io.page import Page, PageChoice, choose_pages
from edgetab.io.textlayer import read_words

FONT_PX = 14  # with a text layer, the picture is only for finding the structure
SCAN_SCALE = 3.0  # 216 dpi
MOST_PIXELS = 30_000_000
_LOCK = threading.RLock()  # PDFium is not thread-safe, even across documents
_SAMPLED_LETTERS = 80
_LINE_EMS = 1.15  # the height of a letter's loose box
_SMALL_PRINT_PERCENTILE = 25
_LEAST_PT, _MOST_PT, _USUAL_PT = 2.5, 11, 8.0  # the size of small print
_OCR_ENLARGEMENT = 1.5  # over the rendering that goes with a text layer


def pdf_pages(file: IO[bytes], name: str, choice: PageChoice, password: str | None, text_layer: bool) -> Iterator[Page]:
    """A page's text layer can be read until the next page is asked for."""
    document = _open(file, name, password)
    try:
        for number in choose_pages(choice, len(document), name):
            try:
                with _LOCK:
                    page = document[number - 1]
                    text = page.get_textpage()
                    scale = FONT_PX / _small_print(text) if text_layer and text.count_chars() else None
                rendered = _render(page, number, scale or SCAN_SCALE)
            except (pdfium.PdfiumError, ValueError) as error:
                raise EdgetabError(f"Page {number} of {name} is damaged ({reason(error)}). Leave it out.") from error
            if scale:
                finely = partial(_render, page, number, max(SCAN_SCALE, _OCR_ENLARGEMENT * scale))
                rendered = replace(rendered, read_words=cache(partial(_words, page, text)), render_finely=finely)
            yield rendered
            with _LOCK:
                page.close()
    finally:
        with _LOCK:
            document.close()


def _render(page: Any, number: int, scale: float) -> Page:
    with _LOCK:
        width, height = page.get_size()
        scale = min(scale, (MOST_PIXELS / max(width * height, 1)) ** 0.5)
        bitmap = page.render(scale, grayscale=True)
        pixels = bitmap.to_numpy().reshape(bitmap.height, bitmap.width).copy()
        bitmap.close()
    return Page(number, pixels, scale)


def _open(file: IO[bytes], name: str, password: str | None) -> Any:
    try:
        with _LOCK:
            document = pdfium.PdfDocument(file, password)
            document.init_forms()  # or filled-in fields would not be drawn
            return document
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            remedy = "The password is wrong" if password else "Give its password"
            raise EdgetabError(f"Cannot read {name}: it is locked. {remedy}.") from error
        raise EdgetabError(f"Cannot read {name}: this PDF is damaged or cut short. Save or fetch it again.") from error


def _words(page: Any, text: Any) -> Words:
    with _LOCK:
        return read_words(page, text)


def _small_print(text: Any) -> float:
    """The size in points of a page's smaller text, which is what tables are set in."""
    count, box = text.count_chars(), pdfium.raw.FS_RECTF()
    sizes = []
    for index in range(0, count, count // _SAMPLED_LETTERS + 1):
        pdfium.raw.FPDFText_GetLooseCharBox(text.raw, index, ctypes.byref(box))
        if (size := max(box.top - box.bottom, box.right - box.left) / _LINE_EMS) > 1:
            sizes.append(size)
    return float(np.clip(np.percentile(sizes, _SMALL_PRINT_PERCENTILE), _LEAST_PT, _MOST_PT)) if sizes else _USUAL_PT
