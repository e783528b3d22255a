#!/usr/bin/env python3
"""Times each preset as a whole command, from files to files, beside what limits it."""

import argparse
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from job_inputs import Inputs

X264 = "-c:v libx264 -preset veryfast -crf 17"


class Bench:
    def __init__(self, program: str, work: Path, backend: str, share: float) -> None:
        self.program, self.work, self.backend, self.share = program, work, backend, share
        self.out = work / "out"

    def count(self, usual: int) -> int:
        return round(usual * self.share)

    def batch(self, source: Path, flags: str) -> str:
        return f"{self.program} batch {source} -o {self.out} --backend {self.backend} {flags}"

    def preset(self, label: str, count: int, source: Path, name: str) -> None:
        self.time(f"{label}: {name}", count, self.batch(source, f"-c {name}"))

    def copy(self, label: str, count: int, source: Path) -> None:
        self.time(f"{label}: cp", count, f"cp -rL {source} {self.out}")

    def ffmpeg(self, source: Path, flags: str = "") -> str:
        return f"ffmpeg -v error -nostdin -i {source} {flags} {X264} {self.out}/a.mp4"

    def time(self, label: str, count: int, *commands: str) -> None:
        """The commands run in turn. No path in them has a space."""
        self.out.mkdir()
        with tempfile.TemporaryFile("w+") as log:
            start = time.perf_counter()
            endings = [
                os.wait4(subprocess.Popen(shlex.split(each), stderr=log).pid, 0)
                for each in commands
            ]
            seconds = time.perf_counter() - start
            log.seek(0)
            said = log.read()
        if any(status != 0 for _, status, _ in endings):
            raise SystemExit(f"{label} failed: {said}")
        memory = max(usage.ru_maxrss for _, _, usage in endings) / 1024
        rate = f"{count / seconds:7.1f} a second"
        print(f"{label:<24} {count:5} in {seconds:5.2f} s {rate} {memory:5.0f} MiB")
        print("".join(f"    {line}\n" for line in said.splitlines()[-1:]), end="", flush=True)
        shutil.rmtree(self.out)


def time_video(bench: Bench, inputs: Inputs) -> None:
    frames = bench.count(1200)
    plain, noisy = inputs.clip(inputs.plain, frames), inputs.clip(inputs.noisy, frames, 60)
    bench.time("video: ffmpeg alone", frames, bench.ffmpeg(plain))
    bench.preset("video", frames, inputs.clip(inputs.rippled, frames), "tape")
    bench.preset("video", frames, noisy, "denoise")
    bench.preset("video", frames, plain, "stabilize")


def time_features(bench: Bench, inputs: Inputs) -> None:
    clip = inputs.clip(inputs.plain, frames := bench.count(6000))
    for preset in "track", "slam":
        bench.preset("video", frames, clip, preset)


def time_photos(bench: Bench, inputs: Inputs) -> None:
    count = bench.count(1600)
    for preset, draw in ("smooth", inputs.rippled), ("denoise", inputs.noisy):
        bench.preset("JPEGs", count, inputs.pictures(draw, count, 8), preset)


def time_scans(bench: Bench, inputs: Inputs) -> None:
    pages = inputs.pictures(inputs.printed, count := bench.count(48), 2, "tif")
    bench.copy("scans", count, pages)
    for preset in "descreen", "destripe", "flatten":
        bench.preset("scans", count, pages, preset)


def time_stack(bench: Bench, inputs: Inputs) -> None:
    stack = inputs.stack(count := bench.count(800), 0.05)
    bench.copy("stack", count, stack)
    bench.preset("stack", count, stack, "destripe")
    stack = inputs.stack(count, 0)
    for preset in "align", "denoise":
        bench.preset("stack", count, stack, preset)
    stack.unlink()


def time_volumes(bench: Bench, inputs: Inputs) -> None:
    volumes = inputs.volumes(count := bench.count(80))
    # The results are floats, so each is as large as two of these.
    bench.copy("volumes", count // 2, volumes)
    psf = "{shape: widefield, na: 1.4, wavelength: 520, index: 1.515}"
    flags = f"--set 'filters={{type: richardson_lucy, psf: {psf}}}' --save filtered"
    command = bench.batch(volumes, flags + " --set 'voxel={xy: 65, z: 150}'")
    bench.time("volumes: 20 iterations", count, command)
    volumes.unlink()


def time_small_video(bench: Bench, _: Inputs) -> None:
    (work := bench.work / "small").mkdir()
    inputs = Inputs(work, (640, 480))
    clip = inputs.clip(inputs.noisy, frames := bench.count(1200), 8)
    path = work / "path.trf"
    detect = f"ffmpeg -v error -nostdin -i {clip} -vf vidstabdetect=result={path} -f null -"
    transform = bench.ffmpeg(clip, f"-vf vidstabtransform=input={path}")
    bench.time("480p: ffmpeg alone", frames, bench.ffmpeg(clip))
    bench.preset("480p", frames, clip, "tape")
    bench.time("480p: vidstab", frames, detect, transform)
    bench.preset("480p", frames, clip, "stabilize")


def main() -> None:
    jobs: dict[str, Callable[[Bench, Inputs], None]] = {
        "video": time_video,
        "features": time_features,
        "photos": time_photos,
        "scans": time_scans,
        "stack": time_stack,
        "volumes": time_volumes,
        "480p": time_small_video,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=jobs)
    parser.add_argument("--backend", choices=["auto", "cuda", "cpu"], default="cuda")
    parser.add_argument("--program", default="build/bin/fourcorner")
    parser.add_argument("--share", type=float, default=1, help="of each input's usual length")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(arguments.program, Path(work), arguments.backend, arguments.share)
        inputs = Inputs(Path(work))
        for job in arguments.jobs:
            jobs[job](bench, inputs)


if __name__ == "__main__":
    main()
