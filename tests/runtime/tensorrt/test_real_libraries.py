"""What NVIDIA's own libraries can confirm with no GPU: that our graphs build, and that our calls exist."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from edgetab.runtime.modelfile import BUNDLED, ModelFile
from edgetab.runtime.tensorrt import building
from edgetab.runtime.tensorrt.building import build_engine
from tests.helpers import ROOT, python

SOURCE = "".join(path.read_text() for path in (ROOT / "edgetab/runtime/tensorrt").glob("*.py"))
# Each method that we call, and the arguments that we pass by position.
CALLS = {
    "Builder.create_network": ["flags"],
    "Builder.create_builder_config": [],
    "Builder.create_optimization_profile": [],
    "Builder.build_serialized_network": ["network", "config"],
    "OnnxParser.parse": ["model"],
    "OnnxParser.get_error": ["index"],
    "ParserError.desc": [],
    "IBuilderConfig.clear_flag": ["flag"],
    "IBuilderConfig.add_optimization_profile": ["profile"],
    "IOptimizationProfile.set_shape": ["input", "min", "opt", "max"],
    "Runtime.deserialize_cuda_engine": ["serialized_engine"],
    "ICudaEngine.get_tensor_name": ["index"],
    "ICudaEngine.get_tensor_mode": ["name"],
    "ICudaEngine.get_tensor_dtype": ["name"],
    "ICudaEngine.create_execution_context": [],
    "IExecutionContext.set_device_memory": ["memory", "size"],
    "IExecutionContext.set_input_shape": ["name", "shape"],
    "IExecutionContext.get_tensor_shape": ["name"],
    "IExecutionContext.set_tensor_address": ["name", "memory"],
    "IExecutionContext.execute_async_v3": ["stream_handle"],
}
NAMES = [
    "OnnxParser.num_errors",
    "ICudaEngine.num_io_tensors",
    "ICudaEngine.device_memory_size_v2",
    "IBuilderConfig.hardware_compatibility_level",
    *re.findall(r"\b(?:trt|api)\.([A-Z][\w.]+)", SOURCE),
]
RTX_ONLY = [
    "CudaGraphStrategy.WHOLE_GRAPH_CAPTURE",
    "ICudaEngine.create_runtime_config",
    "IRuntimeConfig.cuda_graph_strategy",
    "IRuntimeConfig.create_runtime_cache",
    "IRuntimeConfig.set_runtime_cache",
    "IRuntimeCache.serialize",
    "IRuntimeCache.deserialize",
    "ComputeCapability.SM75",
    "IBuilderConfig.num_compute_capabilities",
    "IBuilderConfig.set_compute_capability",
]
DESCRIBE = """
import functools, importlib, json, sys
api = importlib.import_module(sys.argv[1])
print(json.dumps({name: functools.reduce(getattr, name.split("."), api).__doc__ for name in sys.argv[2:]}))
"""
needs_rtx = pytest.mark.skipif(not importlib.util.find_spec("tensorrt_rtx"), reason="needs tensorrt-rtx-cu13")


def assert_signatures(docs):
    for name, ours in CALLS.items():
        overloads = re.findall(rf"{name.partition('.')[2]}\(self: [\w.]+(.*)\) ->", docs[name])
        parameters = [re.findall(r", (\w+): [^,=]*(=)?", overload) for overload in overloads]
        assert any(
            [n for n, _ in found[: len(ours)]] == ours and all(default for _, default in found[len(ours) :])
            for found in parameters
        ), name


def test_the_list_of_calls_is_complete():
    used = set(re.findall(r"\b(?:builder|parser|config|profile|_runtime|_?engine|context)\.([a-z]\w+)\(", SOURCE))
    assert used - {"push", "save"} <= {name.partition(".")[2] for name in (*CALLS, *RTX_ONLY)}


@needs_rtx
@pytest.mark.parametrize(
    ("name", "precision"),
    [
        (path.stem, p)
        for path in sorted(BUNDLED.glob("*.edgetab"))
        for p in ("fp32", "fp16", "int8")
        if (path.stem, p) != ("ppocr", "int8")
    ],
)
def test_tensorrt_rtx_builds_every_graph(fresh_gpu_modules, monkeypatch, name, precision):
    monkeypatch.setenv("EDGETAB_TENSORRT", "tensorrt_rtx")
    model = ModelFile.open(name)
    engine = build_engine(model, precision)
    assert engine.graphs.keys() == model.graphs.keys()
    assert all(len(files["plan"]) > 100_000 for files in engine.graphs.values())


@needs_rtx
def test_a_turing_gpu_gets_an_engine_of_its_own(fresh_gpu_modules, monkeypatch):
    monkeypatch.setenv("EDGETAB_TENSORRT", "tensorrt_rtx")
    portable = build_engine(model := ModelFile.open("quickread"))
    monkeypatch.setattr(building, "open_driver", lambda: SimpleNamespace(gpu="NVIDIA GeForce RTX 2060 (7.5)"))
    own = build_engine(model)
    assert [engine.source["tensorrt"]["gpu"] for engine in (portable, own)] == ["any RTX GPU", "a Turing GPU (7.5)"]
    assert own.graphs != portable.graphs


@needs_rtx
def test_the_script_needs_no_arguments(tmp_path):
    environment = os.environ | {"EDGETAB_TENSORRT": "tensorrt_rtx"}
    subprocess.run([sys.executable, ROOT / "export" / "build_trt.py"], cwd=tmp_path, env=environment, check=True)
    engine = ModelFile.open(tmp_path / "fasttab.engine")
    assert (engine.family, engine.runtime, engine.precision) == ("fasttab", "tensorrt", "fp16")


@needs_rtx
def test_our_calls_exist_in_tensorrt_rtx():
    assert_signatures(json.loads(python(DESCRIBE, "tensorrt_rtx", *CALLS, *NAMES, *RTX_ONLY).stdout))


def test_our_calls_exist_in_cuda_bindings():
    driver = pytest.importorskip("cuda.bindings.driver")
    names = set(re.findall(r"\.(cu[A-Z]\w+)\(", SOURCE))
    assert len(names) > 20
    assert [name for name in names if not hasattr(driver, name)] == []


def test_our_calls_exist_in_pycuda():
    """It cannot be compiled without the CUDA toolkit, so its source is read."""
    if not (archives := list((ROOT / ".venv-tensorrt").glob("pycuda-*.tar.gz"))):
        pytest.skip("needs the source of pycuda, which .ci/run puts in .venv-tensorrt")
    with tarfile.open(archives[0]) as archive:
        wrappers = [member for member in archive if re.search(r"/src/wrapper/wrap_cudadrv\.cpp$", member.name)]
        wrapper = archive.extractfile(wrappers[0]).read().decode()
    ours = SOURCE.partition("class _PyCuda")[2].partition("class _Bindings")[0]
    names = set(re.findall(r"(?:driver|_cuda|device|_context|Context|memory|base|stream|\])\.([A-Za-z]\w+)", ours))
    assert len(names) > 15
    assert [name for name in names if not re.search(rf"\b{name}\b", wrapper)] == []


def test_our_calls_exist_in_full_tensorrt(tmp_path):
    """The bindings import against empty stand-ins for the libraries, which are far too large to install."""
    folder = ROOT / ".venv-tensorrt" / "11"
    if not folder.is_dir() or not shutil.which("gcc"):
        pytest.skip("needs gcc, and the bindings that .ci/run puts in .venv-tensorrt")
    module = Path(folder, "tensorrt_bindings", "tensorrt.so")
    wanted = re.findall(
        r" U (\w*(?:[Ii]nfer|Nv|[Pp]lugin|Registry|Logger)\w*)$",
        subprocess.check_output(["nm", "-Du", module], text=True),
        re.M,
    )
    stubs = "".join(f"long {name}() {{ return 0; }}\n" for name in wanted if not name.startswith(("Py", "_Py")))
    for library in ("nvinfer", "nvinfer_plugin", "nvonnxparser"):
        subprocess.run(
            ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / f"lib{library}.so.11"],
            input=stubs,
            text=True,
            check=True,
        )
    environment = os.environ | {"LD_LIBRARY_PATH": str(tmp_path), "PYTHONPATH": str(module.parent)}
    names = [name for name in NAMES if name not in RTX_ONLY]
    assert_signatures(json.loads(python(DESCRIBE, "tensorrt", *CALLS, *names, env=environment).stdout))
