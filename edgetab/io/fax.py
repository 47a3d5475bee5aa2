"""Pictures whose pixels are not square, as a fax's 204 x 98 dpi makes them."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
from PIL import ExifTags, Image

from edgetab.core.imaging import to_grey
from edgetab.core.results import Backdrop
from edgetab.core.types import Array, Pixels
from edgetab.core.view import Shift, View
from edgetab.io.page import Page

_LEAST_ASPECT = 1.1  # a fine-mode fax, at 204 x 196 dpi, reads well as it is
_MOST_ASPECT = 4.5  # no device goes past 408 x 98 dpi, so the header is wrong
_MOST_PIXELS = 80_000_000  # once stretched
_SIDEWAYS = (5, 6, 7, 8)  # EXIF orientations


@dataclass(frozen=True)
class _Stretch(Shift):
    scales: tuple[float, float] = (1.0, 1.0)  # outer units per inner pixel, in x and y

    def outward(self, points: Array) -> Array:
        return points * self.scales

    def inward(self, points: Array) -> Array:
        return points / self.scales


@dataclass(frozen=True)
class _StretchedPage(Page):
    """`pixels` are square. Boxes refer to the caller's `stored` pixels."""

    stored: Pixels = field(kw_only=True)

    @cached_property
    def view(self) -> View:
        (height, width), (rows, cols) = self.stored.shape, self.pixels.shape
        return View(self.pixels, (_Stretch(scales=(width / cols, height / rows)),), (width, height))

    @property
    def backdrop(self) -> Backdrop:
        return Backdrop(self.stored)


def pixel_aspect(image: Image.Image) -> float:
    """A pixel's height over its width, once the picture is upright. Ask before a TIFF is loaded, which turns it."""
    density = image.info.get("dpi") or image.info.get("resolution") or image.info.get("aspect")
    if not image.format or not density:  # Pillow's copies keep the dpi even when they were resized
        return 1.0
    across, down = map(float, density)
    if not (min(across, down) > 0 and _LEAST_ASPECT < max(across / down, down / across) < _MOST_ASPECT):
        return 1.0
    return down / across if image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS else across / down


def square_page(number: int, pixels: Pixels, aspect: float) -> Page:
    """The page that `pixels` show, stretched along its coarser axis by `pixel_aspect`'s answer."""
    if aspect == 1:
        return Page(number, pixels)
    grey = to_grey(pixels)
    width, height = grey.shape[1] * max(1 / aspect, 1), len(grey) * max(aspect, 1)
    room = min((_MOST_PIXELS / (width * height)) ** 0.5, 1)
    size = max(round(width * room), 1), max(round(height * room), 1)
    return _StretchedPage(number, cv2.resize(grey, size, interpolation=cv2.INTER_LINEAR), stored=grey)
