"""Checks the answer of every CULA routine, through each of its entry points.

Usage: cula_routines.py LIBRARY_FOLDER answers|refusals
With `refusals`, each call is first tried with each of its arguments spoiled in turn.
Prints, as JSON, how many valid calls each symbol got.
"""

import ctypes
import json
import sys
from collections import Counter
from itertools import product

import numpy as np
from scipy.linalg import get_lapack_funcs

ARGUMENT_ERROR, DATA_ERROR = 7, 8
PADDING = 77
TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
Wide = ctypes.c_int64

folder, mode = sys.argv[1:]
cula = ctypes.CDLL(f"{folder}/libcula.so")
library = ctypes.CDLL(f"{folder}/liboutboard.so")
random = np.random.default_rng(5)
calls = Counter()


class Step(int):
    """A vector's increment, for which 0 is invalid and -1 is not."""


def pair_of(part):
    return type("Pair", (ctypes.Structure,), {"_fields_": [("x", part), ("y", part)]})


PAIRS = {np.complex64: pair_of(ctypes.c_float), np.complex128: pair_of(ctypes.c_double)}


def by_value(value):
    if isinstance(value, str):
        return ctypes.c_char(value.encode())
    if isinstance(value, int):
        return ctypes.c_int(value)
    if type(value) in PAIRS:
        return PAIRS[type(value)](value.real, value.imag)
    return np.ctypeslib.as_ctypes_type(value.dtype)(value)


class Operand:
    """A padded copy of an array, on the host or the device."""

    def __init__(self, array, on_device):
        self.array = array if array.ndim == 2 else array[:, None]
        self.rows, columns = self.array.shape
        self.stride = self.rows + 3
        self.padded = np.full((self.stride, columns), PADDING, array.dtype, order="F")
        self.padded[: self.rows] = self.array
        self.address = self.host = ctypes.c_void_p(self.padded.ctypes.data)
        if on_device:
            self.address = ctypes.c_void_p()
            places = ctypes.byref(self.address), ctypes.byref(ctypes.c_int())
            assert cula.culaDeviceMalloc(*places, self.padded.size, 1, array.itemsize) == 0
            self.copy(self.host, self.address)

    def copy(self, source, target):
        size = Wide(self.padded.size)
        shape = size, Wide(1), Wide(self.padded.itemsize)
        assert library.outboard_copy_matrix(*shape, source, size, target, size) == 0

    def finish(self):
        if self.address is not self.host:
            self.copy(self.address, self.host)
            assert cula.culaDeviceFree(self.address) == 0
        assert (self.padded[self.rows :] == PADDING).all()
        self.array[...] = self.padded[: self.rows]


class Door:
    """The entry points of one precision, form and language."""

    def __init__(self, letter, on_device, fortran):
        self.letter, self.on_device, self.fortran = letter, on_device, fortran
        self.type = TYPES[letter]
        self.complex = letter in "cz"
        self.real = np.finfo(self.type).dtype.type
        self.adjoint = "C" if self.complex else "T"
        self.alpha, self.beta = (
            self.type(z if self.complex else z.real) for z in (1.5 - 2j, -0.5 + 1j)
        )

    def symbol(self, routine):
        if self.fortran:
            return f"cula_{'device_' * self.on_device}{self.letter}{routine.lower()}_"
        return f"cula{'Device' * self.on_device}{self.letter.upper()}{routine}"

    def invoke(self, symbol, values):
        def passed(value):
            if value is None or isinstance(value, ctypes.c_void_p):
                return value
            return ctypes.byref(by_value(value)) if self.fortran else by_value(value)

        status = cula[symbol](*map(passed, values))
        assert status == cula.culaGetLastStatus()
        return status, cula.culaGetErrorInfo()

    def spoiled(self, value):
        if isinstance(value, ctypes.c_void_p) or self.fortran:
            yield None
        if isinstance(value, str):
            yield "?"
        if isinstance(value, int):
            yield 0 if isinstance(value, Step) else -1

    def __call__(self, routine, *arguments, info=0):
        """A matrix stands for its address and its leading dimension."""
        symbol, operands, values = self.symbol(routine), [], []
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                operands.append(Operand(argument, self.on_device))
                values += [operands[-1].address, operands[-1].stride][: argument.ndim]
            else:
                values.append(argument)
        for index, value in enumerate(values if mode == "refusals" else []):
            for bad in self.spoiled(value) if value is not None else []:
                outcome = self.invoke(symbol, [*values[:index], bad, *values[index + 1 :]])
                assert outcome == (ARGUMENT_ERROR, index + 1), (symbol, index + 1, bad, outcome)
        outcome = self.invoke(symbol, values)
        assert outcome == (DATA_ERROR if info else 0, info), (symbol, outcome)
        calls[symbol] += 1
        for operand in operands:
            operand.finish()

    def random(self, *shape):
        values = random.normal(size=shape) + 1j * random.normal(size=shape)
        return (values if self.complex else values.real).astype(self.type)

    def dominant(self, n):
        return self.random(n, n) + 2 * n * np.eye(n, dtype=self.type)

    def definite(self, n):
        a = self.dominant(n)
        return a + adjoint(a)

    def close(self, actual, expected):
        assert actual.shape == expected.shape
        scale = max(1, np.abs(expected).max(initial=0))
        error = np.abs(actual - expected).max(initial=0) / scale
        assert error < 300 * np.finfo(self.type).eps, (self.symbol("?"), error)


