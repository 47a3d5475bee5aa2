"""The one exception that edgetab raises on purpose."""


class EdgetabError(Exception):
    """A failure that the caller can put right. The message names the cause and the remedy."""
