#!/usr/bin/env python3
"""Times whole jobs on 1080p colour frames, start included, each beside what limits it."""

import argparse
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import repeat
from pathlib import Path

import cv2
import numpy as np
import tifffile
from files import JPEG_QUALITY, read_photo

LOOP_FRAMES = 60
NO_FEATURES = "--set features.detector=none"


def frame(photo: np.ndarray, index: int) -> np.ndarray:
    """A pan over the photo, with two tones that drift."""
    y, x = np.indices((1080, 1920), np.float32) * np.float32(2 * np.pi)
    tones = 12 * np.cos(0.0871 * x - 0.1313 * y + index)
    tones += 8 * np.cos(0.2719 * x + 0.0457 * y + 2 * index)
    crop = photo[2 * index :, 3 * index :][:1080, :1920]
    return np.asarray((crop * np.float32(0.8) + 25 + tones[..., None]).clip(0, 255), np.uint8)


class Bench:
    def __init__(self, program: str, work: Path, backend: str) -> None:
        self.program, self.work, self.backend = program, work, backend
        self.out = work / "out"
        photo = read_photo()
        for i in range(LOOP_FRAMES):
            cv2.imwrite(f"{work}/{i}.jpg", frame(photo, i), JPEG_QUALITY)

    def jpegs(self, count: int) -> Path:
        (folder := self.work / f"jpegs{count}").mkdir()
        for i in range(count):
            os.link(self.work / f"{i % LOOP_FRAMES}.jpg", folder / f"{i}.jpg")
        return folder

    def clip(self, frames: int) -> Path:
        """H.264 at 12 Mbit/s, with a key frame at each repeat."""
        loop, path = self.work / "loop.mp4", self.work / f"clip{frames}.mp4"
        if not loop.exists():
            encoding = "-c:v libx264 -preset veryfast -b:v 12M -pix_fmt yuv420p"
            subprocess.check_call(
                f"ffmpeg -v error -i {self.work}/%d.jpg {encoding} {loop}".split()
            )
        if not path.exists():
            repeats = f"-stream_loop {frames // LOOP_FRAMES - 1}"
            subprocess.check_call(f"ffmpeg -v error {repeats} -i {loop} -c copy {path}".split())
        return path

    def batch(self, source: Path, flags: str) -> str:
        return f"{self.program} batch {source} -o {self.out} --backend {self.backend} {flags}"

    def ffmpeg(self, source: Path, flags: str, name: str) -> str:
        return f"ffmpeg -v error -nostdin -i {source} {flags} {self.out}/{name}"

    def time(self, label: str, frames: int, commands: Sequence[str]) -> None:
        """The commands run side by side. No word of theirs has a space."""
        self.out.mkdir()
        with tempfile.TemporaryFile("w+") as log:
            start = time.perf_counter()
            running = [subprocess.Popen(shlex.split(each), stderr=log) for each in commands]
            endings = [os.wait4(each.pid, 0) for each in running]
            seconds = time.perf_counter() - start
            log.seek(0)
            said = log.read()
        if any(status != 0 for _, status, _ in endings):
            raise SystemExit(f"{label} failed: {said}")
        memory = sum(usage.ru_maxrss for _, _, usage in endings) / 1024
        rate = f"{frames / seconds:7.1f} a second"
        print(f"{label:<36} {frames:6} frames {seconds:6.2f} s {rate} {memory:5.0f} MiB")
        print("".join(f"    {line}\n" for line in said.splitlines()[-1:]), end="", flush=True)
        shutil.rmtree(self.out)


def time_encoding(bench: Bench) -> None:
    for preset, frames in ("veryfast", 1440), ("ultrafast", 3360):
        clip = bench.clip(frames)
        flags = f"-c tape --set output.codec_options.preset={preset}"
        bench.time(f"tape to H.264, {preset}", frames, [bench.batch(clip, flags)])
        flags = f"-c:v libx264 -preset {preset} -crf 17"
        bench.time("  ffmpeg alone", frames, [bench.ffmpeg(clip, flags, "a.mp4")])
    clip = bench.clip(frames := 960)
    bench.time("tape to FFV1", frames, [bench.batch(clip, "-c tape --set output.video=lossless")])
    for slices in 16, 30:
        command = bench.ffmpeg(clip, f"-c:v ffv1 -level 3 -g 1 -slices {slices}", "a.mkv")
        bench.time(f"  ffmpeg alone, {slices} slices", frames, [command])


def time_keypoints(bench: Bench) -> None:
    for label, frames, flags in (
        ("tape, keypoints", 15000, "-c tape --save keypoints"),
        ("low-pass and FAST", 36000, "--set filters=lowpass --save keypoints"),
        ("  a tenth as long", 3600, "--set filters=lowpass --save keypoints"),
        ("slam", 15000, "-c slam"),
    ):
        bench.time(label, frames, [bench.batch(bench.clip(frames), flags)])


def time_photos(bench: Bench) -> None:
    flags = "-c smooth --set decoder=gpu --set output.image=jpeg"
    bench.time("JPEGs, smooth, to JPEG", 15000, [bench.batch(bench.jpegs(15000), flags)])


def time_stack(bench: Bench) -> None:
    page = cv2.cvtColor(read_photo()[:2048, :2048], cv2.COLOR_BGR2GRAY).astype(np.uint16) * 16
    stack, pages = bench.work / "stack.tif", 2400
    # Page by page, since this process's peak memory would count as that of every later command.
    shape = (pages, *page.shape)
    tifffile.imwrite(stack, repeat(page, pages), shape=shape, dtype=page.dtype, bigtiff=True)
    flags = f"--set 'filters={{type: destripe, angle: 90, model: offset}}' {NO_FEATURES}"
    bench.time("16-bit stack, destripe", pages, [bench.batch(stack, flags)])
    bench.time("  cp", pages, [f"cp {stack} {bench.out}"])


def time_cores(bench: Bench) -> None:
    cores = sorted(os.sched_getaffinity(0))
    count = 16 * len(cores)
    command = bench.batch(bench.jpegs(count), "--set filters=deperiodic")
    command = command.replace(f"--backend {bench.backend}", "--backend cpu")
    bench.time(f"deperiodic on {len(cores)} cores", count, [command])
    shards = [
        f"taskset -c {core} {command} --shard {i}/{len(cores)}" for i, core in enumerate(cores)
    ]
    bench.time("  a shard on each core", count, shards)


def time_overhead(bench: Bench) -> None:
    clip = bench.clip(frames := 480)
    bench.time("no filter to H.264", frames, [bench.batch(clip, NO_FEATURES)])
    flags = "-c:v libx264 -preset veryfast -crf 17"
    bench.time("  ffmpeg alone", frames, [bench.ffmpeg(clip, flags, "a.mp4")])
    cv2.imwrite(str(small := bench.work / "small.png"), read_photo()[:240, :320])
    for _ in range(3):
        bench.time("one small PNG", 1, [bench.batch(small, "")])
        bench.time("  ffmpeg alone", 1, [bench.ffmpeg(small, "", "a.png")])


def main() -> None:
    jobs: dict[str, Callable[[Bench], None]] = {
        "encoding": time_encoding,
        "keypoints": time_keypoints,
        "photos": time_photos,
        "stack": time_stack,
        "cores": time_cores,
        "overhead": time_overhead,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=jobs)
    parser.add_argument("--backend", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--program", default="build/bin/fourcorner")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(arguments.program, Path(work), arguments.backend)
        for job in arguments.jobs:
            jobs[job](bench)


if __name__ == "__main__":
    main()
