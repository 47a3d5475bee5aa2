"""QuickRead's input: text lines scaled to one height and laid end to end. Training uses this too."""

from collections.abc import Sequence

import cv2
import numpy as np

from edgetab.core.types import Pixels

HEIGHT = 24
INK_HEIGHT = 22
FRAME_PX = 2  # the network makes one prediction per frame
STRIDE = 4
SIDE_GAP = 6
_LEAST_LINE_EMS = 1.3
_LEAST_CONTRAST = 32  # grey levels; fainter ink is not stretched to black


def fit_line(ink: Pixels, font_px: float) -> Pixels:
    """Scale a tight crop (0 is paper) to the strip's height, at full contrast, with paper around it.

    The line's own ink sets the scale. The font size only keeps a lone dash or dot from being blown up.
    """
    ink_height, ink_width = ink.shape
    scale = INK_HEIGHT / max(ink_height, _LEAST_LINE_EMS * font_px)
    height, width = max(1, round(ink_height * scale)), max(1, round(ink_width * scale))
    scaled = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    line = np.zeros((HEIGHT, width + 2 * SIDE_GAP + -width % STRIDE), np.uint8)
    top = (HEIGHT - height) // 2
    line[top : top + height, SIDE_GAP : SIDE_GAP + width] = cv2.convertScaleAbs(
        scaled, alpha=255 / max(int(scaled.max()), _LEAST_CONTRAST)
    )
    return line


def frame_edges(lines: Sequence[Pixels]) -> list[int]:
    """The frame at which each line starts in a strip of `lines`, then the strip's end."""
    return np.cumsum([0, *(line.shape[1] // FRAME_PX for line in lines)]).tolist()
