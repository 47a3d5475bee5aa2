"""Reading and writing whole files, with errors that name the file."""

import errno
import os
import stat
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from edgetab.errors import EdgetabError

type StrPath = str | os.PathLike[str]

_REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: "Free some space, or choose another disk",
    errno.EDQUOT: "Free some space, or choose another disk",
    errno.ENAMETOOLONG: "Use a shorter name",
    errno.EACCES: "Check its permissions",
}
_WINDOWS_IN_USE = (5, 32, 33)  # the errors of replacing a file that another program holds open


@contextmanager
def explained(verb: str, path: object, remedy: str = "Check the path") -> Iterator[None]:
    """Turn the system's refusal to "read" or "write" `path` into an EdgetabError. `remedy` is the last resort."""
    try:
        yield
    except (OSError, ValueError) as error:
        if getattr(error, "winerror", None) in _WINDOWS_IN_USE:
            remedy = "If it is open in another program, such as Excel, close it there"
        else:
            remedy = _REMEDIES.get(getattr(error, "errno", None), remedy)
        raise EdgetabError(f"Cannot {verb} {path}: {reason(error)}. {remedy}.") from error


def read_bytes(path: StrPath) -> bytes:
    """Return a file's contents, or raise an EdgetabError that names it."""
    with explained("read", path):
        return Path(path).read_bytes()


def write_atomically(path: StrPath, data: bytes) -> None:
    """Leave either the whole new file or the old one, whenever the process dies or the power fails.

    Raises:
        EdgetabError: if the old file is read-only or is no plain file, or writing fails.
    """
    with explained("write", path, "Choose another place"):
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        mode = _replaceable_mode(target, path)
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with draft.open("xb") as file:
                if mode is not None:
                    draft.chmod(mode)  # a private file stays private
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        _sync_folder(target.parent)


def walk(folder: Path, on_error: Callable[[EdgetabError], None] | None = None) -> Iterator[Path]:
    """All but the folders in `folder` and its subfolders, linked ones included, sorted. Hidden names are left out.

    Raises:
        EdgetabError: for a folder that cannot be entered, unless there is an `on_error` to give it to.
    """

    def visit(folder: Path, entered: tuple[Path, ...]) -> Iterator[Path]:
        real = folder.resolve()
        if any(outer.is_relative_to(real) for outer in entered):  # a link back up
            return
        try:
            with explained("enter", folder):
                paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        except EdgetabError as error:
            if on_error is None:
                raise
            on_error(error)
            return
        for path in paths:
            yield from visit(path, (*entered, real)) if is_folder(path) else [path]

    return visit(folder, ())


def is_folder(path: StrPath) -> bool:
    """False for any name that the system refuses, for which `Path.is_dir` raises before Python 3.14."""
    return os.path.isdir(path)  # noqa: PTH112


def remove_drafts(folder: Path) -> None:
    """Delete what `write_atomically` was writing when a process was killed."""
    for draft in folder.rglob(f".{'[0-9a-f]' * 32}.part"):
        draft.unlink(missing_ok=True)


def reason(error: Exception) -> str:
    """An exception's own words, without the path that OSError repeats."""
    return str(getattr(error, "strerror", None) or error).rstrip(". \n")


def _replaceable_mode(target: Path, name: StrPath) -> int | None:
    """The mode of the file that is about to be replaced, if there is one."""
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise EdgetabError(f"Cannot write {name}: it is a directory, a pipe or a device. Choose another name.")
    if not mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        raise EdgetabError(f"Cannot write {name}: it is read-only. Make it writable, or choose another name.")
    return mode


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
