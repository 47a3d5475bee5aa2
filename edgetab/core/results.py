"""The records in a result. `edgetab.table.Table` adds the ways to write one out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from edgetab.core.surroundings import Surroundings
from edgetab.core.types import Box, Pixels, Point
from edgetab.errors import EdgetabError

type Repeat = Literal["none", "down", "across", "both"]
type Place = tuple[int, int]  # the row and column of a cell's top left grid cell


class Word(NamedTuple):
    """A word or a line of text, and its box: (x0, y0, x1, y1), in the units of `Table.bbox`."""

    bbox: Box
    text: str


class TableWarning(NamedTuple):
    """Something about a table that a person should know.

    Attributes:
        kind: a fixed name for programs, such as "ambiguous_number" or "ambiguous_date".
        message: the cause, in a sentence or two.
        cells: the (row, col) of each cell that it concerns. Empty if it concerns the whole table.
    """

    kind: str
    message: str
    cells: tuple[Place, ...] = ()


class Backdrop(NamedTuple):
    """The picture that a table was found in."""

    pixels: Pixels
    scale: float = 1.0  # its pixels per unit of the table's boxes


@dataclass(slots=True)
class Cell:
    """One cell of a table, which may cover several grid cells.

    Attributes:
        row, col: its top left grid cell, counted from 0.
        rowspan, colspan: how many rows and columns it covers.
        bbox: (x0, y0, x1, y1) in the caller's pixels, or in points from the top left for a PDF.
        text: its lines, joined. Empty for a blank cell, or if text was not asked for.
        confidence: from 0 to 1, for its edges and its text.
        outline: its edge, only if the picture was rectified. `polygon` gives an edge for every cell.
        page: the page that its box is on, only if `join_pages` brought it from a later one.
    """

    row: int
    col: int
    rowspan: int
    colspan: int
    bbox: Box
    text: str = ""
    confidence: float = 1.0
    outline: tuple[Point, ...] | None = field(default=None, repr=False)
    page: int | None = field(default=None, repr=False)

    @property
    def polygon(self) -> tuple[Point, ...]:
        """The (x, y) points of the cell's edge, clockwise from its own top left. It follows tilted and bent rows."""
        x0, y0, x1, y1 = self.bbox
        return self.outline or ((x0, y0), (x1, y0), (x1, y1), (x0, y1))


@dataclass
class TableData:
    """The fields of a `Table`, which describes them."""

    n_rows: int = 0
    n_cols: int = 0
    header_rows: int = 0
    confidence: float = 0.0
    bbox: Box = (0.0, 0.0, 0.0, 0.0)
    page: int = 1
    source: str | None = field(default=None, compare=False)
    cells: list[Cell] = field(default_factory=list, repr=False)
    outside_words: list[Word] = field(default_factory=list, repr=False)
    backdrop: Backdrop | None = field(default=None, repr=False, compare=False)
    findings: list[TableWarning] = field(default_factory=list, repr=False)
    surroundings: Surroundings | None = field(default=None, repr=False, compare=False)
    caption: str | None = None
    notes: list[str] = field(default_factory=list, repr=False)

    def to_rows(self, repeat: Repeat = "none") -> list[list[str]]:
        """Return the text of every grid cell, as `n_rows` lists of `n_cols` strings.

        Args:
            repeat: where a merged cell's text goes: in its first grid cell only ("none"), or also in those that it
                covers "down", "across" or in "both" directions.

        Raises:
            EdgetabError: for any other `repeat`.
        """
        return self.spread([cell.text for cell in self.cells], "", repeat)

    def spread[Item](self, items: Sequence[Item], blank: Item, repeat: Repeat = "none") -> list[list[Item]]:
        """Return `items`, one for each of `cells`, laid out as `to_rows` lays out text, with `blank` elsewhere.

        Raises:
            EdgetabError: if `repeat` is unknown.
        """
        check_repeat(repeat)
        rows = [[blank] * self.n_cols for _ in range(self.n_rows)]
        for cell, item in zip(self.cells, items, strict=True):
            down = cell.rowspan if repeat in ("down", "both") else 1
            across = cell.colspan if repeat in ("across", "both") else 1
            for row in rows[cell.row : cell.row + down]:
                row[cell.col : cell.col + across] = [item] * across
        return rows


def check_repeat(repeat: Repeat) -> None:
    if repeat not in ("none", "down", "across", "both"):
        raise EdgetabError(f"repeat must be 'none', 'down', 'across' or 'both', not {repeat!r}.")
