"""What a picture's tags say stays true after its pixels change. ExifTool and tifffile read them."""

import json
import struct
import subprocess
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from folders import clip, pages, write


def exiftool(*arguments):
    return subprocess.check_output(["exiftool", "-q", "-overwrite_original", *arguments])


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def map_tags(east, north):
    return [(33550, "d", 3, (10, 10, 0)), (33922, "d", 6, (0, 0, 0, east, north, 0))]


def place_on_earth(path, x, y):
    with tifffile.TiffFile(path) as file:
        tags = {tag.code: tag.value for tag in file.pages[0].tags}
    if 34264 in tags:
        return (np.reshape(tags[34264], (4, 4)) @ [x, y, 0, 1])[:2]
    i, j, _, east, north, _ = tags[33922]
    return np.array([east + (x - i) * tags[33550][0], north - (y - j) * tags[33550][1]])


def test_an_aligned_map_lies_where_its_reference_does(cpu_folder, grey):
    # The second file is wrong about its place, which is why it is aligned.
    for name, x, east in ("a", 0, 7000), ("b", 8, 7055):
        write(f"in/{name}.tif", grey[:160, x : x + 200], extratags=map_tags(east, 9000))
    cpu_folder.run("-c", "align")
    np.testing.assert_array_equal(place_on_earth("out/filtered/b.tif", 0, 0), [7000, 9000])


