"""PyTorch's and CuPy's arrays on a GPU."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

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

    def wait(self):
        self.module.cuda.synchronize()


class Cupy:
    def __init__(self):
        self.module = pytest.importorskip("cupy")

    def upload(self, array):
        return self.module.asarray(array)

    def download(self, array):
        return array.get()

    def side_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def wait(self):
        self.module.cuda.Device().synchronize()


@pytest.fixture(params=[Torch, Cupy])
def library(request, gpu):
    return request.param()


def assert_same(library, found, expected):
    assert_array_equal(library.download(found.filtered), expected.filtered, strict=True)
    for table in ("keypoints", "matches", "tracks", "tones", "screens", "stripes", "transform"):
        assert_array_equal(getattr(found, table), getattr(expected, table), table)
    assert found.warnings == expected.warnings


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
@pytest.mark.parametrize("changes", [{}, {"color": "gray"}, {"color": "luma", "channels": "bgr"}])
def test_results_equal_those_of_host_arrays(library, photo, dtype, changes):
    frames = np.stack([photo, photo[::-1]]).astype(dtype)
    on_device = library.upload(frames)
    for part in (np.s_[...], np.s_[1], np.s_[0, 3:, ::2], np.s_[..., 1], np.s_[:1]):
        found = fc.filter(on_device[part], "smooth", **changes)
        assert_array_equal(library.download(found), fc.filter(frames[part], "smooth", **changes))


def test_padding_is_found_on_the_device_too(library):
    volume = np.uint16(np.random.default_rng(1).poisson(30, (16, 40, 48)) + 100)
    volume[:, :7] = 0
    for array, psf in (volume, np.ones((5, 5, 5))), (volume[0], np.ones((5, 5))):
        found = fc.deconvolve(library.upload(array), psf, iterations=5)
        expected = fc.deconvolve(array, psf, iterations=5, missing=0)
        assert_allclose(library.download(found), expected, rtol=1e-4)


def test_features_and_motion(library, stack):
    on_device = library.upload(stack)
    mask = stack[0] > 100
    assert_array_equal(fc.detect(on_device, mask=library.upload(mask)), fc.detect(stack, mask=mask))
    aligned, transforms = fc.align(on_device)
    expected = fc.align(stack)
    assert_array_equal(library.download(aligned), expected[0])
    assert_array_equal(transforms, expected[1])


@pytest.mark.parametrize("preset", sorted(fc.presets()))
@pytest.mark.parametrize("graphs", [False, True])
@pytest.mark.parametrize(
    ("dtype", "colour"), [(np.uint8, False), (np.uint8, True), (np.float32, False)]
)
def test_frame_after_frame(library, photo, drift, preset, graphs, dtype, colour):
    scene = photo if colour else photo[..., 1]
    # Rows of whole 16 bytes are read and written in place.
    frames = [scene[y : y + 200, x : x + 288].astype(dtype) for x, y in [*drift, *drift]]
    optics = {"microscope": "widefield", "na": 1.2, "wavelength": 520, "index": 1.33}
    keys = {"optics": optics, "voxel": {"xy": 100}}
    on_host = fc.Processor(preset, backend="cuda", graphs=False, **keys)
    on_device = fc.Processor(preset, graphs=graphs, **keys)
    results = [on_device(library.upload(frame)) for frame in frames]
    for frame, result in zip(frames, results, strict=True):
        assert_same(library, result, on_host(frame))


@pytest.mark.parametrize("graphs", [False, True])
@pytest.mark.parametrize(
    "changes", [{}, {"features": {"track": True}}, {"align": {"model": "shift"}}]
)
def test_holes_and_infinity_come_and_go(library, stack, graphs, changes):
    on_host = fc.Processor("smooth", backend="cuda", detector="fast", **changes)
    on_device = fc.Processor("smooth", graphs=graphs, detector="fast", **changes)
    for index, spot in enumerate([9, 9, np.nan, np.nan, 9, 9, 9, 9, np.nan, 9, 9, 9]):
        frame = stack[index % len(stack)].astype(np.float32)
        frame[50:60, 70:90] = spot
        assert_same(library, on_device(library.upload(frame)), on_host(frame))
    frame[3, 4:6], frame[9, 9] = np.inf, np.nan
    for _ in range(2):
        with pytest.raises(ValueError, match="infinity in 2 of its samples"):
            on_device(library.upload(frame))
    on_host.restart()
    on_device.restart()
    frame = stack[0].astype(np.float32)
    assert_same(library, on_device(library.upload(frame)), on_host(frame))


def test_another_thread_may_come_and_wait_for_the_device(library, stack):
    processor = fc.Processor("flatten")
    frames = [*stack, *stack[:, :150], *stack[:, :100]] * 5
    expected = [fc.filter(frame, "flatten") for frame in frames]
    on_device = [library.upload(frame) for frame in frames]
    results = [processor(frame).filtered for frame in on_device[:5]]
    ended = threading.Event()

    def wait_again_and_again():
        while not ended.is_set():
            library.wait()

    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(wait_again_and_again)
        try:
            results += [processor(frame).filtered for frame in on_device[5:]]
        finally:
            ended.set()
    waiting.result()
    for result, own in zip(results, expected, strict=True):
        assert_array_equal(library.download(result), own)


def test_single_frames_and_batches_take_turns(library, stack):
    on_host, on_device = fc.Processor("slam", backend="cuda"), fc.Processor("slam")
    parts = [stack[0], stack[1], stack, stack[:1], stack[2], stack[3], stack[4]]
    results = [on_device(library.upload(part)) for part in parts]
    last = on_device(stack[5])
    for part, result in zip(parts, results, strict=True):
        assert_same(library, result, on_host(part))
    assert_array_equal(last.matches, on_host(stack[5]).matches)


def test_tables_outlive_the_processor_and_suit_any_thread(library, stack):
    processor = fc.Processor(backend="cuda")
    frames = [library.upload(frame) for frame in stack] * 20
    with ThreadPoolExecutor(4) as pool:
        tables = [pool.submit(getattr, processor(frame), "keypoints") for frame in frames]
    last = processor(frames[0])
    del processor
    expected = [fc.detect(frame) for frame in stack]
    assert_array_equal(last.keypoints.x, expected[0].x)
    for table, own in zip(tables, expected * 20, strict=True):
        assert_array_equal(table.result().x, own.x)


@pytest.mark.parametrize("preset", ["corners", "slam", "track", "align"])
def test_results_that_are_dropped_still_count(library, stack, preset):
    on_host, on_device = fc.Processor(preset, backend="cuda"), fc.Processor(preset)
    for index, frame in enumerate([*stack] * 3):
        found, expected = on_device(library.upload(frame)), on_host(frame)
        if index % 6 == 5:
            assert_same(library, found, expected)


def test_warnings(library, grey):
    with pytest.warns(fc.ResultWarning, match="found no stripes"):
        fc.filter(library.upload(grey), "destripe")


def test_other_types_are_refused(library, grey):
    for array in (grey.astype(np.int32), grey.astype(np.float16), grey > 9):
        with pytest.raises(TypeError, match="must be uint8, uint16, float32 or float64"):
            fc.filter(library.upload(array), "blur")


PSF = np.random.default_rng(0).random((3, 5, 5))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"method": "wiener", "output": {"depth": "float"}},
        {"region": [30, 20, 150, 170]},
        {"memory": 0.005, "iterations": 3},
        {"memory": 0.005, "iterations": 3, "border": "wrap", "region": [30, 20, 300, 170]},
    ],
)
def test_volumes(library, stack, dtype, changes):
    volume = stack.astype(dtype)
    found = fc.deconvolve(library.upload(volume), library.upload(PSF), **changes)
    assert_array_equal(library.download(found), fc.deconvolve(volume, PSF, **changes), strict=True)


def test_volumes_with_channels_and_a_batch(library, stack):
    volumes = np.stack([np.stack([stack, ~stack, stack // 2, stack // 3], -1)] * 2)
    found = fc.deconvolve(library.upload(volumes), PSF, iterations=2)
    assert_array_equal(library.download(found), fc.deconvolve(volumes, PSF, iterations=2))


@pytest.mark.parametrize("hole", [np.nan, -9999])
@pytest.mark.parametrize("memory", [1, 0.005])
def test_volumes_with_holes(library, stack, hole, memory):
    volume = stack.astype(np.float32)
    volume[1, :3] = volume[2, 50:60] = volume[3] = volume[4, 20:90, :30] = volume[:, 9, 200:] = hole
    changes = {"missing": hole, "memory": memory, "iterations": 3}
    found = library.download(fc.deconvolve(library.upload(volume), PSF, **changes))
    assert_allclose(found, fc.deconvolve(volume, PSF, **changes), atol=1e-3)
    volume[5, 5, 5] = np.inf
    with pytest.raises(ValueError, match="the volume holds infinity"):
        fc.deconvolve(library.upload(volume), PSF, **changes)


def test_a_frame_is_only_queued(gpu, grey):
    cupy = pytest.importorskip("cupy")
    opened = threading.Event()
    was_opened = []
    with cupy.cuda.Stream(non_blocking=True) as stream:
        image = cupy.asarray(grey)
        for _ in range(5):
            expected = fc.filter(image, "blur").get()
        stream.launch_host_func(lambda _: was_opened.append(opened.wait(60)), None)
        found = fc.filter(image, "blur")
        image.fill(0)
        opened.set()
        assert_array_equal(found.get(), expected)
    assert was_opened == [True]


def test_a_capturing_stream_is_refused(gpu, grey):
    cupy = pytest.importorskip("cupy")
    processor = fc.Processor("blur")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        image = cupy.asarray(grey)
        stream.begin_capture()
        with pytest.raises(ValueError, match="capturing a CUDA graph"):
            processor(image)
        stream.end_capture()
        assert_array_equal(processor(image).filtered.get(), fc.filter(grey, "blur"))


def test_each_frame_may_bring_its_own_stream(library, photo):
    frames = [np.tile(photo[..., 1], (4, 4)) + np.uint8(i) for i in range(8)]
    on_device = [library.upload(frame) for frame in frames]
    library.wait()
    results = []
    for frame in on_device * 3:
        with library.side_stream():
            results.append(fc.filter(frame, "richardson_lucy"))
    library.wait()
    for frame, result in zip(frames * 3, results, strict=True):
        assert_array_equal(library.download(result), fc.filter(frame, "richardson_lucy"))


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
        fc.filter(library.upload(grey), "smooth", backend="cpu")
    with pytest.raises(ValueError, match="the array is on a GPU, but the backend is cpu"):
        fc.deconvolve(library.upload(np.stack([grey] * 5)), PSF, backend="cpu")


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_volumes_are_aligned_and_cropped_on_the_device(library, stack, dtype):
    z = np.arange(12)[:, None, None]
    lapse = np.array([10 + f * np.exp(-((z - 5 - 0.4 * t) ** 2) / 4) for t, f in enumerate(stack)])
    lapse = (20 * lapse).astype(dtype)
    wanted, moves = fc.align(lapse, axes="TZYX", crop=True, backend="cpu")
    with library.side_stream():
        found, own_moves = fc.align(library.upload(lapse), axes="TZYX", crop=True)
        found = library.download(found)
    assert_allclose(own_moves[:, 2, 3], 0.4 * np.arange(6), atol=0.05)
    assert_allclose(own_moves, moves, atol=0.01)
    assert_allclose(found, wanted, atol=10)
