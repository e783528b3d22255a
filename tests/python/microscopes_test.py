"""`python -m fourcorner` on makers' files and OME-Zarr, and what `batch` says of those."""

import json
import os
import shlex
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy import ndimage

import fourcorner as fc

bioio = pytest.importorskip("bioio")
zarr = pytest.importorskip("zarr")

COMMAND = [sys.executable, "-B", "-m", "fourcorner"]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data():
    if not (folder := os.environ.get("FOURCORNER_TEST_DATA")):
        pytest.skip("FOURCORNER_TEST_DATA is not set")
    return Path(folder, "microscopy")


@pytest.fixture
def scenes():
    """Two scenes in a.ome.tif, of which the second has colour."""
    random = np.random.default_rng(0)
    pixels = [
        random.integers(0, 999, (2, 3, 4, 40, 50), "u2"),
        random.integers(0, 255, (30, 20, 3), "u1"),
    ]
    with tifffile.TiffWriter("a.ome.tif") as file:
        scale = {
            "PhysicalSizeX": 0.2,
            "PhysicalSizeY": 0.2,
            "PhysicalSizeZ": 0.7,
            "TimeIncrement": 3,
        }
        names = {"Name": 'a <"&é', "Channel": {"Name": ["DAPI", "<GFP>", "x&y"]}}
        file.write(
            pixels[0], photometric="minisblack", metadata={"axes": "TCZYX", **scale, **names}
        )
        file.write(pixels[1], photometric="rgb", metadata={"axes": "YXS", "Name": "overview"})
    return pixels


def run(*arguments, status=0, command=COMMAND):
    done = subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr


def refusal(*arguments, **how):
    before = sorted(os.listdir())
    (line,) = run(*arguments, status=1, **how).splitlines()
    assert sorted(os.listdir()) == before
    return line


def copy_as_tiff(path, name):
    run(path, "-o", name, "-c", "default", "--set", "filters={type: convolve, kernel: [[1]]}")


@pytest.mark.parametrize(
    "name, shapes, voxel",
    [
        ("cd.czi", [(3, 2, 5, 170, 240)], (0.32, 0.0905767)),
        ("cluster.nd2", [(3, 2, 10, 31, 38)], (0.5, 0.167809)),
        ("sweep.lif", [(20, 64, 64), (15, 64, 64), (2, 10, 11, 64, 64)], (0.500203, 0.104814)),
    ],
)
def test_a_makers_file_gives_what_batch_gives_for_its_ome_tiff(
    data, batch, backend, name, shapes, voxel
):
    copy_as_tiff(data / name, "copy.ome.tif")
    if not name.endswith(".lif"):
        np.testing.assert_array_equal(
            tifffile.imread("copy.ome.tif"), bioio.BioImage(data / name).data
        )
    for preset in "align", "denoise", "deconvolve":
        run(data / name, "-o", "b.ome.tif", "-c", preset, "--backend", backend, "--overwrite")
        expected = next(batch("copy.ome.tif", "-c", preset, "--overwrite").glob("filtered/*"))
        with tifffile.TiffFile("b.ome.tif") as own, tifffile.TiffFile(expected) as other:
            assert [each.shape for each in own.series] == shapes
            assert own.series[-1].axes == "TCZYX"
            for found, wanted in zip(own.series, other.series, strict=True):
                wanted = wanted.asarray()
                np.testing.assert_allclose(
                    found.asarray(), wanted, atol=1e-5 * wanted.max(), rtol=0
                )
            images = tifffile.xml2dict(own.ome_metadata)["OME"]["Image"]
        pixels = (images[-1] if len(shapes) > 1 else images)["Pixels"]
        assert (pixels["PhysicalSizeZ"], pixels["PhysicalSizeX"]) == pytest.approx(voxel, 1e-5)


def test_the_optics_and_a_spectral_sweep_are_read(data):
    (zeiss,) = fc.read_scenes(data / "cd.czi")
    assert zeiss["wavelength"].values.tolist() == [568, 517]
    assert [zeiss[key][0] for key in ("microscope", "na", "index")] == ["widefield", 1.2, 1.33]
    sweep = fc.read_scenes(data / "sweep.lif")[2]
    assert sweep["C"].values.tolist()[:2] == ["550 nm", "555 nm"]
    whole = pytest.importorskip("liffile").imread(data / "sweep.lif", 2)
    np.testing.assert_array_equal(sweep, whole)


def test_scenes_names_and_scale_pass_through_zarr_and_back(scenes):
    said = run("a.ome.tif", "-o", "b.ome.zarr", "-c", "blur", "--set", "filters.0.sigma=2")
    assert "100%" in said
    expected = ndimage.gaussian_filter(np.float32(scenes[0]), (0, 0, 0, 2, 2), truncate=6)
    group = zarr.open_group("b.ome.zarr/0")
    assert abs(group["0"][:] - expected).max() < 0.6
    multiscale = group.attrs["ome"]["multiscales"][0]
    assert multiscale["datasets"][0]["coordinateTransformations"][0]["scale"] == pytest.approx(
        [3, 1, 0.7, 0.2, 0.2]
    )
    assert zarr.open_group("b.ome.zarr/1")["0"].shape == (1, 3, 1, 30, 20)
    copy_as_tiff("b.ome.zarr", "c.ome.tif")
    image = bioio.BioImage("c.ome.tif")
    np.testing.assert_array_equal(image.data, group["0"][:])
    assert [each.name for each in image.ome_metadata.images] == ['a <"&é', "overview"]
    assert image.channel_names == ["DAPI", "<GFP>", "x&y"]
    assert image.physical_pixel_sizes == pytest.approx((0.7, 0.2, 0.2))
    copy_as_tiff("a.ome.tif", "d.ome.tif")
    np.testing.assert_array_equal(tifffile.imread("d.ome.tif", series=1), scenes[1])


