import json
from itertools import combinations, product

import numpy as np
import pytest
from apted import APTED, Config
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rapidfuzz.distance import Levenshtein

from edgetab.cli import main
from edgetab.core.structure import cell_index_map
from edgetab.networks.fasttab.merging import merge
from edgetab.tools.labels import read_labels
from edgetab.tools.metrics.grids import adjacency_f1, grits_top, right_cells
from edgetab.tools.metrics.teds import teds
from tests.helpers import ROWS, Sheet

TABLES = arrays(
    float, st.tuples(st.integers(1, 3), st.integers(1, 3), st.just(4)), elements=st.floats(-5, 2), fill=st.nothing()
).map(merge)


def plain(n_rows, n_cols):
    return merge(np.full((n_rows, n_cols, 4), -1.0))


class Costs(Config):
    def children(self, node):
        return node[2]

    def rename(self, a, b):
        return 1 if a[0] != b[0] else Levenshtein.normalized_distance(a[1], b[1])


@given(TABLES, TABLES, st.lists(st.text("ab", max_size=3), min_size=18, max_size=18), st.booleans())
def test_teds_agrees_with_the_apted_package(a, b, words, with_text):
    def tree(spans, texts):
        cells = [
            (row, ((end_row - row, end_col - col), text * with_text, []))
            for (row, col, end_row, end_col), text in zip(spans.tolist(), texts, strict=True)
        ]
        return "table", "", [("tr", "", [cell for row, cell in cells if row == n]) for n in range(spans[:, 2].max())]

    texts = words[: len(a)], words[9 : 9 + len(b)]
    size = max(len(spans) + spans[:, 2].max() for spans in (a, b))
    distance = APTED(tree(a, texts[0]), tree(b, texts[1]), Costs()).compute_edit_distance()
    assert teds(a, b, texts if with_text else None) == pytest.approx(max(0, 1 - distance / size), abs=1e-6)


def exact_grits(a, b):
    """The definition: the best of all pairs of sub-grids."""

    def similarity(row_a, col_a, row_b, col_b):
        p, q = (
            a[cell_index_map(a)[row_a, col_a]] - [row_a, col_a] * 2,
            b[cell_index_map(b)[row_b, col_b]] - [row_b, col_b] * 2,
        )
        return np.prod(np.minimum(p, q)[2:] - np.maximum(p, q)[:2]) / np.prod(
            np.maximum(p, q)[2:] - np.minimum(p, q)[:2]
        )

    def matchings(m, n):
        return [
            list(zip(x, y, strict=True))
            for k in range(1, min(m, n) + 1)
            for x in combinations(range(m), k)
            for y in combinations(range(n), k)
        ]

    shapes = cell_index_map(a).shape, cell_index_map(b).shape
    options = product(*(matchings(*sizes) for sizes in zip(*shapes, strict=True)))
    best = max(sum(similarity(ra, ca, rb, cb) for ra, rb in rows for ca, cb in cols) for rows, cols in options)
    return 2 * best / sum(map(np.prod, shapes))


@given(TABLES, TABLES)
def test_grits_is_a_lower_bound_of_its_definition_and_exact_without_merges(a, b):
    assert grits_top(a, b) <= exact_grits(a, b) + 1e-6
    assert grits_top(a, a) == pytest.approx(1)
    a, b = plain(*a[:, 2:].max(0)), plain(*b[:, 2:].max(0))
    assert grits_top(a, b) == pytest.approx(exact_grits(a, b))


def test_worked_examples():
    merged_head = np.array([(0, 0, 1, 2), (1, 0, 2, 1), (1, 1, 2, 2)])
    assert grits_top(plain(2, 2), merged_head) == 0.75  # two grid cells at a half, two whole
    # Wanted: ab cd ac bd. Found, with the head merged: cd, and the head above each of c and d.
    assert adjacency_f1(merged_head, ["ab", "c", "d"], plain(2, 2), list("abcd")) == pytest.approx(2 * 1 / (3 + 4))
    assert adjacency_f1(plain(1, 3), ["a", "", "b"], plain(1, 2), list("ab")) == 1  # blank cells are passed over
    assert right_cells(plain(3, 2), list("xyabcD"), plain(2, 2), list("abcd")) == 3  # an extra row shifts nothing
    assert right_cells(plain(2, 2), ["a", "b", "d", ""], plain(2, 2), ["a", "b", "", "d"]) == 2


def voc(sheet):
    objects = [("table row", (*sheet.box(n, 0)[:2], *sheet.box(n, 3)[2:])) for n in range(6)]
    objects += [("table column", (*sheet.box(0, n)[:2], *sheet.box(5, n)[2:])) for n in range(4)]
    objects.append(("table column header", objects[0][1]))
    box = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    inner = "".join(
        f"<object><name>{name}</name><bndbox>{box.format(*edges)}</bndbox></object>" for name, edges in objects
    )
    return f"<annotation><filename>a.png</filename>{inner}</annotation>"


def pubtabnet(sheet):
    row = ["<tr>", *["<td>", "</td>"] * 4, "</tr>"]
    cells = [{"tokens": ["<b>", *text, "</b>"], "bbox": box} for box, text in sheet.words]
    tokens = ["<thead>", *row, "</thead>", "<tbody>", *row * 5, "</tbody>"]
    return json.dumps({"filename": "a.png", "html": {"structure": {"tokens": tokens}, "cells": cells}}) + "\r\n\r\n"


@pytest.mark.parametrize("kind", ["pubtabnet", "pubtables", "own"])
def test_evaluating_each_label_format(recognizer, tmp_path, capsys, kind):
    from training import labelled

    (tmp_path / "images").mkdir()
    (sheet := Sheet()).image.save(picture := tmp_path / "images" / "a.png")
    if kind == "own":
        recognizer.run(picture).save(tmp_path / "a.json")
    else:
        name, text = {"pubtabnet": ("train.jsonl", pubtabnet(sheet)), "pubtables": ("a.xml", voc(sheet))}[kind]
        (tmp_path / name).write_text(text, "utf-8-sig")
    (label,) = read_labels(tmp_path)
    assert (label.spans.tolist(), label.header_rows) == (plain(6, 4).tolist(), 1)
    assert label.texts == (None if kind == "pubtables" else [text for row in ROWS for text in row])
    assert np.abs(labelled.load(label).boxes - [box for box, _ in sheet.words]).max() < 0.35 * sheet.px
    assert main(["evaluate", str(tmp_path), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["s_teds"] == figures["grits_top"] == figures.get("teds", 100) == 100


def test_the_report_draws_what_went_wrong(tmp_path, capsys):
    (sheet := Sheet()).image.save(tmp_path / "a.png")
    sheet.words[5] = sheet.words[5][0], "<i>13"
    (tmp_path / "labels.jsonl").write_text(pubtabnet(sheet) + pubtabnet(sheet).replace("a.png", "lost.png"))
    assert main(["evaluate", str(tmp_path), "--report", str(report := tmp_path / "report.html")]) == 1
    assert "lost.png scores 0" in capsys.readouterr().err
    assert "data:image/webp" in report.read_text("utf-8")
    assert "&lt;i&gt;13" in report.read_text("utf-8")
    assert main(["evaluate", str(tmp_path), "--anonymise", "pixelate", "--limit", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["s_teds"] == 100
