"""Opens picture files with Pillow, and keeps its decoders from printing."""

import ctypes
import importlib
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, cast

from PIL import Image

from edgetab.errors import needs_extra

# Listed, or Pillow would run Ghostscript on EPS.
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF", "PPM", "AVIF", "JPEG2000")
_HEIF_BRANDS = re.compile(rb"....ftyp(he[iv][cxms]|m[is]f1)", re.DOTALL)
_PILLOW_WARNINGS = ("ignore", None, Warning, re.compile(r"PIL\."), 0)
_TiffHandler = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)
_thread = threading.local()


def open_picture(file: IO[bytes], name: str) -> Image.Image:
    """Read a picture's header. Raises as `Image.open` does, or an EdgetabError if it needs the HEIC extra."""
    try:
        return Image.open(file, formats=FORMATS)
    except Image.UnidentifiedImageError:
        file.seek(0)
        if not _HEIF_BRANDS.match(file.read(12)):
            raise
    file.seek(0)
    with needs_extra("heic", f"{name} is a HEIC picture, which"):
        # By name, so that a frozen app takes in this GPL package only if the app itself imports it.
        return cast(Image.Image, importlib.import_module("pillow_heif").HeifImageFile(file))


@contextmanager
def quietly() -> Iterator[None]:
    """Mute Pillow's warnings about metadata, and libtiff's errors.

    Raises:
        OSError: if a Group 4 page was damaged. libtiff only prints that, and gives noise for the rest of the page.
    """
    filters = cast(list[Any], warnings.filters)  # catch_warnings would undo what other threads do meanwhile
    filters.insert(0, _PILLOW_WARNINGS)
    _thread.complainers = complainers = set[bytes | None]()
    try:
        yield
    finally:
        _thread.complainers = None
        with suppress(ValueError):
            filters.remove(_PILLOW_WARNINGS)
    if b"Fax4Decode" in complainers:  # Group 3 recovers at the next line, and real faxes have bad lines
        raise OSError("its fax data is damaged")


@_TiffHandler
def _on_tiff_error(function: bytes | None, template: int, arguments: int) -> None:
    if (complainers := getattr(_thread, "complainers", None)) is not None:
        complainers.add(function)
    elif _host_handler:
        _host_handler(function, template, arguments)


# libtiff has one handler for the process, so errors in the host's own pictures are passed on.
_host_handler = None
with suppress(AttributeError, OSError):  # a Pillow that links libtiff statically, as on Windows, hides the function
    _set_handler = ctypes.CDLL(Image.core.__file__).TIFFSetErrorHandler
    _set_handler.restype = _TiffHandler
    _host_handler = _set_handler(_on_tiff_error)
