"""Tells columns of digits that name things from those that count them."""

import re
from itertools import pairwise

from edgetab.formats.columns import Column

MAX_PLAIN_DIGITS = 9  # a longer run of digits with no separator is a phone or account number
_MIN_SERIAL_DIGITS = 5  # under a heading that says only "No."
_NUMBER_WORD = r"(?:no|nr|num|number|n°|nº|numéro|número|#)"
_NAMING_HEADING = re.compile(
    r"\b(?:id|identifier|code|zip|postcode|plz|blz|phone|telephone|tel|telefon|fax|account|acct|a/c|konto|iban|sku|"
    r"isbn|ean|gtin|upc|ssn|fips|pmid|serial|refs?|references?|version)\b\W*(?:" + _NUMBER_WORD + r"\W*)?$"
    r"|\w(?:nummer|nr)\W*$|[编代账帐番型][号码]$|코드$|번호$",
    re.IGNORECASE,
)
_NUMBERED_HEADING = re.compile(
    rf"^(?P<thing>(?!total|mean|average).*\w.*?)?(?<!\w){_NUMBER_WORD}\W*$|^(?:n°|nº)\s", re.IGNORECASE
)
_PAIRS_HEADING = re.compile(r"\b(?:d\.? ?f|refs?|notes?)\b", re.IGNORECASE)  # under which 1,39 is two numbers
_IP_ADDRESS = re.compile(r"(?:[12]?\d?\d\.){3}[12]?\d?\d")


def is_headed_as_identifier(column: Column) -> bool:
    return _NAMING_HEADING.search(column.heading.replace("_", " ")) is not None


def holds_identifiers(column: Column) -> bool:
    """For a column whose entries could all be numbers. Leading zeros have ruled a column out before this."""
    texts = column.texts
    runs = [text.lstrip("+").replace(" ", "") for text in texts]
    if all(map(_IP_ADDRESS.fullmatch, texts)) or (column.index == 0 and _is_outline(texts)):
        return True
    if not all(map(str.isdecimal, runs)):
        is_listed = all(re.fullmatch(r"[1-9]\d?(,[1-9]\d?)?", text) for text in texts)
        return is_listed and _PAIRS_HEADING.search(column.heading) is not None
    lengths = set(map(len, runs))
    shared_length = min(lengths) if len(lengths) == 1 else 0
    if is_headed_as_identifier(column) or any(
        len(text.lstrip("+")) > MAX_PLAIN_DIGITS and " " not in text for text in texts
    ):
        return True
    if numbered := _NUMBERED_HEADING.search(column.heading):
        return shared_length >= (3 if numbered["thing"] else _MIN_SERIAL_DIGITS)
    return shared_length >= MAX_PLAIN_DIGITS and all(" " in text for text in texts)  # as phone numbers are spaced


def _is_outline(texts: list[str]) -> bool:
    """Whether they number sections, as 1, 1.1, 1.2, 2 do."""
    if len(texts) < 3 or not all(re.fullmatch(r"[1-9]\d?(\.[1-9]\d?)?", text) for text in texts):
        return False
    places = [(int(major), int(minor or 0)) for major, _, minor in (text.partition(".") for text in texts)]
    steps_on = all(after in ((a, b + 1), (a + 1, 0), (a + 1, 1)) for (a, b), after in pairwise(places))
    return steps_on and places[0][1] <= 1 and any(minor for _, minor in places)
