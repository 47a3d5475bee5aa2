"""The official weights are not at hand, so full-size checkpoints are faked by a recipe that the goldens share."""

import json
import os
import pickle
import zlib
from dataclasses import replace

import numpy as np
import pytest
import torch

import edgetab
from edgetab.io.images import SAMPLE
from edgetab.networks.tablemaster.canvas import square_canvas
from edgetab.networks.tablemaster.decoding import BOX_MEMORY, STEP_MEMORY
from edgetab.networks.tablemaster.vocabulary import PUBLISHED_TOKENS
from edgetab.runtime import choose_backend
from edgetab.runtime.pool import SessionPool
from edgetab.runtime.precision import with_precision
from export import tablemaster
from export.importers import import_tablemaster

pytestmark = pytest.mark.xdist_group("published")


def uniform(name, shape):
    return 2 * np.random.RandomState(zlib.crc32(f"w/{name}".encode())).random_sample(shape) - 1


def fake_weight(name, shape):
    if name.endswith(("num_batches_tracked", ".pe")):
        return np.zeros(shape, np.float32)
    if len(shape) == 4:
        gain = 1.75 / np.sqrt(np.prod(shape[1:]))
    elif len(shape) == 2:
        gain = 0.3 if "lut" in name else 0.15 if "linears.0" in name or "linears.1" in name else 0.05
    elif name.endswith((".weight", "_variance", "running_var")):
        return np.float32(1 + 0.5 * uniform(name, shape))
    else:
        gain = 0.1
    return np.float32(gain * uniform(name, shape))


