"""The tracker as a robot uses it, on frames whose true motion is known."""

import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from folders import rows, write
from numpy.testing import assert_allclose, assert_array_equal

import fourcorner as fc

RANDOM = np.random.default_rng
CAMERA = np.array([[200, 0, 166], [0, 200, 130], [0, 0, 1.0]])


def points_of(tracks):
    return np.c_[tracks.x, tracks.y]


def share_found(before, after, homography, size, within):
    """It is of the points that stay inside the frame."""
    wanted = cv2.perspectiveTransform(points_of(before)[None], np.float64(homography))[0]
    inside = ((wanted > 10) & (wanted < np.subtract(size[::-1], 10))).all(1)
    _, old, new = np.intersect1d(before.id, after.id, return_indices=True)
    is_right = np.linalg.norm(points_of(after)[new] - wanted[old], axis=1) < within
    assert inside.sum() > 50 and is_right[inside[old]].mean() > 0.95
    return is_right[inside[old]].sum() / inside.sum()


CONDITIONS = {
    "dim": lambda frame, i: 0.1 * frame + RANDOM(i).normal(0, 1, frame.shape),
    "exposure": lambda frame, i: frame * (1, 0.35)[i],
    "blur": lambda frame, i: cv2.blur(frame, ((1, 9)[i], 1)),
}


@pytest.mark.parametrize("condition", CONDITIONS.values(), ids=CONDITIONS)
def test_tracks_last_with_no_settings(backend, stack, drift, condition):
    processor = fc.Processor("track", backend=backend)
    frames = [np.uint8(condition(stack[i + 2], i).round().clip(0)) for i in range(2)]
    before, after = (processor(frame).tracks for frame in frames)
    x, y = drift[2] - drift[3]
    assert share_found(before, after, [[1, 0, x], [0, 1, y], [0, 0, 1]], stack[0].shape, 1.5) > 0.7


