"""No value is cut off, spread or misread by default. NumPy, SciPy and OpenCV give the truth."""

import cv2
import numpy as np
import pytest
from folders import LUCY, ffmpeg, pages, rows, write
from scipy import ndimage, spatial

import fourcorner as fc

RANDOM = np.random.default_rng


def beads():
    sharp = np.zeros((12, 30, 30))
    sharp[6, [8, 20], [9, 22]] = 1
    blurred = ndimage.gaussian_filter(sharp, 1.2)
    return np.uint16(20 + blurred * 60000 / blurred.max())


def test_deconvolved_peaks_keep_their_light(folder, backend):
    write("in/a.tif", beads())
    assert folder.run(*LUCY)["a.tif"]["clipped"] == 0
    psf = pages("psf.tif")
    results = [
        pages("out/filtered/a.tif"),
        fc.deconvolve(beads(), psf, backend=backend),
        fc.deconvolve(beads(), psf[2], backend=backend),
    ]
    for result in results:
        assert result.dtype == "float32" and result.max() > 70000
        assert result.sum(dtype=float) == pytest.approx(beads().sum(dtype=float), rel=0.01)
    assert fc.filter(beads()[6], "wiener", backend=backend).dtype == "uint16"


def test_a_picture_that_was_asked_for_keeps_its_type(folder, grey):
    write("in/a.tif", grey)
    folder.run("--set", "filters=richardson_lucy", "--set", "output.image=png")
    assert cv2.imread("out/filtered/a.png", cv2.IMREAD_UNCHANGED).dtype == "uint8"


@pytest.mark.parametrize(
    "settings",
    [
        ["filters={type: sharpen, amount: 6}"],
        ["filters={type: sharpen, amount: 6}", "memory=0.001"],
        ["filters=[{type: sharpen, amount: 6}, {type: destripe, angle: 90, model: offset}]"],
        ["filters=[{type: sharpen, amount: 6}, deperiodic]"],
        ["filters=[{type: sharpen, amount: 6}, flatten]"],
        ["filters={type: richardson_lucy, psf: {file: psf.tif}}"],
    ],
)
def test_the_manifest_counts_the_samples_that_were_cut_off(folder, grey, settings):
    write("in/a.tif", np.array([grey + 30, grey[::-1] + 30]))
    flags = [word for each in settings for word in ("--set", each)]
    count = folder.run(*flags, "--set", "output.depth=same")["a.tif"]["clipped"]
    folder.run(*flags, "--set", "output.depth=float", out="float")
    exact = np.rint(pages("float/filtered/a.tif"))
    assert count > 20
    assert count == pytest.approx(np.sum((exact < 0) | (exact > 255)), abs=2)


@pytest.mark.parametrize(
    "fill", [-3.4e38, np.finfo("float32").max, 9.96921e36, 1e20, -1e9, -9999, -32768]
)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_fill_values_are_holes_as_nan_is(backend, grey, fill, dtype):
    filled = np.array([grey[:60, :70]] * 4, dtype)
    filled[:, 10:20, 30:45] = fill
    with_nan = np.where(filled == filled[0, 10, 30], np.nan, filled)
    for work in (
        lambda array: fc.filter(array, "blur", backend=backend),
        lambda array: fc.deconvolve(array, np.ones((3, 3, 3)), iterations=2, backend=backend),
    ):
        expected = work(with_nan)
        result = work(filled)
        np.testing.assert_allclose(result[:, 10:20, 30:45], fill, rtol=1e-6)
        result[:, 10:20, 30:45] = np.nan
        np.testing.assert_array_equal(result, expected)


