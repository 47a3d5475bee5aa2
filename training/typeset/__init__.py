"""Typesets whole pages with Chromium and LibreOffice, and takes their labels from the engine."""
