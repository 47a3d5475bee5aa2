"""Runs TableMASTER over a picture, in bands if the table is too long for one pass."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from edgetab.core.crop import Survey
from edgetab.core.structure import Layout
from edgetab.core.types import Array, Pixels
from edgetab.errors import EdgetabError
from edgetab.networks.tablemaster.canvas import SIDE, square_canvas, trimmed_canvas
from edgetab.networks.tablemaster.decoding import MAX_TOKENS, Decoding
from edgetab.networks.tablemaster.drafting import Drafter
from edgetab.networks.tablemaster.encoding import Grid, pad, parse, spell
from edgetab.networks.tablemaster.gridlines import find_gridlines
from edgetab.networks.tablemaster.vocabulary import BOXED, Vocabulary
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import Runner, Sessions
from edgetab.runtime.protocol import Backend

BAND_TOKENS = 0.85 * MAX_TOKENS  # room for a longer answer than FastTab's
LEGIBLE_FONT_PX, LEAST_FONT_PX = 6.5, 2.5  # on the canvas


class TableMaster:
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        self.vocabulary = Vocabulary(model.settings["tokens"])
        self.is_published = {"square": True, "trimmed": False}[model.settings["canvas"]]
        self._runner = Runner(model, backend, ("encoder", "step", "boxes"))

    def lend(self) -> AbstractContextManager[Sessions]:
        return self._runner.lend()

    def start(self, sessions: Sessions, pixels: Pixels, guess: list[str] | None) -> Decoding:
        """`guess` seeds the drafts, and may be empty. None turns speculation off."""
        if self.is_published:
            canvas = square_canvas(pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR))
        else:
            canvas = trimmed_canvas(pixels)
        ids = self.vocabulary.ids
        drafter = None if guess is None else Drafter(self.vocabulary, [ids[t] for t in guess[1:] if t in ids])
        return Decoding(sessions, self.vocabulary, canvas, drafter)

    def find_layout(self, pixels: Pixels, origin: tuple[int, int], picture: Survey, guide: Layout) -> Layout:
        """`pixels` are what the network sees, and the survey's crop starts at `origin` in them.

        `guide` is FastTab's answer, which supplies the drafts, the places to cut bands, and the line mask.
        """
        if picture.font_px * SIDE / picture.grey.shape[1] < LEAST_FONT_PX:
            raise EdgetabError(f"This table is too wide to be legible at TableMASTER's {SIDE} px. Use FastTab.")
        grids, boxes, chances, rows = [], [], list[float](), 0
        for first, end in pairwise(self._band_rows(picture, guide)):
            top = round(guide.ys[first]) + origin[1] if first else 0
            bottom = round(guide.ys[end]) + origin[1] if end < len(guide.ys) - 1 else len(pixels)
            with self.lend() as sessions:
                decoding = self.start(sessions, pixels[top:bottom], guess(guide, first, end))
                decoding.finish()
                found = decoding.boxes() + np.tile([-origin[0], top - origin[1]], 2)
            found[[self.vocabulary.roles[token] not in BOXED for token in decoding.ids]] = np.nan
            grid = parse(decoding.ids, self.vocabulary)
            starts = np.where(grid.starts < 0, -1, grid.starts + len(chances))
            grids.append(Grid(grid.spans + np.array([rows, 0, rows, 0]), grid.header_rows, starts))
            boxes.append(found)
            chances += decoding.chances
            rows += grid.spans[:, 2].max()
        whole = pad(
            Grid(np.vstack([g.spans for g in grids]), grids[0].header_rows, np.hstack([g.starts for g in grids]))
        )
        return _layout(whole, np.vstack([*boxes, np.full(4, np.nan)]), np.array([*chances, 0]), guide)

    def _band_rows(self, picture: Survey, guide: Layout) -> list[int]:
        """Where to cut: even bands, each within the token limit and legible, never through a merged cell."""
        n_rows = len(guide.ys) - 1
        count = len(guess(guide, 0, n_rows)) / BAND_TOKENS
        if not self.is_published:
            tallest = max(picture.font_px * SIDE / LEGIBLE_FONT_PX, picture.grey.shape[1])
            count = max(count, len(picture.grey) / tallest)
        clear = list(_clear_rows(guide))
        wanted = np.linspace(0, n_rows, int(np.ceil(count)) + 1)[1:-1]
        return sorted({0, n_rows, *(min(clear, key=lambda row: abs(row - cut), default=0) for cut in wanted)})


def guess(guide: Layout, first_row: int, end_row: int) -> list[str]:
    """Some of FastTab's rows, as tokens."""
    kept = (guide.spans[:, 0] >= first_row) & (guide.spans[:, 0] < end_row)
    spans = guide.spans[kept] - [first_row, 0, first_row, 0]
    return spell(spans, guide.has_text[kept], guide.header_rows * (first_row == 0))[0]


def _clear_rows(guide: Layout) -> Iterator[int]:
    owners = guide.owners()
    return (row for row in range(guide.header_rows + 1, len(owners)) if (owners[row] != owners[row - 1]).all())


def _layout(grid: Grid, boxes: Array, chances: Array, guide: Layout) -> Layout:
    """`boxes` and `chances` are by token. Their last entries stand for the cells that pad short rows."""
    text_boxes = boxes[grid.starts]
    return replace(
        guide,
        ys=find_gridlines(grid.spans, text_boxes, 0, guide),
        xs=find_gridlines(grid.spans, text_boxes, 1, guide),
        spans=grid.spans,
        has_text=~np.isnan(text_boxes[:, 0]),
        header_rows=grid.header_rows,
        cell_confidences=chances[grid.starts],
        confidence=float(chances[:-1].prod() * (grid.starts >= 0).mean()),
    )
