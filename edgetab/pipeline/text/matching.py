"""Places words that the caller brings, from their own OCR or a PDF's text layer, into cells."""

from collections import defaultdict

import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.structure import TableStructure
from edgetab.core.view import bounds
from edgetab.core.words import Words
from edgetab.pipeline.text.ordering import in_reading_order
from edgetab.pipeline.text.splitting import split_all

REACH_EMS = 1.0  # a caller's word that touches no cell joins the nearest, if that is this close
_LEVEL_EMS = 0.25  # how far above or below the grid a word's middle may lie


def match_words(
    words: Words, crop: Crop, structure: TableStructure, reach_ems: float = REACH_EMS
) -> tuple[dict[int, str], list[int]]:
    """Each cell's text, and the indices of the words outside the table. `words` are in the crop's pixels."""
    import shapely

    boxes = bounds(words.quads)
    sources, pieces = [], []
    for index, split in enumerate(split_all(boxes, words.texts, crop, structure)):
        sources += [index] * len(split)
        pieces += split
    if not pieces:
        return {}, []
    cells = shapely.box(*structure.boxes().T)
    shapes = shapely.box(*np.array([piece.bbox for piece in pieces]).T)
    tree, cell_indices = shapely.STRtree(cells), np.full(len(pieces), -1)
    found, cell = tree.query(shapely.centroid(shapes), "intersects")
    cell_indices[found] = cell
    rest = np.flatnonzero(cell_indices < 0)
    found, cell = tree.query(shapes[rest], "intersects")
    order = shapely.area(shapely.intersection(shapes[rest[found]], cells[cell])).argsort()
    cell_indices[rest[found[order]]] = cell[order]  # the largest overlap is written last
    # Above and below a table are its caption and notes, so only words level with it can join from a distance.
    middles = np.array([piece.bbox[1] + piece.bbox[3] for piece in pieces]) / 2
    is_level = np.abs(middles - middles.clip(structure.ys[0], structure.ys[-1])) < _LEVEL_EMS * crop.font_px
    if reach_ems:
        rest = np.flatnonzero(cell_indices < 0)
        found, cell = tree.query_nearest(shapes[rest], reach_ems * crop.font_px, all_matches=False)
        cell_indices[rest[found]] = cell
    cell_indices[~is_level] = -1
    rest = np.flatnonzero(
        (cell_indices < 0) & (np.bincount(sources)[sources] > 1)
    )  # a word that was split is in the table
    cell_indices[rest] = tree.nearest(shapes[rest])
    by_cell, directions = defaultdict(list), words.directions()[sources].tolist()
    for cell_index, piece, direction in zip(cell_indices.tolist(), pieces, directions, strict=True):
        by_cell[cell_index].append((piece, direction))
    outside = [source for source, cell_index in zip(sources, cell_indices.tolist(), strict=True) if cell_index < 0]
    return {cell_index: in_reading_order(found) for cell_index, found in by_cell.items() if cell_index >= 0}, outside
