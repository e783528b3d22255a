"""Aligning and steadying, on modelled recordings whose true motion is known."""

import glob
import os

import cv2
import numpy as np
import pytest
from folders import ffmpeg, pages, rows, write
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import fourcorner as fc

RANDOM = np.random.default_rng
SIDE = 144
Y, X = np.indices((SIDE, SIDE))
DRIFT = np.cumsum([(0, 0), *RANDOM(5).normal(1.5, 0.7, (7, 2))], 0)
RAW = ["-f", "rawvideo", "-pix_fmt", "gray"]


def spots(places, heights, sigma=2.5):
    distances = (X[..., None] - places[:, 0]) ** 2 + (Y[..., None] - places[:, 1]) ** 2
    return np.exp(-distances / (2 * sigma**2)) @ heights


def cells(seed=0):
    random = RANDOM(seed)
    places, heights = random.uniform(0, SIDE, (40, 2)), random.uniform(60, 200, 40)
    return np.stack([100 + spots(places + each, heights) for each in DRIFT])


def shifts_of(transforms):
    middle = (SIDE - 1) / 2
    return (transforms @ [middle, middle, 1])[:, :2] - middle


def hot_pixels(light):
    return light + (RANDOM(1).random(X.shape) < 0.003) * RANDOM(2).uniform(2e3, 2e4, X.shape)


def interference(light):
    return light + 40 * np.sin(0.7 * X + 0.25 * Y + RANDOM(1).uniform(0, 7, (len(light), 1, 1)))


def fixed_pattern(light):
    return light + 100 + RANDOM(1).normal(0, 15, X.shape) + RANDOM(2).normal(0, 5, SIDE)


def field_stop(light):
    return light * (64 - np.hypot(X - 72, Y - 72)).clip(0, 1) + 20


def vignette(light):
    return light * np.exp(-((X - 72) ** 2 + (Y - 72) ** 2) / 7000)


def caption(light):
    letters = cv2.putText(np.zeros(X.shape, "uint8"), "10 um 0:05", (6, 132), 0, 0.7, 1, 2)
    return np.where(letters, 4000, light)


@pytest.mark.parametrize(
    "fault", [hot_pixels, interference, fixed_pattern, field_stop, vignette, caption]
)
def test_it_follows_the_scene_and_not_the_instrument(backend, fault):
    counts = RANDOM(3).poisson
    lapse = np.uint16(caption(counts(cells())) if fault is caption else counts(fault(cells())))
    assert abs(shifts_of(fc.align(lapse, backend=backend)[1]) - DRIFT).max() < 0.5


def strong_pattern(light):
    return light + 300 + RANDOM(1).normal(0, 60, X.shape)


def columns(light):
    return light + 200 + RANDOM(1).normal(0, 40, SIDE)


def bright_field_stop(light):
    return field_stop(light + 600)


def bright_vignette(light):
    return vignette(light + 2500)


def graticule(light):
    return light * np.where((X % 32 < 2) | (Y % 32 < 2), 0.4, 1)


@pytest.mark.parametrize(
    "fault", [strong_pattern, columns, bright_field_stop, bright_vignette, graticule]
)
def test_an_instrument_that_outweighs_the_scene_is_not_followed(backend, fault):
    lapse = np.uint16(RANDOM(3).poisson(fault(cells()).clip(0)))
    assert abs(shifts_of(fc.align(lapse, backend=backend)[1]) - DRIFT).max() < 0.5


def test_loose_images_are_searched_for_a_pattern_whatever_the_shards(folder):
    for number, frame in enumerate(RANDOM(3).poisson(strong_pattern(cells()).clip(0))):
        write(f"in/{number}.tif", np.uint16(frame))
    folder.run("-c", "align", "--set", "align.model=shift")
    folder.run("-c", "align", "--set", "align.model=shift", "--shard", "1/2", out="half")
    whole = [rows(f"out/transforms/{number}.csv")[0] for number in range(8)]
    assert_allclose([(float(row["h13"]), float(row["h23"])) for row in whole], DRIFT, atol=0.5)
    half = [rows(path)[0] for path in glob.glob("half/transforms/*")]
    assert half and all(row in whole for row in half)


