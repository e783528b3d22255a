"""Cropping aligned frames, and applying saved transforms. The frames are cut from one photo."""

import glob
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from folders import ffmpeg, pages, rows, write
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import fourcorner as fc

SHIFT = ["-c", "align", "--set", "align.model=shift", "--set", "align.interpolation=nearest"]
CROP = [*SHIFT, "--set", "align.crop=true"]
HEADER = "frame,h11,h12,h13,h21,h22,h23\n"


@pytest.fixture
def shared(grey, drift):
    (left, top), (right, bottom) = drift.max(0), drift.min(0) + (280, 200)
    return grey[top:bottom, left:right]


@pytest.mark.parametrize(
    "kind", [{"imagej": True}, {"ome": True}, {}], ids=["imagej", "ome", "tifffile"]
)
def test_a_stack_is_cut_to_what_all_frames_share(folder, stack, shared, kind):
    write("in/a.tif", np.stack([stack, 255 - stack], 1), metadata={"axes": "TCYX"}, **kind)
    assert not folder.run(*CROP)["a.tif"]["warnings"]
    with tifffile.TiffFile("out/filtered/a.tif") as file:
        assert file.series[0].axes == "TCYX"
        assert_array_equal(file.asarray(), [[shared, 255 - shared]] * 6)


def test_all_shards_of_a_folder_cut_alike(folder, stack, shared):
    for number, frame in enumerate(stack):
        cv2.imwrite(f"in/{number}.png", frame)
    for shard in ("0/2", "1/2"):
        folder.run(*CROP, "--shard", shard)
    assert_array_equal([cv2.imread(path, -1) for path in glob.glob("out/filtered/*")], [shared] * 6)


def test_a_video_is_cut_to_even_sides(folder, stack, shared):
    source = ["-f", "rawvideo", "-pix_fmt", "gray", "-s", "280x200", "-i", "-"]
    ffmpeg(*source, "-pix_fmt", "yuv420p", "-crf", "1", "in/a.mp4", given=stack.tobytes())
    folder.run(*CROP)
    found = ffmpeg("-i", "out/filtered/a.mp4", "-f", "rawvideo", "-pix_fmt", "gray", "-")
    wanted = shared[1:187, :268]
    assert abs(np.frombuffer(found, "uint8").reshape(6, 186, 268) - np.float32(wanted)).mean() < 3


def test_turned_frames_keep_the_largest_rectangle(backend, grey):
    turned = [ndimage.rotate(grey, angle, reshape=False)[50:-50, 60:-60] for angle in (0, 6, -3)]
    filled = (fc.align(np.stack(turned), backend=backend)[0] > 0).all(0)
    first, end = filled.argmax(1), filled.shape[1] - filled[:, ::-1].argmax(1)
    spans = [(a, b) for b in range(len(filled) + 1) for a in range(b) if filled[a:b].any(1).all()]
    largest = max((b - a) * (end[a:b].min() - first[a:b].max()) for a, b in spans)
    found = fc.align(np.stack(turned), crop=True, backend=backend)[0]
    assert found.all() and found[0].size == largest


def test_corners_lie_where_the_cropped_picture_has_them(folder, stack, shared):
    write("in/a.tif", stack, imagej=True, metadata={"axes": "TYX"})
    folder.run(
        *CROP, "--set", "features.detector=fast", "--set", "output.save=[keypoints, overlay]"
    )
    table = rows("out/keypoints/a.csv")
    found = {(int(row["x"]), int(row["y"])) for row in table if row["frame"] == "3"}
    wanted = {
        tuple(map(int, each.pt)) for each in cv2.FastFeatureDetector_create(20).detect(shared)
    }
    inner = np.zeros(shared.shape, bool)
    inner[5:-5, 5:-5] = True
    assert {p for p in found if inner[p[::-1]]} == {p for p in wanted if inner[p[::-1]]} != set()
    assert np.min(list(found)) >= 0
    assert pages("out/overlay/a.tif").shape[1:3] == shared.shape


def test_frames_that_share_nothing_are_kept_whole_with_a_warning(folder, stack):
    write("in/a.tif", stack[:2])
    Path("far.csv").write_text(HEADER + "0,1,0,200,0,1,0\n1,1,0,-200,0,1,0\n")
    assert folder.run(*CROP, "--set", "align.from=far.csv")["a.tif"]["codes"] == ["not_cropped"]
    assert pages("out/filtered/a.tif").shape == stack[:2].shape


def test_a_processor_says_that_it_cannot_crop(backend, stack):
    assert fc.Processor("align", crop=True, backend=backend)(stack[0]).codes == ["not_cropped"]


