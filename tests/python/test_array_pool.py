"""--array-pool: NumPy's large arrays in reused, page-locked memory."""

import sys
import textwrap

import pytest

PRELUDE = """
import os, threading, numpy as np, outboard
from numpy._core.multiarray import get_handler_name
MIB = 2**17  # in doubles
def address(array):
    return array.ctypes.data
def pooled(array):
    return address(array) % 2**21 == 0
"""


@pytest.fixture
def python(outboard, emulated):
    def run(source, options=emulated, size="64M"):
        result = outboard.python(
            [*options, "--array-pool", size], PRELUDE + textwrap.dedent(source)
        )
        assert result.stderr == ""
        return result.report

    return run


def test_numpy_keeps_its_allocator_unless_asked(outboard, emulated, python):
    source = "assert get_handler_name(np.ones(8 * MIB)) == 'default_allocator'"
    outboard.python(emulated, PRELUDE + source)
    python(source, size="0")
    assert "--array-pool '8'" in outboard("run", "--array-pool", "8", "true", status=2).stderr


def test_an_array_is_locked_at_its_first_offload_and_its_memory_reused(python, forced):
    source = """
        a, b, idle = np.full((70000, 8), 2.0), np.eye(8), np.ones(8 * MIB)
        assert not outboard.is_pinned(a)
        c = a @ b
        assert (c == 2).all() and outboard.is_pinned(a) and outboard.is_pinned(c[5:])
        assert not outboard.is_pinned(b) and not outboard.is_pinned(idle)
        place = address(c)
        del c
        zeros = np.zeros_like(a)
        assert address(zeros) == place and outboard.is_pinned(zeros)
        zeros += 1
        del zeros
        assert not np.zeros(a.shape).any()
        a[:] = 3
        assert (a @ b == 3).all()
        a[:8] = np.eye(8) * 5000
        q = np.linalg.qr(a)[0]
        assert abs(np.einsum("ij,ik", q, q) - np.eye(8)).max() < 1e-11
    """
    report = python(source, forced)
    assert report["dgemm"]["offloaded"] >= 2


def test_the_pool_stays_within_its_size(python):
    python("""
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        held = [np.ones(20 * MIB) for _ in range(4)]
        assert [pooled(array) for array in held] == [True, True, True, False]
        assert not pooled(np.ones(65 * MIB)) and not pooled(np.ones(3 * MIB))
        del held
        before = resident()
        for size in range(4, 64, 7):
            assert pooled(np.ones(size * MIB))
        assert resident() - before < 16 * 2**20
        try:
            np.empty(2**57)
        except MemoryError:
            pass
        else:
            raise AssertionError
    """)


@pytest.mark.parametrize("make", ["np.empty(size)", "np.zeros(size)", "np.ones(1).resize(size)"])
def test_idle_blocks_make_way_for_an_array_that_would_not_fit_beside_them(python, make):
    source = f"""
        import resource
        assert pooled(np.empty(200 * MIB))
        mapped = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        # A malloc that fails may reserve 64 MiB for another arena.
        resource.setrlimit(resource.RLIMIT_AS, (mapped + 200 * 2**20, -1))
        size = 280 * MIB
        {make}
    """
    python(source, size="256M")


def test_arrays_can_be_resized_and_freed_by_other_threads(python):
    python("""
        for size in 9 * MIB, 5 * MIB + 1, 10, 0:
            a = np.arange(6.0 * MIB)
            assert pooled(a)
            place = address(a)
            a.resize(size, refcheck=False)
            assert (a[: 6 * MIB] == np.arange(min(size, 6 * MIB))).all() and not a[6 * MIB :].any()
        held = [np.ones(6 * MIB)]
        assert address(held[0]) == place
        thread = threading.Thread(target=held.clear)
        thread.start()
        thread.join()
        assert address(np.empty(6 * MIB)) == place
    """)


def test_a_fork_unlocks_the_arrays_and_each_side_has_its_own(python, forced):
    source = """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        a, b = np.full((70000, 8), 2.0), np.eye(8)
        assert (a @ b == 2).all() and outboard.is_pinned(a)
        written, tell = os.pipe()
        if (child := os.fork()) == 0:
            os.read(written, 1)
            same = (a @ b == 2).all()
            a[:] = 7
            os._exit(0 if same and (a @ b == 7).all() else 1)
        a[:] = 5
        os.write(tell, b".")
        assert os.waitpid(child, 0)[1] == 0
        c = a @ b
        assert (c == 5).all() and outboard.is_pinned(c) and not outboard.is_pinned(a)
    """
    row = python(source, forced)["dgemm"]
    assert (row["offloaded"], row["kept_on_host"]) == (2, {"forked child": 2})


def test_enable_takes_it_from_the_variable(outboard):
    env = outboard.emulated_variables() | {
        "OUTBOARD_ARRAY_POOL": "1 GiB",
        "PYTHONPATH": str(outboard.package_folder),
    }
    source = "outboard.enable(); outboard.enable(); assert pooled(np.ones(8 * MIB))"
    outboard.execute(sys.executable, "-c", PRELUDE + source, env=env)
