"""A PySide6 app for checking and correcting tables. docs/desktop.md is its manual."""
