import json
import os
import subprocess

import cv2
import numpy as np
import pytest

from edgetab.errors import EdgetabError
from training.render.content import from_rows
from training.typeset import typefaces
from training.typeset.__main__ import main
from training.typeset.chance import Dice
from training.typeset.chromium import Chromium, WebPage
from training.typeset.composer import Composer
from training.typeset.engines import find_chromium, find_libreoffice
from training.typeset.labels import label_sheet
from training.typeset.languages import SHARES
from training.typeset.libreoffice import draw_office_pages
from training.typeset.markup import div, lines
from training.typeset.office_pages import OFFICE_KINDS, compose_office_page
from training.typeset.opendocument import OfficePage, Paragraph, PlacedTable
from training.typeset.pages import KINDS, Kind, compose_web_page
from training.typeset.run import draw_web_page
from training.typeset.styling import style_table
from training.typeset.table_html import TableMarkup
from training.typeset.wording import Wording
from training.typeset.wordlists import make_word_lists, source_files

LANGUAGES = {language.code: language for language in SHARES}
WRAPPED = "A description that is far too long to stay on one line of its narrow cell"
ROWS = [
    [("Item", 1, 1, ""), ("Area", 1, 2, "")],
    [(WRAPPED, 1, 1, ""), ("☑ Yes ☐ No", 1, 1, ""), ("", 1, 1, "")],
    [("•\tOne\n•\tTwo", 1, 1, ""), ("8 m²", 1, 1, "r"), ("Hà Nội", 1, 1, "")],
]
CELLS = [
    (0, 0, 1, "Item"), (0, 1, 2, "Area"),
    (1, 0, 1, WRAPPED), (1, 1, 1, "☑ Yes ☐ No"), (1, 2, 1, ""),
    (2, 0, 1, "• One • Two"), (2, 1, 1, "8 m²"), (2, 2, 1, "Hà Nội"),
]  # fmt: skip


def require(find_engine, language="en"):
    try:
        find_engine()
        if not typefaces.can_write(LANGUAGES[language]):
            pytest.skip(f"no font for {language} is installed")
    except EdgetabError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="class")
def chromium():
    require(find_chromium)
    with Chromium() as engine:
        yield engine


def wording(language="en", seed=0):
    return Wording(Dice(seed), LANGUAGES[language], None)


def draw_html(chromium, html, tables=(), language="en", width=300, height=400):
    root = div(html, "font:14px 'Liberation Sans',sans-serif;height:100vh;padding:10px", part="", css_class="stack")
    return chromium.draw(WebPage(root, width, height, list(tables), "test", LANGUAGES[language]))


def draw_table(chromium, rows, ruling, language="en", wrap=div, **size):
    table = style_table(Dice(2), from_rows(rows, 1), ruling, LANGUAGES[language].is_right_to_left)
    page = Composer(wording(language), None, 14, [], [], tables=[table])
    body = "".join(f"<tr>{cells}</tr>" for cells in TableMarkup(page, 0).rows())
    return draw_html(chromium, wrap(f"<table data-least-rows=2>{body}</table>"), [table], language, **size)


def spans_and_texts(grid):
    return [(cell.row, cell.col, cell.colspan, cell.text) for cell in grid.cells]


def patch(picture, box, margin=0):
    x0, y0, x1, y1 = (max(0, round(edge)) for edge in np.add(box, [-margin, -margin, margin, margin]))
    return picture[y0:y1, x0:x1]


def assert_labels_agree_with_ink(sheet):
    page, grids = label_sheet(sheet, "test")
    assert sum(line.text is not None for line in page.lines) > 0.7 * len(page.lines) > 0
    assert all(np.ptp(patch(sheet.grey, line.bbox, 1)) > 20 for line in page.lines)
    # Letters are full of corners. Outside the labelled boxes, only dashed rules and the like should have any.
    corners = cv2.cornerMinEigenVal(sheet.grey, 3) > 0.02
    total = corners.sum()
    for box in [*(line.bbox for line in page.lines), *page.figures]:
        patch(corners, box, 0.3 * page.font_px)[:] = False
    for grid in grids:
        xs, ys = grid.col_bounds, grid.row_bounds
        for rule in [*((x, ys[0], x, ys[-1]) for x in xs), *((xs[0], y, xs[-1], y) for y in ys)]:
            patch(corners, rule, 4)[:] = False
        covered = np.zeros((len(ys) - 1, len(xs) - 1), int)
        for cell in grid.cells:
            covered[cell.row : cell.row + cell.rowspan, cell.col : cell.col + cell.colspan] += 1
            if cell.bbox:
                room = xs[cell.col], ys[cell.row], xs[cell.col + cell.colspan], ys[cell.row + cell.rowspan]
                assert (np.subtract(cell.bbox, room) * [1, 1, -1, -1]).min() > -3
        assert (covered == 1).all()
    assert corners.sum() < (0.3 if sheet.kind == "receipt" else 0.1) * total
    return page, grids


