import io

import pypdfium2
import pytest

import edgetab
from edgetab import EdgetabError
from edgetab.cli import main
from edgetab.io.images import SAMPLE
from tests.helpers import ROWS, SAMPLE_ROWS, assert_tiles, pdf, table_of

DOCUMENT, REGION = pdf([[ROWS, ROWS[:3], 9]]), (60, 55, 530, 190)  # the first table's rules are 112.5 apart, from 70


@pytest.mark.parametrize("text_layer", [True, False])
def test_a_region_is_the_only_table_read(recognizer, text_layer):
    (table,) = recognizer.extract(DOCUMENT, region=REGION, text_layer=text_layer)
    assert table.to_rows() == ROWS
    assert table.bbox == pytest.approx((70, 62, 520, 182), abs=4)


def test_a_pictures_region_is_in_pixels(recognizer):
    picture = pypdfium2.PdfDocument(DOCUMENT)[0].render(2).to_pil()
    assert [table.to_rows() for table in recognizer.extract(picture, region=[2 * x for x in REGION])] == [ROWS]


def test_a_faxs_region_is_in_its_stored_pixels(recognizer):
    page = pypdfium2.PdfDocument(DOCUMENT)[0].render(3).to_pil()
    page.resize((page.width, page.height // 2)).save(fax := io.BytesIO(), "TIFF", dpi=(216, 108))
    (table,) = recognizer.extract(fax, region=[edge * scale for edge, scale in zip(REGION, (3, 1.5) * 2, strict=True)])
    assert table.to_rows() == ROWS
    assert table.surroundings.bottom == pytest.approx(182 / 842, abs=0.01)


@pytest.mark.parametrize("text_layer", [True, False])
def test_columns_fuse_and_split_those_that_were_found(recognizer, text_layer):
    (table,) = recognizer.extract(DOCUMENT, region=REGION, columns=[407, 295, 525], text_layer=text_layer)
    assert table.to_rows() == [[f"{a} {b}", c, d, ""] for a, b, c, d in ROWS]
    assert_tiles(table)


def test_merges_survive_the_same_columns(recognizer):
    (found,) = recognizer.extract(SAMPLE)
    columns = [cell.bbox[0] for cell in found.cells if cell.row == found.n_rows - 2 and cell.col]
    (table,) = recognizer.extract(SAMPLE, columns=columns)
    assert table.to_rows() == SAMPLE_ROWS
    assert [(c.rowspan, c.colspan) for c in table.cells] == [(c.rowspan, c.colspan) for c in found.cells]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"region": (10, 90, 50, 20)}, "top left"),
        ({"region": "1,2,3,4"}, "list of numbers"),
        ({"region": (0, 0, float("nan"), 9)}, "list of numbers"),
        ({"region": (700, 0, 900, 50)}, "outside page 1, which measures 595 x 842"),
        ({"columns": 120}, "list of numbers"),
        ({"region": REGION, "columns": [60, 295]}, "within the region"),
    ],
)
def test_wrong_guides_are_explained(recognizer, options, cause):
    with pytest.raises(EdgetabError, match=cause):
        list(recognizer.extract(DOCUMENT, **options))


def test_a_table_on_its_side_takes_no_columns(recognizer):
    with pytest.raises(EdgetabError, match="on its side"):
        list(recognizer.extract(pdf([[ROWS, 9]], rotation=90), columns=[200]))


def statement(source, page, rows, header_rows=1):
    table = table_of(rows, header_rows)
    table.source, table.page = source, page
    return table


def test_stacking_keeps_one_header_and_names_each_rows_origin():
    head, january = ["Date", "Amount"], statement("jan.pdf", 1, [["Date", "Amount"], ["2 Jan", "5.00"]])
    more, february = statement("jan.pdf", 2, [["9 Jan", "7.50"]]), statement("feb.pdf", 1, [head, ["1 Feb", "1.25"]])
    table = edgetab.stack([january, more, edgetab.Table(), february])
    assert table.to_rows() == [
        [*head, "File", "Page"],
        ["2 Jan", "5.00", "jan.pdf", "1"],
        ["9 Jan", "7.50", "jan.pdf", "2"],
        ["1 Feb", "1.25", "feb.pdf", "1"],
    ]
    assert_tiles(table)
    assert edgetab.Table.from_json(table.to_json()) == table
    assert january.n_cols == 2


@pytest.mark.parametrize(
    ("rows", "cause"),
    [([["Date"], ["1 Feb"]], "has 1 columns, against 2"), ([["Fund", "Units"], ["A", "3"]], "headed")],
)
def test_tables_that_differ_are_not_stacked(rows, cause):
    with pytest.raises(EdgetabError, match=f"page 3 of feb.pdf.*{cause}"):
        edgetab.stack([statement("jan.pdf", 1, [["Date", "Amount"], ["2 Jan", "5"]]), statement("feb.pdf", 3, rows)])


def test_the_command_stacks_regions_and_loses_nothing_if_it_cannot(tmp_path, capsys):
    for name in ("a.pdf", "b.pdf"):
        (tmp_path / name).write_bytes(DOCUMENT)
    files, out = [str(tmp_path / "a.pdf"), str(tmp_path / "b.pdf")], tmp_path / "year.json"
    assert main([*files, "--region", "60,55,530,190", "--stack", "-o", str(out)]) == 0
    (table,) = edgetab.load(out)
    assert table.to_rows()[1:] == [[*row, name, "1"] for name in files for row in ROWS[1:]]
    assert main([files[0], str(SAMPLE), "--stack", "-o", str(out)]) == 1
    assert "written apart" in capsys.readouterr().err
    assert len(edgetab.load(out)) == 3
