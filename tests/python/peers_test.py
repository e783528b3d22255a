"""Against SciPy, scikit-image and OpenCV."""

import cv2
import numpy as np
import pytest
import skimage
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import fourcorner as fc

SCIPY_MODES = {"reflect": "reflect", "replicate": "nearest", "wrap": "wrap", "zero": "constant"}


@pytest.mark.parametrize("border", SCIPY_MODES)
def test_blur_is_scipys(photo, backend, border):
    image = photo.astype(np.float32)
    expected = ndimage.gaussian_filter(image, (3, 3, 0), mode=SCIPY_MODES[border], truncate=8)
    found = fc.filter(image, "blur", sigma=3, border=border, backend=backend)
    # The manual's bound for a border. Without one, only rounding is left.
    assert_allclose(found, expected, atol=1e-3 if border == "wrap" else 0.5)


@pytest.mark.parametrize("kind", ["lowpass", "highpass"])
def test_butterworth_is_scikit_images(grey, backend, kind):
    image = grey.astype(np.float64)
    expected = skimage.filters.butterworth(image, 0.1, high_pass=kind == "highpass", order=3)
    own = {"type": kind, "shape": "butterworth", "cutoff": 0.1, "order": 3}
    if kind == "highpass":
        own["keep_mean"] = False
    found = fc.filter(image, [own], border="wrap", precision="double", backend=backend)
    assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("shape", [(3, 3), (5, 2), (1, 7), (241, 255)])
