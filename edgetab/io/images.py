"""Turns whatever the caller has into 8-bit grey or BGR pixels."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import Image, ImageOps, TiffImagePlugin

from edgetab.core.files import reason
from edgetab.core.types import Array, Pixels
from edgetab.errors import EdgetabError
from edgetab.io.decoders import FORMATS, open_picture, quietly
from edgetab.io.fax import pixel_aspect, square_page
from edgetab.io.page import MAX_PAGES, Page
from edgetab.io.sources import ImageSource, capture, open_captured, source_name

SAMPLE = Path(__file__).parents[1] / "sample.png"
MAX_PIXELS = 80_000_000  # A3 at 600 dpi is 70 million
SUFFIXES = frozenset(
    {".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".bmp", ".dib", ".webp", ".gif"}
    | {".pbm", ".pgm", ".ppm", ".pnm", ".avif", ".heic", ".heif", ".hif"}
    | {".jp2", ".j2k", ".j2c", ".jpc", ".jpf", ".jpx"}
)
OVERLAY = ".overlay.png"
_BLACK_GROUND_RATIO = 1.5  # of the strokes that show on black to those on white
_PDF_HEADER_BYTES = 1024  # viewers allow this much before the header
_NEW_SUBFILE_TYPE, _SUBFILE_TYPE = 254, 255  # TIFF tags
_THUMBNAIL_OR_MASK, _OLD_THUMBNAIL = 0b101, 2  # their values


class Frames:
    """The pages of an image file."""

    def __init__(self, image: Image.Image, name: str) -> None:
        self._image, self._name, self._lock = image, name, threading.Lock()
        self._frames: list[int | str]
        if isinstance(image, TiffImagePlugin.TiffImageFile):
            self._frames = _tiff_pages(image, name)
        else:  # a phone's JPEG (MPO) may carry a preview or a gain map as a second frame
            self._frames = list(range(1 if image.format == "MPO" else getattr(image, "n_frames", 1)))
        self.count = len(self._frames)

    def decode(self, number: int) -> tuple[Pixels, float]:
        """The pixels of a page, counted from 1, and their `pixel_aspect`."""
        if isinstance(frame := self._frames[number - 1], str):
            raise EdgetabError(f"Cannot read {self._name}: {frame}. Save or fetch it again.")
        with self._lock, _explained(self._name):
            self._image.seek(frame)
            return _from_pillow(self._image, self._name)

    def page(self, number: int) -> Page:
        """A page, counted from 1. Raises an EdgetabError if it is damaged or too large."""
        return square_page(number, *self.decode(number))


def load_image(source: ImageSource) -> Pixels:
    """The caller's own pixels, upright: height x width, or height x width x 3 in BGR order.

    Raises:
        EdgetabError: if the source cannot be read, is past the limit, or is not a single picture.
    """
    return _decode(source)[0]


def load_page(source: ImageSource) -> Page:
    """As `load_image`, but as a page in its true proportions, whose boxes lead back to the caller's pixels."""
    return square_page(1, *_decode(source))


def is_picture(path: Path) -> bool:
    """Whether a file's name is that of a picture to read, and not one of the command's overlays."""
    return path.suffix.lower() in SUFFIXES and not path.name.endswith(OVERLAY)


def is_pdf(file: IO[bytes]) -> bool:
    """Whether a file is a PDF, and not a picture whose comment mentions one. It is left at its start."""
    start = file.read(_PDF_HEADER_BYTES).find(b"%PDF-")
    try:
        if start > 0:
            with quietly():
                Image.open(file, formats=FORMATS)
            return False
    except (OSError, ValueError, Image.DecompressionBombError):
        pass
    finally:
        file.seek(0)
    return start >= 0


@contextmanager
def open_frames(file: IO[bytes], name: str) -> Iterator[Frames]:
    """The pages of a picture file. Raises an EdgetabError if it is not one."""
    with _explained(name):
        image = open_picture(file, name)
    with image:
        with _explained(name):
            frames = Frames(image, name)
        yield frames


