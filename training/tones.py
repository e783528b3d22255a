"""Examples of waves that are interference, and of waves that belong to the picture."""

import ctypes
from collections.abc import Iterator

import cv2
import numpy as np
from pictures import Image, Picture, Random, cropped, levels, log_uniform, saved, varied

#: An example is the evidence, whether the wave is interference, and how much it counts.
Example = tuple[Image, bool, float]
ROW = 72
#: This column tells how much of a wave is in the calm parts too.
AGREEMENT = 19
LABELS = ["tones"]
#: Each picture gives so many variations, and so many more pictures are drawn.
TURNS, DRAWN = 50, 3000


def measure(library: ctypes.CDLL, image: Image) -> Image:
    pixels = np.ascontiguousarray(image, "f4")
    rows = np.zeros((128, ROW), "f4")
    return rows[: library.measure_tones(pixels.ctypes, image.shape[1], len(image), rows.ctypes)]


def evidence_of(library: ctypes.CDLL, image: Image) -> Image:
    return measure(library, image)[:, 2:]


def amplitude(image: Image, fx: Image, fy: Image) -> Image:
    height, width = image.shape
    across = np.hanning(width)[:, None] * np.exp(-2j * np.pi * np.arange(width)[:, None] * fx)
    down = np.hanning(height)[:, None] * np.exp(-2j * np.pi * np.arange(height)[:, None] * fy)
    sums = ((image - image.mean()) @ across.astype("c8") * down).sum(axis=0)
    return np.asarray(8 * abs(sums) / image.size)


def fault(clean: Image, random: Random) -> Image:
    """Gives what interference, flicker, a paper's weave, a moire or a print screen adds."""
    y, x = 2 * np.pi * np.indices(clean.shape, "f4")

    def field(cells: int) -> Image:
        values = random.normal(0, 1, (cells, cells)).astype("f4")
        return cv2.resize(values, clean.shape[::-1], interpolation=cv2.INTER_CUBIC)

    def phase(frequency: float, angle: float) -> Image:
        across, down = float(frequency * np.cos(angle)), float(frequency * np.sin(angle))
        return np.asarray(across * x + down * y + float(random.uniform(0, 7)))

    def any_angle() -> float:
        return float(random.choice([0, np.pi / 2, *random.uniform(0, np.pi, 5)]))

    kind = random.choice(
        ["tones", "bands", "weave", "moire", "screen"], p=[0.45, 0.12, 0.15, 0.18, 0.1]
    )
    size = log_uniform(random, 1, 20)
    if kind == "tones":
        frequencies = [log_uniform(random, 0.03, 0.55) for _ in range(random.choice([1, 2, 3, 5]))]
        # A scene hides coarse tones, so only strong ones are of any account.
        pattern = sum(
            np.cos(phase(each, any_angle())) * random.uniform(0.3, 1) * max(1, 0.1 / each)
            for each in frequencies
        )
        size *= 4 if random.random() < 0.15 else 1
        return np.asarray(size * pattern * (clean / clean.mean() if random.random() < 0.2 else 1))
    if kind == "bands":
        turns = phase(log_uniform(random, 0.03, 0.3), random.choice([0, np.pi / 2, any_angle()]))
        pattern = np.tanh(log_uniform(random, 1, 5) * (np.cos(turns) + random.uniform(-0.8, 0.8)))
        return np.asarray(
            min(size, 12) * pattern * (clean / clean.mean() if random.random() < 0.5 else 1)
        )
    frequency, angle = log_uniform(random, 0.07, 0.45), any_angle()
    if kind == "moire":
        bend = log_uniform(random, 0.3, 6) * field(3)
        pattern = np.cos(phase(max(frequency, 0.12), angle) + bend) * (1 + 0.4 * field(4))
        return np.asarray(log_uniform(random, 1, 6) * pattern)
    if kind == "screen":
        spot = np.cos(phase(frequency, angle)) + np.cos(phase(frequency, angle + np.pi / 2))
        ink = 128 + 127 * np.tanh((clean - 128) / 32 - 2 * spot)
        return np.asarray(cv2.GaussianBlur(ink, (0, 0), log_uniform(random, 0.4, 1.2)) - clean)
    one = phase(frequency, angle)
    other = phase(
        frequency * random.uniform(0.6, 1.4), angle + random.choice([np.pi / 2, np.pi / 3])
    )
    pattern = sum(
        random.normal()
        / (i * i + j * j)
        * np.cos(i * one + j * other + float(random.uniform(0, 7)))
        for i in range(3)
        for j in range(-2, 3)
        if (i, j) > (0, 0)
    )
    return np.asarray(size * pattern * (1 + random.uniform(0, 0.3) * field(5)))


def examples(
    library: ctypes.CDLL, picture: Picture, random: Random, count: int
) -> Iterator[Example]:
    turns = {"clean": count, "stripes": 0}.get(picture.label, count // 4)
    for turn in range(turns):
        added = None
        if picture.label != "clean":
            image = cropped(picture.grey, random, 400)
        elif turn % 2 == 0:
            image = varied(picture.grey, random)
            if random.random() < 0.1:
                # A pattern on a small part is for `descreen`, or belongs to a thing.
                image = levels(image)
                if random.random() < 0.4:
                    paper = random.normal(220, random.uniform(0.5, 3), image.shape)
                    image = np.asarray(paper, "f4")
                top, left = random.integers(0, np.array(image.shape) // 2 + 1)
                part = image[top:, left:][: len(image) * 2 // 5, : image.shape[1] * 2 // 5]
                part -= random.choice([0, 0.4]) * part.mean()
                part += 3 * fault(part, random)
            image = image if random.random() < 0.5 else saved(levels(image), random)
        else:
            clean = levels(varied(picture.grey, random))
            added = fault(clean, random)
            image = saved(clean + added, random)
        if random.random() < 0.15:
            bars = random.integers(0, 160, 2) * (random.random(2) < 0.7)
            bars = np.c_[bars, bars]
            image = np.pad(
                image, bars, constant_values=random.choice([0, image.min(), image.max()])
            )
            added = np.pad(added, bars) if added is not None else None
        rows = measure(library, image)
        if picture.label == "screen":
            rows = rows[rows[:, AGREEMENT] > 0.5]
        # A picture of many waves gives its strongest, and a sample of the rest.
        rows = rows[(np.arange(len(rows)) < 6) | (random.random(len(rows)) < 8 / max(len(rows), 1))]
        fx, fy = rows[:, 0], rows[:, 1]
        sizes = amplitude(image, fx, fy)
        if picture.label != "clean":
            is_fault = np.hypot(fx, fy) > 0.04
        else:
            is_fault = 2 * amplitude(added, fx, fy) > sizes if added is not None else sizes < 0
        # A mistake counts by how much it would change the picture. The few real faults count more.
        weights = (sizes / (0.03 * image.std() + 1e-20)).clip(0.05, 1)
        weights = np.where(is_fault, np.maximum(weights, 0.2 if added is not None else 2), weights)
        yield from zip(rows[:, 2:], is_fault, weights, strict=True)
