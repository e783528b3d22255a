"""Turns napari's layers into arrays with named axes, and results into layers."""

import importlib.util
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
import xarray as xr
from dask.callbacks import Callback

from . import Processor, filter, read_scenes
from ._blocks import is_lazy, listening
from ._named import OPTICS, Recording, step_of
from ._settings import Request

#: A layer's data, its keywords and its kind.
LayerData: TypeAlias = tuple[Any, dict[str, Any], str]


def reader_for(path: Any) -> Callable[[str], list[LayerData]] | None:
    if not isinstance(path, str) or importlib.util.find_spec("bioio") is None:
        return None
    return lambda path: [_layer_of(scene) for scene in read_scenes(path)]


def _layer_of(scene: xr.DataArray) -> LayerData:
    steps = {dim: step_of(scene, dim) for dim in scene.dims if dim != "S"}
    units = {"T": "s", "Z": "um", "Y": "um", "X": "um"}
    keywords = {
        "name": scene.name,
        "rgb": "S" in scene.dims,
        "axis_labels": list(steps),
        "scale": [step or 1 for step in steps.values()],
        "units": [units[str(dim)] if step else "pixel" for dim, step in steps.items()],
        "metadata": {key: scene[key].values for key in OPTICS if key in scene.coords},
    }
    return scene.data, keywords, "image"


def axes_of(layer: Any) -> str:
    """Returns a letter for each axis, from its label if it has one."""
    letters = "".join(str(label)[:1].upper() for label in layer.axis_labels)
    if letters.endswith("YX"):
        return letters
    return {2: "YX", 3: "TYX", 4: "TZYX"}.get(layer.ndim, "TCZYX")


def array_of(layer: Any, axes: str) -> xr.DataArray:
    """A scale without a unit is taken for micrometres, unless it is 1."""
    if len(axes) != layer.ndim or not axes.endswith("YX") or len(set(axes)) < len(axes):
        raise ValueError(f"give the layer's {layer.ndim} axes a letter each, and end with YX")
    data = layer.data[0] if layer.multiscale else layer.data
    if not isinstance(data, np.ndarray) and not is_lazy(data):
        import dask.array as da

        data = da.from_array(data)
    array = xr.DataArray(data, dims=[*axes, *"S" * layer.rgb])
    for dim, step, unit in zip(axes, layer.scale, layer.units, strict=True):
        if dim in "ZYX" and (unit.is_compatible_with("um") or step != 1):
            size = (step * unit).m_as("um") if unit.is_compatible_with("um") else step
            array.coords[dim] = np.arange(array.sizes[dim]) * float(size)
    for key in set(OPTICS) & set(layer.metadata) if "C" in axes else ():
        array.coords[key] = ("C", layer.metadata[key])
    return array


def _computed(array: xr.DataArray, hear: Callable[[float], object]) -> xr.DataArray:
    class Progress(Callback):  # type: ignore[misc]
        state: Any = None

        def _start_state(self, _graph: object, state: Any) -> None:
            self.state = state

        def _pretask(self, *_: object) -> None:
            done, *others = (len(self.state[key]) for key in ("finished", "ready", "waiting"))
            hear(done / (done + sum(others) + 1))

    progress = Progress()
    with listening(lambda _: progress._pretask()):
        return array.compute(scheduler="synchronous", callbacks=[progress._callback])


def _features(
    array: xr.DataArray, job: str, changes: Mapping[str, Any], hear: Callable[[float], object]
) -> tuple[Any, str]:
    """Returns rows with a number for each axis, which start with the id for tracks."""
    processor = Processor(job, **changes)
    batch = array.dims[: array.dims.index("Y")]
    along = next((dim for dim in "TZ" if array.sizes.get(dim, 1) > 1), None)
    order = sorted(batch, key=lambda dim: dim == along)
    places = list(np.ndindex(*(array.sizes[dim] for dim in order)))
    is_tracking = changes.get("features.track", needs_several_frames(job))
    rows, first_id, last_id = [], 0, -1
    for index, place in enumerate(places):
        hear(index / len(places))
        at = dict(zip(order, place, strict=True))
        if at.get(along, 0) == 0:
            processor.restart()
            first_id = last_id + 1
        result = processor(Recording(array.isel(at)).frames())
        found = result.tracks if is_tracking else result.keypoints
        columns = [np.full(len(found), at[dim]) for dim in batch] + [found.y, found.x]
        if is_tracking:
            columns.insert(0, found.id + first_id)
            last_id = max(last_id, columns[0].max(initial=-1))
        rows.append(np.column_stack(columns))
    return np.concatenate(rows), "tracks" if is_tracking else "points"


def _gives_image(job: str) -> bool:
    recipe = Request(job, "rgb").recipe()
    return recipe.aligns() or any(each[0].startswith("filters.") for each in recipe.fields())


def fields(job: str) -> list[tuple[str, Any, str, Any]]:
    """Returns the name, value, help and bounds of each key that bears on the job."""
    recipe = Request(job, "rgb").recipe()
    sections = ["filters", "align"][: 1 + recipe.aligns()] if _gives_image(job) else ["features"]
    if recipe.has_depth():
        sections += ["optics", "voxel"]
    every = recipe.fields()
    return [each for section in sections for each in every if each[0].startswith(f"{section}.")]


def needs_several_frames(job: str) -> bool:
    recipe = Request(job, "rgb").recipe()
    return recipe.aligns() or ("features.track", True) in [each[:2] for each in recipe.fields()]


def run(
    array: xr.DataArray, job: str, changes: Mapping[str, Any], hear: Callable[[float], object]
) -> tuple[Any, str]:
    """Returns a layer's data and its kind. `hear` gets the share that is done, and may raise."""
    if not _gives_image(job):
        return _features(array, job, changes, hear)
    with listening(hear):
        result = filter(array, job, **changes)
    return (_computed(result, hear) if is_lazy(result.data) else result).data, "image"
