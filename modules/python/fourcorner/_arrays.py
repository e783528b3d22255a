"""Lends the arrays of NumPy, PyTorch and CuPy to the engine, and gives results the same kind.

PyTorch and CuPy are never imported here: whoever has one of their arrays has done that.
"""

import contextlib
import sys
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._cache import kept_property
from ._result import Result

Outcome = TypeVar("Outcome")

#: Takes a shape, and whether the samples become float32. Gives a DLPack capsule of a new array.
Allocate: TypeAlias = Callable[[list[int], bool], object]
#: Takes an array or a DLPack capsule, and for one on a GPU its stream and a way to make results.
Run: TypeAlias = Callable[[object, int, Allocate | None], Outcome]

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

    def process(self, run: Run[_native.Results]) -> Result:
        results = run(self.on_host(), 0, None)
        array = results.take_filtered()
        return Result(results, None if array is None else self._from_host(array))

    def filter_part(self, place: tuple[Any, ...], run: Run[Any]) -> Any:
        return self._from_host(run(np.ascontiguousarray(self._whole[place]), 0, None))

    def copy_as(self, dtype: Any) -> Any:
        return self._whole.astype(dtype, order="C")

    def on_its_device(self) -> Any:
        """A context in which its library makes new arrays beside this one."""
        return contextlib.nullcontext()

    @kept_property
    def _whole(self) -> NDArray[Any]:
        return self.on_host()

    def _from_host(self, array: NDArray[Any]) -> Any:
        return array


class _TorchLoan(Loan):
    def on_host(self) -> NDArray[Any]:
        return Loan(self._array.numpy(force=True)).on_host()

    def copy_as(self, dtype: Any) -> Any:
        return self._array.new_empty(self.shape, dtype=dtype).copy_(self._array.detach())

    def _from_host(self, array: NDArray[Any]) -> Any:
        return sys.modules["torch"].from_numpy(array)


class _DeviceLoan(Loan):
    """An array on a GPU. Its own library makes the result, so that its streams own the memory."""

    _filtered: Any = None

    def process(self, run: Run[_native.Results]) -> Result:
        results = self._run(run, self._array)
        if self._filtered is None or not (crop := results.crop()):
            return Result(results, self._filtered)
        batch = [slice(None)] * len(results.batch())
        return Result(results, self._filtered[(*batch, slice(*crop[:2]), slice(*crop[2:]))])

    def filter_part(self, place: tuple[Any, ...], run: Run[Any]) -> Any:
        self._run(run, self._array[place])
        return self._filtered

    def _run(self, run: Run[Outcome], array: Any) -> Outcome:
        raise NotImplementedError


class _TorchDeviceLoan(_DeviceLoan, _TorchLoan):
    def __init__(self, tensor: Any) -> None:
        self._array = tensor.detach() if tensor.requires_grad else tensor
        self._torch = sys.modules["torch"]
        self.device = tensor.get_device()

    def _run(self, run: Run[Outcome], array: Any) -> Outcome:
        stream = self._torch.cuda.current_stream(self.device).cuda_stream
        return run(self._torch.to_dlpack(array.contiguous()), stream, self._allocate)

    def _allocate(self, shape: list[int], as_float: bool) -> object:
        dtype = self._torch.float32 if as_float else self._array.dtype
        self._filtered = self._torch.empty(*shape, dtype=dtype, device=self.device)
        return self._torch.to_dlpack(self._filtered)


class _CupyLoan(_DeviceLoan):
    def __init__(self, array: Any) -> None:
        self._array = array
        self._cupy = sys.modules["cupy"]
        self.device = array.device.id

    def on_host(self) -> NDArray[Any]:
        return Loan(self._array.get()).on_host()

    def copy_as(self, dtype: Any) -> Any:
        return self._array.astype(dtype, order="C")

    def on_its_device(self) -> Any:
        return self._array.device

    def _run(self, run: Run[Outcome], array: Any) -> Outcome:
        with self._array.device:
            # The number of a thread's own default stream means another one on the engine's thread.
            stream = self._cupy.cuda.get_current_stream().ptr
            stream = stream if stream > 2 else _LEGACY_DEFAULT_STREAM
            capsule = self._cupy.ascontiguousarray(array).__dlpack__(stream=stream)
            return run(capsule, stream, self._allocate)

    def _allocate(self, shape: list[int], as_float: bool) -> object:
        self._filtered = self._cupy.empty(shape, np.float32 if as_float else self._array.dtype)
        return self._filtered.__dlpack__(stream=-1)


def _name_of(value: Any) -> str:
    return str(value.dtype) if isinstance(value, np.ndarray) else type(value).__name__


def is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def lend(array: Any) -> Loan:
    if is_instance(array, "torch", "Tensor"):
        return _TorchDeviceLoan(array) if array.is_cuda else _TorchLoan(array)
    return _CupyLoan(array) if is_instance(array, "cupy", "ndarray") else Loan(array)
