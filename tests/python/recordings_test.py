"""Which files make one recording. tifffile writes them, and the truth is known from how."""

import os
import shutil
import subprocess

import numpy as np
import pytest
import tifffile
from folders import LUCY, pages, rows, write
from scipy import ndimage

OME = '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{}">{}</OME>'


@pytest.fixture
def fits():
    return pytest.importorskip("astropy.io.fits")


def shift(name, row=0):
    return float(rows(f"out/transforms/{name}.csv")[row]["h13"])


def results(out):
    names = sorted(name for name in os.listdir(f"{out}/filtered") if name.endswith(".tif"))
    return [pages(f"{out}/filtered/{name}") for name in names]


def drifted(grey, t, speed=2):
    return grey[20 + t % 2 : 148 + t % 2, 20 + speed * t : 180 + speed * t]


def write_series(grey, name="in/a{}.tif", count=6):
    for t in range(count):
        write(name.format(t), drifted(grey, t))


def volume(*shape):
    return np.random.default_rng(1).uniform(10, 900, (*shape, 20, 24)).astype("float32")


def image_xml(data, places, number=0, scale=1.0):
    """`data` is TZCYX, and `places` gives the file and page of each (t, z, c)."""
    t, z, c, y, x = data.shape
    links = "".join(
        f'<TiffData FirstT="{t}" FirstZ="{z}" FirstC="{c}" IFD="{page}" PlaneCount="1">'
        f'<UUID FileName="{name}">urn:uuid:{name}</UUID></TiffData>'
        for (t, z, c), (name, page) in places.items()
    )
    return (
        f'<Image ID="Image:{number}"><Pixels ID="Pixels:{number}" DimensionOrder="XYCZT" '
        f'Type="{"float" if data.dtype == "float32" else data.dtype}" SizeX="{x}" SizeY="{y}" '
        f'SizeZ="{z}" SizeC="{c}" SizeT="{t}" PhysicalSizeX="{scale}" PhysicalSizeY="{scale}" '
        f'PhysicalSizeZ="{2 * scale}" TimeIncrement="1.5">{links}</Pixels></Image>'
    )


def write_ome_set(data, name_of, described_by=None, **options):
    """Without `described_by`, each file has the whole description."""
    files, places = {}, {}
    for place in np.ndindex(data.shape[:3]):
        own = files.setdefault(name_of(*place), [])
        places[place] = (name_of(*place), len(own))
        own.append(data[place])
    image = image_xml(data, places)
    if described_by and described_by not in files:
        with open(f"in/{described_by}", "w") as companion:
            companion.write(OME.format(described_by, image))
    pointer = f'<BinaryOnly MetadataFile="{described_by}" UUID="urn:uuid:{described_by}"/>'
    for name, own in files.items():
        body = image if described_by in (None, name) else pointer
        write(f"in/{name}", np.array(own), description=OME.format(name, body), **options)


def whole_result(folder, data):
    write("one.tif", data, imagej=True, metadata={"axes": "TZCYX"})
    folder.run(*LUCY, source="one.tif", out="whole")
    return pages("whole/filtered/one.tif").reshape(data.shape)


@pytest.mark.parametrize("preset", ["align", "stabilize"])
def test_subfolders_and_videos_change_nothing_for_a_folders_images(folder, grey, preset):
    write_series(grey)
    folder.run("-c", preset, out="alone")
    write("in/a2_crops/b.tif", grey[::-1])
    clip = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc=s=64x64:d=0.2", "in/a3_v.mp4"]
    subprocess.run(clip, check=True)
    folder.run("-c", preset)
    np.testing.assert_array_equal(results("out"), results("alone"))
    assert preset != "align" or shift("a4") == pytest.approx(-8, abs=0.1)


def test_videos_between_images_do_not_have_them_read_again(folder, grey):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    write_series(grey, count=12)
    clip = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc=s=64x64:d=0.04", "v.mp4"]
    subprocess.run(clip, check=True)
    for t in range(12):
        shutil.copy("v.mp4", f"in/a{t}_v.mp4")
    folder.command = ["strace", "-f", "-o", "calls", "-e", "trace=openat", *folder.command]
    folder.run("-c", "align", "--set", "align.against=previous")
    with open("calls") as calls:
        text = calls.read()
    assert 0 < text.count('in/a1.tif"') <= text.count('in/a11.tif"')


