import io
import os
import sys
import tempfile
import threading
import warnings

import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

import edgetab
from edgetab import EdgetabError
from edgetab.io.images import SAMPLE
from edgetab.runtime import usable_cores
from tests.helpers import ROWS, SAMPLE_ROWS, Sheet, pdf
from tests.io.damage import tiff, tiff_with_bad_pages

SOURCES = {"picture": (SAMPLE.read_bytes(), SAMPLE_ROWS), "pdf": (pdf([[4, ROWS, 9]]), ROWS)}


def pages_until_error(tables):
    pages = []
    with pytest.raises(EdgetabError) as failure:
        pages.extend(table.page for table in tables)
    return pages, str(failure.value)


@pytest.mark.parametrize(("mode", "compression"), [("L", "tiff_lzw"), ("1", "group4")])
def test_bad_pages_cost_only_themselves_and_print_nothing(recognizer, capfd, mode, compression):
    page = Sheet(px=30).image.convert(mode, dither=Image.Dither.NONE)
    pages, message = pages_until_error(recognizer.extract(tiff_with_bad_pages([page] * 4, [1, 3], compression)))
    assert pages == [2, 4]
    assert "Pages 1, 3:" in message
    assert capfd.readouterr() == ("", "")


def test_a_tiff_that_is_cut_short_gives_the_pages_that_it_has(recognizer):
    data = tiff([Sheet().image] * 4)
    with warnings.catch_warnings(action="error"):
        before = list(warnings.filters)
        pages, message = pages_until_error(recognizer.extract(data[: len(data) * 5 // 8]))
        assert warnings.filters == before
    assert pages == [1, 2]
    assert "Page 3:" in message
    assert "later pages are missing" in message


def test_the_hosts_own_tiff_errors_still_show(capfd):
    with pytest.raises(OSError):
        Image.open(io.BytesIO(tiff_with_bad_pages([Sheet().image], [1]))).load()
    assert capfd.readouterr().err


def test_any_failure_within_a_page_costs_only_that_page(recognizer, monkeypatch):
    read_page = edgetab.pipeline.pages.read_page

    def failing(page, *rest):
        if page.number == 2:
            raise MemoryError
        return read_page(page, *rest)

    monkeypatch.setattr(edgetab.pipeline.pages, "read_page", failing)
    pages, message = pages_until_error(recognizer.extract(pdf([[ROWS, 9]] * 3)))
    assert pages == [1, 3]
    assert "Page 2: Reading failed with MemoryError" in message


@pytest.mark.skipif(usable_cores() < 2, reason="needs two cores")
def test_pages_are_read_side_by_side_and_never_behind_the_callers_back(monkeypatch):
    document, read_page, threads = pdf([[ROWS, 9], [12], [4, ROWS]] * 3), edgetab.pipeline.pages.read_page, set()
    alone = [table.to_json() for table in edgetab.Recognizer(threads=1).extract(document)]

    def noted(*arguments):
        threads.add(threading.current_thread())
        return read_page(*arguments)

    monkeypatch.setattr(edgetab.pipeline.pages, "read_page", noted)
    for table, expected in zip(edgetab.Recognizer(threads=2).extract(document), alone, strict=True):
        assert table.to_json() == expected
        assert len(threads) > 1 and not any(thread.is_alive() for thread in threads)


def test_thumbnails_are_not_pages(recognizer):
    def saved(frames):
        with TiffImagePlugin.AppendingTiffWriter(buffer := io.BytesIO()) as writer:
            for image, kind in frames:
                image.save(writer, "TIFF", tiffinfo={254: kind})
                writer.newFrame()
        return buffer.getvalue()

    page, thumbnail = (Sheet().image, 2), (Sheet(px=10).image, 1)
    assert recognizer.run(saved([thumbnail, page])).bbox == recognizer.run(page[0]).bbox
    assert [table.page for table in recognizer.extract(saved([page, thumbnail] * 2))] == [1, 2]
    assert recognizer.run(saved([thumbnail])).n_rows == 6


@pytest.mark.parametrize(("kind", "is_turned"), [("TIFF", False), ("PNG", False), ("TIFF", True), ("JPEG", True)])
def test_a_fax_is_read_in_its_true_proportions_with_boxes_in_its_own_pixels(recognizer, kind, is_turned):
    sheet = Sheet(px=34)
    fax = sheet.image.resize((sheet.image.width, round(sheet.image.height * 98 / 204)), Image.Resampling.BOX)
    (exif := Image.Exif())[0x0112] = 6 if is_turned else 1
    stored, dpi = (fax.rotate(90, expand=True), (98, 204)) if is_turned else (fax, (204, 98))
    stored.save(file := io.BytesIO(), kind, dpi=dpi, exif=exif, quality=95 if kind == "JPEG" else None)
    assert edgetab.io.images.load_page(file).pixels.shape == pytest.approx(sheet.image.size[::-1], abs=2)
    for table in (recognizer.run(file), recognizer.run(Image.open(file)), *recognizer.extract(file)):
        assert table.to_rows() == ROWS
        assert table.draw().size == fax.size
        for cell in table.cells:
            assert np.abs(np.divide(cell.bbox, [1, 98 / 204] * 2) - sheet.box(cell.row, cell.col)).max() < 15
    words = [(np.multiply(box, [1, 98 / 204] * 2), text.upper()) for box, text in sheet.words]
    assert recognizer.run(file, words=words).to_rows() == [[text.upper() for text in row] for row in ROWS]


def test_a_fax_that_the_caller_has_resized_is_not_stretched_again():
    Sheet().image.save(file := io.BytesIO(), "PNG", dpi=(204, 98))
    assert edgetab.io.images.load_page(Image.open(file).resize((300, 200))).pixels.shape == (200, 300)


def test_heic_is_read_or_names_its_extra(recognizer, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pillow_heif", None)
        with pytest.raises(EdgetabError, match=r"HEIC.*\[heic\]"):
            recognizer.run(b"\0\0\0\x18ftypheic" + bytes(99))
    pillow_heif = pytest.importorskip("pillow_heif")
    turned = Sheet().image.convert("RGB").rotate(90, expand=True)
    turned.getexif()[0x0112] = 6
    turned.info["exif"] = turned.getexif().tobytes()
    pillow_heif.from_pillow(turned).save(file := io.BytesIO(), quality=80)
    assert [table.to_rows() for table in recognizer.extract(file)] == [ROWS]
    with pytest.raises(EdgetabError, match="Cannot read"):
        recognizer.run(file.getvalue()[:600])


@pytest.mark.parametrize("kind", SOURCES)
def test_a_file_may_be_just_written_and_closed_before_the_iteration(recognizer, kind):
    data, rows = SOURCES[kind]
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        tables = recognizer.extract(file)
    assert [table.to_rows() for table in tables] == [rows]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
@pytest.mark.parametrize("kind", SOURCES)
@pytest.mark.parametrize("is_open", [False, True])
def test_a_pipe_is_read(recognizer, tmp_path, kind, is_open):
    data, rows = SOURCES[kind]
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[data]).start()
    if is_open:
        with pipe.open("rb") as file:
            tables = recognizer.extract(file)
    else:
        tables = recognizer.extract(pipe)
    assert [table.to_rows() for table in tables] == [rows]


def test_a_source_that_cannot_be_opened_fails_at_the_call(recognizer, tmp_path):
    (closed := SAMPLE.open("rb")).close()
    with SAMPLE.open(encoding="utf-8") as text, (tmp_path / "new").open("wb") as unreadable:
        for source, cause in [
            (closed, "closed"),
            (text, "text mode"),
            (io.StringIO("a"), "text mode"),
            (unreadable, "only for writing"),
            ("missing.pdf", "No such file"),
            ("x" * 300, "too long"),
            ("a\0.png", "null"),
            ("\ud800.png", "Cannot read"),
            ([SAMPLE], "not list"),
        ]:
            for call in (recognizer.run, recognizer.extract):
                with pytest.raises(EdgetabError, match=cause):
                    call(source)


def test_run_says_that_a_pdf_goes_to_extract(recognizer):
    with pytest.raises(EdgetabError, match=r"is a PDF\. Call extract"):
        recognizer.run(SOURCES["pdf"][0])


def test_a_pdf_may_have_something_before_its_header(recognizer):
    assert [table.to_rows() for table in recognizer.extract(b"\r\nHTTP/1.1\r\n" + SOURCES["pdf"][0])] == [ROWS]


def test_a_password_may_be_bytes(recognizer):
    locked = pdf([[4, ROWS, 9]], password="1234")
    assert [table.to_rows() for table in recognizer.extract(locked, password=b"1234")] == [ROWS]
    for wrong in (1234, b"\xff", "\ud800"):
        with pytest.raises(EdgetabError, match="password must be a string"):
            recognizer.extract(locked, password=wrong)
