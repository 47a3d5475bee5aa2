"""From a page to a sighting of each table on it. A picture that is just one table is taken whole."""

from collections.abc import Callable, Iterator

import numpy as np

from edgetab.core.crop import Survey, survey
from edgetab.core.view import View
from edgetab.core.warps import quarter_turns
from edgetab.networks.registry import Toolkit
from edgetab.pipeline.patches.boxes import Region
from edgetab.pipeline.recognize import Sighting, sight
from edgetab.pipeline.rectify.search import flatten_page, sight_upright
from edgetab.pipeline.text.matching import Words

WHOLE_SHARE, MOST_SHARE = 0.85, 0.4  # of the inked area
SURE_SCORE = 0.96
COLUMN_EMS = 10  # a region narrower than this may be just one column
SURELY_A_TABLE = -18.0  # a logit for prose or a chart


def find_tables(tools: Toolkit, view: View, read_words: Callable[[], Words] | None) -> Iterator[Sighting]:
    """`read_words` gives the page's text layer, if it has one."""
    found = _on_typeset_page(tools, view, read_words) if read_words else _in_picture(tools, view)
    return (seen for seen in found if seen and not seen.is_prose and not _is_scrap(seen))


def _is_scrap(seen: Sighting) -> bool:
    """One cell, or one narrow column, such as a chart's scale."""
    is_narrow = seen.picture.grey.shape[1] < COLUMN_EMS / 2 * seen.picture.font_px
    return len(seen.layout.spans) == 1 or (len(seen.layout.xs) == 2 and is_narrow)


def _on_typeset_page(tools: Toolkit, view: View, read_words: Callable[[], Words]) -> Iterator[Sighting | None]:
    """Its words say which way up a table is. They run askew, or are absent, only if the page is really a scan."""
    for region in tools.detector().find_tables(view.pixels):
        crop, words = view.crop(*region.box), read_words()
        inside = words.seen_in(crop).within(crop.pixels.shape)
        seen = sight(tools.fasttab(), quarter_turns(crop, words.take(inside).quarter_turns())) if len(inside) else None
        yield _believed(seen if seen and seen.layout.pose.crooked < 0 else sight_upright(tools, crop), region)


def _in_picture(tools: Toolkit, view: View) -> Iterator[Sighting | None]:
    if (picture := survey(view.pixels)) is None:
        return
    page, regions = view, tools.detector().find_tables(view.pixels)
    if _share(regions, picture) < WHOLE_SHARE and (page := flatten_page(view)) is not view:
        picture, regions = survey(page.pixels) or picture, tools.detector().find_tables(page.pixels)
    share = _share(regions, picture)
    # A line or two left over is the table's own header or total, or a caption that FastTab will pass over.
    if share >= WHOLE_SHARE or (
        share > 0.7 and len(picture.grey) - regions[0].y1 + regions[0].y0 < 3 * picture.font_px
    ):
        yield sight_upright(tools, page)
    elif not regions:  # a very small table, or one so large that its print shrank to grey
        yield seen if _is_clear(seen := sight_upright(tools, page)) else None
    elif _may_be_one_crop(page, picture, regions) and _is_clear(seen := sight_upright(tools, page)):
        yield seen
    elif len(regions) == 1 and share > MOST_SHARE:
        yield _believed(_widest(tools, page, regions[0]), regions[0])
    else:
        yield from (_believed(sight_upright(tools, page.crop(*region.box)), region) for region in regions)


def _share(regions: list[Region], picture: Survey) -> float:
    """How much of the inked area is one table."""
    return regions[0].area / picture.grey.size if len(regions) == 1 else 0


def _may_be_one_crop(page: View, picture: Survey, regions: list[Region]) -> bool:
    """A page has margins, but a crop hugs its ink. The detector may have taken columns far apart for several tables."""
    tops, bottoms = [region.y0 for region in regions], [region.y1 for region in regions]
    are_level = max(np.ptp(tops), np.ptp(bottoms)) < 2 * picture.font_px
    has_column = len(regions) == 1 or any(region.x1 - region.x0 < COLUMN_EMS * picture.font_px for region in regions)
    margins = np.subtract(page.pixels.shape, picture.grey.shape)
    return bool(are_level and has_column and margins.max() < 4 * picture.font_px)


def _is_clear(seen: Sighting | None) -> bool:
    """Whether FastTab's word is enough, without the detector's."""
    return seen is not None and min(len(seen.layout.ys), len(seen.layout.xs)) > 2 and seen.layout.sureness > 0.8


def _widest(tools: Toolkit, page: View, region: Region) -> Sighting | None:
    """What lies beside a table that fills most of a picture is more of its columns, if the rows carry on there."""
    seen = sight_upright(tools, page.crop(*region.box))
    wide = sight_upright(tools, page.crop(0, region.y0, page.pixels.shape[1], region.y1))
    is_more = (
        seen
        and wide
        and abs(len(wide.layout.ys) - len(seen.layout.ys)) < 2
        and wide.layout.sureness > seen.layout.sureness - 0.2
    )
    return wide if is_more or seen is None else seen


def _believed(seen: Sighting | None, region: Region) -> Sighting | None:
    """What both the detector and FastTab doubt is a chart or a drawing."""
    is_doubted = seen is None or (seen.layout.sureness <= 0.5 and seen.layout.pose.prose > SURELY_A_TABLE)
    return None if is_doubted and region.score <= SURE_SCORE else seen
