"""Takes tables from whatever holds them, and keeps any failure until the good ones have been used."""

from collections.abc import Iterable, Iterator

from edgetab.core.results import TableData
from edgetab.errors import EdgetabError

MAX_NAMED_FAILURES = 10

type Results[Table] = Table | Iterable[Table | EdgetabError]


class Gathering[Table: TableData]:
    """Iterates over one table, or the tables among `results`. Call `raise_failures` afterwards."""

    def __init__(self, results: Results[Table]) -> None:
        if isinstance(results, str | bytes) or not isinstance(results, TableData | Iterable):
            raise _not_a_table(results)
        self._results = [results] if isinstance(results, TableData) else results
        self._failures: list[EdgetabError] = []
        self._count = 0

    def __iter__(self) -> Iterator[Table]:
        for result in self._until_failure():
            if isinstance(result, EdgetabError):
                self._failures.append(result)
            elif isinstance(result, TableData):
                self._count += 1
                yield result
            else:
                raise _not_a_table(result)

    @property
    def has_only_failures(self) -> bool:
        return bool(self._failures) and not self._count

    def raise_failures(self) -> None:
        """One failure is raised as it is. Several become one error, whose cause holds them all."""
        if len(failures := self._failures) == 1:
            raise failures[0]
        if failures:
            lines = [f"{len(failures)} inputs failed:", *map(str, failures[:MAX_NAMED_FAILURES])]
            if (more := len(failures) - MAX_NAMED_FAILURES) > 0:
                lines.append(f"and {more} more, which this error's __cause__ lists.")
            raise EdgetabError("\n".join(lines)) from ExceptionGroup("every failure", failures)

    def _until_failure(self) -> Iterator[Table | EdgetabError]:
        try:
            yield from self._results
        except EdgetabError as error:
            yield error


def _not_a_table(value: object) -> EdgetabError:
    if isinstance(value, EdgetabError):
        return value
    return EdgetabError(f"Expected a table or an iterable of tables, but found a {type(value).__name__}.")
