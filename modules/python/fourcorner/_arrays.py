"""Lends the arrays of NumPy, PyTorch and CuPy to the engine, and gives results the same kind.

PyTorch and CuPy are never imported here: whoever has one of their arrays has done that.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._result import Result

#: Takes an array or a DLPack capsule, and the stream that writes it.
Run: TypeAlias = Callable[[object, int], _native.Results]

_LEGACY_DEFAULT_STREAM = 1


class Loan:
    """A NumPy array, or whatever NumPy can make one of."""

    #: The number of its GPU.
    device: int | None = None

    def __init__(self, array: Any) -> None:
        self._array = array

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(np.shape(self._array))

    def on_host(self) -> NDArray[Any]:
        if isinstance(self._array, np.ma.MaskedArray):
            raise TypeError("a masked array would lose its mask; fill its holes with NaN")
        array = np.asarray(self._array)
        if array.dtype.kind not in "biuf":
            raise TypeError(f"expected an array of real numbers, but found {_name_of(self._array)}")
        if array.dtype.isnative and array.flags.aligned:
            return array
        return array.astype(array.dtype.newbyteorder("="))

    def from_host(self, array: NDArray[Any]) -> Any:
        return array

    def process(self, run: Run, is_rgb: bool) -> Result:
        results = run(self.on_host(), 0)
        array = results.take_filtered()
        return Result(results, None if array is None else self.from_host(array))


class _TorchLoan(Loan):
    def on_host(self) -> NDArray[Any]:
        return Loan(self._array.numpy(force=True)).on_host()

    def from_host(self, array: NDArray[Any]) -> Any:
        return sys.modules["torch"].from_numpy(array).to(self._array.device)


class _DeviceLoan(Loan):
    """An array on a GPU. Its own library puts it in order, on the caller's stream."""

    _library: Any

    def _export(self, array: Any) -> tuple[object, int]:
        """A DLPack capsule of it without gaps, and the stream that writes it."""
        raise NotImplementedError

    def _stream(self) -> Any:
        raise NotImplementedError

    def process(self, run: Run, is_rgb: bool) -> Result:
        results = run(*self._export(self._swapped(self._array) if is_rgb else self._array))
        capsules = results.take_filtered()
        if capsules is None:
            return Result(results, None)
        frames = [self._library.from_dlpack(capsule) for capsule in capsules]
        array = frames[0]
        has_channels = array.ndim == 3
        if batch := results.batch():
            array = self._library.stack(frames).reshape(*batch, *array.shape)
        if is_rgb and has_channels:
            array = self._swapped(array)
        if array is not frames[0]:
            # The engine uses the frames' memory again as soon as they are dropped.
            self._stream().synchronize()
        return Result(results, array)

    def _swapped(self, array: Any) -> Any:
        if array.ndim < 3 or array.shape[-1] not in (3, 4):
            return array
        return self._library.stack([array[..., i] for i in (2, 1, 0, 3)[: array.shape[-1]]], -1)


class _TorchDeviceLoan(_DeviceLoan, _TorchLoan):
    def __init__(self, tensor: Any) -> None:
        super().__init__(tensor.detach() if tensor.requires_grad else tensor)
        self._library = sys.modules["torch"]
        self.device = tensor.get_device()

    def _stream(self) -> Any:
        return self._library.cuda.current_stream(self.device)

    def _export(self, array: Any) -> tuple[object, int]:
        return self._library.to_dlpack(array.contiguous()), self._stream().cuda_stream


class _CupyLoan(_DeviceLoan):
    def __init__(self, array: Any) -> None:
        super().__init__(array)
        self._library = sys.modules["cupy"]
        self.device = array.device.id

    def on_host(self) -> NDArray[Any]:
        return Loan(self._array.get()).on_host()

    def from_host(self, array: NDArray[Any]) -> Any:
        with self._array.device:
            return self._library.asarray(array)

    def _stream(self) -> Any:
        return self._library.cuda.get_current_stream()

    def _export(self, array: Any) -> tuple[object, int]:
        # The number of a thread's own default stream means another one on the engine's thread.
        stream = self._stream().ptr
        stream = stream if stream > 2 else _LEGACY_DEFAULT_STREAM
        return self._library.ascontiguousarray(array).__dlpack__(stream=stream), stream

    def process(self, run: Run, is_rgb: bool) -> Result:
        with self._array.device:
            return super().process(run, is_rgb)


def _name_of(value: Any) -> str:
    return str(value.dtype) if isinstance(value, np.ndarray) else type(value).__name__


def _is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def lend(array: Any) -> Loan:
    if _is_instance(array, "torch", "Tensor"):
        return _TorchDeviceLoan(array) if array.is_cuda else _TorchLoan(array)
    return _CupyLoan(array) if _is_instance(array, "cupy", "ndarray") else Loan(array)