@pytest.mark.parametrize("patch", [10, 16, 24])
@pytest.mark.parametrize("degrees", [(0, 20, 0), (0, 0, 40)], ids=["yaw", "roll"])
def test_a_prediction_bridges_a_fast_turn(backend, grey, degrees, patch):
    turn = CAMERA @ cv2.Rodrigues(np.radians(degrees))[0] @ np.linalg.inv(CAMERA)
    turned = cv2.warpPerspective(
        grey, turn, grey.shape[::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    processor = fc.Processor("track", backend=backend, tracker={"patch": patch})
    before = processor(grey).tracks
    off = np.array([[1, 0, 2], [0, 1, -1], [0, 0, 1]])
    after = processor(turned, prediction=off @ turn).tracks
    assert share_found(before, after, turn, grey.shape, 1) > 0.9


def test_one_level_follows_only_small_steps(backend, grey):
    counts = []
    for levels in (1, 5):
        processor = fc.Processor("track", backend=backend, tracker={"levels": levels})
        before, after = processor(grey[:, :280]).tracks, processor(grey[:, 50:330]).tracks
        _, old, new = np.intersect1d(before.id, after.id, return_indices=True)
        counts.append((abs(before.x[old] - after.x[new] - 50) < 0.1).sum())
    assert counts[0] < 0.2 * counts[1]


def test_a_cut_ends_every_track_with_a_warning(backend, grey):
    processor = fc.Processor("track", backend=backend)
    assert [processor(grey).codes for _ in range(2)] == [[], []]
    result = processor(grey[::-1, ::-1])
    assert (
        result.codes == ["tracks_lost"] and len(result.tracks) > 100 and not result.tracks.age.any()
    )


def test_a_few_stars_in_noise_are_no_cut(backend):
    stars = np.mgrid[60:420:120, 50:450:100].reshape(2, -1).T + RANDOM(0).integers(0, 40, (12, 2))
    processor = fc.Processor("track", backend=backend)
    for i in range(4):
        light = np.zeros((480, 480))
        light[tuple(np.int32(stars).T + 2 * i)] = 2500
        tracks = processor(
            np.uint8(RANDOM(i).normal(cv2.GaussianBlur(light, (0, 0), 2) + 30, 2))
        ).tracks
    lasting = tracks[tracks.age == 3]
    assert np.linalg.norm(points_of(lasting)[:, None] - stars[:, ::-1] - 6, axis=2).min(0).max() < 5


def test_the_score_falls_with_noise(backend, grey):
    processor = fc.Processor("track", backend=backend)
    processor(grey)
    clean = processor(grey).tracks.score
    noisy = processor(np.uint8(RANDOM(0).normal(grey, 25).clip(0, 255))).tracks
    assert clean.min() > 0.999 and 0.6 < np.median(noisy.score[noisy.age > 0]) < 0.99


def test_a_program_starts_and_ends_its_own_tracks(backend, stack, drift):
    corners = cv2.goodFeaturesToTrack(stack[0][20:-20, 20:-20], 200, 0.01, 4)[:, 0] + 20.25
    processor = fc.Processor("track", backend=backend, tracker={"starts": False})
    first = processor(stack[0], start=[*corners, (-5, 3), (np.nan, 0)], time=7.5).tracks
    assert_array_equal(points_of(first), corners)
    assert len(corners) > 128 and set(first.time) == {7.5}
    second = processor(stack[1], end=[*first.id[::2], 10**9]).tracks
    assert set(second.id) <= set(first.id[1::2]) and len(second) > 0.45 * len(first)
    assert_allclose(points_of(second), corners[second.id] + drift[0] - drift[1], atol=0.1)


def test_a_frames_own_mask_ends_its_tracks_there(backend, grey):
    processor = fc.Processor("track", backend=backend)
    processor(grey)
    left = np.indices(grey.shape)[1] < 150
    assert (
        140 > processor(grey, mask=left).tracks.x.mean()
        and processor(grey, mask=left).tracks.x.max() < 150
    )
    assert processor(grey).tracks.x.max() > 300


@pytest.mark.parametrize(
    "change",
    [
        {"grid": {"cell": 12}},
        {"tracker": {"patch": 20, "levels": 3}},
        {"filters": "blur", "sigma": 0.5},
    ],
)
def test_tracks_outlast_a_change_of_settings(backend, stack, change):
    processor = fc.Processor("track", backend=backend)
    before, settings = processor(stack[0]).tracks, processor.to_yaml()
    processor.set(**change)
    assert processor.to_yaml() != settings
    assert np.isin(before.id, processor(stack[1]).tracks.id).mean() > 0.8


def test_what_cannot_be_meant_is_refused_and_forgotten(backend, stack):
    processor = fc.Processor("track", backend=backend)
    for frames, given in [
        (stack, {"time": 1}),
        (stack[0], {"start": [1, 2, 3]}),
        (stack[0], {"prediction": np.zeros((3, 3))}),
        (stack[0], {"mask": np.ones((5, 5))}),
    ]:
        with pytest.raises(ValueError):
            processor(frames, **given)
    with pytest.raises(ValueError, match="patch"):
        processor.set(tracker={"patch": 99})
    assert len(processor(stack[0]).tracks) > 100


def opencvs_descriptors(image, points):
    given = [
        cv2.KeyPoint(float(p.x), float(p.y), 31, float(p.angle), 0, int(p.octave)) for p in points
    ]
    return cv2.ORB_create().compute(image, given)[1]


def test_descriptors_at_given_points_are_opencvs(backend, grey):
    found = fc.detect(grey, detector="orb", backend=backend)
    again = fc.describe(grey, found[["x", "y", "octave"]][::-1], backend=backend)[::-1]
    assert_array_equal(again.angle, found.angle)
    assert_array_equal(again.descriptor, found.descriptor)
    found.angle = RANDOM(0).uniform(0, 360, len(found))
    turned = fc.describe(grey, found, backend=backend)
    assert np.unpackbits(turned.descriptor ^ opencvs_descriptors(grey, found)).mean() < 1e-3
    assert len(fc.describe(grey, [(2, 2)], backend=backend)) == 0


def test_tracks_carry_descriptors(folder, backend, stack):
    tracks = fc.Processor("track", backend=backend, tracker={"descriptors": True})(stack[:2]).tracks
    last = tracks[tracks.frame == 1]
    inner = last[last.descriptor.any(1)]
    assert 50 < len(inner) < len(last)
    assert_array_equal(
        inner.descriptor, fc.describe(stack[1], points_of(inner), backend=backend).descriptor
    )
    write("in/a.tif", stack[:2])
    folder.run("-c", "track", "--set", "features.tracker.descriptors=true")
    assert [row["descriptor"] for row in rows("out/tracks/a.csv")] == [
        bytes(x).hex() for x in tracks.descriptor
    ]


def test_slam_takes_the_model_that_the_scene_needs(folder, grey):
    far, near = np.roll(grey, 3, 1), np.roll(grey, 12, 1)
    layers = np.vstack([far[:90], near[90:150], far[150:]])
    write("in/a.tif", np.stack([np.roll(grey, (4, 6), (0, 1)), grey, layers]))
    folder.run("-c", "slam")
    table = rows("out/transforms/a.csv")
    assert [row["model"] for row in table] == ["", "homography", "fundamental"]
    assert all(int(row["inliers"]) > 0.9 * int(row["matches"]) for row in table[1:])
    result = fc.Processor("slam")(np.stack([grey, layers]))
    assert np.isfinite(result.transform[1]).all() and np.isfinite(result.fundamental[1]).all()


@pytest.mark.parametrize("name", ["turn", "forward"])
def test_the_odometry_example_follows_a_real_drive(name):
    drive = Path(os.environ.get("FOURCORNER_TEST_DATA", "../shared/data"), "driving", name)
    if not drive.with_suffix(".mp4").exists():
        pytest.skip("FOURCORNER_TEST_DATA has no driving")
    camera = np.loadtxt(f"{drive}_calib.txt")[0].astype(str)
    script = Path(__file__).parents[2] / "examples/odometry.py"
    command = [
        sys.executable,
        script,
        f"{drive}.mp4",
        "--focal",
        camera[0],
        "--centre",
        camera[2],
        camera[6],
    ]
    found = np.loadtxt(subprocess.check_output(command).splitlines()).reshape(-1, 3, 4)
    true = np.loadtxt(f"{drive}_poses.txt").reshape(-1, 3, 4)[: len(found)]
    path, own = (true[:, :, 3] - true[0, :, 3]) @ true[0, :, :3], found[:, :, 3]
    scaled = own * np.vdot(own, path) / np.vdot(own, own)
    length = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    turn_left = cv2.Rodrigues(found[-1, :, :3].T @ true[0, :, :3].T @ true[-1, :, :3])[0]
    print(
        np.linalg.norm(scaled - path, axis=1).max() / length,
        np.degrees(np.linalg.norm(turn_left)),
        length,
    )
    assert np.linalg.norm(scaled - path, axis=1).max() < 0.05 * length
    assert np.degrees(np.linalg.norm(turn_left)) < 3


def test_a_cameras_noise_starts_hardly_any_track(backend):
    frame = np.uint8(RANDOM(0).normal(100, 2, (360, 640)).round())
    assert len(fc.Processor("track", backend=backend)(frame).tracks) < 10
