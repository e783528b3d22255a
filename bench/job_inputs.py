"""The files that jobs.py times. Each is a few pictures that repeat, so it is quick to make."""

import os
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import tifffile
from files import JPEG_QUALITY, read_photo

LOOP_FRAMES = 60
Draw = Callable[[int], np.ndarray]


def waves(shape: tuple[int, ...], fx: float, fy: float, phase: float = 0) -> np.ndarray:
    down, across = (np.arange(length) * 2 * np.pi for length in shape[:2])
    turns = [(each % (2 * np.pi)).astype(np.float32) for each in (fy * down + phase, fx * across)]
    return np.asarray(np.cos(turns[0][:, None] + turns[1]))


def noise(shape: tuple[int, ...], seed: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal(shape[:2], np.float32)


def as_bytes(values: np.ndarray) -> np.ndarray:
    return np.asarray(values.clip(0, 255), np.uint8)


class Inputs:
    def __init__(self, work: Path, size: tuple[int, int] = (1920, 1080)) -> None:
        self.work, self.size, self.photo = work, size, read_photo()[:2048, :3072]

    def plain(self, index: int) -> np.ndarray:
        """The view goes once round a circle in a loop's frames."""
        corner = 200 + 200j + 60 * np.exp(2j * np.pi * index / LOOP_FRAMES)
        return self.photo[int(corner.imag) :, int(corner.real) :][: self.size[1], : self.size[0]]

    def rippled(self, index: int) -> np.ndarray:
        view = self.plain(index)
        ripples = 12 * waves(view.shape, 0.0871, -0.1313, index)
        ripples += 8 * waves(view.shape, 0.2719, 0.0457, 2 * index)
        return as_bytes(np.float32(0.8) * view + (25 + ripples)[..., None])

    def noisy(self, index: int) -> np.ndarray:
        view = self.plain(index)
        return as_bytes(view + 10 * noise(view.shape, index)[..., None])

    def printed(self, index: int) -> np.ndarray:
        """An A4 page at 600 dpi, with a screen for each ink."""
        inks = []
        tones = cv2.split(cv2.resize(self.photo, (4960, 7016)))
        for tone, degrees in zip(tones, (15 + index, 75, 45), strict=True):
            ruling = np.exp(1j * np.radians(degrees)) / 6.1
            dots = waves(tone.shape, ruling.real, ruling.imag)
            dots += waves(tone.shape, -ruling.imag, ruling.real)
            inks.append(np.uint8(255) * (tone > 127 + 64 * dots))
        return np.asarray(cv2.GaussianBlur(cv2.merge(inks), (0, 0), 0.9))

    def pictures(self, draw: Draw, count: int, distinct: int, suffix: str = "jpg") -> Path:
        folder = self.work / f"{draw.__name__}-{count}-{distinct}"
        if folder.exists():
            return folder
        folder.mkdir()
        flags = JPEG_QUALITY if suffix == "jpg" else [cv2.IMWRITE_TIFF_COMPRESSION, 1]
        with ThreadPoolExecutor() as pool:
            for i, picture in enumerate(pool.map(draw, range(distinct))):
                cv2.imwrite(f"{folder}/{i}.{suffix}", picture, flags)
        for i in range(distinct, count):
            os.link(folder / f"{i % distinct}.{suffix}", folder / f"{i}.{suffix}")
        return folder

    def clip(self, draw: Draw, frames: int, megabits: int = 12) -> Path:
        """H.264, with a key frame at each repeat."""
        loop, path = (self.work / f"{draw.__name__}{end}.mp4" for end in ("", frames))
        if not loop.exists():
            source = self.pictures(draw, LOOP_FRAMES, LOOP_FRAMES)
            encoding = f"-c:v libx264 -preset veryfast -b:v {megabits}M -pix_fmt yuv420p"
            subprocess.check_call(f"ffmpeg -v error -i {source}/%d.jpg {encoding} {loop}".split())
        repeats = f"-stream_loop {frames // LOOP_FRAMES - 1}"
        subprocess.check_call(f"ffmpeg -v error -y {repeats} -i {loop} -c copy {path}".split())
        return path

    def stack(self, count: int, stripes: float) -> Path:
        """It drifts, and each column's gain is off by about `stripes`."""
        shape = (2048, 2048)
        grey = cv2.cvtColor(cv2.resize(self.photo, (3300, 2200)), cv2.COLOR_BGR2GRAY)
        gains = 1 + stripes * noise((1, 2048), 8)
        views = [100 + np.float32(12) * grey[3 * i :, 5 * i :][:2048, :2048] for i in range(8)]
        pages = [np.asarray(gains * v + 20 * noise(shape, i), "u2") for i, v in enumerate(views)]
        path = self.work / "stack.tif"
        every_page = islice(cycle(pages), count)
        tifffile.imwrite(path, every_page, shape=(count, *shape), dtype="uint16", bigtiff=True)
        return path

    def volumes(self, count: int) -> Path:
        counts = np.random.default_rng(0).poisson(30, (64, 512, 512)).astype(np.uint16)
        path = self.work / "volumes.tif"
        planes = islice(cycle(counts), 64 * count)
        layout = {"shape": (count, *counts.shape), "dtype": "uint16", "metadata": {"axes": "TZYX"}}
        tifffile.imwrite(path, planes, imagej=True, **layout)  # type: ignore[arg-type]
        return path
