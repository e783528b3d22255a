"""Hands the engine what a program knows about one frame."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _native
from ._arrays import Loan, lend


def _rows(name: str, values: Any, columns: int) -> Any:
    array = lend(values).on_host().astype(np.float64)
    if array.size and array.shape[-1:] != (columns,):
        raise ValueError(f"{name} must have rows of {columns} numbers, not the shape {array.shape}")
    return array.reshape(-1, columns)


def _points(points: Any) -> list[Any]:
    """Gives x, y, the angle and the octave of each."""
    fields = getattr(getattr(points, "dtype", None), "names", None)
    if not fields:
        return [(x, y, -1, 0) for x, y in _rows("points", points, 2).tolist()]
    usual = {"x": np.nan, "y": np.nan, "angle": -1, "octave": 0}
    columns = [points[key] if key in fields else np.full(len(points), usual[key]) for key in usual]
    return list(np.stack(columns, 1).tolist())


@contextlib.contextmanager
def telling(
    runner: _native.FrameRunner,
    frame: Loan,
    mask: Any = None,
    time: float | None = None,
    start: Any = None,
    end: Any = None,
    prediction: Any = None,
    points: Any = None,
) -> Iterator[None]:
    """The runner forgets it again, also if the frame fails."""
    if len(frame.shape) > 3 or (len(frame.shape) == 3 and frame.shape[-1] > 4):
        raise ValueError("a mask, a time, points, ids or a prediction need a single frame")
    if mask is not None and np.ndim(mask) != 2:
        raise ValueError("a mask must have rows and columns, and nothing else")
    if prediction is not None and np.shape(prediction) != (3, 3):
        raise ValueError("the prediction must be a 3x3 matrix")
    runner.tell(
        None if mask is None else (lend(mask).on_host() != 0).view(np.uint8),
        None if time is None else float(time),
        [] if start is None else _rows("start", start, 2).tolist(),
        [] if end is None else [int(each) for each in end],
        None if prediction is None else _rows("prediction", prediction, 3).ravel().tolist(),
        None if points is None else _points(points),
    )
    try:
        yield
    finally:
        runner.tell(None, None, [], [], None, None)