def test_a_passer_by_does_not_make_the_scene_a_pattern(backend, town):
    lapse = np.float32(town[:256, :256] + RANDOM(0).normal(0, 2, (8, 256, 256)))
    for time, frame in enumerate(lapse):
        frame[80:160, 60 + 5 * time : 140 + 5 * time] = town[400:480, 400:480]
    assert abs(shifts_of(fc.align(lapse, backend=backend)[1])).max() < 0.1


def test_a_specimen_that_is_slowly_replaced_is_followed(backend):
    random = RANDOM(0)
    places, born = random.uniform(0, SIDE, (200, 2)), random.uniform(-8, 48, 200)
    drift = np.cumsum([(0, 0), *random.normal(0.3, 1, (39, 2))], 0)
    light = [spots(places + d, 300 * np.exp(-((t - born) ** 2) / 30)) for t, d in enumerate(drift)]
    lapse = np.uint16(random.poisson(np.add(light, 50)))
    assert abs(shifts_of(fc.align(lapse, backend=backend)[1]) - drift).max() < 1


@pytest.mark.parametrize("direction", [1, -1])
def test_migrating_nuclei_never_jump(backend, direction):
    path = os.environ.get("FOURCORNER_TEST_DATA", "../shared/data") + "/microscopy/drift_cancer.tif"
    if not os.path.exists(path):
        pytest.skip("FOURCORNER_TEST_DATA has no microscopy/drift_cancer.tif")
    for seed in range(6):
        added = RANDOM(seed).integers(0, 7, (40, 2))
        lapse = [
            f[y : y + 124, x : x + 124]
            for f, (x, y) in zip(pages(path)[::direction], added, strict=True)
        ]
        middles = fc.align(np.stack(lapse), backend=backend)[1][:, :2] @ [62, 62, 1] + added
        assert np.hypot(*np.diff(middles, axis=0).T).max() < 3


def test_a_specimen_that_stays_keeps_its_first_frame(backend):
    lapse = np.uint16(RANDOM(3).poisson(cells()))
    found, wanted = (fc.align(lapse, backend=backend, against=x)[1] for x in ("auto", "first"))
    assert_allclose(shifts_of(found), shifts_of(wanted), atol=0.05)


DEPTHS = np.array([0, 0.4, 1.3, 2.7])


def volumes():
    random = RANDOM(0)
    places, planes = random.uniform(15, SIDE - 25, (30, 2)), random.uniform(4, 8, 30)

    def volume(d, dz):
        return [spots(places + d, 900 * np.exp(-((z - planes - dz) ** 2) / 3)) for z in range(16)]

    return np.array([volume(d, dz) for d, dz in zip(DRIFT, DEPTHS, strict=False)]) + 20


@pytest.mark.parametrize("axes", ["TZCYX", "TCZYX", "CZTYX"])
def test_arrays_of_volumes_move_as_scipy_moves_them(backend, axes):
    light = volumes()
    order = ["TZCYX".index(name) for name in axes]
    lapse = np.stack([0 * light + 5, light], 2).transpose(order)
    how = {"axes": axes, "interpolation": "linear", "backend": backend}
    found, moves = fc.align(lapse, "shift", channel=1, **how)
    assert_allclose(moves[:, :3, 3], np.c_[DRIFT[:4], DEPTHS], atol=0.05)
    wanted = ndimage.shift(light[3], -moves[3, 2::-1, 3], order=1)
    last = found.transpose(np.argsort(order))[3, :, 1]
    assert_allclose(last[:13, :-9, :-9], wanted[:13, :-9, :-9], atol=1e-2)
    assert not last[14:].any()
    assert_allclose(fc.align(lapse, transforms=moves, **how)[0], found, atol=1e-3)


