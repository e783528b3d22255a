import os
import shutil
import subprocess

import numpy as np
import pytest
from folders import Folder
from scipy import ndimage

import fourcorner as fc


@pytest.fixture(scope="session")
def gpu():
    reason = fc.Processor().fallback_reason
    if reason and os.environ.get("FOURCORNER_REQUIRE_GPU"):
        pytest.fail(reason)
    if reason:
        pytest.skip(reason)


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture(scope="session")
def photo():
    """Overlapping boxes of colour, which have corners and no symmetry. It is RGB."""
    random = np.random.default_rng(1)
    image = np.full((260, 333, 3), 128.0)
    for _ in range(500):
        y, x, height, width = random.integers(0, (260, 333, 40, 40))
        image[y : y + height, x : x + width] = random.uniform(30, 220, 3)
    image = ndimage.gaussian_filter(image, (0.8, 0.8, 0)).round().astype(np.uint8)
    image.flags.writeable = False
    return image


@pytest.fixture(scope="session")
def grey(photo):
    return photo[..., 1]


@pytest.fixture(scope="session")
def drift():
    """Where each frame of `stack` was cut from, as (x, y)."""
    return np.array([(20, 20), (23, 18), (17, 25), (26, 27), (21, 14), (15, 22)])


@pytest.fixture(scope="session")
def stack(grey, drift):
    return np.stack([grey[y : y + 200, x : x + 280] for x, y in drift])


@pytest.fixture(scope="session")
def program():
    path = shutil.which("fourcorner")
    if path is None:
        pytest.skip("the program fourcorner is not on the path")
    return path


@pytest.fixture
def batch(program, tmp_path, backend):
    """Runs `fourcorner batch` in the test's folder, and returns the folder of results."""

    def run(*arguments):
        command = [program, "batch", *arguments, "-o", "out", "--backend", backend]
        subprocess.run(command, cwd=tmp_path, check=True)
        return tmp_path / "out"

    return run


@pytest.fixture
def folder(program, backend, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Folder(program, backend)


@pytest.fixture
def cpu_folder(program, tmp_path, monkeypatch):
    """It is for what no back end has a part in."""
    monkeypatch.chdir(tmp_path)
    return Folder(program, "cpu")
