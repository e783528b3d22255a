"""Frames one after another, with the plans and the state kept between them."""

import copy
import os
import threading
from typing import Any

from . import _native
from ._arrays import lend
from ._result import Result
from ._settings import Channels, Request, Settings
from ._telling import telling


class Processor:
    """Filters frames and finds their features, and keeps plans and state from frame to frame.

    Args:
        settings: A preset, a settings file, a list of filters, or a dict of settings.
        channels: The order of the colours, "rgb" or "bgr".
        rate: Frames a second. It gives the tables their times, and `align.smooth` its seconds.
        graphs: Whether to replay each frame's GPU work as a CUDA graph. While one is recorded, no
            other thread may synchronise the whole device, as `torch.cuda.synchronize` does. By
            default it does so where that is faster, and only while Python has no other thread.
        **changes: Settings to change, such as `backend="cpu"` or `features={"threshold": 30}`.
            A key of a filter, of `features` or of `align` may stand alone, as in `threshold=30`.

    >>> scene = np.kron(np.random.default_rng(0).integers(0, 255, (20, 30)), np.ones((8, 8)))
    >>> scene = fc.filter(scene.astype(np.uint8), "blur", sigma=1)
    >>> processor = fc.Processor("track")
    >>> before = processor(scene[:, :200]).tracks
    >>> after = processor(scene[:, 3:203]).tracks
    >>> _, old, new = np.intersect1d(before.id, after.id, return_indices=True)
    >>> round(float(np.median(after.x[new] - before.x[old])), 1)
    -3.0
    """

    def __init__(
        self,
        settings: Settings = None,
        *,
        channels: Channels = "rgb",
        rate: float | None = None,
        graphs: bool | None = None,
        **changes: Any,
    ) -> None:
        request = Request(settings, channels)
        request.update(changes, "filters", "features", "align")
        self.__setstate__((request, float(rate or 0), graphs))

    def __getstate__(self) -> tuple[Request, float, bool | None]:
        """A copy has the settings, and starts a sequence of its own."""
        return self._arguments

    def __setstate__(self, arguments: tuple[Request, float, bool | None]) -> None:
        self._arguments = request, rate, graphs = arguments
        self._recipe = request.recipe()
        if not request.is_settled and not request.sets("output.save"):
            self._recipe.save_filtered()
        request.settle(self._recipe.to_yaml())
        self._runner = _native.FrameRunner(self._recipe, rate, "")
        self._wants_graphs = self._runner.gains_by_graphs() if graphs is None else graphs
        self._insists = bool(graphs)
        self._locks: dict[int, threading.Lock] = {}

    @property
    def _lock(self) -> threading.Lock:
        """A forked child takes its own, since the thread that held its parent's is not there."""
        return self._locks.setdefault(os.getpid(), threading.Lock())

    def __repr__(self) -> str:
        return f"<fourcorner.Processor on {self.backend}: {self.device_name}>"

    def __call__(
        self,
        frames: Any,
        *,
        mask: Any = None,
        time: float | None = None,
        start: Any = None,
        end: Any = None,
        prediction: Any = None,
    ) -> Result:
        """Processes the next frame, or the next batch of frames.

        After Ctrl-C, or an error in a batch, the next frame starts a new sequence.

        Args:
            frames: The other arguments need a single frame.
            mask: An image of the frame's size, in place of `features.mask`.
            time: When the frame was taken, in seconds.
            start: Rows of x and y. Each starts a track in this frame.
            end: The ids of tracks that are not to be followed into this frame.
            prediction: A 3x3 homography from the frame before to this one, as from a gyro.
        """
        loan = lend(frames)
        with self._lock:
            if self._wants_graphs:
                self._runner.allow_graphs(self._insists or threading.active_count() == 1)
            if all(each is None for each in (mask, time, start, end, prediction)):
                return loan.process(self._runner.run_next)
            with telling(self._runner, loan, mask, time, start, end, prediction):
                return loan.process(self._runner.run_next)

    def set(self, **changes: Any) -> None:
        """Changes settings for the frames to come, as in `threshold=30`. The tracks go on."""
        with self._lock:
            request = copy.deepcopy(self._arguments[0])
            request.update(changes, "filters", "features", "align")
            recipe = request.recipe()
            self._runner.set_recipe(recipe)
            request.settle(recipe.to_yaml())
            self._recipe, self._arguments = recipe, (request, *self._arguments[1:])

    def restart(self) -> None:
        """Starts a new sequence: the next frame takes no tracks, matches or reference along."""
        with self._lock:
            self._runner.restart()

    @property
    def backend(self) -> str:
        """Where the work runs: "cuda" or "cpu"."""
        with self._lock:
            return self._runner.backend()

    @property
    def device_name(self) -> str:
        """The GPU's name, or the CPU's threads and vector instructions."""
        with self._lock:
            return self._runner.device_name()

    @property
    def fallback_reason(self) -> str:
        """Why `backend="auto"` took the CPU; otherwise empty."""
        with self._lock:
            return self._runner.fallback_reason()

    def to_yaml(self) -> str:
        """Every setting, as a file for `fourcorner batch -c` would hold them."""
        return self._recipe.to_yaml()
