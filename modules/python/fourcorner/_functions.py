"""One call for each job."""

import atexit
import contextlib
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from . import _native, _steps
from ._arrays import Loan, lend
from ._blocks import listener, listening
from ._cache import Cache
from ._named import Recording, has_names, is_recording
from ._result import Records, Result, ResultWarning
from ._settings import Channels, Request, Settings, remembered
from ._telling import telling

#: An array of NumPy, PyTorch, CuPy, xarray or Dask.
Image = TypeVar("Image")

_frame_runners = Cache[_native.FrameRunner](capacity=8)
# Only one, since it may hold gigabytes.
_volume_runners = Cache[_native.VolumeRunner](capacity=1)


def filter(
    image: Image, settings: Settings, *, channels: Channels = "rgb", **changes: Any
) -> Image:
    """Filters an image, or each of a batch of them.

    Args:
        image: Rows and columns, and then up to four channels. Any axes before those are a batch.
        settings: A preset, a filter's type, a settings file, a list of filters, or a dict.
        channels: The order of the colours, "rgb" or "bgr".
        **changes: Settings to change, such as `border="wrap"`, or keys of a filter.

    >>> stripes = np.tile(np.float32([0, 100]), (64, 32))
    >>> soft = fc.filter(stripes, [{"type": "blur", "sigma": 3}], border="wrap")
    >>> soft.shape, round(float(soft.min())), round(float(soft.max()))
    ((64, 64), 50, 50)
    """
    loan = lend(image)
    request = _to_filter(settings, channels, changes, loan.device)
    if is_recording(image):
        return cast(Image, Recording(image).run(request)[0])
    return cast(Image, _process(loan, request).filtered)


def detect(
    image: Any, settings: Settings = None, *, channels: Channels = "rgb", **changes: Any
) -> Records:
    """Finds the FAST or ORB keypoints of an image, or of each of a batch of them.

    Args:
        image: As for `filter`.
        settings: As for `filter`. Its filters are applied first.
        channels: The order of the colours, "rgb" or "bgr".
        **changes: Keys of `features`, such as `threshold`, `detector` or `mask`, or other settings.

    Returns:
        A NumPy record array with the fields of the keypoint file: `frame`, `time`, `x`, `y`,
        `size`, `angle`, `response`, `octave` and, for ORB, `descriptor`.

    >>> image = np.zeros((32, 32), np.uint8)
    >>> image[10, 20] = 255
    >>> points = fc.detect(image, threshold=20)
    >>> points.x.tolist(), points.y.tolist()
    ([20.0], [10.0])
    """
    loan = lend(Recording(image).frames() if has_names(image) else image)
    request = _to_detect(settings, channels, changes, loan.device)
    points = _process(loan, request).keypoints
    if len(points) == 0 and not request.recipe().detects():
        raise ValueError("features.detector is none; pass detector='fast' or 'orb'")
    return points


def describe(
    image: Any,
    points: Any,
    settings: Settings = None,
    *,
    channels: Channels = "rgb",
    **changes: Any,
) -> Records:
    """Gives the ORB descriptors of an image at those points.

    Args:
        image: A single image, as for `filter`.
        points: Rows of x and y, or a table with those fields, and perhaps `angle` and `octave`.
        settings: As for `detect`.
        channels: The order of the colours, "rgb" or "bgr".
        **changes: As for `detect`.

    Returns:
        The points as `detect` gives them, in their order. Those that lie within 31 of their level's
        pixels of the edge are left out.

    >>> image = np.random.default_rng(0).integers(0, 255, (100, 100), np.uint8)
    >>> fc.describe(image, [(50, 40.5), (3, 3)]).descriptor.shape
    (1, 32)
    """
    loan = lend(Recording(image).frames() if has_names(image) else image)
    request = _to_detect(settings, channels, {**changes, "detector": "orb"}, loan.device)
    return _process(loan, request, points=points).keypoints


