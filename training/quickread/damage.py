"""What happens to a line between the typesetter and the reader: resampling, scanning, and a careless crop."""

from random import Random

import cv2
import numpy as np

from edgetab.core.types import Pixels
from training.wear import add_grain, jpeg


def reproduce(ink: Pixels, em: int, px: float, rnd: Random) -> Pixels:
    """Bring a line set at `em` pixels to `px`, as a PDF viewer, a scanner or a camera would."""
    if rnd.random() < 0.1:  # an underline, or the rule of a total
        y = round(em * rnd.uniform(1.37, 1.55))
        ink[y : y + max(1, round(em * rnd.uniform(0.04, 0.08))), em - rnd.randint(0, em // 2) : -em] = 255
    if rnd.random() < 0.1:
        tilt = rnd.uniform(-1, 1) * min(0.03, 0.3 * em / ink.shape[1])
        shear = np.array([[1, rnd.uniform(-0.08, 0.08), 0], [tilt, 1, -tilt * ink.shape[1] / 2]])
        ink = cv2.warpAffine(ink, shear, ink.shape[::-1])
    if px == em:
        return compress(ink, rnd)
    if rnd.random() < 0.3:  # spread or starved ink
        ink = cv2.convertScaleAbs(cv2.blur(ink, (3, 3)), alpha=rnd.uniform(1, 2.2))
    elif rnd.random() < 0.15:
        ink = cv2.addWeighted(ink, 0.3, cv2.erode(ink, np.ones((2, 2), np.uint8)), 0.7, 0)
    stretch = rnd.uniform(0.8, 1.3) if rnd.random() < 0.4 else 1
    ink = cv2.resize(ink[rnd.randint(0, 5) :], None, fx=px / em * stretch, fy=px / em, interpolation=cv2.INTER_AREA)
    luck = rnd.random()
    if luck < 0.07 and px > 14:
        return (add_grain(ink, rnd.uniform(0, 18), rnd) > rnd.randint(70, 140)).astype(np.uint8) * 255
    if luck < 0.25:
        ink = cv2.GaussianBlur(ink, (5, 5), rnd.uniform(0.3, 0.055 * px))
    if rnd.random() < 0.5:
        ink = cv2.LUT(ink, (255 * np.linspace(0, 1, 256) ** rnd.uniform(0.6, 1.5)).astype(np.uint8))
    return compress(ink, rnd)


def compress(ink: Pixels, rnd: Random) -> Pixels:
    if rnd.random() < 0.2:
        ink = cv2.convertScaleAbs(ink, alpha=rnd.uniform(0.45, 1))
    if rnd.random() < 0.08:
        ink = add_grain(ink, rnd.uniform(1, 7), rnd)
    if rnd.random() < 0.5:
        ink = ~jpeg(~ink, rnd.choice([75, 90, rnd.randint(35, 95)]))
    return ink


def crop(ink: Pixels, px: float, rnd: Random) -> Pixels | None:
    """Cut to the ink as the runtime does, sometimes with a piece of a rule or of the next line left in."""
    x, y, width, height = cv2.boundingRect((ink > int(ink.max()) * rnd.uniform(0.2, 0.4)).astype(np.uint8))
    if not width:
        return None
    loose = rnd.random() < 0.15 and height > 0.55 * px
    above, below, before, after = (1 + loose * round(px * rnd.uniform(0, 0.45) ** 2 * 1.3) for _ in range(4))
    line = ink[max(0, y - above) : y + height + below, max(0, x - before) : x + width + after].copy()
    if loose:
        edge, tone = rnd.choice([0, -1]), rnd.uniform(0.2, 1)
        if rnd.random() < 0.5:
            line[edge] = np.roll(line[len(line) // 2], rnd.randrange(99)) * (np.arange(line.shape[1]) % 23 < 9) * tone
        elif rnd.random() < 0.7:
            line[edge] = int(line.max()) * tone
        else:
            line[:, edge] = int(line.max()) * tone * 0.6
    return line