def test_huge_numbers_are_filtered_or_refused_but_never_spread(backend, grey):
    expected = ndimage.gaussian_filter(grey * 1.0, 2, mode="reflect", truncate=8)
    for scale, precision in (1e21, "single"), (1e200, "double"):
        result = fc.filter(grey * scale, "blur", sigma=2, precision=precision, backend=backend)
        np.testing.assert_allclose(result / scale, expected, atol=0.2)
    for work in (
        fc.filter,
        lambda array, _, **more: fc.deconvolve(array, np.ones((3, 3, 3)), **more),
    ):
        with pytest.raises(ValueError, match="beyond 1e24"):
            work(np.float32([grey] * 3) * 1e34, "blur", backend=backend)


@pytest.mark.parametrize("dtype", ["uint16", "float32"])
def test_zeros_that_pad_data_with_an_offset_are_holes(backend, grey, dtype):
    counts = RANDOM(1).poisson(400.0 + grey).astype(dtype)
    turned = ndimage.rotate(counts, 10, reshape=False, order=1)
    expected = fc.filter(turned, "blur", missing=0, backend=backend)
    np.testing.assert_array_equal(fc.filter(turned, "blur", backend=backend), expected)
    assert expected[turned > 0].min() > 400

    skewed = np.array([np.pad(counts[:40, :50], [(0, 0), (2 * z, 16 - 2 * z)]) for z in range(9)])
    psf = np.ones((3, 3, 3))
    np.testing.assert_array_equal(
        fc.deconvolve(skewed, psf, backend=backend),
        fc.deconvolve(skewed, psf, missing=0, backend=backend),
    )


@pytest.mark.parametrize("padded", [np.s_[:3], np.s_[-3:], np.s_[:, :7], np.s_[:, :, -5:]])
def test_a_volume_does_not_ring_at_padding_on_any_side(backend, padded):
    volume = np.uint16(RANDOM(1).poisson(30, (16, 40, 48)) + 100)
    volume[padded] = 0
    result = fc.deconvolve(volume, np.ones((5, 5, 5)), iterations=5, backend=backend)
    assert not result[padded].any()
    assert abs(result[volume > 0] - 130).max() < 25


def test_padding_of_8_bits_is_a_hole_only_where_it_would_ring(backend, grey):
    padded = np.pad(np.uint8(RANDOM(1).poisson(60 + grey / 2)), 20)
    for name, missing in ("wiener", 0), ("richardson_lucy", 0), ("blur", "none"):
        np.testing.assert_array_equal(
            fc.filter(padded, name, backend=backend),
            fc.filter(padded, name, missing=missing, backend=backend),
        )


