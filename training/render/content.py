"""What a table says, and a corpus of real tables to take that from."""

import json
import lzma
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from edgetab.core.types import Array
from edgetab.errors import EdgetabError


class Place(NamedTuple):
    cell: int  # an index into the content's texts
    row: int
    col: int
    end_row: int
    end_col: int


@dataclass(frozen=True)
class Content:
    owners: Array  # the cell that covers each slot
    texts: list[str]
    flags: list[str]  # for each cell: b(old), i(talic), (i)n(dented), and l, c or r for its alignment
    header_rows: int
    financial: bool = False

    def places(self) -> list[Place]:
        """The cells in reading order."""
        found: dict[int, list[int]] = {}
        for row, cells in enumerate(self.owners.tolist()):
            for col, cell in enumerate(cells):
                found.setdefault(cell, [row, col, 0, 0])[2:] = row + 1, col + 1
        return [Place(cell, *span) for cell, span in found.items()]


def from_rows(rows: list[list[tuple[str, int, int, str]]], header_rows: int) -> Content:
    """Rows of (text, rowspan, colspan, flags), as in HTML: a row lists only the cells that start in it."""
    owners = np.full((len(rows), sum(colspan for _, _, colspan, _ in rows[0])), -1)
    texts: list[str] = []
    flags: list[str] = []
    for row, cells in enumerate(rows):
        free = np.flatnonzero(owners[row] < 0).tolist()
        for text, rowspan, colspan, flag in cells:
            owners[row : row + rowspan, free[0] : free[0] + colspan] = len(texts)
            free = free[colspan:]
            texts.append(text)
            flags.append(flag)
    financial = sum(text.startswith("$") for text in texts) > 1
    return Content(owners, texts, flags, min(header_rows, len(rows) - 1), financial)


class Corpus:
    """A folder of `*.jsonl.xz` files with one table a line: `{"h": header rows, "rows": rows for from_rows}`."""

    def __init__(self, folder: Path) -> None:
        self.sources = [lzma.decompress(path.read_bytes()).splitlines() for path in sorted(folder.glob("*.jsonl.xz"))]
        if not self.sources:
            raise EdgetabError(f"{folder} holds no *.jsonl.xz file. docs/training.md describes a corpus.")

    def pick(self, rnd: Random) -> Content:
        """Small sources get more than their share, since each brings a kind of table of its own."""
        source = rnd.choices(self.sources, [len(lines) ** 0.8 for lines in self.sources])[0]
        table = json.loads(rnd.choice(source))
        return from_rows(table["rows"], table["h"])
