import csv
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from edgetab.io.images import SAMPLE
from tests.helpers import ROOT, ROWS, SAMPLE_ROWS, pdf

NO_CONSOLE = "import sys\nsys.stdout = sys.stderr = None\n"


def test_the_wheel_holds_the_runtime_and_its_models_alone(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT],
        check=True,
        capture_output=True,
    )
    assert (built := next(tmp_path.glob("*.whl"))).stat().st_size < 35e6
    with zipfile.ZipFile(built) as wheel:
        wheel.extractall(site := tmp_path / "site")
    assert sorted(path.name.partition("-")[0] for path in site.iterdir()) == ["edgetab", "edgetab"]
    assert (site / "edgetab" / "py.typed").exists()
    needs = [
        line
        for line in next(site.glob("*/METADATA")).read_text("utf-8").splitlines()
        if line.startswith("Requires-Dist")
    ]
    assert all("extra ==" in line for line in needs if "torch" in line)
    assert all("headless" in line for line in needs if "opencv" in line)
    command = [sys.executable, "-m", "edgetab", "--demo", "--model", "tablemaster"]
    assert "Label printers" in subprocess.check_output(command, cwd=site, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="isolates the app with Linux namespaces")
@pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
def test_a_frozen_app_runs_alone(tmp_path, backend):
    """With no Python on its path, no console, no network, and an install and home folder that it cannot write."""
    (hook := tmp_path / "no_console.py").write_text(NO_CONSOLE)
    freeze = [
        sys.executable,
        "-m",
        "PyInstaller",
        "--name=app",
        f"--runtime-hook={hook}",
        f"--paths={ROOT}",
        ROOT / "examples" / "frozen_app.py",
    ]
    environment = os.environ | {"EDGETAB_FREEZE_BACKENDS": backend, "PYINSTALLER_CONFIG_DIR": str(tmp_path / "config")}
    subprocess.run(freeze, cwd=tmp_path, env=environment, check=True, capture_output=True)
    app, home = tmp_path / "dist" / "app", tmp_path / "dist" / "home"
    home.mkdir()
    assert not list(app.glob(f"_internal/{'openvino' if backend == 'onnxruntime' else 'onnxruntime'}"))
    assert not (app / "_internal" / "torch").exists()
    notices = {path.name for path in app.rglob("*")}
    assert {"NOTICE", "LICENSE-3RD-PARTY.txt", "LICENSE_GEOS"} <= notices
    (tmp_path / "report.pdf").write_bytes(pdf([[4, ROWS, 9]]))
    jail = [shutil.which("unshare") or "unshare", "--map-root-user", "--net", "--mount", "sh", "-c"]
    script = f'{shutil.which("mount")} --bind -o ro "$0" "$0" && PATH= exec "$@"'
    if subprocess.run([*jail, script, app.parent, "/bin/true"], capture_output=True).returncode:
        pytest.skip("it froze, but this machine allows no namespaces to run it in")
    for source, rows in ((SAMPLE, SAMPLE_ROWS), (tmp_path / "report.pdf", ROWS)):
        subprocess.run(
            [*jail, script, app.parent, app / "app", source, out := tmp_path / "out.csv"],
            env={"HOME": str(home), "PATH": "/bin"},
            check=True,
        )
        assert list(csv.reader(out.read_text("utf-8-sig").splitlines())) == rows
