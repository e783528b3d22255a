#!/usr/bin/env python3
"""Times the default low-pass in PyTorch and CuPy, cuCIM's stages, and then fourcorner's own."""

import argparse
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy
import cv2
import numpy as np
import torch
from cucim.skimage import filters, registration, restoration

PHOTO = Path(
    os.environ.get("FOURCORNER_TEST_DATA", "../shared/data"), "photos/canyon_3072x2048.jpg"
)
SIZES = {"480p": (480, 640), "1080p": (1080, 1920), "4K": (2160, 3840)}


def microseconds(work: Callable[[], object], calls: int = 30) -> float:
    """The median of several runs, each of many calls and one wait for the GPU."""
    runs = []
    for _ in range(7):
        start = time.perf_counter()
        for _ in range(calls):
            work()
        torch.cuda.synchronize()
        runs.append((time.perf_counter() - start) / calls * 1e6)
    return statistics.median(runs)


def time_size(name: str, image: np.ndarray) -> None:
    height, width = image.shape
    squared = np.fft.fftfreq(height)[:, None] ** 2 + np.fft.rfftfreq(width) ** 2
    gain = np.exp2(-squared / 0.25**2).astype(np.float32)
    torch_gain, cupy_gain = torch.from_numpy(gain).cuda(), cupy.asarray(gain)
    pinned = torch.from_numpy(image).pin_memory()
    torch_image, cupy_image = pinned.cuda(), cupy.asarray(image)
    fast = cv2.FastFeatureDetector.create(20)

    def by_torch(frame: Any) -> Any:
        back = torch.fft.irfft2(torch.fft.rfft2(frame.float()) * torch_gain, s=image.shape)
        return back.round_().clamp_(0, 255).byte()

    def by_cupy(frame: Any) -> Any:
        spectrum = cupy.fft.rfft2(frame.astype(cupy.float32)) * cupy_gain
        return cupy.fft.irfft2(spectrum, s=image.shape).round().clip(0, 255).astype(cupy.uint8)

    jobs: dict[str, Callable[[], object]] = {
        "filter, PyTorch": lambda: by_torch(torch_image),
        "filter, CuPy": lambda: by_cupy(cupy_image),
        "host to keypoints, PyTorch and cv2": lambda: fast.detect(
            by_torch(pinned.cuda()).cpu().numpy()
        ),
        "host to keypoints, CuPy and cv2": lambda: fast.detect(by_cupy(cupy.asarray(image)).get()),
    }
    for label, work in jobs.items():
        print(f"{name:<6} {label:<36} {microseconds(work):8.0f} us", flush=True)


def time_cucim(image: np.ndarray) -> None:
    frame = cupy.asarray(image, "f4") / 255
    moved = cupy.roll(frame, 5, axis=1)
    volume = cupy.random.random((64, 512, 512), "f4")
    psf, deep_psf = (cupy.full([15] * axes, 15.0**-axes, "f4") for axes in (2, 3))
    jobs: dict[str, Callable[[], object]] = {
        "Butterworth": lambda: filters.butterworth(frame, 0.25, high_pass=False),
        "Wiener": lambda: restoration.wiener(frame, psf, 0.01),
        "Richardson-Lucy": lambda: restoration.richardson_lucy(frame, psf, 20),
        "the same on 64x512x512": lambda: restoration.richardson_lucy(volume, deep_psf, 20),
        "a shift": lambda: registration.phase_cross_correlation(frame, moved, upsample_factor=10),
    }
    for label, work in jobs.items():
        print(f"cuCIM  {label:<36} {microseconds(work, 5):8.0f} us", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bench", default="build/bin/fourcorner_bench")
    bench = parser.parse_args().bench
    photo = cv2.imread(str(PHOTO))
    if photo is None:
        raise SystemExit(f"cannot read {PHOTO}; set FOURCORNER_TEST_DATA")
    sparse = np.tile(cv2.cvtColor(photo[484:1564, 576:2496], cv2.COLOR_BGR2GRAY), (2, 2))
    for name, (height, width) in SIZES.items():
        time_size(name, np.ascontiguousarray(sparse[:height, :width]))
    time_cucim(sparse[:1080, :1920])
    subprocess.run([bench, "--benchmark_filter=^(filter|latency)/[^/]*/cuda"], check=True)


if __name__ == "__main__":
    main()