def test_zeros_of_masks_photons_and_black_backgrounds_are_data(backend, grey):
    y, x = np.indices((90, 110))
    glow = 3000 * np.exp(-((x - 55) ** 2 + (y - 45) ** 2) / 300)
    pictures = [
        np.pad(np.full((30, 40), 1000), 30),
        RANDOM(1).poisson(glow / 100),
        glow,
        np.where(glow > 600, RANDOM(1).poisson(glow), 0),
        np.where((x // 3 + y // 3) % 2, RANDOM(1).poisson(3000, glow.shape), 0),
        np.clip(glow - 300 + RANDOM(1).normal(0, 20, glow.shape), 0, None),
    ]
    for picture in map(np.uint16, pictures):
        assert picture[0, 0] == 0
        expected = ndimage.gaussian_filter(picture * 1.0, 2, truncate=8)
        np.testing.assert_allclose(
            fc.filter(picture, "blur", sigma=2, backend=backend), expected, atol=1.5
        )


def corners(image, backend, right_of=0):
    found = fc.detect(image, backend=backend)
    return {(x, y) for x, y in zip(found.x, found.y, strict=True) if x > right_of}


def assert_alike(found, expected):
    """Rounding to 8 bits decides ties between neighbours, so a corner may move by a pixel."""
    distances, _ = spatial.KDTree(list(found)).query(list(expected))
    assert np.mean(distances < 1.5) > 0.9
    assert len(found) == pytest.approx(len(expected), rel=0.1)


@pytest.mark.parametrize("noise", [2, 150])
@pytest.mark.parametrize("level", [0, 65535])
@pytest.mark.parametrize(
    "defect", [np.s_[40, 50], np.s_[40:42, 50:52], np.s_[:, 50], np.s_[5::20, 5:120:20]]
)
def test_the_sensors_defects_leave_the_range_alone(backend, grey, defect, level, noise):
    thermal = np.uint16(20000 + 4.0 * grey + RANDOM(1).normal(0, noise, grey.shape))
    expected = corners(thermal, backend, 130)
    thermal[defect] = level
    assert len(expected) > 100
    assert_alike(corners(thermal, backend, 130), expected)


@pytest.mark.parametrize(("warmth", "width"), [(500, 30), (9000, 8), (9000, 110), (-5000, 40)])
def test_tracks_outlast_an_object_that_enters(backend, grey, warmth, width):
    processor = fc.Processor("track", backend=backend)
    counts = []
    for t in range(8):
        entered = np.zeros(grey.shape)
        entered[20:240, : width * max(t - 1, 0) // 6] = warmth
        frame = 8000 + 4.0 * grey + ndimage.gaussian_filter(entered, 1)
        result = processor(np.uint16(frame + RANDOM(t).normal(0, 2, grey.shape)))
        counts.append(np.sum(result.keypoints.x > 130))
    assert min(counts) > 0.75 * counts[0]
    assert np.sum((result.tracks.x > 130) & (result.tracks.age == 7)) > 50


@pytest.mark.parametrize("name", ["a.tif", "a.mkv"])
@pytest.mark.parametrize("present", [range(2, 9), range(5)])
def test_corners_outlast_an_object_that_comes_or_goes(folder, grey, name, present):
    frames = 8000 + 4.0 * grey + RANDOM(1).normal(0, 2, (9, *grey.shape))
    frames[present, 20:200, :70] += 9000
    frames = np.uint16(frames)
    if name == "a.tif":
        write("in/a.tif", frames)
    else:
        raw = ["-f", "rawvideo", "-pix_fmt", "gray16le", "-s", f"{grey.shape[1]}x{len(grey)}"]
        ffmpeg(*raw, "-i", "-", "-c:v", "ffv1", "in/a.mkv", given=frames.tobytes())
    folder.run("--save", "keypoints")
    found = [int(row["frame"]) for row in rows("out/keypoints/a.csv") if float(row["x"]) > 130]
    counts = np.bincount(found, minlength=9)
    assert counts.min() > 0.75 * counts.max() > 100


def test_a_colour_stack_holds_its_range_too(backend, grey):
    frames = 8000 + 4.0 * grey + RANDOM(1).normal(0, 2, (6, *grey.shape))
    frames[3:, 20:200, :70] += 9000
    found = fc.detect(np.uint16(np.stack([frames] * 3, axis=-1)), backend=backend)
    counts = np.bincount(found.frame[found.x > 130], minlength=6)
    assert counts.min() > 0.75 * counts.max() > 100


def test_a_subject_that_gets_brighter_is_no_intruder(folder, grey):
    frames = np.uint16([300 + gain * (grey / 255) ** 3 for gain in range(2000, 9000, 1000)])
    write("in/a.tif", frames)
    folder.run("--save", "keypoints")
    counts = np.bincount([int(row["frame"]) for row in rows("out/keypoints/a.csv")])
    assert counts.min() > 0.9 * counts.max()


def test_the_range_follows_a_change_of_exposure(backend, grey):
    processor = fc.Processor("track", backend=backend)
    counts = [len(processor(np.uint16(grey) * gain).keypoints) for gain in (4, 4, 40, 8)]
    assert counts == [counts[0]] * 4


def test_a_bright_subject_keeps_its_corners(backend, grey):
    y, x = np.indices((600, 700))
    photo = 1000 + 2.0 * x + y + RANDOM(1).normal(0, 5, x.shape)
    photo[60:320, 60:393] = 5000 + 200.0 * grey
    stretched = cv2.normalize(np.uint16(photo), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    expected = {point.pt for point in cv2.FastFeatureDetector_create(20).detect(stretched)}
    assert_alike(corners(np.uint16(photo), backend), expected)


@pytest.mark.parametrize("count", [2, 200])
def test_stars_set_the_range_however_few_they_are(backend, count):
    sky = np.zeros((200, 240))
    sky[tuple(RANDOM(1).integers(10, 190, (2, count)))] = 1e5
    sky = np.uint16(500 + ndimage.gaussian_filter(sky, 1.5) + RANDOM(2).normal(0, 5, sky.shape))
    stretched = cv2.normalize(sky, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    expected = {point.pt for point in cv2.FastFeatureDetector_create(20).detect(stretched)}
    assert_alike(corners(sky, backend), expected)


LENS = ["--set", "filters={type: richardson_lucy, iterations: 3, psf: {shape: widefield}}"]


@pytest.mark.parametrize(
    ("description", "per_unit", "counted_by"),
    [
        ("unit=micron", 10, "none"),
        ("unit=Micrometres\nspacing=1", 10, "none"),
        ("unit=\\u00B5m", 10, "none"),
        ("unit=um", 100000, "centimeter"),
        ("unit=nanometer\nspacing=1000", 0.01, "none"),
        ("unit=mm\nspacing=0.001", 10000, "none"),
    ],
)
def test_imagejs_ways_to_state_a_voxel(cpu_folder, description, per_unit, counted_by):
    text = f"ImageJ=1.54\nimages=12\nslices=12\n{description}\n"
    write(
        "in/a.tif", beads(), description=text, resolution=(per_unit,) * 2, resolutionunit=counted_by
    )
    cpu_folder.run(*LENS)
    cpu_folder.run(*LENS, "--set", "voxel={xy: 100, z: 1000}", out="stated")
    np.testing.assert_allclose(
        pages("out/filtered/a.tif"), pages("stated/filtered/a.tif"), rtol=1e-4
    )


def test_no_psf_is_drawn_for_oblong_pixels(cpu_folder):
    about = {"axes": "ZYX", "unit": "um"}
    write("in/a.tif", beads(), imagej=True, resolution=(10, 5), metadata=about)
    assert cpu_folder.run(*LENS, status=1)["a.tif"]["codes"] == ["no_voxel_size"]


def test_an_lsm_gives_its_axes_and_scale(cpu_folder):
    record = np.zeros(128, "uint8")
    record[:28] = np.int32([0x0400494C, 128, 30, 30, 6, 1, 2]).view("uint8")
    record[40:64] = np.float64([1e-7, 1e-7, 3e-7]).view("uint8")
    write("in/a.lsm", beads(), extratags=[(34412, "B", 128, record.tobytes(), True)])
    write("b.tif", beads().reshape(2, 6, 30, 30), imagej=True, metadata={"axes": "TZYX"})
    cpu_folder.run(*LENS)
    cpu_folder.run(*LENS, "--set", "voxel={xy: 100, z: 300}", source="b.tif", out="stated")
    np.testing.assert_allclose(
        pages("out/filtered/a.tif"), pages("stated/filtered/b.tif"), rtol=1e-4
    )


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"voxel": {"xy": 0.065, "z": 200}}, "micrometres, it is 65 nm"),
        ({"voxel": {"xy": 65, "z": 2e-7}}, "metres, it is 200 nm"),
        ({"voxel": {"xy": 65000, "z": 200}}, "it is 65 nm"),
        ({"psf": {"shape": "widefield", "wavelength": 0.52}}, "micrometres, it is 520 nm"),
    ],
)
def test_sizes_that_no_microscope_has_are_refused_with_the_likely_unit(change, advice):
    settings = {"psf": {"shape": "widefield"}, "voxel": {"xy": 65, "z": 200}} | change
    with pytest.raises(ValueError, match=advice):
        fc.deconvolve(beads(), **settings)
