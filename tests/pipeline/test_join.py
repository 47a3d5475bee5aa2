import copy
import io
import json
import pickle
import sys
from itertools import chain

import pypdfium2
import pytest
from reportlab.pdfgen.canvas import Canvas

import edgetab
from edgetab import Cell, EdgetabError, Table, TableWarning
from tests.helpers import PROSE, ROOT, ROWS, assert_tiles, pdf, table_of

CASES = sorted((ROOT / "tests" / "fixtures" / "joining").glob("*.pdf"))
HEAD = ["Date", "Details", "Paid out", "Paid in", "Balance"]


def entries(count, start=1, out=True, paid_in=True):
    rows = []
    for n in range(start, start + count):
        is_out = out and (not paid_in or n % 2 == 0)
        amount = f"{n * 37 % 900 + 10}.50"
        rows.append([f"{n % 28 + 1:02} Mar", "Card payment", amount * is_out, amount * (not is_out), f"{5000 + n}.00"])
    return rows


def pages(*tables, header_rows=1):
    made = [table_of(rows, header_rows) for rows in tables]
    for number, table in enumerate(made, 1):
        table.page = number
    return made


def joined_rows(tables):
    joined = list(edgetab.join_pages(tables))
    for table in joined:
        assert_tiles(table)
        assert Table.from_json(table.to_json()) == table
    return [table.to_rows() for table in joined]


def statement(*contents):
    """Each page is (lines above, rows, lines below). Amounts stand at the right of columns that have no rules."""
    canvas = Canvas(buffer := io.BytesIO(), (595, 842))
    for number, (above, rows, below) in enumerate(contents, 1):
        canvas.setFont("Helvetica", 9)
        canvas.drawString(60, 810, "Larkfield Bank")
        canvas.drawString(60, 25, f"Page {number} of {len(contents)}")
        y = 760
        for line in above:
            canvas.drawString(60, y, line)
            y -= 12
        y -= 22
        for row in rows:
            canvas.line(56, y + 13, 540, y + 13)
            canvas.drawString(60, y, row[0])
            canvas.drawString(120, y, row[1])
            for x, text in zip((340, 450, 535), row[2:], strict=True):
                canvas.drawRightString(x, y, text)
            y -= 18
        canvas.line(56, y + 13, 540, y + 13)
        for n, line in enumerate(below):
            canvas.drawString(60, y - 22 - 12 * n, line)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def scanned(document):
    first, *rest = (page.render(150 / 72, grayscale=True).to_pil() for page in pypdfium2.PdfDocument(document))
    first.save(buffer := io.BytesIO(), "TIFF", save_all=True, append_images=rest)
    return buffer.getvalue()


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_documents(recognizer, path):
    wanted = json.loads(path.with_suffix(".json").read_text("utf-8"))["tables"]
    tables = list(recognizer.extract(path))
    assert joined_rows(tables) == wanted
    assert joined_rows(Table.from_json(table.to_json()) for table in tables) == wanted


def test_each_page_may_lack_another_column(recognizer):
    parts = [[HEAD, *entries(34)], entries(35, 40, paid_in=False), entries(9, 80, out=False)]
    assert joined_rows(recognizer.extract(statement(*(([], rows, []) for rows in parts)))) == [[*chain(*parts)]]


@pytest.mark.parametrize(
    ("first_title", "second_title", "below", "n_rows", "count"),
    [
        (["Savings account"], [], [], 33, 1),
        (["Savings account"], ["Savings account"], [], 33, 1),
        (["Savings account"], ["Savings account (continued)"], [], 12, 1),
        (["Table 3: Payments"], ["Table 3 (continued)"], [], 33, 1),
        (["Account 1234, page 1"], ["Account 1234, page 2"], [], 33, 1),
        (["Savings account"], ["Current account"], [], 33, 2),
        (["Account 1234"], ["Account 5678"], [], 33, 2),
        (["Table 3: Payments"], ["Table 4: Payments"], [], 33, 2),
        ([], [PROSE[:110], PROSE[110:]], [], 33, 2),
        ([], [], [PROSE[:110], PROSE[110:]], 12, 2),
    ],
)
def test_what_stands_between_decides(recognizer, first_title, second_title, below, n_rows, count):
    document = statement((first_title, [HEAD, *entries(n_rows)], below), (second_title, [HEAD, *entries(9, 50)], []))
    tables = list(recognizer.extract(document))
    assert (len(tables), len(joined_rows(tables))) == (2, count)


