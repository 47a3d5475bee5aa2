"""Clones the sources."""

import shutil
import subprocess
from pathlib import Path

from edgetab import EdgetabError

GITHUB = "https://github.com"


def checkout(repository: str, sources: Path, host: str = GITHUB) -> Path:
    """`repository` is "owner/name". A folder that is there already is used as it is."""
    folder = sources / repository
    if not folder.is_dir():
        partial = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        command = ["git", "clone", "--quiet", "--depth", "1", f"{host}/{repository}", str(partial)]
        try:
            subprocess.run(command, check=True, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        except FileNotFoundError as error:
            raise EdgetabError("Cloning the sources needs git. Install it.") from error
        except subprocess.CalledProcessError as error:
            raise EdgetabError(f"Cannot clone {repository}: {error.stderr.strip()}") from error
        partial.rename(folder)
    return folder
