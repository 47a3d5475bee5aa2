"""What happens to a table between the printer and us: stamps, redaction, scanners, screens and cameras."""

from random import Random

import cv2
import numpy as np

from edgetab.arrays import Pixels
from edgetab.evaluation.anonymise import METHODS, anonymise
from edgetab.survey import resize
from training.labelled import LabelledTable


def deface(table: LabelledTable, rnd: Random) -> None:
    """Now and then, stamp or redact a drawn table in place."""
    if rnd.random() < 0.03:
        mark = np.full_like(table.grey, 255)
        centre, tone = [rnd.randrange(side) for side in mark.shape[::-1]], rnd.randint(110, 225)
        if rnd.random() < 0.5:
            cv2.circle(mark, centre, round(table.font_px * rnd.uniform(2, 6)), tone, rnd.randint(2, 6))
        cv2.putText(mark, rnd.choice(["COPY", "PAID", "DRAFT"]), centre, 0, rnd.uniform(1, 5), max(tone, 170), 3)
        turn = cv2.getRotationMatrix2D(centre, rnd.uniform(-60, 60), 1)
        np.minimum(table.grey, cv2.warpAffine(mark, turn, mark.shape[::-1], borderValue=255), out=table.grey)
    if table.drawn is not None and rnd.random() < 0.025:
        share = rnd.choice([0.2, 1, 1])
        lines = table.drawn.lines[[rnd.random() < share for _ in table.drawn.lines]] + np.array([0, 1, 0, -1])
        anonymise(table.grey, lines, rnd.choice(METHODS), table.font_px * rnd.uniform(0.2, 0.5))


def reproduce(grey: Pixels, size: tuple[int, int], px: float, rnd: Random) -> Pixels:
    """Resize to `size`, at which the font is `px` high, by way of a scanner or a screen."""
    luck = rnd.random()
    if luck < 0.05 and grey.shape[1] > 1.3 * size[0]:
        grey = cv2.threshold(grey, rnd.randint(130, 210), 255, cv2.THRESH_BINARY)[1]
    if luck > 0.6 and (low := rnd.uniform(6.5, 9.5) / px) < 1:
        grey = resize(grey, *(max(2, round(side * low)) for side in size))
    if rnd.random() < 0.12:
        encoded = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, rnd.randint(25, 85)])[1]
        grey = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))
    grey = resize(grey, *size)
    if rnd.random() < 0.1:
        grey = cv2.GaussianBlur(grey, (5, 5), rnd.uniform(0.4, 0.09 * px + 0.1))
    if rnd.random() < 0.12:  # what is left after straightening
        tilt_y, tilt_x = (rnd.uniform(-1, 1) * min(0.02, 0.5 * px / side) for side in size)
        shear = np.array([[1, tilt_x, -tilt_x * size[1] / 2], [tilt_y, 1, -tilt_y * size[0] / 2]])
        grey = cv2.warpAffine(grey, shear, size, borderValue=255)
    return grey


def relight(grey: Pixels, rnd: Random) -> Pixels:
    """Random ink strength, paper tone, shadow and noise."""
    ink = np.linspace(1, 0, 256) ** rnd.uniform(0.6, 1.5) * (rnd.uniform(0.5, 1) if rnd.random() < 0.2 else 1)
    paper = rnd.uniform(200, 255) if rnd.random() < 0.12 else 255
    grey = cv2.LUT(grey, (paper * (1 - ink)).astype(np.uint8))
    random = np.random.default_rng(rnd.getrandbits(32))
    if rnd.random() < 0.08:
        shadow = cv2.resize(random.uniform(rnd.uniform(0.6, 1), 1, (3, 4)), grey.shape[::-1])
        grey = (grey * shadow).astype(np.uint8)
    if rnd.random() < 0.1:
        grey = (grey + random.normal(0, rnd.uniform(0, 9), grey.shape)).clip(0, 255).astype(np.uint8)
    return grey
