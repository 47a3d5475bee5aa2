"""Places words that the caller brings, from their own OCR or a PDF's text layer, into cells."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from edgetab.core.crop import Survey
from edgetab.core.structure import Layout
from edgetab.core.types import Array
from edgetab.core.view import View, bounds, corners
from edgetab.errors import EdgetabError
from edgetab.pipeline.text.ordering import in_reading_order
from edgetab.pipeline.text.splitting import split_all

type WordSource = Iterable[Sequence[Any]]  # (box or quadrilateral, text, anything else)
REACH_EMS = 1.0  # a word that touches no cell joins the nearest, if that is this close


class Words(NamedTuple):
    quads: Array  # N x 4 x 2, clockwise; the first edge is the top of the word as it is read
    texts: list[str]

    def take(self, indices: Iterable[int]) -> "Words":
        chosen = list(indices)
        return Words(self.quads[chosen], [self.texts[n] for n in chosen])

    def seen_in(self, view: View) -> "Words":
        """From the caller's coordinates to the view's pixels."""
        return Words(view.from_caller(self.quads), self.texts)

    def within(self, shape: tuple[int, ...]) -> Array:
        """The indices of the words whose centres lie in a picture of this shape."""
        centres = self.quads.mean(1)
        return np.flatnonzero(((centres > -2) & (centres < np.add(shape[1::-1], 2))).all(1))

    def directions(self) -> Array:
        """For each word, how many quarter turns anticlockwise would set it upright."""
        x, y = (self.quads[:, 1] - self.quads[:, 0]).T
        return np.asarray(np.round(np.arctan2(y, x) / (np.pi / 2)).astype(int) % 4)

    def quarter_turns(self) -> int:
        """The direction of most of the words."""
        return int(np.bincount(self.directions(), minlength=4).argmax())


def parse_words(words: WordSource) -> Words:
    """Blank words, which Tesseract lists for its blocks and lines, are left out."""
    quads, texts = [], []
    if not isinstance(words, Iterable):
        raise EdgetabError(f"words must be a list of (box, text) pairs, not {type(words).__name__}.")
    for word in words:
        try:
            box, text = np.asarray(word[0], float), word[1]
            if box.size not in (4, 8) or not np.isfinite(box).all() or not isinstance(text, str):
                raise ValueError
        except (ValueError, TypeError, LookupError) as error:
            raise EdgetabError(
                f"Cannot use the word {word!r:.80}. Give each as (box, text): (x0, y0, x1, y1) or four (x, y) corners, "
                "then a string."
            ) from error
        if text.strip():
            quads.append(box.reshape(4, 2) if box.size == 8 else corners(box.reshape(1, 4))[0])
            texts.append(text.strip())
    return Words(np.reshape(quads, (-1, 4, 2)), texts)


def match_words(words: Words, picture: Survey, layout: Layout) -> tuple[dict[int, str], list[int]]:
    """Each cell's text, and the indices of the words outside the table. `words` are in the survey's pixels."""
    import shapely

    boxes = bounds(words.quads)
    sources, pieces = [], []
    for index, split in enumerate(split_all(boxes, words.texts, picture, layout)):
        sources += [index] * len(split)
        pieces += split
    if not pieces:
        return {}, []
    cells = shapely.box(*layout.boxes().T)
    shapes = shapely.box(*np.array([piece.bbox for piece in pieces]).T)
    tree, owners = shapely.STRtree(cells), np.full(len(pieces), -1)
    found, cell = tree.query(shapely.centroid(shapes), "intersects")
    owners[found] = cell
    rest = np.flatnonzero(owners < 0)
    found, cell = tree.query(shapes[rest], "intersects")
    order = shapely.area(shapely.intersection(shapes[rest[found]], cells[cell])).argsort()
    owners[rest[found[order]]] = cell[order]  # the largest overlap is written last
    # Above and below a table are its caption and notes, so only words level with it can join from a distance.
    middles = np.array([piece.bbox[1] + piece.bbox[3] for piece in pieces]) / 2
    is_level = np.abs(middles - middles.clip(layout.ys[0], layout.ys[-1])) < 0.25 * picture.font_px
    rest = np.flatnonzero(owners < 0)
    found, cell = tree.query_nearest(shapes[rest], REACH_EMS * picture.font_px, all_matches=False)
    owners[rest[found]] = cell
    owners[~is_level] = -1
    rest = np.flatnonzero((owners < 0) & (np.bincount(sources)[sources] > 1))  # a word that was split is in the table
    owners[rest] = tree.nearest(shapes[rest])
    by_cell, directions = defaultdict(list), words.directions()[sources].tolist()
    for owner, piece, direction in zip(owners.tolist(), pieces, directions, strict=True):
        by_cell[owner].append((piece, direction))
    outside = [source for source, owner in zip(sources, owners.tolist(), strict=True) if owner < 0]
    return {owner: in_reading_order(found) for owner, found in by_cell.items() if owner >= 0}, outside
