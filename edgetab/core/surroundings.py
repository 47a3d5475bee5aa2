"""What `join_pages` needs to know about a table's page, once the page's picture is gone."""

from typing import NamedTuple

from edgetab.core.types import Box


class Line(NamedTuple):
    """An unbroken run of print."""

    bbox: Box  # in shares of the page's width and height
    text: str  # empty on a scan


class Surroundings(NamedTuple):
    top: float  # of the table, as a share of the page's height
    bottom: float
    above: tuple[Line, ...]  # from the top of the page down
    below: tuple[Line, ...]
    text_centres: tuple[float, ...]  # where each column's print lies, as a share of the column's width
