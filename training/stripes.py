"""Examples of stripes, and of pictures without any."""

import ctypes
from collections.abc import Iterator

import cv2
import numpy as np
from pictures import (
    Image,
    Picture,
    Random,
    cropped,
    in_false_colour,
    in_the_dark,
    levels,
    log_uniform,
    saved,
    varied,
)

#: An example is the evidence, whether it shows stripes, and then what they are like: whether some
#: run the whole length, whether some fade, and the logarithm of their width.
Example = tuple[Image, bool, tuple[float, float, float]]
UNKNOWN = (np.nan, np.nan, np.nan)
#: Stripes that are smoothed over more pixels than this are bands.
WIDE = 2.5
LABELS = ["stripes"]
#: Each picture gives so many variations, and so many more pictures are drawn.
TURNS, DRAWN = 70, 1800


def measure(library: ctypes.CDLL, image: Image) -> Image:
    pixels = np.ascontiguousarray(image, "f4")
    rows = np.zeros(1024, "f4")
    length = library.measure_stripes(pixels.ctypes, image.shape[1], len(image), rows.ctypes)
    return rows[: 2 * length].reshape(2, length)


def evidence_of(library: ctypes.CDLL, image: Image) -> Image:
    return measure(library, image)[:, 1:]


def pattern(shape: tuple[int, ...], random: Random, width: float, length: float) -> Image:
    """Gives vertical stripes of deviation 1, which fade over `length` unless that is 0."""
    rows = round(shape[0] / length) + 3 if length else 1
    values = random.standard_t(random.choice([4, 100]), (rows, shape[1])).astype("f4")
    if not length and random.random() < 0.15:
        period = random.integers(2, 17)
        values = 0.5 * values + np.resize(values[0, :period], shape[1])
    if not length and width > WIDE and random.random() < 0.5:
        turns = np.cumsum(random.normal(1, 0.5, shape[1])) / (width * random.uniform(4, 7))
        values = values + random.uniform(0.5, 2) * np.cos(2 * np.pi * turns).astype("f4")
    smooth = cv2.GaussianBlur(values, (0, 0), width, sigmaY=0.6)
    smooth += random.choice([0, 0.1, 0.3]) * smooth.std() * values
    whole = cv2.resize(smooth, shape[::-1], interpolation=cv2.INTER_CUBIC)
    return np.asarray((whole - whole.mean()) / (whole.std() + 1e-9))


def striped(clean: Image, random: Random) -> tuple[Image, float, tuple[float, float, float]]:
    """Returns the picture with stripes near vertical, their slope, and what they are like."""
    height, width = clean.shape
    kind = random.choice(["fixed", "fading", "both"], p=[0.55, 0.35, 0.1])
    slope = 0.0
    if kind == "fading" and random.random() < 0.4:
        # A beam is never quite in line with the sensor.
        slope = random.normal(0, 0.006)
    elif random.random() < 0.2:
        slope = random.normal(0, 0.02) if random.random() < 0.4 else random.uniform(-1.1, 1.1)
        slope = min(max(slope, -1.0), 1.0)
    shape = (height, width + int(abs(slope) * height) + 2)
    across = 0.3 if kind == "fixed" and random.random() < 0.6 else log_uniform(random, 0.5, WIDE)
    if kind == "fixed" and random.random() < 0.25:
        across = log_uniform(random, WIDE, 6)
    values = np.zeros(shape, "f4")
    if kind != "fading":
        values += pattern(shape, random, across, 0)
    if kind != "fixed":
        values += pattern(shape, random, across, log_uniform(random, 50, 350))
    shear = np.array([[1, slope, max(-slope * height, 0)], [0, 1, 0]])
    values = cv2.warpAffine(
        values, shear, (width, height), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    )
    if random.random() < (0.4 if kind == "fading" else 0.2):
        # They cover a part, or answer to the scene. Lines that differ along them are streaks.
        cells = random.normal(0.3, 1, (random.choice([1, 2, 3]), random.choice([1, 3, 4])))
        cover = cv2.resize(cells, (width, height), interpolation=cv2.INTER_CUBIC)
        if cells.size > 1:
            steepness = random.choice([2, 50])
            values *= (steepness * (cover - np.quantile(cover, random.uniform(0.2, 0.6)))).clip(
                0, 1.5
            )
        kind = "fading" if len(cells) > 1 else kind
    # Stripes that hide in the picture's grain are not worth removing.
    grain = float(np.median(abs(np.diff(clean[::3], axis=1))))
    least = max(1.0, grain / 4) * max(across, 1) * (1 if kind == "fixed" else 2.5)
    # Wide bands that outweigh the scene could as well be the scene.
    most = 14.0 if kind == "fixed" else 30.0
    most = min(most, float(clean.std()) / 3) if across > WIDE else most
    values = values * log_uniform(random, least, max(most, 1.5 * least))
    if random.random() < 0.5:
        values = values * (clean - random.uniform(0, 40)) / clean.mean()
    return clean + values, slope, (kind != "fading", kind != "fixed", np.log(max(across, 0.5)))


def examples(
    library: ctypes.CDLL, picture: Picture, random: Random, count: int
) -> Iterator[Example]:
    if picture.label == "stripes":
        side = int(abs(picture.angle - 90) > 45)
        for _ in range(2 * count):
            yield measure(library, cropped(picture.grey, random, 250))[side, 1:], True, UNKNOWN
    if picture.label != "clean":
        return
    for turn in range(count):
        clean = varied(picture.grey, random)
        look = random.choice(["plain", "dark", "false colour"], p=[0.8, 0.12, 0.08])
        if turn % 2 == 0:
            if look != "plain":
                clean = (in_the_dark if look == "dark" else in_false_colour)(levels(clean), random)
            image = clean if random.random() < 0.5 else saved(levels(clean), random)
            yield from ((row[1:], False, UNKNOWN) for row in measure(library, image))
            continue
        image, slope, kind = striped(levels(clean), random)
        is_plaid = random.random() < 0.1
        if is_plaid:
            image = striped(image.T, random)[0].T
        if look == "dark":
            image = in_the_dark(image, random)
        if look == "false colour":
            # No one response to the brightness fits such stripes.
            image, kind = in_false_colour(image, random), (False, True, kind[2])
        along, across = measure(library, saved(image, random))
        if abs(along[0] - slope) * len(image) < 2:
            yield along[1:], True, kind
        if abs(slope) < 0.7 and not is_plaid:
            yield across[1:], False, UNKNOWN
