"""Keeps the runners of recent calls, and so their plans."""

from collections.abc import Callable
from typing import Generic, TypeVar

Runner = TypeVar("Runner")


class Cache(Generic[Runner]):
    """A runner leaves the cache while it is in use, so threads never share one.

    It has no lock, since a fork could leave that held. Each step on the dict is atomic.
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
        self._shrink_to(self._capacity)

    def clear(self) -> None:
        self._idle.clear()

    def _shrink_to(self, size: int) -> None:
        places = list(self._idle)
        for place in places[: max(len(places) - size, 0)]:
            self._idle.pop(place, None)
