"""Finds the files to read, and says what it had to pass over."""

import glob
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from edgetab import formats
from edgetab.core.files import explained, is_folder, walk
from edgetab.errors import EdgetabError
from edgetab.io.images import OVERLAY, is_picture

# Pictures and documents that a user would expect to be read.
_UNREADABLE = {".jxl", ".jxr", ".djvu", ".djv", ".xps", ".oxps", ".ps", ".eps", ".psd", ".pcx", ".tga", ".jb2"}
_UNREADABLE |= {".dng", ".cr2", ".cr3", ".nef", ".arw"}


@dataclass
class Inputs:
    """What the command's arguments lead to."""

    files: list[Path] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)  # neither pictures, PDFs nor results, going by their names


def expand_wildcards(paths: Iterable[Path]) -> list[Path]:
    """Windows' shells leave `*.png` for the program to expand. A pattern that matches nothing is kept."""
    if sys.platform != "win32":
        return list(paths)
    expanded: list[Path] = []
    for path in paths:
        pattern = str(path).replace("[", "[[]")  # brackets are plain letters there
        expanded += sorted(map(Path, glob.glob(pattern))) or [path]  # noqa: PTH207  # Path.glob takes no absolute pattern
    return expanded


def find_inputs(given: Iterable[Path]) -> Inputs:
    """Each file itself, and what each folder and its subfolders hold, less hidden files and our own overlays."""
    found = Inputs()
    for path in given:
        before = len(found.files), len(found.errors)
        if not is_folder(path):
            found.files.append(path)
            continue
        for file in walk(path, lambda error: found.errors.append(str(error))):
            try:
                _take(file, found)
            except EdgetabError as error:
                found.errors.append(str(error))
        if before == (len(found.files), len(found.errors)):
            found.errors.append(f"There are no pictures or PDFs in {path}.")
    found.files = list({file.absolute(): file for file in found.files}.values())
    return found


def is_input(path: Path) -> bool:
    """Whether a folder run reads a file of this name."""
    return is_picture(path) or path.suffix.lower() == ".pdf"


def _take(path: Path, found: Inputs) -> None:
    with explained("read", path, "If it is a link, check where it leads"):
        path.stat()
    suffix = path.suffix.lower()
    if suffix in _UNREADABLE:
        raise EdgetabError(f"Cannot read {path}: edgetab does not know this format. Save it as a PNG, JPEG or PDF.")
    if is_input(path):
        if not path.is_file():  # reading it might never end
            raise EdgetabError(f"Cannot read {path}: it is a pipe or a device. To read a pipe, name it by itself.")
        found.files.append(path)
    elif suffix not in formats.SUFFIXES and not path.name.endswith(OVERLAY):
        found.others.append(path)
