"""Names each input's result so that none overwrites another."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from edgetab.cli.inputs import is_input
from edgetab.core.files import is_folder


def result_stems(files: Sequence[Path], given: Sequence[Path]) -> list[Path]:
    """Paths without an extension that mirror the folders in `given`.

    `scan.png` gives `scan`, unless a `scan.jpg` lies beside it, even one that another run will read.
    """
    absolute = [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100  # links keep their own names
    folders = [Path(os.path.abspath(path if is_folder(path) else path.parent)) for path in given]  # noqa: PTH100
    root = Path(os.path.commonpath(folders)) if len({folder.anchor for folder in folders}) == 1 else None

    @cache
    def stems_in(folder: Path) -> Counter[str]:
        paths = folder.glob("*") if is_folder(folder) else []
        return Counter(path.stem.casefold() for path in paths if is_input(path))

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
