"""Characters with a special meaning to the readers."""

UNKNOWN = "\ufffd"  # QuickRead's name for every character outside its alphabet
SUPERSCRIPTS = dict(zip("0123456789+-()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾", strict=True))
