"""The automatic filters on recordings, and what `inspect` and the report make of their findings."""

import base64
import html.parser
import os
import subprocess

import cv2
import numpy as np
import pytest
from folders import ffmpeg, pages, write
from scipy import ndimage

import fourcorner as fc

RANDOM = np.random.default_rng


def rms(values):
    return np.sqrt(np.mean(np.square(values, dtype=float)))


def moving(count=12, size=(240, 320), contrast=30):
    """A camera that pans and tilts over a scene with detail at every scale."""
    random = RANDOM(1)
    scene = sum(s * ndimage.gaussian_filter(random.normal(size=(700, 900)), s) for s in (1, 3, 9))
    scene = 120 + contrast * scene / scene.std()
    return np.array([scene[17 * t :, 23 * t :][: size[0], : size[1]] for t in range(count)])


def ripple(shape, fx, fy, phase=0):
    y, x = np.indices(shape)
    return np.cos(2 * np.pi * (fx * x + fy * y) + phase)


def run(folder, frames, *flags):
    write("in/a.tif", np.float32(frames))
    line = folder.run("--overwrite", *flags)["a.tif"]
    return pages("out/filtered/a.tif"), line


def test_a_fixed_pattern_too_faint_for_one_frame_shows_in_the_recording(folder):
    clean = moving() + RANDOM(2).normal(0, 6, (12, 240, 320))
    striped = clean + RANDOM(3).normal(0, 0.5, 320)
    alone = fc.Processor("destripe", backend="cpu")(np.float32(striped[0]))
    assert len(alone.stripes) == 0
    result, line = run(folder, striped, "-c", "destripe")
    assert [each["angle"] for each in line["stripes"]] == [90]
    assert rms(result - clean) < 0.8 * rms(striped - clean)


@pytest.mark.parametrize("axis", [(1, 320), (240, 1)])
@pytest.mark.parametrize("multiplies", [False, True])
def test_a_sensors_pattern_comes_off_every_frame_alike(folder, axis, multiplies):
    clean = moving()
    striped = clean + RANDOM(3).normal(0, 6, axis) * (clean / 120 if multiplies else 1)
    result, line = run(folder, striped, "-c", "destripe")
    errors = [rms(each) for each in result - clean]
    assert max(errors) < 0.35 * rms(striped - clean)
    assert line["change"] == pytest.approx(rms(result - striped) / striped.std(), rel=0.01)
    np.testing.assert_allclose(
        fc.filter(np.float32(striped), "destripe", backend="cpu"), result, atol=0.05
    )


def test_stripes_that_change_from_frame_to_frame_are_fitted_in_each(folder):
    clean = moving(contrast=15)
    striped = clean + RANDOM(3).normal(0, 6, (12, 240, 1))
    clean[..., :30] = striped[..., :30] = 0
    result, _ = run(folder, striped, "-c", "destripe")
    assert max(rms(each) for each in result - clean) < 0.5 * rms(striped - clean)
    assert not result[..., :30].any()


@pytest.mark.parametrize("size", np.arange(0.5, 1.6, 0.1))
def test_no_frame_flickers_between_choices(cpu_folder, size):
    striped = moving() + RANDOM(2).normal(0, 6, (12, 240, 320))
    striped = np.float32(striped + RANDOM(3).normal(0, size, (12, 1, 320)))
    result, line = run(cpu_folder, striped, "-c", "destripe")
    assert {bool(each.any()) for each in result - striped} == {bool(line["stripes"])}


def test_a_scene_that_pans_along_its_lines_is_left_alone(folder, grey):
    frames = np.float32([np.roll(grey, 9 * t, axis=1) for t in range(20)])
    result, line = run(folder, frames, "-c", "destripe")
    np.testing.assert_array_equal(result, frames)
    assert line["change"] == 0


@pytest.mark.parametrize("drift", [0, 0.004])
def test_a_recordings_tone_is_removed_whatever_its_phase_and_drift(folder, drift):
    clean = moving()
    tones = [8 * ripple(clean.shape[1:], 0.17 + drift * t, 0.09, 2.0 * t) for t in range(12)]
    result, line = run(folder, clean + tones, "-c", "tape")
    assert max(rms(each) for each in result - clean) < 0.5
    assert line["tones"][0]["confidence"] > 0.9


def test_a_video_is_measured_alike_in_parts_and_whole(folder):
    frames = np.tile(moving(20, (96, 128)), (40, 1, 1)) + RANDOM(3).normal(0, 6, 128)
    raw = ["-f", "rawvideo", "-pix_fmt", "gray"]
    given = np.uint8(frames.clip(0, 255)).tobytes()
    ffmpeg(*raw, "-s", "128x96", "-i", "-", "-c:v", "ffv1", "in/a.mkv", given=given)
    flags = ["-c", "destripe", "--set", "output.video=lossless"]
    parts = folder.run(*flags)["a.mkv"]
    whole = folder.run(*flags, "--max-frames", "800", out="whole")["a.mkv"]
    for key in "stripes", "change", "most_changed_frame":
        assert parts[key] == whole[key]
    results = [ffmpeg("-i", f"{out}/filtered/a.mkv", *raw, "-") for out in ("out", "whole")]
    assert results[0] == results[1] != given


