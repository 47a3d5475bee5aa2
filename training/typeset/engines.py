"""Finds the programs that lay pages out."""

import os
import shutil

from edgetab.errors import EdgetabError


def find_chromium() -> str:
    """The headless shell is preferred, since it takes a quarter less time."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return _find("Chromium", "EDGETAB_CHROMIUM", names, "chromium-headless-shell")


def find_libreoffice() -> str:
    return _find(
        "LibreOffice", "EDGETAB_LIBREOFFICE", ("soffice", "libreoffice"), "libreoffice-writer libreoffice-calc"
    )


def _find(engine: str, setting: str, names: tuple[str, ...], packages: str) -> str:
    for name in [os.environ[setting]] if os.environ.get(setting) else names:
        if path := shutil.which(name):
            return path
    raise EdgetabError(f"{engine} was not found. Install it (apt install {packages}), or set {setting} to its path.")
