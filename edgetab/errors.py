"""The one exception that edgetab raises on purpose."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps


class EdgetabError(Exception):
    """A failure that the caller can put right. The message names the cause and the remedy."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional package into the command that installs it."""
    try:
        yield
    except ImportError as error:
        raise EdgetabError(
            f'{purpose} needs a package that is missing ({error}). In the edgetab folder, run: pip install ".[{extra}]"'
        ) from error


def exits_on_error[**Arguments, Result](main: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a script: print an EdgetabError without a traceback, and exit with status 1."""

    @wraps(main)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return main(*args, **kwargs)
        except EdgetabError as error:
            raise SystemExit(f"error: {error}") from error

    return guarded
