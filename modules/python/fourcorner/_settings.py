"""Turns Python's values into the overrides of the settings reader, which does all the checking."""

import difflib
import functools
import json
import marshal
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import lend
from ._cache import kept_property

Settings: TypeAlias = (
    str | os.PathLike[str] | Mapping[str, Any] | Sequence[str | Mapping[str, Any]] | None
)
Channels: TypeAlias = Literal["rgb", "bgr"]

_DEFAULT_KEYS = frozenset(_native.keys_of(""))
_PRESETS = frozenset(_native.presets())
_BARE_FILTERS = frozenset(_native.filter_types()) - _PRESETS
_PSF_KEYS = ("psf", "kernel")

_keys_of_preset = functools.cache(_native.keys_of)
_keys_of_filters = functools.cache(_native.keys_of_filters)


def _means_filter(word: str) -> bool:
    """A misspelt one counts, so that the reader's advice is about filters."""
    if word in _BARE_FILTERS or word in _PRESETS or os.path.isfile(word):
        return word in _BARE_FILTERS
    nearest = difflib.get_close_matches(word, _PRESETS | _BARE_FILTERS, 1, 0.75)
    return "." not in word and not _BARE_FILTERS.isdisjoint(nearest)


class Request:
    """A preset or a file, and the changes to it in order."""

    _yaml = ""

    def __init__(self, settings: Settings, channels: Channels, device: int | None = None) -> None:
        if channels not in ("rgb", "bgr"):
            raise ValueError(f"channels must be 'rgb' or 'bgr', not {channels!r}")
        self._is_rgb = channels == "rgb"
        self._base = ""
        self._overrides = [] if device is None else [f"device={device}"]
        self._filter_types: list[str] | None = None
        self._arrays: dict[str, NDArray[Any]] = {}
        if isinstance(settings, os.PathLike):
            self._base = os.path.abspath(settings)
        elif isinstance(settings, str) and not _means_filter(settings):
            self._base = settings
        elif isinstance(settings, Mapping) and "type" not in settings:
            self.update(settings)
        elif isinstance(settings, str | Mapping):
            self.set("filters", [settings])
        elif isinstance(settings, list | tuple):
            self.set("filters", settings)
        elif settings is not None:
            raise TypeError(
                "settings must be a preset's name, a file, a list of filters or a dict, "
                f"not {type(settings).__name__}"
            )

    def update(self, values: Mapping[str, Any], *sections: str) -> None:
        """A key that is not of the top level goes to the first of the sections that has it."""
        for key, value in values.items():
            name = str(key).partition(".")[0]
            is_whole = not sections or name in _DEFAULT_KEYS
            self.set(str(key) if is_whole else f"{self._owner(name, sections)}{key}", value)

    def set(self, key: str, value: Any) -> None:
        """A section keeps the keys that `value` lacks. A PSF does not, as they go by its shape."""
        if "=" in key or not key:
            raise ValueError(f"{key!r}: unknown key")
        name = key.rpartition(".")[2]
        if isinstance(value, Mapping) and name not in _PSF_KEYS and "type" not in value:
            for inner, item in value.items():
                self.set(f"{key}.{inner}", item)
        else:
            text = json.dumps(self._plain(name, value), ensure_ascii=False)
            self._overrides.append(f"{key}={text}")
            if key == "filters":
                items = value if isinstance(value, list | tuple) else [value]
                self._filter_types = [
                    str(item.get("type") if isinstance(item, Mapping) else item) for item in items
                ]

    def override(self, *texts: str) -> None:
        """Each is as for `--set`."""
        self._overrides += texts

    def give_file(self, name: str, pixels: NDArray[Any]) -> None:
        self._arrays[name] = pixels

    def sets(self, key: str) -> bool:
        return any(override.startswith(f"{key}=") for override in self._overrides)

    @kept_property
    def identity(self) -> object:
        """Equal for requests that give equal recipes. Nothing may be set after it is read."""
        text = b""
        if self._base and os.path.isfile(self._base):
            with open(self._base, "rb") as file:
                text = file.read(2 << 20)
        arrays = [(array.dtype, array.shape, array.tobytes()) for array in self._arrays.values()]
        return self._base, text, self._yaml, tuple(self._overrides), self._is_rgb, arrays

    def recipe(self) -> _native.Recipe:
        return _native.Recipe(self._base, self._yaml, self._overrides, self._arrays, self._is_rgb)

    @property
    def is_settled(self) -> bool:
        return bool(self._yaml)

    def settle(self, yaml: str) -> None:
        """Takes the whole settings, so that later changes to its file or arrays do not count."""
        self._base, self._yaml, self._overrides = "", yaml, []
        vars(self).pop("identity", None)
        self._filter_types = re.findall(r"^  - \{type: (\w+)", yaml, re.MULTILINE)
        self._arrays = {name: array.copy() for name, array in self._arrays.items()}

    def _owner(self, name: str, sections: Sequence[str]) -> str:
        """With its dot. Where no section has the key, the reader is left to say so."""
        keys = (_native.keys_of if os.path.isfile(self._base) else _keys_of_preset)(self._base)
        for section in sections:
            if section == "filters" and self._filter_types is not None:
                for index, own_type in enumerate(self._filter_types):
                    if name in _keys_of_filters().get(own_type, ()):
                        return f"filters.{index}."
                continue
            for key in keys:
                owner, _, own_name = key.rpartition(".")
                if own_name == name and owner.rstrip(".0123456789") == section:
                    return f"{owner}."
        if sections[0] != "filters":
            return f"{sections[0]}."
        return "filters.0." if "filters.0" in keys or self.sets("filters") else ""

    def _plain(self, key: str, value: Any) -> Any:
        if key == "missing" and isinstance(value, float | np.floating) and np.isnan(value):
            # Rasters often state NaN as their no-data value, and it is a hole by default.
            return "auto"
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, Mapping):
            return {str(inner): self._plain(inner, item) for inner, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._plain("", item) for item in value]
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, type):
            raise TypeError(f"{key or 'a setting'} cannot be a class; give a word or a number")
        if not hasattr(value, "__array__") and not hasattr(value, "__dlpack__"):
            raise TypeError(f"{key or 'a setting'} cannot be of the type {type(value).__name__}")
        array = lend(value).on_host()
        if array.ndim < 2:
            return array.tolist()
        name = self._name(array, is_psf=key in (*_PSF_KEYS, "file"))
        return {"file": name} if key in _PSF_KEYS else name

    def _name(self, array: NDArray[Any], is_psf: bool) -> str:
        if is_psf and array.ndim > 3:
            raise ValueError(f"a PSF needs two or three axes, not {array.ndim}")
        if array.dtype == bool:
            array = array.view(np.uint8)
        elif array.dtype not in (np.uint8, np.uint16, np.float32):
            array = array.astype(np.float64, copy=False)
        name = f"<array {len(self._arrays)}>"
        # A PSF's last axis is its columns, however few they are.
        self._arrays[name] = array[..., None] if is_psf else array
        return name


def remembered(build: Callable[..., Request]) -> Callable[..., Request]:
    """Keeps the requests that name no file or array: one takes as long as a frame on a GPU.

    The first argument of `build` is the settings.
    """
    known: dict[bytes, Request] = {}

    def request_for(*arguments: Any) -> Request:
        if isinstance(arguments[0], str) and os.access(arguments[0], os.F_OK):
            return build(*arguments)
        try:
            # Quicker than JSON, but it takes arrays too, and drops their shape.
            key = marshal.dumps(arguments, 2)
            if (request := known.get(key)) is not None:
                return request
            json.dumps(arguments)
        except (TypeError, ValueError):
            key = b""
        request = build(*arguments)
        if len(known) >= 64:
            known.clear()
        if key:
            known[key] = request
        return request

    return request_for
