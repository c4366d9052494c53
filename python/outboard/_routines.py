"""What NumPy's LAPACK wrappers compute, from arrays that its own functions have checked.

NumPy works in double precision and then rounds to the precision of the input. The device does both,
unless NumPy looks at the result before it rounds.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Declined, Device

if TYPE_CHECKING:
    from ._arrays import Array


def _type(*arrays: Array) -> np.dtype[Any]:
    if any(array.dtype.kind not in "fc" for array in arrays):
        raise Declined
    return np.result_type(*arrays)


def _wide(*arrays: Array) -> np.dtype[Any]:
    return np.promote_types(_type(*arrays), np.float64)


def _name(dtype: np.dtype[Any], real: str, complex: str = "") -> str:
    return "d" + real if dtype.kind == "f" else "z" + (complex or real)


def solve(device: Device, a: Array, b: Array) -> Array:
    if b.ndim > 2 or b.shape[:1] != a.shape[:1]:
        raise Declined
    x = np.empty(b.shape, _type(a, b))
    device(_name(x.dtype, "gesv"), a=a, b=b, solution=x)
    return x


def inv(device: Device, a: Array) -> Array:
    # cond takes the norm of this before it rounds.
    inverse = np.empty(a.shape, _wide(a))
    device(_name(a.dtype, "gesv"), a=a, solution=inverse)
    return inverse


def slogdet(device: Device, a: Array) -> tuple[Any, Any]:
    diagonal = np.empty(len(a), _wide(a))
    pivots = np.empty(len(a), np.int64)
    device(_name(a.dtype, "getrf"), a=a, values=diagonal, pivots=pivots)
    swaps = int(np.count_nonzero(pivots != np.arange(1, len(a) + 1)))
    magnitudes = np.abs(diagonal)
    return (-1) ** swaps * np.prod(diagonal / magnitudes), np.log(magnitudes).sum()


def det(device: Device, a: Array) -> Any:
    sign, logarithm = slogdet(device, a)
    if abs(logarithm) < 700:
        return sign * np.exp(logarithm)
    # A small matrix with this determinant has NumPy overflow or underflow in its own words.
    root = np.exp(np.clip(logarithm, -800, 800) / 4)
    return sys.modules["numpy.linalg._umath_linalg"].det(np.diag([sign * root, root, root, root]))


def cholesky(device: Device, a: Array, *, uplo: str) -> Array:
    factor = np.zeros(a.shape, _type(a))
    device(_name(a.dtype, "potrf"), uplo, a=a, factor=factor)
    return factor


def eigh(device: Device, a: Array, *, uplo: str, vectors: bool) -> Array | tuple[Array, Array]:
    values = np.empty(len(a), np.finfo(_type(a)).dtype)
    left = np.empty(a.shape, _type(a)) if vectors else None
    device(_name(a.dtype, "syevd", "heevd"), uplo, a=a, values=values, left=left)
    return values if left is None else (values, left)


def eig(device: Device, a: Array, *, vectors: bool) -> Array | tuple[Array, Array]:
    values = np.empty(len(a), np.complex128)
    right = np.empty(a.shape, np.complex128) if vectors else None
    device(_name(_type(a), "geev"), a=a, values=values, right=right)
    return values if right is None else (values, right)


def svd(device: Device, a: Array, *, job: str) -> Array | tuple[Array, Array, Array]:
    (m, n), k = a.shape, min(a.shape)
    values = np.empty(k, np.finfo(_type(a)).dtype)
    if job == "N":
        device(_name(a.dtype, "gesdd"), a=a, values=values)
        return values
    left = np.empty((m, m if job == "A" else k), _type(a))
    right = np.empty((n if job == "A" else k, n), _type(a))
    device(_name(a.dtype, "gesdd"), a=a, values=values, left=left, right=right)
    return left, values, right


def lstsq(device: Device, a: Array, b: Array, rcond: object) -> tuple[Array, Array, Any, Array]:
    if b.ndim != 2 or not isinstance(rcond, (int, float, np.floating)):
        raise Declined
    dtype = _wide(a, b)
    solution = np.empty((max(a.shape), b.shape[1]), dtype)
    values = np.empty(min(a.shape))
    rank = np.empty(1, np.int64)
    name = _name(dtype, "gelsd")
    device(name, rcond=float(rcond), a=a, b=b, solution=solution, values=values, count=rank)
    n = a.shape[1]
    parts = (
        solution[n:].view(np.float64).reshape(len(solution) - n, b.shape[1], dtype.itemsize // 8)
    )
    residuals = np.einsum("ijk,ijk->j", parts, parts)
    return (
        solution if len(solution) == n else solution[:n].copy(),
        residuals,
        np.intc(rank[0]),
        values,
    )


def qr(device: Device, a: Array, mode: str) -> tuple[Array | None, Array]:
    """Q and R or, in raw mode, the reflectors and their scalars."""
    (m, n), k, dtype = a.shape, min(a.shape), _type(a)
    if mode == "raw":
        factor, tau = np.empty_like(a, dtype), np.empty(k, dtype)
        device(_name(dtype, "geqrf"), a=a, factor=factor, tau=tau)
        return factor.T, tau
    inner = m if mode == "complete" else k
    q = None if mode == "r" else np.empty((m, inner), dtype)
    r = np.empty((inner, n), dtype)
    device(_name(dtype, "geqrf"), a=a, left=q, triangle=r)
    return q, r
