"""Writes a corrected table as a picture and a label, which training and `edgetab evaluate` take."""

from pathlib import Path

import cv2

import edgetab
from edgetab.core.files import write_atomically

from .document import Document
from .draft import Draft
from .mesh import straighten

_STEM_LETTERS = 40  # so that the name stays within every file system's limit


def label_path(folder: Path, document: Document, draft: Draft) -> Path:
    """The digest parts documents of the same name. Training skips names that start with a dot."""
    stem = Path(document.name).stem.lstrip(".").replace("\\", "-")[:_STEM_LETTERS]
    return folder / f"{stem}-{document.digest[:8]}-p{draft.page}-t{draft.number}.json"


def write_label(path: Path, document: Document, draft: Draft) -> None:
    """Training takes upright pictures of one table, so it is cut from its page and straightened."""
    flat = straighten(draft.mesh, document.picture(draft.page))
    ys, xs = flat.ys.astype(float).tolist(), flat.xs.astype(float).tolist()
    picture_path = path.with_suffix(".png")
    label = edgetab.Table(
        *draft.shape, draft.header_rows, 1.0, (xs[0], ys[0], xs[-1], ys[-1]), source=picture_path.name
    )
    for cell in draft.cells:
        row, col, end_row, end_col = cell.span
        box = xs[col], ys[row], xs[end_col], ys[end_row]
        label.cells.append(edgetab.Cell(row, col, end_row - row, end_col - col, box, cell.text))
    write_atomically(picture_path, cv2.imencode(".png", flat.pixels)[1].tobytes())
    label.save(path)
