"""Labelled pictures, and the variations of them that the networks learn from."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
from numpy.typing import NDArray

Image = NDArray[Any]
Random = np.random.Generator


@dataclass
class Picture:
    name: str
    label: str
    source: str
    angle: float
    grey: Image


def read_folder(folder: Path) -> list[Picture]:
    """Its manifest.tsv has the columns name, label, repository and angle."""
    with open(folder / "manifest.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    pictures = []
    for row in rows:
        path = str(folder / row["name"])
        pixels = cv2.imread(path, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
        values = np.nan_to_num(tifffile.imread(path) if pixels is None else pixels).astype("f4")
        grey = values[..., :3].mean(axis=2) if values.ndim == 3 else values
        angle = float(row["angle"] or 90)
        pictures.append(Picture(row["name"], row["label"], row["repository"], angle, grey))
    return pictures


def log_uniform(random: Random, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def levels(image: Image) -> Image:
    """Stretches it from 40 to 215, which leaves room for a fault."""
    low, high = np.percentile(image[::2, ::2], [0.1, 99.9])
    return np.asarray(40 + 175 * ((image - low) / max(high - low, 1e-9)).clip(0, 1), "f4")


def cropped(image: Image, random: Random, shortest: float = 100) -> Image:
    side = log_uniform(random, shortest, 640)
    height, width = (min(round(side * random.uniform(0.8, 1.25)), each) for each in image.shape)
    top, left = random.integers([len(image) - height + 1, image.shape[1] - width + 1])
    return image[top : top + height, left : left + width]


def varied(image: Image, random: Random) -> Image:
    """Gives a part of the picture, as another camera might have taken it."""
    if random.random() < 0.4 and min(image.shape) > 200:
        scale = log_uniform(random, 200 / min(image.shape), 1)
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    image = cropped(image, random)
    if random.random() < 0.25:
        scale = log_uniform(random, 1, 3)
        stretch = log_uniform(random, 0.6, 1.7)
        larger = cv2.resize(
            image, None, fx=scale, fy=scale * stretch, interpolation=cv2.INTER_CUBIC
        )
        image = cropped(larger, random, 200)
    if random.random() < 0.15:
        degrees = random.normal(0, random.choice([0.5, 20]))
        turn = cv2.getRotationMatrix2D((image.shape[1] / 2, len(image) / 2), degrees, 1)
        image = cv2.warpAffine(image, turn, image.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    image = image.T if random.random() < 0.5 else image
    return image.max() - image if random.random() < 0.15 else image


def woven(random: Random) -> Image:
    """Draws cloth, mesh or a crystal: it fills the picture, and is nearly but not quite regular."""
    shape = tuple(random.integers(200, 500, 2))

    def field(cells: int) -> Image:
        values = random.normal(0, 1, (cells, cells)).astype("f4")
        return cv2.resize(values, shape[::-1], interpolation=cv2.INTER_CUBIC)

    y, x = np.indices(shape, "f4")
    turn = random.choice([0, random.normal(0, 0.02), random.uniform(0, np.pi)])
    pitch, slack = log_uniform(random, 3, 30), log_uniform(random, 0.03, 0.5)
    threads = []
    for angle in turn, turn + random.choice([np.pi / 2, np.pi / 2, np.pi / 3]):
        place = (x * np.cos(angle) + y * np.sin(angle)) / (pitch * random.uniform(0.7, 1.4))
        place += slack * (field(5) + field(30) / 3)
        own = random.normal(1, random.uniform(0, 0.3), 1024)[np.floor(place).astype(int) % 1024]
        threads.append(own * abs(np.sin(np.pi * place)) * log_uniform(random, 0.3, 1))
    cloth = threads[0] + threads[1] + random.uniform(-1, 2) * threads[0] * threads[1]
    grain = log_uniform(random, 0.05, 0.6) * field(int(random.integers(60, 300)))
    return np.asarray(cloth + cloth.std() * (grain + random.uniform(0, 0.5) * field(3)), "f4")


def tiled(random: Random) -> Image:
    """Draws windows, bricks, channels or atoms: one thing many times over, in uneven light."""
    height, width = random.integers(200, 640, 2)
    cell = [round(log_uniform(random, 10, 90) * random.uniform(0.8, 1.2))] * 2
    cell[1] = round(
        cell[0] * random.choice([1, 1.73, random.uniform(0.6, 1.6), random.uniform(3, 12)])
    )
    motif = np.zeros((64, 64), "f4")
    for _ in range(random.choice([1, 2, 5])):
        x, y, across, down = (
            int(each) for each in random.integers([12, 12, 4, 4], [52, 52, 28, 28])
        )
        level, thickness = (random.uniform(0.3, 1),), int(random.choice([-1, -1, 3]))
        if random.random() < 0.5:
            cv2.circle(motif, (x, y), across, level, thickness)
        else:
            cv2.rectangle(motif, (x - across, y - down), (x + across, y + down), level, thickness)
    if random.random() < 0.4:
        motif[:] = 0
        joint = random.integers(1, 7)
        motif[:joint] = motif[32 : 32 + joint] = motif[:32, :joint] = motif[
            32:, 32 : 32 + joint
        ] = 1
    tile = cv2.resize(motif, (cell[1], cell[0]), interpolation=cv2.INTER_AREA)
    view = np.eye(3)
    view[:2] = cv2.getRotationMatrix2D(
        (0, 0), random.choice([0, 0, random.uniform(0, 90)]), random.uniform(0.9, 1.1)
    )
    view[2, :2] = random.normal(0, random.choice([0, 2e-5, 1e-4]), 2)
    wall = cv2.warpPerspective(tile, view, (int(width), int(height)), borderMode=cv2.BORDER_WRAP)
    wall = cv2.GaussianBlur(wall, (0, 0), log_uniform(random, 0.2, cell[0] / 6))

    def field(cells: int) -> Image:
        values = random.normal(0, 1, (cells, cells)).astype("f4")
        return cv2.resize(values, (int(width), int(height)), interpolation=cv2.INTER_CUBIC)

    light = 1 + random.uniform(0, 0.3) * field(3) + random.uniform(0, 0.2) * field(20)
    noise = log_uniform(random, 0.02, 1) * random.normal(0, 1, wall.shape)
    return np.asarray(wall * light + wall.std() * (noise + random.uniform(0, 0.7) * field(3)), "f4")


def grainy(random: Random) -> Image:
    """Draws what is busy everywhere, as gravel, foliage or speckle."""
    shape = tuple(random.integers(200, 640, 2))
    sizes = [log_uniform(random, 0.3, 6) for _ in range(random.integers(1, 4))]
    grain = sum(size * cv2.GaussianBlur(random.normal(0, 1, shape), (0, 0), size) for size in sizes)
    return np.asarray(np.tanh(log_uniform(random, 0.3, 6) * grain), "f4")


def painted(random: Random) -> Image:
    """Draws what has no grain, as a cartoon or a mask."""
    shape = tuple(random.integers(200, 640, 2))
    page = np.full(shape, random.uniform(0, 255), "f4")
    size = log_uniform(random, 8, 80)
    for _ in range(round(log_uniform(random, 10, 400))):
        x, y, across, down = (int(each) for each in random.uniform(0, [*shape[::-1], size, size]))
        level = (random.uniform(0, 255),)
        if random.random() < 0.5:
            cv2.rectangle(page, (x, y), (x + across, y + down), level, -1)
        else:
            cv2.ellipse(page, (x, y), (across // 2, down // 2), x, 0, 360, level, -1)
    page = np.asarray(cv2.GaussianBlur(page, (0, 0), log_uniform(random, 0.1, 1.5)))
    return np.asarray(page + random.normal(0, random.choice([0, 1, 3]), shape), "f4")


def ruled(random: Random) -> Image:
    """Draws the straight and even things that people make: rules, staves, bars, boxes and tiles."""
    height, width = random.integers(200, 640, 2)
    page = np.full((height, width), random.uniform(120, 255), "f4")
    for _ in range(random.integers(1, 4)):
        top, left = random.integers(0, [height // 2, width // 2]) * (random.random(2) < 0.6)
        bottom, right = [height, width] - random.integers(0, 90, 2) * (random.random(2) < 0.6)
        pitch = log_uniform(random, 5, 60)
        is_even = random.random() < 0.6
        ink = random.uniform(0, 200)
        thickness = max(round(pitch * random.uniform(0, 0.5) ** 1.5), 1)
        group, gap = (
            (random.integers(2, 7), random.uniform(1.5, 7)) if random.random() < 0.4 else (1, 1)
        )
        y, line = float(top), 0
        while y < bottom:
            rows = thickness * (1 if is_even else random.integers(1, 4))
            page[round(y) : round(y) + rows, left:right] = ink
            line += 1
            y += pitch * (1 if is_even else random.uniform(0.3, 2)) * (1 if line % group else gap)
        if random.random() < 0.5:
            page, height, width = page.T.copy(), width, height
    marks = np.zeros(page.shape, "u1")
    for x, row in random.integers(0, [width, height], (random.choice([0, 0, 30, 200]), 2)):
        cv2.circle(marks, (int(x), int(row)), 4, (255,), -1)
    size = random.uniform(0.3, 1)
    for row in range(20, height * (random.random() < 0.7), int(log_uniform(random, 25, 90) * size)):
        word = "".join(map(chr, random.integers(48, 123, random.integers(0, 40))))
        cv2.putText(
            marks, word, (int(random.integers(width // 2)), row), 3, size, (255,), 1, cv2.LINE_AA
        )
    page *= 1 - marks / random.uniform(255, 400)
    page = np.asarray(cv2.GaussianBlur(page, (0, 0), log_uniform(random, 0.2, 3)))
    return np.asarray(page + random.normal(0, random.choice([0, 0.5, 2, 5]), page.shape), "f4")


def barred(random: Random) -> Image:
    """Draws a few long, soft bars that stand out, as posts, channels or the lanes of a gel."""
    height, width = random.integers(200, 640, 2)
    page = np.zeros((height, width), "f4")
    for _ in range(random.integers(1, 4)):
        pitch = log_uniform(random, 20, 200)
        thickness = round(log_uniform(random, 3, pitch / 2))
        top, bottom = np.sort(random.integers(0, len(page) // 3, 2) + [0, len(page) * 2 // 3])
        level, unevenness = random.uniform(0.3, 1), random.uniform(0, 0.3)
        for x in np.arange(random.uniform(0, pitch), page.shape[1], pitch).astype(int):
            page[top:bottom, x : x + thickness] = level * random.normal(1, unevenness)
        page = page.T.copy()
    page += random.uniform(0, 0.3) * cv2.GaussianBlur(page, (0, 0), log_uniform(random, 4, 20))
    page = np.asarray(cv2.GaussianBlur(page, (0, 0), log_uniform(random, 0.7, 4)))
    return np.asarray(page + random.normal(0, log_uniform(random, 0.001, 0.05), page.shape), "f4")


def drawn(random: Random, count: int) -> list[Picture]:
    """A corpus has few of the clean pictures that look most like faults."""
    return [
        Picture(
            "",
            "clean",
            f"drawn {i}",
            90,
            (ruled, woven, tiled, painted, grainy, barred)[i % 6](random),
        )
        for i in range(count)
    ]


def in_the_dark(image: Image, random: Random) -> Image:
    """Leaves only a part of it lit, as a field stop or a lone specimen does."""
    y, x = np.indices(image.shape) / np.reshape(image.shape, (2, 1, 1))
    reach = np.hypot(x - random.normal(0.5, 0.1), y - random.normal(0.5, 0.1))
    light = (log_uniform(random, 5, 300) * (random.uniform(0.3, 0.55) - reach)).clip(0, 1)
    noise = random.normal(0, log_uniform(random, 0.1, 4), image.shape)
    return np.asarray(10 + image * light + noise, "f4")


def in_false_colour(image: Image, random: Random) -> Image:
    """Gives one channel of a colour map, which rises, levels off and falls."""
    turns = (image - image.mean()) / (image.std() * random.uniform(3, 8) + 1e-9) + random.random()
    return np.asarray(128 + (random.uniform(60, 200) * np.sin(2 * np.pi * turns)).clip(-120, 120))


def saved(image: Image, random: Random) -> Image:
    """Mostly rounds it to 8 bits, and sometimes adds noise or JPEG's blocks."""
    if random.random() < 0.1:
        return np.asarray(image, "f4")
    if random.random() < 0.2:
        image = image + random.normal(0, log_uniform(random, 0.5, 8), image.shape)
    pixels = np.rint(image).clip(0, 255).astype("u1")
    if random.random() < 0.2:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(60, 96))]
        pixels = np.asarray(cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], 0))
    return np.asarray(pixels, "f4")
