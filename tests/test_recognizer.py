import io

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import edgetab
from edgetab.io.images import SAMPLE
from edgetab.tools.labels import table_spans
from edgetab.tools.metrics.scoring import s_teds
from tests.helpers import ROWS, SAMPLE_ROWS, Sheet, assert_tiles, python


@pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
@pytest.mark.parametrize("model", ["fasttab", "tablemaster"])
def test_reads_the_sample(model, backend):
    table = edgetab.Recognizer(model, backend=backend, threads=1).run(SAMPLE)
    assert table.to_rows() == SAMPLE_ROWS
    assert (table.n_rows, table.n_cols, table.header_rows) == (7, 6, 2)
    merged = {cell.text: (cell.rowspan, cell.colspan) for cell in table.cells if cell.rowspan * cell.colspan > 1}
    assert (merged["Units sold"], merged["North"], merged["Region"]) == ((1, 2), (2, 1), (2, 1))
    assert_tiles(table)


@pytest.mark.parametrize(("px", "margin"), [(10, 0), (20, 300), (42, 0), (83, 50)])
def test_boxes_are_in_the_callers_pixels_from_72_to_600_dpi(recognizer, px, margin):
    sheet = Sheet(px=px)
    table = recognizer.run(np.pad(np.asarray(sheet.image)[20:-20, 20:-20], margin, constant_values=255))
    assert table.to_rows() == ROWS
    for cell in table.cells:
        assert np.abs(np.subtract(cell.bbox, sheet.box(cell.row, cell.col)) + 20 - margin).max() < 0.45 * px


def test_structure_only_leaves_text_empty(recognizer):
    table = recognizer.run(SAMPLE, text=False)
    assert len(table.cells) == 34
    assert {cell.text for cell in table.cells} == {""}


@pytest.mark.parametrize(
    "picture",
    [
        np.full((300, 400), 255, np.uint8),
        np.zeros((300, 400, 3), np.uint8),
        np.zeros((1, 1), np.uint8),
        np.random.default_rng(0).normal(235, 5, (300, 400)).clip(0, 255).astype(np.uint8),
        np.tile(np.linspace(150, 255, 400).astype(np.uint8), (300, 1)),
        cv2.circle(np.full((300, 400), 255, np.uint8), (90, 70), 2, 0, -1),
    ],
    ids=["white", "black", "one pixel", "scanner noise", "shadow", "speck"],
)
def test_a_blank_picture_has_no_table(recognizer, picture):
    table = recognizer.run(picture)
    assert (table.n_rows, table.n_cols, table.cells) == (0, 0, [])
    assert list(recognizer.extract(picture)) == []


def test_a_ruled_grid_without_text_is_a_table(recognizer):
    picture = Sheet([[""] * 4] * 5, width=5).image
    assert recognizer.run(picture).to_rows() == [[""] * 4] * 5
    assert [table.to_rows() for table in recognizer.extract(picture)] == [[[""] * 4] * 5]


def test_text_that_touches_the_rules_stays_in_its_cell(recognizer):
    rows = [
        ["Code", "2021", "2022", "2023"],
        *([f"{7310 + 937 * n + 41 * k}"[-4:] for k in range(4)] for n in range(6)),
    ]
    assert recognizer.run(Sheet(rows, width=2.45, height=1.2, pad=0.06).image).to_rows() == rows


def test_a_table_larger_than_a_tile_comes_out_whole(recognizer):
    rows = [[f"{(31 * row + 17 * col) % 997 / 10:.1f}" for col in range(5)] for row in range(130)]
    assert recognizer.run(Sheet(rows, px=14, width=5, height=1.6).image).to_rows() == rows
    wide = [[f"{(31 * row + 17 * col) % 997}" for col in range(60)] for row in range(5)]
    assert recognizer.run(Sheet(wide, px=14, width=4.5).image).to_rows() == wide


@pytest.mark.parametrize(
    ("name", "shape"),
    [("tight-rules", (8, 5)), ("turned-5", (8, 5)), ("turned-90", (8, 5)), ("blank", None), ("prose", None)],
)
def test_reported_faults(recognizer, shared, name, shape):
    path = shared / "reports" / f"{name}.png"
    table = recognizer.run(path, text=False)
    assert (table.n_rows, table.n_cols) == (shape or (0, 0))
    assert [(found.n_rows, found.n_cols) for found in recognizer.extract(path, text=False)] == [shape] * bool(shape)


def test_real_tables(recognizer, real_tables):
    assert np.mean([s_teds(recognizer.run(label.read_image(), text=False), label) for label in real_tables]) > 0.94


