import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


def test_the_widget_in_a_real_napari(tmp_path):
    if not all(map(importlib.util.find_spec, ["napari", "bioio"])) or not shutil.which("xvfb-run"):
        pytest.skip("it needs napari, BioIO and Xvfb")
    # The build folder's package is not installed, so napari learns of its plug-in from this.
    project = pytest.importorskip("tomllib").loads(
        (HERE.parents[1] / "pyproject.toml").read_text()
    )["project"]
    (about := tmp_path / "fourcorner-0.dist-info").mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: fourcorner\nVersion: 0\n")
    manifest = project["entry-points"]["napari.manifest"]["fourcorner"]
    (about / "entry_points.txt").write_text(f"[napari.manifest]\nfourcorner = {manifest}\n")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    own = {"PYTHONPATH": path, "HOME": str(tmp_path), "QT_QPA_PLATFORM": "xcb"}
    command = ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24", sys.executable, "-B"]
    command += [HERE / "napari_trial.py", tmp_path / "window.png"]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | own, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
