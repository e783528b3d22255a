#!/usr/bin/env python3
"""Deconvolves a generated 16-bit volume with whole `batch` commands.

`peer` times the CPU beside scikit-image.
`blocks` compares a run under a budget with an undivided one.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import tifffile

ITERATIONS = 20


def beam() -> np.ndarray:
    z, y, x = np.ogrid[-10:11, -20:21, -20:21]
    variance = 1.7 * (1 + z * z / 4)
    psf = np.exp(-(x * x + y * y) / 2 / variance) / variance
    return np.asarray(psf / psf.sum(), np.float32)


def planes(depth: int, side: int) -> Iterator[np.ndarray]:
    """Points of light that come into focus every 21 planes, each time elsewhere, under noise."""
    random = np.random.default_rng(0)
    points = (random.random((side, side)) < 0.004).astype(np.float32) * 2e5
    blurred = [random.poisson(cv2.filter2D(points, -1, psf).clip(0) + 20) for psf in beam()]
    for z in range(depth):
        yield np.roll(blurred[z % 21].astype(np.uint16), 37 * (z // 21), (0, 1))


def run(program: str, folder: Path, name: str, *flags: str) -> float:
    step = f"{{type: richardson_lucy, iterations: {ITERATIONS}, psf: {{file: {folder}/psf.tif}}}}"
    command = [program, "batch", f"{folder}/a.tif", "-o", f"{folder}/{name}", *flags]
    start = time.perf_counter()
    subprocess.run(
        [*command, "--set", f"filters={step}", "--set", "features.detector=none"],
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - start


def time_peer(program: str, folder: Path) -> None:
    from skimage.restoration import richardson_lucy

    ours = run(program, folder, "out", "--backend", "cpu")
    volume = tifffile.imread(folder / "a.tif").astype(np.float32)
    start = time.perf_counter()
    richardson_lucy(volume, beam(), ITERATIONS, clip=False)
    print(f"{ours:.2f} s; scikit-image {time.perf_counter() - start:.2f} s")


def compare_blocks(program: str, folder: Path, budget: str) -> None:
    for name, memory in (("whole", "1000"), ("blocks", budget)):
        print(f"{name}: {run(program, folder, name, '--set', f'memory={memory}'):.1f} s")
    peak = difference = 0.0
    with (
        tifffile.TiffFile(folder / "whole/filtered/a.tif") as whole,
        tifffile.TiffFile(folder / "blocks/filtered/a.tif") as blocks,
    ):
        for a, b in zip(whole.pages, blocks.pages, strict=True):
            plane = a.asarray()
            peak = max(peak, float(plane.max()))
            difference = max(difference, cv2.norm(plane, b.asarray(), cv2.NORM_INF))
    print(f"they differ by up to {difference:.0f}, or {difference / peak:.3%} of the peak")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["peer", "blocks"])
    parser.add_argument("--program", default="build/bin/fourcorner")
    parser.add_argument("--depth", type=int, default=64)
    parser.add_argument("--side", type=int, default=512)
    parser.add_argument("--memory", default="2")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tifffile.imwrite(folder / "psf.tif", beam())
        with tifffile.TiffWriter(folder / "a.tif", bigtiff=True) as writer:
            for plane in planes(given.depth, given.side):
                writer.write(plane, contiguous=True)
        if given.task == "peer":
            time_peer(given.program, folder)
        else:
            compare_blocks(given.program, folder, given.memory)


if __name__ == "__main__":
    main()