@pytest.mark.parametrize("against", ["first", "previous"])
def test_resume_redoes_what_depended_on_a_file_that_has_gone(folder, grey, against):
    write_series(grey)
    for name in os.listdir("in"):
        os.utime(f"in/{name}", (1.7e9, 1.7e9))
    flags = ["-c", "align", "--set", f"align.against={against}"]
    folder.run(*flags)
    os.remove("in/a0.tif")
    folder.run(*flags, "--resume")
    folder.run(*flags, out="fresh")
    np.testing.assert_array_equal(results("out")[-5:], results("fresh"))


def test_tables_count_a_folders_frames_and_take_times_from_its_names(folder, grey):
    for t in range(4):
        write(f"in/a_{250 * t}ms.tif", drifted(grey, t))
    folder.run("-c", "track")
    for t in range(4):
        own = {(row["frame"], float(row["time"])) for row in rows(f"out/tracks/a_{250 * t}ms.csv")}
        assert own == {(str(t), t / 4)}


@pytest.mark.parametrize(("shape", "axis"), [((2, 8), 0), ((2, 1), 0), ((1, 8, 2), 2)])
def test_moments_and_channels_of_a_stated_shape_do_not_bleed(folder, shape, axis):
    levels = np.float32([1000, 10])[np.indices((*shape, 20, 24))[axis]]
    write("in/a.tif", levels, metadata={})
    folder.run(*LUCY)
    result = tifffile.imread("out/filtered/a.tif")
    np.testing.assert_allclose(result, tifffile.imread("in/a.tif"), rtol=0.01)


@pytest.mark.parametrize("planes", [1, 2])
def test_a_stack_that_was_written_a_moment_at_a_time_is_aligned(folder, grey, planes):
    with tifffile.TiffWriter("in/a.tif") as file:
        for t in range(4):
            file.write(np.squeeze([drifted(grey, t)] * planes), photometric="minisblack")
    folder.run("-c", "align")
    assert shift("a", -1) == pytest.approx(-6, abs=0.1)


@pytest.mark.parametrize("described_by", [None, "a.companion.ome", "a0_0.ome.tif"])
def test_a_volume_in_several_ome_files_equals_the_same_in_one(folder, described_by):
    data = volume(2, 6, 2)
    write_ome_set(data, lambda t, z, c: f"a{t}_{z // 3}.ome.tif", described_by)
    folder.run(*LUCY)
    np.testing.assert_array_equal(
        np.reshape(results("out"), data.shape), whole_result(folder, data)
    )
    assert tifffile.imread("out/filtered/a0_0.ome.tif").shape == data.shape


@pytest.mark.parametrize(
    "name",
    [
        "a_t{t}_z{z:02}_c{c}.tif",
        "cellsT{t}Z{z}C{c}.tif",
        "img_{t:09}_Dye{c}_{z:03}.tif",
        "img_channel{c:03}_position000_time{t:09}_z{z:03}.tif",
    ],
)
def test_names_that_number_their_axes_make_volumes(folder, name):
    data = volume(2, 5, 2)
    names = [name.format(t=t, z=z, c=c) for t, z, c in np.ndindex(data.shape[:3])]
    for own, plane in zip(names, data.reshape(-1, 20, 24), strict=True):
        write(f"in/{own}", plane)
    folder.run(*LUCY)
    result = np.reshape([pages(f"out/filtered/{own}") for own in names], data.shape)
    np.testing.assert_array_equal(result, whole_result(folder, data))

    os.remove(f"in/{names[7]}")
    lines = folder.run(*LUCY, "--resume", status=1)
    assert names[7] in lines[names[9]]["error"]


@pytest.mark.parametrize(
    ("names", "seconds"),
    [
        ("cam_20240105T235800 cam_20240105T235900 cam_20240106T000000 cam_20240106T000100", None),
        ("2024-01-05T10-00-00 2024-01-05T10-30-00 2024-01-05T11-00-00 2024-01-05T11-30-00", None),
        ("a_t0 a_t0.5 a_t1 a_t1.5", None),
        ("a_t-8 a_t-9 a_t-10 a_t-11", None),
        ("a_z-2 a_z-1 a_z0 a_z1", None),
        ("Nikon_Z5 Nikon_Z6 Nikon_Z7 Nikon_Z9", None),
        ("a_t0ms a_t250ms a_t500ms a_t1000ms", [0, 0.25, 0.5, 1]),
        ("a_0min10s a_1min20s a_2min30s a_10min5s", [10, 80, 150, 605]),
    ],
)
def test_names_as_people_write_them_make_one_sequence(folder, grey, names, seconds):
    for t, name in enumerate(names.split()):
        write(f"in/{name}.tif", drifted(grey, t))
    folder.run("-c", "align")
    found = [rows(f"out/transforms/{name}.csv")[0] for name in names.split()]
    np.testing.assert_allclose([float(row["h13"]) for row in found], [0, -2, -4, -6], atol=0.1)
    assert [float(row["time"]) for row in found] == (seconds or [0] * 4)


