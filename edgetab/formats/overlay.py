"""Draws tables over the picture that they came from."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

from edgetab.core.results import Backdrop, Cell, TableData
from edgetab.errors import EdgetabError
from edgetab.formats.checks import by_cell, doubts
from edgetab.io.images import ImageSource, load_image

_HEADER, _MERGED, _UNCERTAIN, _EDGE = (30, 110, 230, 50), (20, 170, 90, 55), (255, 150, 0, 80), (210, 30, 90, 255)


def draw(tables: Sequence[TableData], image: ImageSource | None = None) -> Image.Image:
    """Header cells are tinted blue, merged ones green and those with a warning orange. The tables share one picture."""
    backdrop = tables[0].backdrop if image is None else Backdrop(load_image(image))
    if backdrop is None:
        raise EdgetabError("This table does not carry its picture. Pass it: table.draw(image).")
    pixels = backdrop.pixels
    picture = Image.fromarray(pixels if pixels.ndim == 2 else pixels[..., ::-1]).convert("RGB")
    pen = ImageDraw.Draw(picture, "RGBA")
    thickness = 1 + min(picture.size) // 900
    for table in tables:
        doubtful = by_cell(doubts(table))
        for cell in (cell for cell in table.cells if cell.page is None):
            points = [(x * backdrop.scale, y * backdrop.scale) for x, y in cell.polygon]
            if tint := _UNCERTAIN if (cell.row, cell.col) in doubtful else _tint(cell, table):
                pen.polygon(points, tint)
            pen.line([*points, points[0]], _EDGE, thickness)
    return picture


def _tint(cell: Cell, table: TableData) -> tuple[int, int, int, int] | None:
    if cell.row < table.header_rows:
        return _HEADER
    return _MERGED if cell.rowspan * cell.colspan > 1 else None
