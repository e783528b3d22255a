"""Reads what microscopes write, through BioIO, as a lazy DataArray for each scene."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bioio
import bioio_base
import dask.array as da
import numpy as np
import xarray as xr

from ._named import OPTICS, step_of

_PLAIN = tuple("TCZYXS")
_INDICES = {"Air": 1, "Water": 1.333, "WaterDipping": 1.333, "Glycerol": 1.47, "Oil": 1.515}
_MODES = {"WideField": "widefield", "Confocal": "confocal", "SPIM": "light_sheet"}
_READERS = {
    **{f".{name}": f"bioio-{name}" for name in ("czi", "nd2", "lif", "dv")},
    **dict.fromkeys([".tif", ".tiff", ".lsm"], "bioio-tifffile"),
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".gif", ".mp4", ".avi"], "bioio-imageio"),
    ".zarr": "bioio-ome-zarr",
}


def read_scenes(path: Path) -> list[xr.DataArray]:
    path.stat()
    # Several scenes lie in numbered groups, which BioIO opens only one by one.
    if path.is_dir() and any((path / "0" / name).exists() for name in (".zattrs", "zarr.json")):
        import zarr

        root = zarr.open_group(path, mode="r")
        if "bioformats2raw.layout" in root.attrs.get("ome", root.attrs):  # type: ignore[operator]
            names = sorted(filter(str.isdigit, root.group_keys()), key=int)
            return [scene for name in names for scene in read_scenes(path / name)]
    image = _open(path)
    return [scene for index in range(len(image.scenes)) for scene in _scenes_at(image, path, index)]


def _open(path: Path) -> Any:
    if path.is_dir():
        import bioio_ome_zarr

        return bioio.BioImage(path, reader=bioio_ome_zarr.Reader)
    try:
        return bioio.BioImage(path)
    except bioio_base.exceptions.UnsupportedFileFormatError:
        reader = _READERS.get(path.suffix.lower(), "bioio-bioformats")
        if any(each.entrypoint.name == reader for each in _plugins()):
            raise ValueError(
                f"it is damaged, or not what its name says: {reader} refuses it"
            ) from None
        raise ValueError(f"no installed reader takes it; try: pip install {reader}") from None


def _plugins() -> list[Any]:
    return [each for own in bioio.plugins.get_plugins(use_cache=True).values() for each in own]


def _scenes_at(image: Any, path: Path, index: int) -> Iterator[xr.DataArray]:
    """BioIO gives only the first along an axis that it does not know. Here each is a scene."""
    image.set_scene(index)
    array = image.reader.xarray_dask_data
    with contextlib.suppress(NotImplementedError):
        array = image.reader.mosaic_xarray_dask_data if "M" in array.dims else array
    names = [str(name) for name in image.channel_names or []]
    array, optics = xr.DataArray(array.data, dims=array.dims), _optics(image)
    if _is_from(image, "bioio_lif"):
        array, names, optics = _from_leica(path, index, array, names)
    if array.dtype not in (np.uint8, np.uint16, np.float32, np.float64):
        native = array.dtype.newbyteorder("=")
        is_taken = native in (np.uint16, np.float32)
        array = array.astype(native if is_taken else np.result_type(native, np.float32))
    array = array.expand_dims([dim for dim in _PLAIN[:-1] if dim not in array.dims])
    for dim, step in _steps(image).items():
        values = np.arange(array.sizes[dim], dtype=float) * step
        array.coords[dim] = (dim, values, {"units": "s" if dim == "T" else "um"})
    if len(names) == array.sizes["C"]:
        array.coords["C"] = names
    for key, column in optics.items():
        if len(column) == array.sizes["C"] and any(column):
            array.coords[key] = ("C", column)
    title = _is_from(image, "bioio_ome_tiff") and _ome_of(image)[0].name or image.current_scene
    others = [dim for dim in array.dims if dim not in _PLAIN]
    for place in np.ndindex(*(array.sizes[dim] for dim in others)):
        at = dict(zip(others, place, strict=True))
        name = "".join(f" {dim}{i}" for dim, i in at.items() if array.sizes[dim] > 1)
        scene = array.isel(at).transpose(*_PLAIN, missing_dims="ignore")
        yield scene.rename(title + name)


def _is_from(image: Any, package: str) -> bool:
    return type(image.reader).__module__.startswith(package)


def _ome_of(image: Any) -> tuple[Any, list[Any]]:
    """Returns the scene's description, if the reader has one, and the file's instruments."""
    try:
        ome = image.ome_metadata
    except (NotImplementedError, ValueError):
        return None, []
    return ome.images[min(image.current_scene_index, len(ome.images) - 1)], ome.instruments


def _steps(image: Any) -> dict[str, float]:
    """The readers of OME's formats give the file's numbers, whatever unit that states."""
    if _is_from(image, "bioio_ome_zarr"):
        scale, about = image.reader.scale, image.reader.dimension_properties
        units = {dim: getattr(about, dim).unit for dim in "TZYX"}
        stated = [unit and getattr(scale, dim) * unit for dim, unit in units.items()]
    elif _is_from(image, "bioio_ome_tiff"):
        pixels = _ome_of(image)[0].pixels
        sizes = (getattr(pixels, f"physical_size_{dim}_quantity") for dim in "zyx")
        stated = [pixels.time_increment_quantity, *sizes]
    else:
        interval = image.time_interval
        seconds = interval.total_seconds() if hasattr(interval, "total_seconds") else interval
        seconds = seconds or step_of(image.reader.xarray_dask_data, "T")
        given = zip("TZYX", (seconds, *image.physical_pixel_sizes), strict=True)
        return {dim: abs(step) for dim, step in given if step}
    wanted = zip("TZYX", stated, ("s", "um", "um", "um"), strict=True)
    return {
        d: step.m_as(unit) for d, step, unit in wanted if step and step.is_compatible_with(unit)
    }


def _optics(image: Any) -> dict[str, list[Any]]:
    if _is_from(image, "bioio_ome_zarr"):
        return dict(image.metadata.attributes.get("optics", {}))
    own, instruments = _ome_of(image)
    if own is None:
        return {}
    settings = own.objective_settings
    lenses = [lens for instrument in instruments for lens in instrument.objectives]
    lenses = [lens for lens in lenses if (lens.id == settings.id if settings else len(lenses) == 1)]
    media = [settings and settings.medium, *(lens.immersion for lens in lenses)]
    indices = [
        settings and settings.refractive_index,
        *(m and _INDICES.get(m.value) for m in media),
    ]
    rows = [
        (
            next((kind for word, kind in _MODES.items() if word in _mode_of(channel)), ""),
            next((lens.lens_na for lens in lenses if lens.lens_na), 0.0),
            next(filter(None, indices), 0.0),
            _in_nanometres(channel.emission_wavelength_quantity),
            _in_nanometres(channel.excitation_wavelength_quantity),
        )
        for channel in own.pixels.channels
    ]
    return dict(zip(OPTICS, map(list, zip(*rows, strict=True)), strict=False))


def _mode_of(channel: Any) -> str:
    return str(channel.acquisition_mode.value) if channel.acquisition_mode else ""


def _in_nanometres(length: Any) -> float:
    return 0.0 if length is None else float(length.m_as("nm"))


def _leica_frame(path: Path, index: int, dims: list[str], block_id: Any = None) -> Any:
    import liffile

    with liffile.LifFile(path) as file:
        frame = file.images[index].frame(**dict(zip(dims, block_id, strict=False)))
    return frame[(None,) * len(dims)]


def _items(parent: Any, *keys: str) -> list[Any]:
    """Leica's XML has one such element or a list of them, at any level."""
    found = [parent]
    for key in keys:
        nested = [each.get(key, []) for each in found]
        found = [item for each in nested for item in (each if isinstance(each, list) else [each])]
    return found


