"""Does a task's work on each block of an array: at once for NumPy's, and later for Dask's.

The arrays here have five axes: times, planes, rows, columns and colours.
"""

import collections
import contextlib
import functools
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import is_instance, lend
from ._result import ResultWarning

#: A task gets about so many bytes, unless its filter needs more.
BLOCK_BYTES = 64 << 20

#: It hears what share of this thread's work is done, and may raise to stop that.
listener: ContextVar[Callable[[float], object]] = ContextVar("listener", default=lambda _: None)


class Span(NamedTuple):
    """Along one axis, a block reads from `start` to `stop`, and gives from `first` to `end`."""

    start: int
    stop: int
    first: int
    end: int

    @property
    def kept(self) -> slice:
        return slice(self.first - self.start, self.end - self.start)


def cut(length: int, each: int, before: int = 0, after: int = 0) -> list[Span]:
    return [
        Span(max(at - before, 0), min(at + each + after, length), at, min(at + each, length))
        for at in range(0, length, each)
    ]


def is_lazy(array: Any) -> bool:
    return is_instance(array, "dask.array", "Array")


@contextlib.contextmanager
def listening(hear: Callable[[float], object]) -> Iterator[None]:
    token = listener.set(hear)
    try:
        yield
    finally:
        listener.reset(token)


def portion(index: int, count: int) -> contextlib.AbstractContextManager[None]:
    outer = listener.get()
    return listening(lambda share: outer((index + share) / count))


def warn(texts: Sequence[str]) -> None:
    """A worker's warnings go to its client, since nobody reads the worker's log."""
    for text in texts:
        with contextlib.suppress(KeyError, ValueError):
            sys.modules["distributed"].get_worker()
            sys.modules["distributed"].warn(text, ResultWarning)
            continue
        warnings.warn(text, ResultWarning, stacklevel=2)


class Slabs:
    """Reads an array plane by plane within one task, and holds only a slab of it at a time."""

    def __init__(self, array: Any) -> None:
        self._array = array
        self._place: tuple[slice, ...] = ()
        self._slab: Any = None

    def forget(self) -> None:
        self._place, self._slab = (), None

    def rows(self, time: int, plane: int, top: int = 0, bottom: int | None = None) -> NDArray[Any]:
        array, index = self._array, [time, plane]
        if not is_lazy(array):
            return lend(array[time, plane, top:bottom]).on_host()
        axis = int(array.shape[1] > 1)
        row_bytes = array.itemsize * array.shape[3] * array.shape[4]
        fitting = BLOCK_BYTES // (row_bytes * len(range(array.shape[2])[top:bottom])) + 1
        # A slab of whole chunks reads none of them twice.
        deep = array.chunksize[axis]
        count = fitting // deep * deep or min(deep, 4 * fitting)
        place = [slice(time, time + 1), slice(plane, plane + 1), slice(top, bottom)]
        start = index[axis] // count * count
        place[axis] = slice(start, start + count)
        if tuple(place) != self._place:
            self.forget()
            self._slab, self._place = array[tuple(place)].compute(), tuple(place)
        return lend(self._slab[time - place[0].start, plane - place[1].start]).on_host()


def _overlapped(array: Any, spans: Sequence[Sequence[Span]]) -> Any:
    """Gives each block a chunk of its own, with all that it reads."""
    import dask.array as da

    for axis, own in enumerate(spans):
        if any(span[:2] != span[2:] for span in own):
            length, before = array.shape[axis], (slice(None),) * axis
            # A block that wraps round starts or stops outside the array.
            runs = [
                slice(max(span.start - lap, 0), min(span.stop - lap, length))
                for span in own
                for lap in range(span.start // length * length, span.stop, length)
            ]
            array = da.concatenate([array[(*before, run)] for run in runs], axis)
    lengths = [tuple(span.stop - span.start for span in own) for own in spans]
    # Dask's other method starts all over when a worker dies.
    return array.rechunk((*lengths, -1), method="tasks")


def _first(value: Any, _: object) -> Any:
    return value


def _gather_in_one_task(graph: dict[Any, Any], name: str) -> None:
    """Lets a block read the chunks that only it needs, which so never travel between workers."""
    from dask._task_spec import DataNode, Task

    def take(key: Any) -> list[Any]:
        task = graph.pop(key)
        own = [each for each in task.dependencies if users[each] == 1 and each in graph]
        reads = [each for each in own if not isinstance(graph[each], DataNode)]
        return [task, *(step for each in reads for step in take(each))]

    users = collections.Counter(key for task in graph.values() for key in task.dependencies)
    for key in [key for key in graph if key[0] == name]:
        graph[key] = Task.fuse(*take(key), key=key)


def _after(array: Any, known: Any) -> Any:
    """Returns a copy that waits for `known`, so that its chunks do not pile up until then.

    Dask's own `bind` loses the dependencies of slices.
    """
    import dask.array as da
    from dask._task_spec import Task, TaskRef, convert_legacy_graph
    from dask.base import tokenize
    from dask.highlevelgraph import HighLevelGraph

    def renamed(key: Any) -> Any:
        return (f"{key[0]}-{mark}", *key[1:]) if isinstance(key, tuple) else f"{key}-{mark}"

    mark = tokenize(array, known)
    given = convert_legacy_graph(dict(array.__dask_optimize__(array.dask, array.__dask_keys__())))
    _gather_in_one_task(given, array.name)
    graph = {}
    for key, task in given.items():
        names = {each: renamed(each) for each in task.dependencies if each in given}
        own = task.substitute(names, key=renamed(key))
        graph[own.key] = own if names else Task(own.key, _first, own, TaskRef(known.key))
    name = renamed(array.name)
    if not any(key[0] == name for key in graph):
        # A cluster holds its chunks already.
        return array
    layers = HighLevelGraph.from_collections(name, graph, [known])
    return da.Array(layers, name, array.chunks, meta=array)


def _on_block(
    work: Callable[..., NDArray[Any]],
    spans: Sequence[Sequence[Span]],
    block: Any,
    known: Any,
    block_id: Sequence[int] = (0, 0, 0, 0),
) -> NDArray[Any]:
    place = [own[index] for own, index in zip(spans, block_id, strict=False)]
    return work(lend(block).on_host(), place, known)


def each_block(
    work: Callable[..., NDArray[Any]],
    array: Any,
    spans: Sequence[Sequence[Span]],
    pixel: NDArray[Any],
    known: Any = None,
) -> Any:
    """Joins what `work(block, its spans, known)` gives, which has pixels like that one.

    `known` is what was measured of the whole, and may be delayed. NumPy's array is one block.
    """
    if not is_lazy(array):
        return _on_block(work, [cut(length, length) for length in array.shape[:4]], array, known)
    array = _overlapped(array, spans)
    if sys.modules["dask"].is_dask_collection(known):
        array = _after(array, known)
    return array.map_blocks(
        functools.partial(_on_block, work, spans),
        known,
        token="fourcorner",
        chunks=(*(tuple(span.end - span.first for span in own) for own in spans), pixel.shape),
        meta=np.empty((0,) * 5, pixel.dtype),
    )
