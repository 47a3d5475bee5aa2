"""The page network: tables and what lies around them, at the scale of the page's text."""
