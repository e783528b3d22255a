"""`stream` between other programs, and `batch` on pipes. FFmpeg sends and reads the video."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE

import numpy as np
import pytest
from folders import clip, ffmpeg, rows

Y4M = ["-f", "yuv4mpegpipe", "-strict", "-1"]
GREY = ["-f", "rawvideo", "-pix_fmt", "gray", "-"]


@pytest.fixture
def stream(folder, backend):
    clip("a.y4m", frames=10)
    return [folder.program, "stream", "--backend", backend]


def run(command, given=b"", status=0):
    done = subprocess.run(command, input=given, capture_output=True, timeout=60)
    assert done.returncode == status, done.stderr
    return done


@contextlib.contextmanager
def running(command, **how):
    with subprocess.Popen(command, **how) as process:
        try:
            yield process
        finally:
            process.kill()


def frames_of(video, *options):
    return np.frombuffer(ffmpeg(*options, "-i", "-", *GREY, given=video), "uint8").reshape(
        -1, 64, 96
    )


def header_and_frames():
    header, _, rest = Path("a.y4m").read_bytes().partition(b"\n")
    return header + b"\n", [bytes(each) for each in np.frombuffer(rest, "uint8").reshape(10, -1)]


def test_between_two_ffmpegs_it_takes_the_noise_out(stream):
    noisy = "ffmpeg -v error -i a.y4m -vf noise=c0s=20:c0f=t -f yuv4mpegpipe -"
    chain = f'{noisy} | "$@" - -o - -c denoise | ffmpeg -v error -i - -c:v ffv1 b.mkv'
    run(["bash", "-o", "pipefail", "-c", chain, "bash", *stream])
    clean, before, after = (
        np.float32(frames_of(each))
        for each in (
            Path("a.y4m").read_bytes(),
            run(noisy.split()).stdout,
            Path("b.mkv").read_bytes(),
        )
    )
    assert np.std(after - clean) < 0.7 * np.std(before - clean)


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv422p10le", "yuv444p", "gray", "gray16le"])
def test_without_filters_every_sample_passes(stream, pixels):
    given = ffmpeg("-i", "a.y4m", "-pix_fmt", pixels, "-r", "30000/1001", *Y4M, "-")
    found = run([*stream, "-", "-o", "-"], given).stdout
    assert found.partition(b"\n")[2] == given.partition(b"\n")[2] and b" F30000:1001 " in found[:80]


@pytest.mark.parametrize("name", ["matroska", "mpegts", "nut", "mp4", "h264", "mjpeg"])
def test_other_formats_go_out_and_come_in(stream, name):
    sent = run(
        [*stream, "a.y4m", "-o", "-", "--format", name, "--set", "output.codec_options={b: 4M}"]
    ).stdout
    back = run([*stream, "-", "-o", "-"], sent).stdout
    clean = np.float32(frames_of(Path("a.y4m").read_bytes()))
    assert abs(frames_of(sent) - clean).mean() < 2 and abs(frames_of(back) - clean).mean() < 2


def test_a_named_pipe_gives_batch_every_frame_and_the_files_tracks(folder, stream):
    os.mkfifo("pipe.y4m")
    with running(["cp", "a.y4m", "pipe.y4m"]):
        assert folder.run("-c", "track", source="pipe.y4m", timeout=60)["pipe.y4m"]["frames"] == 10
    folder.run("-c", "track", source="a.y4m", out="file")
    assert rows("out/tracks/pipe.csv") == rows("file/tracks/a.csv") != []


@pytest.mark.parametrize(
    "preset, table", [("track", "tracks"), ("corners", "keypoints"), ("slam", "matches")]
)
def test_the_lines_hold_what_batch_writes(folder, stream, preset, table):
    clip("b.y4m", "-s", "320x240")
    folder.run("-c", preset, source="b.y4m")
    lines = map(
        json.loads, run([*stream, "b.y4m", "--table", "-", "-c", preset]).stdout.splitlines()
    )
    found = [{"frame": line["frame"], **each} for line in lines for each in line[table]]
    wanted = rows(f"out/{table}/b.csv")
    assert found and found == [{key: json.loads(row[key]) for key in found[0]} for row in wanted]


def test_each_line_comes_before_the_next_frame_is_sent_and_an_edit_applies(stream):
    header, frames = header_and_frames()
    Path("job.yaml").write_text("features: {max_count: 5}")
    command = [*stream, "-", "--table", "-", "-c", "job.yaml"]
    with running(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0) as process:

        def corners():
            process.stdin.write(frames[0])
            return len(json.loads(process.stdout.readline())["keypoints"])

        process.stdin.write(header)
        assert corners() == 5
        Path("job.yaml").write_text("features: {max_count: many}")
        while b"stay as they were" not in process.stderr.readline():
            assert process.poll() is None
        assert corners() == 5
        Path("job.yaml").write_text("features: {max_count: 2}")
        assert any(time.sleep(0.1) or corners() == 2 for _ in range(300))
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130


@pytest.mark.parametrize("flag", ["-o", "--table"])
def test_a_reader_that_goes_away_ends_it_cleanly(stream, flag):
    with running([*stream, "demo", flag, "-"], stdout=PIPE, stderr=DEVNULL) as process:
        process.stdout.read(1000)
        process.stdout.close()
        assert process.wait(60) == 0


def test_a_pipe_that_ends_within_a_frame_fails_after_the_whole_ones(stream):
    done = run([*stream, "-", "-o", "-"], Path("a.y4m").read_bytes()[:-100], status=1)
    assert len(frames_of(done.stdout)) == 9 and b"standard input" in done.stderr


@pytest.mark.parametrize(
    "flags, given, status, words",
    [
        (["-", "-o", "-"], b"", 1, "without any data"),
        (["-", "-o", "-"], b"ffconcat version 1.0\nfile a.y4m\n", 1, "cannot read a video"),
        (["a.y4m"], b"", 2, "needs a destination"),
        (["a.y4m", "-o", "-", "--table", "-"], b"", 2, "cannot share"),
        (["a.y4m", "-o", "psf.tif"], b"", 2, "`batch` writes files"),
        (["a.y4m", "--table", "psf.tif"], b"", 2, "there already"),
        (["a.y4m", "-o", "-", "--format", "hls"], b"", 2, "no format"),
        (["a.y4m", "-o", "/dev/zero"], b"", 1, "no device that takes video"),
        (["psf.tif", "-o", "-"], b"", 1, "8 or 16 bits"),
    ],
)
def test_what_cannot_work_is_refused_and_no_file_is_harmed(stream, flags, given, status, words):
    before = Path("psf.tif").read_bytes()
    done = run([*stream, *flags], given, status)
    assert (
        words.encode() in done.stderr and not done.stdout and Path("psf.tif").read_bytes() == before
    )


def free_port(kind):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def server(stream):
    """Gives the RTSP address of a mediamtx on loopback, and its port for SRT."""
    if shutil.which("mediamtx") is None:
        pytest.skip("mediamtx is not on the path")
    rtsp, srt = free_port(socket.SOCK_STREAM), free_port(socket.SOCK_DGRAM)
    Path("server.yml").write_text(
        f"{{rtspAddress: '127.0.0.1:{rtsp}', rtspTransports: [tcp], srtAddress: '127.0.0.1:{srt}',"
        " rtmp: no, hls: no, webrtc: no, paths: {all_others: }}"
    )
    with running(["mediamtx", "server.yml"], stdout=PIPE) as process:
        while b"[SRT]" not in process.stdout.readline():
            assert process.poll() is None
        yield f"rtsp://127.0.0.1:{rtsp}/a", srt, process.stdout


def test_a_server_passes_on_what_it_is_sent_and_a_slow_reader_drops_frames(stream, server):
    address, _, log = server
    ffmpeg("-i", "a.y4m", "-vf", "trim=end_frame=1,loop=1500:1", "still.y4m")
    wanted = np.float32(frames_of(Path("a.y4m").read_bytes())[0])
    with running([*stream, "still.y4m", "-o", address], stderr=DEVNULL):
        while b"is publishing" not in log.readline():
            pass
        seen = ffmpeg("-rtsp_transport", "tcp", "-i", address, "-frames:v", "1", *GREY)
        assert abs(np.frombuffer(seen, "uint8").reshape(64, 96) - wanted).mean() < 2
        command = [
            *stream,
            address,
            "--table",
            "-",
            "--max-frames",
            "60",
            "--set",
            "features={threshold: 1, nonmax: false}",
        ]
        with running(command, stdout=PIPE, stderr=PIPE) as reader:
            reader.stdout.readline()
            time.sleep(3)
            numbers = [json.loads(line)["frame"] for line in reader.stdout]
            dropped = numbers[-1] + 1 - 60
            assert (
                dropped > 20
                and f"60 frames sent, {dropped} dropped".encode() in reader.stderr.read()
            )


def test_srt_reaches_a_server(stream, server):
    address, port, log = server
    with running(
        [*stream, "demo", "-o", f"srt://127.0.0.1:{port}?streamid=publish:a"], stderr=DEVNULL
    ):
        while b"is publishing" not in log.readline():
            pass
        assert (
            np.frombuffer(
                ffmpeg("-rtsp_transport", "tcp", "-i", address, "-frames:v", "1", *GREY), "uint8"
            ).std()
            > 10
        )


def test_udp_gets_every_frame(stream):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        run([*stream, "a.y4m", "-o", f"udp://127.0.0.1:{receiver.getsockname()[1]}"])
        receiver.setblocking(False)
        sent = b""
        with contextlib.suppress(BlockingIOError):
            while True:
                sent += receiver.recv(2000)
    assert abs(frames_of(sent) - np.float32(frames_of(Path("a.y4m").read_bytes()))).mean() < 2
