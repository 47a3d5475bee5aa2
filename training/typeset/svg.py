"""Shapes and labels in SVG, with one unit to the em."""

from training.typeset.markup import colour, inline

_LABEL_EMS = 0.85


def label(text: str, x: float, y: float, anchor: str = "middle") -> str:
    """Between line feeds, by which it is told from the shapes."""
    place = f'x="{x / _LABEL_EMS:.2f}em" y="{(y + 0.3) / _LABEL_EMS:.2f}em" text-anchor="{anchor}"'
    return f'\n<text {place} font-size="{_LABEL_EMS}em">{inline(text)}</text>\n'


def rect(x: float, y: float, width: float, height: float, grey: int, extra: str = "") -> str:
    return f'<rect x="{x:.2f}" y="{y:.2f}" width="{width:.2f}" height="{height:.2f}" fill="{colour(grey)}" {extra}/>'


def line(points: list[tuple[float, float]], grey: int, extra: str = "") -> str:
    path = " ".join(f"{x:.2f},{y:.2f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour(grey)}" {extra}/>'
