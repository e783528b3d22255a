"""Living in a Python process: threads, Ctrl-C, forks and other packages."""

import importlib.util
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal

import fourcorner as fc


def run_python(script):
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )


# Each would take far longer than the time limit. The thread that sends the signal can only run if
# the call has let go of the GIL.
@pytest.mark.parametrize(
    "call",
    [
        "fc.filter(noise(2000, 2000), ['richardson_lucy'] * 9, **slow)",
        "fc.filter(noise(9, 1500, 1500), ['richardson_lucy'] * 9, **slow)",
        "fc.filter(noise(3000, 3000), 'richardson_lucy', memory=0.1, precision='double', **slow)",
        "fc.deconvolve(noise(64, 512, 512), noise(9, 9, 9), **slow)",
    ],
)
def test_ctrl_c_stops_long_work_and_spoils_nothing(call):
    done = run_python(f"""
import os, signal, threading, numpy as np, fourcorner as fc
signal.signal(signal.SIGINT, signal.default_int_handler)
noise = lambda *shape: np.random.default_rng(0).random(shape, np.float32)
slow = dict(iterations=10000, backend='cpu')
small = noise(30, 30)
expected = fc.filter(small, 'smooth')
threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {call}
except KeyboardInterrupt:
    print('stopped', (fc.filter(small, 'smooth') == expected).all())
""")
    assert (done.stdout, done.stderr, done.returncode) == ("stopped True\n", "", 0)


def test_a_processor_goes_on_after_ctrl_c():
    done = run_python("""
import os, signal, threading, numpy as np, fourcorner as fc
signal.signal(signal.SIGINT, signal.default_int_handler)
image = np.random.default_rng(0).random((3000, 3000), np.float32)
processor = fc.Processor({'type': 'richardson_lucy', 'iterations': 10000}, backend='cpu')
expected = processor(image[:9, :9]).filtered
threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    processor(image)
except KeyboardInterrupt:
    print((processor(image[:9, :9]).filtered == expected).all())
""")
    assert (done.stdout, done.stderr) == ("True\n", "")


def test_threads_share_the_functions_and_a_processor(stack, backend):
    expected = fc.filter(stack, "smooth", backend=backend)
    processor = fc.Processor("smooth", backend=backend)
    with ThreadPoolExecutor(4) as pool:
        for work in (
            lambda frame: fc.filter(frame, "smooth", backend=backend),
            lambda frame: processor(frame).filtered,
        ):
            assert_array_equal(list(pool.map(work, list(stack) * 20)), list(expected) * 20)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_works_after_its_parent_has(stack):
    processor = fc.Processor("smooth", backend="cpu")
    expected = processor(stack).filtered
    fc.filter(stack, "smooth", backend="cpu")

    def check():
        assert_array_equal(processor(stack).filtered, expected)
        assert_array_equal(fc.filter(stack, "smooth", backend="cpu"), expected)
        fc.clear_cache()

    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_python_may_end_while_a_daemon_thread_is_at_work():
    done = run_python("""
import threading, time, numpy as np, fourcorner as fc
image = np.ones((500, 500), np.float32)
def work():
    while True:
        fc.filter(image, 'richardson_lucy', backend='cpu')
threading.Thread(target=work, daemon=True).start()
time.sleep(0.3)
""")
    assert (done.stderr, done.returncode) == ("", 0)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("other", ["cv2", "torch"])
def test_it_imports_before_or_after(other, is_first):
    if importlib.util.find_spec(other) is None:
        pytest.skip(f"{other} is not installed")
    use = {
        "cv2": "import cv2; print(cv2.blur(image, (5, 5)).mean())",
        "torch": "import torch; print(torch.from_numpy(image).exp().log().mean().round().item())",
    }[other]
    own = "import fourcorner as fc; print(fc.filter(image, 'smooth').round().mean())"
    steps = [own, use] if is_first else [use, own]
    start = "import numpy; image = numpy.full((700, 900), 7, 'f4')"
    done = run_python("\n".join([start, *steps, *steps]))
    assert (done.stdout, done.stderr, done.returncode) == ("7.0\n" * 4, "", 0)
