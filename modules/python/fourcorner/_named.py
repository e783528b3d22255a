"""Arrays whose axes have names: xarray's, and Dask's, whose shape implies theirs."""

import copy
import math
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _steps
from ._arrays import is_instance
from ._blocks import is_lazy, portion
from ._settings import Request

_ROLES = {
    name: role
    for role, names in {
        "C": "c ch channel channels band bands",
        "T": "t time frame",
        "Z": "z depth plane",
        "Y": "y row rows",
        "X": "x col column columns",
        "S": "s samples rgb rgba",
    }.items()
    for name in names.split()
}
_NANOMETRES = {
    **dict.fromkeys(["nm", "nanometer", "nanometre"], 1.0),
    **dict.fromkeys(["um", "µm", "μm", "micron", "micrometer", "micrometre"], 1e3),
    **dict.fromkeys(["mm", "millimeter", "millimetre"], 1e6),
    **dict.fromkeys(["m", "meter", "metre"], 1e9),
}
#: Coordinates of these names give the optics, for all channels or for each.
OPTICS = ("microscope", "na", "index", "wavelength", "excitation")


def has_names(array: Any) -> bool:
    return is_instance(array, "xarray", "DataArray")


def is_recording(array: Any) -> bool:
    return has_names(array) or is_lazy(array)


def step_of(array: Any, dim: Any) -> float:
    """Returns the distance between samples in the coordinate's own unit, or 0 if there is none."""
    values = np.asarray(array.coords[dim] if dim in array.coords else [])
    if len(values) < 2 or values.dtype.kind not in "iuf":
        return 0
    return abs(float(values[-1]) - float(values[0])) / (len(values) - 1)


def _nanometres(array: Any, dim: Any) -> float:
    """Floats without a unit are micrometres, as BioIO's are. Whole numbers only count samples."""
    if not (step := step_of(array, dim)):
        return 0
    usual = "um" if array[dim].dtype.kind == "f" else ""
    return step * _NANOMETRES.get(str(array[dim].attrs.get("units", usual)), 0)


