import gc
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import edgetab
from edgetab import EdgetabError
from edgetab.cli import main
from edgetab.io.images import SAMPLE
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.tensorrt.building import build_engine
from edgetab.runtime.tensorrt.cuda import open_driver
from edgetab.runtime.tensorrt.library import load_library
from tests.helpers import ROWS, SAMPLE_ROWS, Sheet, python
from tests.runtime.tensorrt.stand_in import tensorrt

both_bindings = pytest.mark.parametrize("stand_in", ["cuda-bindings", "pycuda"], indirect=True)


@pytest.fixture
def real_gpu(fresh_gpu_modules):
    try:
        load_library(), open_driver()
    except EdgetabError as error:
        pytest.skip(str(error))


@pytest.fixture(params=["stand_in", pytest.param("real_gpu", marks=pytest.mark.gpu)])
def any_gpu(request):
    request.getfixturevalue(request.param)


@pytest.fixture
def build(tmp_path, monkeypatch):
    def built(*options):
        monkeypatch.chdir(tmp_path)
        assert main(["build-engine", *options]) == 0
        return next(tmp_path.glob("*.engine"))

    return built


@pytest.mark.parametrize(("model", "precision"), [("fasttab", "fp16"), ("fasttab", "int8"), ("tablemaster", "fp32")])
def test_an_engine_reads_as_the_cpu_does(any_gpu, build, recognizer, model, precision):
    path = build("--model", model, "--precision", precision, *["--max-size", "256", "512"] * (model == "fasttab"))
    (table,) = edgetab.Recognizer(path).extract(SAMPLE)
    assert (path.name, table.to_rows()) == (f"{model}.engine", SAMPLE_ROWS)
    assert table.bbox == pytest.approx(recognizer.run(SAMPLE).bbox, abs=4)


def test_a_picture_past_the_profile_is_read_in_tiles(any_gpu, build):
    rows = ROWS + ROWS[1:] * 8
    assert edgetab.Recognizer(build("--max-size", "256", "512")).run(Sheet(rows).image).to_rows() == rows


def test_load_on_one_thread_and_run_on_others(any_gpu, build):
    recognizer, pictures = edgetab.Recognizer(build("--max-size", "256", "512")), [SAMPLE, Sheet().image] * 6
    with ThreadPoolExecutor(4) as pool:
        assert [table.to_rows() for table in pool.map(recognizer.run, pictures)] == [SAMPLE_ROWS, ROWS] * 6


@pytest.mark.gpu
def test_exiting_without_close_is_clean(real_gpu, build):
    code = "import edgetab, sys, threading as t; t.Thread(target=edgetab.Recognizer(sys.argv[1]).warm_up).start()"
    assert python(code, build()).stderr == ""


@both_bindings
def test_buffers_are_made_once_and_features_stay_on_the_device(stand_in, build):
    recognizer = edgetab.Recognizer(build("--max-size", "256", "512"))
    first = recognizer.run(SAMPLE, text=False)
    allocations, stand_in.downloads = stand_in.allocations, []
    recognizer.run(Sheet(px=16).image, text=False)
    assert all(recognizer.run(SAMPLE, text=False) == first for _ in range(5))
    assert stand_in.allocations == allocations
    assert len(stand_in.downloads) == 6 * 5  # both axes' logits, the lines, the orientation and the grid cells
    assert bool(stand_in.replays) == (sys.modules["pycuda"] is None)
    recognizer.close()
    gc.collect()
    assert (stand_in.memory, stand_in.pinned, stand_in.thread.depth) == ({}, {}, 0)


