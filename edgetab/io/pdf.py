"""Renders a PDF one page at a time, through PDFium."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from itertools import repeat
from typing import IO, Any

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from edgetab.core.files import reason
from edgetab.core.types import Array, Pixels
from edgetab.errors import EdgetabError
from edgetab.io.layer.annotations import load_flattened
from edgetab.io.layer.calls import LOCK, address, outputs
from edgetab.io.layer.contents import Contents, switch_off
from edgetab.io.layer.visibility import Visibility
from edgetab.io.layer.watermarks import find_watermarks
from edgetab.io.page import Document, Page, PageChoice, choose_pages
from edgetab.io.textlayer import TextLayer

FONT_PX = 14  # with a text layer, the picture is only for finding the structure
SCAN_SCALE = 3.0  # 216 dpi
MOST_PIXELS = 30_000_000
LONGEST_SIDE_UNITS = 100_000  # seven times what the PDF standard allows
_SAMPLED_LETTERS = 80
_LINE_EMS = 1.15  # the height of a letter's loose box
_SMALL_PRINT_PERCENTILE = 25
_LEAST_PT, _MOST_PT, _USUAL_PT = 2.5, 11, 8.0  # the size of small print
_LEAST_BODY_LETTERS = 40  # fewer may be a watermark and nothing else
_OCR_ENLARGEMENT = 1.5  # over the rendering that goes with a text layer
_SCAN_AREA_RATIO = 100  # of pictures to printed text, which on a scan is a stamp or a footer
_USER_UNIT = re.compile(rb"/Type/Page/UserUnit (\d*\.?\d+)[/>]")  # as PDFium writes it
_log = logging.getLogger(__name__)


class _Document(pdfium.PdfDocument):
    def __init__(self, file: IO[bytes], password: str | None) -> None:
        super().__init__(file, password)
        self._units: dict[tuple[float, float], float] = {}

    def get_formtype(self) -> int:
        """An XFA form is read through its AcroForm fields. pypdfium2 would print advice on building PDFium."""
        return int(min(super().get_formtype(), raw.FORMTYPE_ACRO_FORM))

    def is_placeholder(self) -> bool:
        """Whether it is a dynamic XFA form, whose one page only asks for another viewer."""
        if super().get_formtype() != raw.FORMTYPE_XFA_FULL or len(self) != 1:
            return False
        with closing(self[0]) as page:
            return not raw.FPDFPage_GetAnnotCount(page)

    def user_unit(self, index: int) -> float:
        """The points in one of a page's units. PDFium has no call for it, but keeps it in a copy of the page."""
        if (size := self.get_page_size(index)) not in self._units:
            with closing(pdfium.PdfDocument.new()) as copy:
                copy.import_pages(self, [index])
                copy.save(saved := io.BytesIO())
            self._units[size] = (float(match[1]) if (match := _USER_UNIT.search(saved.getbuffer())) else 0) or 1.0
        return self._units[size]


@contextmanager
def open_pdf(
    file: IO[bytes], name: str, choice: PageChoice, password: str | None, text_layer: bool
) -> Iterator[Document]:
    @contextmanager
    def open_page(number: int) -> Iterator[Page]:
        with ExitStack() as stack:
            yield _load(document, number, name, text_layer, stack)

    document = _open(file, name, password)
    try:
        with LOCK:
            if document.is_placeholder():
                raise EdgetabError(f"{name} is a dynamic XFA form. Print it to a PDF from Adobe Reader, and read that.")
        yield Document(choose_pages(choice, len(document), name), open_page)
    finally:
        _close(document)


def _open(file: IO[bytes], name: str, password: str | None) -> _Document:
    try:
        with LOCK:
            document = _Document(file, password)
            document.init_forms()  # or fields would have no types, and some no appearance
            return document
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            remedy = "The password is wrong" if password else "Give its password"
            raise EdgetabError(f"Cannot read {name}: it is locked. {remedy}.") from error
        raise EdgetabError(f"Cannot read {name}: this PDF is damaged or cut short. Save or fetch it again.") from error


def _close(item: Any) -> None:
    with LOCK:
        item.close()


