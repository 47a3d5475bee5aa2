"""Tells PyInstaller where edgetab's hooks are."""

from pathlib import Path


def get_hook_dirs() -> list[str]:
    return [str(Path(__file__).parent)]
