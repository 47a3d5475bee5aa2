"""What `join_pages` needs to know about a table's page, once the page's picture is gone."""

from typing import NamedTuple

from edgetab.core.types import Box


class Line(NamedTuple):
    """An unbroken run of print. Its text is not kept, since a PDF may hide that under a redaction box."""

    bbox: Box  # in shares of the page's width and height
    words: frozenset[int] | None = None  # their hashes, which hold only within one process; None on a scan
    caption_label: str | None = None  # the "3" of "Table 3"
    says_continued: bool = False


class Surroundings(NamedTuple):
    top: float  # of the table, as a share of the page's height
    bottom: float
    above: tuple[Line, ...]  # from the top of the page down
    below: tuple[Line, ...]
    text_centres: tuple[float, ...]  # where each column's print lies, as a share of the column's width
