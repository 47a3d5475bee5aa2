"""Finds the watermarks among a page's objects. Sizes are in ems of the page's body text."""

import ctypes

import numpy as np
from pypdfium2 import raw

from edgetab.core.types import Array
from edgetab.io.layer.calls import outputs
from edgetab.io.layer.contents import Contents

_LARGER_EMS, _LARGE_EMS, _DISPLAY_EMS, _HUGE_EMS = 1.15, 1.8, 3, 4
_PALE_LEVELS = 135, 250  # grey levels on white paper; white text belongs on a dark fill
_TRANSLUCENT_ALPHA = 0.5
_CROSSED_SHARE = 0.25  # of the smaller of two objects
_LUMA = 0.299, 0.587, 0.114


def find_watermarks(contents: Contents, body_pt: float) -> Array:
    """Their handles. Slanted headings, pale entries and large figures are none unless they lie across other text."""
    ems, is_slanted = contents.ems / body_pt, contents.is_slanted
    is_odd = (is_slanted | (ems > _LARGER_EMS)) & contents.is_painted
    tagged = [handle for handle in [*contents.graphics, *contents.handles[is_odd]] if _is_tagged(handle)]
    if not is_odd.any():
        return np.array(tagged, np.int64)
    colours = outputs("FPDFPageObj_GetFillColor", np.uintc, (len(ems), 4), contents.handles.tolist())
    alphas = colours[:, 3] / 255
    levels = 255 - alphas * (255 - colours[:, :3] @ _LUMA)
    is_pale = (levels > _PALE_LEVELS[0]) & (levels < _PALE_LEVELS[1])
    if (~is_odd).any() and is_pale[~is_odd].mean() > 1 / 2:  # a dark theme
        is_pale[:] = False
    is_faint = is_pale | (alphas <= _TRANSLUCENT_ALPHA) | (contents.modes == raw.FPDF_TEXTRENDERMODE_STROKE)
    is_mark = is_odd & np.where(is_slanted, is_faint | (ems > _LARGE_EMS), is_faint & (ems > _HUGE_EMS))
    if (suspects := np.flatnonzero(is_odd & ~is_mark & (is_slanted | is_faint | (ems > _DISPLAY_EMS)))).size:
        # A watermark may be set letter by letter, or tiled, so all that is in the same style goes with it.
        styles = np.column_stack([ems.round(2), contents.degrees.round(), colours])[suspects]
        style = np.unique(styles, axis=0, return_inverse=True)[1]
        is_mark[suspects] = np.isin(style, style[_crossing(contents.quads(), suspects, ~is_odd)])
    return np.array([*tagged, *contents.handles[is_mark]], np.int64)


def _crossing(quads: Array, suspects: Array, is_body: Array) -> Array:
    """The places in `suspects` of those that lie across body text."""
    import shapely

    ours, theirs = shapely.polygons(quads[suspects]), shapely.polygons(quads[is_body])
    own, other = shapely.STRtree(theirs).query(ours, "intersects")
    smaller = np.minimum(shapely.area(ours[own]), shapely.area(theirs[other]))
    own, other, smaller = own[smaller > 0], other[smaller > 0], smaller[smaller > 0]
    return np.asarray(own[shapely.area(shapely.intersection(ours[own], theirs[other])) > _CROSSED_SHARE * smaller])


def _is_tagged(handle: int) -> bool:
    """Whether the object is marked as a watermark.

    PDFium tells that a mark has a subtype, but not which. The others are headers and footers, which name their edge.
    """
    item = ctypes.cast(int(handle), raw.FPDF_PAGEOBJECT)
    marks = (raw.FPDFPageObj_GetMark(item, index) for index in range(raw.FPDFPageObj_CountMarks(item)))
    kind_of = raw.FPDFPageObjMark_GetParamValueType
    return any(
        kind_of(mark, b"Subtype") == kind_of(mark, b"Type") == raw.FPDF_OBJECT_NAME and not kind_of(mark, b"Attached")
        for mark in marks
    )
