"""Filters or aligns a microscope's file or an OME-Zarr, here or on a Dask cluster."""

import argparse
import contextlib
import logging
import os
import re
import shutil
import signal
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import ResultWarning, _native, read_scenes
from ._named import Recording, step_of
from ._settings import Request


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m fourcorner", description=__doc__)
    add = parser.add_argument
    add("input", type=Path, help="CZI, ND2, LIF, OME-TIFF, OME-Zarr, or what else BioIO reads")
    add("-o", "--output", type=Path, required=True, help="ends in .ome.tif or .ome.zarr")
    job = "a preset or a settings file; several add up"
    add("-c", "--config", action="append", required=True, metavar="SETTINGS", help=job)
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="changes one setting")
    add("--backend", choices=["auto", "cuda", "cpu"])
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster that sees the same files")
    add("--overwrite", action="store_true", help="replaces an earlier output")
    return parser.parse_args()


@contextlib.contextmanager
def _blaming(path: object) -> Iterator[None]:
    """The readers raise errors of every class for a damaged file."""
    try:
        yield
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise RuntimeError(f"{getattr(error, 'filename', None) or path}: {cause}") from error


def _request(arguments: argparse.Namespace) -> Request:
    import yaml

    request = Request(arguments.config[0], "rgb")
    request.override(*arguments.set)
    if len(arguments.config) > 1:
        request.settle(_native.yaml_of_jobs(arguments.config, arguments.set))
    if arguments.backend:
        request.set("backend", arguments.backend)
    recipe = request.recipe()
    psfs = [each.get("psf") for each in yaml.safe_load(recipe.to_yaml())["filters"]]
    for name in filter(None, recipe.files()):
        with _blaming(name):
            image = read_scenes(name)[0]
            if image.sizes["C"] > 1:
                raise ValueError("it has several channels; give each filter its own, by `channel`")
            request.give_file(name, Recording(image).frames())
        for index, psf in enumerate(psfs):
            if isinstance(psf, dict) and psf.get("file") == name:
                for key, dim in ("xy", "X"), ("z", "Z"):
                    size = psf["voxel"][key] or 1000 * step_of(image, dim)
                    request.set(f"filters.{index}.psf.voxel.{key}", size)
    if not psfs and not recipe.aligns():
        raise ValueError("these settings change no pixel; for corners, use fourcorner.detect")
    return request


def _check_output(output: Path, given: Path, may_replace: bool) -> None:
    if output.suffix.lower() not in (".tif", ".tiff", ".zarr"):
        raise ValueError(f"{output}: the output's name must end in .ome.tif or .ome.zarr")
    own, other = output.resolve(), given.resolve()
    if own.is_relative_to(other) or other.is_relative_to(own):
        raise ValueError(f"{output}: that would change the input; give -o another name")
    if output.exists() and not may_replace:
        raise ValueError(f"{output}: it exists already; use --overwrite, or another name")
    if output.is_dir() and not any((output / name).exists() for name in ("zarr.json", ".zgroup")):
        raise ValueError(f"{output}: it is a folder, and no OME-Zarr; give -o another name")


@contextlib.contextmanager
def _draft_of(output: Path) -> Iterator[Path]:
    """Gives a hidden place beside the output, which takes its name once it is on the disk."""
    output.parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(".part", ".", output.parent))
    try:
        yield folder / output.name
        os.sync()
        if output.is_dir():
            output.rename(folder / "replaced")
        (folder / output.name).replace(output)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _store(stores: list[tuple[Any, Any]], client: Any) -> None:
    import dask
    import dask.array as da
    from dask.diagnostics import ProgressBar

    stored = da.store(*map(list, zip(*stores, strict=True)), lock=False, compute=False)
    job = dask.delayed([stored])
    if client is None:
        with ProgressBar(dt=0.5, out=sys.stderr):
            job.compute()
        return
    from distributed import progress

    future = client.compute(job)
    with contextlib.redirect_stdout(sys.stderr):
        progress(future, interval="500ms")
    print(file=sys.stderr)
    future.result()


def _run(arguments: argparse.Namespace) -> None:
    from . import _writing

    output = arguments.output.absolute()
    _check_output(output, arguments.input, arguments.overwrite)
    request = _request(arguments)
    with contextlib.ExitStack() as stack:
        client = None
        if arguments.scheduler:
            from distributed import Client

            with _blaming(arguments.scheduler):
                client = stack.enter_context(Client(arguments.scheduler, timeout=10))
                client.wait_for_workers(1)
        draft = stack.enter_context(_draft_of(output))
        with _blaming(arguments.input):
            scenes = read_scenes(arguments.input)
            results = [Recording(scene).run(request)[0] for scene in scenes]
            is_zarr = output.suffix.lower() == ".zarr"
            lay_out = _writing.lay_out_zarr if is_zarr else _writing.lay_out_tiff
            _store(lay_out(draft, results), client)
    print(
        f"{arguments.output}: {len(results)} {'scene' + 's' * (len(results) > 1)}", file=sys.stderr
    )


def main() -> int:
    arguments = _parse()
    # The readers say much about files that they then read well, and repeat their errors.
    logging.disable()
    warnings.simplefilter("ignore")
    warnings.simplefilter("once", ResultWarning)
    warnings.formatwarning = lambda message, *_, **__: f"\rwarning: {message}\n"
    # A KeyboardInterrupt that passes through a library's `exec` ends Python even if it is caught.
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, lambda *_: sys.exit(130))
    try:
        _run(arguments)
        return 0
    except ModuleNotFoundError as error:
        problem = f"this needs {error.name}; run: pip install 'fourcorner[microscopy]'"
    except (OSError, RuntimeError, ValueError, TypeError) as error:
        advice = "; give each by its name, as in --set optics.na=1.4 --set voxel.xy=65"
        problem = re.sub(r"; give .* voxel=\{.*", advice, " ".join(str(error).split()))
    print(f"error: {problem}", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
