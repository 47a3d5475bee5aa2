"""The one exception that edgetab raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager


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
