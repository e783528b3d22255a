"""Times VapourSynth's denoisers on 1080p grey frames, from host to host, as `noise/` times ours.

It needs a GPU, and the packages vapoursynth, vapoursynth-bm3dcuda, vapoursynth-dfttest2-nvrtc and
dfttest2. Their time does not depend on what the frames show.
"""

import time
from typing import Any

import dfttest2
import numpy as np
import vapoursynth as vs


def noisy(length: int) -> Any:
    blank = vs.core.std.BlankClip(width=1920, height=1080, format=vs.GRAYS, length=1)
    frame = blank.get_frame(0).copy()
    np.asarray(frame[0])[:] = np.random.default_rng(0).normal(0.5, 0.06, (1080, 1920))
    return blank.std.ModifyFrame(blank, lambda n, f: frame) * length


def bm3d(clip: Any, radius: int) -> Any:
    first = vs.core.bm3dcuda.BM3Dv2(clip, sigma=15, radius=radius)
    return vs.core.bm3dcuda.BM3Dv2(clip, ref=first, sigma=15, radius=radius)


def report(name: str, clip: Any) -> None:
    frames = clip.frames(close=True)
    for _ in range(32):
        next(frames)
    start = time.perf_counter()
    count = sum(1 for _ in frames)
    print(f"{name}: {count / (time.perf_counter() - start):.0f} frames a second", flush=True)


if __name__ == "__main__":
    report("BM3DCUDA, two steps, each frame alone", bm3d(noisy(500), 0))
    report("BM3DCUDA, two steps, seven frames", bm3d(noisy(130), 3))
    for size in 1, 5:
        result = dfttest2.DFTTest(noisy(1000), tbsize=size, backend=dfttest2.Backend.NVRTC())
        report(f"DFTTest2, {size} frames", result)
