"""What NumPy's LAPACK wrappers compute, where that is more than the routine's own results."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _routines
from ._arrays import Declined

if TYPE_CHECKING:
    from ._arrays import Array
    from ._routines import Lapack


def slogdet(lapack: Lapack, a: Array) -> tuple[Any, Any]:
    sign, diagonal = _routines.determinant_terms(lapack, a)
    magnitudes = np.abs(diagonal)
    return sign * np.prod(diagonal / magnitudes), np.log(magnitudes).sum()


def det(lapack: Lapack, a: Array) -> Any:
    sign, logarithm = slogdet(lapack, a)
    if abs(logarithm) < 700:
        return sign * np.exp(logarithm)
    # A small matrix with this determinant has NumPy overflow or underflow in its own words.
    root = np.exp(np.clip(logarithm, -800, 800) / 4)
    return sys.modules["numpy.linalg._umath_linalg"].det(np.diag([sign * root, root, root, root]))


def lstsq(lapack: Lapack, a: Array, b: Array, rcond: object) -> tuple[Array, Array, Any, Array]:
    if b.ndim != 2:
        raise Declined
    solution, rank, values = _routines.lstsq(lapack, a, b, rcond)
    n = a.shape[1]
    shape = len(solution) - n, b.shape[1], solution.itemsize // 8
    parts = solution[n:].view(np.float64).reshape(shape)
    residuals = np.einsum("ijk,ijk->j", parts, parts)
    return solution if len(solution) == n else solution[:n].copy(), residuals, np.intc(rank), values


def qr(lapack: Lapack, a: Array, mode: str) -> tuple[Array | None, Array]:
    """Q and R or, in raw mode, the reflectors and their scalars."""
    if mode == "raw":
        factor, tau = _routines.reflectors(lapack, a, "K")
        return factor.T, tau
    return _routines.qr(lapack, a, full=mode == "complete", with_q=mode != "r")
