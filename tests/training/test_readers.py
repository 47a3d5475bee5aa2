from random import Random

import cv2
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from PIL import features

from edgetab.networks.readers import cutter
from training.fonts import covers
from training.readers.alphabet import ALPHABET, WIDE_ALPHABET, encode, within
from training.readers.handprint import write_sheets
from training.readers.network import WideRead
from training.readers.prototypes import start_from_glyphs
from training.readers.samples import WIDE_MIX, scenes, strips
from training.readers.shaping import Words
from training.sources import Sources


@pytest.mark.parametrize(
    ("text", "printed", "quickly"),
    [
        ("Ha\u0300  Nội ﬁn", "Hà Nội fin", "Hà Nội fin"),
        ("Соль ☑ 10³", "Coль ☑ 10³", "Coль ☑ 10³"),
        ("合计（元）１２", "合计（元）12", "\ufffd12"),
        ("שלום (12.5)", "(12.5) םולש", "(12.5) \ufffd"),
        ("বাংলা 7", "\ufffd 7", "\ufffd 7"),
    ],
)
def test_labels_are_what_is_printed_from_left_to_right(text, printed, quickly):
    assert "".join(ALPHABET[index] for index in encode(text)) == printed
    assert "".join(ALPHABET[index] for index in within(encode(text), len(WIDE_ALPHABET))) == quickly


def test_a_crop_is_the_same_for_dark_and_light_print():
    grey = cv2.putText(np.full((60, 200), 230, np.uint8), "Total 12", (10, 36), 0, 0.7, 60, 2)
    dark, light = (cutter.cut_line(picture, (5, 19, 125, 39), 30) for picture in (grey, ~grey))
    assert dark.shape == (30, 120)
    assert (np.median(dark), dark.max()) == (pytest.approx(0, abs=30), 255)
    assert np.abs(dark.astype(int) - light).max() <= 2


def test_a_shadow_across_a_line_leaves_its_print_bright_on_black():
    grey = cv2.putText(np.full((60, 200), 230, np.uint8), "Total 12", (10, 36), 0, 0.7, 60, 2)
    shaded = np.hstack([grey[:, :40], grey[:, 40:] // 2])
    lit, dim = (cutter.cut_line(picture, (5, 19, 125, 39), 30) for picture in (grey, shaded))
    assert np.median(dim) == 0
    assert ((lit > 128) == (dim > 64)).mean() > 0.97


def test_the_reduced_ctc_has_the_whole_ones_gradient():
    torch.manual_seed(0)
    reader, rnd = WideRead(), Random(0)
    batch = next(strips(scenes(Sources(), WIDE_MIX, rnd), WideRead, rnd, 1))
    blank, embeddings = reader(batch["image"].float())
    chars = F.logsigmoid(-blank)[:, None] + reader.classify(embeddings).log_softmax(1)
    scores = torch.cat([F.logsigmoid(blank)[:, None], chars], 1)
    lines = torch.nn.utils.rnn.pad_sequence([scores[start : start + n] for start, n in batch["frames"].tolist()])
    whole = F.ctc_loss(lines, batch["classes"], batch["frames"][:, 1], batch["lengths"], 0, "none", True)
    whole = (10 * (whole / 10).log1p()).sum()
    wanted, found = (
        torch.autograd.grad(loss, reader.chars_out.weight)[0]
        for loss in (whole / len(batch["classes"]), reader.losses(batch)["ctc"])
    )
    assert (found - wanted).norm() < 1e-3 * wanted.norm()


@pytest.mark.skipif(not covers("DejaVu Sans", "é"), reason="needs DejaVu")
def test_classes_that_look_alike_start_close():
    start_from_glyphs(reader := WideRead())
    e, accented, other = F.normalize(reader.chars_out.weight[[index - 1 for index in encode("eéM")]])
    assert e @ accented > e @ other + 0.3


@pytest.mark.skipif(not (features.check("raqm") and covers("DejaVu Sans", "שלום")), reason="needs FriBiDi and DejaVu")
def test_word_lists_give_shaped_lines(tmp_path):
    (tmp_path / "he.txt").write_text("שלום\n", "utf-8")
    words, rnd = Words(tmp_path), Random(0)
    lines = [line for _ in range(20) if (line := words.draw(20, rnd)) and "שלום" in line[1]]
    assert len(lines) > 5
    assert all(len(ink) == 40 and ink[:, 18:-18].any() and not ink[:, :12].any() for ink, _ in lines)


def test_hand_printed_numbers_become_lines(tmp_path):
    for digit in range(10):
        (folder := tmp_path / "digits" / str(digit)).mkdir(parents=True)
        cv2.imwrite(folder / "a.png", cv2.putText(np.zeros((28, 28), np.uint8), str(digit), (4, 23), 0, 0.8, 255, 2))
    write_sheets(tmp_path / "digits", tmp_path / "out", 1)
    scene = next(scenes(Sources((tmp_path / "out",), real_share=1), WIDE_MIX, Random(0)))
    x0, y0, x1, y1 = scene.box.astype(int)
    assert set(scene.text) <= set("0123456789.,-/")
    assert scene.grey[y0:y1, x0:x1].min() < 60
