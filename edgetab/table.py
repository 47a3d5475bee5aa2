"""The result: a grid of cells, and the ways to hand it over."""

from typing import TYPE_CHECKING

from edgetab.core.files import StrPath, read_bytes
from edgetab.core.results import Repeat, TableData
from edgetab.errors import EdgetabError
from edgetab.formats import csv, dataframe, html, json, markdown, save
from edgetab.io.images import ImageSource

if TYPE_CHECKING:
    import pandas
    from PIL import Image


class Table(TableData):
    """A table's grid and text. A picture with no table in it gives one with no cells.

    Attributes:
        n_rows, n_cols: the size of the grid.
        header_rows: how many rows at the top are headings.
        confidence: from 0 to 1, for the whole structure. It falls with the table's size.
        bbox: (x0, y0, x1, y1) in the caller's pixels, or in points from the top left for a PDF.
        page: counted from 1.
        source: the file's name, if it came from one.
        cells: in reading order. They tile the grid exactly.
        outside_words: a caption, notes, and words beyond the grid.
        backdrop: the grey picture that `draw` uses. Set it to None to free it.

    Each method's `repeat` is as for `to_rows`, and a wrong one raises an EdgetabError.
    """

    def to_html(self, standalone: bool = False) -> str:
        """Return a `<table>` element with its text escaped or, if `standalone`, a whole page."""
        return html.page([self]) if standalone else html.fragment(self)

    def to_markdown(self, repeat: Repeat = "none") -> str:
        """Return GitHub-flavoured Markdown, with stacked headings joined. `repeat` is as for `to_rows`."""
        return markdown.render([self], repeat)

    def to_csv(self, repeat: Repeat = "none", delimiter: str = ",", *, escape_formulas: bool = True) -> str:
        """Return CSV, parted by the one character `delimiter`. `repeat` is as for `to_rows`.

        Text that a spreadsheet would run as a formula gets a leading apostrophe, unless `escape_formulas` is False.
        """
        return csv.render([self], repeat, delimiter, escape_formulas)

    def to_dataframe(self, repeat: Repeat = "both") -> "pandas.DataFrame":
        """Return a frame of strings. Stacked header rows become a MultiIndex. `repeat` is as for `to_rows`.

        Raises:
            EdgetabError: if pandas is not installed.
        """
        return dataframe.build(self, repeat)

    def to_json(self) -> str:
        """Return everything but the picture as JSON, which `from_json` and `edgetab.load` read back."""
        return json.render([self])

    @staticmethod
    def from_json(text: str | bytes) -> "Table":
        """Return the table in `text`, which `to_json` wrote.

        Raises:
            EdgetabError: if the JSON is damaged, is of a newer format, or does not hold exactly one table.
        """
        tables = json.parse(text, "This text", Table)
        if len(tables) != 1:
            raise EdgetabError(
                f"This JSON holds {len(tables)} tables. Open it with edgetab.load, which returns a list."
            )
        return tables[0]

    def save(
        self, path: StrPath, repeat: Repeat = "none", *, locale: str | None = None, escape_formulas: bool = True
    ) -> None:
        """Write the format that `path`'s extension names: .html, .md, .csv, .xlsx or .json.

        Raises:
            EdgetabError: as `edgetab.save` does.
        """
        save([self], path, repeat=repeat, locale=locale, escape_formulas=escape_formulas)

    def draw(self, image: ImageSource | None = None) -> "Image.Image":
        """Return a PIL image of the cells drawn over the picture.

        Args:
            image: the picture. Pass it to see it in colour, or if the table came from JSON.

        Raises:
            EdgetabError: if `image` cannot be read, or is needed and absent.
        """
        from edgetab.formats.overlay import draw  # Pillow's drawing code is slow to import

        return draw([self], image)

    def _repr_html_(self) -> str:
        return self.to_html()


def load(path: StrPath) -> list[Table]:
    """Return the tables in the JSON file at `path`, which `edgetab.save` or the command wrote.

    Raises:
        EdgetabError: if the file cannot be read, is damaged, or is of a newer format.
    """
    return json.parse(read_bytes(path), str(path), Table)
