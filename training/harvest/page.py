"""Labels one page from what its PDF holds."""

import logging
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from edgetab.core.types import Array, Box, Pixels
from training.dataset import PageLabel, TableLabel
from training.harvest import regions
from training.harvest.boxes import as_boxes, grown, mostly_inside, mutual_overlap, share_inside, sizes, stack, union
from training.harvest.cells import AmbiguousGrid, label_grid, without_caption_and_notes
from training.harvest.grids import find_grids
from training.harvest.ink import ink_in
from training.harvest.lines import PageText, read_lines
from training.harvest.rendering import RenderedPage, render_page
from training.harvest.rules import Rules, find_rules
from training.harvest.tags import Tags, read_tags

logger = logging.getLogger(__name__)

_SMALLEST_GRID_EMS = (6, 2)  # smaller ones are check boxes and legends
_SMALLEST_FIGURE_EMS = 3
_LEAST_PROSE_EMS = (12, 1.8)  # two lines
_CAPTION_REACH_EMS = 3
_MOST_UNSURE_SHARE = 0.06  # of a page that is said to have no table: a logo, or a letter's details
_MOST_STRAY_SHARE = 0.5  # of the text's area, outside pictures: more means that text is drawn as outlines


@dataclass(frozen=True)
class HarvestedPage:
    grey: Pixels
    label: PageLabel
    grids: list[TableLabel]
    mere_alignments: list[Box] = field(default_factory=list)  # unsure regions with no rules, tags or figures


def harvest_page(page: Any, publisher: str, font_px: float) -> HarvestedPage:
    """`page` is a pypdfium2 page, and `font_px` the size at which to render its main font."""
    rendered = render_page(page, font_px)
    grey, font_px = rendered.grey, rendered.font_px
    if rendered.is_scan:
        return HarvestedPage(grey, PageLabel(publisher, "pdf", font_px, tables=None), [])
    rules = find_rules(rendered.drawing.edges, grey, font_px)
    text = read_lines(rendered.glyphs, grey, rules)
    grids, unsure = _drawn_tables(rendered, rules, text)
    tables = [grid.bbox for grid in grids]
    if tags := read_tags(page, text.glyphs, rendered.drawing.marked):
        for box in tags.tables:
            if not mostly_inside([box], tables + unsure)[0]:
                is_table = regions.holds_columns_of_figures(box, text, font_px) and not _touches(box, tables + unsure)
                (tables if is_table else unsure).append(_with_its_rules(box, rules, font_px))
    aligned = regions.aligned_text(text, tables + unsure, font_px)
    unsure += aligned
    pictures = rendered.drawing.pictures
    unsure += regions.printed_pictures(pictures[~mostly_inside(pictures, tables)], grey, text.stray_ink, font_px)
    is_all_text = not _has_outlined_text(text, pictures)
    is_known = is_all_text and bool(tables or sizes(stack(unsure)).prod(1).sum() < _MOST_UNSURE_SHARE * grey.size)
    label = PageLabel(publisher, "pdf", font_px, tables if is_known else None, unsure, lines=text.lines)
    if is_known and not tables and not unsure:
        label = replace(label, captions=[], notes=[])
    weak = [box for box in aligned if not regions.holds_columns_of_figures(box, text, font_px)]
    return HarvestedPage(grey, _with_tags(label, tags, rendered) if tags else label, grids, weak)


def _drawn_tables(page: RenderedPage, rules: Rules, text: PageText) -> tuple[list[TableLabel], list[Box]]:
    """The grids that make safe labels, and the boxes of the others."""
    smallest = np.multiply(_SMALLEST_GRID_EMS, page.font_px)
    grids = [grid for grid in find_grids(rules, page.font_px) if (sizes(stack([grid.bbox])) >= smallest).all()]
    boxes = [grid.bbox for grid in grids]
    tables, unsure = [], []
    for grid, overlaps in zip(grids, share_inside(boxes, boxes) + share_inside(boxes, boxes).T > 0.05, strict=True):
        try:
            if overlaps.sum() > 1:
                raise AmbiguousGrid("it holds another, or lies in one")
            body = without_caption_and_notes(grid, text)
            table = label_grid(body, text, page.drawing.curves)
            if regions.is_continued_outside(body, text, table.font_px):
                raise AmbiguousGrid("its headings or rows go on outside the rules")
            tables.append(table)
        except AmbiguousGrid as reason:
            logger.debug("Left out the grid at %s: %s", np.round(grid.bbox), reason)
            unsure.append(grid.bbox)
    return tables, unsure


def _touches(box: Box, others: list[Box]) -> bool:
    return bool(share_inside([box], others).any())


def _with_its_rules(box: Box, rules: Rules, font_px: float) -> Box:
    level = grown(rules.boxes[: len(rules.level)], 0, 0.5)
    near = level[share_inside(level, grown([box], 2 * font_px, font_px))[:, 0] > 0.9]
    return union(np.vstack([stack([box]), near]))


def _has_outlined_text(text: PageText, pictures: Array) -> bool:
    stray = text.stray_ink.sum(dtype=np.int64) - ink_in(text.stray_ink, pictures).sum()
    return bool(stray > _MOST_STRAY_SHARE * sizes(text.glyphs.boxes).prod(1).sum())


def _with_tags(label: PageLabel, tags: Tags, page: RenderedPage) -> PageLabel:
    tables, font_px = label.tables or [], label.font_px
    figures = np.vstack([stack(tags.figures), page.drawing.pictures]).clip(0, page.grey.shape[::-1] * 2)
    figures = figures[(sizes(figures).min(1) >= _SMALLEST_FIGURE_EMS * font_px) & ~mostly_inside(figures, tables)]
    paragraphs = stack(tags.paragraphs)
    figures = figures[(share_inside([*paragraphs, *tables], figures) < 0.9).all(0)]  # the rest are backgrounds
    figures = figures[~np.tril(mutual_overlap(figures, figures) > 0.8, -1).any(1)]
    is_prose = (sizes(paragraphs) >= np.multiply(_LEAST_PROSE_EMS, font_px)).all(1)
    prose = paragraphs[is_prose & (share_inside(paragraphs, tables + label.unsure).sum(1) < 0.2)]
    near = share_inside(tags.captions, grown(tables, 0, _CAPTION_REACH_EMS * font_px)) > 0
    # Few authors tag captions, so the lack of a tag proves nothing.
    captions = as_boxes(stack(tags.captions)[near.any(1)]) if tables and near.any(0).all() else label.captions
    return replace(label, figures=as_boxes(figures), prose=as_boxes(prose), captions=captions)