def fake_input(height, width):
    coarse = uniform("coarse", (1, 3, height // 16, width // 16)).repeat(16, 2).repeat(16, 3)
    return torch.tensor(np.float32(0.75 * coarse + 0.25 * uniform("fine", (1, 3, height, width))))


@pytest.fixture(scope="module")
def checkpoints(shared, tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("official"), {}
    for name, suffix in (("paddle", ".pdparams"), ("mmocr", ".pth")):
        shapes = json.loads((shared / "tablemaster" / f"keys_{name}.json").read_text())
        weights, path = {key: fake_weight(key, tuple(shape)) for key, shape in shapes.items()}, folder / f"fake{suffix}"
        if name == "paddle":  # as NumPy 1 wrote it
            data = pickle.dumps(weights | {"StructuredToParameterName@@": {"a": "b"}}, 3)
            path.write_bytes(data.replace(b"cnumpy._core.multiarray", b"cnumpy.core.multiarray"))
        else:
            torch.save(
                {"meta": {"epoch": 17}, "state_dict": {key: torch.tensor(value) for key, value in weights.items()}},
                path,
            )
        found[name] = path, np.load(shared / "tablemaster" / f"golden_{name}.npz")
    return found


@pytest.fixture(scope="module")
def exported(checkpoints):
    path, golden = checkpoints["paddle"]
    network = import_tablemaster(path)
    return network, tablemaster.export(network, path), golden


@pytest.mark.parametrize(("name", "size"), [("paddle", "small"), ("mmocr", "small"), ("mmocr", "full")])
@torch.no_grad()
def test_imported_weights_match_the_goldens(checkpoints, name, size):
    path, golden = checkpoints[name]
    network, tokens = import_tablemaster(path), torch.tensor(golden["tokens"]).long()[None]
    assert sum(weight.numel() for weight in network.parameters()) == 62_816_514
    logits, boxes = network.decode(
        tokens, tokens, network.encode(fake_input(*{"small": (96, 128), "full": (480, 480)}[size]))[0]
    )
    assert logits[0].numpy() == pytest.approx(golden[f"{size}_logits"], abs=2e-5)
    assert boxes[0].numpy() == pytest.approx(golden[f"{size}_boxes"], abs=2e-5)


def test_preprocessing_and_boxes_match_the_goldens(checkpoints):
    golden = checkpoints["mmocr"][1]
    canvas = square_canvas(np.floor(128 * (uniform("photo", (211, 317, 3)) + 1)).astype(np.uint8))
    assert canvas.pixels.transpose(2, 0, 1)[:, ::11, ::11] / 127.5 - 1 == pytest.approx(golden["prep"], abs=0.008)
    boxed = np.flatnonzero(np.isin(golden["tokens"][1:], (2, 8)))
    corners = canvas.to_picture(golden["small_boxes"][boxed])
    centre_and_size = np.hstack([(corners[:, :2] + corners[:, 2:]) / 2, corners[:, 2:] - corners[:, :2]])
    assert centre_and_size == pytest.approx(golden["pixel_boxes"], abs=1e-3)


@pytest.mark.parametrize(
    ("backend", "precision", "tolerance"),
    [
        ("onnxruntime", "fp32", 2e-5),
        ("openvino", "fp32", 2e-5),
        ("onnxruntime", "fp16", 2e-3),
        ("tensorrt", "fp16", 2e-3),
    ],
)
def test_cached_greedy_decoding_matches_the_goldens(exported, request, backend, precision, tolerance):
    """The goldens' input is not whole grey levels, so the encoder's graph is compared with PyTorch instead."""
    network, model, golden = exported
    if backend == "tensorrt":
        request.getfixturevalue("stand_in")
        small = {480: (96, 128), 3600: (192, 192)}  # profiles for the goldens' small picture
        shrink = lambda shape: [small.get(size, (size, size))[axis > 1] for axis, size in enumerate(shape)]  # noqa: E731
        model = replace(
            model,
            shapes={g: {n: list(map(shrink, s)) for n, s in inputs.items()} for g, inputs in model.shapes.items()},
        )
    with torch.no_grad():
        pairs = [layer.cross.project(network.encode(fake_input(96, 128))[0]) for layer in network.layers]
        parts = [part.contiguous().numpy() for keys, values in pairs for part in (keys.transpose(2, 3), values)]
        pixels = np.uint8((fake_input(96, 128).permute(0, 2, 3, 1).numpy() + 1) * 127.5)
        wanted = tablemaster.Encoder(network)(torch.tensor(pixels))[1].numpy()
    memory, token, tokens, hidden = (
        dict(zip(tablemaster.MEMORY, parts, strict=True)),
        PUBLISHED_TOKENS.index("<SOS>"),
        [],
        [],
    )
    with SessionPool(
        with_precision(model, precision), choose_backend("onnx", backend, 1), tuple(model.graphs)
    ).acquire() as sessions:
        assert np.abs(np.asarray(sessions.run("encoder", pixels=pixels)["value0"]) - wanted).max() < 100 * tolerance
        for place in range(24):
            outputs = sessions.run(
                "step", tokens=np.int32([[[token, 0, 0, place]]]), **{name: memory[name] for name in STEP_MEMORY}
            )
            tokens.append(token := int(np.argmax(np.asarray(outputs["chances"]))))
            hidden.append(np.array(outputs["hidden"]))
        feed = {
            "hidden": np.hstack(hidden),
            "places": np.arange(24, dtype=np.int32),
            **{name: memory[name] for name in BOX_MEMORY},
        }
        assert np.asarray(sessions.run("boxes", **feed)["boxes"])[0] == pytest.approx(
            golden["greedy_boxes"], abs=tolerance
        )
    assert tokens == golden["greedy_tokens"].tolist()


def test_meaningless_weights_still_obey_the_grammar(exported, tmp_path):
    exported[1].save(tmp_path / "published.edgetab")
    session = edgetab.DecoderSession(edgetab.Recognizer(tmp_path / "published.edgetab"), SAMPLE)
    assert session.step().text in ("<thead>", "<tbody>")
    assert session.step().text == "<tr>"


def test_a_custom_dictionary(checkpoints, tmp_path):
    path, dictionary = checkpoints["mmocr"][0], tmp_path / "tokens.txt"
    tokens = PUBLISHED_TOKENS[:-4][::-1]
    dictionary.write_text("\n".join(tokens) + "\n", "utf-8-sig", newline="\r\n")
    assert import_tablemaster(path, dictionary).config.tokens[:-4] == tokens
    dictionary.write_text("\n".join(tokens[1:]))
    with pytest.raises(edgetab.EdgetabError, match="has 39 tokens, but the dictionary has 38"):
        import_tablemaster(path, dictionary)


@pytest.mark.parametrize("suffix", [".pdparams", ".pth"])
def test_a_checkpoint_cannot_run_code(tmp_path, suffix):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (path := tmp_path / f"model{suffix}").write_bytes(pickle.dumps({"weight": Trap()}, 2))
    with pytest.raises(edgetab.EdgetabError, match="weights alone"):
        import_tablemaster(path)
    assert not (tmp_path / "ran").exists()


def test_another_network_is_refused(tmp_path):
    (path := tmp_path / "slanet.pdparams").write_bytes(
        pickle.dumps({"backbone.conv1.weight": np.zeros((16, 3, 3, 3))}, 4)
    )
    with pytest.raises(edgetab.EdgetabError, match="not the published TableMASTER"):
        import_tablemaster(path)
