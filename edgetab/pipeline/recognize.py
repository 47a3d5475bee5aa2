"""The recognize stage: a table's rows, columns and merged cells."""

from dataclasses import replace

import numpy as np

from edgetab.core.crop import crop_to_ink
from edgetab.core.types import Array
from edgetab.core.view import Shift, View
from edgetab.io.page import Page
from edgetab.networks.fasttab.model import FastTab
from edgetab.networks.tablemaster.model import TableMaster
from edgetab.pipeline.drawn import as_drawn
from edgetab.pipeline.patches.last_row import with_last_row
from edgetab.pipeline.records import Prediction, Region

_SLACK_EMS = 0.3  # around a table, so that its outer rules and letters stay whole


def predict(fasttab: FastTab, view: View) -> Prediction | None:
    """FastTab's structure for a view as it stands. None if it is blank, or shows neither text nor a grid."""
    if (crop := crop_to_ink(view.pixels)) is None or (structure := fasttab.predict(crop)) is None:
        return None
    return Prediction(view.then(crop.grey, Shift(*crop.origin)), crop, structure, fasttab.thresholds)


def recognize(prediction: Prediction, page: Page, region: Region, tablemaster: TableMaster | None) -> Prediction:
    """Rectifying has already given FastTab's structure, which stands unless TableMASTER was asked for."""
    if prediction.structure.confidence < prediction.thresholds.sure_probability:
        prediction = replace(prediction, structure=as_drawn(prediction.structure, prediction.crop))
    if region.outline is not None:
        prediction = _without_margin(prediction, region.outline)
    if tablemaster is None:
        return prediction
    view, shown, origin = prediction.view, prediction.crop.grey, (0, 0)
    if tablemaster.is_published and view.keeps_boxes and view.extent == page.pixels.shape[1::-1]:
        # Those weights were trained on colour crops with their margins.
        (x, y), (height, width) = view.to_caller(np.zeros(2)).astype(int).tolist(), shown.shape
        shown, origin = (
            (page.pixels, (x, y)) if region.is_given else (page.pixels[y : y + height, x : x + width], (0, 0))
        )
    return replace(prediction, structure=tablemaster.predict(shown, origin, prediction.crop, prediction.structure))


def _without_margin(prediction: Prediction, outline: Array) -> Prediction:
    """Keeps what either network took for the table, so that print which only one of them did is not lost."""
    crop, detected = prediction.crop, prediction.view.from_caller(outline)
    structure = with_last_row(prediction.structure, detected[:, 1].max(), crop.font_px)
    points = np.vstack([detected, np.stack([structure.xs[[0, -1]], structure.ys[[0, -1]]], 1)])
    slack = _SLACK_EMS * crop.font_px
    x0, y0, x1, y1 = np.r_[points.min(0) - slack, points.max(0) + slack + 1].clip(0).astype(int).tolist()
    view = prediction.view.crop(x0, y0, x1, y1)
    crop = replace(crop, grey=view.pixels, origin=(crop.origin[0] + x0, crop.origin[1] + y0))
    return replace(prediction, view=view, crop=crop, structure=structure.shifted(-x0, -y0))
