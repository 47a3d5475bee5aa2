"""Groups glyphs into lines of text, and keeps the text of those that can be trusted."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex

from edgetab.core.types import Array, Pixels
from training.dataset import TextLine
from training.harvest import spelling
from training.harvest.boxes import as_boxes, centres, grown, share_inside, sizes, stack, touching_groups, union
from training.harvest.glyphs import UNKNOWN, Glyphs
from training.harvest.ink import ink_in, outlines, stray_ink
from training.harvest.rules import Rules

_WIDE_GAP_EMS = 1.1  # ends a line
_LEAST_SPACE_EMS = 0.1  # a space in the text layer that leaves less does not show
_SURE_SPACE_EMS, _SURE_WIDE_SPACE_EMS = 0.22, 0.6  # a gap that is a space; between full-width characters
_ASCENT_EMS, _DESCENT_EMS = 0.8, 0.2
_SAME_BASELINE_EMS, _SHIFTED_BASELINE_EMS = 0.2, 0.55  # the latter for smaller, raised or lowered text
_SMALLER = 0.87
_MOST_STRAY_INK = 0.02  # square ems in a line
_MOST_OVERLAP = 0.3  # of a line's box, with another's
_LEADER = regex.compile(r"[.·․‧・_]{4,}|[…‥]{2,}")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_MARK = regex.compile(r"\p{Mn}")
_LAM_ALEF = regex.compile("\u0644[\u0622\u0623\u0625\u0627]|[\u0622\u0623\u0625\u0627]\u0644")
_FIRST_WIDE_CODE, _HANGUL = 0x2E80, (0xAC00, 0xD7A3)


@dataclass(frozen=True)
class PageText:
    lines: list[TextLine]
    claims: list[str]  # what the text layer says of each line, trusted or not
    glyphs: Glyphs  # those that can be seen
    stray_ink: Pixels

    @property
    def boxes(self) -> Array:
        return stack([line.bbox for line in self.lines])


def read_lines(glyphs: Glyphs, grey: Pixels, rules: Rules) -> PageText:
    ink = outlines(grey)
    glyphs = glyphs[glyphs.painted & (glyphs.ems > 1)]
    is_seen = ink_in(ink, grown(glyphs.boxes, 0.5, 0.5)) > 0
    stray = stray_ink(ink, glyphs.boxes, rules.boxes)
    is_leader = np.zeros(len(glyphs), bool)
    for leader in _LEADER.finditer("".join(map(chr, glyphs.codes.tolist()))):
        is_leader[leader.start() : leader.end()] = True
    is_kept = ~is_leader & ~_second_printings(glyphs)
    glyphs, is_seen = glyphs[is_kept], is_seen[is_kept]
    level, turned = glyphs[glyphs.upright], glyphs[is_seen & ~glyphs.upright]
    lines, claims = _level_lines(level, is_seen[glyphs.upright], rules, stray) if len(level) else ([], [])
    turned_lines = _turned_lines(turned)
    lines += turned_lines
    boxes = stack([line.bbox for line in lines])
    is_overprinted = share_inside(boxes, boxes).sum(1) > 1 + _MOST_OVERLAP
    lines = [TextLine(a.bbox, None, a.font_px) if over else a for a, over in zip(lines, is_overprinted, strict=True)]
    return PageText(lines, claims + [""] * len(turned_lines), glyphs[is_seen], stray)


def _second_printings(glyphs: Glyphs) -> Array:
    """Exact repeats, by which some programs make bold type. A ligature's letters share a place too, but in a row."""
    keys = np.column_stack([glyphs.codes, glyphs.origins.round()])
    is_repeat = np.ones(len(glyphs), bool)
    is_repeat[np.unique(keys, axis=0, return_index=True)[1]] = False
    is_repeat[1:] &= (keys[1:] != keys[:-1]).any(1)
    return is_repeat


