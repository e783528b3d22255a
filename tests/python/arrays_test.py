"""Layouts, types and batches."""

import gc
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fourcorner as fc

DTYPES = [np.uint8, np.uint16, np.float32, np.float64]


def unaligned(array):
    view = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    view[...] = array
    return view


LAYOUTS = {
    "cropped": lambda a: a[3:-9, 5:-7],
    "every other": lambda a: a[::2, ::3],
    "upside down": lambda a: a[::-1],
    "mirrored": lambda a: a[:, ::-1],
    "last axis reversed": lambda a: a[..., ::-1],
    "transposed": lambda a: a.swapaxes(0, 1),
    "fortran": np.asfortranarray,
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "unaligned": unaligned,
}


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_passes_unchanged(photo, backend, dtype, layout):
    with_alpha = np.dstack([photo, photo[..., 0] // 2])
    for image in (photo[..., 0], photo[..., :1], photo[..., :2], photo, with_alpha):
        view = LAYOUTS[layout](image.astype(dtype))
        found = fc.filter(view, [], backend=backend)
        assert found.dtype == dtype and found.flags.c_contiguous and found.flags.writeable
        assert not np.shares_memory(found, view)
        assert_array_equal(found, view)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("layout", ["cropped", "transposed"])
def test_colour_is_rgb_unless_told(photo, backend, dtype, layout):
    image = LAYOUTS[layout](photo.astype(dtype))
    as_rgb = fc.filter(image, [], color="gray", backend=backend)
    assert_allclose(as_rgb, image @ [0.299, 0.587, 0.114], atol=0.52)
    as_bgr = fc.filter(image[..., ::-1], [], color="gray", channels="bgr", backend=backend)
    assert_array_equal(as_bgr, as_rgb)


def test_axes_before_the_rows_are_a_batch(photo, backend):
    colour = np.stack([np.roll(photo[:40, :50], i, 0) for i in range(36)]).reshape(4, 9, 40, 50, 3)
    for frames in (colour[::-1, ::2], colour[..., 0].swapaxes(0, 1), colour[:1, :1]):
        found = fc.filter(frames, "smooth", backend=backend)
        assert found.shape == frames.shape
        for place in np.ndindex(frames.shape[:2]):
            assert_array_equal(found[place], fc.filter(frames[place], "smooth", backend=backend))


@pytest.mark.parametrize("missing", ["auto", np.nan, np.float32("nan")])
def test_nan_is_a_hole(grey, backend, missing):
    image = grey.astype(np.float32)
    image[50:60, 70:90] = np.nan
    filtered = fc.filter(image, "smooth", missing=missing, backend=backend)
    assert_array_equal(np.isnan(filtered), np.isnan(image))


def test_results_outlive_later_calls_and_their_processor(stack, backend):
    processor = fc.Processor([], backend=backend)
    results = [processor(frame) for frame in stack]
    del processor
    gc.collect()
    assert_array_equal([result.filtered for result in results], stack)
    assert_array_equal(results[0].keypoints, fc.detect(stack[0], backend=backend))


def test_a_torch_tensor_on_the_host_comes_back_as_one(photo):
    torch = pytest.importorskip("torch")
    planes = torch.tensor(photo, dtype=torch.float32, requires_grad=True).permute(2, 0, 1)[None]
    found = fc.filter(planes, "convolve", kernel=torch.ones(3, 3))
    assert isinstance(found, torch.Tensor) and found.shape == planes.shape
    expected = fc.filter(photo.astype(np.float32), "convolve", kernel=np.ones((3, 3)))
    assert_array_equal(found[0].permute(1, 2, 0).numpy(), expected)


@pytest.mark.parametrize(
    ("image", "error", "words"),
    [
        (np.zeros((9, 9), np.int16), TypeError, "uint8, uint16, float32 or float64"),
        (np.zeros((9, 9), np.float16), TypeError, "uint8, uint16, float32 or float64"),
        (np.zeros((9, 9), bool), TypeError, "uint8, uint16, float32 or float64"),
        (np.zeros((9, 9), complex), TypeError, "found complex128"),
        (np.ma.zeros((9, 9)), TypeError, "would lose its mask"),
        ("photo.png", TypeError, "found str"),
        (None, TypeError, "found NoneType"),
        (np.zeros(9), ValueError, "needs two axes"),
        (np.zeros((0, 9, 9)), ValueError, "is empty"),
        (np.broadcast_to(np.uint8(0), (5, 2**32 + 5)), ValueError, "too large"),
        (np.full((9, 9), np.inf), ValueError, "^the frame holds infinity in 81"),
    ],
)
def test_what_is_no_image_is_refused(image, error, words):
    with pytest.raises(error, match=words):
        fc.filter(image, "smooth")


def test_a_bad_frame_is_named_and_spoils_no_later_call(stack, backend):
    processor = fc.Processor("smooth", backend=backend)
    frames = stack.astype(np.float32)
    expected = processor(frames).filtered
    frames[2, 0, 0] = np.inf
    with pytest.raises(ValueError, match="^frame 2: the frame holds infinity"):
        processor(frames)
    assert_array_equal(processor(frames[3:]).filtered, expected[3:])


def test_align_refuses_axes_that_it_cannot_place(stack):
    with pytest.raises(ValueError, match="unless `axes` names them"):
        fc.align(np.zeros((5, 2, 3, 40, 40)))
    with pytest.raises(ValueError, match="no such channel"):
        fc.align(stack, channel=1)
    with pytest.raises(ValueError, match="a Processor aligns a single channel"):
        fc.Processor("align")(np.zeros((5, 2, 40, 40)))


def test_neither_of_two_channels_is_alpha(grey, backend):
    second = np.where(grey > 150, grey, 0)
    found = fc.filter(np.dstack([grey, second]), "smooth", backend=backend)
    assert_array_equal(found[..., 0], fc.filter(grey, "smooth", backend=backend))
    assert_array_equal(found[..., 1], fc.filter(second, "smooth", backend=backend))


def test_a_processor_and_its_results_can_be_pickled(stack):
    processor = fc.Processor("slam", mask=stack[0] > 60)
    result = processor(stack)
    for other in (pickle.loads(pickle.dumps(result)), pickle.loads(pickle.dumps(processor))(stack)):
        assert repr(other) == repr(result) and "matches" in repr(other)
        for name in ("filtered", "keypoints", "matches", "transform"):
            assert_array_equal(getattr(other, name), getattr(result, name))


def test_every_column_is_aligned(stack):
    for table in (fc.Processor("slam")(stack).matches, fc.Processor("track")(stack).tracks):
        assert len(table) > 1 and all(table[name].flags.aligned for name in table.dtype.names)


def test_a_lazy_batch_of_volumes_is_read_once(stack):
    class OnDisk:
        shape = (3, *stack.shape)
        reads = 0

        def __array__(self, dtype=None, copy=None):
            self.reads += 1
            return np.stack([stack] * 3)

    volumes = OnDisk()
    assert fc.deconvolve(volumes, np.ones((3, 5, 5)), iterations=1).shape == volumes.shape
    assert volumes.reads == 1
    with pytest.raises(TypeError, match="applies one filter"):
        fc.deconvolve(volumes, np.ones((3, 5, 5)), filters=["wiener", "convolve"])
