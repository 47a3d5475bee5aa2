"""The exception that edgetab raises on purpose."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import wraps


class EdgetabError(Exception):
    """A failure that the caller can put right. The message names the cause and the remedy."""


class PageError(EdgetabError):
    """Stands in for a page that could not be read, so that the document's other pages can go on."""

    def __init__(self, page: int, cause: Exception) -> None:
        super().__init__(page, cause)
        self.page, self.cause = page, cause

    def __str__(self) -> str:
        if isinstance(self.cause, EdgetabError):
            return str(self.cause)
        return f"Reading failed with {self.cause!r}. Please report this file."


def pages_failed(failures: Sequence[PageError], name: str) -> EdgetabError:
    """One error that names every page of `failures`, with each cause once."""
    by_cause: dict[str, list[str]] = {}
    for failure in failures:
        by_cause.setdefault(str(failure), []).append(str(failure.page))
    parts = (f"Page{'s' * (len(pages) > 1)} {', '.join(pages)}: {cause}" for cause, pages in by_cause.items())
    return EdgetabError(f"{len(failures)} page{'s' * (len(failures) > 1)} of {name} failed. {' '.join(parts)}")


@contextmanager
def needs_package(purpose: str, remedy: str) -> Iterator[None]:
    """Explain a failed import. `remedy` is for a package that is missing, which is not one that fails to load."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise EdgetabError(f"{purpose} needs a package that is missing ({error}). {remedy}") from error
    except ImportError as error:
        advice = "Reinstall that package."
        if sys.platform == "win32":
            advice = "Install Microsoft's Visual C++ runtime, and make the Recognizer before importing PyQt5."
        raise EdgetabError(f"{purpose} needs a package that failed to load ({error}). {advice}") from error


def needs_extra(extra: str, purpose: str) -> AbstractContextManager[None]:
    """Turn a failed import of an optional package into the command that installs it."""
    return needs_package(purpose, f'In the edgetab folder, run: pip install ".[{extra}]"')


def exits_on_error[**Arguments, Result](main: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a script: print an EdgetabError without a traceback, and exit with status 1."""

    @wraps(main)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return main(*args, **kwargs)
        except EdgetabError as error:
            raise SystemExit(f"error: {error}") from error

    return guarded
