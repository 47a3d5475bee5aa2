"""Finds the input files, and names each one's result so that none overwrites another."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from edgetab.io import images as image

READABLE = image.SUFFIXES | {".pdf"}
OVERLAY = ".overlay.png"


def find_inputs(path: Path) -> list[Path]:
    """A file itself, or what a folder and its subfolders hold, less hidden files and our own overlays."""
    if not path.is_dir():
        return [path]
    found: list[Path] = []
    for folder, subfolders, names in path.walk():
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        found += (folder / name for name in names if not name.startswith("."))
    return sorted(file for file in found if _is_input(file) and not file.is_dir())


def result_stems(files: Sequence[Path], given: Sequence[Path]) -> list[Path]:
    """Paths without an extension that mirror the folders in `given`.

    `scan.png` gives `scan`, unless a `scan.jpg` lies beside it, even one that another run will read.
    """
    absolute = [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100  # links keep their own names
    folders = [Path(os.path.abspath(path if path.is_dir() else path.parent)) for path in given]  # noqa: PTH100
    root = Path(os.path.commonpath(folders)) if len({folder.anchor for folder in folders}) == 1 else None

    @cache
    def stems_in(folder: Path) -> Counter[str]:
        return Counter(path.stem.casefold() for path in folder.glob("*") if _is_input(path))

    taken, stems = set(), []
    for file in absolute:
        folder = file.parent.relative_to(root or file.anchor)
        stem = first = folder / (file.name if stems_in(file.parent)[file.stem.casefold()] > 1 else file.stem)
        copies = 1
        while str(stem).casefold() in taken:  # some file systems do not tell cases apart
            copies += 1
            stem = first.with_name(f"{first.name}-{copies}")
        taken.add(str(stem).casefold())
        stems.append(stem)
    return stems


def _is_input(path: Path) -> bool:
    return path.suffix.lower() in READABLE and not path.name.endswith(OVERLAY)