def test_a_psf_file_keeps_its_scale_and_blocks_find_their_places(batch):
    random = np.random.default_rng(0)
    z, y, x = np.ogrid[-4:5, -8:9, -8:9]
    files = {
        "v": (random.poisson(50, (10, 150, 160)), 0.1),
        "psf": (np.exp(-(z * z + y * y + x * x) / 6), 0.05),
    }
    for name, (pixels, size) in files.items():
        scale = {"PhysicalSizeX": size, "PhysicalSizeY": size, "PhysicalSizeZ": 0.3}
        tifffile.imwrite(f"{name}.ome.tif", np.float32(pixels), metadata={"axes": "ZYX", **scale})
    flags = ["-c", "default", "--set", "filters={type: richardson_lucy, psf: {file: psf.ome.tif}}"]
    expected = tifffile.imread(next(batch("v.ome.tif", *flags).glob("filtered/*")))
    for name in "b.ome.tif", "b.ome.zarr":
        run("v.ome.tif", "-o", name, *flags, "--set", "memory=0.006")
        assert abs(bioio.BioImage(name).data[0, 0] - expected).max() < 0.005 * expected.max()


def test_a_refusal_takes_one_line_and_leaves_nothing(scenes):
    Path("cut.czi").write_bytes(b"ZISRAWFILE" + bytes(900))
    Path("b.dm3").write_bytes(bytes(900))
    Path("cut.ome.tif").write_bytes(Path("a.ome.tif").read_bytes()[:3000])
    os.mkdir("mine.zarr")
    for given, output, words in [
        ("cut.czi", "o.tif", "cut.czi: it is damaged"),
        ("cut.ome.tif", "o.tif", "cut.ome.tif: "),
        ("b.dm3", "o.tif", "pip install bioio-bioformats"),
        ("none.czi", "o.tif", "none.czi: No such file"),
        ("a.ome.tif", "o.png", "must end in .ome.tif or .ome.zarr"),
        ("a.ome.tif", "a.ome.tif", "would change the input"),
        ("a.ome.tif", "mine.zarr", "no OME-Zarr"),
    ]:
        assert words in refusal(given, "-o", output, "-c", "smooth", "--overwrite")
    assert "exists already" in refusal("a.ome.tif", "-o", "cut.ome.tif", "-c", "smooth")
    assert "--set optics.na" in refusal("a.ome.tif", "-o", "o.tif", "-c", "deconvolve")
    assert "change no pixel" in refusal("a.ome.tif", "-o", "o.tif", "-c", "corners")
    bare = "import sys, runpy; sys.modules['xarray'] = None\n"
    bare += "runpy.run_module('fourcorner', run_name='__main__')"
    line = refusal("a.ome.tif", "-o", "o.tif", "-c", "smooth", command=[sys.executable, "-c", bare])
    assert "fourcorner[microscopy]" in line


def test_a_run_that_is_stopped_leaves_the_earlier_output():
    tifffile.imwrite("a.ome.tif", np.ones((40, 200, 200), "u2"), metadata={"axes": "ZYX"})
    Path("b.tif").write_text("earlier")
    lucy = "filters={type: richardson_lucy, iterations: 1000, psf: {shape: gaussian, sigma: 9}}"
    flags = ["a.ome.tif", "-o", "b.tif", "-c", "default", "--set", lucy, "--overwrite"]
    with subprocess.Popen([*COMMAND, *flags, "--backend", "cpu"]) as process:
        while process.poll() is None and not list(Path().glob(".*.part/b.tif")):
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 130
    assert sorted(os.listdir()) == ["a.ome.tif", "b.tif"] and Path("b.tif").read_text() == "earlier"


def test_batch_fails_makers_files_by_their_content_and_gives_the_command(cpu_folder):
    heads = {
        "it's a.czi": b"ZISRAWFILE",
        "nikon": bytes(16) + b"ND2 FILE SIGNATURE CHUNK NAME01!",
        "leica.png": struct.pack("<IIcI", 0x70, 99, b"*", 47) + "<LMS".encode("utf-16-le"),
        "c.dm3": struct.pack(">III", 3, 2000 - 20, 1),
        "d.dm4": struct.pack(">IQI", 4, 2000 - 24, 1),
        "e.mrc": bytes(208) + b"MAP DD\0\0",
        "f.h5": b"\x89HDF\r\n\x1a\n",
    }
    for name, head in heads.items():
        Path("in", name).write_bytes(head.ljust(2000, b"\0"))
    os.mkdir("in/g.ome.zarr")
    Path("in/g.ome.zarr/zarr.json").write_text(json.dumps({}))
    lines = cpu_folder.run(status=1)
    assert sorted(lines) == sorted([*heads, "g.ome.zarr"])
    for name, line in lines.items():
        assert line["status"] == "failed"
        words = shlex.split(line["error"].partition("run: ")[2])
        assert words[:5] == ["python", "-m", "fourcorner", f"in/{name}", "-o"]