def align(
    stack: Image,
    model: Literal["shift", "rigid", "similarity", "affine"] = "rigid",
    *,
    axes: str | None = None,
    reference: Any = None,
    transforms: Any = None,
    mask: Any = None,
    rate: float | None = None,
    channels: Channels = "rgb",
    **changes: Any,
) -> tuple[Image, NDArray[np.float64]]:
    """Moves each frame of a stack onto the first, or onto a reference.

    Args:
        stack: Frames, rows and columns, and then up to four channels. Or times, channels, rows
            and columns: the one that `channel` names is then measured, and the others follow it.
        model: What may differ from frame to frame. "rigid" shifts and turns.
        axes: The order of the axes, such as "TZYX" or "TCZYX". With Z, each volume moves as one.
        reference: An image to align to, in place of the first frame.
        transforms: The matrices that an earlier call returned, to apply in place of measuring.
        mask: An image of a frame's size. Motion is not measured where it is 0.
        rate: Frames a second, for `smooth`. Without it, that counts 25 frames to a second.
        channels: The order of the colours, "rgb" or "bgr".
        **changes: Keys of `align`, such as `against` or `smooth`, or other settings.

    Returns:
        The aligned stack, and a NumPy array with a 3x3 matrix for each frame. That takes the
        reference's (x, y, 1) to the frame's. It is NaN, with a warning, where none was found.
        A volume's matrix is 4x4, and takes (x, y, z, 1).

    >>> scene = fc.filter(np.random.default_rng(0).random((140, 140)), "blur", sigma=2)
    >>> stack = np.stack([scene[5:133, 5:133], scene[3:131, 2:130]])
    >>> aligned, transforms = fc.align(stack, model="shift")
    >>> transforms[1, :2, 2].round(1).tolist()
    [3.0, 2.0]
    """
    loan = lend(stack)
    request = Request(
        {"align": {"model": model, "against": "auto"}, "features": {"mask": mask}},
        channels,
        loan.device,
    )
    if reference is not None:
        request.set("align", {"against": "reference", "reference": reference})
    before_rows = _batch_axes(axes) if axes else ""
    table = None
    if transforms is not None:
        table = _table_of(np.asarray(lend(transforms).on_host(), np.float64))
        request.set("align.from", table)
    request.update(changes, "align")
    if is_recording(stack):
        return Recording(stack, before_rows).run(request, float(rate or 0))
    times = loan.shape[max(before_rows.find("T"), 0)] if len(loan.shape) > len(before_rows) else 0
    if "Z" in before_rows and times == 1:
        raise ValueError("the stack has a single volume, and so nothing to align it with")
    if table is not None and len(table) != times:
        raise ValueError(f"transforms has {len(table)} matrices for {times} time points")
    result = _process(loan, _without_features(request), float(rate or 0), before_rows)
    if result.transform is None:
        raise ValueError("align.model: must be shift, rigid, similarity or affine")
    names = before_rows or "TC"[: result.transform.ndim - 2]
    each = tuple(slice(None) if name == "T" else 0 for name in names)
    if "Z" not in names:
        return result.filtered, result.transform[each]
    deep = np.insert(np.insert(result.transform[each], 2, 0, -1), 2, 0, -2)
    deep[:, 2, 2], deep[:, 2, 3] = 1, np.nan_to_num(result.dz[each])
    deep[np.isnan(deep[:, 0, 0])] = np.nan
    return result.filtered, deep


def deconvolve(
    volume: Image,
    psf: Any = None,
    *,
    method: Literal["richardson_lucy", "wiener"] = "richardson_lucy",
    progress: Callable[[float], object] | None = None,
    channels: Channels = "rgb",
    **changes: Any,
) -> Image:
    """Undoes a known blur: in three dimensions if the PSF has depth, and otherwise in two.

    Args:
        volume: Planes, rows and columns, and then up to four channels. Any axes before those are a
            batch. For a flat PSF, it is an image or a batch as for `filter`.
        psf: An array, such as the image of a bead, or a dict as in a settings file, such as
            `{"shape": "widefield", "na": 1.4, "wavelength": 520, "index": 1.515}`. Without one, it
            works as the preset `deconvolve` does, and needs `optics` and `voxel`.
        method: The filter to use.
        progress: For a PSF with depth, it is called now and then with the share that is done.
        channels: The order of the colours, "rgb" or "bgr".
        **changes: Keys of the filter, such as `iterations` or `background`, or other settings,
            such as `voxel={"xy": 65, "z": 200}`.

    >>> z, y, x = np.ogrid[-7:8, -7:8, -7:8]
    >>> psf = np.exp(-(z * z + y * y + x * x) / 4.0)
    >>> bead = np.pad(psf, 8)
    >>> sharp = fc.deconvolve(bead, psf, iterations=50)
    >>> bool(sharp.max() > 10 * bead.max())
    True
    """
    if "filters" in changes:
        raise TypeError(
            "deconvolve applies one filter; choose it by `method`, and call it again for another"
        )
    loan = lend(volume)
    step = {"type": method, "psf": "auto" if psf is None else psf}
    if psf is None and method == "richardson_lucy":
        step |= {"iterations": "auto", "background": "auto", "accelerate": True}
    request = Request([step], channels, loan.device)
    request.update(changes, "filters", *(["optics"] if psf is None else []))
    if is_recording(volume):
        with listening(progress or listener.get()):
            axes = "Z" if request.recipe().has_depth() else ""
            return cast(Image, Recording(volume, axes).run(request)[0])
    has_channels = len(loan.shape) > 2 and loan.shape[-1] <= 4
    if len(loan.shape) - has_channels < 3 or not request.recipe().has_depth():
        return cast(Image, _process(loan, _without_features(request)).filtered)
    key = request.identity
    runner = _volume_runners.take(key, lambda: _native.VolumeRunner(request.recipe()))
    try:
        with loan.on_its_device():
            return cast(Image, _each_volume(runner, loan, has_channels, progress))
    finally:
        _volume_runners.give_back(key, runner)


