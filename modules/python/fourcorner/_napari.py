"""The widget for napari."""

import threading
import warnings
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any

import napari
import numpy as np
from magicgui import widgets
from qtpy.QtCore import Qt, QTimer

from . import ResultWarning, presets
from ._napari_layers import array_of, axes_of, fields, needs_several_frames, run

_PREVIEW = "fourcorner preview"
_NO_JOBS = ("default", "demo", "slam")


def _field(name: str, value: Any, bounds: Any) -> Any:
    words = [word for word in name.split(".")[1:] if not word.isdigit()]
    label = " ".join(["voxel"] * name.startswith("voxel") + words).replace("_", " ")
    if isinstance(bounds, list):
        return widgets.ComboBox(label=label, value=value, choices=bounds)
    if isinstance(value, bool):
        return widgets.CheckBox(label=label, text="", value=value)
    # Text takes any precision, and words such as auto.
    return widgets.LineEdit(label=label, value=f"{value:g}" if bounds else value)


def _typed(value: Any) -> Any:
    try:
        number = float(value) if isinstance(value, str) else value
    except ValueError:
        return value
    return int(number) if isinstance(number, float) and number.is_integer() else number


class _Task:
    """Work on another thread, which the window's timer looks after."""

    def __init__(self, pool: ThreadPoolExecutor, layer: Any, name: str, *arguments: Any) -> None:
        self.layer, self.name, self.dims = layer, name, arguments[0].dims
        self.share = 0.0
        self.cancelled = threading.Event()
        self.future: Future[Any] = pool.submit(self._work, *arguments)

    def _work(self, *arguments: Any) -> tuple[Any, str, list[str]]:
        self._hear(0)
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always", ResultWarning)
            data, kind = run(arguments[0], arguments[1], arguments[2], self._hear)
        return data, kind, sorted({str(w.message) for w in said if w.category is ResultWarning})

    def _hear(self, share: float) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        self.share = max(self.share, share)


