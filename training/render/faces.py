"""Sets table text quickly: a glyph is its pixels column by column, so a line is a join of bytes."""

import unicodedata
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from edgetab.core.types import Pixels
from training.fonts import FALLBACKS, first_with, font

BLANK_LINE = "\u00a0"  # unlike a space, it survives wrapping


class Face:
    def __init__(self, pattern: str, em: int) -> None:
        self.height, self._baseline = round(em * 1.1), round(em * 0.86)
        x_height = -font(pattern, em).getbbox("x", anchor="ls")[1]
        self._px = em if x_height >= 0.42 * em else round(em * min(1.3, 0.45 * em / x_height))
        self._patterns = (pattern, *FALLBACKS)
        self._glyph = cache(self._draw_glyph)

    def width(self, text: str) -> int:
        return sum(map(len, map(self._glyph, text))) // self.height

    def ink(self, text: str) -> Pixels:
        """A line's pixels, where 0 is paper."""
        return np.frombuffer(b"".join(map(self._glyph, text)), np.uint8).reshape(-1, self.height).T

    def wrap(self, text: str, limit: float) -> list[str]:
        lines = []
        for paragraph in filter(None, text.split("\n")):
            if self.width(paragraph) <= limit:
                lines.append(paragraph)
                continue
            space = "" if max(paragraph) > "\u4dff" else " "
            line, used = "", 0
            for word in paragraph.split() if space else paragraph:
                needed = self.width(space + word)
                if line and used + needed > limit:
                    lines.append(line)
                    line = ""
                line, used = (line + space + word, used + needed) if line else (word, self.width(word))
            lines.append(line)
        return [line for line in lines if line.strip(" ")]

    def _draw_glyph(self, char: str) -> bytes:
        shown = unicodedata.normalize("NFKC", char)
        typeface = font(first_with(shown[0], self._patterns) or self._patterns[0], self._px)
        picture = Image.new("L", (max(1, round(typeface.getlength(shown))), self.height))
        ImageDraw.Draw(picture).text((0, self._baseline), shown, 255, typeface, anchor="ls")
        return np.asarray(picture).T.tobytes()


face = cache(Face)
