"""Reading and writing whole files, with errors that name the file."""

import os
import uuid
from pathlib import Path

from edgetab.errors import EdgetabError

type StrPath = str | os.PathLike[str]


def read_bytes(path: StrPath) -> bytes:
    try:
        return Path(path).read_bytes()
    except (OSError, ValueError) as error:
        raise EdgetabError(f"Cannot read {path}: {reason(error)}. Check the path.") from error


def write_atomically(path: StrPath, data: bytes) -> None:
    """Leave either the whole new file or the old one, whenever the process dies."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)  # a private file stays private
                file.write(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise EdgetabError(f"Cannot write {path}: {reason(error)}. Choose another place.") from error


def remove_drafts(folder: Path) -> None:
    """Delete what `write_atomically` was writing when a process was killed."""
    for draft in folder.rglob(f".{'[0-9a-f]' * 32}.part"):
        draft.unlink(missing_ok=True)


def reason(error: Exception) -> str:
    """An exception's own words, without the path that OSError repeats."""
    return str(getattr(error, "strerror", None) or error).rstrip(". \n")
