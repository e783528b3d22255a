#!/usr/bin/env python3
"""Times `stream` through pipes: how soon a frame's line is out, and how fast video passes."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

PHOTO = Path(
    os.environ.get("FOURCORNER_TEST_DATA", "../shared/data"), "photos/canyon_3072x2048.jpg"
)


def y4m(width: int, height: int) -> tuple[bytes, bytes]:
    photo = cv2.imread(str(PHOTO))
    if photo is None:
        raise SystemExit(f"cannot read {PHOTO}; set FOURCORNER_TEST_DATA")
    planes = cv2.cvtColor(
        np.ascontiguousarray(photo[500:, 500:][:height, :width]), cv2.COLOR_BGR2YUV_I420
    )
    return (
        f"YUV4MPEG2 W{width} H{height} F30:1 Ip C420jpeg\n".encode(),
        b"FRAME\n" + planes.tobytes(),
    )


def latency(stream: list[str]) -> None:
    """It sends 30 frames a second, and holds each one's last byte back until the rest is read."""
    header, frame = y4m(1280, 720)
    command = [*stream, "-", "--table", "-", "--set", "filters=lowpass", "--set", "color=luma"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as run:
        assert run.stdin and run.stdout
        run.stdin.write(header)
        times = []
        for _ in range(200):
            run.stdin.write(frame[:-1])
            run.stdin.flush()
            time.sleep(1 / 30)
            start = time.perf_counter()
            os.write(run.stdin.fileno(), frame[-1:])
            line = run.stdout.readline()
            times.append(1000 * (time.perf_counter() - start))
    cuts = statistics.quantiles(times[20:], n=20)
    corners = len(json.loads(line)["keypoints"])
    print(f"720p, {corners} corners: a line after {cuts[9]:.2f} ms; 95% within {cuts[18]:.2f}")


def throughput(stream: list[str], frames: int) -> None:
    header, frame = y4m(1920, 1080)
    lowpass = ["--set", "filters=lowpass"]
    jobs = {
        "cat": ["cat"],
        "no filter": [*stream, "-", "-o", "-"],
        "a low-pass of the luma": [*stream, "-", "-o", "-", *lowpass, "--set", "color=luma"],
        "a low-pass of the colours": [*stream, "-", "-o", "-", *lowpass],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "head").write_bytes(header)
        Path(folder, "frames").write_bytes(frame * 20)
        for name, command in jobs.items():
            chain = f'cat head {"frames " * (frames // 20)}| "$@" | cat >/dev/null'
            start = time.perf_counter()
            subprocess.run(
                ["bash", "-o", "pipefail", "-c", chain, "bash", *command],
                cwd=folder,
                check=True,
                stderr=subprocess.DEVNULL,
            )
            print(f"1080p, {name}: {frames / (time.perf_counter() - start):.0f} frames a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["cpu", "cuda"])
    parser.add_argument("--program", default=os.path.abspath("build/bin/fourcorner"))
    parser.add_argument("--frames", type=int, default=6000)
    arguments = parser.parse_args()
    stream = [arguments.program, "stream", "--backend", arguments.backend]
    latency(stream)
    throughput(stream, arguments.frames)


if __name__ == "__main__":
    main()
