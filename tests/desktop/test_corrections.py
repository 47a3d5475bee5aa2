"""The desktop example's edits and labels, without a window."""

from dataclasses import replace
from random import Random

import cv2
import numpy as np
import pytest
from PIL import Image

import edgetab
from edgetab.io.images import SAMPLE
from edgetab.tools.labels import read_labels, table_spans
from examples.desktop import edits
from examples.desktop.document import open_bytes, open_file, open_pixels
from examples.desktop.draft import Draft, Span
from examples.desktop.labels import label_path, write_label
from examples.desktop.mesh import lines_at, locate
from examples.desktop.workspace import Workspace
from tests.helpers import ROWS, SAMPLE_ROWS, Sheet, assert_tiles, pdf, table_of


def first_table(document, recognizer):
    return Draft.of(document.read(recognizer, 1)[0], 1), document.picture(1)


def tilted(degrees):
    return open_pixels("tilted.png", np.asarray(Sheet().image.rotate(degrees, Image.BICUBIC, True, fillcolor=255)))


@pytest.fixture(scope="module")
def spanned(recognizer):
    draft, picture = first_table(open_file(SAMPLE), recognizer)
    assert draft.table.to_rows() == SAMPLE_ROWS
    return draft, picture


@pytest.mark.parametrize("degrees", [0, 4, 90])
def test_a_split_takes_a_merge_apart_again(recognizer, degrees):
    draft, picture = first_table(tilted(degrees), recognizer)
    for axis, joined in enumerate(("Copper wire Brass hinge", "12.5 340.00")):
        merged = edits.merge_lines(draft, Span(2, 2, 3, 3), axis)
        assert merged.cell_at[1, axis].text == joined and merged.shape[axis] == draft.shape[axis] - 1
        split = edits.split_line(merged, axis, 1.5, picture)
        assert split.table.to_rows() == ROWS
        assert (1, axis) in split.doubts
        assert np.abs(split.mesh - draft.mesh).max() < 6


def test_merged_cells_are_split_by_where_their_ink_lies(spanned):
    draft, picture = spanned
    merged = edits.merge_cells(draft, Span(4, 2, 6, 4))
    assert merged.cell_at[5, 3].text == "640 702 75 8"
    assert edits.split_cells(merged, Span(5, 3, 6, 4), picture).table.to_rows() == SAMPLE_ROWS


def test_any_run_of_edits_leaves_a_whole_grid_with_all_its_words(spanned):
    original, picture = spanned
    words = sorted(word for cell in original.cells for word in cell.text.split())
    for seed in range(12):
        random, draft = Random(seed), original
        for _ in range(10):
            axis, (row, col) = random.randrange(2), (random.randrange(count) for count in draft.shape)
            span = Span(row, col, min(row + random.randint(1, 2), draft.shape[0]), min(col + 2, draft.shape[1]))
            edit, *arguments = random.choice(
                [
                    (edits.merge_cells, span),
                    (edits.merge_lines, span, axis),
                    (edits.split_cells, span, picture),
                    (edits.split_line, axis, span[axis] + random.random(), picture),
                    (edits.end_header, span),
                ]
            )
            try:
                draft = edit(draft, *arguments)
            except edits.Refused:
                continue
            assert_tiles(draft.table)
            assert sorted(word for cell in draft.cells for word in cell.text.split()) == words
        assert edgetab.Table.from_json(draft.table.to_json()).to_rows() == draft.table.to_rows()


def test_only_rows_at_the_edge_are_deleted(spanned):
    draft, _ = spanned
    shorter = edits.delete_lines(draft, Span(0, 2, 1, 4), 0)
    assert shorter.table.to_rows() == [["Region", "Product", "2025", "2026", "Revenue", "Change"], *SAMPLE_ROWS[2:]]
    assert shorter.header_rows == 1 and shorter.table.bbox[1] > draft.table.bbox[1]
    assert edits.delete_lines(draft, Span(2, 5, 3, 6), 1).table.to_rows() == [row[:5] for row in SAMPLE_ROWS]
    for span in (Span(3, 1, 4, 2), Span(0, 0, 7, 1)):
        with pytest.raises(edits.Refused):
            edits.delete_lines(draft, span, 0)


def test_a_doubt_follows_its_cell_until_it_is_settled():
    table = replace(table_of(ROWS), findings=[edgetab.TableWarning("smudge", "A smudge.", ((3, 1), (4, 2)))])
    draft = edits.merge_lines(Draft.of(table, 1), Span(1, 0, 3, 1), 0)
    assert draft.doubts == {(2, 1): ["A smudge."], (3, 2): ["A smudge."]}
    draft = edits.accept(edits.set_text(draft, Span(2, 1, 3, 2), "31.7"), Span(3, 2, 4, 3))
    assert not draft.doubts and not draft.table.findings


def test_accepting_a_cell_does_not_hide_a_later_fault():
    rows = [["Item", "Price"], ["Wire", "10.00"], ["Rod", "20.00"], ["Total", "30.00"]]
    draft = edits.accept(Draft.of(table_of(rows), 1), Span(0, 0, 4, 2))
    mistyped = edits.set_text(draft, Span(1, 1, 2, 2), "18.00")
    assert list(mistyped.doubts) == [(3, 1)]
    assert not edits.accept(mistyped, Span(3, 1, 4, 2)).doubts


def test_undo_keeps_the_tables_that_were_found_meanwhile():
    workspace = Workspace(open_file(SAMPLE))
    workspace.add_found([table_of(ROWS)])
    workspace.change(workspace.drafts, [edits.set_text(workspace.drafts[0], Span(0, 0, 1, 1), "Part")])
    workspace.add_found([replace(table_of(ROWS), page=2)])
    assert workspace.is_modified
    workspace.undo()
    assert [draft.table.to_rows() for draft in workspace.drafts] == [ROWS, ROWS] and not workspace.is_modified


def test_a_point_is_located_in_a_turned_table(recognizer):
    draft, _ = first_table(tilted(90), recognizer)
    x, y = lines_at(lines_at(draft.mesh, 0, [2.25]), 1, [1.5])[0, 0]
    assert locate(draft.mesh, x, y) == pytest.approx((2.25, 1.5), abs=0.01)
    assert locate(draft.mesh, -5, -5) is None


def test_labels_show_upright_tables_and_train(recognizer, tmp_path):
    from training import labelled
    from training.__main__ import main
    from training.fasttab.samples import make_sample

    for document in (open_bytes(".report.pdf", pdf([[9, ROWS, 9]])), tilted(4), tilted(90)):
        draft = edits.merge_cells(first_table(document, recognizer)[0], Span(0, 2, 1, 4))
        write_label(label_path(tmp_path / "labels", document, draft), document, draft)
    labels = read_labels(tmp_path / "labels")
    assert len(labels) == 3
    for label in labels:
        assert label.texts[2] == "Price Stock" and label.spans.tolist() == table_spans(draft.table).tolist()
        reread = recognizer.run(cv2.imdecode(np.frombuffer(label.read_image(), np.uint8), cv2.IMREAD_GRAYSCALE))
        assert reread.to_rows() == ROWS
        assert np.abs(np.subtract(reread.cells[-1].bbox, label.boxes[-1])).max() < 6
        assert make_sample(labelled.load(label), Random(0))["rows_bounds"].shape == (len(ROWS) + 1,)
    tuned = tmp_path / "tuned.safetensors"
    main(["fasttab", str(tuned), "--data", str(tmp_path / "labels"), "--real-share", "1", "--steps", "1"])
    assert tuned.stat().st_size
