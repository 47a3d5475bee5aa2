"""What a PDF shows is what reaches the cells."""

import io
import json
import os
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from edgetab import EdgetabError
from edgetab.core.leaders import blank_leaders
from edgetab.io.layer.calls import LOCK
from edgetab.io.pdf import open_pdf
from edgetab.networks.readers.ctc import Reading
from edgetab.pipeline.text.reconciling import reconcile
from tests.helpers import ROWS, pdf
from training.fonts import first_with, font

PROSE = "These figures were drawn up at the close of the period, and checked since."


def sheet(draw, rotation=0):
    canvas = Canvas(buffer := io.BytesIO(), (595, 595))
    canvas.setPageRotation(rotation)
    canvas.setFont("Helvetica", 10)
    canvas.drawString(70, 560, PROSE)
    draw(canvas)
    canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def shown(data):
    """The words below the sheet's line of prose."""
    with open_pdf(io.BytesIO(data), "a.pdf", 1, None, True) as document, document.open_page(1) as page:
        words = " ".join(page.read_layer((0, 0, 595, 595)).shown.texts)
    return " ".join(words.replace(PROSE, "").split())


def write(canvas, text, x=100, y=300, colour="black", size=10, **options):
    canvas.setFillColor(colour)
    canvas.setFont("Helvetica", size)
    canvas.drawString(x, y, text, **options)


def patch(canvas, colour, x=98, width=60):
    canvas.setFillColor(colour)
    canvas.rect(x, 296, width, 14, stroke=0, fill=1)


def clip(canvas, *rect):
    (path := canvas.beginPath()).rect(*rect)
    canvas.clipPath(path, stroke=0)


def across(canvas, degrees, size, colour):
    write(canvas, "12.50 and 13.75")
    canvas.translate(100, 296)
    canvas.rotate(degrees)
    write(canvas, "COPY", 0, 0, colour, size)


def tagged(canvas, entries):
    write(canvas, "12.50")
    canvas.addLiteral(f"/Artifact <</Type/Pagination{entries}>> BDC")
    write(canvas, "COPY", 200, size=14)
    canvas.addLiteral("EMC")


def in_a_form(canvas):
    canvas.beginForm("part")
    write(canvas, "12.50"), patch(canvas, "white"), write(canvas, "13.75")
    canvas.endForm()
    canvas.scale(1.2, 1.2)
    canvas.doForm("part")


DRAWINGS = {
    "a clipped digit": (lambda c: (clip(c, 104.6, 290, 90, 30), write(c, "61074935")), "1074935"),
    "a clipped line": (lambda c: (clip(c, 90, 293.5, 90, 30), write(c, "one"), write(c, "two", y=288)), "one"),
    "signs": (lambda c: write(c, "-91.2 - .5"), "-91.2 - .5"),
    "white": (lambda c: write(c, "12", colour="white"), ""),
    "white on black": (lambda c: (patch(c, "black"), write(c, "12", colour="white")), "12"),
    "black on black": (lambda c: (patch(c, "black"), write(c, "12")), ""),
    "two colours of one grey": (lambda c: (patch(c, "#008200"), write(c, "12", colour="red")), "12"),
    "invisible": (lambda c: write(c, "12", mode=3), ""),
    "half blacked out": (lambda c: (write(c, "IBAN 123456"), patch(c, "black", 125)), "IBAN"),
    "corrected": (lambda c: (write(c, "Net 87.00"), patch(c, "white", 117), write(c, "80.86", 118.9)), "Net 80.86"),
    "reprinted": (lambda c: (write(c, "87.00"), patch(c, "white"), write(c, "87.00")), "87.00"),
    "in a form XObject": (in_a_form, "13.75"),
    "a dark watermark": (lambda c: across(c, 30, 60, "red"), "12.50 and 13.75"),
    "a small watermark": (lambda c: across(c, 45, 10, "silver"), "12.50 and 13.75"),
    "a level watermark": (lambda c: across(c, 0, 24, "silver"), "12.50 and 13.75"),
    "a tagged watermark": (lambda c: tagged(c, "/Subtype/Watermark"), "12.50"),
    "a tagged header": (lambda c: tagged(c, "/Subtype/Header/Attached[/Top]"), "12.50 COPY"),
    "a slanted heading": (lambda c: (c.rotate(45), write(c, "Weight", 300, 0)), "Weight"),
    "a pale entry": (lambda c: write(c, "12.50", colour="silver", size=14), "12.50"),
    "an exponent": (lambda c: (write(c, "10"), write(c, "-12", 111.2, 304, size=7)), "10⁻¹²"),
    "a subscript": (lambda c: (write(c, "CO"), write(c, "2", 115, 298, size=7)), "CO2"),
    "a leader up to a point": (lambda c: (write(c, "Tax......"), write(c, ".75", 133.4)), "Tax .75"),
    "a point drawn last": (lambda c: (write(c, "54 5"), write(c, ".", 111.1)), "54.5"),
    "missing values": (lambda c: [write(c, "..", 100 + 40 * n) for n in range(4)], ".. .. .. .."),
    "dashes for nothing": (lambda c: (write(c, "Tax ---- a|b"), write(c, "=====", y=285)), "Tax ---- a|b"),
    "a hidden field": (lambda c: c.acroForm.textfield(value="12", x=100, y=300, annotationFlags="hidden"), ""),
    "a choice": (lambda c: c.acroForm.choice(value="Two", options=["One", "Two"], x=100, y=300), "Two"),
    "ticks": (lambda c: [c.acroForm.checkbox(checked=n, x=100 + 40 * n, y=300) for n in (0, 1)], "☐ ☑"),
}


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("name", DRAWINGS)
def test_only_what_is_shown(name, rotation):
    draw, words = DRAWINGS[name]
    assert shown(sheet(draw, rotation)) == words


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("pdf_text").glob("*.pdf")), ids=lambda path: path.stem)
def test_whole_tables(recognizer, path):
    wanted = json.loads(path.with_suffix(".json").read_text("utf-8").replace("□", "☐"))["tables"]
    assert [table.to_rows() for table in recognizer.extract(path)] == wanted


