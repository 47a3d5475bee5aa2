"""Each table gets its own caption and notes."""

import io

import numpy as np
import pypdfium2 as pdfium
import pytest
from reportlab.pdfgen.canvas import Canvas

import edgetab
from tests.helpers import PROSE, ROWS

NOTES = ["* Prices are net of tax, and hold until the end of the year.", "Source: stock list"]


def page(*blocks):
    """A block is a table's rows, a number of lines of prose, or a line and its size."""
    canvas, y = Canvas(buffer := io.BytesIO(), (595, 842)), 780
    for block in blocks:
        canvas.setFont("Helvetica", 10)
        if isinstance(block, int):
            for n in range(block):
                canvas.drawString(70, y - 24 - 13 * n, (PROSE * 9)[37 * n % 200 :][:100].strip())
            y -= 13 * block + 34
        elif isinstance(block, tuple):
            canvas.setFont("Helvetica", block[1])
            canvas.drawString(70, y := y - 12, block[0])
        else:
            canvas.grid([70 + 112 * n for n in range(5)], [y - 6 - 18 * n for n in range(len(block) + 1)])
            for (row, col), text in np.ndenumerate(np.array(block, object)):
                canvas.drawString(76 + 112 * col, y - 19 - 18 * row, text)
            y -= 18 * len(block) + 7
    canvas.save()
    return buffer.getvalue()


REPORT = page(6, ("Table 3: Parts in stock", 10), ROWS, *((note, 8) for note in NOTES), 8)


@pytest.mark.parametrize("turns", [None, 0, 1], ids=["text layer", "scan", "scan on its side"])
def test_a_caption_and_notes(recognizer, turns):
    scan = pdfium.PdfDocument(REPORT)[0].render(3, grayscale=True).to_numpy()
    (table,) = recognizer.extract(REPORT if turns is None else np.rot90(scan, turns))
    assert table.to_rows() == ROWS
    assert (table.caption, table.notes) == ("Table 3: Parts in stock", NOTES)
    assert sorted(" ".join(word.text for word in table.outside_words).split()) == sorted(
        " ".join([table.caption, *NOTES]).split()
    )


def framed(title, note):
    """The title is white on a dark band. It and the note fill rows of the table's own frame."""
    canvas = Canvas(buffer := io.BytesIO(), (595, 842))
    canvas.setFont("Helvetica", 10)
    ys = [700 - 18 * n for n in range(len(ROWS) + 1)]
    canvas.grid([70 + 112 * n for n in range(5)], ys)
    for (row, col), text in np.ndenumerate(np.array(ROWS, object)):
        canvas.setFont("Helvetica" if row else "Helvetica-Bold", 10)
        canvas.drawString(76 + 112 * col, ys[row] - 13, text)
    canvas.rect(70, ys[-1] - 18, 448, 18)
    canvas.drawString(76, ys[-1] - 13, note)
    canvas.rect(70, 700, 448, 18, fill=1)
    canvas.setFillGray(1)
    canvas.drawString(76, 705, title)
    canvas.save()
    return buffer.getvalue()


@pytest.mark.parametrize("text_layer", [True, False])
def test_a_caption_and_a_note_within_the_frame_are_no_rows(recognizer, text_layer):
    (table,) = recognizer.extract(framed("Table 3: Parts in stock", NOTES[1]), text_layer=text_layer)
    assert (table.caption, table.to_rows(), table.notes) == ("Table 3: Parts in stock", ROWS, NOTES[1:])
    assert table.header_rows == 1


@pytest.mark.parametrize("text_layer", [True, False])
def test_a_unit_line_alone_is_the_caption(recognizer, text_layer):
    (table,) = recognizer.extract(framed("(in thousands)", NOTES[1]), text_layer=text_layer)
    assert (table.caption, table.to_rows()) == ("(in thousands)", ROWS)


def test_rows_without_a_label_stay(recognizer):
    (table,) = recognizer.extract(framed("Parts in stock", "Notes:"))
    assert [row[0] for row in table.to_rows()] == ["Parts in stock", *(row[0] for row in ROWS), "Notes:"]


@pytest.mark.parametrize("is_below", [False, True])
def test_stacked_tables_keep_their_own_captions(recognizer, is_below):
    captions = ["Table 1. North", "Table 2. South"]
    exhibits = [[(caption, 10), ROWS][:: -1 if is_below else 1] for caption in captions]
    tables = recognizer.extract(page(4, *exhibits[0], ("", 10), ("", 10), *exhibits[1], 6))
    assert [table.caption for table in tables] == captions


def test_prose_is_neither(recognizer):
    (table,) = recognizer.extract(page(8, ROWS, 8))
    assert (table.caption, table.notes) == (None, [])


def test_a_caption_that_is_covered_stays_hidden(recognizer):
    canvas = Canvas(cover := io.BytesIO(), (595, 842))
    canvas.rect(108, 653, 90, 13, fill=1)
    canvas.save()
    document = pdfium.PdfDocument(REPORT)
    (first := document[0]).insert_obj(pdfium.PdfDocument(cover.getvalue()).page_as_xobject(0, document).as_pageobject())
    first.gen_content()
    document.save(covered := io.BytesIO())
    (table,) = recognizer.extract(covered.getvalue())
    assert table.caption == "Table 3:" and "Parts" not in table.to_json()


def test_a_joined_table_has_the_first_caption_and_each_note_once(recognizer):
    (first,), (second,) = (recognizer.extract(REPORT) for _ in range(2))
    second.notes.append("More")
    stacked = edgetab.stack([first, second])
    assert (stacked.caption, stacked.notes) == (first.caption, [*NOTES, "More"])
