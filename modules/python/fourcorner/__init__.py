"""Fourier filtering, deconvolution, alignment and corner features, on an NVIDIA GPU or the CPU.

Images are arrays of NumPy, PyTorch, CuPy, xarray or Dask, of uint8, uint16, float32 or float64. A
result is of the input's kind, and on its device. The settings are those of the command line.

>>> photo = np.random.default_rng(0).integers(0, 255, (120, 160, 3), np.uint8)
>>> smooth = fc.filter(photo, "smooth")
>>> smooth.shape, smooth.dtype
((120, 160, 3), dtype('uint8'))
"""

from . import _native
from ._functions import align, clear_cache, deconvolve, describe, detect, filter, read_scenes
from ._processor import Processor
from ._result import Result, ResultWarning

__all__ = [
    "Processor",
    "Result",
    "ResultWarning",
    "align",
    "clear_cache",
    "deconvolve",
    "describe",
    "detect",
    "filter",
    "filter_types",
    "presets",
    "read_scenes",
]
__version__: str = _native.version


def presets() -> dict[str, str]:
    """The name of each preset, with what it does.

    >>> fc.presets()["smooth"]
    'Smooths fine grain. Lower the cutoff to smooth more.'
    """
    return _native.presets()


def filter_types() -> dict[str, str]:
    """The `type` of each filter, with what it does.

    >>> "richardson_lucy" in fc.filter_types()
    True
    """
    return _native.filter_types()