@pytest.mark.parametrize("filters", ["destripe", "[blur, destripe]", "{type: destripe}"])
def test_version_1_keeps_its_meaning(cpu_folder, grey, filters):
    with open("old.yaml", "w") as file:
        file.write(f"version: 1\nfilters: {filters}\noutput: {{save: filtered}}")
    result, line = run(cpu_folder, grey, "-c", "old.yaml")
    chain = ["blur"] * ("blur" in filters) + [{"type": "destripe", "angle": 90, "model": "offset"}]
    np.testing.assert_array_equal(result, fc.filter(np.float32(grey), chain, backend="cpu"))
    assert line["stripes"][0]["confidence"] == 1


@pytest.mark.parametrize(("length", "angle"), [(1, 90), (0.2, 30), (0.9, 135)])
def test_a_notch_with_a_length_stops_a_line_of_the_spectrum(backend, length, angle):
    impulse = np.zeros((64, 80))
    impulse[0, 0] = 1
    keys = {"fx": 0.24, "fy": 0.05, "radius": 0.03, "length": length, "angle": angle}
    gain = np.fft.fft2(fc.filter(impulse, "notch", border="wrap", backend=backend, **keys))
    line = 0.24 + 0.05j + np.linspace(-0.5, 0.5, 2000) * length * np.exp(1j * np.radians(angle))
    f = np.fft.fftfreq(80) + 1j * np.fft.fftfreq(64)[:, None]
    expected = 1
    for apart in f[..., None] - line, f[..., None] + line:
        distance = abs(apart - np.round(apart)).min(axis=-1)
        expected = expected * (1 - 2 ** -((distance / 0.03) ** 2))
    np.testing.assert_allclose(gain, expected, atol=1e-3)


FAULTS = {
    "vertical stripes": lambda shape: RANDOM(1).normal(0, 7, shape[1]),
    "a ripple every 5 px": lambda shape: 9 * ripple(shape, 0.16, 0.12),
    "a print screen at 45°": lambda shape: (
        25 * (ripple(shape, 0.2, 0.2) + ripple(shape, 0.2, -0.2))
    ),
}


def inspect(folder, *inputs):
    command = [folder.program, "inspect", "--backend", "cpu", *inputs]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("words", FAULTS)
def test_inspect_names_a_fault_and_its_recipe_mends_it(cpu_folder, words):
    clean = ndimage.gaussian_filter(moving(1)[0], 1)
    spoilt = clean + FAULTS[words](clean.shape)
    write("in/a.tif", np.float32(spoilt))
    printed = inspect(cpu_folder, "in/a.tif").stdout
    assert words in printed and "auto" not in printed
    assert sorted(os.listdir()) == ["in", "psf.tif"]
    with open("recipe.yaml", "w") as file:
        file.write(printed)
    result, _ = run(cpu_folder, spoilt, "-c", "recipe.yaml")
    assert rms(result - clean) < 0.5 * rms(spoilt - clean)


def test_inspect_goes_on_after_a_file_that_it_cannot_read(cpu_folder, grey):
    write("in/b\nfilters: blur.tif", grey)
    with open("in/a.tif", "w") as file:
        file.write("no picture")
    ending = inspect(cpu_folder, "in")
    assert ending.returncode == 1 and "a.tif" in ending.stderr
    assert "nothing wrong was found" in ending.stdout.splitlines()[0]
    assert "\nfilters: blur" not in ending.stdout


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.names, self.sources = [], [], []
        with open(path, encoding="utf-8") as file:
            self.feed(file.read())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        if self.tags and self.tags[-1] == "h3":
            self.names.append(os.path.basename(data))


def test_the_page_ranks_results_and_shows_where_each_changed_most(cpu_folder):
    flat = np.full((500, 600), 100, "uint8")
    names = ['<img src=x onerror="a()">&amp;.tif', "b.tif", "c.tif"]
    for name, size in zip(names, (5, 60, 0), strict=True):
        picture = flat + np.uint8(np.arange(600) // 12 * (size > 0))
        picture[330:480, 400:560] += np.uint8(RANDOM(1).uniform(0, size, (150, 160)))
        write(f"in/{name}", picture)
    cpu_folder.run("--set", "filters=blur", "--save", "filtered")
    command = [cpu_folder.program, "report", "out", "--html"]
    for _ in range(2):
        subprocess.run(command, check=True, capture_output=True)
    page = Page("out/report.html")
    assert page.names == [names[1], names[0], names[2]]
    assert len(page.sources) == 6 and all(
        each.startswith("data:image/png") for each in page.sources
    )
    before, after, difference = (
        cv2.imdecode(np.frombuffer(base64.b64decode(each.split(",")[1]), "uint8"), 0)
        for each in page.sources[:3]
    )
    whole = pages("in/b.tif")
    x, y = cv2.minMaxLoc(cv2.matchTemplate(whole, before, cv2.TM_SQDIFF))[2]
    assert 560 - 256 <= x <= 400 and 480 - 256 <= y <= 330
    np.testing.assert_array_equal(after, pages("out/filtered/b.tif")[y : y + 256, x : x + 256])
    assert np.corrcoef(difference.ravel(), (after - 1.0 * before).ravel())[0, 1] > 0.99

    with open("out/report.html", "w") as file:
        file.write("mine")
    assert subprocess.run(command, capture_output=True).returncode != 0
    assert os.path.getsize("out/report.html") == 4
