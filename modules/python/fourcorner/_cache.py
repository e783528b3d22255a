"""Keeps what is slow to make, without locks, since a fork could leave one held."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Runner = TypeVar("Runner")
Value = TypeVar("Value")


class kept_property(Generic[Value]):
    """`functools.cached_property`, which before Python 3.12 has one lock for a whole class."""

    def __init__(self, make: Callable[[Any], Value]) -> None:
        self._make = make
        self.__doc__ = make.__doc__

    def __get__(self, owner: object, kind: object = None) -> Value:
        if owner is None:
            return self  # type: ignore[return-value]
        value = vars(owner)[self._make.__name__] = self._make(owner)
        return value


class Cache(Generic[Runner]):
    """The runners of recent calls, and so their plans.

    A runner leaves the cache while it is in use, so threads never share one. Each step on the dict
    is atomic.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._idle: dict[int, tuple[object, Runner]] = {}

    def take(self, key: object, make: Callable[[], Runner]) -> Runner:
        for place, (own_key, runner) in self._idle.copy().items():
            if own_key == key and self._idle.pop(place, None) is not None:
                return runner
        self._shrink_to(self._capacity - 1)
        return make()

    def give_back(self, key: object, runner: Runner) -> None:
        self._idle[id(runner)] = key, runner
        if len(self._idle) > self._capacity:
            self._shrink_to(self._capacity)

    def clear(self) -> None:
        self._idle.clear()

    def _shrink_to(self, size: int) -> None:
        places = list(self._idle)
        for place in places[: max(len(places) - size, 0)]:
            self._idle.pop(place, None)
