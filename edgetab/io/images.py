"""Turns whatever the caller has into 8-bit grey or BGR pixels."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import Image, ImageOps

from edgetab.core.files import StrPath, reason
from edgetab.core.types import Array, Pixels
from edgetab.errors import EdgetabError

type ImageSource = StrPath | bytes | bytearray | memoryview | IO[bytes] | Image.Image | Array
SAMPLE = Path(__file__).parents[1] / "sample.png"
MAX_PIXELS = 80_000_000  # A3 at 600 dpi is 70 million
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF", "PPM")  # or Pillow would run Ghostscript on EPS
SUFFIXES = frozenset(
    [".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".pbm", ".pgm", ".ppm"]
)
_BLACK_GROUND_RATIO = 1.5  # of the strokes that show on black to those on white


class Frames:
    """The pages of an image file."""

    def __init__(self, image: Image.Image, name: str) -> None:
        self._image, self._name = image, name
        # A phone's JPEG (MPO) may carry a preview or a gain map as a second frame.
        self.count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)

    def load(self, index: int) -> Pixels:
        with _explained(self._name):
            self._image.seek(index)
            return _from_pillow(self._image, self._name)


def load_image(source: ImageSource) -> Pixels:
    """Upright pixels as a viewer would show them: height x width, or height x width x 3 in BGR order."""
    name = source_name(source) or "the image"
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if isinstance(source, Image.Image):
        with _explained(name):
            return _from_pillow(source, name)
    if isinstance(source, bytes | bytearray | memoryview):
        source = io.BytesIO(source)
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        hint = " (cv2.imread returns None for a file that it cannot read)" if source is None else ""
        raise EdgetabError(f"Expected a path, bytes, a PIL image or an array, not {type(source).__name__}{hint}.")
    with open_frames(source, name) as frames:
        if frames.count > 1:
            raise EdgetabError(f"{name} has {frames.count} pages, and run takes one picture. Call extract instead.")
        return frames.load(0)


@contextmanager
def open_frames(file: StrPath | IO[bytes], name: str) -> Iterator[Frames]:
    with _explained(name):
        image = Image.open(file, formats=FORMATS)
    with image:
        with _explained(name):
            frames = Frames(image, name)
        yield frames


def source_name(source: object) -> str | None:
    """A path as text that any file can hold, even if the name on disk is not Unicode."""
    return os.fsencode(source).decode(errors="replace") if isinstance(source, str | os.PathLike) else None


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Image.UnidentifiedImageError as error:
        raise EdgetabError(
            f"Cannot read {name}: it is damaged, or not a PNG, JPEG, TIFF, BMP, WebP, GIF or PNM image. "
            "Save it as one. A PDF goes to extract, not run."
        ) from error
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except EdgetabError:
        raise
    except Exception as error:  # Pillow's decoders raise many types on damaged files
        raise EdgetabError(
            f"Cannot read {name}: {reason(error)}. Check the path, and that the file is whole."
        ) from error


def _too_large(name: str) -> EdgetabError:
    return EdgetabError(
        f"Cannot read {name}: it has over {MAX_PIXELS:,} pixels. Crop it to the table or scale it down."
    )


def _from_pillow(image: Image.Image, name: str) -> Pixels:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(name)
    image = ImageOps.exif_transpose(image)
    if image.mode == "F" or image.mode.startswith("I"):  # converting these would clip at 255
        return _from_array(np.asarray(image))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    if mode != "L" and pixels.size:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR if mode == "RGB" else cv2.COLOR_RGBA2BGRA)
    return _from_array(pixels)


def _from_array(array: Array) -> Pixels:
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or channels not in (1, 3, 4) or not array.size or array.dtype.kind not in "buif":
        raise EdgetabError(
            f"An array of shape {array.shape} and type {array.dtype} is not an image. "
            "Pass numbers shaped height x width, or height x width x 3 (BGR) or 4 (BGRA)."
        )
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise _too_large("the image")
    if array.dtype != np.uint8:
        # The brightest value is taken as white, since 16 bits often hold 12, and floats end at 1 or at 255.
        levels = array.astype(np.float32)
        if not np.isfinite(levels).all():
            raise EdgetabError("The image holds NaN or infinite values. Replace them with the paper's brightness.")
        array = (levels.clip(0) * (255 / max(float(levels.max()), 1e-9))).round().astype(np.uint8)
    array = np.ascontiguousarray(array)
    return _flatten(array) if channels == 4 else array.reshape(array.shape[:2]) if channels == 1 else array


def _flatten(bgra: Pixels) -> Pixels:
    """Put white behind a transparent image, or black if its strokes only show on that."""
    colour, alpha = cv2.cvtColor(bgra, cv2.COLOR_BGRA2BGR), cv2.extractChannel(bgra, 3)
    if alpha.min() == 255:
        return colour
    on_black = cv2.multiply(colour, cv2.merge([alpha] * 3), scale=1 / 255)
    on_white = cv2.add(on_black, cv2.merge([~alpha] * 3))
    black_strokes, white_strokes = (cv2.norm(x[:, 1:], x[:, :-1], cv2.NORM_L1) for x in (on_black, on_white))
    return on_black if black_strokes > _BLACK_GROUND_RATIO * white_strokes else on_white
