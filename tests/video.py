"""Generated video of a page on a desk."""

import cv2
import numpy as np
from PIL import Image

from tests.helpers import PROSE, Sheet

SIZE = 1920, 1080


def page(rows, px=22):
    """With a line of prose above and below its table."""
    sheet = Sheet(rows, px=px)
    paper = Image.new("L", (sheet.image.width + 8 * px, sheet.image.height + 14 * px), 255)
    paper.paste(sheet.image, (4 * px, 6 * px))
    sheet.pen = type(sheet.pen)(paper)
    for y in (2.5, 3.8, paper.height / px - 5, paper.height / px - 3.7):
        sheet.write(4 * px + 20, y * px, PROSE[round(7 * y) % 60 :][:66].strip())
    return np.asarray(paper)


class Camera:
    def __init__(self, seed=0):
        self._random = np.random.default_rng(seed)
        self._desk = cv2.resize(self._random.integers(70, 110, (40, 12), np.uint8), SIZE)
        self._grain = self._random.standard_normal((SIZE[1] + 64, SIZE[0] + 64), np.float32)

    def frame(self, paper, shake=1.5, shift=(0, 0), zoom=1.0, blur=0, glare=None, light=0.82, grain=2):
        """`shake` and `blur` are in pixels, and `glare` is the centre of a spot."""
        grey = self._desk.copy()
        if paper is not None:
            centre = np.divide(paper.shape[::-1], 2)
            matrix = cv2.getRotationMatrix2D(centre, 2 + self._random.normal(0, shake / 30), zoom)
            matrix[:, 2] += np.divide(SIZE, 2) - centre + shift + self._random.normal(0, shake, 2)
            cv2.warpAffine(paper, matrix, SIZE, grey, borderMode=cv2.BORDER_TRANSPARENT)
        lit = cv2.blur(grey, (blur + 1, blur // 2 + 1)) * np.float32(light)
        if glare:
            across, down = (
                np.exp(-(((np.arange(side) - at) / 110) ** 2)) for side, at in zip(SIZE, glare, strict=True)
            )
            lit += np.outer(500 * down, across).astype(np.float32)
        x, y = self._random.integers(0, 64, 2)
        lit += grain * self._grain[y : y + SIZE[1], x : x + SIZE[0]]
        return cv2.cvtColor(lit.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
