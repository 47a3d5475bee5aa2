"""CSV that a spreadsheet can open without running anything in it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from edgetab.core.results import Repeat, TableData
from edgetab.core.unicode import well_formed
from edgetab.errors import EdgetabError

_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# A signed number with no operator after it is either that number or no valid formula. Stars mark significance.
_SIGNED_NUMBER = re.compile(
    r"[+-] ?(?:[$€£¥₹₩₽₺] ?|[A-Z]{3} )?(?>[.,]?\d+(?:[.,'’\s]\d+)*(?:[eE][+-]?\d+)?[\s%]*)"
    r"(?:\*{2,}|\*(?=$|[†‡#])|(?![-+*/^&<>:~＋－＊／]))"
)
_CALL_OR_REFERENCE = re.compile(r'[=＝|!@"\\\t\r\n]|[^\W\d]\w*[(（]|\*\s*[^\W\d]')
_ONLY_SIGNS = re.compile(r"[-+−]+|\+ ?/ ?[-−]|-/[-+]|\+/\+")


def render(tables: Iterable[TableData], repeat: Repeat, delimiter: str, escape_formulas: bool) -> Iterator[str]:
    """A blank line parts one table from the next."""
    if not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\r\n':
        raise EdgetabError(f"delimiter must be one character, and no quote or line break, not {delimiter!r}.")
    for number, table in enumerate(table for table in tables if table.cells):
        rows = table.to_rows(repeat)
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=delimiter).writerows(
            map(_as_text, row) if escape_formulas else row for row in rows
        )
        yield "\r\n" * (number > 0) + well_formed(buffer.getvalue())


def _as_text(text: str) -> str:
    """An apostrophe is how spreadsheets mark text that looks like a formula."""
    if not _FORMULA_START.match(text) or _ONLY_SIGNS.fullmatch(text):
        return text
    return text if _SIGNED_NUMBER.match(text) and not _CALL_OR_REFERENCE.search(text) else f"'{text}"
