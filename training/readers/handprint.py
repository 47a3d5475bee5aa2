"""Sheets of hand-printed numbers and dates, composed from pictures of single digits such as MNIST's."""

import re
from pathlib import Path
from random import Random

import cv2
import numpy as np

from edgetab.core.types import Pixels
from training.dataset import DatasetWriter, PageLabel, TextLine

FONT_PX = 26  # MNIST's digits are 20 pixels high
_FORMS = ("#", "##", "###", "####", "#.##", "##.##", "###,##", "#,###", "#,###.##", "-##", "##/##/##", "##-##-####")
_STROKES = {".": ((3, 23), (3, 24)), ",": ((4, 22), (2, 27)), "-": ((2, 15), (10, 14)), "/": ((10, 4), (2, 25))}
_ROWS, _COLUMNS, _ROW_PX, _COLUMN_PX = 12, 4, 44, 260


def write_sheets(digits: Path, out: Path, count: int) -> None:
    """`digits` has a folder for each digit, named 0 to 9, of 28 x 28 pictures that are light on black."""
    pictures = {str(digit): sorted((digits / str(digit)).glob("*.png")) for digit in range(10)}
    with DatasetWriter(out) as writer:
        for index in range(count):
            if (name := f"handprint-{index}") not in writer.names:
                grey, lines = _sheet(pictures, Random(index))
                writer.add(name, grey, PageLabel(digits.name, "engine", FONT_PX, None, lines=lines), [])


def _sheet(pictures: dict[str, list[Path]], rnd: Random) -> tuple[Pixels, list[TextLine]]:
    ink, lines = np.zeros(((_ROWS + 1) * _ROW_PX, _COLUMNS * _COLUMN_PX + _ROW_PX), np.uint8), []
    for row, col in np.ndindex(_ROWS, _COLUMNS):
        text = re.sub("#", lambda _: str(rnd.randrange(10)), rnd.choice(_FORMS))
        x = left = col * _COLUMN_PX + _ROW_PX // 2
        top, is_fine_pen = row * _ROW_PX + _ROW_PX // 2, rnd.random() < 0.5
        for char in text:
            mark = _mark(char, pictures, rnd)
            if is_fine_pen and char.isdigit():
                mark = cv2.addWeighted(mark, 0.3, cv2.erode(mark, np.ones((2, 2), np.uint8)), 0.7, 0)
            y = top + rnd.randint(-1, 1)
            ink[y : y + len(mark), x : x + mark.shape[1]] = mark
            x += mark.shape[1] + rnd.randint(0, 4)
        lines.append(TextLine((left, top + 1, x, top + 1 + FONT_PX), text, FONT_PX))
    return ~ink, lines


def _mark(char: str, pictures: dict[str, list[Path]], rnd: Random) -> Pixels:
    if char in _STROKES:
        start, end = np.add(_STROKES[char], [[rnd.randint(-1, 1), 0], [0, rnd.randint(-1, 0)]]).tolist()
        mark = cv2.line(np.zeros((28, 14), np.uint8), start, end, 255, 2, cv2.LINE_AA)
    else:
        mark = cv2.imdecode(np.fromfile(rnd.choice(pictures[char]), np.uint8), cv2.IMREAD_GRAYSCALE)
    x, _, width, _ = cv2.boundingRect(mark)
    return mark[:, x : x + width]
