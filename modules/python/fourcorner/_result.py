"""What a Processor returns."""

import math
from collections import defaultdict
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._cache import kept_property

Records: TypeAlias = np.recarray[Any, np.dtype[np.record]]


class ResultWarning(UserWarning):
    """A step looked for something and found nothing, such as `descreen` on a clean photo."""

    __module__ = "fourcorner"


def _row(**fields: Any) -> np.dtype[Any]:
    """As results.cpp packs it."""
    return np.dtype([("frame", "i8"), ("time", "f8"), *fields.items()], align=True)


def _table(rows: bytearray, row: np.dtype[Any]) -> Records:
    return np.frombuffer(rows, row).view(np.recarray)


_POINT = {"x": "f4", "y": "f4", "size": "f4", "angle": "f4", "response": "f4", "octave": "i4"}
_KEYPOINT = _row(**_POINT)
_DESCRIBED_KEYPOINT = _row(**_POINT, descriptor=("u1", 32))
_MATCH = _row(
    index="i4",
    x="f4",
    y="f4",
    other_index="i4",
    other_x="f4",
    other_y="f4",
    distance="f4",
    inlier="?",
)
_STEP = {"id": "i8", "x": "f4", "y": "f4", "age": "i4", "score": "f4"}
_TRACK = _row(**_STEP)
_DESCRIBED_TRACK = _row(**_STEP, descriptor=("u1", 32))
_FINDINGS = {kind: _row(**dict(own)) for kind, own in _native.columns_of_findings().items()}


class Result:
    """What became of a frame, or of a batch of them.

    The tables are NumPy record arrays, with the columns of the files that `fourcorner batch`
    writes. Each row starts with its `frame` and `time`.
    """

    #: The filtered or aligned image, of the input's kind and on its device. It is None if the
    #: caller's `output.save` leaves it out.
    filtered: Any

    def __init__(self, results: _native.Results, filtered: Any) -> None:
        self._results = results
        self.filtered = filtered

    @kept_property
    def keypoints(self) -> Records:
        """`x`, `y`, `size`, `angle`, `response`, `octave` and, for ORB, `descriptor`."""
        described = self._results.has_descriptors()
        return _table(self._results.keypoints(), _DESCRIBED_KEYPOINT if described else _KEYPOINT)

    @kept_property
    def matches(self) -> Records:
        """`index`, `x`, `y`, `other_index`, `other_x`, `other_y`, `distance` and `inlier`."""
        return _table(self._results.matches(), _MATCH)

    @kept_property
    def tracks(self) -> Records:
        """`id`, `x`, `y`, `age`, `score` and, with `tracker.descriptors`, `descriptor`."""
        described = self._results.describes_tracks()
        return _table(self._results.tracks(), _DESCRIBED_TRACK if described else _TRACK)

    @kept_property
    def findings(self) -> dict[str, Records]:
        """A table for each kind of thing that filters remove, such as "tones".

        Each row ends with its `confidence`, from 0 to 1.
        """
        return self._findings(are_applied=True)

    @kept_property
    def doubtful(self) -> dict[str, Records]:
        """Like `findings`, of what the filters were not sure enough of to remove."""
        return self._findings(are_applied=False)

    def _findings(self, are_applied: bool) -> dict[str, Records]:
        rows = self._results.findings
        return {kind: _table(rows(kind, are_applied), row) for kind, row in _FINDINGS.items()}

    @property
    def tones(self) -> Records:
        """What `deperiodic` removed: `fx`, `fy`, `amplitude` and `channel`."""
        return self.findings["tones"]

    @property
    def noise(self) -> Records:
        """What `denoise` has measured, with a row for the brightness and for each other part."""
        return self.findings["noise"]

    @property
    def blurs(self) -> Records:
        """What `deblur` has undone. The sizes that a shape does not have are NaN."""
        return self.findings["blurs"]

    @property
    def screens(self) -> Records:
        """What `descreen` removed: `period`, `angle`, `lines_per_inch` and the box.

        The box is `x`, `y`, `width` and `height`.
        """
        return self.findings["screens"]

    @property
    def stripes(self) -> Records:
        """What `destripe` removed: `model`, `angle`, `rms`, `lines` and `channel`."""
        return self.findings["stripes"]

    @kept_property
    def transform(self) -> NDArray[np.float64] | None:
        """For each frame, the 3x3 matrix that takes the reference's (x, y, 1) to its own.

        It is all NaN where none was found, and None unless the settings align or match.
        """
        if not self._results.has_transforms():
            return None
        return self._transforms()[..., :9].reshape(*self._results.batch(), 3, 3).copy()

    @kept_property
    def fundamental(self) -> NDArray[np.float64]:
        """For each frame, the fundamental matrix if that is the model of the inliers; else NaN."""
        return self._transforms()[..., 11:].reshape(*self._results.batch(), 3, 3).copy()

    @kept_property
    def score(self) -> Any:
        """For each frame, how like the reference it is once aligned, from 0 to 1; else NaN."""
        return self._transforms()[..., 9][()]

    @kept_property
    def dz(self) -> Any:
        """For each plane of a volume that was aligned whole, its shift along Z; else NaN."""
        return self._transforms()[..., 10][()]

    @kept_property
    def spectrum(self) -> NDArray[np.uint8] | None:
        """A picture of the input's spectrum, if `output.save` has `spectrum`."""
        return self._results.spectrum()

    @kept_property
    def warnings(self) -> list[str]:
        """Of the steps that looked and found nothing."""
        return [
            text
            if len(own) == self._count()
            else f"{text} in {len(own)} of {self._count()} frames, first in frame {own[0]}"
            for (_, text), own in self._frames_by_warning().items()
        ]

    @kept_property
    def codes(self) -> list[str]:
        """The code of each of `warnings`, such as "nothing_found"."""
        return [code for code, _ in self._frames_by_warning()]

    def _frames_by_warning(self) -> dict[tuple[str, str], list[int]]:
        frames: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, own in enumerate(
            self._results.warnings() if self._results.has_warnings() else []
        ):
            for warning in own:
                frames[warning].append(index)
        return frames

    def _count(self) -> int:
        return math.prod(self._results.batch())

    def _transforms(self) -> NDArray[np.float64]:
        return np.frombuffer(self._results.transforms()).reshape(*self._results.batch(), 20)

    def __getstate__(self) -> dict[str, Any]:
        names = [name for name, kind in vars(Result).items() if isinstance(kind, kept_property)]
        return {name: getattr(self, name) for name in ("filtered", *names)}

    def __repr__(self) -> str:
        parts = [] if self.filtered is None else [f"filtered {tuple(self.filtered.shape)}"]
        tables = {name: getattr(self, name) for name in ("keypoints", "matches", "tracks")}
        for name, rows in {**tables, **self.findings, "warnings": self.warnings}.items():
            if len(rows):
                parts.append(f"{name} {len(rows)}")
        return f"<fourcorner.Result: {', '.join(parts) or 'empty'}>"