def test_wells_of_row_c_are_no_channels(folder, grey):
    speeds = {"B2": 2, "C3": 3, "C4": 5}
    for well, speed in speeds.items():
        write(f"in/{well}.tif", np.array([drifted(grey, t, speed) for t in range(3)]))
    folder.run("-c", "align")
    assert {well: round(-shift(well, 1)) for well in speeds} == speeds


def test_a_stack_among_numbered_images_changes_nothing_for_them(folder, grey):
    write_series(grey, "in/a_t{}.tif", 4)
    folder.run("-c", "stabilize", out="alone")
    write("in/a_t9.tif", np.array([drifted(grey, 20 + z) for z in range(3)]))
    folder.run("-c", "stabilize")
    np.testing.assert_array_equal(results("out")[:4], results("alone"))


def test_files_that_each_hold_one_plane_through_time_make_volumes(folder):
    data = volume(7, 5, 1)
    for z in range(5):
        write(f"in/a_z{z}.tif", data[:, z, 0], metadata={})
    # One file is given under another spelling of its folder.
    folder.run(*[f"in/a_z{z}.tif" for z in range(1, 5)], *LUCY, source="./in/a_z0.tif")
    np.testing.assert_array_equal(np.stack(results("out"), 1), whole_result(folder, data)[:, :, 0])


def test_a_companion_may_describe_plain_files(folder):
    data = volume(1, 5, 1)
    names = ["e.tif", "d.tif", "c.tif", "b.tif", "a.tif"]
    for z, name in enumerate(names):
        write(f"in/{name}", data[0, z, 0])
    places = {(0, z, 0): (name, 0) for z, name in enumerate(names)}
    with open("in/x.companion.ome", "w") as companion:
        companion.write(OME.format("x", image_xml(data, places)))
    folder.run(*LUCY)
    np.testing.assert_array_equal(results("out")[::-1], whole_result(folder, data)[0, :, 0])


def test_only_the_first_result_of_a_set_takes_the_companions_text(folder):
    write_ome_set(volume(20, 1, 1), lambda t, z, c: f"a{t}.ome.tif", "a.companion.ome")
    folder.run("--set", "filters=blur")
    assert os.path.getsize("out/filtered/a7.ome.tif") < os.path.getsize("in/a7.ome.tif") + 500
    lines = folder.run("-c", "align", source="out/filtered", out="again")
    assert {line["status"] for line in lines.values()} == {"ok"}
    assert float(rows("again/transforms/a7.ome.csv")[0]["time"]) == 10.5


def test_channels_in_files_follow_the_first(folder, grey):
    data = np.array([[[drifted(grey, t), drifted(grey[::-1], t, 5)]] for t in range(4)])
    write_ome_set(data, lambda t, z, c: f"{'xy'[c]}.ome.tif")
    for t, c in np.ndindex(4, 2):
        write(f"in/named/a_t{t}_c{c}.tif", data[t, 0, c])
    folder.run("-c", "align")
    moved = [shift("x.ome", 3), shift("y.ome", 3), shift("named/a_t3_c0"), shift("named/a_t3_c1")]
    np.testing.assert_allclose(moved, -6, atol=0.1)
    assert [float(row["time"]) for row in rows("out/transforms/y.ome.csv")] == [0, 1.5, 3, 4.5]


def test_single_images_that_differ_only_in_a_channels_number_are_a_series(folder, grey):
    write_series(grey, "in/c{}.tif")
    folder.run("-c", "align")
    assert shift("c3") == pytest.approx(-6, abs=0.1)


@pytest.mark.parametrize("gone", ["a1.ome.tif", "a.companion.ome"])
def test_a_set_fails_by_the_name_of_its_missing_file(folder, gone):
    write_ome_set(volume(1, 6, 1), lambda t, z, c: f"a{z // 2}.ome.tif", "a.companion.ome")
    os.remove(f"in/{gone}")
    line = folder.run(*LUCY, status=1)["a0.ome.tif"]
    assert gone in line["error"]
    assert line["codes"] == ["missing_file"]
    assert not os.path.exists("out/filtered/a0.ome.tif")