@pytest.mark.parametrize("measured, applied", [("TYX", "TCYX"), ("TCYX", "TYX"), ("CTYX", "TZYX")])
def test_a_table_applies_whatever_the_other_axes(folder, stack, shared, measured, applied):
    def along(axes, frames):
        return frames if len(axes) == 3 else np.stack([frames] * 3, 1 - axes.index("T"))

    write("in/a.tif", along(measured, stack), ome=True, metadata={"axes": measured})
    write("labels/b.tif", along(applied, stack // 64), ome=True, metadata={"axes": applied})
    folder.run(*SHIFT)
    folder.run(*CROP, "--set", "align.from=out/transforms/a.csv", source="labels", out="other")
    found = tifffile.imread("other/filtered/b.tif")
    assert_array_equal(found, along(applied, np.stack([shared // 64] * 6)))


@pytest.mark.parametrize("prefix", ["", "label "], ids=["namesakes", "other names"])
def test_a_folder_of_tables_applies_to_a_folder_of_images(folder, stack, shared, prefix):
    for number, frame in enumerate(stack):
        write(f"in/{number}.tif", frame)
        write(f"labels/{prefix}{number}.tif", frame // 64)
    folder.run(*SHIFT)
    folder.run(*CROP, "--set", "align.from=out/transforms", source="labels", out="other")
    assert_array_equal([pages(path) for path in glob.glob("other/filtered/*")], [shared // 64] * 6)


def test_each_stack_takes_the_table_of_its_name(folder, stack):
    for name, frames in {"a": stack, "b": stack[::-1]}.items():
        write(f"in/{name}.tif", frames)
    folder.run("-c", "align")
    folder.run("-c", "align", "--set", "align.from=out/transforms", out="again")
    for name in "ab":
        assert_allclose(pages(f"again/filtered/{name}.tif"), pages(f"out/filtered/{name}.tif"))


SAVED_AS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n",
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "quotes": lambda text: "\n".join('"' + x.replace(",", '","') + '"' for x in text.split()),
    "sorted": lambda text: "\n".join([text.split()[0], *text.split()[:0:-1]]),
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_may_have_been_through_a_spreadsheet(cpu_folder, stack, saved):
    write("in/a.tif", np.float32(stack[:2]))
    Path("a.csv").write_bytes(saved(HEADER + "0,,,,,,\n1,1,0,2.5,0,1,-1\n").encode())
    cpu_folder.run("--set", "align={from: a.csv, interpolation: linear}")
    wanted = [stack[0], ndimage.shift(np.float32(stack[1]), (1, -2.5), order=1)]
    assert_allclose(pages("out/filtered/a.tif")[:, 1:, :-3], np.float32(wanted)[:, 1:, :-3])


@pytest.mark.parametrize(
    "table, status, words",
    [
        ("", 2, "expected a CSV file"),
        (HEADER, 2, "holds no transforms"),
        (HEADER + "0,1,0,x,0,1,0\n", 2, "line 2: 'x' is not a number"),
        (HEADER + "0,1,0,0,0,1\n", 2, "line 2: it has 6 cells"),
        (HEADER + "0,1,0,0,0,1,0\n2,1,0,0,0,1,0\n", 2, "lacks frame 1"),
        ("inliers," + HEADER, 2, "transforms of matches"),
        ("h31," + HEADER + "0.1,0,1,0,0,0,1,0\n", 2, "perspective"),
        (HEADER + "0,1,0,0,0,1,0\n", 1, "it has 2 time points"),
        (HEADER + "".join(f"{i},1,0,{i},0,1,0\n" for i in range(4)), 1, "it has 2 time points"),
        (HEADER + "0,1,0,0,0,1,0\n1,0,0,0,0,0,0\n", 1, "leaves no picture"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(cpu_folder, stack, table, status, words):
    write("in/a.tif", np.stack([stack[:2]] * 2, 1), imagej=True, metadata={"axes": "TCYX"})
    Path("a.csv").write_text(table)
    cpu_folder.run("--set", "align.from=a.csv", status=status)
    assert words in cpu_folder.printed and "a.csv" in cpu_folder.printed
    assert not glob.glob("out/filtered/*")


def test_an_array_takes_the_matrices_of_another(backend, stack, shared):
    moves = fc.align(stack, "shift", backend=backend)[1]
    how = {"crop": True, "interpolation": "nearest", "backend": backend}
    found, again = fc.align(stack // 64, transforms=moves, **how)
    assert_array_equal(found, [shared // 64] * 6)
    assert_allclose(again, moves, atol=1e-9)
    with pytest.raises(ValueError, match="5 time points"):
        fc.align(stack[:5], transforms=moves)
    moves[3] *= 2
    with pytest.raises(ValueError, match="affine"):
        fc.align(stack, transforms=moves)


def test_the_rows_of_a_second_channel_are_no_time_points(cpu_folder, stack):
    write("in/a.tif", stack)
    Path("a.csv").write_text(
        "score," + HEADER + "".join(f"1,{i},1,0,{i // 2},0,1,0\n" for i in range(6))
    )
    cpu_folder.run("--set", "align.from=a.csv", status=1)
    assert "6 time points" in cpu_folder.printed


def test_resume_sees_an_edit_in_a_folder_of_tables_and_a_missing_one_fails(cpu_folder, grey):
    write("in/a.tif", np.stack([grey] * 2))
    Path("tables").mkdir()
    for shift in (3, 7):
        Path("tables/a.csv").write_text(HEADER + f"0,1,0,0,0,1,0\n1,1,0,{shift},0,1,0\n")
        cpu_folder.run("--set", "align.from=tables", "--resume")
        assert_array_equal(pages("out/filtered/a.tif")[1, :, :-shift], grey[:, shift:])
    write("in/b.tif", np.stack([grey] * 2))
    assert (
        "b.csv"
        in cpu_folder.run("--set", "align.from=tables", "--resume", status=1)["b.tif"]["error"]
    )
