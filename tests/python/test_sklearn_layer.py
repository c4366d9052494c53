"""scikit-learn's check and copy of large arrays, which the layer spreads over threads."""

import sys
import textwrap

import pytest

# `threaded(work)` says whether the layer started a thread for it.
PRELUDE = """
import threading
import numpy as np, pytest
started = []
start = threading.Thread.start
threading.Thread.start = lambda thread: (started.append(thread.name), start(thread))

def threaded(work):
    started.clear()
    work()
    return any(name.startswith("outboard") for name in started)

large = np.ones((2900, 2901))
"""
THREE_THREADS = {"OMP_NUM_THREADS": "3"}


def run(outboard, options, source, env=THREE_THREADS):
    return outboard.python(options, PRELUDE + textwrap.dedent(source), env=env)


def test_the_check_gives_scikit_learns_verdicts(outboard, emulated):
    source = """
        from sklearn.utils import check_array
        for a in large, large.T, np.ones((4099, 3071), "f"):
            assert threaded(lambda: check_array(a))
            for index, value, word in (
                ((0, 0), np.nan, "NaN"), ((-1, -1), np.inf, "infinity"), ((1449, 7), -np.inf, "inf")
            ):
                a[index] = value
                with pytest.raises(ValueError, match=f"Input X contains {word}"):
                    check_array(a, input_name="X")
                a[index] = 1
            a[:] = np.finfo(a.dtype).max / 8  # the sums overflow, and every element is finite
            with np.errstate(all="raise"):
                assert check_array(a) is a
    """
    run(outboard, emulated, source)


def test_the_check_is_left_to_scikit_learn_where_threads_would_not_help(outboard, emulated):
    source = """
        import sklearn, threadpoolctl
        from sklearn.utils import assert_all_finite as check
        assert not threaded(lambda: check(large[:100]))
        assert not threaded(lambda: check(large[:, 1:]))
        assert not threaded(lambda: check(large.astype(int)))
        assert not threaded(lambda: check(large, allow_nan=True))
        with sklearn.config_context(assume_finite=True):
            assert not threaded(lambda: check(large))
        with threadpoolctl.threadpool_limits(1):
            assert not threaded(lambda: check(large))
        assert threaded(lambda: check(large))
    """
    run(outboard, emulated, source)


def test_the_check_works_in_an_exit_handler(outboard, emulated):
    source = """
        import atexit
        from sklearn.utils import check_array
        large[-1, -1] = np.nan
        atexit.register(lambda: print(pytest.raises(ValueError, check_array, large).value))
    """
    assert "contains NaN" in run(outboard, emulated, source).stdout


@pytest.mark.parametrize("order", "CF")
def test_kernel_ridge_is_offloaded_and_spares_its_kernel(outboard, forced, order):
    source = f"""
        import sklearn
        from sklearn.kernel_ridge import KernelRidge
        random = np.random.default_rng(1)
        points, targets = random.standard_normal((2, 2900))
        weights = random.uniform(1, 2, 2900)
        kernel = np.asarray(np.exp(-np.subtract.outer(points, points) ** 2), order="{order}")
        kernel.flags.writeable = False
        model = KernelRidge(alpha=0.5, kernel="precomputed")
        with sklearn.config_context(assume_finite=True):
            assert threaded(lambda: model.fit(kernel, targets, weights))
        x = model.dual_coef_
        assert np.abs(kernel @ x + 0.5 * x / weights - targets).max() < 1e-9
    """
    report = run(outboard, forced, source).report
    assert sum(report[name]["offloaded"] for name in report.keys() & {"dposv", "dpotrf"}) == 1


def test_an_unknown_scikit_learn_takes_its_own_path(outboard):
    source = """
        import sklearn, outboard
        from sklearn.utils import check_array
        known, sklearn.__version__ = sklearn.__version__, "1.99.0"
        outboard.enable()
        assert not threaded(lambda: check_array(large))
        sklearn.__version__ = known
        outboard.enable()
        assert threaded(lambda: check_array(large))
    """
    env = THREE_THREADS | {"PYTHONPATH": str(outboard.package_folder)}
    outboard.execute(sys.executable, "-c", PRELUDE + textwrap.dedent(source), env=env)
