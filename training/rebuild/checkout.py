"""Clones the sources, without the files that are not read."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from edgetab import EdgetabError

_ALWAYS = ("/LICEN*", "/README*")


def checkout(repository: str, sources: Path, patterns: Sequence[str], host: str) -> Path:
    """`repository` is "owner/name", and `patterns` are as in .gitignore. A folder that is there is used as it is."""
    folder = sources / repository
    if not folder.is_dir():
        partial = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        try:
            _git("clone", "--depth=1", "--filter=blob:none", "--sparse", "--", f"{host}/{repository}", partial)
            _git("-C", partial, "sparse-checkout", "set", "--no-cone", *patterns, *_ALWAYS)
        except FileNotFoundError as error:
            raise EdgetabError(f"Cannot clone {repository} without git. Install it.") from error
        except subprocess.CalledProcessError as error:
            raise EdgetabError(f"Cannot clone {repository}: {error.stderr.strip()}") from error
        partial.rename(folder)
    return folder


def _git(*arguments: str | Path) -> None:
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}  # GitHub asks for a password when a repository has gone
    subprocess.run(["git", *arguments], check=True, capture_output=True, text=True, env=environment)
