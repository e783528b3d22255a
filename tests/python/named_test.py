"""Arrays of xarray and Dask, against `batch` on an OME-TIFF of the same data."""

import multiprocessing
import os
import warnings

import numpy as np
import pytest
import tifffile
from scipy import ndimage

import fourcorner as fc

xr = pytest.importorskip("xarray")
dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

pytestmark = pytest.mark.filterwarnings("ignore::fourcorner.ResultWarning")

LENS = {"microscope": "confocal", "na": 1.2, "index": 1.33, "excitation": 488}
WAVES = [520.0, 650.0]


def recording(times, planes, flaw=None, side=96):
    """Blobs in two channels that drift, as TCZYX."""
    random = np.random.default_rng(0)
    blobs = ndimage.gaussian_filter(
        random.random((2, planes + 8, side + 60, side + 70)), (0, 1, 2, 2)
    )
    blobs = 300 + 2000 * np.maximum(blobs - 0.48, 0) / blobs.std()
    frames = np.stack(
        [
            ndimage.shift(blobs, (0, 0.3 * t * (planes > 1), 0.7 * t, -0.4 * t), order=1)
            for t in range(times)
        ]
    )[:, :, 4:-4, 30:-30, 30:-30]
    if flaw == "stripes":
        frames = frames * random.normal(1, 0.1, side + 10)
    if flaw == "ripples":
        y, x = np.indices(frames.shape[-2:])
        frames = frames + 250 * np.cos(1.9 * x + 0.8 * y + np.arange(times).reshape(-1, 1, 1, 1, 1))
    if flaw == "blur":
        frames = ndimage.uniform_filter1d(random.poisson(frames / 400) * 400.0, 9)
    return random.poisson(frames.clip(0)).astype(np.uint16)


def named(pixels):
    steps = dict(zip("ZYX", (0.25, 0.1, 0.1), strict=True))
    coords = {
        dim: step * np.arange(pixels.shape["TCZYX".index(dim)]) for dim, step in steps.items()
    }
    return xr.DataArray(pixels, coords | {"wavelength": ("C", WAVES)} | LENS, list("TCZYX"))


def chunked(array, chunks):
    """The coordinates stay at hand, since the optics are read at once."""
    return array.copy(data=array.chunk(chunks).data)


def by_batch(batch, tmp_path, pixels, *flags):
    metadata = {"axes": "TCZYX", "PhysicalSizeX": 0.1, "PhysicalSizeY": 0.1, "PhysicalSizeZ": 0.25}
    metadata["Channel"] = {"EmissionWavelength": WAVES}
    tifffile.imwrite(tmp_path / "a.ome.tif", pixels, photometric="minisblack", metadata=metadata)
    optics = [f"--set=optics.{key}={value}" for key, value in LENS.items()]
    folder = batch("a.ome.tif", *flags, *optics, "--overwrite")
    result = tifffile.imread(next(folder.glob("filtered/*")))
    return result.reshape(*pixels.shape[:3], *result.shape[-2:])


@pytest.fixture
def small_blocks(monkeypatch):
    for module in fc._blocks, fc._steps:
        monkeypatch.setattr(module, "BLOCK_BYTES", 50_000)


@pytest.fixture
def never():
    """Under it, computing anything is an error."""
    return lambda: dask.config.set(scheduler=lambda *_, **__: pytest.fail("it was computed"))


@pytest.mark.parametrize(
    "preset, times, planes, flaw",
    [
        ("destripe", 20, 1, "stripes"),
        ("destripe", 1, 20, "stripes"),
        ("destripe", 12, 3, "stripes"),
        ("descreen", 12, 1, "ripples"),
        ("deblur", 12, 1, "blur"),
        ("denoise", 24, 1, None),
        ("denoise", 3, 2, None),
        ("flatten", 3, 2, None),
        ("align", 8, 1, None),
        ("align", 1, 5, None),
        ("align", 4, 12, None),
        ("deconvolve", 2, 12, None),
    ],
)
def test_a_preset_gives_batchs_result_in_any_order_of_axes_and_any_chunks(
    batch, backend, tmp_path, small_blocks, never, preset, times, planes, flaw
):
    pixels = recording(times, planes, flaw)
    expected = by_batch(batch, tmp_path, pixels, "-c", preset)
    assert not np.array_equal(expected, pixels)
    given = named(pixels).rename(T="time", X="x").transpose("x", "Z", "time", "Y", "C")
    with never():
        lazy = fc.filter(chunked(given, {"time": 5, "x": 40, "Z": 7}), preset, backend=backend)
    for result in fc.filter(given, preset, backend=backend), lazy:
        assert result.dims == given.dims and result.dtype == expected.dtype
        assert result.coords.equals(given.coords)
        found = result.transpose("time", "C", "Z", "Y", "x").values
        np.testing.assert_allclose(found, expected, atol=1e-5 * expected.max(), rtol=0)


def test_a_chain_gives_each_channel_its_own_filter(batch, backend, tmp_path):
    pixels = recording(2, 8)
    psf = "{shape: confocal, na: 1.2, wavelength: 520, index: 1.33, excitation: 488}"
    (settings := tmp_path / "chain.yaml").write_text(
        f"filters: [{{type: blur, sigma: 1}}, {{type: wiener, psf: {psf}, channel: 1}}, sharpen]\n"
        "output: {depth: same, save: filtered}"
    )
    expected = by_batch(batch, tmp_path, pixels, "-c", settings)
    result = fc.filter(named(pixels), settings, backend=backend)
    assert result.dtype == np.uint16
    assert abs(result.values - expected.astype(int)).max() <= 1


