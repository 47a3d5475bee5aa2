"""The stages from a page to its tables. Start with `flow.py`."""
