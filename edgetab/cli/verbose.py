"""Shows edgetab's log on the command's standard error."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import contextmanager


def add_verbose_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="log each decision, such as why a table was dropped"
    )


@contextmanager
def showing_log(is_verbose: bool) -> Iterator[None]:
    if not is_verbose:
        yield
        return
    logger, handler = logging.getLogger("edgetab"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(name)s: %(message)s"))
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
