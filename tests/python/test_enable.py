"""outboard.enable() in a process that was started without the launcher."""

import platform
import sys
import textwrap
from pathlib import Path

import pytest

NETLIB = Path(f"/usr/lib/{platform.machine()}-linux-gnu/blas/libblas.so.3")
IMPORTS = "import numpy as np, scipy.linalg.blas\n"
ENABLE = "import outboard; outboard.enable()\n"
WORK = """
a = np.arange(12.0).reshape(3, 4)
b = np.ones((4, 2))
expected = [[6, 6], [22, 22], [38, 38]]
assert (a @ b).tolist() == scipy.linalg.blas.dgemm(1, a, b).tolist() == expected
"""
LAYER = "assert np.linalg._linalg._umath_linalg is not np.linalg._umath_linalg\n"
MOCKS = """
import ctypes, os, _ctypes, outboard
def load(name, mode=os.RTLD_LOCAL):
    return ctypes.CDLL(f"{os.environ['CLIENTS']}/libcaller_{name}.so", mode)
"""


@pytest.fixture
def python(outboard):
    def run(*parts, offload="always"):
        env = outboard.emulated_variables(offload) | {
            "PYTHONPATH": str(outboard.package_folder),
            "CLIENTS": str(outboard.clients),
        }
        source = "".join(map(textwrap.dedent, parts))
        result = outboard.execute(sys.executable, "-c", source, env=env)
        assert result.stderr == ""
        result.dgemm = outboard.read_report().get("dgemm")
        return result

    return run


@pytest.mark.parametrize(
    "steps",
    [
        [ENABLE, IMPORTS],
        [IMPORTS, WORK, ENABLE, ENABLE],
        ["import numpy\n", ENABLE, IMPORTS, ENABLE],
    ],
    ids=["first", "last", "between"],
)
def test_numpy_and_scipy_offload(python, steps):
    dgemm = python(*steps, WORK, LAYER).dgemm
    assert dgemm["calls"] == dgemm["offloaded"] == 2


def test_other_threads_may_be_multiplying_or_enabling(python):
    source = """
        import threading, numpy as np, outboard
        started, enabled = threading.Event(), threading.Event()
        a, b = np.ones((40, 40)), np.ones((40, 40))
        def multiply():
            while not enabled.is_set():
                assert (a @ b == 40).all()
                started.set()
            assert (a @ b == 40).all()
        worker = threading.Thread(target=multiply)
        worker.start()
        started.wait()
        rival = threading.Thread(target=outboard.enable)
        rival.start()
        outboard.enable()
        rival.join()
        enabled.set()
        worker.join()
        """
    dgemm = python(source).dgemm
    assert dgemm["calls"] == dgemm["offloaded"] >= 1


@pytest.mark.skipif(not NETLIB.exists(), reason="needs Netlib's BLAS")
def test_a_read_only_table_is_rewritten_and_protected_again(python):
    # Debian links it with full RELRO, and its cblas_dgemm reaches dgemm_ through that table.
    source = f"""
        import ctypes, outboard
        blas = ctypes.CDLL("{NETLIB}")
        def mappings():
            with open("/proc/self/maps") as file:
                return [line for line in file if "libblas" in line]
        before = mappings()
        outboard.enable()
        assert mappings() == before
        one, a, c = ctypes.c_double(1), (ctypes.c_double * 1)(3), (ctypes.c_double * 1)()
        blas.cblas_dgemm(102, 111, 111, 1, 1, 1, one, a, 1, a, 1, one, c, 1)
        print(c[0])
        """
    result = python(source)
    assert (result.stdout, result.dgemm["offloaded"]) == ("9.0\n", 1)


def test_each_caller_keeps_its_own_blas(python):
    source = """
        callers = [load("narrow"), load("wide"), load("with_blas_inside")]
        outboard.enable()
        callers.append(load("twin"))
        for times, caller in enumerate(callers, 1):
            assert all(caller.multiply() for _ in range(times))
        print([caller.calls_received() for caller in callers])
        """
    result = python(MOCKS, source, offload="never")
    assert result.stdout == "[1, 2, 3, 4]\n"
    assert result.dgemm["calls"] == 10


def test_a_caller_that_was_bound_to_a_global_blas_stays_with_it(python):
    source = """
        early, everyones = load("narrow"), load("twin", os.RTLD_GLOBAL)
        late = load("with_blas_inside")
        outboard.enable()
        assert early.multiply() and late.multiply() and late.multiply()
        print(early.calls_received(), everyones.calls_received(), late.calls_received())
        """
    assert python(MOCKS, source, offload="never").stdout == "1 2 0\n"


def test_a_caller_that_names_no_blas_is_served_if_there_is_only_one(python):
    source = """
        only, caller = load("narrow", os.RTLD_GLOBAL), load("unlinked")
        outboard.enable()
        print(caller.multiply(), only.calls_received())
        """
    result = python(MOCKS, source, offload="never")
    assert (result.stdout, result.dgemm["calls"]) == ("1 1\n", 1)


def test_an_unloaded_caller_is_forgotten(python):
    source = """
        blas = [ctypes.CDLL(f"{os.environ['CLIENTS']}/libblas_{n}.so") for n in ["narrow", "twin"]]
        outboard.enable()
        for name in ["narrow", "twin", "twin"]:
            caller = load(name)
            assert caller.multiply()
            _ctypes.dlclose(caller._handle)
        print([library.calls_received() for library in blas])
        """
    assert python(MOCKS, source, offload="never").stdout == "[1, 2]\n"


def test_under_the_launcher_it_changes_nothing(outboard, emulated):
    source = "import sys; finders = sys.meta_path[:]\n" + IMPORTS + ENABLE + WORK + LAYER
    result = outboard.python(emulated, source + "assert sys.meta_path == finders")
    assert result.report["dgemm"]["calls"] == result.report["dgemm"]["offloaded"] == 2
