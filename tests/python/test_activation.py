"""How `outboard run` turns the numpy.linalg layer on, and what it leaves as it was."""

import shutil
import sys

import pytest

LAYER = """
from numpy.linalg import _linalg, _umath_linalg
print(_linalg._umath_linalg is not _umath_linalg)
"""


def python(outboard, source, *options, **arguments):
    result = outboard("run", *options, sys.executable, "-c", source, **arguments)
    assert result.stderr == ""
    return result.stdout


@pytest.fixture
def other_tree(outboard):
    root = outboard.folder / "other tree"
    shutil.copytree(outboard.build / "lib", root / "lib")
    (root / "bin").mkdir()
    shutil.copy(outboard.path, root / "bin")
    return root


def test_the_layer_is_on_in_a_child_and_numpy_looks_as_it_did(outboard):
    source = f"""
import importlib.resources, importlib.util, sys
before = importlib.util.find_spec("numpy")
assert "numpy" not in sys.modules
{LAYER}
import numpy
assert before == numpy.__spec__
for module in numpy, numpy.linalg:
    assert module.__loader__ is module.__spec__.loader
    assert type(module.__loader__) is importlib.machinery.SourceFileLoader
    assert (importlib.resources.files(module) / "__init__.py").is_file()
"""
    result = outboard("run", "sh", "-c", '"$0" -c "$1"; true', sys.executable, source)
    assert (result.stdout, result.stderr) == ("True\n", "")


def test_start_up_loads_one_module(outboard):
    source = "import sys; print(*sys.modules)"
    plain = outboard.execute(sys.executable, "-c", source).stdout.split()
    assert set(python(outboard, source).split()) ^ set(plain) == {"_outboard_hook"}


def test_no_layer_is_compiled_where_python_cannot_write_its_cache(outboard, other_tree):
    # The build's caches are the ones that are checked by a hash, and not by a time.
    for cache in other_tree.rglob("*.pyc"):
        if cache.read_bytes()[4] == 0:
            cache.unlink()
    if not any(other_tree.rglob(f"*.{sys.implementation.cache_tag}.pyc")):
        pytest.skip("the package was byte-compiled for another Python")
    words = other_tree / "bin" / "outboard", "run", sys.executable, "-Bvc", "import scipy.linalg"
    lines = outboard.execute(*words).stderr.splitlines()
    loaded = [line for line in lines if "code object from" in line and "other tree" in line]
    assert any("_scipy_f2py" in line for line in loaded)
    assert [line for line in loaded if ".pyc" not in line] == []


@pytest.mark.parametrize(
    "words", [["--offload", "Never"], ["env", "-u", "LD_PRELOAD"], ["env", "-u", "PYTHONPATH"]]
)
def test_the_layer_can_be_off(outboard, words):
    assert python(outboard, LAYER, *words) == "False\n"


@pytest.mark.parametrize("path", ["", "a", ":", "a::b", "a:"])
def test_the_search_path_is_the_users(outboard, path):
    source = "import sys; print(sys.path)"
    env = {"PYTHONPATH": path}
    plain = outboard.execute(sys.executable, "-c", source, env=env).stdout
    assert python(outboard, source, env=env) == plain
    assert python(outboard, source, outboard.path, "run", env=env) == plain


def test_the_users_sitecustomize_runs_once_and_keeps_its_name(outboard):
    (outboard.folder / "sitecustomize.py").write_text("print('theirs'); import numpy; mark = 7")
    source = "import sys; print(sys.modules['sitecustomize'].mark)" + LAYER
    assert python(outboard, source, env={"PYTHONPATH": "."}) == "theirs\n7\nTrue\n"


def test_an_error_in_the_users_sitecustomize_reads_as_it_did(outboard):
    (outboard.folder / "sitecustomize.py").write_text("import absent")
    command = [sys.executable, "-c", "pass"]
    plain = outboard.execute(*command, env={"PYTHONPATH": "."}).stderr
    assert "absent" in plain
    assert outboard("run", *command, env={"PYTHONPATH": "."}).stderr == plain


def test_the_innermost_of_two_trees_supplies_the_layer(outboard, other_tree):
    (other_tree / "lib/python/outboard/_linalg.py").write_text(
        "def install(library): print(library._name)"
    )
    output = python(outboard, LAYER, other_tree / "bin/outboard", "run")
    assert output == f"{other_tree}/lib/liboutboard_preload.so\nFalse\n"
    inner = outboard.path
    outboard.path = other_tree / "bin/outboard"
    assert python(outboard, LAYER, inner, "run") == "True\n"


def test_a_layer_that_raises_is_left_out(outboard, other_tree):
    (other_tree / "lib/python/outboard/_linalg.py").write_text("def install(library): 1 / 0")
    outboard.path = other_tree / "bin/outboard"
    assert python(outboard, LAYER) == "False\n"
    verbose = outboard("run", sys.executable, "-v", "-c", LAYER)
    assert "layer is off: ZeroDivisionError" in verbose.stderr


def test_the_programs_own_outboard_module_is_neither_hidden_nor_used(outboard):
    (outboard.folder / "outboard.py").write_text("print('theirs')")
    assert python(outboard, "import outboard" + LAYER) == "theirs\nTrue\n"