def adjoint(a):
    return a.conj().T


def products(door):
    m, n, k, alpha, beta = 7, 5, 4, door.alpha, door.beta
    a, b, c = door.random(k, m), door.random(k, n), door.random(m, n)
    door("gemm", door.adjoint, "n", m, n, k, alpha, a, b, beta, result := c.copy())
    door.close(result, alpha * adjoint(a) @ b + beta * c)

    x, y = door.random(2 * m - 1), door.random(k)
    door("gemv", "N", k, m, alpha, a, x, Step(2), beta, result := y.copy(), Step(-1))
    door.close(result[::-1], alpha * a @ x[::2] + beta * y[::-1])

    square, b = door.dominant(m), door.random(m, n)
    door("trmm", "L", "U", "N", "N", m, n, alpha, square, result := b.copy())
    door.close(result, alpha * np.triu(square) @ b)
    door("trsm", "L", "L", "T", "N", m, n, alpha, square, result := b.copy())
    door.close(np.tril(square).T @ result, alpha * b)


def symmetric_products(door):
    n, k = 7, 4
    kinds = [("sy", np.transpose, door.alpha, door.beta)]
    if door.complex:
        kinds.append(("he", adjoint, door.alpha.real, door.beta.real))
    for kind, turn, alpha, beta in kinds:
        a, b, c = door.random(n, k), door.random(n, k), door.random(n, n)
        c += turn(c).copy()
        door(kind + "mm", "L", "U", n, k, door.alpha, np.triu(c), b, door.beta, result := a.copy())
        door.close(result, door.alpha * c @ b + door.beta * a)

        door(kind + "rk", "U", "N", n, k, alpha, a, beta, result := np.triu(c))
        door.close(result, np.triu(alpha * a @ turn(a) + beta * c))

        half = door.alpha * a @ turn(b)
        door(kind + "r2k", "L", "N", n, k, door.alpha, a, b, beta, result := np.tril(c))
        door.close(result, np.tril(half + turn(half) + beta * c))


def general_systems(door):
    n, nrhs = 9, 2
    a, b = door.dominant(n)[::-1], door.random(n, nrhs)
    door("gesv", n, nrhs, a.copy(), np.zeros(n, np.int32), x := b.copy())
    door.close(a @ x, b)

    door("getrf", n, n, factors := a.copy(), pivots := np.zeros(n, np.int32))
    expected, expected_pivots, _ = get_lapack_funcs("getrf", [a])(a)
    door.close(factors, expected)
    assert (pivots == expected_pivots + 1).all()
    door("getrs", "T", n, nrhs, factors, pivots, x := b.copy())
    door.close(a.T @ x, b)
    door("getri", n, factors, pivots)
    door.close(a @ factors, np.eye(n))


def definite_and_triangular_systems(door):
    n, nrhs = 9, 2
    a, b = door.definite(n), door.random(n, nrhs)
    door("posv", "U", n, nrhs, np.triu(a), x := b.copy())
    door.close(a @ x, b)

    door("potrf", "l", n, lower := np.tril(a))
    door.close(lower, np.linalg.cholesky(a))
    door("potrs", "L", n, nrhs, lower, x := b.copy())
    door.close(a @ x, b)
    door("potri", "L", n, inverse := lower.copy())
    door.close(inverse, np.tril(np.linalg.inv(a)))

    door("trtrs", "L", "N", "N", n, nrhs, lower, x := b.copy())
    door.close(lower @ x, b)
    door("trtri", "L", "N", n, inverse := lower.copy())
    door.close(lower @ inverse, np.eye(n))


def qr_and_least_squares(door):
    m, n, nrhs = 9, 5, 2
    kind = "un" if door.complex else "or"
    a, b = door.random(m, n), door.random(m, nrhs)
    door("geqrf", m, n, factors := a.copy(), tau := np.zeros(n, door.type))
    door(kind + "gqr", m, n, n, q := factors.copy(), tau)
    door.close(q @ np.triu(factors[:n]), a)
    door.close(adjoint(q) @ q, np.eye(n))
    door(kind + "mqr", "L", door.adjoint, m, nrhs, n, factors, tau, result := b.copy())
    door.close(result[:n], adjoint(q) @ b)

    door("gels", "N", m, n, nrhs, a.copy(), x := b.copy())
    door.close(x[:n], np.linalg.pinv(a) @ b)


def other_orthogonal_factors(door):
    """Each is the QR factorisation of the matrix turned, reversed, or both."""

    reverse, same = np.flip, np.asarray
    kinds = [("gelqf", adjoint, same), ("geqlf", same, reverse), ("gerqf", adjoint, reverse)]
    for (routine, turn, order), (m, n) in product(kinds, [(8, 5), (5, 8)]):
        a = door.random(m, n)
        door(routine, m, n, factors := a.copy(), tau := np.zeros(min(m, n), door.type))
        expected, expected_tau, *_ = get_lapack_funcs("geqrf", [a])(order(turn(a)))
        door.close(order(turn(factors)), expected)
        door.close(order(tau), expected_tau)


