"""PyTorch's and CuPy's arrays on a GPU."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fourcorner as fc


class Torch:
    def __init__(self):
        self.module = pytest.importorskip("torch")

    def upload(self, array):
        return self.module.tensor(array).cuda()

    def download(self, array):
        assert array.is_cuda
        return array.cpu().numpy()

    def side_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())


class Cupy:
    def __init__(self):
        self.module = pytest.importorskip("cupy")

    def upload(self, array):
        return self.module.asarray(array)

    def download(self, array):
        return array.get()

    def side_stream(self):
        return self.module.cuda.Stream(non_blocking=True)


@pytest.fixture(params=[Torch, Cupy])
def library(request, gpu):
    return request.param()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
@pytest.mark.parametrize("changes", [{}, {"color": "gray"}, {"color": "luma", "channels": "bgr"}])
def test_results_equal_those_of_host_arrays(library, photo, dtype, changes):
    frames = np.stack([photo, photo[::-1]]).astype(dtype)
    on_device = library.upload(frames)
    for part in (np.s_[...], np.s_[1], np.s_[0, 3:, ::2], np.s_[..., 1], np.s_[:1]):
        found = fc.filter(on_device[part], "denoise", **changes)
        assert_array_equal(library.download(found), fc.filter(frames[part], "denoise", **changes))


def test_features_and_motion(library, stack):
    on_device = library.upload(stack)
    mask = stack[0] > 100
    assert_array_equal(fc.detect(on_device, mask=library.upload(mask)), fc.detect(stack, mask=mask))
    aligned, transforms = fc.align(on_device)
    expected = fc.align(stack)
    assert_array_equal(library.download(aligned), expected[0])
    assert_array_equal(transforms, expected[1])


def test_volumes(library, stack):
    psf = np.random.default_rng(0).random((3, 5, 5))
    found = fc.deconvolve(library.upload(stack), library.upload(psf))
    assert_array_equal(library.download(found), fc.deconvolve(stack, psf))


def test_it_waits_for_the_callers_stream(library):
    processor = fc.Processor([], features={"detector": "none"})
    with library.side_stream():
        image = library.upload(np.zeros((4000, 4000), np.float32))
        results = []
        for _ in range(5):
            for _ in range(200):
                image += 1
            results.append(processor(image).filtered)
        values = [np.unique(library.download(result)).tolist() for result in results]
    assert values == [[200], [400], [600], [800], [1000]]


def test_the_cpu_does_not_take_them(library, grey):
    with pytest.raises(ValueError, match="the array is on a GPU, but the backend is cpu"):
        fc.filter(library.upload(grey), "denoise", backend="cpu")