class Recording:
    """An array as separate recordings, each with channels, times, planes and frames."""

    def __init__(self, array: Any, axes: str = "") -> None:
        """For a bare array, `axes` names the last of those before its rows."""
        self._given = array
        if has_names(array):
            self._roles = [_ROLES.get(str(dim).lower(), "") for dim in array.dims]
            self._roles = [
                "C" if role == "S" and length not in (1, 3, 4) else role
                for role, length in zip(self._roles, array.shape, strict=True)
            ]
        else:
            frame = [*"YXS"] if array.ndim > 2 and array.shape[-1] <= 4 else [*"YX"]
            count = max(array.ndim - len(frame), 0)
            batch = [*[""] * count, *axes][len(axes) :] if axes else [*"TC", *[""] * count][:count]
            self._roles = [*batch, *frame][-array.ndim :]
        named = [role for role in self._roles if role]
        if not {"Y", "X"} <= set(named) or len(set(named)) < len(named):
            raise ValueError(
                f"the axes are {getattr(array, 'dims', array.shape)}, but need a Y and an X, "
                "and at most one each of T, Z, C and S"
            )
        if array.size == 0:
            raise ValueError("the array is empty")
        self._others = [axis for axis, role in enumerate(self._roles) if not role]
        self._order = self._others + [self._roles.index(r) for r in "CTZYXS" if r in self._roles]
        lengths = dict(zip(self._roles, array.shape, strict=True))
        self._batch = [array.shape[axis] for axis in self._others]
        data = array.data if has_names(array) else array
        data = data.transpose(self._order)[
            (..., *(slice(None) if role in lengths else None for role in "CTZYXS"))
        ]
        # Without time, the planes follow each other.
        self._is_along_z = lengths.get("T", 1) == 1
        self.data = data

    def frames(self) -> NDArray[Any]:
        """Returns a batch of frames, with their colours last and their times first."""
        frames = np.moveaxis(np.asarray(self.data), -5, 0)
        batch = [length for length in frames.shape[:-3] if length > 1]
        return frames.reshape(*batch, *frames.shape[-3:])

    def _dim(self, role: str) -> Any:
        is_there = has_names(self._given) and role in self._roles
        return self._given.dims[self._roles.index(role)] if is_there else None

    def _stated(self, channel: int) -> dict[str, Any]:
        """Returns the voxel's size and the optics, as a file would state them."""
        array = self._given
        if not has_names(array):
            return {}
        z, y, x = (_nanometres(array, self._dim(role)) for role in "ZYX")
        stated: dict[str, Any] = {"xy": x if math.isclose(x, y, rel_tol=0.01) else 0, "z": z}
        for name in set(OPTICS) & set(array.coords):
            if array[name].dims in ((), (self._dim("C"),)):
                value = np.broadcast_to(array[name].values, self.data.shape[-6])[channel].item()
                if value and value == value:
                    stated[name] = value
        return stated

    def _as_sequences(self, array: Any) -> Any:
        return array.swapaxes(0, 1) if self._is_along_z else array

    def run(self, request: Request, rate: float = 0) -> tuple[Any, Any]:
        """Returns the result, of the input's kind, and the transforms if the settings align."""
        request = copy.deepcopy(request)
        recipe = request.recipe()
        keys = {name: value for name, value, _, _ in recipe.fields()}
        if is_lazy(self.data):
            request.set("memory", min(keys["memory"], _steps.worker_gigabytes()))
        request.settle(request.recipe().to_yaml())
        channels = self.data.shape[-6]
        if recipe.aligns() and keys["align.channel"] >= channels:
            raise ValueError(f"align.channel is {keys['align.channel']}, of {channels} channels")
        results, tables = [], []
        for index, place in enumerate(places := list(np.ndindex(*self._batch))):
            with portion(2 * index if recipe.aligns() else index, len(places) << recipe.aligns()):
                own = [self._filter(request, self.data[place], c) for c in range(channels)]
            if recipe.aligns():
                with portion(2 * index + 1, 2 * len(places)):
                    own, rows = self._align(request, keys, own, rate)
                tables.append(rows)
            results += own
        joined = np.stack(results) if len(results) > 1 else results[0][None]
        joined = joined.reshape(*self._batch, channels, *joined.shape[1:])
        if not tables:
            return self._like_given(joined), None
        matrices = np.stack([self._matrices(rows) for rows in tables])
        matrices = matrices.reshape(*self._batch, *matrices.shape[1:])
        if not isinstance(tables[0], np.ndarray):
            return self._like_given(joined), matrices
        zooms, crops = np.split(np.concatenate(tables)[:, 14:], [1], 1)
        return self._like_given(joined, self._shared_part(crops), zooms.mean()), matrices

    def _filter(self, request: Request, channels: Any, channel: int) -> Any:
        array, recipe = channels[channel], request.recipe()
        steps = recipe.steps()
        dtype = _steps.Step(request, len(steps) - 1, 0, {}).pixel_for(array).dtype
        for index, (_, has_depth) in enumerate(steps):
            step = _steps.Step(request, index, channel, self._stated(channel))
            with portion(channel * len(steps) + index, len(channels) * len(steps)):
                if has_depth:
                    array = _steps.filter_volumes(step, array)
                else:
                    sequences = self._as_sequences(array)
                    array = self._as_sequences(_steps.filter_frames(step, sequences))
            # As in a batch, volumes get their final type before any later filter.
            is_last = not any(deep for _, deep in steps[index + 1 :])
            if is_last and array.dtype != dtype:
                if dtype.kind == "u":
                    array = array.round().clip(0, np.iinfo(dtype).max)
                array = array.astype(dtype)
        return array

    def _align(
        self, request: Request, keys: dict[str, Any], channels: list[Any], rate: float
    ) -> tuple[list[Any], Any]:
        step = _steps.Step(request, -1, 0, self._stated(0), rate)
        sequences = [self._as_sequences(each) for each in channels]
        # These change the result's shape or its scale, which even a lazy one must know.
        at_once = keys["align.crop"] or keys["align.smooth"] > 0
        with portion(0, 2):
            rows = _steps.measure_motion(step, sequences[keys["align.channel"]], at_once)
        moved = []
        for index, each in enumerate(sequences):
            with portion(len(channels) + index, 2 * len(channels)):
                moved.append(self._as_sequences(_steps.move(step, each, rows)))
        return moved, rows

    def _matrices(self, rows: Any) -> Any:
        times, planes = self.data.shape[-5:-3]
        side = 4 if times > 1 and planes > 1 else 3
        if isinstance(rows, np.ndarray):
            return _matrices_of(rows, side)
        dask = sys.modules["dask"]
        shape = (planes if self._is_along_z else times, side, side)
        return dask.array.from_delayed(dask.delayed(_matrices_of)(rows, side), shape, float)

    @staticmethod
    def _shared_part(crops: NDArray[Any]) -> tuple[slice, slice]:
        left, top = crops[:, :2].max(0).astype(int)
        right, bottom = (crops[:, :2] + crops[:, 2:]).min(0).astype(int)
        is_any = left < right and top < bottom
        return (slice(top, bottom), slice(left, right)) if is_any else (slice(None),) * 2

    def _like_given(
        self, result: Any, part: tuple[slice, slice] = (slice(None),) * 2, zoom: float = 1
    ) -> Any:
        roles = [*self._roles]
        is_greyed = result.shape[-1] < self.data.shape[-1]
        if is_greyed:
            roles.remove("S")
        result = result[(..., *part, slice(None))]
        result = result[(..., *(slice(None) if role in roles else 0 for role in "CTZYXS"))]
        result = result.transpose(np.argsort(self._order[: len(roles)]).tolist())
        if not has_names(self._given):
            return result
        like = self._given.isel({self._dim("Y"): part[0], self._dim("X"): part[1]})
        like = like.isel({self._dim("S"): 0}, drop=True) if is_greyed else like
        for dim in {self._dim("Y"), self._dim("X")} & set(like.coords) if zoom != 1 else ():
            if _nanometres(like, dim):
                like = like.assign_coords({dim: like[dim].copy(data=like[dim].values / zoom)})
        return like.copy(deep=False, data=result)


def _matrices_of(rows: NDArray[np.float64], side: int) -> NDArray[np.float64]:
    matrices = np.tile(np.eye(side), (len(rows), 1, 1))
    matrices[:, :2, [0, 1, -1]] = rows[:, 8:14].reshape(-1, 2, 3)
    if side == 4:
        matrices[:, 2, 3] = np.nan_to_num(rows[:, 6])
    matrices[np.isnan(rows[:, 8])] = np.nan
    return matrices
