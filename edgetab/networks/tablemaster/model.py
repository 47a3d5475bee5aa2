"""Runs TableMASTER over a picture, in bands if the table is too long for one pass."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import chain, pairwise

import cv2
import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.structure import TableStructure
from edgetab.core.types import Array, Pixels
from edgetab.errors import EdgetabError
from edgetab.networks.tablemaster.canvas import SIDE, square_canvas, trimmed_canvas
from edgetab.networks.tablemaster.decoding import MAX_TOKENS, Decoding, OutOfTokens
from edgetab.networks.tablemaster.drafting import Drafter
from edgetab.networks.tablemaster.encoding import Grid, encode, pad, parse
from edgetab.networks.tablemaster.gridlines import find_gridlines
from edgetab.networks.tablemaster.vocabulary import BOXED, Vocabulary
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import SessionPool, Sessions
from edgetab.runtime.protocol import Backend

BAND_TOKENS = 0.85 * MAX_TOKENS  # room for a longer answer than FastTab's
LEGIBLE_FONT_PX, LEAST_FONT_PX = 6.5, 2.5  # on the canvas
_log = logging.getLogger(__name__)


class TableMaster:
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        self.vocabulary = Vocabulary(model.settings["tokens"])
        self.is_published = {"square": True, "trimmed": False}[model.settings["canvas"]]
        self._pool = SessionPool(model, backend, ("encoder", "step", "boxes"))

    def acquire(self) -> AbstractContextManager[Sessions]:
        return self._pool.acquire()

    def start(self, sessions: Sessions, pixels: Pixels, seed: list[str] | None) -> Decoding:
        """`seed` starts the drafts, and may be empty. None turns speculation off."""
        if self.is_published:
            canvas = square_canvas(pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR))
        else:
            canvas = trimmed_canvas(pixels)
        ids = self.vocabulary.ids
        drafter = None if seed is None else Drafter(self.vocabulary, [ids[t] for t in seed[1:] if t in ids])
        return Decoding(sessions, self.vocabulary, canvas, drafter)

    def predict(
        self, pixels: Pixels, origin: tuple[int, int], crop: Crop, fasttab_result: TableStructure
    ) -> TableStructure:
        """`pixels` are what the network sees, and the crop's crop starts at `origin` in them.

        `fasttab_result` is FastTab's answer, which supplies the drafts, the places to cut bands, and the line mask.
        """
        if crop.font_px * SIDE / crop.grey.shape[1] < LEAST_FONT_PX:
            raise EdgetabError(f"This table is too wide to be legible at TableMASTER's {SIDE} px. Use FastTab.")
        grids, boxes, probabilities, rows = [], [], list[float](), 0
        cuts = self._band_rows(crop, fasttab_result)
        _log.debug("TableMASTER reads the table in %d band(s) of rows", len(cuts) - 1)
        bands = (self._decode(pixels, origin, fasttab_result, *rows) for rows in pairwise(cuts))
        for decoding, found in chain.from_iterable(bands):
            found[[self.vocabulary.roles[token] not in BOXED for token in decoding.ids]] = np.nan
            grid = parse(decoding.ids, self.vocabulary)
            starts = np.where(grid.starts < 0, -1, grid.starts + len(probabilities))
            grids.append(Grid(grid.spans + np.array([rows, 0, rows, 0]), grid.header_rows, starts))
            boxes.append(found)
            probabilities += decoding.probabilities
            rows += grid.spans[:, 2].max()
        whole = pad(
            Grid(np.vstack([g.spans for g in grids]), grids[0].header_rows, np.hstack([g.starts for g in grids]))
        )
        return _structure(whole, np.vstack([*boxes, np.full(4, np.nan)]), np.array([*probabilities, 0]), fasttab_result)

    def _decode(
        self, pixels: Pixels, origin: tuple[int, int], fasttab_result: TableStructure, first: int, end: int
    ) -> list[tuple[Decoding, Array]]:
        """Some rows' tokens, and their boxes in the crop. A band that runs out of tokens is read in halves."""
        top = round(fasttab_result.ys[first]) + origin[1] if first else 0
        bottom = round(fasttab_result.ys[end]) + origin[1] if end < len(fasttab_result.ys) - 1 else len(pixels)
        try:
            with self.acquire() as sessions:
                decoding = self.start(sessions, pixels[top:bottom], draft_tokens(fasttab_result, first, end))
                decoding.finish()
                return [(decoding, decoding.boxes() + np.tile([-origin[0], top - origin[1]], 2))]
        except OutOfTokens:
            if not (inner := [row for row in _clear_rows(fasttab_result) if first < row < end]):
                raise
        middle = inner[len(inner) // 2]
        halves = (self._decode(pixels, origin, fasttab_result, *rows) for rows in pairwise((first, middle, end)))
        return list(chain.from_iterable(halves))

    def _band_rows(self, crop: Crop, fasttab_result: TableStructure) -> list[int]:
        """Where to cut: even bands, each within the token limit and legible, never through a merged cell."""
        n_rows = len(fasttab_result.ys) - 1
        count = len(draft_tokens(fasttab_result, 0, n_rows)) / BAND_TOKENS
        if not self.is_published:
            tallest = max(crop.font_px * SIDE / LEGIBLE_FONT_PX, crop.grey.shape[1])
            count = max(count, len(crop.grey) / tallest)
        clear = list(_clear_rows(fasttab_result))
        wanted = np.linspace(0, n_rows, int(np.ceil(count)) + 1)[1:-1]
        return sorted({0, n_rows, *(min(clear, key=lambda row: abs(row - cut), default=0) for cut in wanted)})


def draft_tokens(fasttab_result: TableStructure, first_row: int, end_row: int) -> list[str]:
    """Some of FastTab's rows, as tokens."""
    kept = (fasttab_result.spans[:, 0] >= first_row) & (fasttab_result.spans[:, 0] < end_row)
    spans = fasttab_result.spans[kept] - [first_row, 0, first_row, 0]
    return encode(spans, fasttab_result.has_text[kept], fasttab_result.header_rows * (first_row == 0))[0]


def _clear_rows(fasttab_result: TableStructure) -> Iterator[int]:
    cell_map = fasttab_result.cell_map()
    return (
        row
        for row in range(fasttab_result.header_rows + 1, len(cell_map))
        if (cell_map[row] != cell_map[row - 1]).all()
    )


def _structure(grid: Grid, boxes: Array, probabilities: Array, fasttab_result: TableStructure) -> TableStructure:
    """`boxes` and `probabilities` are by token. Their last entries stand for the cells that pad short rows."""
    text_boxes = boxes[grid.starts]
    return replace(
        fasttab_result,
        ys=find_gridlines(grid.spans, text_boxes, 0, fasttab_result),
        xs=find_gridlines(grid.spans, text_boxes, 1, fasttab_result),
        spans=grid.spans,
        has_text=~np.isnan(text_boxes[:, 0]),
        header_rows=grid.header_rows,
        cell_confidences=probabilities[grid.starts],
        confidence=float(probabilities[:-1].prod() * (grid.starts >= 0).mean()),
    )
