"""Calls scipy.linalg in many ways, and saves all that a program could observe of each call.

Usage: scipy_cases.py FILE. Each case names the routine that the layer should have the device make.
"""

import pickle
import sys
import warnings

import numpy as np
import scipy
import scipy.linalg as sl

MINOR = int(scipy.__version__.split(".")[1])
LAYOUTS = {
    "rows": lambda a: np.array(a, order="C"),
    "columns": lambda a: np.array(a, order="F"),
    "padded": lambda a: np.pad(a, 2)[tuple(slice(2, -2) for _ in a.shape)],
}
random = np.random.default_rng(3)
outcomes = {}
on_device = []


def spy_on_device():
    device = sys.modules["_outboard._arrays"].Device
    call = device.__call__

    def spy(self, name, *more, **operands):
        call(self, name, *more, **operands)
        on_device.append(name)

    device.__call__ = spy


def matrix(shape, dtype="d"):
    real, imaginary = random.standard_normal((2, *shape))
    return (real + 1j * imaginary if dtype in "FD" else real).astype(dtype)


def hermitian(order, dtype="d", shift=9):
    a = matrix((order, order), dtype)
    return a + a.conj().T + np.diag(np.arange(order, 2 * order) * shift).astype(dtype)


def changed(a, index, value):
    a = a.copy()
    a[index] = value
    return a


def flatten(result):
    nested = type(result) in (tuple, list)
    return [x for each in result for x in flatten(each)] if nested else [result]


def cho_solve(c, b, lower, **options):
    return sl.cho_solve((c, lower), b, **options)


def settled(name, parts, options):
    """The numbers, less the signs that LAPACK leaves open and what SciPy calls random."""
    if name in ("eigh", "svd", "qr"):
        parts = [abs(x) for x in parts]
    if name == "svd" and len(parts) == 3:
        parts = [parts[0][:, : len(parts[1])], parts[1], parts[2][: len(parts[1])]]
    if name == "cho_factor":
        parts = [(np.tril if options["lower"] else np.triu)(parts[0])]
    return [np.array(x) for x in parts if x is not None]


def note(routine, name, *arrays, layout="rows", **options):
    """`routine` is None if the call is SciPy's to make, and "any" if that may be either's."""
    arrays = [LAYOUTS[layout](x) if layout else x for x in arrays]
    before = [x.copy() for x in arrays]
    on_device.clear()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = globals().get(name, getattr(sl, name))(*arrays, **options)
            parts, error = flatten(result), None
        except Exception as exception:
            result, parts, error = None, [], repr(exception)
    case = len(outcomes), name, layout, [(x.shape, x.dtype.str) for x in arrays], options
    outcomes[str(case)] = {
        "expected": routine,
        "on_device": on_device[:],
        "numbers": parts and settled(name, parts, options),
        "seen": {
            "error": error,
            "warnings": [(w.category.__name__, w.filename, w.lineno) for w in caught],
            "type": type(result).__name__,
            "parts": [(type(x).__name__, np.shape(x), np.asarray(x).dtype.str) for x in parts],
            "flags": [[np.asarray(x).flags[flag] for flag in "CFW"] for x in parts],
            "aliases": [[np.shares_memory(x, y) for y in arrays] for x in parts],
            "kept": [np.array_equal(x, y, equal_nan=True) for x, y in zip(arrays, before)],
        },
        "symmetric": name == "inv"
        and not error
        and (result == result.conj().swapaxes(-1, -2)).all(),
    }


def since(minor, routine):
    """Earlier versions make this call in a way that the layer does not take, or takes in part."""
    return routine if minor <= MINOR else "any"


def usual_calls(dtype, layout):
    square, spd, other = (
        matrix((9, 9), dtype) + 5 * np.eye(9, dtype=dtype),
        hermitian(9, dtype),
        hermitian(9, dtype, 20),
    )
    tall, wide, sides = matrix((12, 5), dtype), matrix((5, 12), dtype), matrix((12, 3), dtype)
    letter = "sdcz"["fdFD".index(dtype)]
    kind = "he" if dtype in "FD" else "sy"

    def call(routine, name, *arrays, minor=0, **options):
        note(since(minor, routine and letter + routine), name, *arrays, layout=layout, **options)

    for b in (sides[:9], sides[:9, 0]):
        call("gesv", "solve", square, b, minor=17)
        call("gesv", "solve", spd, b, minor=17)
        call("gesv", "solve", square, b, minor=17, assume_a="gen", overwrite_b=True)
    call("getri", "inv", square, minor=17)
    call("posv", "inv", spd, minor=17)
    call("getrf", "det", square, minor=18)
    for lower, part in ((False, np.triu), (True, np.tril)):
        # The other triangle holds numbers that must not be read.
        a, b = (part(x) + square - part(square) for x in (spd, other))
        call("posv", "solve", a, sides[:9], minor=17, assume_a="pos", lower=lower)
        if MINOR >= 17:
            call("posv", "inv", a, assume_a="pos", lower=lower)
        call("potrf", "cholesky", a, lower=lower)
        call("potrf", "cho_factor", a, lower=lower)
        call("potrs", "cho_solve", a, sides[:9], lower=lower)
        by_rows = None if layout == "columns" else "potrs"
        call(by_rows, "cho_solve", a, sides[:9, 0], lower=lower)
        call(by_rows, "cho_solve", a, sides[:9, 0], lower=lower, overwrite_b=True)
        for name in ("eigh", "eigvalsh"):
            call(kind + "evr", name, a, lower=lower)
            call(kind + "gvd", name, a, b, lower=lower)
        for driver in ("ev", "evd"):
            call(kind + driver, "eigh", a, lower=lower, driver=driver)
    for a in (square, tall, wide):
        call("getrf", "lu_factor", a)
        call("gesdd", "svd", a)
        call("gesdd", "svd", a, full_matrices=False)
        call("gesvd", "svd", a, lapack_driver="gesvd")
        call("gesdd", "svdvals", a)
        for mode in ("full", "economic", "r", "raw"):
            call("geqrf", "qr", a, mode=mode)
        call("gelsd", "lstsq", a, sides[: len(a)])
        call("gelsd", "lstsq", a, sides[: len(a), 0], overwrite_b=True)
    call("gelsd", "lstsq", np.hstack([tall, tall]), sides, cond=1e-4)


