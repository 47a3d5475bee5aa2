import os
import platform
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch
from safetensors.torch import load_file, save_file

import edgetab
from calibration import quantise as quantise_script
from calibration.rendered import rendered_examples
from edgetab import EdgetabError
from edgetab.io.images import SAMPLE, load_image
from edgetab.networks.registry import job_of
from edgetab.runtime import choose_backend
from edgetab.runtime.modelfile import BUNDLED, ModelFile
from edgetab.runtime.precision import with_precision
from edgetab.tools.calibration import quantise
from edgetab.tools.calibration.runs import Example, record_feeds
from edgetab.tools.to_openvino import to_openvino
from export import build_openvino, to_onnx, tracing
from export.build_bundled import NAMES
from tests.helpers import ROOT, ROWS, SAMPLE_ROWS, Sheet, pdf, python
from training import checkpoint


def test_from_checkpoint_to_int8_to_openvino(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (pictures := tmp_path / "my pictures").mkdir()
    shutil.copy(SAMPLE, pictures)
    for px in (11, 16, 30):
        Sheet(px=px, rules=px > 20).image.save(pictures / f"{px}.jpg")
    to_onnx.main([])
    quantise_script.main(["fasttab.edgetab", "--calibration", str(pictures)])
    build_openvino.main(["fasttab-int8.edgetab"])
    stages = {
        "fasttab": ("onnx", "fp32"),
        "fasttab-int8": ("onnx", "int8"),
        "fasttab-int8-openvino": ("openvino", "int8"),
    }
    for name, stage in stages.items():
        model = ModelFile.open(path := tmp_path / f"{name}.edgetab")
        assert (model.runtime, model.precision) == stage
        assert edgetab.Recognizer(path, threads=1).run(SAMPLE).to_rows() == SAMPLE_ROWS
        assert str(ROOT).encode() not in path.read_bytes()


def test_a_checkpoint_that_never_learnt_a_tables_ends_gets_tight_crops(tmp_path):
    weights = load_file(checkpoint.BUNDLED / "fasttab.safetensors")
    save_file({name: value for name, value in weights.items() if "outside" not in name}, tmp_path / "old.safetensors")
    (model := to_onnx.to_onnx(tmp_path / "old.safetensors")).save(tmp_path / "old.edgetab")
    assert "margin_ems" in ModelFile.open("fasttab").settings and "margin_ems" not in model.settings
    (table,) = edgetab.Recognizer(tmp_path / "old.edgetab", threads=1).extract(pdf([[6, ROWS, 20]]))
    assert table.to_rows() == ROWS


@pytest.mark.parametrize("name", NAMES)
def test_each_bundled_model_comes_from_its_checkpoint(name):
    source = (model := ModelFile.open(job_of(name))).source
    assert source["sha256"] == tracing.provenance(checkpoint.BUNDLED / f"{name}.safetensors")["sha256"]
    assert source["int8"]["points_lost"] <= quantise.TARGETS[model.family][1]


@pytest.mark.parametrize("name", NAMES)
def test_both_runtimes_agree_on_each_int8_graph(name):
    graphs = quantise.TARGETS[(model := ModelFile.open(job_of(name))).family][0]
    for graph, feeds in record_feeds(model, [Example(load_image(SAMPLE))], graphs).items():
        wanted, found = (
            choose_backend("onnx", backend, 1).load(model, graph).session().run(feeds[0])
            for backend in ("onnxruntime", "openvino")
        )
        for output in wanted.keys() - {"classes"}:
            assert np.abs(found[output] - wanted[output]).mean() < 0.1 * np.abs(wanted[output]).mean(), output


def test_tablemaster_keeps_its_state_as_openvino_ir(tmp_path):
    to_openvino(ModelFile.open("tablemaster")).save(path := tmp_path / "model.edgetab")
    recognizer = edgetab.Recognizer(path, threads=1)
    assert [recognizer.run(picture).to_rows() for picture in (SAMPLE, Sheet().image)] == [SAMPLE_ROWS, ROWS]


@pytest.mark.parametrize("labelled", [True, False])
def test_quantisation_that_costs_accuracy_is_refused(monkeypatch, labelled):
    real, blank = quantise.quantise_graph, [{"patches": np.ones((1, 8, 8, 16), np.uint8)}]
    monkeypatch.setattr(
        quantise, "quantise_graph", lambda graph, feeds: real(graph, blank if "patches" in feeds[0] else feeds)
    )
    examples = [example if labelled else Example(example.pixels) for example in rendered_examples("fasttab", 8)]
    with pytest.raises(EdgetabError, match=r"INT8 costs .* over the limit of 0\.2"):
        quantise.quantise(ModelFile.open("fasttab"), examples)


def test_an_export_that_is_only_right_at_its_traced_size_is_refused():
    class Sized(torch.nn.Module):
        def forward(self, x):
            return x * (2 if torch.compiler.is_exporting() else x.shape[0])

    graphs = {"g": tracing.trace(Sized(), {"x": torch.ones(2)}, ["y"], {"x": {0: torch.export.Dim("n")}})}
    with pytest.raises(EdgetabError, match="is off by"):
        tracing.check(ModelFile("test", "onnx", "fp32", {}, {}, graphs), "g", Sized(), ["y"], [{"x": torch.ones(5)}])


@pytest.mark.parametrize("model", ["fasttab", "tablemaster"])
@pytest.mark.parametrize("precision", ["fp16", "int8"])
def test_the_graphs_for_tensorrt_are_sound_on_the_cpu(tmp_path, model, precision):
    (typed := with_precision(ModelFile.open(model), precision)).save(path := tmp_path / "model.edgetab")
    assert edgetab.Recognizer(path, threads=1).run(SAMPLE).to_rows() == SAMPLE_ROWS
    for files in typed.graphs.values():
        onnx.checker.check_model(proto := onnx.load_from_string(files["onnx"]), full_check=True)
        sensitive = [
            node
            for node in proto.graph.node
            if node.op_type in ("LayerNormalization", "ReduceSum", "CumSum", "Softmax")
        ]
        assert not any(name.endswith(".fp16") for node in sensitive for name in node.input)


@pytest.mark.parametrize("path", sorted(BUNDLED.glob("*.edgetab")), ids=lambda path: path.stem)
def test_int8_weights_cannot_overflow_without_vnni(path):
    """AVX2 adds two products of an unsigned and a signed byte in 16 bits."""
    graphs = [onnx.load_from_string(files["onnx"]).graph for files in ModelFile.open(path).graphs.values()]
    largest = [0]
    for graph in graphs:
        tensors = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
        for weights, scale, _ in (
            node.input for node in graph.node if node.op_type == "QuantizeLinear" and node.input[0] in tensors
        ):
            largest.append(np.round(np.abs(tensors[weights].T / tensors[scale])).max())
    assert 2 * 255 * max(largest) < 2**15
    assert (max(largest) > 0) == (path.stem != "ppocr")


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="caps an x86 instruction set")
def test_int8_with_the_instruction_set_capped_at_avx2():
    """Without text, since OpenVINO's FP32 kernels crash under this cap. The emulated CPU below covers text."""
    code = "import edgetab, sys\nfor model in ('fasttab', 'tablemaster'):\n"
    code += " print(edgetab.Recognizer(model, backend='openvino', threads=1).run(sys.argv[1], text=False).to_html())"
    capped = python(code, SAMPLE, env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}).stdout
    assert capped == python(code, SAMPLE).stdout
    assert capped.count("<tr>") == 2 * len(SAMPLE_ROWS)


@pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
def test_int8_on_an_emulated_cpu_without_vnni(backend):
    """ONNX Runtime has no switch that caps its instruction set."""
    if platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"):
        pytest.skip("needs qemu-x86_64")
    code = f"import edgetab; print(edgetab.Recognizer(backend={backend!r}, threads=1).run({str(SAMPLE)!r}).to_rows())"
    command = ["qemu-x86_64", "-cpu", "Haswell", sys.executable, "-c", code]
    assert subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip() == str(SAMPLE_ROWS)


def test_only_onnx_models_convert():
    with pytest.raises(EdgetabError, match="Start from an FP32 or INT8 ONNX"):
        with_precision(replace(ModelFile.open("fasttab"), runtime="openvino"), "fp16")
