"""A document's tables, and the history of their corrections."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import edgetab
from edgetab.core.results import Place
from edgetab.core.types import Box

from .document import Document
from .draft import Draft


@dataclass(frozen=True, eq=False)
class Change:
    removed: tuple[Draft, ...]
    added: tuple[Draft, ...]

    @property
    def page(self) -> int:
        return (self.removed + self.added)[0].page


class Workspace:
    """A change names only its own tables, so undo leaves alone those that were found since."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.drafts: list[Draft] = []
        self.done: list[Change] = []
        self.undone: list[Change] = []
        self.saved_revision: Change | None = None
        self.label_paths: set[Path] = set()  # written from here, and so safe to write again
        self._numbers: Counter[int] = Counter()

    @property
    def revision(self) -> Change | None:
        return self.done[-1] if self.done else None

    @property
    def is_modified(self) -> bool:
        return self.revision is not self.saved_revision

    def add_found(self, tables: Iterable[edgetab.Table]) -> None:
        self._swap((), [Draft.of(table, self._new_number(table.page)) for table in tables])

    def add_drawn(self, table: edgetab.Table) -> Change:
        """It takes the place of any tables that lie there."""
        old = [draft for draft in self.drafts if draft.page == table.page and _coincide(draft.table.bbox, table.bbox)]
        draft = Draft.of(table, old[0].number if old else self._new_number(table.page))
        return self.change(old, [replace(draft, is_corrected=True)])

    def change(self, removed: Iterable[Draft], added: Iterable[Draft]) -> Change:
        self.done.append(change := Change(tuple(removed), tuple(added)))
        self.undone.clear()
        self._swap(change.removed, change.added)
        return change

    def undo(self) -> Change:
        """Returns what that changed."""
        self.undone.append(change := self.done.pop())
        self._swap(change.added, change.removed)
        return Change(change.added, change.removed)

    def redo(self) -> Change:
        self.done.append(change := self.undone.pop())
        self._swap(change.removed, change.added)
        return change

    def next_doubt(self, current: Draft | None, place: Place) -> tuple[Draft, Place] | None:
        """The first doubtful cell after this place, going round to the start."""
        doubts = [(draft, doubt) for draft in self.drafts for doubt in draft.doubts]
        later = [(draft, doubt) for draft, doubt in doubts if current and (draft.key, doubt) > (current.key, place)]
        return next(iter(later or doubts), None)

    def _swap(self, old: tuple[Draft, ...], new: Iterable[Draft]) -> None:
        self.drafts = sorted([*(draft for draft in self.drafts if draft not in old), *new], key=lambda draft: draft.key)

    def _new_number(self, page: int) -> int:
        self._numbers[page] += 1
        return self._numbers[page]


def _coincide(a: Box, b: Box) -> bool:
    """Whether either box holds the other's centre."""
    return any(
        all(outer[n] < (inner[n] + inner[n + 2]) / 2 < outer[n + 2] for n in (0, 1))
        for outer, inner in ((a, b), (b, a))
    )
