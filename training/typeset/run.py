"""Makes a run of pages. Each depends only on the seed and its number, so a run can be resumed."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import cv2
import numpy as np

from edgetab.core.types import Pixels
from edgetab.errors import EdgetabError
from training.dataset import DatasetWriter
from training.render.content import Corpus
from training.typeset.chance import Dice
from training.typeset.chromium import Chromium
from training.typeset.engines import find_libreoffice
from training.typeset.labels import Sheet, label_sheet
from training.typeset.languages import SHARES, Language
from training.typeset.libreoffice import draw_office_pages
from training.typeset.office_pages import OFFICE_KINDS, compose_office_page
from training.typeset.pages import KINDS, compose_web_page
from training.typeset.typefaces import can_write
from training.typeset.wording import Wording

_log = logging.getLogger(__name__)
_PAGES_PER_BATCH = 500  # LibreOffice takes seconds to start, so it draws all its pages of a batch at once
_LEAST_LINES = 5
_DARK_SHARES = {"web page": 0.3, "admin screen": 0.35, "spreadsheet": 0.12, "slide": 0.3}


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    corpus: Corpus | None = None
    word_lists: Path | None = None
    office_share: float = 0.05


@dataclass(frozen=True)
class _Plan:
    name: str
    kind: str
    language: Language
    dice: Dice


def typeset(out: Path, n_pages: int, recipe: Recipe) -> None:
    """Add to `out` those of the first `n_pages` pages that it lacks."""
    languages = {language: share for language, share in SHARES.items() if can_write(language)}
    if not languages:
        raise EdgetabError("None of the fonts that pages are set in is installed. Try: apt install fonts-liberation")
    if missing := [language.code for language in SHARES if language not in languages]:
        _log.warning("No font writes %s. DEBIAN_PACKAGES in typefaces.py lists the fonts.", ", ".join(missing))
    if recipe.office_share:
        find_libreoffice()
    with Chromium() as chromium, DatasetWriter(out) as writer:
        for numbers in batched(range(n_pages), _PAGES_PER_BATCH):
            plans = [_plan(number, recipe, languages) for number in numbers]
            for plan, sheet in _draw([plan for plan in plans if plan.name not in writer.names], recipe, chromium):
                page, grids = label_sheet(sheet, publisher="typeset")
                writer.add(plan.name, _toned(sheet.grey, plan), page, grids)
            _log.info("%d of %d pages", numbers[-1] + 1, n_pages)


def _plan(number: int, recipe: Recipe, languages: dict[Language, float]) -> _Plan:
    name = f"{recipe.seed}-{number:06}"
    dice = Dice(name)
    kinds = {kind: details.share for kind, details in KINDS.items()}
    if dice.chance(recipe.office_share):
        # A PDF's text does not spell out shaped scripts exactly, and LibreOffice's lines are read from a PDF.
        kinds, languages = OFFICE_KINDS, {key: share for key, share in languages.items() if not key.needs_shaping}
    return _Plan(name, dice.weighted(kinds), dice.weighted(languages), dice)


def _draw(plans: list[_Plan], recipe: Recipe, chromium: Chromium) -> Iterator[tuple[_Plan, Sheet]]:
    office_pages = []
    for plan in plans:
        words = Wording(plan.dice, plan.language, recipe.word_lists)
        if plan.kind in OFFICE_KINDS:
            office_pages.append(compose_office_page(words, recipe.corpus, plan.kind))
        else:
            yield plan, draw_web_page(chromium, words, recipe.corpus, plan.kind)
    yield from zip((plan for plan in plans if plan.kind in OFFICE_KINDS), draw_office_pages(office_pages), strict=True)


def draw_web_page(chromium: Chromium, words: Wording, corpus: Corpus | None, kind: str) -> Sheet:
    """A page that is left all but blank, because its table did not fit, is composed afresh."""
    while True:
        sheet = chromium.draw(compose_web_page(words, corpus, kind))
        if sum(len(part.lines) for part in sheet.parts) >= _LEAST_LINES:
            return sheet


def _toned(grey: Pixels, plan: _Plan) -> Pixels:
    """Some pages are light on dark, and some are on tinted paper."""
    dice, levels = plan.dice, np.arange(256)
    if dice.chance(_DARK_SHARES.get(plan.kind, 0.01)):
        levels = 255 - levels + dice.one(0, 17, 17, 34, 51)
    elif dice.chance(0.04):
        levels -= 17
    return cv2.LUT(grey, levels.clip(0, 255).astype(np.uint8))
