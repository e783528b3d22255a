"""Turns Python's values into the overrides of the settings reader, which does all the checking."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import lend

Settings: TypeAlias = (
    str | os.PathLike[str] | Mapping[str, Any] | Sequence[str | Mapping[str, Any]] | None
)
Channels: TypeAlias = Literal["rgb", "bgr"]

_TOP_LEVEL_KEYS = frozenset(_native.top_level_keys())
_BARE_FILTERS = frozenset(_native.filter_types()) - frozenset(_native.presets())
_PSF_KEYS = ("psf", "kernel")


class Request:
    """A preset or a file, and the changes to it in order."""

    def __init__(self, settings: Settings, channels: Channels) -> None:
        if channels not in ("rgb", "bgr"):
            raise ValueError(f"channels must be 'rgb' or 'bgr', not {channels!r}")
        self.is_rgb = channels == "rgb"
        self._base = ""
        self._overrides: list[str] = []
        self._arrays: dict[str, NDArray[Any]] = {}
        if isinstance(settings, os.PathLike):
            self._base = os.path.abspath(settings)
        elif isinstance(settings, str) and settings not in _BARE_FILTERS:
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

    def update(self, values: Mapping[str, Any], section: str = "") -> None:
        """Keys that are not of the top level belong to `section`."""
        for key, value in values.items():
            is_whole = not section or str(key).partition(".")[0] in _TOP_LEVEL_KEYS
            self.set(str(key) if is_whole else f"{section}.{key}", value)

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

    def prefer(self, key: str, value: int) -> None:
        """Sets it, unless the caller has."""
        self._overrides.insert(0, f"{key}={value}")

    def sets(self, key: str) -> bool:
        return any(override.startswith(f"{key}=") for override in self._overrides)

    def identity(self) -> object:
        """Equal for requests that give equal recipes."""
        text = b""
        if self._base and os.path.isfile(self._base):
            with open(self._base, "rb") as file:
                text = file.read(2 << 20)
        arrays = [(array.dtype, array.shape, array.tobytes()) for array in self._arrays.values()]
        return self._base, text, tuple(self._overrides), self.is_rgb, arrays

    def recipe(self) -> _native.Recipe:
        return _native.Recipe(self._base, self._overrides, self._arrays, self.is_rgb)

    def _plain(self, key: str, value: Any) -> Any:
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, Mapping):
            return {str(inner): self._plain(inner, item) for inner, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._plain("", item) for item in value]
        if isinstance(value, os.PathLike):
            return os.fspath(value)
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
        # The reader makes paths absolute.
        name = f"/<array {len(self._arrays)}>"
        # A PSF's last axis is its columns, however few they are.
        self._arrays[name] = array[..., None] if is_psf else array
        return name
