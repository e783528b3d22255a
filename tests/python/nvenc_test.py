"""FFmpeg's own NVENC, on a stand-in for the driver that has a GeForce's limits."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from folders import clip, ffmpeg

LOADER = Path("/usr/include/ffnvcodec/dynlink_loader.h")
NVENC = ["--save", "filtered", "--set", "output.codec=h264_nvenc"]
FIELDS = ["-vf", "setfield=tff", "-flags", "+ildct+ilme"]

pytestmark = pytest.mark.skipif(not LOADER.exists(), reason="needs libffmpeg-nvenc-dev")


@pytest.fixture
def card(cpu_folder, tmp_path):
    """Runs `batch` on the folder "in"."""
    source = Path(__file__).with_name("nvenc_stand_in.c")
    calls = set(re.findall(r'"(cu[A-Z]\w+)"', LOADER.read_text()))
    own = set(re.findall(r"\bcu[A-Z]\w+", source.read_text()))
    rest = [f"-Wl,--defsym={each}=succeed" for each in calls - own]
    subprocess.run(["cc", "-shared", "-fPIC", source, *rest, "-o", "libcuda.so.1"], check=True)
    os.symlink("libcuda.so.1", "libnvidia-encode.so.1")
    grey = ["-f", "lavfi", "-i", "color=gray:s=96x64", "-frames:v", "1"]
    ffmpeg(*grey, "-bsf:v", "filter_units=remove_types=6", "picture.h264")

    def run(has="", sessions=3, status=0):
        limits = {"CARD_HAS": has, "CARD_SESSIONS": str(sessions)}
        environment = {**os.environ, "LD_LIBRARY_PATH": str(tmp_path), **limits}
        return cpu_folder.run(*NVENC, "--overwrite", status=status, env=environment)

    return run


def frames_in(path):
    return len(ffmpeg("-i", path, "-f", "rawvideo", "-pix_fmt", "gray", "-")) // (96 * 64)


def test_short_videos_take_turns(card):
    for number in range(6):
        clip(f"in/{number}.mp4", frames=100)
    card(sessions=1)
    assert [frames_in(f"out/filtered/{number}.mp4") for number in range(6)] == [100] * 6


def test_the_parts_of_long_videos_take_turns(card):
    for number in range(2):
        clip(f"in/{number}.mp4", "-g", "60", frames=750)
    card(sessions=2)
    assert [frames_in(f"out/filtered/{number}.mp4") for number in range(2)] == [750] * 2
    assert len(Path("encoders.txt").read_text().split()) >= 6


@pytest.mark.parametrize("has", ["", "fields", "deep", "fields deep"])
def test_fields_and_ten_bits_are_kept_where_the_card_has_them(card, has):
    clip("in/a.mkv", *FIELDS, "-pix_fmt", "yuv420p10le")
    warnings = " ".join(card(has)["a.mkv"]["warnings"])
    assert ("the field order" in warnings) == ("fields" not in has)
    assert ("10 bits are cut to 8" in warnings) == ("deep" not in has)
    assert Path("encoders.txt").read_text() == ("fields\n" if "fields" in has else "frames\n")


def test_ffmpegs_own_reason_reaches_the_user(card):
    clip("in/a.mp4")
    assert "OpenEncodeSessionEx failed" in card(sessions=0, status=1)["a.mp4"]["error"]
    clip("in/a.mp4", "-s", "4100x64")
    assert "Width 4100 exceeds 4096" in card(status=1)["a.mp4"]["error"]
