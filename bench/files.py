#!/usr/bin/env python3
"""Times `fourcorner batch` from files to files, start included, on inputs that it makes."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

PHOTO = Path(
    os.environ.get("FOURCORNER_TEST_DATA", "../shared/data"), "photos/canyon_3072x2048.jpg"
)
SIZES = {"480p": (640, 480), "1080p": (1920, 1080), "4K": (3840, 2160)}
CLIP_FRAMES = 300
CLIP_REPEATS = {"480p": 60, "1080p": 20, "4K": 5}
KEYPOINTS_ONLY = ["backend=cuda", "color=gray", "filters=lowpass", "output.save=keypoints"]
JPEG_QUALITY = [cv2.IMWRITE_JPEG_QUALITY, 90]
SIGMA = 1


@dataclass
class Trial:
    program: str
    work: Path
    width: int
    height: int
    clip_repeats: int


def read_photo() -> np.ndarray:
    """Tiled, since the photo is smaller than 4K."""
    photo = cv2.imread(str(PHOTO))
    if photo is None:
        raise SystemExit(f"cannot read {PHOTO}; set FOURCORNER_TEST_DATA")
    return np.tile(photo, (2, 2, 1))


def make_clip(trial: Trial) -> bytes:
    """A pan over the photo, as a raw H.264 stream, since those can be joined end to end."""
    cv2.imwrite(str(photo := trial.work / "photo.ppm"), read_photo())
    pan = f"loop=-1:1,crop={trial.width}:{trial.height}:n*3:n*2,noise=alls=6:allf=t"
    bit_rate = 6_000_000 * trial.width * trial.height // (1920 * 1080)
    encoding = f"-frames:v {CLIP_FRAMES} -c:v libx264 -preset veryfast -b:v {bit_rate} -f h264 -"
    command = ["ffmpeg", "-v", "error", "-i", str(photo), "-vf", f"format=yuv420p,{pan}"]
    return subprocess.check_output([*command, *encoding.split()])


def make_images(trial: Trial, suffix: str, count: int) -> Path:
    """Fifty different crops, and links to them."""
    folder = trial.work / suffix
    folder.mkdir()
    photo = cv2.cvtColor(read_photo(), cv2.COLOR_BGR2GRAY) if suffix == "pgm" else read_photo()
    for i in range(count):
        if i < 50:
            crop = photo[484 + i :, 576 + i :][: trial.height, : trial.width]
            cv2.imwrite(str(folder / f"{i}.{suffix}"), crop, JPEG_QUALITY * (suffix == "jpg"))
        else:
            os.link(folder / f"{i % 50}.{suffix}", folder / f"{i}.{suffix}")
    return folder


def time_batch(trial: Trial, label: str, inputs: Path, frames: int, settings: list[str]) -> None:
    out = inputs.with_name("out")
    flags = [word for setting in settings for word in ("--set", setting)]
    start = time.perf_counter()
    command = [trial.program, "batch", str(inputs), "-o", str(out), *flags]
    run = subprocess.run(command, check=True, capture_output=True, text=True)
    report(label, frames, time.perf_counter() - start)
    print("   ", run.stderr.splitlines()[-1], flush=True)
    shutil.rmtree(out)


def report(label: str, frames: int, seconds: float) -> None:
    print(f"{label:<44} {frames:6} frames {seconds:6.2f} s {frames / seconds:8.1f} a second")


def opencv_script(trial: Trial, inputs: Path, label: str, by_dft: bool) -> None:
    """What one would write without fourcorner, for the same files out."""
    out = inputs.with_name("out")
    out.mkdir()
    start = time.perf_counter()
    margin, rows, columns = 4 * SIGMA, trial.height, trial.width
    height, width = (cv2.getOptimalDFTSize(side + 2 * margin) for side in (rows, columns))
    squared = np.fft.fftfreq(height)[:, None] ** 2 + np.fft.fftfreq(width) ** 2
    gain = np.exp(-2 * (np.pi * SIGMA) ** 2 * squared).astype(np.float32)[..., None]
    detector = cv2.FastFeatureDetector.create(20)
    paths = sorted(inputs.iterdir())
    for path in paths:
        image = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
        if by_dft:
            below, right = height - rows - margin, width - columns - margin
            padded = cv2.copyMakeBorder(image, margin, below, margin, right, cv2.BORDER_REFLECT)
            spectrum = cv2.dft(padded.astype(np.float32), flags=cv2.DFT_COMPLEX_OUTPUT)
            back = cv2.idft(spectrum * gain, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
            image = cv2.convertScaleAbs(back[margin:, margin:][:rows, :columns])
        else:
            image = cv2.GaussianBlur(image, (0, 0), SIGMA, borderType=cv2.BORDER_REFLECT)
        cv2.imwrite(str(out / f"{path.stem}.png"), image)
        lines = (f"{k.pt[0]},{k.pt[1]},{k.response}\n" for k in detector.detect(image))
        (out / f"{path.stem}.csv").write_text("".join(lines))
    report(label, len(paths), time.perf_counter() - start)
    shutil.rmtree(out)


def time_ffmpeg(label: str, inputs: Path, frames: int, flags: list[str]) -> None:
    """Decoding alone, by a process for each file."""
    start = time.perf_counter()
    command = ["ffmpeg", "-v", "error", "-nostdin", *flags, "-i"]
    readers = [subprocess.Popen([*command, path, "-f", "null", "-"]) for path in inputs.iterdir()]
    failures = sum(reader.wait() != 0 for reader in readers)
    if failures:
        raise SystemExit(f"{label} failed")
    report(label, frames, time.perf_counter() - start)


def time_videos(trial: Trial) -> None:
    clip = make_clip(trial)
    on_gpu = ["-hwaccel", "cuda", "-hwaccel_output_format", "cuda"]
    # Software is slow, and has no start to make up for.
    for decoder, flags, repeats in (
        ("auto", on_gpu, trial.clip_repeats),
        ("software", [], trial.clip_repeats // 5),
    ):
        (video := trial.work / f"{decoder}.h264").write_bytes(clip * repeats)
        for count in (8, 1):
            (folder := trial.work / f"{decoder}-{count}").mkdir()
            for i in range(count):
                os.link(video, folder / f"{i}.h264")
            label, frames = f"{count} x video, decoder: {decoder}", count * repeats * CLIP_FRAMES
            time_batch(trial, label, folder, frames, [*KEYPOINTS_ONLY, f"decoder={decoder}"])
            time_ffmpeg(f"{label}, FFmpeg alone", folder, frames, flags)


def time_jpegs(trial: Trial) -> None:
    folder = make_images(trial, "jpg", 10000)
    start = time.perf_counter()
    for i in range(50):
        cv2.imread(str(folder / f"{i}.jpg"))
    report("JPEGs, cv2.imread alone on one core", 50, time.perf_counter() - start)
    for decoder in ("gpu", "software"):
        settings = [*KEYPOINTS_ONLY, f"decoder={decoder}"]
        time_batch(trial, f"JPEGs, decoder: {decoder}", folder, 10000, settings)


def time_pgms(trial: Trial) -> None:
    folder = make_images(trial, "pgm", 300)
    settings = ["backend=cpu", f"filters={{type: blur, sigma: {SIGMA}}}"]
    time_batch(trial, "PGMs, blur and FAST on the CPU", folder, 300, settings)
    opencv_script(trial, folder, "PGMs, OpenCV script with cv2.dft", by_dft=True)
    opencv_script(trial, folder, "PGMs, OpenCV script with cv2.GaussianBlur", by_dft=False)


def main() -> None:
    jobs = {"videos": time_videos, "jpegs": time_jpegs, "pgms": time_pgms}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=jobs)
    parser.add_argument("--size", choices=SIZES, default="1080p")
    parser.add_argument("--program", default="build/bin/fourcorner")
    arguments = parser.parse_args()
    for job in arguments.jobs:
        with tempfile.TemporaryDirectory() as work:
            size = arguments.size
            jobs[job](Trial(arguments.program, Path(work), *SIZES[size], CLIP_REPEATS[size]))


if __name__ == "__main__":
    main()
