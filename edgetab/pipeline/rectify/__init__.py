"""The rectify stage: even light, level rows and the right way up. Start with `search.py`."""
