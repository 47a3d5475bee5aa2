"""Model-labelled pages: a table is where edgetab and Table Transformer's detector both find one."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np
import regex

from edgetab import EdgetabError, Recognizer
from edgetab.core.types import Array, Box, Pixels
from training.harvest.boxes import as_boxes, mostly_inside, mutual_overlap, share_inside, sizes, stack, union
from training.harvest.cells import FIGURE
from training.harvest.page import HarvestedPage

DETECTOR = "microsoft/table-transformer-detection"
_DETECTOR_SIDE_PX = 512  # finds what 640 does, in two thirds of the time
_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_SURE_SCORE, _POSSIBLE_SCORE = 0.7, 0.4
_MOST_PAGE_SHARE = 0.75  # a larger box has swallowed the letterhead
_LEAST_FIGURES = 8  # on a page that is worth the models' time
_LEAST_EXPLAINED_SHARE = 0.65  # of a doubtful region, by agreed tables
_CONTENTS = regex.compile(r"(?i)(?:table of )?contents|index|目\s*[錄录次]|목\s*차|содержание|mục lục|indice")
_SAME_TABLE_OVERLAP = 0.7  # Table Transformer's boxes hug the text, and edgetab's the rules


def needs_models(page: HarvestedPage) -> bool:
    """Scans do, and pages with many figures whose tables the PDF does not give away."""
    lines = page.label.lines
    if page.grids or page.label.tables is not None:
        return False
    return lines is None or sum(bool(FIGURE.fullmatch(line.text or "")) for line in lines) >= _LEAST_FIGURES


class Jury:
    """Loads both models when they are first needed, each on one thread."""

    def label(self, page: HarvestedPage) -> HarvestedPage:
        ours = [table.bbox for table in self._recognizer.extract(page.grey, text=False)]
        if not ours and page.label.lines:
            return page  # there is nothing to agree on, and its lines are worth keeping
        return with_verdict(page, ours, *self._detect(page.grey))

    @cached_property
    def _recognizer(self) -> Recognizer:
        return Recognizer(threads=1)

    @cached_property
    def _detector(self) -> Any:
        try:
            import torch
            from transformers import TableTransformerForObjectDetection

            torch.set_num_threads(1)
            return TableTransformerForObjectDetection.from_pretrained(DETECTOR).eval().requires_grad_(False)
        except ImportError as error:
            raise EdgetabError('Model-labelled pages need: pip install -e ".[model-labels]"') from error
        except OSError as error:
            raise EdgetabError(f"Cannot get {DETECTOR} from Hugging Face: {error}") from error

    def _detect(self, grey: Pixels) -> tuple[Array, Array]:
        """Boxes and their scores. A sideways table is possible, and never sure."""
        detector = self._detector
        import torch

        scale = _DETECTOR_SIDE_PX / max(grey.shape)
        small = cv2.resize(
            grey, np.maximum(np.multiply(grey.shape[::-1], scale), 32).astype(int), None, 0, 0, cv2.INTER_AREA
        )
        colours = ((small[..., None] / 255 - _IMAGENET_MEAN) / _IMAGENET_SPREAD).astype(np.float32)
        output = detector(pixel_values=torch.from_numpy(colours).permute(2, 0, 1)[None])
        upright, sideways, _ = output.logits[0].softmax(-1).numpy().T
        middles, sides = np.split(output.pred_boxes[0].numpy() * (grey.shape[::-1] * 2), 2, axis=1)
        return np.hstack([middles - sides / 2, middles + sides / 2]), upright + np.minimum(sideways, _POSSIBLE_SCORE)


def with_verdict(page: HarvestedPage, ours: list[Box], theirs: Array, scores: Array) -> HarvestedPage:
    """Where only one model finds a table, or their boxes differ, the region is unsure."""
    label, is_possible = page.label, scores >= _POSSIBLE_SCORE
    matches = (mutual_overlap(ours, theirs) >= _SAME_TABLE_OVERLAP) & (scores >= _SURE_SCORE)
    if any(_CONTENTS.fullmatch(line.text or "") for line in (label.lines or [])[:4]):
        matches[:] = False  # both models take a list of contents for a table
    matches[sizes(stack(ours)).prod(1) > _MOST_PAGE_SHARE * page.grey.size] = False
    tables = [_snapped(box, page) for box, row in zip(ours, matches, strict=True) if row.any()]
    doubts = [box for box in label.unsure if box not in page.mere_alignments]
    rest = stack([*stack(ours)[~matches.any(1)], *theirs[is_possible & ~matches.any(0)], *doubts])
    # A table that is the smaller part of a doubtful region may have been cut short by both models.
    larger = rest[(share_inside(rest, tables).sum(1) < _LEAST_EXPLAINED_SHARE)]
    is_whole = ~mostly_inside(tables, larger)
    unsure = as_boxes(larger) + as_boxes(stack(tables)[~is_whole])
    tables = as_boxes(stack(tables)[is_whole])
    return replace(page, label=replace(label, labelled_by="model", tables=tables, unsure=unsure))


def _snapped(box: Box, page: HarvestedPage) -> Box:
    """Grown so that it cuts no line of text that is mostly inside."""
    lines = stack([line.bbox for line in page.label.lines or []])
    return union([box, *lines[mostly_inside(lines, [box])]])