def _from_leica(
    path: Path, index: int, array: xr.DataArray, names: list[str]
) -> tuple[xr.DataArray, list[str], dict[str, list[Any]]]:
    """BioIO's reader has no optics, and drops all but the first step of a spectral sweep."""
    import liffile

    with liffile.LifFile(path) as file:
        image = file.images[index]
        sizes, coords, attrs = image.sizes, image.coords, image.attrs
    own = _items(attrs, "HardwareSetting", "ATLConfocalSettingDefinition")
    setup = own[0] if own else {}
    active = [d["Channel"] for d in _items(setup, "DetectorList", "Detector") if d.get("IsActive")]
    bands = [band for band in _items(setup, "Spectro", "MultiBand") if band["Channel"] in active]
    emitted = [(band["LeftWorld"] + band["RightWorld"]) / 2 for band in bands]
    lines = _items(setup, "AotfList", "Aotf", "LaserLineSetting")
    lasers = [float(line["LaserLine"]) for line in lines if line.get("IntensityDev")]
    # With several lasers on, the file does not say which lights which channel.
    exciting = lasers * array.sizes["C"] if len(lasers) == 1 else []
    if set(sizes) - set(array.dims) - {"M"}:
        dims = [dim for dim in sizes if dim not in "YXS"]
        chunks = [(1,) * length if dim in dims else (length,) for dim, length in sizes.items()]
        meta = np.empty((0,) * len(sizes), array.dtype)
        frames = da.map_blocks(_leica_frame, path, index, dims, chunks=chunks, meta=meta)
        array = xr.DataArray(frames, dims=list(sizes))
        if "C" not in sizes and (sweep := next((dim for dim in "λΛ" if dim in sizes), None)):
            array, lengths = array.rename({sweep: "C"}), (coords[sweep] * 1e9).round(1).tolist()
            names = [f"{length:g} nm" for length in lengths]
            emitted = lengths if sweep == "λ" else emitted * len(lengths)
            exciting = lengths if sweep == "Λ" else exciting * len(lengths)
    shared = "confocal" * bool(own), setup.get("NumericalAperture"), setup.get("RefractionIndex")
    columns = [*([each] * array.sizes.get("C", 1) for each in shared), emitted, exciting]
    return array, names, dict(zip(OPTICS, columns, strict=True))