@pytest.mark.parametrize(("below", "count"), [([], 1), ([PROSE[:110], PROSE[110:]] * 2, 2)])
def test_a_scan_is_judged_by_its_ink(recognizer, below, count):
    document = statement(([], [HEAD, *entries(9)], below), ([], entries(9, 50, out=False), []))
    tables = joined_rows(recognizer.extract(scanned(document)))
    assert len(tables) == count
    assert tables[-1][-1] == [text for text in entries(9, 50, out=False)[-1] if text or count == 1]


@pytest.mark.parametrize(
    ("second", "dropped"),
    [
        ([HEAD, *entries(4, 9)], 1),
        ([["Date", "Detai1s", "Paid out", "Paid in", "Balance"], *entries(4, 9)], 1),
        ([["(continued)", "", "", "", ""], HEAD, *entries(4, 9)], 2),
        ([HEAD], 1),
        (entries(4, 9), 0),
        ([["April", "", "", "", ""], *entries(4, 9)], 0),
        ([["", "Total", "", "", ""], *entries(4, 9)], 0),
        ([["Total", "", "10.00", "20.00", "30.00"]], 0),
        ([["", "Fee", "1.00", "", "7.00"], *entries(4, 9)], 0),
    ],
)
def test_only_a_repeated_header_is_dropped(second, dropped):
    first = [HEAD, *entries(6)]
    assert joined_rows(pages(first, second)) == [first + second[dropped:]]


@pytest.mark.parametrize(
    "head",
    [
        [["Costs", "2023", "2024"]],
        [["Assets", "2025", "2026"]],
        [["Item", "Length", "Width"]],
        [["Other statement", "", ""], ["Assets", "2023", "2024"]],
    ],
)
def test_another_header_starts_another_table(head):
    body = [["Freight", "95.55", "136.89"], ["Storage", "543.32", "33.16"]]
    first = [["Assets", "2023", "2024"], *body]
    assert joined_rows(pages(first, head + body)) == [first, head + body]


def test_a_cut_row_is_mended_under_a_repeated_header():
    first, second = [HEAD, *entries(5)], [HEAD, ["", "REF 2291", "", "", ""], *entries(3, 9)]
    tables = pages(first, second)
    tables[1].findings = [TableWarning("glare", "A light hides it.", ((0, 0), (1, 1), (2, 4)))]
    untouched = copy.deepcopy(tables)
    (rows,) = joined_rows(tables)
    assert rows == [*first[:-1], [first[-1][0], "Card payment REF 2291", *first[-1][2:]], *second[2:]]
    assert next(edgetab.join_pages(tables)).findings[0].cells == ((5, 1), (6, 4))
    assert tables == untouched


def test_a_second_line_stays_a_row_where_the_others_do():
    first = [HEAD, *entries(1), ["", "REF 1", "", "", ""], *entries(3)]
    second = [["", "REF 2", "", "", ""], *entries(2)]
    assert joined_rows(pages(first, second)) == [first + second]


def test_a_later_page_may_be_the_first_with_every_column():
    def part(page, edges, texts):
        cells = [Cell(0, n, 1, 1, (edges[n], 0, edges[n + 1], 1), text) for n, text in enumerate(texts)]
        return Table(1, len(texts), page=page, cells=cells)

    tables = [part(1, [0, 45, 90], ["1.00", "2.00"]), part(2, [0, 30, 60, 90], ["3.00", "4.00", "5.00"])]
    assert joined_rows(tables) == [[["1.00", "", "2.00"], ["3.00", "4.00", "5.00"]]]


def test_a_bad_page_costs_only_that_page():
    def tables():
        yield from pages([HEAD, *entries(2)], entries(2))
        raise EdgetabError("Page 3 is damaged.")

    joined = edgetab.join_pages(tables())
    assert next(joined).n_rows == 5
    with pytest.raises(EdgetabError, match="Page 3"):
        next(joined)


def test_a_table_carries_no_text_from_the_rest_of_its_page(recognizer):
    """That text may lie under a redaction box."""
    (table,) = recognizer.extract(pdf([[9, ROWS, 9]]))
    assert table.surroundings.above
    assert [word for word in PROSE.split() if len(word) > 6 and word.encode() in pickle.dumps(table.surroundings)] == []


def test_the_work_is_linear():
    def calls(count):
        tables, events = pages(*([HEAD, *entries(4, 4 * n)] for n in range(count))), []
        sys.setprofile(lambda *_: events.append(None))
        try:
            (joined,) = edgetab.join_pages(tables)
        finally:
            sys.setprofile(None)
        assert joined.n_rows == 1 + 4 * count
        return len(events)

    assert calls(200) < 11 * calls(20)
