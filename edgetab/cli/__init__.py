"""The `edgetab` command. Its first word may name one of three other jobs; anything else is read."""

import importlib
import sys
from collections.abc import Sequence

from edgetab.errors import EdgetabError

SUBCOMMANDS = {"info": "info", "evaluate": "evaluate", "build-engine": "engine"}
FAILED, INTERRUPTED = 1, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with `argv`, by default the process's own arguments. Returns the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    name = SUBCOMMANDS[words.pop(0)] if words and words[0] in SUBCOMMANDS else "read"
    try:
        return int(importlib.import_module(f"{__name__}.{name}").main(words))
    except EdgetabError as error:
        print(f"edgetab: {error}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader of our output has seen enough
        return FAILED
