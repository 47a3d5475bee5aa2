"""Writes the command's files, and keeps the record that tells them from the user's. docs/command.md describes it."""

import hashlib
import json
import os
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from edgetab.core.files import explained, read_bytes, write_atomically
from edgetab.errors import EdgetabError

RECORD = ".edgetab-record.jsonl"


@dataclass(frozen=True)
class Origin:
    """What a result in a folder was made from."""

    input: str
    input_sha256: str | None  # None for a pipe
    options: str


@dataclass(frozen=True)
class _Entry:
    origin: Origin | None
    is_finished: bool


class Output:
    """A folder that results go to. A file is the command's own if the record holds its name with its digest.

    Every method raises an EdgetabError if a file cannot be read or written.
    """

    def __init__(self, folder: Path, overwrite: bool) -> None:
        self._folder, self._overwrite = folder, overwrite
        self._entries: dict[str, dict[str, _Entry]] = {}  # by name, then by digest
        self.lock: AbstractContextManager[object] = nullcontext()  # for processes that share the record
        with explained("read", record := folder / RECORD):
            lines = record.read_bytes().splitlines() if record.exists() else []
        for line in lines:
            with suppress(ValueError, TypeError, KeyError, AttributeError):  # a line that a power cut tore
                entry = json.loads(line)
                origin = entry["origin"] and Origin(**entry["origin"])
                self._versions(entry["file"])[entry["sha256"]] = _Entry(origin, entry["finished"])

    def is_done(self, path: Path, origin: Origin) -> bool:
        """Whether `path` is as it was written, from the whole of the same input, with the same options."""
        entry = self._entry(path)
        if not (entry and entry.is_finished and entry.origin and origin.input_sha256):
            return False
        return (entry.origin.input_sha256, entry.origin.options) == (origin.input_sha256, origin.options)

    def holds_finished_work(self, path: Path) -> bool:
        """Whether `path` holds more than what an unfinished run left."""
        return entry.is_finished if (entry := self._entry(path)) else _has_contents(path)

    def check(self, path: Path) -> None:
        """Raise an EdgetabError if writing `path` would lose something that the command cannot make again."""
        if self._overwrite or not _has_contents(path) or self._entry(path):
            return
        was_written = self._versions(self._name(path))
        cause = "it has changed since edgetab wrote it" if was_written else "edgetab has no record of writing it"
        raise EdgetabError(f"Left {path} as it is: {cause}. Move it, choose another -o, or add --overwrite.")

    def set_aside(self, path: Path, origin: Origin) -> str | None:
        """Copy `path` to another name if it is the result of some other input. Returns a note that says so."""
        entry = self._entry(path)
        if self._overwrite or not (entry and (other := entry.origin)):
            return None
        if other.input == origin.input or other.input_sha256 == origin.input_sha256:
            return None
        aside = path.with_stem(f"{path.stem}.{hashlib.sha256(os.fsencode(other.input)).hexdigest()[:8]}")
        self.write(aside, read_bytes(path), other, entry.is_finished)
        return f"{path} held the tables of {other.input}, which are now in {aside.name}"

    def write(self, path: Path, data: bytes, origin: Origin | None = None, is_finished: bool = True) -> None:
        """Write a file that passes `check`, and sync it to disk."""
        self.check(path)
        name, digest, entry = self._name(path), hashlib.sha256(data).hexdigest(), _Entry(origin, is_finished)
        # The record comes first: wherever the run is killed, the file on disk has its entry.
        if self._versions(name).get(digest) != entry:
            line = {"file": name, "sha256": digest, "finished": is_finished, "origin": origin and asdict(origin)}
            with explained("write", path, "Choose another place"):
                self._append(json.dumps(line).encode())
            self._versions(name)[digest] = entry
        write_atomically(path, data)

    def _append(self, line: bytes) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / RECORD).open("a+b") as record:
            with self.lock:
                record.seek(max(record.seek(0, os.SEEK_END) - 1, 0))
                is_torn = record.read(1) not in (b"", b"\n")
                record.write(b"\n" * is_torn + line + b"\n")
                record.flush()
            os.fsync(record.fileno())

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()

    def _versions(self, name: str) -> dict[str, _Entry]:
        return self._entries.setdefault(name.casefold(), {})  # some file systems do not tell cases apart

    def _entry(self, path: Path) -> _Entry | None:
        digest = file_sha256(path)
        return self._versions(self._name(path)).get(digest) if digest else None


def file_sha256(path: Path) -> str | None:
    """None if `path` is not a plain file. Raises an EdgetabError if it cannot be read."""
    with explained("read", path):
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def _has_contents(path: Path) -> bool:
    with explained("read", path):
        return path.is_file() and path.stat().st_size > 0