class Jobs(widgets.Container):  # type: ignore[misc]
    """Runs one of the presets on an image layer."""

    def __init__(self, viewer: napari.Viewer) -> None:
        self._viewer = viewer
        self._pool = ThreadPoolExecutor(1)
        self._task: _Task | None = None
        self._previewed: object = None
        self._defaults: dict[str, Any] = {}
        self.keys: dict[str, Any] = {}
        self.image = widgets.ComboBox(label="Image", choices=self._images)
        self.axes = widgets.LineEdit(label="Axes", tooltip="T is time, C channel and Z depth")
        jobs = [name for name in presets() if name not in _NO_JOBS]
        self.job = widgets.ComboBox(label="Job", choices=jobs, value="denoise")
        self.about, self.status = widgets.Label(), widgets.Label()
        self.form = widgets.Container(scrollable=True)
        self.preview = widgets.CheckBox(text="Preview the current plane")
        self.run = widgets.PushButton(text="Run")
        self.cancel = widgets.PushButton(text="Cancel", enabled=False)
        self.progress = widgets.ProgressBar(max=100)
        for label in self.about, self.status:
            label.native.setWordWrap(True)
            label.native.setTextFormat(Qt.TextFormat.PlainText)
        choice = widgets.Container(widgets=[self.image, self.axes, self.job])
        actions = [self.preview, self.run, self.cancel, self.progress, self.status]
        super().__init__(widgets=[choice, self.about, *actions], labels=False)
        self.native.layout().insertWidget(2, self.form.root_native_widget, 1)
        self.image.changed.connect(self._show_axes)
        self.job.changed.connect(self._show_keys)
        self.run.clicked.connect(self._start)
        self.cancel.clicked.connect(self._stop)
        viewer.layers.events.inserted.connect(self.image.reset_choices)
        viewer.layers.events.removed.connect(self.image.reset_choices)
        self._show_axes()
        self._show_keys()
        self._timer = QTimer(self.native, interval=100, timeout=self._tick)
        self._timer.start()
        self.native.destroyed.connect(self._stop)

    def _images(self, _: object = None) -> list[tuple[str, Any]]:
        images = [each for each in self._viewer.layers if isinstance(each, napari.layers.Image)]
        return [(each.name, each) for each in images if each.name != _PREVIEW]

    def _show_axes(self) -> None:
        self.axes.value = axes_of(self.image.value) if self.image.value is not None else ""

    def _show_keys(self) -> None:
        self.about.value = presets()[self.job.value]
        self.status.value = ""
        self.form.clear()
        self.keys = {}
        for name, value, tip, bounds in fields(self.job.value):
            self.keys[name] = _field(name, value, bounds)
            self.keys[name].tooltip = tip
        self.form.extend(self.keys.values())
        self._defaults = {name: each.value for name, each in self.keys.items()}

    def _changes(self) -> dict[str, Any]:
        values = {name: each.value for name, each in self.keys.items()}
        return {key: _typed(value) for key, value in values.items() if value != self._defaults[key]}

    def _stop(self) -> None:
        if self._task is not None:
            self._task.cancelled.set()

    def _start(self, *, plane: tuple[int, ...] | None = None) -> None:
        self._stop()
        self._task = None
        layer, job = self.image.value, self.job.value
        try:
            if layer is None:
                raise ValueError("open an image first")
            array = array_of(layer, self.axes.value.upper())
        except ValueError as error:
            self.status.value = str(error)
            return
        if plane is not None:
            array = array[plane]
        name = f"{layer.name} {job}" if plane is None else _PREVIEW
        self._task = _Task(self._pool, layer, name, array, job, self._changes())
        self.status.value = ""
        self.run.enabled, self.cancel.enabled = plane is not None, plane is None

    def _tick(self) -> None:
        if (task := self._task) is not None:
            self.progress.value = round(100 * task.share)
            if task.future.done():
                self._task = None
                self.run.enabled, self.cancel.enabled = True, False
                self._finish(task)
        if self._task is None or self._task.name == _PREVIEW:
            self._follow_preview()

    def _follow_preview(self) -> None:
        layer, wanted = self.image.value, None
        if self.preview.value and layer is not None:
            point = layer.world_to_data(self._viewer.dims.point)[:-2]
            last = np.subtract(layer.level_shapes[0][: layer.ndim - 2], 1)
            plane = tuple(np.clip(np.rint(point), 0, last).astype(int).tolist())
            wanted = id(layer), plane, self.axes.value, self.job.value, self._changes()
        if wanted == self._previewed:
            return
        self._previewed = wanted
        if wanted is not None and not needs_several_frames(self.job.value):
            return self._start(plane=plane)
        self._stop()
        self._remove_preview()
        self.status.value = "This job takes several frames, so it has no preview." * bool(wanted)

    def _remove_preview(self) -> None:
        if _PREVIEW in self._viewer.layers:
            self._viewer.layers.remove(_PREVIEW)

    def _finish(self, task: _Task) -> None:
        try:
            data, kind, said = task.future.result()
            self._add(task, data, kind)
            self.progress.value, self.status.value = 100, "\n".join(said)
        except Exception as error:
            self.progress.value = 0
            self.status.value = "Cancelled." if task.cancelled.is_set() else str(error)
            if task.name == _PREVIEW:
                self._remove_preview()

    def _add(self, task: _Task, data: Any, kind: str) -> None:
        source = task.layer
        count = len([dim for dim in task.dims if dim != "S"])
        keys = ("scale", "translate", "units", "axis_labels")
        keywords = {key: getattr(source, key)[-count:] for key in keys}
        if kind == "image":
            keywords |= {"colormap": source.colormap, "metadata": dict(source.metadata)}
            if data.dtype == source.dtype:
                keywords["contrast_limits"] = source.contrast_limits
        elif kind == "points":
            keywords |= {"size": 5, "face_color": "transparent", "border_color": "yellow"}
        if task.name != _PREVIEW:
            self.preview.value, self._previewed = False, None
        self._remove_preview()
        if len(data) == 0:
            raise ValueError("nothing was found")
        getattr(self._viewer, f"add_{kind}")(data, name=task.name, **keywords)
