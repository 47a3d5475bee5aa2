"""Small pieces of HTML and CSS."""

import re
from html import escape
from string import digits

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED_RUN = re.compile(f"[{_RAISED}]+")
_LOWERED = str.maketrans(_RAISED, digits)


def colour(grey: int) -> str:
    return "#" + f"{grey:02x}" * 3


def font_family(families: list[str]) -> str:
    return "font-family:" + ",".join(f"'{family}'" for family in families)


def div(html: str, style: str = "", *, part: str | None = None, css_class: str = "") -> str:
    """`part` names it in the labels."""
    attributes = f' style="{style}"' * bool(style) + f' class="{css_class}"' * bool(css_class)
    return f"<div{attributes}{'' if part is None else f' data-part={part!r}'}>{html}</div>"


def row(children: list[str], style: str = "") -> str:
    return div("".join(children), style, css_class="row")


def inline(text: str, draws_boxes: bool = False) -> str:
    """`draws_boxes` has the browser draw check boxes, in place of a font."""
    html = escape(text, quote=False)
    if html.isascii():
        return html
    if draws_boxes:
        html = html.replace("☐", "<input type=checkbox>").replace("☑", "<input type=checkbox checked>")
    return _RAISED_RUN.sub(lambda run: f"<sup>{run[0].translate(_LOWERED)}</sup>", html)


def lines(text: str, style: str = "") -> str:
    """Each line as a block. A tab ends a list marker, behind which the rest hangs."""
    return "".join(paragraph(inline(line), style) for line in text.split("\n"))


def paragraph(html: str, style: str = "", hang_ems: float = 1.7) -> str:
    marker, tab, rest = html.partition("\t")
    if tab:
        html = f'<span class="marker" style="min-width:{hang_ems:.1f}em">{marker} </span>{rest}'
        style += f";padding-inline-start:{hang_ems:.1f}em;text-indent:-{hang_ems:.1f}em"
    return div(html or "&nbsp;", style)
