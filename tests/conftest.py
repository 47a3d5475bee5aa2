import os
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import pytest
from hypothesis import settings

import edgetab
from edgetab.io.images import SAMPLE, load_image
from edgetab.runtime.tensorrt.cuda import open_driver
from edgetab.runtime.tensorrt.library import load_library
from edgetab.tools.labels import read_labels
from tests.runtime.tensorrt import stand_in as fake

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
cv2.setNumThreads(1)


@pytest.fixture(scope="session")
def recognizer():
    return edgetab.Recognizer(threads=1)


@pytest.fixture(scope="session")
def tablemaster():
    return edgetab.Recognizer("tablemaster", threads=1)


@pytest.fixture
def sample():
    return load_image(SAMPLE).copy()


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("EDGETAB_DATA", Path(__file__).parents[2] / "shared"))
    if not (folder / "tables").is_dir():
        pytest.skip("needs the public test data, which is not in the repository; set EDGETAB_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def real_tables(shared):
    return [label for name in ("pubtabnet", "scitsr") for label in read_labels(shared / "tables" / name)[::6]]


@pytest.fixture
def fresh_gpu_modules(monkeypatch, tmp_path):
    """Forget which TensorRT and CUDA were found, before and after the test."""
    monkeypatch.setenv("EDGETAB_CACHE", str(tmp_path / "cache"))
    for step in ("before", "after"):
        load_library.cache_clear()
        open_driver.cache_clear()
        if step == "before":
            yield


@pytest.fixture
def stand_in(request, monkeypatch, fresh_gpu_modules):
    """Puts the stand-in in place of TensorRT 11 with cuda-bindings or, as a parameter, TensorRT 10 with pycuda."""
    device, uses_pycuda = fake.Device(), getattr(request, "param", None) == "pycuda"
    modules = {
        "tensorrt": fake.tensorrt(device, "10.16.1" if uses_pycuda else "11.4.0"),
        "pycuda": SimpleNamespace(driver=fake.pycuda(device), __spec__="found") if uses_pycuda else None,
        "cuda.bindings": SimpleNamespace(driver=fake.cuda_bindings(device)),
    }
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, name, module)
    return device


@pytest.fixture(autouse=True)
def exact_floats():
    """Training flushes subnormal numbers to zero, which Hypothesis refuses to run under."""
    yield
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)