def test_resume_redoes_a_volume_of_which_one_file_has_changed(folder):
    data = volume(2, 6, 1)
    write_ome_set(data, lambda t, z, c: f"a{t}_{z // 3}.ome.tif")
    folder.run(*LUCY)
    other_moment = os.stat("out/filtered/a1_0.ome.tif").st_ino
    data[0, 3:] *= 2
    with tifffile.TiffFile("in/a0_1.ome.tif") as file:
        description = file.pages[0].description
    write("in/a0_1.ome.tif", data[0, 3:, 0], description=description)
    folder.run(*LUCY, "--resume")
    np.testing.assert_array_equal(
        np.reshape(results("out"), data.shape), whole_result(folder, data)
    )
    assert os.stat("out/filtered/a1_0.ome.tif").st_ino == other_moment


def test_each_series_has_its_own_voxel_size(folder):
    data = volume(1, 6, 1)
    flags = [
        "--set",
        "filters=[{type: richardson_lucy, psf: {shape: widefield, na: 1, wavelength: 520}}]",
    ]

    def write_series_at(name, scales):
        images = [
            image_xml(data, {(0, z, 0): (name, 6 * i + z) for z in range(6)}, i, scale)
            for i, scale in enumerate(scales)
        ]
        planes = np.concatenate([data[0, :, 0]] * len(scales))
        write(f"in/{name}", planes, description=OME.format(name, "".join(images)))

    write_series_at("both.ome.tif", [0.06, 0.12])
    write_series_at("fine.ome.tif", [0.06])
    write_series_at("rough.ome.tif", [0.12])
    folder.run(*flags)
    both, fine, rough = results("out")
    assert not np.allclose(fine, rough, rtol=0.01)
    np.testing.assert_array_equal(both, np.concatenate([fine, rough]))


def test_ome_xml_wins_over_metamorphs_tags(folder):
    data = volume(1, 1, 1)
    uic2 = (33629, 5, 3, (99, 1, 2450000, 0, 2450000, 0), True)
    uic1 = (33628, 4, 2, (3, 1), True)
    write_ome_set(data, lambda t, z, c: "a.ome.tif", extratags=[uic1, uic2])
    folder.run("--set", "filters=blur")
    with tifffile.TiffFile("out/filtered/a.ome.tif") as file:
        assert 'PhysicalSizeX="1.0"' in file.ome_metadata


def test_other_settings_are_refused_with_the_command_that_finishes_the_folder(folder, grey):
    write_series(grey, count=2)
    folder.run("-c", "deblur")
    write_series(grey, "in/b{}.tif", 1)
    folder.run("-c", "smooth", "--resume", status=2)
    command = folder.printed[folder.printed.index("fourcorner batch") :].splitlines()[0]
    subprocess.run(command, shell=True, check=True)
    assert sorted(os.listdir("out/filtered")) == ["a0.tif", "a1.tif", "b0.tif"]
    assert not os.path.exists("out/keypoints")


@pytest.mark.parametrize("kind", ["ImageHDU", "CompImageHDU"])
def test_blank_samples_of_fits_are_holes(folder, fits, kind):
    unit = getattr(fits, kind)
    stored = np.arange(12 * 16, dtype="int16").reshape(12, 16)
    stored[2, 3] = -32768
    integers = unit(stored)
    integers.header.update(BLANK=-32768, BSCALE=0.5, BZERO=10)
    integers.writeto("in/a.fits")
    unit(np.where(np.eye(20, 24), np.nan, volume()).astype("float32")).writeto("in/b.fits")
    folder.run()
    for name in "ab":
        expected = fits.getdata(f"in/{name}.fits")[::-1]
        assert np.isnan(expected).any()
        np.testing.assert_allclose(pages(f"out/filtered/{name}.tif"), expected, rtol=1e-6)


def test_a_fits_file_with_four_axes_has_a_volume_for_each_moment(folder, fits):
    data = volume(2, 6, 1)
    fits.writeto("in/a.fits", data[:, :, 0, ::-1])
    folder.run(*LUCY)
    np.testing.assert_array_equal(
        pages("out/filtered/a.tif").reshape(data.shape), whole_result(folder, data)
    )


def test_tiles_lift_negative_values_as_the_whole_frame_does(folder):
    smooth = ndimage.gaussian_filter(np.random.default_rng(1).normal(0, 1, (600, 700)), 2)
    write("in/a.tif", (100 * smooth + np.linspace(-200, 200, 700)).astype("float32"))
    flags = [
        "--set",
        "filters=[{type: richardson_lucy, psf: {shape: gaussian, sigma: 1.5}, iterations: 5}]",
    ]
    folder.run(*flags, out="whole")
    folder.run(*flags, "--set", "memory=0.01")
    np.testing.assert_allclose(results("out"), results("whole"), atol=0.05)
