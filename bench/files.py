#!/usr/bin/env python3
"""Times `fourcorner batch` from files to files, start included, on 1080p inputs that it makes."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

PHOTO = Path(
    os.environ.get("FOURCORNER_TEST_DATA", "../shared/data"), "photos/canyon_3072x2048.jpg"
)
CLIP_FRAMES = 300
CLIP_REPEATS = 20
KEYPOINTS_ONLY = ["color=gray", "filters=lowpass", "output.save=keypoints"]
JPEG_QUALITY = [cv2.IMWRITE_JPEG_QUALITY, 90]
SIGMA = 2


def make_clip(path: Path) -> None:
    """A raw H.264 stream, since those can be joined end to end."""
    panning = "crop=1920:1080:n*3:n*2,noise=alls=6:allf=t"
    encoding = f"-frames:v {CLIP_FRAMES} -c:v libx264 -preset veryfast -b:v 6M -pix_fmt yuv420p"
    command = ["ffmpeg", "-v", "error", "-loop", "1", "-i", str(PHOTO), "-vf", panning]
    subprocess.run([*command, *encoding.split(), str(path)], check=True)


def make_images(folder: Path, suffix: str, count: int) -> None:
    """Fifty different crops, and links to them."""
    folder.mkdir()
    photo = cv2.imread(str(PHOTO), cv2.IMREAD_GRAYSCALE if suffix == ".pgm" else cv2.IMREAD_COLOR)
    if photo is None:
        raise SystemExit(f"cannot read {PHOTO}; set FOURCORNER_TEST_DATA")
    for i in range(count):
        if i < 50:
            crop = photo[484 + i :, 576 + i :][:1080, :1920]
            cv2.imwrite(str(folder / f"{i}{suffix}"), crop, JPEG_QUALITY * (suffix == ".jpg"))
        else:
            os.link(folder / f"{i % 50}{suffix}", folder / f"{i}{suffix}")


def time_batch(program: str, label: str, inputs: Path, frames: int, settings: list[str]) -> None:
    out = inputs.with_name("out")
    flags = [word for setting in settings for word in ("--set", setting)]
    start = time.perf_counter()
    run = subprocess.run(
        [program, "batch", inputs, "-o", out, *flags], check=True, capture_output=True, text=True
    )
    report(label, frames, time.perf_counter() - start)
    print("   ", run.stderr.splitlines()[-1], flush=True)
    shutil.rmtree(out)


def report(label: str, frames: int, seconds: float) -> None:
    print(f"{label:<44} {frames:6} frames {seconds:6.2f} s {frames / seconds:8.1f} a second")


def opencv_script(inputs: Path, label: str, by_dft: bool) -> None:
    """What one would write without fourcorner, for the same files out."""
    out = inputs.with_name("out")
    out.mkdir()
    start = time.perf_counter()
    margin = 4 * SIGMA
    height, width = (cv2.getOptimalDFTSize(side + 2 * margin) for side in (1080, 1920))
    squared = np.fft.fftfreq(height)[:, None] ** 2 + np.fft.fftfreq(width) ** 2
    gain = np.exp(-2 * (np.pi * SIGMA) ** 2 * squared).astype(np.float32)[..., None]
    detector = cv2.FastFeatureDetector.create(20)
    paths = sorted(inputs.iterdir())
    for path in paths:
        image = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
        if by_dft:
            below, right = height - 1080 - margin, width - 1920 - margin
            padded = cv2.copyMakeBorder(image, margin, below, margin, right, cv2.BORDER_REFLECT)
            spectrum = cv2.dft(padded.astype(np.float32), flags=cv2.DFT_COMPLEX_OUTPUT)
            back = cv2.idft(spectrum * gain, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
            image = cv2.convertScaleAbs(back[margin:, margin:][:1080, :1920])
        else:
            image = cv2.GaussianBlur(image, (0, 0), SIGMA, borderType=cv2.BORDER_REFLECT)
        cv2.imwrite(str(out / f"{path.stem}.png"), image)
        rows = (f"{k.pt[0]},{k.pt[1]},{k.response}\n" for k in detector.detect(image))
        (out / f"{path.stem}.csv").write_text("".join(rows))
    report(label, len(paths), time.perf_counter() - start)
    shutil.rmtree(out)


def time_videos(program: str, work: Path, clip: Path | None) -> None:
    if clip is None:
        make_clip(clip := work / "clip.h264")
    folder = work / "videos"
    folder.mkdir()
    (folder / "0.h264").write_bytes(clip.read_bytes() * CLIP_REPEATS)
    for i in range(1, 8):
        os.link(folder / "0.h264", folder / f"{i}.h264")
    frames = CLIP_FRAMES * CLIP_REPEATS
    settings = [*KEYPOINTS_ONLY, "backend=cuda"]
    time_batch(program, "eight videos", folder, 8 * frames, settings)
    shutil.move(folder / "0.h264", one := work / "one.h264")
    time_batch(program, "one video", one, frames, settings)
    time_batch(program, "one video, software", one, frames, [*settings, "decoder=software"])


def time_jpegs(program: str, work: Path) -> None:
    make_images(folder := work / "jpegs", ".jpg", 10000)
    start = time.perf_counter()
    for i in range(50):
        cv2.imread(str(folder / f"{i}.jpg"))
    report("JPEGs, cv2.imread alone on one core", 50, time.perf_counter() - start)
    for decoder in ("gpu", "software"):
        settings = [*KEYPOINTS_ONLY, "backend=cuda", f"decoder={decoder}"]
        time_batch(program, f"JPEGs, decoder: {decoder}", folder, 10000, settings)


def time_pgms(program: str, work: Path) -> None:
    make_images(folder := work / "pgms", ".pgm", 300)
    settings = ["backend=cpu", f"filters={{type: blur, sigma: {SIGMA}}}"]
    time_batch(program, "PGMs, blur and FAST on the CPU", folder, 300, settings)
    opencv_script(folder, "PGMs, OpenCV script with cv2.dft", by_dft=True)
    opencv_script(folder, "PGMs, OpenCV script with cv2.GaussianBlur", by_dft=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=["videos", "jpegs", "pgms"])
    parser.add_argument("--program", default="build/bin/fourcorner")
    parser.add_argument("--clip", type=Path, help="made by make_clip, for a machine without ffmpeg")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        if "videos" in arguments.jobs:
            time_videos(arguments.program, Path(work), arguments.clip)
        if "jpegs" in arguments.jobs:
            time_jpegs(arguments.program, Path(work))
        if "pgms" in arguments.jobs:
            time_pgms(arguments.program, Path(work))


if __name__ == "__main__":
    main()
