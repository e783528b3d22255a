"""The trial filter, through YAML and Python. NumPy gives the expected values."""

import json
import os
import subprocess

import numpy as np
import pytest
import tifffile

import fourcorner as fc

BACKEND = "cuda" if os.environ.get("FOURCORNER_REQUIRE_GPU") else "cpu"


def flickering(count, dtype="float32"):
    random = np.random.default_rng(1)
    scene = random.uniform(60, 150, (48, 64))
    return (scene * random.uniform(0.7, 1.3, (count, 1, 1))).astype(dtype)


def evened(frames, radius=2):
    means = frames.mean((1, 2), dtype="float64")
    around = [means[max(i - radius, 0) : i + radius + 1].mean() for i in range(len(means))]
    return frames * (around / means)[:, None, None]


def batch(folder, source, settings, *flags):
    (folder / "job.yaml").write_text(settings)
    command = ["fourcorner", "batch", source, "-o", "out", "-c", "job.yaml", "--backend", BACKEND]
    subprocess.run([*command, *flags], cwd=folder, check=True)
    return [json.loads(line) for line in (folder / "out/manifest.jsonl").read_text().splitlines()]


def test_a_stack_gets_its_window_and_the_manifest_its_finding(tmp_path):
    frames = flickering(7)
    tifffile.imwrite(tmp_path / "a.tif", frames, imagej=True, metadata={"axes": "TYX"})
    (line,) = batch(tmp_path, "a.tif", "filters: [{type: deflicker, radius: 1}]")
    result = tifffile.imread(tmp_path / "out/filtered/a.tif")
    np.testing.assert_allclose(result, evened(frames, 1), rtol=1e-5)
    assert line["flicker"][0]["mean"] == pytest.approx(frames[0].mean(), rel=1e-4)


def test_the_window_spans_files_and_resume_redoes_the_neighbours(tmp_path):
    frames = flickering(8)
    (tmp_path / "in").mkdir()
    for t, frame in enumerate(frames):
        tifffile.imwrite(tmp_path / f"in/a_t{t}.tif", frame)
    batch(tmp_path, "in", "filters: deflicker")
    results = [tmp_path / f"out/filtered/a_t{t}.tif" for t in range(8)]
    before = [path.stat().st_ino for path in results]
    frames[0] *= 2
    tifffile.imwrite(tmp_path / "in/a_t0.tif", frames[0])
    batch(tmp_path, "in", "filters: deflicker", "--resume")
    np.testing.assert_allclose([tifffile.imread(p) for p in results], evened(frames), rtol=1e-5)
    assert [path.stat().st_ino for path in results[3:]] == before[3:]


@pytest.mark.parametrize("survey", [0, 4])
def test_a_split_video_has_no_seams(tmp_path, survey):
    frames = flickering(800, "uint8")
    raw = ["-f", "rawvideo", "-pix_fmt", "gray"]
    encode = ["ffmpeg", "-v", "error", *raw, "-s", "64x48", "-i", "-", "-c:v", "ffv1", "a.mkv"]
    subprocess.run(encode, input=frames.tobytes(), cwd=tmp_path, check=True)
    settings = f"filters: [{{type: deflicker, survey: {survey}}}]\noutput: {{video: lossless}}"
    batch(tmp_path, "a.mkv", settings, "--save", "filtered")
    decode = ["ffmpeg", "-v", "error", "-i", "out/filtered/a.mkv", *raw, "-"]
    result = np.frombuffer(subprocess.check_output(decode, cwd=tmp_path), "uint8")
    level = frames[100::200].mean() / frames.mean((1, 2), keepdims=True)
    expected = frames * level if survey else evened(frames)
    np.testing.assert_allclose(result.reshape(frames.shape), expected, atol=0.51)


def test_python_has_the_window_the_survey_and_the_findings():
    frames = flickering(6)
    np.testing.assert_allclose(
        fc.filter(frames, "deflicker", backend=BACKEND), evened(frames), 1e-5
    )
    result = fc.Processor("deflicker", backend=BACKEND)(frames)
    np.testing.assert_allclose(result.findings["flicker"]["mean"], frames.mean((1, 2)), rtol=1e-4)
    means = fc.filter(frames, "deflicker", survey=3, backend=BACKEND).mean((1, 2))
    np.testing.assert_allclose(means, frames[1::2].mean(), rtol=1e-4)


def test_it_sees_its_window_as_earlier_filters_leave_it():
    frames = flickering(6)
    chain = [{"type": "convolve", "kernel": [[2]]}, "deflicker"]
    np.testing.assert_allclose(fc.filter(frames, chain, backend=BACKEND), 2 * evened(frames), 1e-4)