def read_scenes(path: str | os.PathLike[str]) -> list[Any]:
    """Opens a microscope's file or an OME-Zarr folder. It needs the extra `microscopy`.

    Returns:
        A lazy `xarray.DataArray` for each scene, with the axes T, C, Z, Y and X, and S for colour.
        Its coordinates are in seconds and micrometres, and further ones along C hold the optics.
    """
    from . import _files

    return _files.read_scenes(Path(path).absolute())


@atexit.register
def clear_cache() -> None:
    """Frees the plans and buffers that the functions keep from their recent calls."""
    _frame_runners.clear()
    _volume_runners.clear()
    _steps.runners.clear()


@remembered
def _to_filter(
    settings: Settings, channels: Channels, changes: dict[str, Any], device: int | None
) -> Request:
    request = Request(settings, channels, device)
    request.update(changes, "filters")
    return _without_features(request)


@remembered
def _to_detect(
    settings: Settings, channels: Channels, changes: dict[str, Any], device: int | None
) -> Request:
    request = Request(settings, channels, device)
    request.update(changes, "features")
    request.set("output.save", ["keypoints"])
    return request


def _without_features(request: Request) -> Request:
    request.set("features", {"detector": "none", "match": {"against": "none", "reference": ""}})
    request.set("output.save", ["filtered"])
    return request


def _batch_axes(axes: str) -> str:
    names = axes.upper().removesuffix("S").removesuffix("YX")
    if "YX" not in axes.upper() or sorted(names) not in (["T"], [*"CT"], [*"TZ"], [*"CTZ"]):
        raise ValueError(f"axes is {axes!r}, but must have T, perhaps Z and C, and then YX")
    return names


def _table_of(transforms: NDArray[np.float64]) -> NDArray[np.float64]:
    """Gives each the six numbers of its plane, its shift along Z, and no score."""
    if transforms.shape[1:] not in ((3, 3), (4, 4)):
        raise ValueError("transforms must have a 3x3 or a 4x4 matrix for each time point")
    fixed = np.ones(transforms.shape[1:], bool)
    fixed[:2, :2] = fixed[:-1, -1] = False
    if (abs(transforms - np.eye(len(fixed)))[:, fixed] > 1e-9).any():
        raise ValueError("transforms must be affine within a plane, and may only shift along Z")
    table = np.full((len(transforms), 8), np.nan)
    table[:, :6] = transforms[:, :2, [0, 1, -1]].reshape(-1, 6)
    if transforms.shape[1] == 4:
        table[:, 6] = transforms[:, 2, 3]
    return table


def _process(
    loan: Loan, request: Request, rate: float = 0, axes: str = "", points: Any = None
) -> Result:
    key = request.identity, rate, axes
    runner = _frame_runners.take(key, lambda: _native.FrameRunner(request.recipe(), rate, axes))
    try:
        with contextlib.nullcontext() if points is None else telling(runner, loan, points=points):
            result = loan.process(runner.run_whole)
    finally:
        _frame_runners.give_back(key, runner)
    for text in result.warnings:
        warnings.warn(text, ResultWarning, stacklevel=3)
    return result


def _each_volume(
    runner: _native.VolumeRunner,
    loan: Loan,
    has_channels: bool,
    progress: Callable[[float], object] | None,
) -> Any:
    shape = loan.shape
    if 0 in shape:
        raise ValueError("the array is empty")
    places: list[tuple[Any, ...]] = list(np.ndindex(shape[: -3 - has_channels]))
    if has_channels:
        places = [(*place, ..., i) for place in places for i in range(min(shape[-1], 3))]

    def filter_volume(index: int) -> Any:
        def tell(share: float) -> None:
            if progress:
                progress((index + share) / len(places))

        return loan.filter_part(
            places[index], lambda array, stream, allocate: runner.run(array, stream, allocate, tell)
        )

    first = filter_volume(0)
    if len(shape) == 3:
        return first
    # A copy, so that alpha passes through.
    filtered = loan.copy_as(first.dtype)
    for index, place in enumerate(places):
        filtered[place] = filter_volume(index) if index > 0 else first
    return filtered
