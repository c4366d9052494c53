"""outboard.pinned_empty and outboard.is_pinned."""

import sys
import textwrap

import pytest

PRELUDE = "import gc, os, numpy as np, outboard\n"
PRODUCT = """
a, b, c = (outboard.pinned_empty((40, 40)) for _ in range(3))
a[:], b[:] = 2, 3
np.matmul(a, b, out=c)
assert (c == 240).all() and outboard.is_pinned(c)
"""


@pytest.fixture
def python(outboard):
    """Runs a script without the launcher."""

    def run(variables, source):
        env = variables | {"PYTHONPATH": str(outboard.package_folder)}
        script = PRELUDE + textwrap.dedent(source)
        result = outboard.execute(sys.executable, "-c", script, env=env)
        assert result.stderr == ""
        return result

    return run


def test_arguments_are_those_of_numpy_empty(python, device):
    source = """
        def outcome(function, arguments):
            try:
                array = function(*arguments)
            except (TypeError, ValueError) as error:
                return type(error)
            except MemoryError:
                return MemoryError
            assert function is np.empty or outboard.is_pinned(array), arguments
            assert array.flags.writeable and array.flags.aligned
            array[...] = np.zeros((), array.dtype)
            return type(array), array.shape, array.dtype, array.size and array.strides

        for arguments in [
            (3,), ((),), ([2, 3], "f4"), ((2, 3), complex, "F"), ((2, 3), None, "f"),
            (np.int8(4), bool), (np.array([2, 2]), ">i2", None), (0,), ((3, 0, 2), "c8", "F"),
            (2, "U"), (2, "S5"), (2, "V"), (2, "M8[s]"), (2, [("x", "i1"), ("y", "f8")]),
            ((2, 4), "3f4"), ((2, 4), "3f4", "F"),
            (-1,), ((2, -1),), (2.0,), (True,), ("ab",), (2, "no such type"), (2, float, "K"),
            (2, float, "X"), (2, float, 1), ((2**40, 2**40),), (2**62,), (2**70,), (2**57,),
            ((1,) * 65,),
        ]:
            ours, theirs = (outcome(each, arguments) for each in (outboard.pinned_empty, np.empty))
            assert ours == theirs, (arguments, ours, theirs)

        for dtype in object, [("x", "f8"), ("y", "O")], "2O":
            assert outcome(outboard.pinned_empty, (2, dtype)) is TypeError
        assert outcome(outboard.is_pinned, ([1.0],)) is TypeError
        assert not outboard.is_pinned(np.empty(3))
    """
    python(device, source)


def test_memory_lasts_until_the_last_view_and_is_then_reused(python, device):
    source = """
        gc.disable()
        array = outboard.pinned_empty(1 << 18)
        array[:] = 7
        address = array.ctypes.data
        view = memoryview(array[5:].reshape(1, -1).T)
        del array
        other = outboard.pinned_empty(1 << 18)
        other[:] = 8
        assert (np.asarray(view) == 7).all() and outboard.is_pinned(np.asarray(view))
        del view
        assert outboard.pinned_empty(1 << 18).ctypes.data == address
    """
    python(device, source)


def test_without_a_device_the_memory_is_ordinary(python, no_device):
    source = """
        array = outboard.pinned_empty((5, 4), "i4")
        array[:] = 2
        assert array.sum() == 40 and not outboard.is_pinned(array)
    """
    python(no_device, source)


def test_a_forked_child_has_its_own_copy(python, device):
    source = """
        import sys, warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
        array = outboard.pinned_empty(100_000)
        array[:] = 1
        if (child := os.fork()) == 0:
            assert (array == 1).all() and not outboard.is_pinned(array)
            array[:] = 2
            del array
            outboard.pinned_empty(100_000)[:] = 3
            sys.exit(0)
        assert os.waitpid(child, 0)[1] == 0
        assert (array == 1).all() and outboard.is_pinned(array)
    """
    python(device, source)


def test_arrays_outlast_the_interpreters_exit_handlers(python, device):
    source = """
        import atexit
        atexit.register(lambda: print(array.sum(), outboard.pinned_empty(4).size))
        array = outboard.pinned_empty(1000)
        array[:] = 1
        cycle = [outboard.pinned_empty(1000)]
        cycle.append(cycle)
        os.kept = outboard.pinned_empty(1000)
    """
    assert python(device, source).stdout == "1000.0 4\n"


def test_products_are_offloaded_under_the_launcher(outboard, forced):
    assert outboard.python(forced, PRELUDE + PRODUCT).report["dgemm"]["offloaded"] == 1


def test_arrays_may_be_made_before_enable(outboard, python):
    source = "early = outboard.pinned_empty(3)\noutboard.enable()" + PRODUCT
    python(outboard.emulated_variables(), source + "assert outboard.is_pinned(early)")
    assert outboard.read_report()["dgemm"]["offloaded"] == 1
