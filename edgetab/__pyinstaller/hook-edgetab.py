"""What a frozen app needs of edgetab: its models and one runtime. docs/embedding.md explains the variables."""

import os
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

from edgetab.runtime import default_backend

_backends = (os.environ.get("EDGETAB_FREEZE_BACKENDS") or default_backend()).split(",")
_left_out = [name for name in os.environ.get("EDGETAB_FREEZE_WITHOUT", "").split(",") if name]

datas = collect_data_files("edgetab", excludes=[f"**/{name}.edgetab" for name in _left_out])
hiddenimports = [f"edgetab.runtime.{name}" for name in _backends]
binaries = []
# These are imported only on paths that an app does not take. One that does take them imports the package itself.
excludedimports = ["pandas", "numba", *(["onnx"] * ("tensorrt" not in _backends))]
if "openvino" in _backends:
    # OpenVINO loads its plugins by name. Those for other devices and model formats are most of its size.
    _needed = ("intel_cpu_plugin", "arm_cpu_plugin", "onnx_frontend", "ir_frontend", "tbb", "hwloc")
    _libraries = collect_dynamic_libs("openvino", search_patterns=["*.dll", "*.dylib", "*.so", "*.so.*"])
    binaries = [library for library in _libraries if any(part in Path(library[0]).name for part in _needed)]
