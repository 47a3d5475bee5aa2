"""Brings what a page's annotations show into its text layer: filled-in fields, typed notes and ticks."""

import ctypes
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from edgetab.core.types import Box

_WITH_TEXT = raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP
_TICKED_FIELDS = raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON
_UNSEEN_FLAGS = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_OFF = "Off\0".encode("utf-16-le")


class CheckBox(NamedTuple):
    rect: Box  # in the PDF's own coordinates
    is_checked: bool


def load_flattened(document: Any, index: int) -> tuple[Any, list[CheckBox]]:
    """The page, with its annotations made part of its contents if any has text. Only the copy in memory changes."""
    page, check_boxes, has_text = document[index], [], False
    for number in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, number)
        kind, flags = raw.FPDFAnnot_GetSubtype(annotation), raw.FPDFAnnot_GetFlags(annotation)
        if kind == raw.FPDF_ANNOT_WATERMARK or flags & _UNSEEN_FLAGS:
            raw.FPDFAnnot_SetFlags(annotation, flags | raw.FPDF_ANNOT_FLAG_HIDDEN)  # flattening heeds no other flag
        elif kind in _WITH_TEXT:
            has_text = True
            if document.formenv and raw.FPDFAnnot_GetFormFieldType(document.formenv, annotation) in _TICKED_FIELDS:
                check_boxes.append(_check_box(document, annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    if not has_text:
        return page, check_boxes
    page.render(1 / max(page.get_size())).close()  # which makes the appearances that the file left to the viewer
    page.set_cropbox(*(box := page.get_bbox()))  # flattening overlooks inherited boxes
    page.set_mediabox(*box)
    status = raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
    if status == raw.FLATTEN_FAIL:
        page.close()
        raise pdfium.PdfiumError("its form fields cannot be read")
    if status == raw.FLATTEN_SUCCESS:
        # The flattened page has lost its inherited fonts, so only the form XObject that was added is taken from it.
        with closing(document[index]) as flat:
            added = raw.FPDFPage_GetObject(flat.raw, raw.FPDFPage_CountObjects(flat.raw) - 1)
            if raw.FPDFPageObj_GetType(added) == raw.FPDF_PAGEOBJ_FORM and raw.FPDFPage_RemoveObject(flat.raw, added):
                raw.FPDFPage_InsertObject(page.raw, added)
    return page, check_boxes


def _check_box(document: Any, annotation: Any) -> CheckBox:
    """What is drawn is the appearance state, whatever the field's value."""
    rect, state = raw.FS_RECTF(), (ctypes.c_ushort * (len(_OFF) // 2))()
    raw.FPDFAnnot_GetRect(annotation, rect)
    if raw.FPDFAnnot_HasKey(annotation, b"AS"):
        raw.FPDFAnnot_GetStringValue(annotation, b"AS", state, len(_OFF))
        is_checked = bytes(state) != _OFF
    else:
        is_checked = bool(raw.FPDFAnnot_IsChecked(document.formenv, annotation))
    return CheckBox((rect.left, rect.bottom, rect.right, rect.top), is_checked)
