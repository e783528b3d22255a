#!/usr/bin/env python3
"""Times the alignment of one stack by pystackreg and by a whole `batch` command, on the CPU."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import tifffile
from pystackreg import StackReg

PHOTO = Path(
    os.environ.get("FOURCORNER_TEST_DATA", "../shared/data"), "photos/canyon_3072x2048.jpg"
)
SIZES = {"480p": (640, 480), "1080p": (1920, 1080)}
MODELS = {"shift": StackReg.TRANSLATION, "rigid": StackReg.RIGID_BODY}
FRAMES = 24


def drifting(size: tuple[int, int]) -> np.ndarray:
    photo = cv2.imread(str(PHOTO), cv2.IMREAD_GRAYSCALE)
    if photo is None:
        raise SystemExit(f"cannot read {PHOTO}; set FOURCORNER_TEST_DATA")
    offsets = np.random.default_rng(0).uniform(-10, 10, (FRAMES, 2)) - 500
    shifts = (np.array([[1, 0, x], [0, 1, y]]) for x, y in offsets)
    return np.stack([cv2.warpAffine(photo, s, size, flags=cv2.INTER_CUBIC) for s in shifts])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bin/fourcorner")
    program = parser.parse_args().program
    for name, size in SIZES.items():
        stack = drifting(size)
        for model, peers_model in MODELS.items():
            with tempfile.TemporaryDirectory() as folder:
                tifffile.imwrite(f"{folder}/a.tif", stack)
                command = [program, "batch", f"{folder}/a.tif", "-o", f"{folder}/out"]
                command += ["--backend", "cpu", "-c", "align", "--set", f"align.model={model}"]
                start = time.perf_counter()
                subprocess.run(command, check=True, capture_output=True)
                middle = time.perf_counter()
                StackReg(peers_model).register_transform_stack(stack, reference="first")
                end = time.perf_counter()
            ours, peer = (1000 * seconds / FRAMES for seconds in (middle - start, end - middle))
            print(f"{name} {model}: {ours:.1f} ms a frame; pystackreg {peer:.1f}")


if __name__ == "__main__":
    main()
