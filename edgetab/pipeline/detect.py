"""The detect stage: the regions of a page that may hold a table."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from edgetab.core.crop import inked_box
from edgetab.core.font_size import DEFAULT_FONT_PX
from edgetab.core.imaging import scaled
from edgetab.core.types import Array, Box
from edgetab.core.view import View, corners
from edgetab.core.warps import quarter_turns
from edgetab.core.words import Words
from edgetab.errors import EdgetabError
from edgetab.io.page import Page
from edgetab.networks.page import Detection, Detector
from edgetab.pipeline.patches.boxes import complete
from edgetab.pipeline.records import Region
from edgetab.pipeline.rectify.levelling import evenly_lit, font_px_of, level, with_straight_rows

_CROP_MARGIN_EMS = 3
_GRAINLESS_FONT_PX = 7  # at this size a scanner's grain has averaged out, and does not pass for ink
_PART_SHARE = 0.5  # of a picture: what was found on less is a part of a page, not of one table
_log = logging.getLogger(__name__)


class FoundTables(NamedTuple):
    view: View  # on which the boxes lie; for a scan or a photo, it may be a flattened copy of the page
    detection: Detection
    is_photo: bool = False


def detect(page: Page, detector: Detector, margin_ems: float) -> list[Region]:
    """In reading order. Each region takes in `margin_ems` of the page around its table."""
    view, detection, is_photo = find_tables(page, detector)
    _log.debug("the detector found %d table(s)", len(detection.boxes))
    boxes, regions = complete(view.pixels, detection), []
    outlines, captions, notes = (view.to_caller(corners(some)) for some in (boxes, detection.captions, detection.notes))
    for n in _reading_order(boxes, list(range(len(boxes)))):
        box = _with_margin(boxes[n], np.delete(boxes, n, 0), margin_ems * detection.font_px)
        region = Region(
            view.crop(*box.round().clip(0).astype(int).tolist()),
            is_certain=detection.scores[n] > detector.certain_score,
            outline=outlines[n],
            is_flat=detection.is_flat,
            is_photo=is_photo,
            neighbours=np.delete(outlines, n, 0),
            captions=captions,
            notes=notes,
        )
        _log.debug("%s has a score of %.2f", region, detection.scores[n])
        regions.append(_as_typeset(region, page.read_words) if page.read_words else region)
    if not page.read_words and not any(region.is_certain for region in regions) and _hugs_its_ink(page, detection):
        if 0 < (boxes[:, 2:] - boxes[:, :2]).prod(1).sum() < _PART_SHARE * view.pixels.size:
            return regions
        _log.debug("the picture may be one table")
        return [Region(page.view, is_certain=False)]
    return regions


def _hugs_its_ink(page: Page, detection: Detection) -> bool:
    """A page has margins, but a crop has hardly any."""
    grey = scaled(page.view.pixels, scale := min(_GRAINLESS_FONT_PX / detection.font_px, 1))
    if (box := inked_box(grey)) is None or not detection.is_flat:
        return False
    return bool(np.abs(box - (0, 0, *grey.shape[::-1])).max() < _CROP_MARGIN_EMS * detection.font_px * scale)


def find_tables(page: Page, detector: Detector) -> FoundTables:
    view = page.view
    if page.font_px:
        return FoundTables(view, detector.predict(view.pixels, page.font_px))
    if inked_box(view.pixels) is None:
        _log.debug("the page is blank")
        return FoundTables(view, Detection(np.empty((0, 4)), np.empty(0), DEFAULT_FONT_PX))
    if (levelled := level(lit := evenly_lit(view))) is None:
        return FoundTables(lit, detector.predict(lit.pixels, font_px_of(lit)))

    def detect_on(flat: View, is_photo: bool) -> FoundTables:
        return FoundTables(flat, detector.predict(flat.pixels, levelled.em * _gain(flat, view)), is_photo)

    if lit is not view:
        return detect_on(with_straight_rows(levelled) or levelled.level, is_photo=True)
    found = detect_on(levelled.level, is_photo=False)
    if not levelled.rotation.is_square and (quarters := levelled.rotation.quarters):
        # The sharpest lines may have been columns of figures, on a page that was upright.
        as_it_came = detect_on(quarter_turns(levelled.level, -quarters), is_photo=False)
        found = max(as_it_came, found, key=lambda each: each.detection.scores.max(initial=0))
    if found.detection.is_flat or (straight := with_straight_rows(levelled)) is None:
        return found
    _log.debug("the page was bent: detecting again on a flattened copy")
    return detect_on(straight, is_photo=True)


def _gain(flat: View, view: View) -> float:
    """The flattened copy's pixels for each of the view's, at its middle."""
    ends = np.divide(view.pixels.shape[::-1], 2) + np.array([[0, 0], [0, 1]])
    return float(np.linalg.norm(np.diff(flat.from_caller(view.to_caller(ends)), axis=0)))


def _with_margin(box: Array, others: Array, margin: float) -> Array:
    """A margin reaches at most halfway to another table."""
    gaps = np.hstack([box[:2] - others[:, 2:], others[:, :2] - box[2:]])  # to the left, top, right and bottom
    is_nearest_side = gaps == gaps.max(1, keepdims=True, initial=-np.inf)
    room = np.where(is_nearest_side, gaps.clip(0) / 2, np.inf).min(0, initial=margin)
    return np.asarray(box + room * [-1, -1, 1, 1])


def given_region(page: Page, box: Box) -> Region:
    """The caller's word that a box, in its units, holds one table."""
    ends = page.view.from_caller(np.reshape(box, (2, 2))).clip(0, page.view.pixels.shape[::-1])
    edges = ends.round().astype(int).ravel().tolist()
    if edges[0] == edges[2] or edges[1] == edges[3]:
        size = "{:.0f} x {:.0f}".format(*page.view.extent)
        raise EdgetabError(f"The region {box} lies outside page {page.number}, which measures {size}.")
    region = Region(page.view.crop(*edges), is_given=True)
    return _as_typeset(region, page.read_words) if page.read_words else region


def _as_typeset(region: Region, read_words: Callable[[], Words]) -> Region:
    """Its words say which way up it is."""
    inside = (words := read_words()).seen_in(region.view).within(region.view.pixels.shape)
    return replace(region, quarter_turns=words.take(inside).quarter_turns()) if len(inside) else region


def _reading_order(boxes: Array, some: list[int]) -> list[int]:
    """Cut into bands from top to bottom, then into columns, and so on."""
    for low, high in ((1, 3), (0, 2)):
        ordered = sorted(some, key=lambda n: boxes[n, low])
        for cut in range(1, len(ordered)):
            if boxes[ordered[:cut], high].max() <= boxes[ordered[cut], low]:
                return _reading_order(boxes, ordered[:cut]) + _reading_order(boxes, ordered[cut:])
    return sorted(some, key=lambda n: boxes[n, 1])
