"""Has LibreOffice print pages to a PDF, and reads from it where each cell and line of text went."""

import ctypes
import os
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from edgetab.core.types import Box
from edgetab.errors import EdgetabError
from training.dataset import TextLine
from training.typeset.engines import find_libreoffice
from training.typeset.labels import ASCENT_EMS, Part, Sheet, union
from training.typeset.opendocument import Document, Mark, OfficePage
from training.typeset.typefaces import write_fontconfig

_SUFFIXES = {"writer": ".fodt", "calc": ".fods"}
_MOST_RUN_CHARACTERS = 1024


class _Run(NamedTuple):
    box: Box
    text: str
    font_px: float


def draw_office_pages(pages: list[OfficePage]) -> list[Sheet]:
    """What does not fit on a page's first sheet of paper is left out."""
    sheets: dict[int, Sheet] = {}
    for kind in sorted({page.kind for page in pages}):
        document, indices = Document(kind), [index for index, page in enumerate(pages) if page.kind == kind]
        for index in indices:
            document.add(pages[index])
        with pdfium.PdfDocument(_print(document)) as pdf:
            for printed in pdf:
                marks = (document.marks.get(_fill_colour(item)) for item in _objects(printed))
                first = next(filter(None, marks), None)
                if first and (index := indices[first.page]) not in sheets:
                    sheets[index] = _read(printed, document.marks, pages[index])
    return [sheets[index] for index in range(len(pages))]


def _print(document: Document) -> bytes:
    with TemporaryDirectory() as name:
        folder = Path(name)
        source, profile = (folder / "pages").with_suffix(_SUFFIXES[document.kind]), (folder / "profile").as_uri()
        source.write_text(document.xml(), encoding="utf-8")
        command = [
            find_libreoffice(),
            f"-env:UserInstallation={profile}",
            "--headless",
            "--convert-to",
            "pdf",
            source.name,
        ]
        environment = {**os.environ, **write_fontconfig(folder)}
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
        if not (pdf := source.with_suffix(".pdf")).exists():
            remedy = f"Is libreoffice-{document.kind} installed?"
            raise EdgetabError(f"LibreOffice printed nothing. {remedy} It said: {result.stderr.strip()}")
        return pdf.read_bytes()


def _objects(printed: pdfium.PdfPage) -> Iterator[raw.FPDF_PAGEOBJECT]:
    return (raw.FPDFPage_GetObject(printed, index) for index in range(raw.FPDFPage_CountObjects(printed)))


def _fill_colour(item: raw.FPDF_PAGEOBJECT) -> int:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    raw.FPDFPageObj_GetFillColor(item, red, green, blue, alpha)
    return red.value << 16 | green.value << 8 | blue.value


def _read(printed: pdfium.PdfPage, marks: dict[int, Mark], page: OfficePage) -> Sheet:
    scale, text_page = page.font_px / page.font_pt, printed.get_textpage()
    height = printed.get_height()
    runs, boxes, loose = defaultdict[Mark, list[_Run]](list), dict[int, Box](), list[TextLine]()
    names: dict[int, str] = {}
    for item in _objects(printed):
        mark, is_text = marks.get(_fill_colour(item)), raw.FPDFPageObj_GetType(item) == raw.FPDF_PAGEOBJ_TEXT
        left, bottom, right, top = edges = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(item, *edges)
        box = left.value * scale, (height - top.value) * scale, right.value * scale, (height - bottom.value) * scale
        if mark:
            names[mark.block] = mark.part
            raw.FPDFPageObj_SetFillColor(item, mark.grey, mark.grey, mark.grey, 255)
        if is_text:
            run = _text_run(item, text_page, box, height, scale)
            if mark and run.text.strip():
                raw.FPDFPageObj_SetStrokeColor(item, mark.grey, mark.grey, mark.grey, 255)  # of emboldened letters
                runs[mark].append(run)
            elif run.text.strip():
                loose.append(TextLine(run.box, run.text.strip(), run.font_px))
        elif mark and mark.text is None:
            boxes.setdefault(mark.block, box)
    lines = defaultdict[int, list[TextLine]](list)
    for mark, its_runs in runs.items():
        lines[mark.block] += _lines(its_runs, mark.text or "")
    parts = [
        Part(name, boxes.get(block) or union(line.bbox for line in lines[block]), lines[block])
        for block, name in names.items()
        if block in boxes or lines[block]
    ]
    grey = printed.render(scale=scale, grayscale=True).to_numpy().copy()
    parts.append(Part("", (0, 0, grey.shape[1], grey.shape[0]), loose))
    return Sheet(grey.reshape(grey.shape[:2]), parts, page.tables, page.kind, page.language)


def _text_run(item: raw.FPDF_PAGEOBJECT, text_page: pdfium.PdfTextPage, ink: Box, height: float, scale: float) -> _Run:
    matrix, size, letters = raw.FS_MATRIX(), ctypes.c_float(), (ctypes.c_ushort * _MOST_RUN_CHARACTERS)()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    raw.FPDFTextObj_GetFontSize(item, size)
    n_bytes = raw.FPDFTextObj_GetText(item, text_page, letters, ctypes.sizeof(letters))
    font_px = round(size.value * matrix.d * scale, 1)
    top = (height - matrix.f) * scale - ASCENT_EMS * font_px
    text = bytes(letters)[: max(n_bytes - 2, 0)].decode("utf-16-le", "replace")
    return _Run((ink[0], top, ink[2], top + font_px), text, font_px)


def _lines(runs: list[_Run], written: str) -> list[TextLine]:
    """A PDF has no reliable spaces, so each line's text is cut from what was written, by its count of other letters."""
    rows: list[list[_Run]] = []
    for run in sorted(runs, key=lambda run: run.box[1]):
        if not rows or run.box[1] - rows[-1][0].box[1] > run.font_px / 2:
            rows.append([])
        rows[-1].append(run)
    offsets, used, lines = [offset for offset, char in enumerate(written) if not char.isspace()], 0, []
    for row in rows:
        drawn = "".join("".join(run.text for run in sorted(row)).split())
        span, used = offsets[used : used + len(drawn)], used + len(drawn)
        is_exact = drawn == "".join(written[offset] for offset in span)
        text = " ".join(written[span[0] : span[-1] + 1].split()) if is_exact else None
        lines.append(TextLine(union(run.box for run in row), text, row[0].font_px))
    return lines
