"""The result: a grid of cells, and the ways to hand it over."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from edgetab.core.files import StrPath
from edgetab.core.types import Box, Pixels, Point
from edgetab.errors import EdgetabError

if TYPE_CHECKING:
    import pandas
    from PIL import Image

    from edgetab.io.images import ImageSource

type Repeat = Literal["none", "down", "across", "both"]


class Word(NamedTuple):
    bbox: Box
    text: str


class Backdrop(NamedTuple):
    """The picture that a table was found in."""

    pixels: Pixels
    scale: float = 1.0  # its pixels per unit of the table's boxes


@dataclass(slots=True)
class Cell:
    """`bbox` is (x0, y0, x1, y1) in the caller's pixels, or in points from the top left for a PDF."""

    row: int
    col: int
    rowspan: int
    colspan: int
    bbox: Box
    text: str = ""
    confidence: float = 1.0
    outline: tuple[Point, ...] | None = field(default=None, repr=False)  # only if the picture was straightened
    page: int | None = field(default=None, repr=False)  # only if the cell was joined on from a later page

    @property
    def polygon(self) -> tuple[Point, ...]:
        """The cell's edge, clockwise from its own top left corner. It follows tilted and bent rows."""
        x0, y0, x1, y1 = self.bbox
        return self.outline or ((x0, y0), (x1, y0), (x1, y1), (x0, y1))


@dataclass
class Table:
    """`cells` are in reading order and tile the grid exactly. A picture with no table gives one with no cells.

    `repeat` says where a merged cell's text goes: in its first grid cell only ("none"), or also in those that it
    covers "down", "across" or in "both" directions.
    """

    n_rows: int = 0
    n_cols: int = 0
    header_rows: int = 0
    confidence: float = 0.0
    bbox: Box = (0.0, 0.0, 0.0, 0.0)
    page: int = 1
    source: str | None = field(default=None, compare=False)  # the file's name, if it came from one
    cells: list[Cell] = field(default_factory=list, repr=False)
    outside_words: list[Word] = field(default_factory=list, repr=False)  # a caption, notes, words beyond the grid
    backdrop: Backdrop | None = field(default=None, repr=False, compare=False)

    def to_rows(self, repeat: Repeat = "none") -> list[list[str]]:
        """The text of every grid cell, row by row."""
        if repeat not in ("none", "down", "across", "both"):
            raise EdgetabError(f"repeat must be 'none', 'down', 'across' or 'both', not {repeat!r}.")
        rows = [[""] * self.n_cols for _ in range(self.n_rows)]
        for cell in self.cells:
            down = cell.rowspan if repeat in ("down", "both") else 1
            across = cell.colspan if repeat in ("across", "both") else 1
            for row in rows[cell.row : cell.row + down]:
                row[cell.col : cell.col + across] = [cell.text] * across
        return rows

    # The formats import this module, so each method imports its own.

    def to_html(self, standalone: bool = False) -> str:
        """A `<table>` element, or a whole page."""
        from edgetab.formats import html

        return html.page([self]) if standalone else html.fragment(self)

    def to_markdown(self, repeat: Repeat = "none") -> str:
        from edgetab.formats import markdown

        return markdown.render([self], repeat)

    def to_csv(self, repeat: Repeat = "none", delimiter: str = ",") -> str:
        from edgetab.formats import csv

        return csv.render([self], repeat, delimiter)

    def to_dataframe(self, repeat: Repeat = "both") -> "pandas.DataFrame":
        """A frame of strings. Stacked header rows become a MultiIndex."""
        from edgetab.formats import dataframe

        return dataframe.build(self, repeat)

    def to_json(self) -> str:
        from edgetab.formats import json

        return json.render([self])

    @staticmethod
    def from_json(text: str | bytes) -> "Table":
        from edgetab.formats import json

        tables = json.parse(text, "This text")
        if len(tables) != 1:
            raise EdgetabError(
                f"This JSON holds {len(tables)} tables. Open it with edgetab.load, which returns a list."
            )
        return tables[0]

    def save(self, path: StrPath, repeat: Repeat = "none") -> None:
        """Write the format that the extension names: .html, .md, .csv, .xlsx or .json."""
        from edgetab.formats import save

        save([self], path, repeat=repeat)

    def draw(self, image: "ImageSource | None" = None) -> "Image.Image":
        """The cells drawn over the picture. Pass the picture to see it in colour, or if the table came from JSON."""
        from edgetab.formats.overlay import draw

        return draw([self], image)

    def _repr_html_(self) -> str:
        return self.to_html()