def constrained_least_squares(door):
    m, n, p = 8, 5, 2
    a, b, c, d = door.random(m, n), door.random(p, n), door.random(m), door.random(p)
    door("gglse", m, n, p, a.copy(), b.copy(), rest := c.copy(), d.copy(), x := door.random(n))
    conditions = np.block([[adjoint(a) @ a, adjoint(b)], [b, np.zeros((p, p))]])
    door.close(x, np.linalg.solve(conditions, np.concatenate([adjoint(a) @ c, d]))[:n])
    door.close(np.linalg.norm(rest[n - p :]), np.linalg.norm(a @ x - c))


def decompositions(door):
    m, n = 9, 6
    a = door.random(m, n)
    for routine, jobs in [("gesvd", "SA"), ("gesdd", "S")]:
        s, u, vt = np.zeros(n, door.real), door.random(m, n), door.random(n, n)
        door(routine, *jobs, m, n, a.copy(), s, u, vt)
        door.close(s, np.linalg.svd(a, compute_uv=False))
        door.close(u * s @ vt, a)

    a, w = door.definite(n), np.zeros(n, door.real)
    door("heev" if door.complex else "syev", "V", "U", n, vectors := np.triu(a), w)
    door.close(w, np.linalg.eigvalsh(a))
    door.close(vectors * w @ adjoint(vectors), a)

    a, vectors = door.random(n, n), door.random(n, n)
    parts = [door.random(n) for _ in range(1 if door.complex else 2)]
    door("geev", "N", "V", n, a.copy(), *parts, None, 1, vectors)
    w = parts[0] if door.complex else parts[0] + 1j * parts[1]
    if not door.complex:
        vectors = vectors + 0j
        for first in np.flatnonzero(w.imag > 0):
            vectors[:, first] += 1j * vectors[:, first + 1]
            vectors[:, first + 1] = vectors[:, first].conj()
    door.close(a @ vectors, vectors * w)
    door.close(np.linalg.norm(vectors, axis=0), np.ones(n))


def transposes(door):
    m, n = 70, 37
    kinds = [("", np.transpose), ("Conjugate", adjoint)][: 1 + door.complex]
    for kind, turn in kinds:
        a = door.random(m, n)
        door("geTranspose" + kind, m, n, kept := a.copy(), b := door.random(n, m))
        assert (b == turn(a)).all() and (kept == a).all()
        door(f"geTranspose{kind}Inplace", n, square := a[:n].copy())
        assert (square == turn(a[:n])).all()


def conjugates(door):
    for m, n in [(6, 4), (4, 6)] if door.complex else []:
        a = door.random(m, n)
        door("geConjugate", m, n, result := a.copy())
        assert (result == a.conj()).all()
        below = np.subtract.outer(range(m), range(n))
        triangles = {"UN": below <= 0, "uu": below < 0, "LN": below >= 0, "LU": below > 0}
        for letters, inside in triangles.items():
            door("trConjugate", *letters, m, n, result := a.copy())
            assert (result == np.where(inside, a.conj(), a)).all()


def nan_checks(door):
    a = door.random(5, 4)
    a[1, 1] = np.inf
    door("geNancheck", 5, 4, a)
    a[4, 2] = complex(0, np.nan) if door.complex else np.nan
    door("geNancheck", 4, 4, a)
    door("geNancheck", 5, 4, a, info=3)


def data_errors(door):
    a, pivots = np.diag([1, 2, 0, 4]).astype(door.type), np.zeros(4, np.int32)
    door("getrf", 4, 4, a.copy(), pivots, info=3)
    assert list(pivots) == [1, 2, 3, 4]
    door("potrf", "U", 4, a.copy(), info=3)
    vectors = door.random(4), door.random(1), door.random(4)
    door("gglse", 4, 4, 1, door.random(4, 4), np.zeros((1, 4), door.type), *vectors, info=1)


def empty_problems(door):
    door("getrf", 0, 3, None, 1, None)
    door("gelqf", 3, 0, None, 3, None)
    door("gglse", 0, 0, 0, None, 1, None, 1, None, None, None)
    door("geTranspose", 0, 2, None, 1, None, 2)


checks = [
    products,
    symmetric_products,
    general_systems,
    definite_and_triangular_systems,
    qr_and_least_squares,
    other_orthogonal_factors,
    constrained_least_squares,
    decompositions,
    transposes,
    conjugates,
    nan_checks,
]
# These never reach the device, so they stay out of the run whose report is compared.
if mode == "refusals":
    checks += [data_errors, empty_problems]

assert cula.culaInitialize() == 0
for check, letter, on_device, fortran in product(checks, TYPES, [False, True], [False, True]):
    check(Door(letter, on_device, fortran))
cula.culaShutdown()
print(json.dumps(calls))
