"""Drives the widget in a real napari. napari_test.py runs it on a display of its own."""

import sys
import time

import dask.array as da
import napari
import numpy as np
import tifffile
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication
from scipy import ndimage

import fourcorner as fc


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline, jobs.status.value
        QApplication.processEvents()
        time.sleep(0.01)


def click(widget):
    QTest.mouseClick(widget.native, Qt.MouseButton.LeftButton)


def type_into(widget, text):
    widget.native.selectAll()
    QTest.keyClicks(widget.native, text)


def result_of(job):
    jobs.job.value = job
    click(jobs.run)
    wait_until(lambda: jobs.run.enabled)
    return viewer.layers[f"{jobs.image.value.name} {job}"]


def preview_is(expected):
    layers = [each for each in viewer.layers if each.name == "fourcorner preview"]
    return layers and np.array_equal(layers[0].data, expected)


scene = ndimage.gaussian_filter(
    np.kron(np.random.default_rng(0).random((40, 50)), np.ones((8, 8))), 1
)
stack = np.uint16([4000 * scene[t : t + 256, 2 * t : 2 * t + 320] for t in range(6)])
metadata = {"axes": "TYX", "PhysicalSizeX": 0.2, "PhysicalSizeY": 0.2, "TimeIncrement": 5}
tifffile.imwrite("a.ome.tif", stack, metadata=metadata)

viewer = napari.Viewer()
viewer.window.resize(1366, 768)
(opened,) = viewer.open("a.ome.tif", plugin="fourcorner")
assert opened.axis_labels == tuple("TCZYX")
np.testing.assert_allclose(opened.scale, [5, 1, 1, 0.2, 0.2])
_, jobs = viewer.window.add_plugin_dock_widget("fourcorner", "Jobs")
assert jobs.axes.value == "TCZYX"

jobs.job.value = "smooth"
type_into(jobs.keys["filters.0.cutoff"], "0.05")
smooth = fc.filter(stack, "smooth", cutoff=0.05)
jobs.preview.value = True
for step in 1, 4:
    viewer.dims.set_current_step(0, step)
    wait_until(lambda step=step: preview_is(smooth[step]))
layer = result_of("smooth")
np.testing.assert_array_equal(layer.data[:, 0, 0], smooth)
np.testing.assert_array_equal(layer.scale, opened.scale)

type_into(jobs.keys["filters.0.cutoff"], "-1")
click(jobs.run)
wait_until(lambda: "cutoff" in jobs.status.value)

np.testing.assert_array_equal(result_of("align").data[:, 0, 0], fc.align(stack)[0])
points = fc.detect(stack[0])
corners = result_of("corners").data
np.testing.assert_array_equal(corners[corners[:, 0] == 0, 3:], np.c_[points.y, points.x])
viewer.layers.pop()

jobs.image.value = viewer.add_image(stack, name="bare")
assert jobs.axes.value == "TYX"
tracks = result_of("track").data
steps = np.diff(tracks, axis=0)
np.testing.assert_allclose(np.median(steps[steps[:, 0] == 0], 0), [0, 1, -1, -2], atol=0.05)

for endless in np.broadcast_to(stack[0], (20_000, 256, 320)), da.ones((20_000, 256, 320), "u2"):
    jobs.image.value = viewer.add_image(endless, contrast_limits=(0, 4000), visible=False)
    count = len(viewer.layers)
    jobs.job.value = "denoise"
    click(jobs.run)
    wait_until(lambda: jobs._task.share > 0)
    click(jobs.cancel)
    wait_until(lambda: jobs.status.value == "Cancelled.")
    assert len(viewer.layers) == count and jobs.run.enabled
    viewer.layers.pop()

if sys.argv[1:]:
    jobs.job.value = "deconvolve"
    viewer.reset_view()
    QTest.qWait(500)
    viewer.screenshot(sys.argv[1], canvas_only=False, flash=False)
viewer.close()