def test_tablemasters_cache_stays_on_the_device_and_is_reset(stand_in, tablemaster, tmp_path):
    session = edgetab.DecoderSession(edgetab.Recognizer("tablemaster", backend="tensorrt"), speculate=False)
    for picture in (SAMPLE, Sheet().image):
        wanted = edgetab.DecoderSession(tablemaster, picture).finish()
        assert [token.text for token in session.start(picture).finish()] == [token.text for token in wanted]
    assert max(stand_in.downloads) < 4096
    assert stand_in.replays > 50
    built = {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").iterdir()}
    edgetab.Recognizer("tablemaster", backend="tensorrt")
    assert len(built) == 2
    assert {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").iterdir()} == built


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"library": "TensorRT 10.3.0"}, "built with TensorRT 10.3.0.*this is TensorRT 11.4.0.*Rebuild"),
        ({"gpu": "T4 (7.5)"}, "T4.*Rebuild"),
    ],
)
def test_an_engine_from_elsewhere(stand_in, build, change, cause):
    model = ModelFile.open(path := build())
    replace(model, source={"tensorrt": model.source["tensorrt"] | change}).save(path)
    with pytest.raises(EdgetabError, match=cause):
        edgetab.Recognizer(path)


def test_a_plan_loads_only_from_a_file_named_as_one(stand_in, build):
    disguised = (path := build()).rename(path.with_suffix(".edgetab"))
    with pytest.raises(EdgetabError, match="native code"):
        edgetab.Recognizer(disguised)
    with pytest.raises(SystemExit):
        build("-o", "model.edgetab")


def test_a_cuda_graph_survives_other_shapes(stand_in, build):
    recognizer, pictures = edgetab.Recognizer(build("--max-size", "256", "512")), [SAMPLE, Sheet().image]
    tables = [recognizer.run(picture, text=False) for picture in pictures * 5]
    assert stand_in.replays >= 4
    assert tables == tables[:2] * 5


def test_a_damaged_plan_and_no_silent_fallback(stand_in, build):
    model = ModelFile.open(path := build())
    with pytest.raises(EdgetabError, match="built for tensorrt"):
        edgetab.Recognizer(path, backend="onnxruntime")
    replace(model, graphs={name: {"plan": files["plan"][:999]} for name, files in model.graphs.items()}).save(path)
    with pytest.raises(EdgetabError, match=r"Serialization assertion failed\. Rebuild"):
        edgetab.Recognizer(path)


@both_bindings
def test_out_of_device_memory_passes(stand_in, build):
    recognizer = edgetab.Recognizer(build("--max-size", "256", "512"))
    stand_in.capacity = 200_000
    with pytest.raises(EdgetabError, match=r"out of memory.*--max-size"):
        recognizer.run(SAMPLE, text=False)
    stand_in.capacity = 2**33
    assert recognizer.run(SAMPLE, text=False).n_rows == 7


@both_bindings
def test_an_old_driver_is_named(stand_in, build):
    path, stand_in.cuda_version = build(), 11080
    open_driver.cache_clear()
    for attempt in (lambda: edgetab.Recognizer(path), lambda: build_engine(ModelFile.open("fasttab"))):
        with pytest.raises(EdgetabError, match=r"driver is too old: it runs CUDA 11.*Install driver"):
            attempt()


def test_tensorrt_rtx_compiles_its_kernels_once(stand_in, build, monkeypatch):
    stand_in.is_rtx = True
    monkeypatch.setenv("EDGETAB_TENSORRT", "tensorrt_rtx")
    monkeypatch.setitem(sys.modules, "tensorrt_rtx", tensorrt(stand_in, "1.7.1", is_rtx=True))
    path = build("--max-size", "256", "512")
    for _ in range(2):
        with edgetab.Recognizer(path) as recognizer:
            assert recognizer.run(SAMPLE, text=False).n_rows == 7
        gc.collect()
        assert stand_in.compilations == 2  # the grid net's and the span net's


def test_no_driver_and_no_tensorrt(stand_in, monkeypatch):
    def refuse(flags):
        raise RuntimeError("libcuda.so.1 is missing")

    monkeypatch.setattr(sys.modules["cuda.bindings"].driver, "cuInit", refuse)
    with pytest.raises(EdgetabError, match=r"no NVIDIA GPU.*nvidia-smi"):
        edgetab.Recognizer(backend="tensorrt")
    load_library.cache_clear()
    for name in ("tensorrt", "tensorrt_rtx"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(EdgetabError, match=r"not installed.*pip install"):
        edgetab.Recognizer(backend="tensorrt")