def assert_known_table(sheet):
    page, (grid,) = assert_labels_agree_with_ink(sheet)
    assert spans_and_texts(grid) == CELLS
    assert grid.header_rows == 1
    assert all(grid.ruled_rows + grid.ruled_cols[1:-1])
    wrapped = [line for line in page.lines if len(line.text) > 3 and line.text in WRAPPED]
    assert len(wrapped) > 1
    assert " ".join(line.text for line in wrapped) == WRAPPED
    assert all(line.bbox[3] - line.bbox[1] == pytest.approx(line.font_px, abs=0.5) for line in wrapped)
    xs, ys = grid.col_bounds, grid.row_bounds
    assert np.ptp(patch(sheet.grey, (xs[2], ys[1], xs[3], ys[2]), -4)) == 0  # the empty cell
    assert np.ptp(patch(sheet.grey, (xs[2] - 2, ys[1] + 4, xs[2] + 2, ys[2] - 4))) > 20  # the rule beside it
    return page


class TestChromium:
    @pytest.mark.parametrize("kind", KINDS)
    def test_every_kind_of_page_is_labelled_as_it_is_drawn(self, chromium, kind):
        _, grids = assert_labels_agree_with_ink(chromium.draw(compose_web_page(wording(seed=kind), None, kind)))
        assert bool(grids) == (kind != "no table")

    @pytest.mark.parametrize("language", ["vi", "el", "ru", "zh_Hans", "zh_Hant", "ja", "ko", "ar", "he", "hi", "th"])
    def test_every_script_is_written_without_a_word_list(self, chromium, language):
        require(find_chromium, language)
        sheet = chromium.draw(compose_web_page(wording(language, seed=f"{language}1"), None, "invoice"))
        _, grids = assert_labels_agree_with_ink(sheet)
        texts = [cell.text for grid in grids for cell in grid.cells]
        assert texts.count(None) <= len(grids[0].col_bounds)  # headings may be turned on their side
        assert any(char.isalpha() and not char.isascii() for char in "".join(filter(None, texts)))

    def test_a_known_table_is_read_back(self, chromium):
        assert_known_table(draw_table(chromium, ROWS, "grid"))

    def test_lines_hold_all_the_ink_of_their_text(self, chromium):
        sheet = draw_html(chromium, lines(f"{WRAPPED}\n1.\t10³ m") + div("<input type=checkbox checked> Paid"))
        page, _ = label_sheet(sheet, "test")
        assert [line.text for line in page.lines[-2:]] == ["1. 10³ m", "☑ Paid"]
        for line in page.lines:
            patch(sheet.grey, line.bbox, 2)[:] = 255
        assert sheet.grey.min() > 200

    def test_columns_of_a_right_to_left_table_run_as_drawn(self, chromium):
        require(find_chromium, "he")
        rows = [[(text, 1, 1, "") for text in row] for row in (["שם הפריט", "מחיר"], ["ספר", "-12"])]
        _, (grid,) = label_sheet(draw_table(chromium, rows, "grid", "he"), "test")
        assert [cell.text for cell in grid.cells] == ["מחיר", "שם הפריט", "-12", "ספר"]
        assert grid.cells[0].bbox[2] < grid.cells[1].bbox[0]

    @pytest.mark.parametrize(("ruling", "colspan"), [("grid", 3), ("none", 1)])
    def test_a_merge_is_labelled_only_if_it_shows(self, chromium, ruling, colspan):
        filled = [(text, 1, 1, "") for text in ("Long label", "Second", "Third")]
        _, (grid,) = label_sheet(draw_table(chromium, [filled, [("A", 1, 3, "s")], filled], ruling), "test")
        assert (1, 0, colspan, "A") in spans_and_texts(grid)

    def test_a_page_breaks_a_table_between_rows(self, chromium):
        rows = [[(f"Row {n}", 1, 1, ""), (str(n), 1, 1, "r")] for n in range(40)]
        sheet = draw_table(chromium, rows, "grid", wrap=lambda table: div(div(table), css_class="flow"), height=200)
        _, (grid,) = assert_labels_agree_with_ink(sheet)
        assert 0 <= 191 - grid.bbox[3] < 2 + np.diff(grid.row_bounds).max()
        assert [cell.text for cell in grid.cells] == [text for row in rows[: len(grid.cells) // 2] for text, *_ in row]

    def test_a_blank_page_is_composed_again(self, chromium, monkeypatch):
        bodies = iter(["", lines("a\nb\nc\nd\ne")])
        monkeypatch.setitem(KINDS, "test", Kind(0, lambda *_: next(bodies)))
        page, _ = label_sheet(draw_web_page(chromium, wording(), None, "test"), "test")
        assert [line.text for line in page.lines] == list("abcde")

    def test_text_that_is_cut_or_lacks_a_glyph_is_not_given(self, chromium):
        html = div("Whole") + div("Private \ue9f3 use") + div(WRAPPED, "white-space:nowrap")
        page, _ = label_sheet(draw_html(chromium, html), "test")
        assert [line.text for line in page.lines] == ["Whole", None, None]


@pytest.fixture(scope="module")
def office_sheets():
    """For each kind, a known page and a random one."""
    require(find_libreoffice)
    table = style_table(Dice(1), from_rows(ROWS, 1), "grid")
    blocks = [Paragraph("Table 1: Rooms", "caption"), PlacedTable(0, [14, 8, 8])]
    known = [OfficePage(k, LANGUAGES["en"], "Liberation Sans", 10, 14, 5, False, blocks, [table]) for k in OFFICE_KINDS]
    sheets = draw_office_pages(known + [compose_office_page(wording(), None, kind) for kind in OFFICE_KINDS])
    return {kind: [sheet for sheet in sheets if sheet.kind == kind] for kind in OFFICE_KINDS}


@pytest.mark.parametrize("kind", OFFICE_KINDS)
def test_libreoffice_pages_are_labelled_as_they_are_drawn(office_sheets, kind):
    known, random = office_sheets[kind]
    page = assert_known_table(known)
    assert page.captions == [line.bbox for line in page.lines if line.text == "Table 1: Rooms"]
    assert page.captions[0][3] <= page.tables[0][1] + 1
    assert assert_labels_agree_with_ink(random)[1]


def test_a_resumed_run_makes_the_same_pages(tmp_path):
    require(find_chromium)
    for out, pages in (("whole", 4), ("resumed", 2), ("resumed", 4)):
        main([str(tmp_path / out), "--pages", str(pages), "--office-share", "0"])
    whole, resumed = ((tmp_path / out / "pages/labels.jsonl").read_text("utf-8") for out in ("whole", "resumed"))
    assert whole == resumed
    pages = [json.loads(line) for line in whole.splitlines()]
    assert [(tmp_path / "whole/pages" / page["image"]).exists() for page in pages] == [True] * 4
    assert all(page[key] is not None for page in pages for key in ("captions", "notes", "figures", "prose", "lines"))


@pytest.mark.parametrize(
    ("setting", "office_share", "package"),
    [("EDGETAB_CHROMIUM", "0", "chromium"), ("EDGETAB_LIBREOFFICE", "1", "libreoffice-writer")],
)
def test_a_missing_engine_says_what_to_install(tmp_path, monkeypatch, capsys, setting, office_share, package):
    require(lambda: None)
    monkeypatch.setenv(setting, str(tmp_path / "absent"))
    with pytest.raises(SystemExit):
        main([str(tmp_path / "out"), "--pages", "1", "--office-share", office_share])
    assert f"apt install {package}" in capsys.readouterr().err


def test_held_out_fonts_are_neither_chosen_nor_fallen_back_on(tmp_path):
    require(lambda: None)
    environment = os.environ | typefaces.write_fontconfig(tmp_path)
    offered = subprocess.check_output(["fc-list", "-f", r"%{family[0]}\n"], env=environment, text=True).splitlines()
    dice, writable = Dice(0), list(filter(typefaces.can_write, SHARES))
    chosen = [family for language in writable * 50 for family in typefaces.pick_stack(dice, language)]
    assert offered
    assert not [family for family in offered + chosen if family.startswith(typefaces.HELD_OUT)]


def test_word_lists_keep_each_word_of_their_script_once(tmp_path):
    checkouts = [tmp_path / repository for repository in source_files()]
    for checkout, files in zip(checkouts, source_files().values(), strict=True):
        for file in files:
            (checkout / file).parent.mkdir(parents=True, exist_ok=True)
            (checkout / file).write_text("the\nThe\n-\nbeneﬁt\nvie\u0323\u0302t\nсахар 120\nและ\n", encoding="utf-8")
    langdata, frequency_words, pythainlp = checkouts
    make_word_lists(tmp_path / "words", langdata=langdata, frequency_words=frequency_words, pythainlp=pythainlp)
    lists = {path.stem: path.read_text("utf-8").split() for path in (tmp_path / "words").iterdir()}
    assert lists.keys() == LANGUAGES.keys()
    assert [lists[code] for code in ("en", "vi", "ru", "th")] == [["the"], ["the", "việt"], ["сахар"], ["และ"]]
    assert Wording(Dice(0), LANGUAGES["ru"], tmp_path / "words").phrase(1) == "Сахар"