def test_draw_marks_the_cells(recognizer, sample):
    table = recognizer.run(sample, text=False)
    sample[:] = 0  # the table keeps a copy
    picture = np.asarray(table.draw())
    x, y = map(round, table.cells[-1].bbox[:2])
    assert picture.shape == (*sample.shape, 3)
    assert (picture[y - 1 : y + 2, x + 9] == (210, 30, 90)).all(1).any()
    assert tuple(picture[2, 2]) == (255, 255, 255)
    with pytest.raises(edgetab.EdgetabError, match=r"draw\(image\)"):
        edgetab.Table.from_json(table.to_json()).draw()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"backend": "tpu"}, "no back end"),
        ({"threads": 0}, "threads"),
        ({"model": "fasttabs"}, "no model"),
        ({"model": "detector"}, "needs a fasttab"),
        ({"model": None}, "model cannot be None"),
        ({"model": b"fasttab"}, "model cannot be"),
        ({"ocr_model": "ru"}, "not a language"),
        ({"detector": "missing.edgetab"}, "table detector"),
    ],
)
def test_wrong_options_are_named(options, cause):
    with pytest.raises(edgetab.EdgetabError, match=cause):
        edgetab.Recognizer(**options)


def test_run_many_refuses_one_image(recognizer, sample):
    for image in (sample, np.dstack([sample] * 3), Image.fromarray(sample), SAMPLE, io.BytesIO(b"a\nb"), None):
        with pytest.raises(edgetab.EdgetabError, match="For one image, call run"):
            recognizer.run_many(image)
    assert [table.n_rows for table in recognizer.run_many(np.stack([sample] * 2), text=False)] == [7, 7]


def test_half_a_character_in_words_is_marked(recognizer):
    sheet = Sheet()
    words = [(sheet.words[0][0], "a\ud800"), (sheet.words[1][0], "\ud83d\ude00")]
    assert recognizer.run(sheet.image, words=words).to_rows()[0][:2] == ["a\ufffd", "\U0001f600"]


def halftone(pitch, degrees, shades):
    y, x = np.mgrid[:1754, :1240] * (2 * np.pi / pitch)
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    screen = (np.cos(x * cos + y * sin) + np.cos(y * cos - x * sin)) / 4 + 0.5
    return (screen < cv2.resize(np.array(shades), screen.shape[::-1])).astype(np.uint8) * 255


@pytest.mark.parametrize(
    ("pitch", "degrees", "shades"), [(4, 45, [[0.2, 0.9], [0.8, 0.4]]), (8, 0, [[0.7]]), (6, 15, [[0.3, 0.8]])]
)
def test_a_halftone_is_no_table_and_is_not_read(recognizer, monkeypatch, pitch, degrees, shades):
    monkeypatch.setattr(edgetab.pipeline.flow, "read_text", lambda *_: pytest.fail("its dots went to OCR"))
    assert recognizer.run(halftone(pitch, degrees, shades)).cells == []


def test_a_table_on_dithered_paper_is_still_found(recognizer):
    table = recognizer.run(Sheet(ROWS * 3, px=40).image.point(lambda v: v * 240 // 255).convert("1"), text=False)
    assert (table.n_rows, table.n_cols) == (18, 4)


def test_openvino_on_one_thread_beside_torch_and_onnx():
    pytest.importorskip("torch")
    code = "import torch, onnx, edgetab, sys\nr = edgetab.Recognizer(backend='openvino', threads=1)\n"
    code += "print(r.run(sys.argv[1]).n_rows)"
    assert python(code, SAMPLE).stdout == "7\n"


@given(st.integers(0, 2**32 - 1))
def test_any_scribble_gives_a_whole_table_or_none(recognizer, seed):
    random = np.random.default_rng(seed)
    picture = np.full(random.integers(1, 200, 2), random.choice([255, 255, 30]), np.uint8)
    for x0, y0, x1, y1, tone in random.integers(0, 200, (random.integers(12), 5)).tolist():
        cv2.line(picture, (x0, y0), (x1, y0 if tone % 2 else y1), tone)
        cv2.putText(picture, str(tone), (x1, y1), 0, 0.4, tone)
    table = recognizer.run(picture)
    assert_tiles(table_spans(table))
    assert all(0 <= cell.confidence <= 1 and min(cell.bbox) >= 0 for cell in table.cells)


def test_public_names_are_documented():
    for name in edgetab.__all__:
        item = getattr(edgetab, name)
        assert item.__doc__ and not item.__doc__.startswith(f"{name}("), name
        for member, value in vars(item).items():
            if not member.startswith("_") and (callable(value) or isinstance(value, property)):
                assert value.__doc__, f"{name}.{member}"


def test_a_recognizer_shows_only_its_documented_names(recognizer):
    shown = {name for name in dir(recognizer) if not name.startswith("_")}
    assert shown == {"backend", "close", "extract", "run", "run_many", "warm_up"}
