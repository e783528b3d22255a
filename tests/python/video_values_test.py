"""What a video holds beside ordinary pixels. ffmpeg and ffprobe read the results."""

import glob
import json
import re
import subprocess

import numpy as np
import pytest
from folders import clip, ffmpeg

LOSSLESS = ["--set", "output.video=lossless"]


def result():
    return glob.glob("out/filtered/*")[0]


def probe(path):
    command = ["ffprobe", "-v", "error", "-of", "json", "-show_streams", "-show_format", path]
    return json.loads(subprocess.check_output(command))


def brightness(path, dtype="uint8"):
    raw = ffmpeg("-i", path, "-vf", "extractplanes=y", "-f", "rawvideo", "-")
    return np.frombuffer(raw, dtype)


def write_bars(path, pixel_format, *options, size=(64, 192), scale=1):
    """The bars are blacker than black, grey, and whiter than white."""
    bars = np.repeat([6, 120, 250], size[1] // 3) * np.ones((size[0], 1))
    colour = [] if pixel_format == "gray" else [128] * (bars.size // 2)
    frame = (np.r_[bars.ravel(), colour] * scale).astype("uint8" if scale == 1 else "uint16")
    raw = ["-f", "rawvideo", "-pix_fmt", pixel_format, "-s", f"{size[1]}x{size[0]}", "-i", "-"]
    ffmpeg(*raw, *options, path, given=frame.tobytes() * 4)


def bars_of(path, size=(64, 192), dtype="uint8"):
    frames = brightness(path, dtype).reshape(-1, *size)
    return np.median(frames[:, :, size[1] // 6 :: size[1] // 3], (0, 1))


@pytest.mark.parametrize("lossless", [False, True])
@pytest.mark.parametrize(
    "job", [[], ["-c", "smooth"], ["-c", "stabilize"], ["-c", "deblur"], ["--set", "color=gray"]]
)
def test_whites_above_235_and_blacks_below_16_are_kept(folder, job, lossless):
    size = (480, 642)
    write_bars("in/a.mp4", "yuv420p", "-crf", "1", size=size)
    folder.run(*job, *(LOSSLESS if lossless else []), "--set", "decoder=gpu")
    np.testing.assert_allclose(bars_of(result(), size), [6, 120, 250], atol=1)
    assert probe(result())["streams"][0]["color_range"] == "tv"


def test_black_stays_at_16_under_flatten_and_beyond_the_edge(folder, grey):
    frames = [
        np.r_[grey[:128, 4 * t : 4 * t + 160] // 2 + 60, np.full((32, 160), 16)] for t in range(3)
    ]
    planes = np.uint8([np.r_[frame.ravel(), [128] * (frame.size // 2)] for frame in frames])
    raw = ["-f", "rawvideo", "-pix_fmt", "yuv420p", "-s", "160x160", "-i", "-"]
    ffmpeg(*raw, "-c:v", "ffv1", "in/a.mkv", given=planes.tobytes())
    folder.run("-c", "flatten", *LOSSLESS)
    assert np.median(brightness(result()).reshape(3, 160, 160)[:, 135:]) == 16
    folder.run("-c", "align", *LOSSLESS, "--overwrite")
    assert np.median(brightness(result()).reshape(3, 160, 160)[2, 20:100, :4]) == 16


def test_deep_video_keeps_them_too(folder):
    write_bars("in/a.mkv", "yuv420p10le", "-c:v", "ffv1", scale=4)
    folder.run("-c", "smooth")
    np.testing.assert_allclose(bars_of(result(), dtype="uint16"), [24, 480, 1000], atol=3)


def test_a_thermal_cameras_counts_are_kept(cpu_folder):
    counts = np.random.default_rng(1).integers(8000, 8300, (3, 64, 96), "uint16")
    raw = ["-f", "rawvideo", "-pix_fmt", "gray16le"]
    ffmpeg(*raw, "-s", "96x64", "-i", "-", "-c:v", "ffv1", "in/a.avi", given=counts.tobytes())
    cpu_folder.run()
    assert ffmpeg("-i", result(), *raw, "-") == counts.tobytes()


def test_a_codec_without_headroom_gets_the_usual_levels(cpu_folder):
    write_bars("in/a.mkv", "yuv420p", "-c:v", "ffv1")
    cpu_folder.run("-c", "smooth", "--set", "output.codec=mjpeg")
    np.testing.assert_allclose(bars_of(result()), [0, (120 - 16) * 255 / 219, 255], atol=2)


@pytest.mark.parametrize("tag", ["tv", "pc"])
def test_grey_video_keeps_its_range(cpu_folder, tag):
    write_bars("in/a.mkv", "gray", "-c:v", "ffv1", "-color_range", tag)
    cpu_folder.run("-c", "smooth", *LOSSLESS)
    assert probe(result())["streams"][0]["color_range"] == tag
    np.testing.assert_array_equal(bars_of(result()), [6, 120, 250])
    cpu_folder.run("-c", "smooth", out="lossy")
    expected = np.array([6, 120, 250]) * (1 if tag == "tv" else 219 / 255) + 16 * (tag == "pc")
    np.testing.assert_allclose(bars_of("lossy/filtered/a.mp4"), expected, atol=1)


def test_video_keeps_its_type_after_richardson_lucy(folder):
    clip("in/a.mp4")
    assert folder.run("--set", "filters=richardson_lucy")["a.mp4"]["outputs"][0].endswith(".mp4")


@pytest.mark.parametrize("codec", ["ffv1", "libx264", "libx265", "libvpx-vp9", "ffvhuff"])
def test_lossless_is_lossless_with_any_codec(cpu_folder, codec):
    clip("in/a.mp4")
    cpu_folder.run(*LOSSLESS, "--set", f"output.codec={codec}")
    assert ffmpeg("-i", result(), "-f", "md5", "-") == ffmpeg("-i", "in/a.mp4", "-f", "md5", "-")


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("codec: mpeg4", 2),
        ("codec: huffyuv", 1),
        ("codec: libx264, codec_options: {crf: 20}", 2),
        ("codec_options: {pix_fmt: gray}", 1),
    ],
)
def test_or_else_it_is_refused(cpu_folder, output, status):
    clip("in/a.mp4")
    cpu_folder.run("--set", f"output={{video: lossless, {output}}}", status=status)
    assert "lossless" in cpu_folder.printed and not glob.glob("out/filtered/*")


def test_closed_captions_come_out_again(folder):
    stream = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=96x64:r=30:d=1", "-bf", "0", "-f", "h264", "-")
    # These load a caption, show it, and later clear it. Each byte has odd parity.
    codes = b"\x14\x20\x14\x70TAPE\x14\x2f".ljust(40, b"\0") + b"\x14\x2c".ljust(400, b"\0")
    odd = iter(code | (code.bit_count() + 1) % 2 << 7 for code in codes)

    def with_caption(start):
        pair = bytes([next(odd), next(odd)])
        return b"\0\0\1\6\4\x0e\xb5\0\x31GA94\3\x41\xff\xfc" + pair + b"\xff\x80" + start[0]

    captioned = re.sub(b"\0\0\1[\x41\x65]", with_caption, stream)
    ffmpeg("-r", "30", "-f", "h264", "-i", "-", "-c", "copy", "in/a.mp4", given=captioned)
    folder.run("-c", "smooth", "--set", "decoder=gpu")
    movie = f"movie={result()}[out0+subcc]"
    assert b"TAPE" in ffmpeg("-f", "lavfi", "-i", movie, "-map", "s", "-f", "srt", "-")


@pytest.mark.parametrize("flags", [[], LOSSLESS])
def test_the_stereo_layout_and_the_projection_are_kept(cpu_folder, flags):
    clip("in/a.mp4", "-x264-params", "frame-packing=3")
    spherical = (
        "<rdf:SphericalVideo xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#' "
        "xmlns:GSpherical='http://ns.google.com/videos/1.0/spherical/'>"
        "<GSpherical:Spherical>true</GSpherical:Spherical>"
        "<GSpherical:Stitched>true</GSpherical:Stitched>"
        "<GSpherical:StitchingSoftware>none</GSpherical:StitchingSoftware>"
        "<GSpherical:ProjectionType>equirectangular</GSpherical:ProjectionType>"
        "</rdf:SphericalVideo>"
    )
    with open("in/a.mp4", "rb") as file:
        data = bytearray(file.read())
    box = b"uuid" + bytes.fromhex("ffcc8263f8554a938814587a02521fdd") + spherical.encode()
    # The track is the first box of its kind, in a movie box that ends the file.
    movie = data.rindex(b"moov") - 4
    track = data.index(b"trak", movie) - 4
    end = track + int.from_bytes(data[track : track + 4], "big")
    data[end:end] = (len(box) + 4).to_bytes(4, "big") + box
    for at in movie, track:
        data[at : at + 4] = (int.from_bytes(data[at : at + 4], "big") + len(box) + 4).to_bytes(
            4, "big"
        )
    with open("in/a.mp4", "wb") as file:
        file.write(data)
    cpu_folder.run("-c", "smooth", *flags)
    sides = probe(result())["streams"][0]["side_data_list"]
    assert {"equirectangular", "side by side"} <= {
        side.get("projection", side.get("type")) for side in sides
    }


def test_dv_keeps_its_recording_date(cpu_folder):
    ffmpeg(
        *["-f", "lavfi", "-i", "testsrc2=s=720x576:d=0.2", "-pix_fmt", "yuv420p"],
        *["-metadata", "creation_time=1998-11-23T17:42:05Z", "in/a.dv"],
    )
    cpu_folder.run("-c", "smooth")
    assert probe(result())["format"]["tags"]["creation_time"].startswith("1998-11-23T17:42:05")


@pytest.mark.parametrize("decoder", ["software", "gpu"])
def test_a_crop_at_the_left_is_honoured(folder, decoder):
    clip("whole.mp4")
    ffmpeg("-i", "whole.mp4", "-c", "copy", "-bsf:v", "h264_metadata=crop_left=6", "in/a.mp4")
    folder.run(*LOSSLESS, "--set", f"decoder={decoder}")
    expected = brightness("whole.mp4").reshape(-1, 64, 96)[:, :, 6:]
    np.testing.assert_array_equal(brightness(result()).reshape(expected.shape), expected)