def test_a_fourth_band_is_filtered_but_alpha_is_not():
    bands = np.random.default_rng(0).random((40, 50, 4), np.float32) + 1
    expected = ndimage.gaussian_filter(bands, (2, 2, 0), truncate=6)
    blurred = fc.filter(xr.DataArray(bands, dims=["y", "x", "band"]), "blur", sigma=2)
    np.testing.assert_allclose(blurred, expected, atol=1e-4)
    picture = xr.DataArray(bands, dims=["y", "x", "S"])
    expected[..., 3] = bands[..., 3]
    np.testing.assert_allclose(fc.filter(picture, "blur", sigma=2), expected, atol=1e-4)
    assert fc.filter(picture[..., :3], "blur", color="gray").dims == ("y", "x")


def test_narrow_frames_and_unknown_axes_are_not_taken_for_colours():
    pixels = np.random.default_rng(0).random((2, 3, 30, 3), np.float32)
    result = fc.filter(xr.DataArray(pixels, dims=["well", "field", "y", "x"]), "blur", sigma=2)
    expected = ndimage.gaussian_filter(pixels, (0, 0, 2, 2), truncate=6)
    np.testing.assert_allclose(result, expected, atol=1e-3)
    with pytest.raises(ValueError, match="need a Y and an X"):
        fc.filter(xr.DataArray(pixels), "blur")


def test_large_planes_go_in_tiles_without_seams(small_blocks):
    pixels = np.random.default_rng(0).random((300, 400), np.float32)
    result = fc.filter(da.from_array(pixels, 70), "blur", sigma=2)
    assert min(result.numblocks) > 1
    np.testing.assert_allclose(result, ndimage.gaussian_filter(pixels, 2, truncate=6), atol=1e-4)


@pytest.mark.parametrize("border, memory", [("reflect", 0.03), ("wrap", 0.018)])
def test_blocks_of_a_volume_share_its_exposure_and_leave_no_seam(backend, never, border, memory):
    volume = named(recording(1, 24, side=200))[0, 0]
    # One side is so dim that by itself it would get other iterations and another background.
    volume = volume // np.where(np.arange(210) < 100, 1, 8).astype(np.uint16)
    whole = fc.deconvolve(volume, backend=backend, border=border).values
    with never():
        blocks = fc.deconvolve(chunked(volume, 50), backend=backend, border=border, memory=memory)
    assert blocks.data.npartitions >= 4
    assert abs(blocks.values - whole).max() < 0.005 * whole.max()


def test_units_of_coordinates_count_and_indices_are_no_scale():
    volume = named(recording(1, 6))[0, 0]
    fine = volume.assign_coords({d: (d, volume[d].values * 1000, {"units": "nm"}) for d in "ZYX"})
    np.testing.assert_allclose(fc.deconvolve(fine), fc.deconvolve(volume), rtol=1e-4)
    with pytest.raises(ValueError, match="voxel.xy"):
        fc.deconvolve(volume.assign_coords({d: np.arange(volume.sizes[d]) for d in "YX"}))


def test_align_gives_the_drift_and_crops_the_coordinates(never):
    stack = named(recording(6, 1))[:, :, 0]
    with never():
        _, lazy = fc.align(chunked(stack, {"T": 2}), "shift", channel=1)
    drift = np.arange(6)[:, None] * [-0.4, 0.7]
    np.testing.assert_allclose(lazy[:, :2, 2], drift, atol=0.1)
    cropped, transforms = fc.align(stack, "shift", crop=True)
    expected, _ = fc.align(stack.values, "shift", crop=True)
    np.testing.assert_array_equal(cropped, expected)
    assert cropped["X"][0] == pytest.approx(0.2) and cropped["Y"][0] == 0
    again, _ = fc.align(stack, transforms=transforms, crop=True)
    np.testing.assert_array_equal(again, expected)


def test_corners_are_those_of_each_frame(stack):
    points = fc.detect(xr.DataArray(stack, dims=list("tyx")).transpose("x", "t", "y"))
    assert len(points) > 100
    np.testing.assert_array_equal(points, fc.detect(stack))


def die_once(block, mark, block_id=None):
    if block_id[0] == 2 and not os.path.exists(mark):
        open(mark, "w").close()
        os.kill(os.getpid(), 9)
    return block


def test_a_cluster_that_loses_a_worker_gives_the_same_and_passes_warnings_on(
    tmp_path, small_blocks
):
    distributed = pytest.importorskip("distributed")
    given = named(recording(20, 1, "stripes"))

    def work(array):
        return fc.align(fc.filter(array, "destripe", backend="cpu"), backend="cpu")[0]

    expected, mark = work(given), str(tmp_path / "died")
    with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None):
        result = work(chunked(given, {"T": 4})).data
        result = result.map_blocks(die_once, mark, meta=result._meta).compute()
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            fc.filter(chunked(given, {"T": 4}), "descreen", backend="cpu").compute()
    assert os.path.exists(mark)
    np.testing.assert_array_equal(result, expected)
    assert fc.ResultWarning in [each.category for each in said]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_leaves_its_parents_runner_alone():
    image = xr.DataArray(np.random.default_rng(0).random((3, 64, 80), np.float32), dims=[*"TYX"])
    expected = fc.filter(image, "smooth", backend="cpu")

    def check():
        np.testing.assert_array_equal(fc.filter(image, "smooth", backend="cpu"), expected)
        fc.clear_cache()

    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0
