"""From a page to a sighting of each table on it. A picture that is just one table is taken whole."""

from collections.abc import Iterator

import numpy as np

from edgetab.pages.detector import Region
from edgetab.pages.straighten import flatten, sight_upright
from edgetab.sighting import Sighting
from edgetab.survey import survey
from edgetab.toolkit import Toolkit
from edgetab.view import View

CROP_SHARE = 0.7  # of the inked area; a table that covers more has the picture to itself


def find_tables(tools: Toolkit, view: View, is_picture: bool) -> Iterator[Sighting]:
    """A picture may be a crop or be crooked. A page that was set by a program is neither."""
    if not is_picture:
        yield from _sight_regions(tools, view, tools.detector().find_tables(view.pixels))
        return
    if (picture := survey(view.pixels)) is None:
        return
    regions = tools.detector().find_tables(view.pixels)
    is_crop = len(regions) == 1 and regions[0].area > CROP_SHARE * picture.grey.size
    if not is_crop and (flat := flatten(view)) is not view:
        view, regions = flat, tools.detector().find_tables(flat.pixels)
        is_crop = len(regions) == 1 and regions[0].area > CROP_SHARE * flat.pixels.size
    if regions and not is_crop:
        yield from _sight_regions(tools, view, regions)
    elif (seen := sight_upright(tools.fasttab(), view)) and not seen.is_prose and (is_crop or _is_plainly_a_table(seen)):
        yield seen


def _sight_regions(tools: Toolkit, view: View, regions: list[Region]) -> Iterator[Sighting]:
    for region in regions:
        if (seen := sight_upright(tools.fasttab(), view.crop(*region))) and not seen.is_prose and len(seen.layout.spans) > 1:
            yield seen


def _is_plainly_a_table(seen: Sighting) -> bool:
    """For a picture in which the detector saw nothing: a very small table, or one whose print shrank to grey."""
    layout = seen.layout
    return min(len(layout.ys), len(layout.xs)) > 2 and bool(np.mean(layout.cell_confidences) > 0.85)