def test_a_kernel_is_used_as_it_is_given(grey, backend, shape):
    kernel = np.random.default_rng(2).normal(size=shape)
    image = grey.astype(np.float64)
    padded = np.zeros(image.shape)
    padded[: shape[0], : shape[1]] = kernel
    centred = np.roll(padded, (-(shape[0] // 2), -(shape[1] // 2)), (0, 1))
    expected = np.fft.ifft2(np.fft.fft2(image) * np.fft.fft2(centred)).real
    found = fc.filter(
        image, "convolve", kernel=kernel, border="wrap", precision="double", backend=backend
    )
    assert_allclose(found, expected, atol=1e-7)


def test_whole_numbers_make_a_kernel(grey, backend):
    sobel = np.outer([1, 2, 1], [1, 0, -1])
    found = fc.filter(grey, "convolve", kernel=sobel, output={"depth": "float"}, backend=backend)
    assert_allclose(found, ndimage.sobel(grey.astype(np.float32)), atol=1e-2)


@pytest.mark.parametrize("threshold", [5, 20])
def test_fast_is_opencvs(photo, backend, threshold):
    detector = cv2.FastFeatureDetector.create(threshold)
    expected = detector.detect(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY))
    found = fc.detect(photo, threshold=threshold, backend=backend)
    assert len(found) > 50
    assert found[["x", "y", "response"]].tolist() == [(*p.pt, p.response) for p in expected]


def test_orbs_descriptors_match_opencvs(grey, backend):
    points, descriptors = cv2.ORB.create(300).detectAndCompute(grey, None)
    found = fc.detect(grey, detector="orb", max_count=300, backend=backend)
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING).match(found.descriptor, descriptors)
    assert len(pairs) > 200
    assert np.median([pair.distance for pair in pairs]) == 0
    theirs = np.array([points[pair.trainIdx].pt for pair in pairs])
    assert np.mean(np.hypot(found.x - theirs[:, 0], found.y - theirs[:, 1]) < 0.01) > 0.95


def test_a_mask_keeps_the_corners_under_it(grey, backend):
    mask = np.zeros(grey.shape, bool)
    mask[40:150, 100:] = True
    everywhere = fc.detect(grey, backend=backend)
    expected = everywhere[mask[everywhere.y.astype(int), everywhere.x.astype(int)]]
    assert 0 < len(expected) < len(everywhere)
    assert_array_equal(fc.detect(grey, mask=mask, backend=backend), expected)


def test_align_finds_what_opencv_warped(grey, backend):
    matrix = cv2.getRotationMatrix2D((160, 130), 7, 1) + [[0, 0, 4.3], [0, 0, -2.6]]
    moved = cv2.warpAffine(grey, matrix, grey.shape[::-1], flags=cv2.INTER_LANCZOS4)
    aligned, transforms = fc.align(np.stack([grey, moved]), model="rigid", backend=backend)
    assert_array_equal(transforms[0], np.eye(3))
    corners = np.array([[0, 332, 0, 332], [0, 0, 259, 259], [1, 1, 1, 1]])
    assert_allclose(transforms[1, :2] @ corners, matrix @ corners, atol=0.1)
    assert np.abs(aligned[1].astype(int) - grey)[40:-40, 40:-40].mean() < 1


def test_align_takes_a_reference(grey, stack, drift, backend):
    _, transforms = fc.align(stack, "shift", reference=stack[3], backend=backend)
    assert_allclose(transforms[:, :2, 2], drift[3] - drift, atol=0.02)
    aligned, transform = fc.align(stack[0], "shift", reference=stack[3], backend=backend)
    assert aligned.shape == stack[0].shape
    assert_array_equal(transform, transforms[0])


def test_a_frame_that_cannot_be_aligned_has_no_transform(stack, backend):
    frames = np.stack([stack[0], np.zeros_like(stack[0]), stack[1]])
    with pytest.warns(fc.ResultWarning, match="no transform in 1 of 3 frames, first in frame 1"):
        _, transforms = fc.align(frames, backend=backend)
    assert np.isnan(transforms).all((1, 2)).tolist() == [False, True, False]


def test_other_channels_follow_the_leading_one(stack, drift, backend):
    noise = np.random.default_rng(7).integers(0, 255, stack.shape, np.uint8)
    aligned, transforms = fc.align(np.stack([noise, stack], 1), "shift", channel=1, backend=backend)
    expected = fc.align(stack, "shift", backend=backend)
    assert_array_equal(aligned[:, 1], expected[0])
    assert_array_equal(transforms, expected[1])
    x, y = drift[0] - drift[1]
    moved = np.roll(noise[1], (-y, -x), (0, 1)).astype(float)
    assert np.abs(aligned[1, 0] - moved)[10:-10, 10:-10].mean() < 2


def lopsided_psf(axes):
    offsets = np.indices((7,) * axes) - 3
    psf = np.exp(-(offsets**2).sum(0) / 3) * (1 + 0.1 * offsets[0] + 0.05 * offsets[-1])
    return psf / psf.sum()


@pytest.mark.parametrize("axes", [2, 3])
def test_richardson_lucy_is_scikit_images(backend, axes):
    # With nothing near the faces, what lies beyond them cannot matter.
    truth = np.pad(np.random.default_rng(3).random((12, 20, 17)[-axes:]) ** 8, 8)
    psf = lopsided_psf(axes)
    seen = ndimage.convolve(truth, psf)
    expected = skimage.restoration.richardson_lucy(seen, psf, 15, clip=False)
    found = fc.deconvolve(seen, psf, iterations=15, border="wrap", backend=backend)
    assert_allclose(found, expected, atol=1e-4 * expected.max())


def test_a_flat_box_is_a_psf_and_not_a_background(backend):
    truth = np.pad(np.random.default_rng(4).random((20, 17)), 10)
    psf = np.ones((9, 9)) / 81
    seen = ndimage.convolve(truth, psf)
    expected = skimage.restoration.richardson_lucy(seen, psf, 5, clip=False)
    found = fc.deconvolve(seen, psf, iterations=5, border="wrap", backend=backend)
    assert_allclose(found, expected, atol=1e-4 * expected.max())


def test_each_volume_of_a_batch_is_its_own(backend):
    volumes = np.random.default_rng(5).random((2, 3, 9, 20, 5), np.float32)
    shares = []
    found = fc.deconvolve(volumes, lopsided_psf(3), progress=shares.append, backend=backend)
    assert_array_equal(found[1, 1], fc.deconvolve(volumes[1, 1], lopsided_psf(3), backend=backend))
    assert shares == sorted(shares) and shares[-1] == 1 and len(shares) >= 6


def test_a_volumes_last_axis_can_be_its_colours(backend):
    volume = np.random.default_rng(8).random((9, 20, 21, 4), np.float32)
    psf = lopsided_psf(3)
    found = fc.deconvolve(volume, psf, backend=backend)
    assert_array_equal(found[..., 2], fc.deconvolve(volume[..., 2], psf, backend=backend))
    assert_array_equal(found[..., 3], volume[..., 3])
    with pytest.warns(fc.ResultWarning, match="only the PSF's focal plane"):
        flat = fc.deconvolve(volume[0, ..., :3], psf, backend=backend)
    assert_allclose(flat, fc.deconvolve(volume[0, ..., :3], psf[3], backend=backend), atol=1e-4)
