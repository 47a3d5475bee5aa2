"""Draws the sample table that ships with edgetab. Its figures are made up."""

from random import Random

import cv2

from edgetab.io.images import SAMPLE
from training.render import draw
from training.render.content import from_rows
from training.render.style import Style

ROWS = """
Region:2x1 | Product:2x1 | Units sold:1x2 | Revenue:2x1 | Change:2x1
2025 | 2026
North:2x1 | Kiosks | 1,204 | 1,390 | $412,500.00 | 15.4%
Scanners | 860 | 795 | $96,350.50 | -7.6%
South:2x1 | Kiosks | 640 | 702 | $208,000.00 | 9.7%
Label printers | 75 | 8 | $1,120.00 | -89.3%
Total:1x2 | 2,779 | 2,895 | $717,970.50 | 4.2%
"""


def cell(entry: str) -> tuple[str, int, int, str]:
    text, _, size = entry.partition(":")
    rowspan, colspan = map(int, (size or "1x1").split("x"))
    return text, rowspan, colspan, "bl" * (text == "Total")


if __name__ == "__main__":
    content = from_rows([[cell(entry) for entry in line.split(" | ")] for line in ROWS.strip().splitlines()], 2)
    style = Style(family="Lato", pad_x=0.9, head_align="c", own_align=True, head_fill=232, rule_tone=110)
    cv2.imwrite(str(SAMPLE), draw(content, style, Random(1)).grey)
