#!/usr/bin/env python3
"""Times `python -m fourcorner` on two Dask workers, beside `batch` on the same data as OME-TIFF."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
import zarr
from bioio_ome_zarr.writers import OMEZarrWriter
from distributed import Client

LENS = "optics={microscope: light_sheet, na: 0.8, wavelength: 520, index: 1.33, sheet: 2000}"
#: A job's times, channels, planes, rows and columns. They have 8.4 and 1.1 GB.
JOBS = {"destripe": (1, 1, 1000, 2048, 2048), "deconvolve": (4, 1, 128, 1024, 1024)}
VOXEL = (0.5, 0.2, 0.2)
CHUNK = (16, 512, 512)


def planes(shape: tuple[int, ...], has_stripes: bool) -> Iterator[np.ndarray]:
    """Blobs that drift through the planes, with photon noise. The noise repeats, to save time."""
    random = np.random.default_rng(0)
    height, width = shape[-2:]
    blobs = cv2.GaussianBlur(
        random.standard_normal((height + 32, width + 32), np.float32), (0, 0), 3
    )
    scene = 1500 + 8000 * np.maximum(blobs, 0)
    gains = 1 + np.float32(0.05 * has_stripes) * random.standard_normal(width, np.float32)
    noise = random.standard_normal((height + 997, width), np.float32)
    for index in range(shape[0] * shape[2]):
        light = scene[index // 40 :, index // 40 :][:height, :width] * gains
        noisy = light + np.sqrt(light) * noise[index * 37 % 997 :][:height]
        yield noisy.clip(0).astype(np.uint16)


def make_inputs(work: Path, shape: tuple[int, ...], has_stripes: bool) -> None:
    scale = {f"PhysicalSize{axis}": size for axis, size in zip("ZYX", VOXEL, strict=True)}
    layout: dict[str, Any] = {"shape": shape, "dtype": "uint16", "bigtiff": True}
    metadata = {"axes": "TCZYX", **scale}
    tifffile.imwrite(work / "a.ome.tif", planes(shape, has_stripes), metadata=metadata, **layout)
    writer = OMEZarrWriter(
        str(work / "a.ome.zarr"),
        shape,
        "uint16",
        chunk_shape=(1, 1, *CHUNK),
        compressor=zarr.codecs.BloscCodec(cname="lz4"),
        axes_units=["second", None, *["micrometer"] * 3],
        physical_pixel_size=[1, 1, *VOXEL],
    )
    writer.initialize()
    pixels = tifffile.memmap(work / "a.ome.tif", mode="r").reshape(shape)
    for when in range(shape[0]):
        for first in range(0, shape[2], CHUNK[0]):
            slab = np.s_[when, 0, first : first + CHUNK[0]]
            writer.datasets[0][slab] = pixels[slab]


def timed(*command: object) -> float:
    start = time.perf_counter()
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr[-2000:])
    return time.perf_counter() - start


def largest_difference(folder: Path, store: Path) -> float:
    """Returns it as a share of the peak."""
    found: Any = zarr.open_array(store / "0", mode="r")
    worst = peak = 0.0
    with tifffile.TiffFile(next(folder.glob("filtered/*"))) as file:
        places = np.ndindex(found.shape[:3])
        for place, page in zip(places, file.pages, strict=True):
            expected = page.asarray()
            worst = max(worst, cv2.norm(expected, found[place], cv2.NORM_INF))
            peak = max(peak, float(expected.max()))
    return worst / peak


def peak_gigabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9


def time_job(name: str, work: Path, arguments: argparse.Namespace) -> None:
    make_inputs(work, JOBS[name], name == "destripe")
    flags = ["-c", name, "--backend", arguments.backend, "--set", LENS]
    batch = [arguments.program, "batch", work / "a.ome.tif", "-o", work / "out", *flags]
    print(f"{name}: batch takes {timed(*batch):.1f} s", flush=True)
    if name == "deconvolve":
        timed(*batch, "--set", "memory=100", "--overwrite")
    (work / "a.ome.tif").unlink()
    with Client(n_workers=2, threads_per_worker=1, memory_limit="1.5GB") as client:
        command = [sys.executable, "-m", "fourcorner", work / "a.ome.zarr", "-o", work / "b.zarr"]
        command += [*flags, "--scheduler", client.scheduler.address]
        seconds = timed(*command)
        peak = max(client.run(peak_gigabytes).values())
        share = largest_difference(work / "out", work / "b.zarr")
        print(
            f"  Dask takes {seconds:.1f} s and {peak:.2f} GB a worker, and differs by {share:.3%}"
        )
        shutil.rmtree(work / "b.zarr")
        victim = min(client.run(os.getpid).values())
        threading.Timer(seconds / 2, os.kill, (victim, signal.SIGKILL)).start()
        seconds = timed(*command)
        share = largest_difference(work / "out", work / "b.zarr")
        print(f"  With a worker killed, it takes {seconds:.1f} s, and differs by {share:.3%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=JOBS)
    parser.add_argument("--backend", choices=["cuda", "cpu"], default="cpu")
    parser.add_argument("--program", default="build/bin/fourcorner")
    arguments = parser.parse_args()
    for name in arguments.jobs:
        with tempfile.TemporaryDirectory() as work:
            time_job(name, Path(work), arguments)


if __name__ == "__main__":
    main()
