"""TableMASTER's tokens, and what each one does to a table."""

import re
from collections.abc import Sequence
from enum import Enum, auto

SPECIAL_TOKENS = ("<UKN>", "<SOS>", "<EOS>", "<PAD>")
_SPAN_ORDER = "c2 c3 eb2 eb1 r2 c4 c6 r3 c9 c10 c7 r4 r5 r9 c8 r8 r6 r7 r10"
_FORMS = {"c": ' colspan="{}"', "r": ' rowspan="{}"', "eb": "<eb{0}></eb{0}>"}


def _expand(short: str) -> str:
    name = short.rstrip("0123456789")
    return _FORMS[name].format(short.removeprefix(name))


PUBLISHED_TOKENS = (
    *("<thead>", "<tr>", "<td></td>", "</tr>", "</thead>", "<tbody>", "<eb></eb>", "</tbody>"),
    *("<td", ' colspan="5"', ">", "</td>"),
    *map(_expand, _SPAN_ORDER.split()),
    *(_expand(f"eb{n}") for n in range(3, 11)),
    *SPECIAL_TOKENS,
)


class Role(Enum):
    START = auto()
    END = auto()
    OPEN_HEAD = auto()
    CLOSE_HEAD = auto()
    OPEN_BODY = auto()
    CLOSE_BODY = auto()
    OPEN_ROW = auto()
    CLOSE_ROW = auto()
    CELL = auto()
    EMPTY_CELL = auto()
    OPEN_CELL = auto()
    ROWSPAN = auto()
    COLSPAN = auto()
    END_SPANS = auto()
    CLOSE_CELL = auto()
    UNUSED = auto()


_ROLES = {
    "<SOS>": Role.START,
    "<EOS>": Role.END,
    "<thead>": Role.OPEN_HEAD,
    "</thead>": Role.CLOSE_HEAD,
    "<tbody>": Role.OPEN_BODY,
    "</tbody>": Role.CLOSE_BODY,
    "<tr>": Role.OPEN_ROW,
    "</tr>": Role.CLOSE_ROW,
    "<td></td>": Role.CELL,
    "<td": Role.OPEN_CELL,
    ">": Role.END_SPANS,
    "</td>": Role.CLOSE_CELL,
}
BOXED = frozenset({Role.CELL, Role.OPEN_CELL})  # the tokens that come with a box
REQUIRED_TOKENS = ("<SOS>", "<EOS>", "<tbody>", "</tbody>", "<tr>", "</tr>", "<td></td>")


class Vocabulary:
    """Tokens by id, with the role of each and the size of each span token."""

    def __init__(self, tokens: Sequence[str] = PUBLISHED_TOKENS) -> None:
        self.tokens = tuple(tokens)
        self.ids = {token: index for index, token in enumerate(self.tokens)}
        if missing := [token for token in REQUIRED_TOKENS if token not in self.ids]:
            raise ValueError(f"its tokens lack {', '.join(missing)}")
        self.roles, self.spans = zip(*map(_meaning, self.tokens), strict=True)


def _meaning(token: str) -> tuple[Role, int]:
    if span := re.fullmatch(r' ?(row|col)span="([1-9]\d*)"', token):
        return (Role.ROWSPAN if span[1] == "row" else Role.COLSPAN), int(span[2])
    if re.fullmatch(r"<eb(\d*)></eb\1>", token):
        return Role.EMPTY_CELL, 0
    return _ROLES.get(token, Role.UNUSED), 0
