"""Recognises copies of documents that must stay out of training, such as those of a test set."""

import hashlib
import json
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium

from edgetab import EdgetabError
from edgetab.core.types import Array
from training.harvest.pdfs import find_pdfs, page_texts

logger = logging.getLogger(__name__)

_SHINGLE_LETTERS = 16
_ONE_SHINGLE_IN = 4
_LEAST_SHINGLES = 12  # shorter pages and tables match by chance
_COPIED_SHARE = 0.5  # of a reserved page's shingles, on one page


class Reserved:
    """The PDFs under some folders, and the tables whose text is in a `labels.jsonl` there."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._digests: set[bytes] = set()
        texts: list[str] = []
        for folder in folders:
            if not folder.is_dir():
                raise EdgetabError(f"Cannot exclude {folder}: there is no such folder.")
            texts += [*self._pdf_texts(folder), *_table_texts(folder)]
        parts = [part for text in texts if len(part := _shingles(text)) >= _LEAST_SHINGLES]
        self._sizes = np.array([len(part) for part in parts], int)
        shingles = np.concatenate([np.empty(0, np.uint64), *parts])
        order = shingles.argsort()
        self._shingles, self._owners = shingles[order], np.repeat(np.arange(len(parts)), self._sizes)[order]

    def holds(self, data: bytes, texts: Iterable[str]) -> bool:
        """`data` is a PDF, and `texts` are its pages'."""
        return hashlib.sha256(data).digest() in self._digests or any(map(self._holds_page, texts))

    def _holds_page(self, text: str) -> bool:
        shingles = _shingles(text)
        starts, ends = (self._shingles.searchsorted(shingles, side) for side in ("left", "right"))
        is_found = starts < ends
        owners = [self._owners[start:end] for start, end in zip(starts[is_found], ends[is_found], strict=True)]
        counts = np.bincount(np.concatenate([np.empty(0, int), *owners]), minlength=len(self._sizes))
        return bool((counts >= _COPIED_SHARE * self._sizes).any())

    def _pdf_texts(self, folder: Path) -> Iterator[str]:
        for path in find_pdfs(folder):
            data = path.read_bytes()
            self._digests.add(hashlib.sha256(data).digest())
            try:
                with pdfium.PdfDocument(data) as document:
                    yield from page_texts(document)
            except pdfium.PdfiumError:
                logger.info("Cannot read %s, so only exact copies of it are excluded.", path)


def _table_texts(folder: Path) -> Iterator[str]:
    for path in folder.rglob("labels.jsonl"):
        for record in map(json.loads, filter(bytes.strip, path.read_bytes().splitlines())):
            yield "".join(cell.get("text") or "" for cell in record.get("cells", []))


def _shingles(text: str) -> Array:
    """Hashes of runs of letters, sampled by their value, so that a copy yields the same ones wherever it starts."""
    codes = np.frombuffer("".join(text.split()).encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
    hashes = np.zeros(max(len(codes) - _SHINGLE_LETTERS + 1, 0), np.uint64)
    for offset in range(_SHINGLE_LETTERS):
        hashes = (hashes + codes[offset : offset + len(hashes)]) * np.uint64(0x9E3779B97F4A7C15)
    return np.unique(hashes[(hashes >> np.uint64(40)) % _ONE_SHINGLE_IN == 0])