@pytest.mark.parametrize(("model", "degrees"), [("shift", 0), ("rigid", 4)])
def test_a_map_that_is_aligned_with_a_plain_picture_takes_its_place_along(
    cpu_folder, grey, model, degrees
):
    warp = cv2.getRotationMatrix2D((150, 120), degrees, 1) + [[0, 0, 5], [0, 0, -3]]
    write("reference.tif", grey)
    moved = cv2.warpAffine(grey, warp, grey.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    write("in/a.tif", moved, extratags=map_tags(7000, 9000))
    cpu_folder.run(
        "--set", f"align={{model: {model}, against: reference, reference: reference.tif}}"
    )
    expected = place_on_earth("in/a.tif", *(warp @ [40, 200, 1] + 0.5))
    np.testing.assert_allclose(place_on_earth("out/filtered/a.tif", 40.5, 200.5), expected, atol=1)


def test_a_cropped_photo_states_its_new_size(cpu_folder, stack):
    for number, frame in enumerate(stack[:2]):
        cv2.imwrite(f"in/{number}.jpg", frame)
    exiftool("-ExifImageWidth=280", "-ExifImageHeight=200", "-Orientation#=6", "in")
    cpu_folder.run("-c", "align", "--set", "align.crop=true", "--set", "output.image=jpeg")
    stated = exiftool("-s3", "-ExifImageHeight", "-ExifImageWidth", "out/filtered/1.jpg")
    assert (
        tuple(map(int, stated.split())) == cv2.imread("out/filtered/1.jpg").shape[:2] == (277, 198)
    )


def test_cropped_maps_keep_their_places(cpu_folder, stack, drift):
    for number, frame in enumerate(stack):
        write(f"in/{number}.tif", frame, extratags=map_tags(7000 + number, 9000))
    cpu_folder.run("-c", "align", "--set", "align.crop=true")
    expected = place_on_earth("in/0.tif", *(drift.max(0) - drift[0]))
    for number in (0, 3):
        np.testing.assert_allclose(place_on_earth(f"out/filtered/{number}.tif", 0, 0), expected)


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_regions_and_the_subject_turn_with_the_picture(cpu_folder, orientation, suffix):
    picture = np.zeros((80, 120), "uint8")
    picture[8:24, 16:48] = 255
    cv2.imwrite(f"in/a.{suffix}", picture)
    area = f"X={32 / 120},Y={16 / 80},W={32 / 120},H={16 / 80},Unit=normalized"
    regions = f"{{AppliedToDimensions={{W=120,H=80,Unit=pixel}},RegionList=[{{Area={{{area}}}}}]}}"
    exiftool(
        *[f"-Orientation#={orientation}", "-ExifIFD:SubjectArea=32 16 32 16"],
        *[f"-XMP-mwg-rs:RegionInfo={regions}", f"in/a.{suffix}"],
    )
    cpu_folder.run("--set", "output.image=same")
    upright = cv2.imread(f"out/filtered/a.{suffix}", cv2.IMREAD_GRAYSCALE)
    x, y, width, height = cv2.boundingRect(np.uint8(upright > 128))
    expected = [x + width / 2, y + height / 2, width, height]
    (tags,) = json.loads(exiftool("-json", f"out/filtered/a.{suffix}"))
    np.testing.assert_allclose(np.int32(tags["SubjectArea"].split()), expected, atol=1)
    region = [tags[f"RegionArea{key}"] for key in "XYWH"] * np.tile(upright.shape[::-1], 2)
    np.testing.assert_allclose(region, expected, atol=0.01)
    assert tags["RegionAppliedToDimensionsW"] == upright.shape[1]


def test_no_thumbnail_shows_the_unfiltered_picture(cpu_folder, grey):
    cv2.imwrite("small.jpg", grey[::8, ::8])
    small = Path("small.jpg").read_bytes()
    for name, tag in ("exif.jpg", "IFD1"), ("xmp.jpg", "XMP-xmp"), ("in_xmp.png", "XMP-xmp"):
        cv2.imwrite(f"in/{name}", grey)
        exiftool(f"-{tag}:ThumbnailImage<=small.jpg", "-XMP-dc:Title=kept", f"in/{name}")

    cv2.imwrite("in/iptc.jpg", grey)
    exiftool("-IPTC:ObjectPreviewData<=small.jpg", "-IPTC:City=kept", "in/iptc.jpg")

    def resource(number, data):
        return b"8BIM" + struct.pack(">HHI", number, 0, len(data)) + data + bytes(len(data) % 2)

    resources = resource(1036, bytes(28) + small) + resource(1035, b"kept")
    write("in/photoshop.tif", grey, extratags=[(34377, "B", len(resources), resources, True)])
    for path in Path("in").iterdir():
        assert exiftool("-b", "-preview:all", "-ObjectPreviewData", path)
    cpu_folder.run("--set", "filters=blur", "--save", "filtered")
    for path in Path("out/filtered").iterdir():
        assert not exiftool("-b", "-preview:all", "-ObjectPreviewData", path), path
        assert b"kept" in exiftool("-XMP-dc:Title", "-Photoshop:URL", "-City", path), path


def test_a_png_is_animated_however_much_comes_first(cpu_folder):
    clip("a.apng")
    data = Path("a.apng").read_bytes()
    Path("in/a.png").write_bytes(data[:33] + chunk(b"tEXt", b"note\0" + b"x" * 100000) + data[33:])
    assert cpu_folder.run()["a.png"]["frames"] == 6


def test_a_pngs_text_has_a_limit(cpu_folder, grey):
    data = cv2.imencode(".png", grey)[1].tobytes()
    text = chunk(b"zTXt", b"note\0\0" + zlib.compress(b"x" * 9_000_000))
    Path("in/long.png").write_bytes(data[:33] + text + data[33:])
    Path("in/endless.png").write_bytes(data[:-12] + 50 * text + data[-12:])
    lines = cpu_folder.run(status=1)
    assert "16 MiB" in lines["endless.png"]["error"]
    assert b"x" * 9_000_000 in Path("out/filtered/long.png").read_bytes()


def test_a_name_that_is_not_utf8_leaves_the_ome_xml_valid(cpu_folder, grey):
    link = '<UUID FileName="a.ome.tif">urn:uuid:1</UUID>'
    xml = (
        '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:1"><Image>'
        '<Pixels DimensionOrder="XYCZT" Type="uint8" SizeX="333" SizeY="260" SizeZ="2" SizeC="1" '
        'SizeT="1">'
        f"<TiffData>{link}</TiffData></Pixels></Image></OME>"
    )
    write("in/caf\udce9.ome.tif", np.array([grey, grey]), description=xml)
    cpu_folder.run()
    assert rb'FileName="caf\xe9.ome.tif"' in Path("out/filtered/caf\udce9.ome.tif").read_bytes()
    cpu_folder.run(source="out/filtered", out="again")
    np.testing.assert_array_equal(pages("again/filtered/caf\udce9.ome.tif"), [grey, grey])
