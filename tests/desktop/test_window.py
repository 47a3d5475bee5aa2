import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run, for a screen")
def test_the_desktop_app_in_a_real_window(tmp_path):
    """In a process of its own, since Qt cannot be unloaded and dies with its screen."""
    scenarios = Path(__file__).with_name("scenarios.py")
    command = ["xvfb-run", "-a", sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path / 'runs'}", scenarios]
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "QT_QPA_PLATFORMTHEME": "", "XDG_CONFIG_HOME": str(tmp_path)}
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=240)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-2000:]


def test_the_command_starts_from_any_folder(tmp_path):
    command = [sys.executable, ROOT / "examples" / "desktop_app.py", "--help"]
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    assert "--camera" in subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
