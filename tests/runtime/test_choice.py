"""edgetab with one CPU runtime, as on Python 3.15, or with none."""

import importlib
import platform
import re
import runpy
import shutil
import sys
import tomllib

import onnx
import pytest

import edgetab
from calibration import quantise
from edgetab import EdgetabError, runtime
from edgetab.cli import main
from edgetab.io.images import SAMPLE
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.onnx_metadata import read_metadata
from export import build_openvino
from tests.helpers import ROOT, ROWS, SAMPLE_ROWS, Sheet


@pytest.fixture
def uninstall(monkeypatch):
    def hide(name):
        for module in [name, *(module for module in sys.modules if module.startswith(f"{name}."))]:
            monkeypatch.setitem(sys.modules, module, None)
        monkeypatch.delitem(sys.modules, f"edgetab.runtime.{name}", raising=False)

    return hide


@pytest.fixture(scope="module")
def bare_reader():
    """The bundled PP-OCR graph, with its dictionary in its metadata."""
    model = ModelFile.open("ppocr")
    proto = onnx.load_from_string(model.graphs["read"]["onnx"])
    onnx.helper.set_model_props(proto, {"character": "\n".join(model.settings["alphabet"][1:-1]), "empty": ""})
    return proto


def frozen_backends():
    return runpy.run_path(ROOT / "edgetab" / "__pyinstaller" / "hook-edgetab.py")["hiddenimports"]


def test_the_best_installed_runtime_is_the_default(uninstall, monkeypatch, capsys):
    monkeypatch.delenv("EDGETAB_FREEZE_BACKENDS", raising=False)
    assert edgetab.Recognizer(threads=1).backend == "onnxruntime"
    assert frozen_backends() == ["edgetab.runtime.onnxruntime"]
    uninstall("onnxruntime")
    assert edgetab.Recognizer(threads=1).backend == "openvino"
    assert frozen_backends() == ["edgetab.runtime.openvino"]
    assert main(["--demo", "--threads", "1"]) == 0
    assert "| Label printers | 75 " in capsys.readouterr().out
    with pytest.raises(EdgetabError, match=r"pip install onnxruntime\. .* use the openvino back end"):
        edgetab.Recognizer(backend="onnxruntime")
    uninstall("openvino")
    with pytest.raises(EdgetabError, match="Neither ONNX Runtime nor OpenVINO"):
        edgetab.Recognizer()


@pytest.mark.parametrize(("system", "advice"), [("win32", r"Visual C\+\+"), ("linux", "Reinstall")])
def test_a_runtime_that_fails_to_load_is_not_called_missing(monkeypatch, system, advice):
    def fail(name):
        raise ImportError("DLL load failed")

    with monkeypatch.context() as patch, pytest.raises(EdgetabError, match=f"DLL load failed.*{advice}"):
        patch.setattr(importlib, "import_module", fail)
        patch.setattr(sys, "platform", system)
        runtime.choose_backend("onnx")


def test_every_advised_extra_exists(uninstall):
    text = "".join(path.read_text("utf-8") for path in [*ROOT.glob("edgetab/**/*.py"), *ROOT.glob("docs/*.md")])
    for name in ("onnxruntime", "openvino"):
        uninstall(name)
        with pytest.raises(EdgetabError) as caught:
            runtime.choose_backend("onnx", name)
        text += str(caught.value)
    advised = set(re.findall(r'(?:needs_extra\("|"\.\[)([\w-]+)', text))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert {"openvino", "pandas"} <= advised <= project["optional-dependencies"].keys()


def test_a_named_recogniser_needs_no_onnx_runtime(uninstall, bare_reader, tmp_path):
    onnx.save(bare_reader, path := tmp_path / "reader.onnx")
    uninstall("onnxruntime")
    uninstall("onnx")
    assert edgetab.Recognizer(ocr_model=path, threads=1).run(Sheet().image).to_rows() == ROWS


def test_metadata_is_read_as_onnx_writes_it(bare_reader):
    data = bare_reader.SerializeToString()
    assert read_metadata(data) == {entry.key: entry.value for entry in bare_reader.metadata_props}
    for other in (b"", b"not a model", b"\xff" * 20, data[:1], data[:1000], data[:-1], SAMPLE.read_bytes()):
        with pytest.raises(ValueError, match=r"^it "):
            read_metadata(other)


def test_int8_and_openvino_ir_need_no_onnx_runtime(uninstall, tmp_path, monkeypatch):
    uninstall("onnxruntime")
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, tmp_path)
    quantise.main(["fasttab", "--calibration", "."])
    build_openvino.main(["fasttab-int8.edgetab"])
    assert edgetab.Recognizer("fasttab-int8-openvino.edgetab", threads=1).run(SAMPLE).to_rows() == SAMPLE_ROWS


@pytest.mark.parametrize("machine", ["aarch64", "arm64"])
def test_openvino_avoids_its_faulty_kernels_on_arm(monkeypatch, machine):
    """The faults themselves show only on Arm. This checks that OpenVINO is given the settings, and takes them."""
    import openvino

    configs, compile_model = [], openvino.Core.compile_model

    def spy(core, network, device, config):
        configs.append((config["CPU_RUNTIME_CACHE_CAPACITY"], config["LP_TRANSFORMS_MODE"]))
        return compile_model(core, network, device, config)

    monkeypatch.setattr(openvino.Core, "compile_model", spy)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    assert edgetab.Recognizer(backend="openvino", threads=1).run(SAMPLE).to_rows() == SAMPLE_ROWS
    assert set(configs) == {(0, False)}