def unusual_calls():
    a, spd, b = matrix((9, 9)), hermitian(9), matrix((9, 2))
    complex_ = matrix((9, 9), "D")
    in_place = ("inv", "det", "cholesky", "lu_factor", "eigh", "svd", "qr")
    for name in in_place:
        note(None, name, spd, layout="columns", overwrite_a=True)
        note("any", name, spd, overwrite_a=True)
        note("any", name, np.stack([spd, spd]))
        note("any", name, np.repeat(spd, 2, 1)[:, ::2], layout=None)
        note("any", name, spd.astype(">d"), layout=None)
        note("any", name, spd.round().astype(int))
        note("any", name, np.empty((0, 0)))
        note("any", name, spd[:1, :1])
        note("any", name, np.matrix(spd), layout=None)
        note("any", name, a[:4])
        for value in (np.nan, -np.inf):
            for index in ((1, 7), (7, 1)):
                note(None, name, changed(spd, index, value))
    note("any", "solve", a, b, layout="columns", overwrite_a=True, overwrite_b=True)
    note(None, "solve", changed(spd, (7, 1), np.nan), b, assume_a="pos")
    note(None, "solve", a, changed(b, (0, 0), np.inf))
    note(None, "solve", a, b[:5])
    note(None, "cho_solve", changed(spd, (7, 1), np.nan), b, lower=False)
    note(None, "eigh", spd, changed(spd, (1, 7), np.nan))
    note("dpotrf", "cholesky", changed(spd, (7, 1), np.nan), check_finite=False)
    note(None, "lu_factor", changed(a, (8, 8), np.nan), check_finite=False)
    for structured in (np.triu(a), np.tril(a), np.diag(a[0]), np.triu(np.tril(a, 1), -1)):
        note(since(17, None), "solve", structured, b)
        note(since(17, None), "inv", structured)
    note(since(17, "dgesv"), "solve", np.triu(np.tril(a, 2), -2), b)
    note(since(17, "dgesv"), "solve", hermitian(9, shift=0), b)
    note(since(17, "zgesv"), "solve", a.astype("f"), complex_)
    note(since(17, None), "solve", a, b, transposed=True)
    note(None, "solve", a, b, assume_a="sym")
    note(None, "solve", -spd, b, assume_a="pos")
    note(since(17, None), "inv", hermitian(9, shift=0))
    note(since(17, None), "inv", complex_ + complex_.T)
    note("any", "inv", changed(spd, (1, 2), 5))
    note(since(17, "zposv"), "inv", hermitian(300, "D"))
    note(None, "cholesky", -spd)
    for lower in (None, 2, "U", np.array([False, True]), np.array(True)):
        note("any", "cho_solve", spd + a, b, lower=lower)
        note("any", "eigh", spd + a, lower=lower)
    note("any", "svd", a[:5], full_matrices=None)
    note("zpotrs", "cho_solve", spd.astype("f"), complex_, lower=True)
    note("zhegvd", "eigh", hermitian(9, "F", 3), spd)
    note(None, "eigh", spd, -spd)
    note(None, "eigh", spd, subset_by_index=[2, 4])
    note(None, "eigh", spd, hermitian(9, shift=20), type=2)
    note(None, "qr", a, pivoting=True)
    note(None, "lstsq", a, b, lapack_driver="gelsy")
    for name in ("inv", "det", "lu_factor"):
        note(None, name, np.ones((9, 9)))
    for scale in (1e60, 1e-60, 1e60j):
        note("any", "det", a * scale)
    note("any", "det", a.astype("f") * np.float32(1e9))


def ill_conditioned_calls():
    """No pivot cancels, so only the estimate of the condition number can tell."""
    for dtype, exponents in (("d", range(12, 20)), ("f", range(3, 11))):
        a, spd, b = matrix((9, 9), dtype), hermitian(9, dtype), matrix((9,), dtype)
        for exponent in exponents:
            scales = changed(np.ones(9, dtype), 4, 10.0**-exponent)
            graded = np.outer(np.sqrt(scales), np.sqrt(scales)) * spd
            note("any", "solve", a * scales, b)
            note("any", "solve", graded, b, assume_a="pos")
            note("any", "inv", a * scales)
            note("any", "inv", graded)
    # A heavy row sets the infinity norm, by which SciPy judges, far above the 1-norm.
    heavy = changed(np.eye(200) + matrix((200, 200)) * 1e-6, 0, 1)
    for exponent in np.arange(11, 16, 0.5):
        note("any", "solve", changed(heavy, 0, 10**exponent), np.ones(200))


if __name__ == "__main__":
    if "_outboard._arrays" in sys.modules:
        spy_on_device()
    for each_type in "fdFD":
        for each_layout in LAYOUTS:
            usual_calls(each_type, each_layout)
    unusual_calls()
    ill_conditioned_calls()
    with open(sys.argv[1], "wb") as file:
        pickle.dump(outcomes, file)