def test_a_volume_moves_as_one_and_its_channels_follow(folder):
    random, depths, light = RANDOM(0), DEPTHS, volumes()
    lapse = np.uint16(np.stack([random.poisson(light), 3 * light], 2))
    write("in/a.tif", lapse, imagej=True, metadata={"axes": "TZCYX"})
    folder.run("-c", "align")
    table = rows("out/transforms/a.csv")
    assert len({(row["h13"], row["h23"], row["dz"]) for row in table}) == 4 and len(table) == 128
    assert_allclose([float(row["dz"]) for row in table[::32]], depths, atol=0.1)
    follower = pages("out/filtered/a.tif").reshape(lapse.shape)[:, :12, 1, :-10, :-10] / 3
    assert abs(follower - light[0, :12, :-10, :-10]).max() < 0.12 * light.max()


@pytest.mark.parametrize("interpolation", ["cubic", "linear"])
def test_single_photons_keep_their_sum(folder, interpolation):
    photons = np.pad(RANDOM(0).poisson(0.3, (SIDE - 40,) * 2), 20)
    lapse = np.uint16([(frame, photons) for frame in 20 * cells()])
    write("in/a.tif", lapse, imagej=True, metadata={"axes": "TCYX"})
    folder.run("-c", "align", "--set", f"align.interpolation={interpolation}")
    assert_allclose(pages("out/filtered/a.tif")[1::2].sum((1, 2)), photons.sum(), rtol=0.03)


@pytest.mark.parametrize("interpolation, order", [("linear", 1), ("nearest", 0)])
def test_other_interpolations_are_scipys(backend, interpolation, order):
    lapse = np.float32(cells())
    found, moves = fc.align(lapse, model="shift", interpolation=interpolation, backend=backend)
    wanted = ndimage.shift(lapse[3], -moves[3, 1::-1, 2], order=order)
    assert_allclose(found[3, :-9, :-9], wanted[:-9, :-9], atol=1e-3)


