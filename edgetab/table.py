"""The result: a grid of cells, and the ways to hand it over."""

import os
from typing import IO, TYPE_CHECKING, Any

from edgetab.core.files import StrPath, explained, read_bytes
from edgetab.core.results import Repeat, TableData, TableWarning
from edgetab.errors import EdgetabError
from edgetab.formats import csv, html, json, markdown, save
from edgetab.formats.locales import parse_locale
from edgetab.io.images import ImageSource

if TYPE_CHECKING:
    import pandas
    from PIL import Image

    from edgetab.formats.values import Value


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
        caption: its title, with its label, such as "Table 3". Only `extract` looks for one.
        notes: the footnotes and sources below it, likewise.
        outside_words: the words of those, and any others beyond the grid.
        backdrop: the grey picture that `draw` uses. Set it to None to free it.
        findings: the part of `warnings` that does not follow from the text, and so is stored.
        surroundings: the print around it on its page, for `join_pages`. It is not saved.

    Each method's `repeat` is as for `to_rows`, and a wrong one raises an EdgetabError.
    """

    @property
    def warnings(self) -> list[TableWarning]:
        """A new list of what a person should know, such as doubtful cells, glare, or a total that does not add up.

        It follows the cells' text as it now stands, with no locale.
        """
        from edgetab.formats.values import all_warnings

        return all_warnings(self, None)

    @property
    def needs_review(self) -> bool:
        """Whether a person should check it: true if it has any warning, other than of a value that reads two ways."""
        from edgetab.formats.checks import doubts

        return bool(doubts(self))

    def to_values(self, locale: str | None = None, *, repeat: Repeat = "none") -> "list[list[Value]]":
        """Return `n_rows` lists of `n_cols` values: Decimal, date, bool, str, or None where there is nothing.

        A column is converted whole or stays text, and headings stay text. 12.5% is Decimal("0.125").

        Args:
            locale: such as "de" or "en_GB". It settles the columns that can be read two ways, and no others.
            repeat: as for `to_rows`.

        Raises:
            EdgetabError: if `locale` or `repeat` is unknown.
        """
        from edgetab.formats.values import read_values

        return read_values(self, parse_locale(locale)).rows(self, repeat)

    def to_html(self, standalone: bool = False) -> str:
        """Return a `<table>` element with its text escaped or, if `standalone`, a whole page."""
        return "".join(html.page([self])) if standalone else html.fragment(self)

    def to_markdown(self, repeat: Repeat = "none") -> str:
        """Return GitHub-flavoured Markdown, with stacked headings joined. `repeat` is as for `to_rows`."""
        return "".join(markdown.render([self], repeat))

    def to_csv(self, repeat: Repeat = "none", delimiter: str = ",", *, escape_formulas: bool = True) -> str:
        """Return CSV, parted by the one character `delimiter`. `repeat` is as for `to_rows`.

        Text that a spreadsheet would run as a formula gets a leading apostrophe, unless `escape_formulas` is False.

        Raises:
            EdgetabError: if `delimiter` is not one character, or is a quote or a line break.
        """
        return "".join(csv.render([self], repeat, delimiter, escape_formulas))

    def to_dataframe(
        self, repeat: Repeat = "both", *, typed: bool = False, locale: str | None = None
    ) -> "pandas.DataFrame":
        """Return a frame of strings. Stacked header rows become a MultiIndex. `repeat` is as for `to_rows`.

        Args:
            typed: True gives what `to_values` does, in columns of Int64, float64, datetime64, boolean or str.
            locale: as for `to_values`.

        Raises:
            EdgetabError: if pandas is not installed, or `locale` is unknown.
        """
        from edgetab.formats import dataframe

        return dataframe.build(self, repeat, typed, parse_locale(locale))

    def to_json(self) -> str:
        """Return everything but the picture as JSON, which `from_json` and `edgetab.load` read back."""
        return "".join(json.render([self], None))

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
        self,
        path: StrPath | IO[Any],
        repeat: Repeat = "none",
        *,
        locale: str | None = None,
        escape_formulas: bool = True,
        format: str | None = None,
    ) -> None:
        """Write the format that `path`'s extension names: .html, .md, .csv, .xlsx or .json.

        It takes what `edgetab.save` takes.

        Raises:
            EdgetabError: as `edgetab.save` does.
        """
        save(self, path, repeat=repeat, locale=locale, escape_formulas=escape_formulas, format=format)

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


def load(path: StrPath | IO[Any]) -> list[Table]:
    """Return the tables in JSON that `edgetab.save` or the command wrote.

    Args:
        path: a path, or an open file or buffer, which is read from where it stands.

    Raises:
        EdgetabError: if the file cannot be read, is damaged, or is of a newer format.
    """
    if isinstance(path, str | os.PathLike):
        return json.parse(read_bytes(path), str(path), Table)
    if not hasattr(path, "read"):
        raise EdgetabError(f"load takes a path or an open file, not a {type(path).__name__}. See Table.from_json.")
    name = str(getattr(path, "name", "<buffer>"))
    with explained("read", name, "Pass a file that is open for reading"):
        text = path.read()
    if not text:
        raise EdgetabError(f"{name} is empty, or stands at its end. If it was just written, call seek(0) first.")
    return json.parse(text, name, Table)
