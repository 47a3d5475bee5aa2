import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil
import pytest

from edgetab.io.images import SAMPLE
from tests.helpers import ROOT, SAMPLE_ROWS


def busy_readers(driver):
    for child in driver.children(recursive=True):
        with suppress(psutil.Error):
            if "ReadTables" in "".join(child.cmdline()[:1]) and any(
                "onnxruntime" in m.path for m in child.memory_maps()
            ):
                yield child


@pytest.mark.skipif(sys.platform != "linux", reason="finds the worker by its memory maps")
def test_the_ray_example_survives_a_killed_worker(tmp_path):
    """Ray probes the clouds' metadata addresses as it starts, so its cluster gets a network with nothing else on it."""
    import pyarrow.parquet

    alone = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*alone, "true"], capture_output=True).returncode:
        pytest.skip("needs unshare and ip, and leave to make a network namespace")
    (archive := tmp_path / "archive").mkdir()
    for n in range(80):
        shutil.copy(SAMPLE, archive / f"{n}.png")
    (archive / "broken.png").write_bytes(b"nothing")
    command = [
        sys.executable,
        ROOT / "examples" / "ray_archive.py",
        archive,
        out := tmp_path / "out",
        "--workers",
        "2",
        "--local",
    ]
    with tempfile.TemporaryDirectory() as short_path:  # Ray's socket paths must be short
        driver = psutil.Popen([*alone, *command], env=os.environ | {"RAY_TMPDIR": short_path})
        try:
            while not (victims := list(busy_readers(driver))):
                assert driver.poll() is None
                time.sleep(0.05)
            victims[0].kill()
            assert driver.wait(240) == 0
        finally:
            with suppress(psutil.Error):
                for process in (*driver.children(recursive=True), driver):
                    process.kill()
    rows = pyarrow.parquet.read_table(out).to_pylist()
    assert len(rows) == len({row["path"] for row in rows}) == 81
    assert [json.loads(row["tables"]) for row in rows if not row["error"]] == [[SAMPLE_ROWS]] * 80
