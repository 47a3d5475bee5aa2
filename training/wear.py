"""What happens to print before it reaches us: stamps, redaction, faxes, scanners, screens and shadows.

None of it moves the print, so labels stay as they are. `warp` has what does.
"""

from random import Random

import cv2
import numpy as np

from edgetab.core.imaging import resize
from edgetab.core.types import Array, Pixels
from edgetab.tools.anonymise import METHODS, anonymise

_STAMP_WORDS = ("COPY", "PAID", "DRAFT", "RECEIVED", "12 MAR 2024", "No. 4817")


def stamp(grey: Pixels, font_px: float, rnd: Random) -> Pixels:
    """A seal, a watermark or a pen stroke, paler than the print."""
    mark = np.full_like(grey, 255)
    tone, pen = rnd.randint(90, 225), max(1, round(font_px * rnd.uniform(0.05, 0.25)))
    x, y = (rnd.randrange(side) for side in grey.shape[::-1])
    radius = round(font_px * rnd.uniform(2, 6))
    if rnd.random() < 0.5:
        cv2.circle(mark, (x, y + radius), radius, tone, pen, cv2.LINE_AA)
    elif rnd.random() < 0.5:
        cv2.rectangle(mark, (x, y), (x + 2 * radius, y + radius), tone, pen)
    size = font_px * rnd.uniform(0.05, 0.25)
    cv2.putText(mark, rnd.choice(_STAMP_WORDS), (x - radius, y + radius // 2), 0, size, max(tone, 150), pen)
    turn = cv2.getRotationMatrix2D((x, y), rnd.uniform(-60, 60), 1)
    return cv2.multiply(grey, cv2.warpAffine(mark, turn, mark.shape[::-1], borderValue=255), scale=1 / 255)


def redact(grey: Pixels, lines: Array, font_px: float, rnd: Random) -> None:
    """Blur, pixelate or fill some or all of the lines, in place."""
    share = rnd.choice([0.2, 1, 1])
    chosen = (lines[[rnd.random() < share for _ in lines]] + np.array([0, 1, 0, -1])).clip(0)
    anonymise(grey, chosen, rnd.choice(METHODS), font_px * rnd.uniform(0.2, 0.5))


def fax(grey: Pixels, font_px: float, rnd: Random) -> Pixels:
    """Black and white, with ragged edges, and often with half as many lines as columns."""
    height, width = grey.shape
    gain = max(1.0, rnd.uniform(20, 28) / font_px)  # 200 dpi across
    size = round(width * gain), max(1, round(height * gain * rnd.choice([0.5, 1, 1])))
    scan = add_grain(cv2.resize(grey, size, interpolation=cv2.INTER_LINEAR), rnd.uniform(0, 16), rnd)
    darkest, lightest = cv2.minMaxLoc(grey)[:2]
    level = darkest + (lightest - darkest) * rnd.uniform(0.5, 0.75)
    return resize(cv2.threshold(scan, level, 255, cv2.THRESH_BINARY)[1], width, height)


def jpeg(grey: Pixels, quality: int) -> Pixels:
    encoded = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))


def add_grain(grey: Pixels, sigma: float, rnd: Random) -> Pixels:
    cv2.setRNGSeed(rnd.getrandbits(31))
    return cv2.add(grey, cv2.randn(np.empty(grey.shape, np.int16), 0, sigma), dtype=cv2.CV_8U)


def shade(grey: Pixels, rnd: Random) -> Pixels:
    """Uneven light, and sometimes creases, or the edge of a hand's or a phone's shadow."""
    random = np.random.default_rng(rnd.getrandbits(32))
    light = cv2.resize(random.uniform(rnd.uniform(0.6, 1), 1, (3, 4)).astype(np.float32), grey.shape[::-1])
    if rnd.random() < 0.5:
        field = cv2.resize(random.standard_normal((3, 4), np.float32), grey.shape[::-1], interpolation=cv2.INTER_CUBIC)
        light *= 1 - rnd.uniform(0.2, 0.6) * (field * 10 ** rnd.uniform(0.3, 1.7)).clip(0, 1)
    if rnd.random() < 0.3:  # creases, whose facets each catch the light in their own way
        facets = random.uniform(rnd.uniform(0.65, 0.9), 1, (rnd.randint(3, 20), rnd.randint(3, 20))).astype(np.float32)
        ys, xs = (
            cv2.resize(random.uniform(0, side, (5, 5)).astype(np.float32), grey.shape[::-1]) for side in facets.shape
        )
        light *= cv2.remap(facets, xs, ys, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    return cv2.multiply(grey, light, dtype=cv2.CV_8U)


def reproduce(grey: Pixels, size: tuple[int, int], px: float, rnd: Random) -> Pixels:
    """Resize to `size`, at which the font is `px` high, by way of a scanner, a fax or a screen."""
    luck, source_px = rnd.random(), px * len(grey) / size[1]
    if luck < 0.04 and source_px > 1.3 * px:
        grey = fax(grey, source_px, rnd)
    if luck > 0.6 and (low := rnd.uniform(6.5, 9.5) / px) < 1:
        grey = resize(grey, *(max(2, round(side * low)) for side in size))
    if rnd.random() < 0.12:
        grey = jpeg(grey, rnd.randint(25, 85))
    grey = resize(grey, *size)
    if rnd.random() < 0.1:
        grey = cv2.GaussianBlur(grey, (5, 5), rnd.uniform(0.4, 0.09 * px + 0.1))
    return stamp(grey, px, rnd) if rnd.random() < 0.04 else grey


def relight(grey: Pixels, rnd: Random) -> Pixels:
    """Random ink strength, paper tone, shadow and noise."""
    ink = np.linspace(1, 0, 256) ** rnd.uniform(0.6, 1.5) * (rnd.uniform(0.5, 1) if rnd.random() < 0.2 else 1)
    paper = rnd.uniform(200, 255) if rnd.random() < 0.12 else 255
    grey = cv2.LUT(grey, (paper * (1 - ink)).astype(np.uint8))
    if rnd.random() < 0.1:
        grey = shade(grey, rnd)
    return add_grain(grey, rnd.uniform(0, 9), rnd) if rnd.random() < 0.12 else grey
