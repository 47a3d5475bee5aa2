"""Judges a page break by what is printed around it. Running heads and footers say nothing; prose and titles do."""

import re
from collections.abc import Sequence
from itertools import pairwise

from edgetab.core.results import TableData
from edgetab.core.surroundings import Line, Surroundings
from edgetab.core.types import Box
from edgetab.pipeline.join.columns import is_upright

CONTINUED = re.compile(
    r"\b(?:continued|continuation|cont['’]?d|cont\.|fortsetzung|fortgesetzt|continuación|continuação|continua|segue"
    r"|vervolg|ciąg dalszy|продолжение|окончание)(?!\w)|\(suite\)|续表?|続き|계속",
    re.IGNORECASE,
)
_CARRIED = re.compile(r"\b(?:(?:carried|brought) (?:forward|over)|übertrag|à reporter|suma y sigue)\b", re.IGNORECASE)
CAPTION = re.compile(
    r"(?i:tab(?:le|elle|leau|la|ela|ella|el|ell|lo|ulka|\.)|exhibit|schedule|cuadro|quadro|таблица|bảng|表|표)"
    r"\s*([A-Z]?[-.]?\d+(?:[-.–]\d+)*[a-z]?|[IVX]+\b|[A-Z]\b)"
)
_PAGE_NUMBER = re.compile(
    r"\b(?:page|sheet|seite|blatt|página|pagina|strona|стр|p)\.? ?\d+(?: ?(?:of|von|de|di|sur|van|z|из|/) ?\d+)?"
    r"|\b\d{1,3} ?(?:of|/) ?\d{1,3}$|^\W*\d{1,4}\W*$|第 ?\d+ ?页",
    re.IGNORECASE,
)
# All of these are shares of the page.
_MARGIN = 0.07  # holds only running heads
_LETTERHEAD = 0.33  # print that two pages share within this of their top or bottom edge belongs to the stationery
_FULL_PAGE = 0.75  # a table that reaches this far down may have run out of room
_PROSE_WIDTH = 0.35
_PROSE_PITCH = 0.035  # the most from one line of a paragraph to the next
_TITLE_REACH = 0.08  # above a table
_SAME_PLACE = 0.012
_NEW_WORDS_SHARE = 0.5  # of a title's words


def describe_line(bbox: Box, text: str) -> Line:
    """All that joining needs of a line's text."""
    caption = CAPTION.match(text)
    # A long line that has the word is a sentence, unless it is a title that ends in "(continued)".
    is_sentence = bbox[2] - bbox[0] > _PROSE_WIDTH and not (caption or "(" in text)
    is_continued = bool(_CARRIED.search(text) or (CONTINUED.search(text) and not is_sentence))
    words = frozenset(map(hash, re.findall(r"\w+", _PAGE_NUMBER.sub("", text).casefold())))
    return Line(bbox, words, caption[1] if caption else None, is_continued)


def says_continued(before: TableData, after: TableData) -> bool:
    """Whether a line next to the break says that the table goes on."""
    if not before.surroundings or not after.surroundings:
        return False
    lines = [*_title_lines(after.surroundings), *_next_below(before.surroundings)]
    return any(line.says_continued for line in lines)


def had_room(table: TableData) -> bool:
    """Whether more rows would have fitted on its page."""
    return table.surroundings is not None and table.surroundings.bottom < _FULL_PAGE


def what_parts(first: TableData, before: TableData, after: TableData, has_header: bool) -> str | None:
    """What shows that `after` is another table, if anything does. The last table ran from `first` to `before`."""
    if is_upright(before) and is_upright(after) and after.bbox[1] > before.bbox[3]:
        return "it starts lower on its page than the last one ended"
    label, is_continued = _caption_label(after), says_continued(before, after)
    if label and label != (_caption_label(first) or (label if is_continued else None)):
        return "it has a caption of its own"
    old, new = before.surroundings, after.surroundings
    if not old or not new or label or is_continued:
        return None
    if any(line.caption_label for line in _next_below(old)):
        return "the last one has its caption below it"
    if _has_prose(new.above, old) or (had_room(before) and _has_prose(old.below, new)):
        return "prose comes between them"
    return "it has a title of its own" if has_header and _has_new_title(old, new) else None


def _caption_label(table: TableData) -> str | None:
    if table.surroundings and any(line.words is not None for line in table.surroundings.above):
        return next(filter(None, (line.caption_label for line in reversed(_title_lines(table.surroundings)))), None)
    found = CAPTION.match(" ".join(word.text for word in table.outside_words if word.bbox[1] < table.bbox[1]))
    return found[1] if found else None


def _title_lines(page: Surroundings) -> list[Line]:
    return [line for line in page.above if line.bbox[3] > page.top - _TITLE_REACH]


def _next_below(page: Surroundings) -> list[Line]:
    return [line for line in page.below if line.bbox[1] < page.bottom + _TITLE_REACH]


def _has_prose(lines: Sequence[Line], other_page: Surroundings) -> bool:
    """Whether two long lines follow each other, apart from those of the stationery."""
    long = [line for line in lines if line.bbox[2] - line.bbox[0] > _PROSE_WIDTH and not _is_shared(line, other_page)]
    return any(0 < lower.bbox[1] - upper.bbox[1] < _PROSE_PITCH for upper, lower in pairwise(long))


def _is_shared(line: Line, other_page: Surroundings) -> bool:
    if not _MARGIN < line.bbox[3] < 1 - _MARGIN:
        return True
    if _LETTERHEAD < line.bbox[1] < 1 - _LETTERHEAD:
        return False
    others = other_page.above + other_page.below
    if line.words is not None:
        return line.words in (other.words for other in others)
    return any(_is_same_shape(line, other) for other in others)


def _is_same_shape(line: Line, other: Line) -> bool:
    """Scans of two sheets are never placed alike, so their lines are compared by length."""
    (x0, y0, x1, _), (other_x0, other_y0, other_x1, _) = line.bbox, other.bbox
    return abs(x1 - x0 - other_x1 + other_x0) < _SAME_PLACE and abs(y0 - other_y0) < 2 * _SAME_PLACE


def _has_new_title(old: Surroundings, new: Surroundings) -> bool:
    known = {word for line in old.above + old.below for word in line.words or ()}
    for line in _title_lines(new):
        # High in the margin, a line is a title only if the last table stopped short.
        if line.bbox[3] < _MARGIN and old.bottom >= _FULL_PAGE:
            continue
        if (words := line.words) is None:
            if old.bottom < _FULL_PAGE and line.bbox[3] > _MARGIN and not _is_shared(line, old):
                return True
            continue
        is_in_old_titles_place = any(
            max(abs(a - b) for a, b in zip(line.bbox[:2], other.bbox[:2], strict=True)) < _SAME_PLACE
            for other in _title_lines(old)
        )
        if words - known and (is_in_old_titles_place or len(words - known) >= _NEW_WORDS_SHARE * len(words)):
            return True
    return False
