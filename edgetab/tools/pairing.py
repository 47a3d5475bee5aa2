"""Finds the picture that a label names, and never settles for another of the same name."""

import filecmp
import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path, PureWindowsPath

from edgetab.core.files import read_bytes
from edgetab.errors import EdgetabError
from edgetab.io.images import is_picture


class Pictures:
    """The pictures among `files`, which lie in `folder`."""

    def __init__(self, folder: Path, files: Iterable[Path]) -> None:
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        self._subfolders: set[str] = set()
        self._claims: dict[Path, set[tuple[str, ...]]] = defaultdict(set)
        for path in files:
            self._subfolders.update(map(_folded, path.relative_to(folder).parts[:-1]))
            if is_picture(path):
                self._by_name[_folded(path.name)].append(path.absolute())

    def find(self, label_file: Path, name: str) -> Callable[[], bytes]:
        """A function that reads the picture. It raises an EdgetabError if there is none, or it could be another."""
        home, parts = label_file.absolute().parent, _parts(name)
        found = self._candidates(home, name, parts)
        is_guess = len(found) == 1 and found[0] != home / name and found[0].parent != home
        is_guess = is_guess and not 1 < len(parts) == _shared_end(parts, _parts(found[0]))
        if len(found) == 1:
            self._claims[found[0]].add(parts if len(parts) > 1 else (str(home), *parts))
        return partial(self._read, label_file, name, found, is_guess)

    def _read(self, label_file: Path, name: str, found: list[Path], is_guess: bool) -> bytes:
        remedy = f"In {label_file}, give the picture's path from that file."
        if not found:
            raise EdgetabError(f"Cannot find the picture {name}. {remedy}")
        if not all(filecmp.cmp(found[0], other, shallow=False) for other in found[1:]):
            raise EdgetabError(f"The picture {name} could be {' or '.join(map(str, found))}. {remedy}")
        if is_guess and len(self._claims[found[0]]) > 1:
            raise EdgetabError(f"Cannot find the picture {name}, and {found[0]} fits another label too. {remedy}")
        return read_bytes(found[0])

    def _candidates(self, home: Path, name: str, parts: tuple[str, ...]) -> list[Path]:
        """Those that fit equally well."""
        if not Path(name).is_absolute() and os.path.isfile(home / name):  # noqa: PTH113  # it never raises
            return [home / name]
        namesakes = self._by_name.get(parts[-1], []) if parts else []
        if not (best := [path for path in namesakes if path.parent == home]):
            near = _parts(home)
            ranks = {path: _rank(parts, near, _parts(path)) for path in namesakes if not self._contradicts(parts, path)}
            highest = max(ranks.values(), default=None)
            best = [path for path in ranks if ranks[path] == highest]
        # The command writes a source as it was typed: absolute, or from the working folder.
        typed = [Path(name).absolute()] if os.path.isfile(name) else []  # noqa: PTH113
        if not typed or len(parts) == 1:
            return best or typed
        rivals = [path for path in best if path.parent == home or _shared_end(parts, _parts(path)) == len(parts)]
        return list(dict.fromkeys(typed + rivals))

    def _contradicts(self, parts: Sequence[str], path: Path) -> bool:
        """Whether the name leads into a subfolder that exists, and the picture lies outside it."""
        own = _parts(path)
        differing = parts[: len(parts) - _shared_end(parts, own)][-1:]
        return any(part in self._subfolders and part not in own for part in differing)


def _rank(name: Sequence[str], home: Sequence[str], path: Sequence[str]) -> tuple[int, int, int]:
    """How much of the name matches; then how near the label lies; then how well `labels/a` mirrors `images/a`."""
    return _shared_end(name, path), _shared_end(home[::-1], path[::-1]), _shared_end(home, path[:-1])


def _shared_end(a: Sequence[str], b: Sequence[str]) -> int:
    pairs = enumerate(zip(reversed(a), reversed(b), strict=False))
    return next((count for count, (x, y) in pairs if x != y), min(len(a), len(b)))


def _parts(path: Path | str) -> tuple[str, ...]:
    """Parted by either slash, since labels travel between systems."""
    return PureWindowsPath(_folded(str(path))).parts


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
