import re
from itertools import islice
from random import Random

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import edgetab
from edgetab.io.images import SAMPLE
from edgetab.networks.fasttab.merging import merge
from edgetab.networks.fasttab.pooling import pooling_matrices
from export.to_onnx import to_onnx
from tests.helpers import Sheet, assert_tiles, python
from training import average, checkpoint, loop
from training.__main__ import main
from training.batching import by_size
from training.fasttab.paper import MAX_SPAN, PaperSpanNet
from training.fasttab.samples import make_sample
from training.muon import Muon
from training.recipes import RECIPES
from training.render import plain_table, random_tables
from training.sources import Sources


def test_the_renderer_needs_no_corpus_and_labels_its_ink():
    for table, again in islice(zip(random_tables(Random(5)), random_tables(Random(5)), strict=True), 25):
        assert np.array_equal(table.grey, again.grey)
        assert_tiles(table.spans)
        ys, xs = table.drawn.bounds
        for (row, col, end_row, end_col), box, text in zip(table.spans, table.boxes, table.drawn.texts, strict=True):
            assert np.isnan(box[0]) == (not text)
            if text:
                x0, y0, x1, y1 = box.round().astype(int)
                assert xs[col] - 2 <= x0 < x1 <= xs[end_col] + 2 and ys[row] - 2 <= y0 < y1 <= ys[end_row] + 2
                assert np.ptp(table.grey[y0:y1, x0:x1]) > 10


@pytest.mark.parametrize("model", RECIPES)
def test_each_network_learns(model, monkeypatch):
    monkeypatch.setattr("training.readers.samples.STRIPS", 1)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    network, losses = RECIPES[model].build(), []
    if model.startswith("fasttab"):
        batch = next(by_size([make_sample(plain_table(Random(1), 4, 3), Random(0))], 1, 1))
    else:
        batch = {
            name: t if "read" in model else t[:1]
            for name, t in next(RECIPES[model].batches(Sources(), Random(0), 1)).items()
        }
    optimiser = Muon(network, torch.float32)
    for _ in range(8):
        (loss := sum(network.losses(batch).values())).backward()
        optimiser.step(1e-3)
        losses.append(loss.item())
    assert losses[-1] < 0.9 * losses[0]


def test_fine_tuning_on_corrected_output_resumes(recognizer, tmp_path, capsys, monkeypatch):
    Sheet(px=11).image.save(tmp_path / "a.png")
    recognizer.run(tmp_path / "a.png").save(tmp_path / "a.json")
    out, start = tmp_path / "runs" / "tuned.safetensors", checkpoint.BUNDLED / "fasttab.safetensors"
    words = f"fasttab {out} --start-from {start} --data {tmp_path} --held-out {tmp_path}"
    words += " --real-share 1 --steps 3 --report-every 1"
    monkeypatch.setattr("training.batching.MOST_PICTURES", 2)
    with monkeypatch.context() as patch:
        patch.setattr(loop, "rate_at", lambda step, *_: 1e-5 / (3 - step))
        with pytest.raises(ZeroDivisionError):
            main(words.split())
    capsys.readouterr()
    main([*words.split(), "--resume"])
    progress, held_out = capsys.readouterr().out.splitlines()
    assert progress.startswith("step 3  100%")
    assert float(re.search(r"held out .* rows (\S+)", held_out)[1]) < 0.5
    assert not torch.equal(*(checkpoint.load_checkpoint(path).grid.rows_out.weight for path in (out, start)))


def test_a_run_fits_its_minutes_with_workers(tmp_path):
    """Workers start from a fork server, so all that they need must pickle."""
    code = "import sys; from training.__main__ import main; main(sys.argv[1:])"
    run = python(code, "page", tmp_path / "page.safetensors", "--minutes", "0.001", "--workers", "1", "--device", "cpu")
    assert run.stdout.startswith("step 1  100%")
    assert {t.dtype for t in load_file(tmp_path / "page.safetensors").values()} == {torch.float16, torch.int64}


def test_the_papers_anchors_become_the_same_merges(monkeypatch):
    spans, network = np.array([(0, 0, 2, 2), (0, 2, 1, 3), (1, 2, 3, 3), (2, 0, 3, 1), (2, 1, 3, 2)]), PaperSpanNet()
    extents = np.ones((3, 3, 2), int)
    extents[spans[:, 0], spans[:, 1]] = spans[:, 2:] - spans[:, :2]
    monkeypatch.setattr(network, "classify", lambda *_: 20 * torch.eye(MAX_SPAN)[extents - 1][None])
    pool = torch.tensor(pooling_matrices(np.arange(4) * 8, 3, 3))
    assert (
        merge(network(None, 2 * torch.ones(1, 3, 1), torch.ones(1, 3, 1), pool, pool)[0].numpy()).tolist()
        == spans.tolist()
    )


def test_the_papers_preset_exports_and_runs(tmp_path):
    torch.manual_seed(0)
    network = RECIPES["fasttab-paper"].build()
    for head, count in ((network.grid.rows, 7), (network.grid.cols, 6)):
        head.count_out.bias.data[count - 1] = 50
        head.lengths_out.weight.data.zero_()
        head.lengths_out.bias.data[0] = -4
    network.grid.text_out.bias.data.fill_(9)
    checkpoint.save_checkpoint(network, path := tmp_path / "paper.safetensors")
    to_onnx(path).save(tmp_path / "paper.edgetab")
    table = edgetab.Recognizer(tmp_path / "paper.edgetab", threads=1).run(Sheet(rules=False).image, text=False)
    assert (table.n_rows, table.n_cols) == (7, 6)


def test_a_wrong_checkpoint_is_explained(tmp_path):
    with pytest.raises(SystemExit, match="holds a PageNet"):
        main(["fasttab", str(tmp_path / "out"), "--start-from", str(checkpoint.BUNDLED / "page.safetensors")])
    with pytest.raises(edgetab.EdgetabError, match="not a safetensors"):
        checkpoint.load_checkpoint(SAMPLE)


def test_averaging_two_checkpoints(tmp_path):
    start, tuned, out = (tmp_path / f"{name}.safetensors" for name in ("start", "tuned", "out"))
    for path, value in ((start, 1.0), (tuned, 3.0)):
        network = RECIPES["page"].build()
        torch.nn.init.constant_(network.votes_out.bias, value)
        checkpoint.save_checkpoint(network, path)
    average.main([str(start), str(tuned), str(out), "--share", "0.25"])
    assert checkpoint.load_checkpoint(out).votes_out.bias.tolist() == [1.5] * 5
    with pytest.raises(SystemExit, match="different networks"):
        average.main([str(start), str(checkpoint.BUNDLED / "fasttab.safetensors"), str(out)])
