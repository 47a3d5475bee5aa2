"""Lines from labelled pages and freshly set ones, worn, cut as the line cutter cuts them, and packed into strips."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
import torch

from edgetab.core.symbols import UNKNOWN
from edgetab.core.types import Array, Pixels
from edgetab.networks.readers.cutter import GAP_PX, cut_line
from edgetab.networks.readers.strip import FRAME_PX
from training import wear
from training.batching import Batch
from training.labelled import LabelledPage
from training.quickread.phrases import Phrases
from training.quickread.typeset import typeset
from training.readers.alphabet import WIDE_ALPHABET, encode, within
from training.readers.network import Reader
from training.readers.shaping import Words
from training.sources import KNOWN_TEXT, Sources, endless

STRIP_PX, STRIPS = 1024, 8  # for each multiple of the batch size
MOST_LINE_EMS = 36
SIDE_MARGIN_EMS = 0.45
UPSIDE_DOWN_SHARE = 0.012  # these must not be legible, since reading tells which way up a picture is
LINES_A_PAGE, OPEN_PAGES = 48, 24
SET_PX = 32  # large enough that hinting leaves little trace once a line is scaled down
LEAST_PX, LEAST_DENSE_PX = 7.5, 11.5  # what is still legible: in Latin, and in scripts with more strokes


@dataclass(frozen=True)
class Scene:
    """A line of text with a little of what lies around it."""

    grey: Pixels
    box: Array  # an em high
    room: tuple[float, float]  # in ems: how far a crop may reach to the left and the right before other text
    text: str


@dataclass(frozen=True)
class Mix:
    """What a reader practises on."""

    word_share: float  # of the lines that are set; the rest are cells' text, figures and codes
    other_scripts: float  # a weight on those that WideRead lacks
    plain: float  # the chance that a page's line is taken if it is all ASCII


WIDE_MIX = Mix(word_share=0.8, other_scripts=0.05, plain=0.15)
FULL_MIX = Mix(word_share=0.85, other_scripts=1.5, plain=0.2)


def scenes(sources: Sources, mix: Mix, rnd: Random) -> Iterator[Scene]:
    """Endless. `real_share` of them come from pages."""
    loaders = sources.page_loaders(KNOWN_TEXT)
    pages, waiting, fresh = endless(loaders, rnd), list[Scene](), _set_scenes(sources, mix, rnd)
    while True:
        if loaders and rnd.random() < sources.real_share:
            for _ in range(2 if len(waiting) < LINES_A_PAGE * OPEN_PAGES else 0):
                waiting += (scene for scene in _page_scenes(next(pages), rnd) if _is_taken(scene.text, mix, rnd))
            if waiting:
                yield waiting.pop(rnd.randrange(len(waiting)))
        else:
            yield next(fresh)


def _is_taken(text: str, mix: Mix, rnd: Random) -> bool:
    if text.isascii():
        return rnd.random() < mix.plain
    return max(encode(text), default=0) < len(WIDE_ALPHABET) or rnd.random() < mix.other_scripts


def _page_scenes(page: LabelledPage, rnd: Random) -> Iterator[Scene]:
    boxes = np.array([line.bbox for line in page.lines], float)
    middles = boxes[:, 1::2].mean(1)
    for index in rnd.sample(range(len(boxes)), min(len(boxes), LINES_A_PAGE)):
        line, (x0, _, x1, _), y = page.lines[index], boxes[index], middles[index]
        em = line.font_px
        if not line.text or x1 - x0 > MOST_LINE_EMS * em or em < LEAST_PX:
            continue
        beside = boxes[np.abs(middles - y) < 0.7 * em]
        before = x0 - beside[beside[:, 0] < x0, 2].max(initial=-math.inf)
        after = beside[beside[:, 2] > x1, 0].min(initial=math.inf) - x1
        left, top = max(int(x0 - em), 0), max(int(y - 1.3 * em), 0)
        grey = page.grey[top : int(y + 1.3 * em), left : int(x1 + em)].copy()
        box = np.array([x0, y - em / 2, x1, y + em / 2]) - [left, top, left, top]
        if min(grey.shape) > em and min(before, after) >= 0:
            yield Scene(grey, box, (before / em, after / em), line.text)


def _set_scenes(sources: Sources, mix: Mix, rnd: Random) -> Iterator[Scene]:
    phrases, words = Phrases(sources.corpus), sources.words and Words(sources.words, mix.other_scripts)
    while True:
        em = rnd.choice([11, 12, 13, 15, 18]) if rnd.random() < 0.15 else SET_PX  # hinted, as on a screen
        if words and rnd.random() < mix.word_share:
            ink, text = words.draw(em + (em < 12), rnd) or (None, "")
        else:
            runs = phrases.draw(rnd)
            ink, text = typeset(runs, em, rnd), "".join(run.label for run in runs)
        if ink is not None and ink.any() and ink.shape[1] < MOST_LINE_EMS * em:
            yield _in_a_cell(ink, text, rnd)


def _in_a_cell(ink: Pixels, text: str, rnd: Random) -> Scene:
    """`ink` is two ems high, with its baseline at 1.3 em. It gets neighbours, rules and a fill."""
    em, (x, _, width, _) = len(ink) // 2, cv2.boundingRect((ink > 60).view(np.uint8))
    own, ink = np.pad(ink, ((em // 2, em // 2), (0, 0))), np.zeros((2 * em + em // 2 * 2, ink.shape[1]), np.uint8)
    middle = len(ink) / 2
    if rnd.random() < 0.015:  # the mask may call a rule or a speck text
        text = ""
    else:
        ink |= own
    for side in (-1, 1):
        if (luck := rnd.random()) < 0.25:
            shift = np.array([[1, 0, rnd.uniform(-0.5, 0.5) * width], [0, 1, side * em * rnd.uniform(1.05, 1.4)]])
            ink = cv2.max(ink, cv2.warpAffine(own, shift, ink.shape[::-1]))
        elif luck < 0.55:
            y = middle + side * em * rnd.uniform(0.45, 0.9)
            _rule(ink, (0, y + em * rnd.gauss(0, 0.04)), (ink.shape[1], y), em, rnd)
        if rnd.random() < 0.25:
            edge = x + width / 2 + side * (width / 2 + em * rnd.uniform(0.06, 0.6))
            _rule(ink, (edge + em * rnd.gauss(0, 0.05), 0), (edge, len(ink)), em, rnd)
    if em == SET_PX and (luck := rnd.random()) < 0.3:  # spread or starved ink
        ink = cv2.addWeighted(
            ink, 0.4, (cv2.dilate if luck < 0.2 else cv2.erode)(ink, np.ones((2, 2), np.uint8)), 0.6, 0
        )
    grey = ~ink
    if rnd.random() < 0.15:  # a fill or a badge, whose edge may show
        left, top, right, bottom = (max(round(em * rnd.uniform(-1, most)), 0) for most in (0.8, 0.85, 0.8, 0.85))
        area = slice(top, len(ink) - bottom), slice(left, ink.shape[1] - right)
        fill, tone = (rnd.randint(150, 240), 0) if rnd.random() < 0.5 else (rnd.randint(0, 150), 255)
        grey[area] = cv2.addWeighted(ink[area], (tone - fill) / 255, ink[area], 0, fill)
    return Scene(grey, np.array([x, middle - em / 2, x + max(width, 1), middle + em / 2]), (1, 1), text)


def _rule(ink: Pixels, start: tuple[float, float], end: tuple[float, float], em: int, rnd: Random) -> None:
    """Solid, dashed or dotted."""
    rule, pen = np.zeros_like(ink), max(1, round(em * rnd.uniform(0.02, 0.1)))
    cv2.line(rule, *(tuple(map(round, point)) for point in (start, end)), rnd.randint(70, 255), pen)
    if rnd.random() < 0.25:
        period, axis = max(2, round(em * rnd.uniform(0.15, 0.7))), int(end[0] - start[0] > end[1] - start[1])
        np.moveaxis(rule, axis, 0)[np.arange(rule.shape[axis]) % period >= 0.6 * period] = 0
    np.maximum(ink, rule, out=ink)


def worn_crop(scene: Scene, height: int, rnd: Random) -> Pixels:
    """After a scanner, a camera or a screen, and with a box as rough as the line mask gives."""
    grey, em = scene.grey, scene.box[3] - scene.box[1]
    least = LEAST_PX if max(scene.text, default="") < "\u0600" else LEAST_DENSE_PX
    is_native = em < SET_PX and rnd.random() < 0.55
    px = em if is_native else min(em, math.exp(rnd.uniform(math.log(least), math.log(max(em, least)))))
    if rnd.random() < 0.06:
        grey = wear.stamp(grey, em, rnd)
    if rnd.random() < 0.06 and em > 1.3 * least:
        grey, px = wear.fax(grey, em, rnd), em
    stretch = rnd.uniform(0.8, 1.25) if rnd.random() < 0.3 else 1
    size = max(2, round(grey.shape[1] * px / em * stretch)), max(2, round(len(grey) * px / em))
    x0, y0, x1, y1 = scene.box * np.tile(np.divide(size, grey.shape[::-1]), 2)
    grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    if rnd.random() < 0.2:
        tilt, slant = rnd.uniform(-1, 1) * min(0.04, 0.4 * px / size[0]), rnd.uniform(-0.1, 0.1)
        shear = np.array([[1, slant, -slant * size[1] / 2], [tilt, 1, -tilt * size[0] / 2]])
        grey = cv2.warpAffine(grey, shear, size, borderMode=cv2.BORDER_REPLICATE)
    if rnd.random() < 0.25:
        grey = cv2.GaussianBlur(grey, (5, 5), rnd.uniform(0.3, 0.45 * px / least))
    grey = wear.relight(grey, rnd)
    if rnd.random() < 0.3:
        grey = wear.jpeg(grey, rnd.randint(35, 95))
    before, after = (
        min(max(rnd.gauss(SIDE_MARGIN_EMS, 0.2), 0.02), room * rnd.uniform(0.4, 1), 0.95) * px for room in scene.room
    )
    middle = (y0 + y1) / 2 + px * rnd.triangular(-0.18, 0.18)
    half = px / 2 * math.exp(rnd.triangular(-0.33, 0.3, -0.05))
    return cut_line(grey, (x0 - before, middle - half, x1 + after, middle + half), height)


def strips(lines: Iterator[Scene], reader: type[Reader], rnd: Random, multiple: int) -> Iterator[Batch]:
    """Rows of one width, each filled with lines. "frames" has each line's first frame and its number of frames."""
    while True:
        image = np.zeros((STRIPS * multiple, 1, reader.height, STRIP_PX), np.uint8)
        ends = np.zeros(len(image), int)
        frames, labels, misfits = [], list[list[int]](), 0
        while misfits < 3:
            crop, text = worn_crop(scene := next(lines), reader.height, rnd), scene.text
            if rnd.random() < UPSIDE_DOWN_SHARE and len({*filter(str.islower, text)}) > 4:
                crop, text = crop[::-1, ::-1], UNKNOWN
            width = crop.shape[1] + GAP_PX
            if not (fits := ends + width <= STRIP_PX).any():
                misfits += bool(labels)
                continue
            start = int(ends[row := int(fits.argmax())])
            image[row, 0, :, start + GAP_PX // 2 :][:, : crop.shape[1]] = crop
            ends[row] += width
            frames.append(((row * STRIP_PX + start) // FRAME_PX, width // FRAME_PX))
            labels.append(within(encode(text), len(reader.alphabet)))
        yield {
            "image": torch.from_numpy(image),
            "frames": torch.tensor(frames),
            "classes": torch.tensor([index for label in labels for index in label]),
            "lengths": torch.tensor([len(label) for label in labels]),
        }
