"""Opens the caller's path, bytes or file object."""

import io
import os
from pathlib import Path
from typing import IO

from PIL import Image

from edgetab.core.files import StrPath, explained, read_bytes
from edgetab.core.types import Array
from edgetab.errors import EdgetabError

type ImageSource = StrPath | bytes | bytearray | memoryview | IO[bytes] | Image.Image | Array


def source_name(source: object) -> str | None:
    """A path as text that any file can hold, even if the name on disk is not Unicode."""
    if not isinstance(source, str | os.PathLike):
        return None
    try:
        return os.fsencode(source).decode(errors="replace")
    except UnicodeError:  # no file has this name, as opening it will say
        return ascii(os.fspath(source))


def capture(source: object, name: str) -> Path | bytes:
    """A source that can still be read once the caller has closed it or changed the working folder.

    That is the path of a plain file, or else all the bytes. A file object is read from its start.

    Raises:
        EdgetabError: if it cannot be read, or is not a path, bytes or a binary file.
    """
    if isinstance(source, str | os.PathLike):
        with explained("read", name):
            if not (path := Path(source)).is_file():
                return read_bytes(path)  # a pipe can be read only once
            path.open("rb").close()
            return path.absolute()
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if hasattr(source, "read"):
        return _contents(source, name)  # type: ignore[arg-type]
    hint = " (cv2.imread returns None for a file that it cannot read)" if source is None else ""
    raise EdgetabError(f"Expected a path, bytes, a PIL image or an array, not {type(source).__name__}{hint}.")


def open_captured(source: Path | bytes, name: str) -> IO[bytes]:
    """Return what `capture` gave as a file, for the caller to close."""
    with explained("read", name):
        return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)


def _contents(file: IO[bytes], name: str) -> bytes:
    if getattr(file, "closed", False):
        raise EdgetabError(f"Cannot read {name}: the file is closed. Pass it while it is open, or pass its path.")
    if hasattr(file, "readable") and not file.readable():
        raise EdgetabError(f"Cannot read {name}: the file is open only for writing. Close it, and pass its path.")
    if isinstance(file, io.TextIOBase) or getattr(file, "encoding", None):  # tempfile's wrappers have only the latter
        raise EdgetabError(f'Cannot read {name}: the file is open in text mode. Open it with "rb".')
    with explained("read", name, "Check that the stream is whole"):
        if hasattr(file, "seekable") and file.seekable():
            file.seek(0)
        return file.read()
