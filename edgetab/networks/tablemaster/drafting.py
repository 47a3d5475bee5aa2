"""Drafts the coming tokens, so that the decoder can check many in one step. A wrong draft only costs time."""

from collections.abc import Iterator, Sequence

from edgetab.networks.tablemaster.vocabulary import Role, Vocabulary

_SECTION_MARKS = (Role.OPEN_HEAD, Role.CLOSE_HEAD, Role.OPEN_BODY)


class Drafter:
    """Follows `seed`, another model's answer, while the decoder's rows are like it, and else the previous row."""

    def __init__(self, vocabulary: Vocabulary, seed: Sequence[int]) -> None:
        self._vocabulary = vocabulary
        self._seed = self._rows(seed)

    def draft(self, ids: Sequence[int]) -> Iterator[int]:
        """What may follow `ids`. The caller stops it."""
        *done, current = self._rows(ids)
        row, previous = len(done), done[-1] if done else []
        follows_seed = not done or (row < len(self._seed) and len(previous) == len(self._seed[row - 1]))
        while True:
            if follows_seed and row < len(self._seed):
                template = self._seed[row]
            else:
                template = [token for token in previous if self._vocabulary.roles[token] not in _SECTION_MARKS]
            if not template:
                return
            yield from template[len(current) :]
            row, previous, current = row + 1, template, []

    def _rows(self, ids: Sequence[int]) -> list[list[int]]:
        """Cut after each </tr>. The last part is the row in progress, or the table's end."""
        rows: list[list[int]] = [[]]
        for token in ids:
            rows[-1].append(token)
            if self._vocabulary.roles[token] is Role.CLOSE_ROW:
                rows.append([])
        return rows