def test_a_mosaic_keeps_its_colours(folder):
    fits = pytest.importorskip("astropy.io.fits")
    gains = np.tile([[1, 0.6], [0.6, 0.25]], (SIDE // 2,) * 2)
    for number, light in enumerate(10 * cells()[:3]):
        header = fits.Header({"BAYERPAT": "RGGB", "ROWORDER": "TOP-DOWN"})
        fits.writeto(f"in/{number}.fits", np.float32(light * gains), header)
    folder.run("-c", "align")
    found = pages(glob.glob("out/filtered/2.*")[0]) / gains
    assert_allclose(found[4:-9, 4:-9], 10 * cells()[0, 4:-9, 4:-9], rtol=0.08)


def test_no_corner_lies_on_the_rim(backend, stack):
    processor = fc.Processor("align", detector="fast", backend=backend)
    result = [processor(frame) for frame in stack[:4]][-1]
    clear = ndimage.distance_transform_edt(result.filtered > 0)
    points = result.keypoints
    assert len(points) > 100 and clear[np.int32(points["y"]), np.int32(points["x"])].min() > 3


@pytest.fixture(scope="module")
def town():
    image = np.full((700, 900), 128, "float32")
    for x, y, width, height, value in RANDOM(0).integers(
        [0, 0, 6, 6, 40], [900, 700, 50, 50, 220], (2500, 5)
    ):
        image[y : y + height, x : x + width] = value
    return ndimage.gaussian_filter(image, 1)


def shake(seed, size, hertz=(1, 7)):
    """Returns a smooth function of the time, which is counted in frames."""
    random = RANDOM(seed)
    rates, phases = random.uniform(*hertz, 12) * 2 * np.pi / 25, random.uniform(0, 7, 12)
    return lambda t: size * np.sin(np.multiply.outer(t, rates) + phases).sum(-1) / 6**0.5


def filmed(town, count, row_times=0.0, turn=0.0, zoom=0.0, pixel_width=1, size=2.5):
    """`row_times` says when each row is taken, after its frame's start."""
    y, x = np.indices((180, 320), "float32") - np.float32([89.5, 159.5])[:, None, None]
    frames = []
    for frame in range(count):
        t = frame + np.reshape(row_times, (-1, 1))
        place = (x * pixel_width + 1j * y) * np.exp(1j * shake(3, turn)(t) - zoom * frame)
        place = place + 450 + 350j + shake(1, size)(t) + 1j * shake(2, size)(t)
        frames.append(cv2.remap(town, *np.float32([place.real, place.imag]), cv2.INTER_CUBIC))
    return np.uint8(np.round(frames).clip(0, 255))


def steadied(folder, frames, *options):
    ffmpeg(
        *RAW,
        "-s",
        "320x180",
        "-i",
        "-",
        "-c:v",
        "ffv1",
        "-color_range",
        "pc",
        *options,
        "in/a.mkv",
        given=frames.tobytes(),
    )
    folder.run("-c", "stabilize", "--set", "output.video=lossless")
    found = ffmpeg("-i", glob.glob("out/filtered/*")[0], *RAW, "-")
    return np.frombuffer(found, "uint8").reshape(frames.shape)


def steps_of(frames):
    """OpenCV's flow of a grid of points, from each frame to the next."""
    height, width = frames[0].shape
    grid = np.float32(np.mgrid[20 : width - 19 : 20, 16 : height - 15 : 12]).reshape(2, -1).T.copy()
    frames = np.ascontiguousarray(frames)
    return grid, np.stack(
        [
            cv2.calcOpticalFlowPyrLK(a, b, grid, None, winSize=(15, 15))[0] - grid
            for a, b in zip(frames, frames[1:], strict=False)
        ]
    )


def typical(steps):
    """A steady pan does not count."""
    return np.median(np.linalg.norm(steps - np.mean(steps, 0), axis=-1))


def test_a_rolling_shutters_wobble_is_taken_out(folder, town):
    given = filmed(town, 75, np.linspace(-0.4, 0.4, 180), turn=0.002)
    grid, steps = steps_of(given)
    fits = [cv2.estimateAffinePartial2D(grid, grid + each, method=cv2.LMEDS)[0] for each in steps]
    whole_frame = typical(
        [grid + each - grid @ m[:, :2].T - m[:, 2] for each, m in zip(steps, fits, strict=True)]
    )
    assert typical(steps_of(steadied(folder, given))[1]) < whole_frame / 3


def test_each_field_is_steadied_at_its_own_time(folder, town):
    given = filmed(town, 40, (1 - np.arange(180) % 2) / 2)
    found = steadied(folder, given, "-vf", "setfield=bff")
    between = (found[:, 0:-2:2] + np.float32(found[:, 2::2])) / 2
    assert np.std(found[:, 1:-1:2] - between) < 1.2 * np.std(np.diff(town, 2, axis=0) / 2) + 0.5
    assert typical(steps_of(found[:, ::2])[1]) < 0.1


def test_turns_of_oblong_pixels_are_steadied(folder, town):
    found = steadied(folder, filmed(town, 40, turn=0.01, pixel_width=1.5), "-vf", "setsar=3/2")
    assert typical(steps_of(found)[1]) < 0.1


def test_bars_stay_still(folder, town):
    given = filmed(town, 30)
    given[:, :22] = given[:, -22:] = 0
    found = steadied(folder, given)
    assert_array_equal(found.min(axis=(0, 2)) > 0, given.min(axis=(0, 2)) > 0)
    assert not found[:, :22].any() and typical(steps_of(found[:, 22:-22])[1]) < 0.1


def test_a_zoom_is_not_shake(folder, town):
    given = filmed(town, 60, zoom=0.012, size=1)
    grid, steps = steps_of(steadied(folder, given))
    zooms = [np.hypot(*cv2.estimateAffinePartial2D(grid, grid + each)[0][:, 0]) for each in steps]
    assert_allclose(np.log(zooms), 0.012, atol=0.002)
