"""The read stage: cell text from the caller's words, a text layer or OCR. Start with `sources.py`."""
