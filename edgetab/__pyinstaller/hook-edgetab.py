"""What a frozen app needs of edgetab: its models, a runtime and their notices. See docs/embedding.md."""

import os
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

from edgetab.runtime import default_backend

_backends = (os.environ.get("EDGETAB_FREEZE_BACKENDS") or default_backend()).split(",")
_left_out = [name for name in os.environ.get("EDGETAB_FREEZE_WITHOUT", "").split(",") if name]

datas = collect_data_files("edgetab", excludes=[f"**/{name}.edgetab" for name in _left_out])
# Each package's licences lie in its metadata, but for ONNX Runtime's. OpenCV's cover FFmpeg, and Shapely's GEOS.
datas += copy_metadata("edgetab", recursive=True)
if "onnxruntime" in _backends:
    datas += collect_data_files("onnxruntime", includes=["LICENSE", "ThirdPartyNotices.txt"])
hiddenimports = [f"edgetab.runtime.{name}" for name in _backends]
binaries = []
# These are imported only on paths that an app does not take. One that does take them imports the package itself.
excludedimports = ["pandas", "numba", *(["onnx"] * ("tensorrt" not in _backends))]
if "tensorrt" in _backends:
    # edgetab imports TensorRT by name, TensorRT finds its libraries by a search, and cuda-bindings is compiled.
    _editions = [name for name in ("tensorrt", "tensorrt_rtx") if find_spec(name)]
    hiddenimports += ["edgetab.runtime.tensorrt.backend", *_editions, *collect_submodules("cuda.bindings")]
    hiddenimports += collect_submodules("cuda.pathfinder")
    for _edition in _editions:
        binaries += collect_dynamic_libs(f"{_edition}_libs", search_patterns=["*.dll", "*.so", "*.so.*"])
    _owners = metadata.packages_distributions()
    for _wheel in {name for module in (*_editions, "cuda", "onnx", "platformdirs") for name in _owners.get(module, [])}:
        datas += copy_metadata(_wheel)
if "openvino" in _backends:
    datas += copy_metadata("openvino")
    # OpenVINO loads its plugins by name. Those for other devices and model formats are most of its size.
    _needed = ("intel_cpu_plugin", "arm_cpu_plugin", "onnx_frontend", "ir_frontend", "tbb", "hwloc")
    _libraries = collect_dynamic_libs("openvino", search_patterns=["*.dll", "*.dylib", "*.so", "*.so.*"])
    binaries += [library for library in _libraries if any(part in Path(library[0]).name for part in _needed)]
