import json
import zipfile
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgetab import EdgetabError, Recognizer
from edgetab.io.images import SAMPLE
from edgetab.runtime import modelfile
from edgetab.runtime.modelfile import BUNDLED, ModelFile
from tests.helpers import ROOT, SAMPLE_ROWS

FIXTURE = ROOT / "tests" / "fixtures" / "format-1.edgetab"


def with_manifest(path, change):
    with zipfile.ZipFile(BUNDLED / "fasttab.edgetab") as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            target.writestr(name, json.dumps(change(json.loads(data))) if name == "manifest.json" else data)
    return path


def with_largest_tile(manifest, shape):
    manifest["shapes"]["grid"]["patches"][2] = shape
    return manifest


def test_a_model_file_of_format_1_still_runs():
    (table,) = Recognizer(detector=FIXTURE, threads=1).extract(SAMPLE)
    assert table.to_rows() == SAMPLE_ROWS


def test_saving_keeps_everything_under_any_name(tmp_path):
    (model := ModelFile.open("quickread")).save(tmp_path / "reader.bin")
    assert ModelFile.open(tmp_path / "reader.bin") == model


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest | {"format": 2}, "Upgrade edgetab"),
        (lambda manifest: manifest | {"runtime": "coreml"}, "Upgrade edgetab"),
        (lambda manifest: manifest | {"settings": {}}, "manifest is damaged"),
        (lambda manifest: manifest | {"settings": {"font_px": 10**400}}, "manifest is damaged"),
        (lambda manifest: manifest | {"settings": {"font_px": 0}}, "manifest is damaged"),
        (
            lambda manifest: manifest | {"settings": {"font_px": 8, "thresholds": {"least_run_logits": 1e9}}},
            "least_run_logits",
        ),
        (lambda manifest: manifest | {"shapes": None}, "lacks shapes"),
        *(
            (lambda manifest, last=last: with_largest_tile(manifest, last), "manifest is damaged")
            for last in (
                [1, 0, 512, 16],
                [1, 4, 4, 16],
                [1, 322, 512, 16],
                [1, 320.5, 512, 16],
                [1, "320", 512, 16],
                [1],
            )
        ),
        (lambda manifest: [], "no format version"),
    ],
)
def test_a_wrong_manifest_is_explained(tmp_path, change, cause):
    with pytest.raises(EdgetabError, match=cause):
        Recognizer(with_manifest(tmp_path / "model.edgetab", change))


@pytest.mark.parametrize(
    ("name", "setting", "kept"), [("tablemaster", "tokens", 9), ("tablemaster", "tokens", 42), ("ppocr", "alphabet", 9)]
)
def test_a_manifest_with_too_few_classes_is_explained(tmp_path, name, setting, kept):
    model, path = ModelFile.open(name), tmp_path / "model.edgetab"
    replace(model, settings=model.settings | {setting: model.settings[setting][:kept]}).save(path)
    with pytest.raises(EdgetabError, match="manifest is damaged"):
        Recognizer(**{"ocr_model" if name == "ppocr" else "model": path}).run(SAMPLE)


@pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
def test_a_damaged_graph_is_explained(tmp_path, backend):
    model = ModelFile.open("fasttab")
    replace(model, graphs=model.graphs | {"grid": {"onnx": b"not a graph"}}).save(path := tmp_path / "model.edgetab")
    with pytest.raises(EdgetabError, match="could not load"):
        Recognizer(path, backend=backend)


@pytest.mark.parametrize(
    "data", [b"", b"ftrt" + bytes(99), FIXTURE.read_bytes()[:50_000]], ids=["empty", "bare plan", "cut"]
)
def test_what_is_no_model_is_explained(tmp_path, data):
    (path := tmp_path / "fasttab.engine").write_bytes(data)
    with pytest.raises(EdgetabError, match="cut short or not an edgetab model"):
        Recognizer(path)


def test_a_file_that_unpacks_too_far_is_refused_unread(monkeypatch):
    monkeypatch.setattr(modelfile, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(EdgetabError, match="unpacks to over"):
        ModelFile.open(FIXTURE)


@given(st.lists(st.tuples(st.integers(0, 600), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_corrupted_file_fails_cleanly_or_opens_whole(tmp_path_factory, changes):
    model = ModelFile("fasttab", "onnx", "fp32", {"font_px": 9}, {}, {"grid": {"onnx": b"graph"}})
    model.save(path := tmp_path_factory.getbasetemp() / "fuzzed.edgetab")
    data = bytearray(path.read_bytes())
    for place, value in changes:
        data[place % len(data)] = value
    path.write_bytes(data)
    with suppress(EdgetabError):
        assert ModelFile.open(path).settings == model.settings
