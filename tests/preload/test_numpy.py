"""NumPy and SciPy from PyPI, each with its own OpenBLAS. einsum, which uses none, is the judge."""

import sys

import pytest


def test_numpy_and_scipy_both_offload_in_one_process(outboard, forced):
    result = outboard.python(
        forced,
        """
        import warnings
        import numpy as np
        from scipy.linalg import blas
        warnings.simplefilter("error")
        random = np.random.default_rng(1)
        for dtype in "fdFD":
            a, b = (
                (random.random(shape) + (1j * random.random(shape) if dtype in "FD" else 0))
                .astype(dtype) for shape in [(70, 50), (50, 90)]
            )
            tolerance = 100 * np.finfo(dtype).eps
            same = lambda x, y: np.testing.assert_allclose(x, y, rtol=tolerance)
            same(a @ b, np.einsum("ik,kj", a, b))
            same(b.T[::2] @ a.T, np.einsum("ik,kj->ji", a, b[:, ::2]))
            same(a.T @ a, np.einsum("ki,kj", a, a))
            gemm, trmm = blas.get_blas_funcs(["gemm", "trmm"], [a])
            same(gemm(2, a, b), 2 * np.einsum("ik,kj", a, b))
            same(trmm(1, a[:50], b), np.einsum("ik,kj", np.triu(a[:50]), b))
        """,
    )
    expected = {p + name: n for p in "sdcz" for name, n in [("gemm", 3), ("syrk", 1), ("trmm", 1)]}
    assert {name: row["offloaded"] for name, row in result.report.items()} == expected
    assert result.stderr == ""


def test_products_inside_lapack_are_offloaded(outboard, emulated):
    # They are blocks of one array, which must not be taken for overlapping operands.
    result = outboard.python(
        emulated,
        """
        from ctypes import CDLL, byref, c_int
        from glob import glob
        import numpy as np
        a = np.random.default_rng(2).random((300, 300)) + 300 * np.eye(300)
        factor, n, info = a.copy(order="F"), byref(c_int(300)), c_int(-1)
        reference = CDLL(glob("/usr/lib/*/lapack/liblapack.so.3")[0])
        reference.dpotrf_(b"L", n, factor.ctypes, n, byref(info))
        factor = np.tril(factor)
        np.testing.assert_allclose(np.tril(np.einsum("ik,jk", factor, factor)), np.tril(a))
        """,
    )
    for name in ["dgemm", "dsyrk", "dtrsm"]:
        assert result.report[name]["offloaded"] > 0
        assert set(result.report[name]["kept_on_host"]) <= {"empty"}


def test_each_byte_crosses_once(outboard, forced):
    source = "import numpy as np; np.ones((600, 70)) @ np.ones((70, 1100))"
    row = outboard.python(forced, source).report["dgemm"]
    assert row["bytes_to_device"] == 8 * 70 * (600 + 1100)
    assert row["bytes_from_device"] == 8 * 600 * 1100


def test_no_operand_is_copied_whole_on_the_host(outboard, forced):
    result = outboard.python(
        [*forced, "--max-memory", "16M", "--threads", "2"],
        """
        import resource
        import numpy as np
        a, b = np.ones((4, 8_000_000)), np.ones((8_000_000, 3))
        a[:, :99] @ b[:99]
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        assert (a @ b == 8e6).all()
        print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / b.nbytes)
        """,
    )
    assert float(result.stdout) < 0.5
    assert result.report["dgemm"]["offloaded"] == 2


@pytest.mark.parametrize(
    "variable", ["NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_DOUBLE_PRECISION", "_"]
)
def test_precision_is_never_lowered(outboard, forced, variable):
    result = outboard.python(
        forced,
        """
        import numpy as np
        random = np.random.default_rng(3)
        for dtype in "fdFD":
            a = (random.random((256, 256)) * 10.0 ** random.integers(-15, 15, (256, 256)))
            a = a.astype(dtype)
            assert (a @ np.eye(256, dtype=dtype) == a).all(), dtype
        """,
        env={variable: "1"},
    )
    assert [row["offloaded"] for row in result.report.values()] == [1] * 4


def test_ill_conditioned_solve_is_backward_stable(outboard, forced):
    result = outboard.python(
        forced,
        """
        import numpy as np
        from scipy.linalg import blas
        random = np.random.default_rng(4)
        for order, columns in [(40, 3), (130, 200), (600, 16)]:
            # Multiplying by inverted diagonal blocks would leave a large residual here.
            a = np.triu(random.standard_normal((order, order)))
            b = np.einsum("ik,kj", a, random.standard_normal((order, columns)))
            for x in [blas.dtrsm(1, a, b), blas.dtrsm(1, a.T, b.T, side=1, lower=1).T]:
                residual = abs(np.einsum("ik,kj", a, x) - b)
                assert (residual <= 1e-14 * np.einsum("ik,kj", abs(a), abs(x))).all()
        """,
    )
    assert result.report["dtrsm"]["offloaded"] == 6


def test_nan_and_infinity_reach_just_their_own_row_and_column(outboard, forced):
    result = outboard.python(
        forced,
        """
        import numpy as np
        a, b = np.ones((150, 140)), np.ones((140, 130))
        a[3, 5], b[7, 9] = np.nan, np.inf
        np.testing.assert_array_equal(a @ b, np.einsum("ik,kj", a, b))
        """,
    )
    assert result.report["dgemm"]["offloaded"] == 1


def test_without_a_gpu_the_program_runs_as_before_in_silence(outboard):
    source = """
import hashlib, numpy as np
a = np.random.default_rng(5).random((700, 700))
print(hashlib.sha256(a @ a @ a.T).hexdigest())
"""
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    plain = outboard.execute(sys.executable, "-c", source)
    for options in [[], ["--offload", "always"]]:
        result = outboard("run", *options, sys.executable, "-c", source, env=hidden)
        assert (result.stdout, result.stderr) == (plain.stdout, "")
    assert outboard.python([], source, env=hidden).report["dgemm"]["kept_on_host"] == {
        "no device": 2
    }
