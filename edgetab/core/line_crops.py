"""The pictures of single lines of text that the readers take."""

from dataclasses import dataclass

from edgetab.core.types import Box, Pixels


@dataclass(frozen=True)
class LineCrop:
    ink: Pixels  # a tight crop; 0 is paper
    em: float
    box: Box  # in the crop's pixels
