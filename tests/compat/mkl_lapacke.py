"""Calls every LAPACKE function of the library, as its header declares it, in both layouts.

Usage: mkl_lapacke.py LIBRARY HEADER [errors]. The two layouts must agree, and some results are
checked against NumPy's. Prints the functions' names.
"""

import ctypes
import json
import re
import sys
from pathlib import Path

import numpy as np

ROW_MAJOR, COLUMN_MAJOR = 101, 102
M, N, NRHS, PADDING = 7, 5, 3, 2
DTYPES = {
    "float": np.float32,
    "double": np.float64,
    "lapack_complex_float": np.complex64,
    "lapack_complex_double": np.complex128,
    "lapack_int": np.int32,
}
BY_VALUE = {
    "char": ctypes.c_char,
    "lapack_int": ctypes.c_int,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
}
VALUES = {
    **dict.fromkeys(["jobz", "jobvl", "jobvr"], b"V"),
    **dict.fromkeys(["jobu", "jobvt", "range"], b"A"),
    **dict.fromkeys(["trans", "diag", "sense"], b"N"),
    **dict.fromkeys(["vl", "vu", "il", "iu", "abstol"], 0),
    **{"uplo": b"L", "side": b"L", "norm": b"1", "balanc": b"B", "itype": 1, "nb": 2},
    **{"m": M, "n": N, "k": N, "nrhs": NRHS, "rcond": -1, "anorm": 9},
}

library = ctypes.CDLL(sys.argv[1])
prototypes = {
    name: (result, re.findall(r"(?:const )?(\w+)(\*?) (\w+)", parameters)[1:])
    for result, name, parameters in re.findall(
        r"^(\w+) LAPACKE_(\w+)\((.*)\);", Path(sys.argv[2]).read_text(), re.MULTILINE
    )
}


def initial(routine, name, dtype, rows):
    """Square matrices are positive definite."""
    if name == "ipiv":
        return np.arange(1, M + 1, dtype=dtype)
    shapes = {"a": (rows, N), "b": (rows, N if routine.endswith("gvd") else NRHS), "c": (M, N)}
    shapes |= {"u": (M, M), "t": (2, N), **dict.fromkeys(["vt", "vl", "vr", "z"], (N, N))}
    random = np.random.default_rng(1 if name == "a" else 2)
    shape = shapes.get(name, (2 * M,))
    values = random.random(shape)
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * random.random(shape)
    if shape == (N, N):
        values = values + values.conj().T + 2 * N * np.eye(N)
    return values.astype(dtype)


def call(routine, layout, **changes):
    """Returns the result, and the arrays before and after."""
    result, parameters = prototypes[routine]
    rows = M if ("lapack_int", "", "m") in parameters else N
    values = VALUES | ({"jobz": b"A"} if routine.endswith("gesdd") else {}) | changes
    arguments, before, after, stores = [layout], {}, {}, []
    for kind, pointer, name in parameters:
        if not pointer:
            stride = max(stores[-1].strides) // stores[-1].itemsize if stores else 0
            arguments.append(BY_VALUE[kind](values.get(name, stride)))
            continue
        array = before[name] = initial(routine, name, DTYPES[kind], rows)
        order = "C" if layout == ROW_MAJOR else "F"
        stores.append(np.full(np.add(array.shape, PADDING), -7, array.dtype, order))
        after[name] = stores[-1][tuple(slice(size) for size in array.shape)]
        content = changes.get(name, array)
        after[name][...] = 0 if content is None else content
        arguments.append(ctypes.c_void_p(None if content is None else stores[-1].ctypes.data))
    function = getattr(library, f"LAPACKE_{routine}")
    function.restype = BY_VALUE[result]
    returned = function(*arguments)
    for store, array in zip(stores, after.values(), strict=True):
        assert np.count_nonzero(store == -7) == store.size - array.size, routine
    return returned, before, after


def check_against_numpy(routine, returned, before, after):
    a, stem = before["a"], routine[1:]
    if stem in ("gesv", "posv"):
        found, expected = after["b"], np.linalg.solve(a, before["b"])
    elif stem in ("gels", "gelsd"):
        found, expected = after["b"][:N], np.linalg.lstsq(a, before["b"], rcond=None)[0]
    elif stem == "potrf":
        found, expected = after["a"], np.linalg.cholesky(a) + np.triu(a, 1)
    elif stem in ("gesvd", "gesdd"):
        found, expected = after["u"][:, :N] * after["s"][:N] @ after["vt"], a
    elif stem[:4] in ("syev", "heev"):
        vectors = after.get("z", after["a"])
        found, expected = a @ vectors, vectors * np.linalg.eigvalsh(a)
    elif stem in ("lange", "lanhe"):
        found, expected = returned, np.linalg.norm(a, 1)
    else:
        return
    np.testing.assert_allclose(found, expected, atol=1e-4, err_msg=routine)


def check_answers():
    for routine in prototypes:
        by_columns, before, after = call(routine, COLUMN_MAJOR)
        by_rows, _, after_by_rows = call(routine, ROW_MAJOR)
        assert by_columns > 0 if routine[1:4] == "lan" else by_columns == 0, (routine, by_columns)
        np.testing.assert_allclose(by_rows, by_columns, atol=1e-4, err_msg=routine)
        for name in after.keys() - {"superb"}:
            np.testing.assert_allclose(after_by_rows[name], after[name], atol=1e-4, err_msg=routine)
        check_against_numpy(routine, by_columns, before, after)


def check_errors():
    assert call("dgesv", 0)[0] == -1
    for layout in ROW_MAJOR, COLUMN_MAJOR:
        assert call("dgesv", layout, n=-1)[0] == -2
        assert call("dgesv", layout, a=None)[0] == -4
        assert call("dgesv", layout, lda=N - 1)[0] == -5
        assert call("dgesv", layout, ipiv=None)[0] == -6
        assert call("dgesv", layout, b=np.nan)[0] == -7
        assert call("dgesv", layout, a=0)[0] == 1
        assert call("dgetrf", layout, n=0)[0] == 0
        assert call("zpotrf", layout, uplo=b"X")[0] == -2
        assert call("dpotrf", layout, a=np.eye(N) + np.triu(np.full((N, N), np.nan), 1))[0] == 0
        assert call("dgesvd", layout, jobu=b"N", u=None, ldu=1)[0] == 0
        assert call("slange", layout, m=-1)[0] == -3
    assert call("dgesv", ROW_MAJOR, ldb=NRHS - 1)[0] == -8


if sys.argv[3:] == ["errors"]:
    check_errors()
else:
    check_answers()
print(json.dumps(list(prototypes)))
