"""The detect stage: the regions of a page that may hold a table."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edgetab.core.crop import crop_to_ink
from edgetab.core.types import Box, Pixels
from edgetab.core.view import ScoredBox, View
from edgetab.core.words import Words
from edgetab.errors import EdgetabError
from edgetab.io.page import Page
from edgetab.networks.detector import Detector
from edgetab.pipeline.patches.boxes import fit_boxes
from edgetab.pipeline.patches.framing import choose_framing, fills_picture
from edgetab.pipeline.records import Rectify, Region
from edgetab.pipeline.rectify.search import flatten_page

_log = logging.getLogger(__name__)


def detect(page: Page, detector: Detector, rectified: Rectify) -> list[Region]:
    """In reading order. `rectified` lets `choose_framing` ask FastTab which of two regions is the table."""
    if page.read_words:
        boxes = find_boxes(page.view.pixels, detector)
        return [_as_typeset(_region(page.view, box, detector), page.read_words) for box in boxes]
    return _in_picture(page.view, detector, rectified)


def find_boxes(grey: Pixels, detector: Detector) -> list[ScoredBox]:
    """In reading order: down the page, and down each column where there are columns."""
    boxes = _in_reading_order(list(fit_boxes(grey, detector.predict(grey))))
    _log.debug("the detector found %d table(s)", len(boxes))
    return boxes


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


def _in_picture(view: View, detector: Detector, rectified: Rectify) -> list[Region]:
    if (crop := crop_to_ink(view.pixels)) is None:
        _log.debug("the page is blank")
        return []
    boxes = find_boxes(view.pixels, detector)
    if not fills_picture(boxes, crop) and (flat := flatten_page(view)) is not view:
        _log.debug("the page was lit unevenly, tilted or bent: detecting again on a flattened copy")
        view, crop, boxes = flat, crop_to_ink(flat.pixels) or crop, find_boxes(flat.pixels, detector)
    return choose_framing(view, crop, boxes, [_region(view, box, detector) for box in boxes], rectified)


def _region(page: View, box: ScoredBox, detector: Detector) -> Region:
    region = Region(page.crop(*box.box), is_certain=box.score > detector.thresholds.certain_score)
    _log.debug("%s has a score of %.2f", region, box.score)
    return region


def _in_reading_order(boxes: list[ScoredBox]) -> list[ScoredBox]:
    """Cut into bands from top to bottom, then into columns, and so on."""
    for low, high in ((1, 3), (0, 2)):
        ordered = sorted(boxes, key=lambda box: box[low])
        for cut in range(1, len(ordered)):
            if max(box[high] for box in ordered[:cut]) <= ordered[cut][low]:
                return _in_reading_order(ordered[:cut]) + _in_reading_order(ordered[cut:])
    return sorted(boxes, key=lambda box: box.y0)
