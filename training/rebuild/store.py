"""The real data on disk, with a journal of the files that have been dealt with."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from training.dataset import DatasetWriter
from training.harvest.page import HarvestedPage

_ATTEMPTS = 2  # a file that was begun so often and never finished crashes the process


class Store(ExitStack):
    """Writes DATA/real/NAME and DATA/held_out/NAME."""

    def __init__(self, data: Path) -> None:
        super().__init__()
        self._data = data
        self._writers: dict[Path, DatasetWriter] = {}
        self.pages, self.model_pages = Counter[str](), Counter[str]()  # by publisher
        data.mkdir(parents=True, exist_ok=True)
        self._journal = self.enter_context((data / "journal.txt").open("a+", encoding="utf-8", errors="replace"))
        self._journal.seek(0)
        self._entries = Counter(self._journal.read().split("\n"))
        for part in ("real", "held_out"):
            for labels in data.glob(f"{part}/*/pages/labels.jsonl"):
                self._writer(labels.parents[1])  # which cuts off half a line
                with labels.open("rb") as lines:
                    for record in map(json.loads, lines):
                        self._count(record["publisher"], record["labelled_by"])

    def is_done(self, key: str) -> bool:
        return self._entries[f"done {key}"] > 0 or self._entries[f"begun {key}"] >= _ATTEMPTS

    @contextmanager
    def working_on(self, key: str) -> Iterator[None]:
        print("begun", key, file=self._journal, flush=True)
        yield
        print("done", key, file=self._journal, flush=True)

    def add(self, folder: str, held_out: bool, name: str, page: HarvestedPage) -> None:
        """A page that any folder has is not added again, so that a shared document is never on both sides."""
        if not any(name in writer.names for writer in self._writers.values()):
            writer = self._writer(self._data / ("held_out" if held_out else "real") / folder)
            writer.add(name, page.grey, page.label, page.grids)
            self._count(page.label.publisher, page.label.labelled_by)

    def _count(self, publisher: str, labelled_by: str) -> None:
        self.pages[publisher] += 1
        self.model_pages[publisher] += labelled_by == "model"

    def _writer(self, folder: Path) -> DatasetWriter:
        if folder not in self._writers:
            self._writers[folder] = self.enter_context(DatasetWriter(folder))
        return self._writers[folder]
