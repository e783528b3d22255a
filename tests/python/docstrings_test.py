"""The package's examples and types."""

import ast
import doctest
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fourcorner as fc

WITH_EXAMPLES = ["filter", "detect", "align", "deconvolve", "Processor", "presets", "filter_types"]


@pytest.mark.parametrize("owner", [fc, *(getattr(fc, name) for name in WITH_EXAMPLES)])
def test_its_example_runs(owner):
    names = {"fc": fc, "np": np}
    test = doctest.DocTestParser().get_doctest(owner.__doc__, names, owner.__name__, None, 0)
    failed, tried = doctest.DocTestRunner().run(test)
    assert tried > 0 and failed == 0


def test_the_stub_has_the_names_of_the_native_module():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    body = ast.parse(Path(fc.__file__).with_name("_native.pyi").read_text()).body
    stubs = {node.name: node for node in body if hasattr(node, "name")}
    assert {"version", *stubs} == public(dir(fc._native))
    for name, stub in stubs.items():
        if isinstance(stub, ast.ClassDef):
            methods = public(method.name for method in stub.body)
            assert methods == public(dir(getattr(fc._native, name)))


def test_a_type_checker_sees_the_types(tmp_path):
    pytest.importorskip("mypy")
    script = """
import fourcorner as fc
class Picture: ...
same: Picture = fc.filter(Picture(), "smooth")
fc.align(Picture(), model="bendy")
"""
    command = [sys.executable, "-m", "mypy", "--strict", "-c", script]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert '<string>:5: error: Argument "model"' in said and "Found 1 error" in said
