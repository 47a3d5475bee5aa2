"""Two readers that need no language setting: a quick one for Latin, Greek and Cyrillic, and one for every script."""
