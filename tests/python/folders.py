"""What the tests of `batch` share. They read its results with tifffile and ffmpeg."""

import csv
import glob
import json
import os
import subprocess

import numpy as np
import tifffile

LUCY = ["--set", "filters=[{type: richardson_lucy, psf: {file: psf.tif}, iterations: 4}]"]


class Folder:
    """Has inputs in "in", and runs `batch` on them."""

    def __init__(self, program, backend):
        self.program = program
        self.command = [program, "batch", "--backend", backend]
        os.mkdir("in")
        z, y, x = np.indices((5, 7, 7)) - np.reshape([2, 3, 3], (3, 1, 1, 1))
        write("psf.tif", np.exp(-(x * x + y * y + z * z) / 3).astype("float32"))

    def run(self, *flags, source="in", out="out", status=0, **how):
        """Returns the manifest's lines, by the names of their inputs."""
        command = [*self.command, "-o", out, source, *flags]
        ending = subprocess.run(command, capture_output=True, **how)
        self.printed = ending.stderr.decode(errors="replace")
        assert ending.returncode == status, self.printed
        lines = {}
        for manifest in glob.glob(f"{out}/manifest*.jsonl") if status != 2 else []:
            with open(manifest) as file:
                lines |= {os.path.basename(line["input"]): line for line in map(json.loads, file)}
        return lines

    def report(self, out="out"):
        return subprocess.run([self.program, "report", out], capture_output=True, text=True)


def write(path, pixels, **options):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    tifffile.imwrite(path, pixels, photometric="minisblack", **{"metadata": None, **options})


def pages(path):
    with tifffile.TiffFile(path) as file:
        return np.squeeze([page.asarray() for page in file.pages])


def rows(path):
    with open(path) as table:
        return list(csv.DictReader(table))


def ffmpeg(*arguments, given=None):
    command = ["ffmpeg", "-v", "error", "-y", *arguments]
    return subprocess.run(command, input=given or b"", stdout=subprocess.PIPE, check=True).stdout


def clip(path, *options, frames=6):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=96x64", "-frames:v", str(frames), *options, path)
