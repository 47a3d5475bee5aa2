"""An open file or picture. Its functions are slow, and PDFium is not thread-safe, so only the worker calls them."""

import hashlib
import io
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2

import edgetab
from edgetab.core.files import read_bytes
from edgetab.core.types import Box, Pixels
from edgetab.io.documents import open_document
from edgetab.io.sources import source_name


class Picture(NamedTuple):
    pixels: Pixels  # grey or BGR
    scale: float  # pixels for each unit of `Table.bbox`


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    data: bytes  # kept, so that pages and labels still match the tables if the file changes
    digest: str
    n_pages: int
    password: str | None

    def picture(self, page: int) -> Picture:
        return _render(self.data, page, self.password)

    def read(self, recognizer: edgetab.Recognizer, page: int, region: Box | None = None) -> list[edgetab.Table]:
        tables = list(recognizer.extract(self.data, pages=page, password=self.password, region=region))
        for table in tables:
            table.source, table.backdrop = self.name, None
        return [table for table in tables if table.cells]


def open_file(path: Path, password: str | None = None) -> Document:
    return open_bytes(source_name(path.name) or "document", read_bytes(path), password)


def open_pixels(name: str, pixels: Pixels) -> Document:
    return open_bytes(name, cv2.imencode(".png", pixels)[1].tobytes())


def open_bytes(name: str, data: bytes, password: str | None = None) -> Document:
    file = io.BytesIO(data)
    file.name = name  # for the messages
    with open_document(file, None, password, text_layer=True) as document:
        n_pages = len(document.numbers)
    return Document(name, data, hashlib.sha256(data).hexdigest(), n_pages, password)


def _render(data: bytes, number: int, password: str | None) -> Picture:
    with open_document(data, number, password, text_layer=False) as document, document.open_page(number) as page:
        backdrop = page.backdrop
    is_stretched = backdrop.pixels.shape != page.pixels.shape[:2]  # a fax, whose boxes are in its stored pixels
    return Picture(backdrop.pixels if is_stretched else page.pixels, backdrop.scale)
