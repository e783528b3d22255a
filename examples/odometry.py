#!/usr/bin/env python3
"""Monocular odometry on fourcorner's tracks. It needs OpenCV's Python package too.

    examples/odometry.py drive.mp4 --focal 718.9 --centre 607.2 185.2 > poses.txt

Each line has the 3x4 matrix from one frame's camera to the first one's, row by row. A single camera
cannot know how large the world is, so the unit of length is the first step.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

import fourcorner as fc

Array: TypeAlias = NDArray[Any]

#: With fewer points than this, a step is guessed and not measured.
LEAST_POINTS = 20


def frames_of(path: str) -> Iterator[Array]:
    video = cv2.VideoCapture(path)
    if not video.isOpened():
        raise SystemExit(f"cannot open {path}")
    while (frame := video.read()[1]) is not None:
        yield frame


@dataclass
class Step:
    """Takes a point from the camera before to this one."""

    turn: Array = field(default_factory=lambda: np.eye(3))
    shift: Array = field(default_factory=lambda: np.zeros(3))

    def matrix(self) -> Array:
        return np.vstack([np.c_[self.turn, self.shift], [0, 0, 0, 1]])


class Odometry:
    def __init__(self, camera: Array) -> None:
        self.camera = camera
        self.tracker = fc.Processor("track", channels="bgr", output={"save": ["tracks"]})
        self.pose: Array = np.eye(4)
        self.step = Step()
        self.tracks: Any = None
        #: How far each track's point lies from the last camera, by its id.
        self.distances: dict[int, float] = {}
        self.outliers: list[int] = []

    def add(self, frame: Array) -> Array:
        """Returns the frame's pose."""
        # A vehicle turns much as it just did. A gyro would know better.
        prediction = self.camera @ self.step.turn @ np.linalg.inv(self.camera)
        before = self.tracks
        self.tracks = self.tracker(frame, prediction=prediction, end=self.outliers).tracks
        if before is None:
            return self.pose
        ids, old, new = np.intersect1d(before.id, self.tracks.id, return_indices=True)
        if len(ids) >= LEAST_POINTS:
            there = np.c_[before.x, before.y][old].astype(float)
            here = np.c_[self.tracks.x, self.tracks.y][new].astype(float)
            self.measure(ids, there, here)
        self.pose = self.pose @ np.linalg.inv(self.step.matrix())
        return self.pose

    def measure(self, ids: Array, there: Array, here: Array) -> None:
        # A camera that stands still shows no direction to move in.
        if np.median(np.linalg.norm(here - there, axis=1)) < 0.5:
            self.step = Step()
            return
        essential, mask = cv2.findEssentialMat(there, here, self.camera, cv2.USAC_MAGSAC, 0.999, 1)
        if essential is None:
            return
        fits = mask.ravel() > 0
        # Such points lie on other vehicles, or have slid.
        self.outliers = ids[~fits].tolist()
        _, turn, direction, _ = cv2.recoverPose(essential[:3], there[fits], here[fits], self.camera)
        unit = Step(turn, direction.ravel())
        points = self.triangulate(unit, there[fits], here[fits])
        # Far points hardly move, and so say little about lengths.
        near = (points[:, 2] > 0) & (points[:, 2] < 60)
        length = self.length_of_step(ids[fits][near], points[near])
        self.step = Step(turn, length * unit.shift)
        distances = length * np.linalg.norm(points[near] @ turn.T + unit.shift, axis=1)
        self.distances = dict(zip(ids[fits][near].tolist(), distances.tolist(), strict=True))

    def triangulate(self, step: Step, there: Array, here: Array) -> Array:
        """Returns the points as the camera before saw them."""
        first, second = self.camera @ np.eye(3, 4), self.camera @ step.matrix()[:3]
        points = cv2.triangulatePoints(first, second, there.T, here.T)
        return np.asarray((points[:3] / points[3]).T)

    def length_of_step(self, ids: Array, points: Array) -> float:
        """A point that the step before placed too must come out as far away as it did then."""
        ratios = [
            self.distances[each] / np.linalg.norm(point)
            for each, point in zip(ids.tolist(), points, strict=True)
            if each in self.distances
        ]
        if len(ratios) >= LEAST_POINTS:
            return float(np.median(ratios))
        return float(np.linalg.norm(self.step.shift)) or 1.0


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("video")
    parser.add_argument("--focal", type=float, required=True, help="the focal length, in pixels")
    parser.add_argument("--centre", type=float, nargs=2, required=True, metavar=("X", "Y"))
    arguments = parser.parse_args()
    focal, (x, y) = arguments.focal, arguments.centre
    odometry = Odometry(np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]]))
    for frame in frames_of(arguments.video):
        print(*(f"{each:.6g}" for each in odometry.add(frame)[:3].ravel()), flush=True)


if __name__ == "__main__":
    main()