def test_fields_on_a_page_that_inherits_its_fonts(capfd):
    data = b"""%PDF-1.7
1 0 obj <</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[5 0 R]/NeedAppearances true/XFA 4 0 R>>>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 595 595]
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Symbol>>>>>>>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/Contents 4 0 R/Annots[5 0 R]>> endobj
4 0 obj <</Length 36>> stream
BT /F 10 Tf 100 300 Td (abg) Tj ET
endstream endobj
5 0 obj <</Type/Annot/Subtype/Widget/FT/Tx/T(a)/V(12.50)/DA(/Helv 10 Tf 0 g)/F 4/Rect[200 295 260 310]>> endobj
trailer <</Root 1 0 R>>"""
    assert shown(data) == "αβγ 12.50"
    assert capfd.readouterr().err == ""
    with pytest.raises(EdgetabError, match="dynamic XFA form"):
        shown(data.replace(b"/Catalog", b"/Catalog/NeedsRendering true").replace(b"/Annots[5 0 R]", b""))


def test_a_stamp_leaves_a_scan_a_scan(recognizer):
    picture = ImageReader(pypdfium2.PdfDocument(pdf([[6, ROWS, 20]]))[0].render(2.5).to_pil().rotate(3))
    canvas = Canvas(buffer := io.BytesIO(), (595, 842))
    canvas.drawImage(picture, 0, 0, 595, 842)
    write(canvas, "ABC-000123", 480, 40)
    canvas.save()
    with open_pdf(io.BytesIO(buffer.getvalue()), "a.pdf", 1, None, True) as document, document.open_page(1) as page:
        assert page.read_words is None
    assert [table.to_rows() for table in recognizer.extract(buffer.getvalue())] == [ROWS]


@pytest.mark.parametrize("is_under_the_picture", [False, True])
def test_a_scan_keeps_an_unknown_script_unless_it_is_blacked_out(recognizer, is_under_the_picture):
    if not first_with("ա", ["DejaVu Sans"]):
        pytest.skip("needs a font with Armenian")
    pdfmetrics.registerFont(TTFont("Armenian", font("DejaVu Sans", 10).path))
    rows = [
        [name, *row[1:]] for name, row in zip(["անուն", "շաքար", "կաթ", "հաց", "կարագ", "խնձոր"], ROWS, strict=True)
    ]
    picture = ImageReader(pypdfium2.PdfDocument(pdf([[rows, 20]], font="Armenian"))[0].render(2.5).to_pil())
    canvas = Canvas(buffer := io.BytesIO(), (595, 842))
    canvas.setFont("Armenian", 10)
    for (row, col), text in np.ndenumerate(np.array(rows, object)):
        canvas.drawString(76 + 112.5 * col, 766 - 20 * row, text, mode=0 if is_under_the_picture else 3)
    canvas.drawImage(picture, 0, 0, 595, 842)
    canvas.rect(74, 722, 60, 14, fill=1)
    canvas.save()
    rows[2][0] = ""
    assert [table.to_rows() for table in recognizer.extract(buffer.getvalue())] == [rows]


def test_hidden_ocr_is_kept_where_we_cannot_do_better():
    hidden = [Reading(text, 1.0) for text in ("BO.6O", "Cable ties", "ሰላም")]
    ours = [Reading(text, 0.99) for text in ("80.60", "Cableties", "n19")]
    chosen = reconcile(dict(enumerate(hidden)), dict(enumerate(ours)))
    assert [reading.text for reading in chosen.values()] == ["80.60", "Cable ties", "ሰላም"]


def test_a_point_beside_a_leader_stays():
    assert blank_leaders("Inc. ...... .75 . . . . .5").split() == ["Inc.", ".75", ".5"]


def test_user_unit_scales_the_page(recognizer):
    (plain,) = recognizer.extract(pdf([[6, ROWS, 20]]))
    (table,) = recognizer.extract(pdf([[6, ROWS, 20]]).replace(b"/Rotate 0", b"/UserUnit 2"))
    assert table.to_rows() == ROWS
    assert table.bbox == pytest.approx([2 * edge for edge in plain.bbox], abs=8)


def test_an_endless_page_is_refused_and_the_rest_are_read(recognizer):
    data = pdf([[ROWS], [ROWS, 9]]).replace(b"0 0 595 842", b"0 0 1 1000000000", 1)
    tables = recognizer.extract(data)
    assert next(tables).page == 2
    with pytest.raises(EdgetabError, match="past the limit"):
        next(tables)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_while_another_thread_renders():
    data, is_held = sheet(lambda canvas: write(canvas, "12")), threading.Event()

    def hold():
        with LOCK:
            is_held.set()
            time.sleep(0.3)

    (thread := threading.Thread(target=hold)).start()
    is_held.wait()
    if not (child := os.fork()):
        try:
            signal.alarm(20)
            os._exit(shown(data) != "12")
        finally:
            os._exit(2)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