def _turned_lines(glyphs: Glyphs) -> list[TextLine]:
    if not len(glyphs):
        return []
    em = float(np.median(glyphs.ems))
    steps = np.linalg.norm(np.diff(glyphs.origins, axis=0), axis=1)
    runs = stack([union(run) for run in np.split(glyphs.boxes, np.flatnonzero(steps > 1.5 * glyphs.ems[1:]) + 1)])
    return [TextLine(union(runs[group]), None, em) for group in touching_groups(runs)]


def _level_lines(glyphs: Glyphs, is_seen: Array, rules: Rules, stray: Pixels) -> tuple[list[TextLine], list[str]]:
    ems = glyphs.ems
    groups = [group for group in _join(glyphs, ems, rules) if is_seen[group].any()]
    boxes, cores, texts, font_sizes, main_fonts = [], [], [], [], []
    for group in groups:
        middle = group[ems[group].argsort()[3 * len(group) // 4]]
        em, baseline = float(ems[middle]), float(glyphs.origins[middle, 1])
        x0, y0, x1, y1 = union(glyphs.boxes[group[is_seen[group]]])
        boxes.append((x0, min(y0, baseline - _ASCENT_EMS * em), x1, max(y1, baseline + _DESCENT_EMS * em)))
        cores.append((x0 - 0.3 * em, baseline - 0.7 * em, x1 + 0.3 * em, baseline - 0.05 * em))
        texts.append(_spell(glyphs, group, ems[group] / em, (baseline - glyphs.origins[group, 1]) / em, em))
        font_sizes.append(em)
        main_fonts.append(glyphs.fonts[middle])
    claims = [text or "" for text in texts]
    bad_fonts = spelling.misshapen_fonts(glyphs) + spelling.misspelt_fonts(claims, np.array(main_fonts))
    is_doubtful = ~is_seen | np.isin(glyphs.fonts, bad_fonts) | (glyphs.codes == UNKNOWN)
    is_clean = ink_in(stray, stack(cores)) <= _MOST_STRAY_INK * np.square(font_sizes)
    return [
        TextLine(
            box, text if clean and text and not (is_doubtful[at].any() or spelling.is_misspelt(text)) else None, em
        )
        for box, text, em, clean, at in zip(as_boxes(boxes), texts, font_sizes, is_clean, groups, strict=True)
    ], claims


@dataclass
class _Piece:
    """Glyphs that follow each other on a baseline, with no rule between them."""

    members: list[int]
    left: float
    right: float
    baseline: float
    em: float
    rules_to_the_left: int

    def continues_with(self, other: "_Piece") -> bool:
        small, large = sorted((self.em, other.em))
        shift = _SHIFTED_BASELINE_EMS if small < _SMALLER * large else _SAME_BASELINE_EMS
        return (
            self.rules_to_the_left == other.rules_to_the_left
            and large < 2.2 * small
            and abs(self.baseline - other.baseline) <= shift * large
            and -0.6 * large <= other.left - self.right <= _WIDE_GAP_EMS * large
        )


def _join(glyphs: Glyphs, ems: Array, rules: Rules) -> list[Array]:
    """The glyphs of each line. Order in the file counts only within a piece, since it is often not the page's."""
    lines: list[_Piece] = []
    by_band: dict[int, list[_Piece]] = defaultdict(list)
    band_px = float(np.median(ems))
    for piece in sorted(_pieces(glyphs, ems, rules), key=lambda piece: piece.left):
        band = int(piece.baseline / band_px)
        nearby = (line for near in (band, band - 1, band + 1) for line in reversed(by_band[near]))
        if line := next((line for line in nearby if line.continues_with(piece)), None):
            line.members += piece.members
            line.right = max(line.right, piece.right)
            if piece.em > line.em:
                line.em, line.baseline = piece.em, piece.baseline
        else:
            lines.append(piece)
            by_band[band].append(piece)
    return [np.array(line.members) for line in sorted(lines, key=lambda line: (round(line.baseline), line.left))]


def _pieces(glyphs: Glyphs, ems: Array, rules: Rules) -> list[_Piece]:
    lefts, rights, baselines = glyphs.advances[:, 0], glyphs.advances[:, 2], glyphs.origins[:, 1]
    x, y = centres(glyphs.boxes)[:, :1], (baselines - 0.3 * ems)[:, None]
    position, start, end = rules.plumb.T
    zones = ((position < x) & (start < y) & (y < end)).sum(1)
    gaps = np.maximum(lefts[1:] - rights[:-1], lefts[:-1] - rights[1:])
    is_mark = np.array([code > 0x2FF and bool(_MARK.match(chr(code))) for code in glyphs.codes.tolist()])
    is_shifted = (np.abs(np.diff(baselines)) > 0.1 * ems[1:]) | (np.abs(np.diff(ems)) > 0.1 * ems[1:])
    breaks = (gaps > _WIDE_GAP_EMS * ems[1:]) | ((is_shifted | (np.diff(zones) != 0)) & ~is_mark[1:])
    starts = [0, *(np.flatnonzero(breaks) + 1).tolist()]
    columns = np.minimum.reduceat(lefts, starts), np.maximum.reduceat(rights, starts), baselines[starts], ems[starts]
    return [
        _Piece(list(range(first, end)), left, right, baseline, em, int(zones[first]))
        for (first, end), (left, right, baseline, em) in zip(
            pairwise([*starts, len(glyphs)]), np.column_stack(columns).tolist(), strict=True
        )
    ]


def _spell(glyphs: Glyphs, group: Array, scales: Array, rises: Array, em: float) -> str | None:
    """`scales` and `rises` are each glyph's size and height above the baseline, in the line's ems."""
    letters = list(map(chr, glyphs.codes[group].tolist()))
    if spelling.RIGHT_TO_LEFT.search("".join(letters)):
        return _spell_right_to_left(glyphs[group], em)
    for index in np.flatnonzero(scales < _SMALLER).tolist():
        if rises[index] > _SAME_BASELINE_EMS or rises[index] < -0.08:
            letters[index] = letters[index].translate(_RAISED if rises[index] > 0 else _LOWERED)
    advances, codes = glyphs.advances[group], glyphs.codes[group]
    if (advances[1:, 2] < advances[:-1, 0] - 0.6 * em).any():  # stored out of order
        return None
    gaps = (advances[1:, 0] - np.maximum.accumulate(advances[:-1, 2])) / em
    is_wide = (codes >= _FIRST_WIDE_CODE) & ((codes < _HANGUL[0]) | (codes > _HANGUL[1]))
    sure = np.where(is_wide[1:] | is_wide[:-1], _SURE_WIDE_SPACE_EMS, _SURE_SPACE_EMS)
    is_stated = glyphs.after_space[group[1:]]
    for index in np.flatnonzero(gaps > np.where(is_stated, _LEAST_SPACE_EMS, sure)).tolist():
        letters[index] += " "
    return spelling.normalised("".join(letters))


def _spell_right_to_left(glyphs: Glyphs, em: float) -> str | None:
    """By where each glyph stands. Of glyphs that stand for several letters, only lam-alef has a known order."""
    glyphs = glyphs[glyphs.origins[:, 0].argsort(kind="stable")]
    shown, right = "", np.inf
    for part in np.split(np.arange(len(glyphs)), np.flatnonzero(np.diff(glyphs.origins[:, 0]) > 0.01 * em) + 1):
        letters = "".join(map(chr, glyphs.codes[part].tolist()))
        if len(letters) > 1 and not _LAM_ALEF.fullmatch(letters):
            return None
        shown += " " * bool(glyphs.advances[part[0], 0] - right > 1.5 * _LEAST_SPACE_EMS * em) + "".join(
            sorted(letters)
        )
        right = glyphs.advances[part, 2].max()
    return spelling.logical_order(shown) if sizes(glyphs.boxes).min() > 0 else None