def _decode(source: ImageSource) -> tuple[Pixels, float]:
    name = source_name(source) or "the image"
    if isinstance(source, np.ndarray):
        return _from_array(source), 1.0
    if isinstance(source, Image.Image):
        with _explained(name):
            return _from_pillow(source, name)
    with open_captured(capture(source, name), name) as file:
        if is_pdf(file):
            raise _not_one_picture(name, "is a PDF")
        with open_frames(file, name) as frames:
            if frames.count > 1:
                raise _not_one_picture(name, f"has {frames.count} pages")
            return frames.decode(1)


def _tiff_pages(image: TiffImagePlugin.TiffImageFile, name: str) -> list[int | str]:
    """Each page's frame or, if its directory is damaged, what is wrong."""
    pages: list[int | str] = []
    for frame in count():
        try:
            image.seek(frame)
        except EOFError:
            break
        except Exception as error:  # Pillow raises many types on a damaged directory
            pages.append(reason(error))
            if image.tell() != frame:
                break
        else:
            tags = image.tag_v2
            if not (tags.get(_NEW_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK or tags.get(_SUBFILE_TYPE) == _OLD_THUMBNAIL):
                pages.append(frame)
        if len(pages) > MAX_PAGES:
            raise EdgetabError(f"{name} has more pages than the limit of {MAX_PAGES:,}. Split it.")
    if pages and isinstance(pages[-1], str):
        pages[-1] = "it is damaged or cut short here, and any later pages are missing"
    return pages or list(range(frame))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        with quietly():
            yield
    except Image.UnidentifiedImageError as error:
        raise EdgetabError(
            f"Cannot read {name}: it is empty or damaged, or not a PNG, JPEG, TIFF, BMP, WebP, GIF, PNM, AVIF, HEIC "
            "or JPEG 2000 image. Save it as one."
        ) from error
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except EdgetabError:
        raise
    except Exception as error:  # Pillow's decoders raise many types on damaged files
        raise EdgetabError(f"Cannot read {name}: {reason(error)}. Check that the file is whole.") from error


def _not_one_picture(name: str, fault: str) -> EdgetabError:
    return EdgetabError(
        f"Cannot read {name} as one picture: it {fault}. Call extract instead of run, or leave out --crop."
    )


def _too_large(name: str) -> EdgetabError:
    return EdgetabError(
        f"Cannot read {name}: it has over {MAX_PIXELS:,} pixels. Crop it to the table or scale it down."
    )


def _from_pillow(image: Image.Image, name: str) -> tuple[Pixels, float]:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(name)
    aspect = pixel_aspect(image)
    image = ImageOps.exif_transpose(image)
    if image.mode == "F" or image.mode.startswith("I"):  # converting these would clip at 255
        return _from_array(np.asarray(image)), aspect
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    if mode != "L" and pixels.size:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR if mode == "RGB" else cv2.COLOR_RGBA2BGRA)
    return _from_array(pixels), aspect


def _from_array(array: Array) -> Pixels:
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or channels not in (1, 3, 4) or not array.size or array.dtype.kind not in "buif":
        raise EdgetabError(
            f"An array of shape {array.shape} and type {array.dtype} is not an image. "
            "Pass numbers shaped height x width, or height x width x 3 (BGR) or 4 (BGRA)."
        )
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise _too_large("the image")
    if channels == 4 and array[..., 3].min() == array[..., 3].max():  # opaque, or a screen grab's padding of zeros
        array, channels = array[..., :3], 3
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
    on_black = cv2.multiply(colour, cv2.merge([alpha] * 3), scale=1 / 255)
    on_white = cv2.add(on_black, cv2.merge([~alpha] * 3))
    black_strokes, white_strokes = (cv2.norm(x[:, 1:], x[:, :-1], cv2.NORM_L1) for x in (on_black, on_white))
    return on_black if black_strokes > _BLACK_GROUND_RATIO * white_strokes else on_white