def _load(document: _Document, number: int, name: str, text_layer: bool, stack: ExitStack) -> Page:
    """`stack` closes the page."""
    try:
        with LOCK:
            if (side := max(document.get_page_size(number - 1))) > LONGEST_SIDE_UNITS:
                raise EdgetabError(
                    f"Page {number} of {name} is {side:,.0f} units long, past the limit of {LONGEST_SIDE_UNITS:,}. "
                    "Crop it, or leave it out."
                )
            unit = document.user_unit(number - 1)
            page, check_boxes = load_flattened(document, number - 1)
            stack.callback(_close, page)
            contents, size = Contents(page, unit), np.multiply(page.get_size(), unit)
            small_pt, body_pt = _font_sizes(page, unit)
            if len(watermarks := find_watermarks(contents, body_pt)):
                _log.debug("left out %d object(s) as a watermark", len(watermarks))
                switch_off(watermarks)
            largest = (MOST_PIXELS / size.prod()) ** 0.5
            has_layer = text_layer and len(contents.handles) + len(check_boxes) > 0
            is_typeset = has_layer and not _is_scan(contents, watermarks, size)
            coarse = min(FONT_PX / small_pt, largest)
            fine = min(max(SCAN_SCALE, _OCR_ENLARGEMENT * coarse * is_typeset), largest)
            scale = coarse if is_typeset else fine
            pixels = _render(page, scale * unit)
    except (pdfium.PdfiumError, ValueError) as error:
        raise EdgetabError(f"Page {number} of {name} is damaged ({reason(error)}). Leave it out.") from error
    if not has_layer:
        return Page(number, pixels, scale)
    visibility = Visibility(contents, pixels, size, partial(_render, page, scale * unit))
    layer = TextLayer(page, contents, visibility, check_boxes)
    if not is_typeset:
        _log.debug("the page is a scan with a text layer")
        return Page(number, pixels, scale, read_layer=layer.words_in)
    finely = cache(lambda: Page(number, _render(page, fine * unit), fine, read_layer=layer.words_in))
    return Page(number, pixels, scale, lambda: layer.all_words, finely, layer.words_in, body_pt * scale)


def _render(page: Any, scale: float, in_colour: bool = False) -> Pixels:
    # PDFium's `grayscale` flag gives the same pixels as a grey bitmap does, but draws pictures three times as slowly.
    pixel_format = raw.FPDFBitmap_BGR if in_colour else raw.FPDFBitmap_Gray
    with LOCK, closing(page.render(scale, force_bitmap_format=pixel_format, may_draw_forms=False)) as bitmap:
        return np.array(bitmap.to_numpy())


def _is_scan(contents: Contents, watermarks: Array, size: Array) -> bool:
    """Whether pictures make up the page, but for a stamp, a footer or a scanner's hidden text."""
    if not contents.picture_area:
        return False
    quads = contents.quads()[contents.is_painted & ~np.isin(contents.handles, watermarks)]
    areas = np.linalg.norm(np.diff(quads[:, :3], axis=1), axis=2).prod(1)
    return bool(min(contents.picture_area, size.prod()) > _SCAN_AREA_RATIO * areas.sum())


def _font_sizes(page: Any, unit: float) -> tuple[float, float]:
    """In points: the page's smaller text, which is what tables are set in, and its body text."""
    with closing(page.get_textpage()) as text:
        count = text.count_chars()
        sample = range(0, count, count // _SAMPLED_LETTERS + 1)
        boxes = outputs("FPDFText_GetLooseCharBox", np.float32, (len(sample), 4), repeat(address(text.raw)), sample)
    sizes = np.abs(boxes[:, 2:] - boxes[:, :2]).max(1) * unit / _LINE_EMS
    if not (sizes := sizes[sizes > 1]).size:
        return _USUAL_PT, _MOST_PT
    small, body = np.percentile(sizes, [_SMALL_PRINT_PERCENTILE, 50]).tolist()
    return min(max(small, _LEAST_PT), _MOST_PT), body if count >= _LEAST_BODY_LETTERS else min(body, _MOST_PT)
