"""Characters with a special meaning to the readers."""

import re

UNKNOWN = "\ufffd"  # QuickRead's name for every character outside its alphabet
SUPERSCRIPTS = dict(zip("0123456789+-()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾", strict=True))


RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
