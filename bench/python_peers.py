#!/usr/bin/env python3
"""Times the Python package on a grey 1080p frame, against scikit-image or PyTorch in one run."""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import fourcorner as fc

LOWPASS = [{"type": "lowpass", "shape": "butterworth", "cutoff": 0.2, "order": 2}]
FRAME = np.random.default_rng(0).integers(0, 256, (1080, 1920), np.uint8)


def compare(
    jobs: dict[str, Callable[[], object]], calls: int, wait: Callable[[], object] = lambda: None
) -> None:
    """Prints the median of nine rounds, in which the jobs take turns, after one to warm up."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(10):
        for name, work in jobs.items():
            start = time.perf_counter()
            for _ in range(calls):
                work()
            wait()
            times[name].append((time.perf_counter() - start) / calls)
    for name, own in times.items():
        print(f"{name:<44} {statistics.median(own[1:]) * 1e6:9.0f} us", flush=True)


def on_cpu(frame: Any) -> None:
    from skimage.filters import butterworth

    compare(
        {
            f"{frame.dtype}: fc.filter": lambda: fc.filter(frame, LOWPASS, backend="cpu"),
            f"{frame.dtype}: skimage.filters.butterworth": lambda: butterworth(frame, 0.2, False),
        },
        calls=10,
    )


def on_gpu(frame: Any) -> None:
    import torch

    tensor = torch.from_numpy(frame).cuda()
    squared = np.fft.fftfreq(1080)[:, None] ** 2 + np.fft.rfftfreq(1920) ** 2
    gain = torch.from_numpy(1 / (1 + (squared / 0.2**2) ** 2)).float().cuda()

    def by_torch() -> Any:
        back = torch.fft.irfft2(torch.fft.rfft2(tensor.float()) * gain, s=frame.shape)
        return back.round_().clamp_(0, 255).byte() if frame.dtype == np.uint8 else back

    processor = fc.Processor(LOWPASS, detector="none")
    detecting = fc.Processor(LOWPASS)
    compare(
        {
            f"{frame.dtype}: fc.filter": lambda: fc.filter(tensor, LOWPASS),
            f"{frame.dtype}: Processor": lambda: processor(tensor),
            f"{frame.dtype}: Processor, with FAST": lambda: detecting(tensor),
            f"{frame.dtype}: PyTorch, without a border": by_torch,
        },
        calls=200,
        wait=torch.cuda.synchronize,
    )


def volumes_on_gpu() -> None:
    """Aligns eight volumes of 64x512x512 in one call, and prints the time for each."""
    import torch

    random = torch.Generator("cuda").manual_seed(0)
    scene = torch.rand((1, 1, 80, 544, 544), device="cuda", generator=random)
    scene = torch.nn.functional.avg_pool3d(scene, 5, 1)[0, 0] * 4000
    lapse = torch.stack([scene[t:, 2 * t :, 3 * t :][:64, :512, :512] for t in range(8)])
    for array in (torch.poisson(lapse).to(torch.uint16), torch.poisson(lapse)):
        times = []
        for _ in range(10):
            start = time.perf_counter()
            moves = fc.align(array, axes="TZYX")[1]
            torch.cuda.synchronize()
            times.append((time.perf_counter() - start) / len(array))
        error = abs(moves[:, :3, 3] + np.outer(range(8), (3, 2, 1))).max()
        each = statistics.median(times[1:]) * 1e3
        print(f"{array.dtype}: fc.align, {each:.1f} ms a volume, within {error:.3f} voxels")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["cpu", "cuda"])
    measure = on_cpu if parser.parse_args().backend == "cpu" else on_gpu
    for dtype in (np.uint8, np.float32):
        measure(FRAME.astype(dtype))
    if measure is on_gpu:
        volumes_on_gpu()


if __name__ == "__main__":
    main()
