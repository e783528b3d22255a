"""The manual's commands, examples and links."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
#: These set a machine up, or wait for a person.
NOT_RUN = re.compile(r"^(sudo|export|examples/make-samples|cd samples|fourcorner view)\b.*", re.M)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def folder(program, tmp_path_factory):
    """One for all pages, as a reader has."""
    samples = tmp_path_factory.mktemp("samples")
    run([ROOT / "examples/make-samples", samples], ROOT)
    return samples


@pytest.mark.parametrize(
    "name",
    [
        "tutorial",
        "scans",
        "noise",
        "blur",
        "deconvolution",
        "microscopy",
        "tape",
        "tracking",
        "live",
    ],
)
def test_a_pages_commands_make_the_files_that_it_names(folder, name):
    page = f"docs/{name}.md"
    for block in blocks(page, "sh"):
        said = run(["bash", "-ec", NOT_RUN.sub("", block)], folder).stderr
        assert ("warning" in said) == ("# warns" in block), said
    named = re.findall(r"`(\w+/[\w/]+\.[\w.]+)`", (ROOT / page).read_text())
    assert named and [path for path in named if not (folder / path).is_file()] == []
    manifests = [path.read_text().splitlines() for path in folder.glob("*/manifest.jsonl")]
    assert {json.loads(line)["status"] for lines in manifests for line in lines} == {"ok"}


def test_the_python_pages_examples(folder):
    script = "".join(blocks("docs/python.md", "python"))
    said = run([sys.executable, "-W", "error::UserWarning", "-c", script], folder).stdout
    assert re.fullmatch(r"[1-9]\d+ tracks, of which the oldest has lasted 11 frames\n", said)


def test_the_examples_for_makers_formats(folder):
    pytest.importorskip("bioio")
    page = "docs/microscopes.md"
    (commands,), (script,) = blocks(page, "sh"), blocks(page, "python")
    run(["bash", "-ec", commands.replace("python ", f"{sys.executable} -B ")], folder)
    assert (folder / "calm.ome.tif").is_file()
    said = run([sys.executable, "-c", script], folder).stdout
    assert said == "('T', 'C', 'Z', 'Y', 'X') (1, 1, 230, 340)\n"


def test_the_readmes_example(tmp_path):
    (script,) = blocks("README.md", "python")
    said = run([sys.executable, "-c", script], tmp_path).stdout
    assert re.fullmatch(r"The error fell from 21 to 0\.\nThere are [1-9]\d\d+ corners\.\n", said)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
