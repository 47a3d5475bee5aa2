"""From a page to a sighting of each table on it. A picture that is just one table is taken whole."""

from collections.abc import Callable, Iterator

import numpy as np

from edgetab.core.crop import Crop, crop_to_ink
from edgetab.core.view import ScoredBox, View
from edgetab.core.warps import quarter_turns
from edgetab.core.words import Words
from edgetab.networks.registry import Models
from edgetab.pipeline.recognize import Prediction, predict
from edgetab.pipeline.rectify.search import flatten_page, sight_upright

WHOLE_SHARE, MOST_SHARE = 0.85, 0.4  # of the inked area
SURE_SCORE = 0.96
COLUMN_EMS = 10  # a region narrower than this may be just one column
SURELY_A_TABLE = -18.0  # a logit for prose or a chart


def find_tables(tools: Models, view: View, read_words: Callable[[], Words] | None) -> Iterator[Prediction]:
    """`read_words` gives the page's text layer, if it has one."""
    found = _on_typeset_page(tools, view, read_words) if read_words else _in_picture(tools, view)
    return (prediction for prediction in found if prediction and not prediction.is_prose and not _is_scrap(prediction))


def _is_scrap(prediction: Prediction) -> bool:
    """One cell, or one narrow column, such as a chart's scale."""
    is_narrow = prediction.crop.grey.shape[1] < COLUMN_EMS / 2 * prediction.crop.font_px
    return len(prediction.structure.spans) == 1 or (len(prediction.structure.xs) == 2 and is_narrow)


def _on_typeset_page(tools: Models, view: View, read_words: Callable[[], Words]) -> Iterator[Prediction | None]:
    """Its words say which way up a table is. They run askew, or are absent, only if the page is really a scan."""
    for region in tools.detector().find_tables(view.pixels):
        crop, words = view.crop(*region.box), read_words()
        inside = words.seen_in(crop).within(crop.pixels.shape)
        prediction = (
            predict(tools.fasttab(), quarter_turns(crop, words.take(inside).quarter_turns())) if len(inside) else None
        )
        yield _believed(
            prediction if prediction and prediction.structure.orientation.crooked < 0 else sight_upright(tools, crop),
            region,
        )


def _in_picture(tools: Models, view: View) -> Iterator[Prediction | None]:
    if (crop := crop_to_ink(view.pixels)) is None:
        return
    page, regions = view, tools.detector().find_tables(view.pixels)
    if _share(regions, crop) < WHOLE_SHARE and (page := flatten_page(view)) is not view:
        crop, regions = crop_to_ink(page.pixels) or crop, tools.detector().find_tables(page.pixels)
    share = _share(regions, crop)
    # A line or two left over is the table's own header or total, or a caption that FastTab will pass over.
    if share >= WHOLE_SHARE or (share > 0.7 and len(crop.grey) - regions[0].y1 + regions[0].y0 < 3 * crop.font_px):
        yield sight_upright(tools, page)
    elif not regions:  # a very small table, or one so large that its print shrank to grey
        yield prediction if _is_clear(prediction := sight_upright(tools, page)) else None
    elif _may_be_one_crop(page, crop, regions) and _is_clear(prediction := sight_upright(tools, page)):
        yield prediction
    elif len(regions) == 1 and share > MOST_SHARE:
        yield _believed(_widest(tools, page, regions[0]), regions[0])
    else:
        yield from (_believed(sight_upright(tools, page.crop(*region.box)), region) for region in regions)


def _share(regions: list[ScoredBox], crop: Crop) -> float:
    """How much of the inked area is one table."""
    return regions[0].area / crop.grey.size if len(regions) == 1 else 0


def _may_be_one_crop(page: View, crop: Crop, regions: list[ScoredBox]) -> bool:
    """A page has margins, but a crop hugs its ink. The detector may have taken columns far apart for several tables."""
    tops, bottoms = [region.y0 for region in regions], [region.y1 for region in regions]
    are_level = max(np.ptp(tops), np.ptp(bottoms)) < 2 * crop.font_px
    has_column = len(regions) == 1 or any(region.x1 - region.x0 < COLUMN_EMS * crop.font_px for region in regions)
    margins = np.subtract(page.pixels.shape, crop.grey.shape)
    return bool(are_level and has_column and margins.max() < 4 * crop.font_px)


def _is_clear(prediction: Prediction | None) -> bool:
    """Whether FastTab's word is enough, without the detector's."""
    return (
        prediction is not None
        and min(len(prediction.structure.ys), len(prediction.structure.xs)) > 2
        and prediction.structure.mean_confidence > 0.8
    )


def _widest(tools: Models, page: View, region: ScoredBox) -> Prediction | None:
    """What lies beside a table that fills most of a picture is more of its columns, if the rows carry on there."""
    prediction = sight_upright(tools, page.crop(*region.box))
    wide = sight_upright(tools, page.crop(0, region.y0, page.pixels.shape[1], region.y1))
    is_more = (
        prediction
        and wide
        and abs(len(wide.structure.ys) - len(prediction.structure.ys)) < 2
        and wide.structure.mean_confidence > prediction.structure.mean_confidence - 0.2
    )
    return wide if is_more or prediction is None else prediction


def _believed(prediction: Prediction | None, region: ScoredBox) -> Prediction | None:
    """What both the detector and FastTab doubt is a chart or a drawing."""
    is_doubted = prediction is None or (
        prediction.structure.mean_confidence <= 0.5 and prediction.structure.orientation.prose > SURELY_A_TABLE
    )
    return None if is_doubted and region.score <= SURE_SCORE else prediction
