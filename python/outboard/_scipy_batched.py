"""What SciPy's compiled loops over stacks of matrices compute for a single one.

Each function has the arguments and results of its namesake in scipy.linalg._batched_linalg. An
`overwrite` flag there means that SciPy works in place, so that it has no copy to be spared.
"""

from __future__ import annotations

import ctypes
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _routines, _structure
from ._arrays import Declined

if TYPE_CHECKING:
    from ._arrays import Array
    from ._routines import Lapack

    Problems = list[Any]

# SciPy's numbers for `assume_a`, and for the modes of `qr`.
DETECT, GENERAL, POSITIVE = -1, 0, 101
FULL, R_ONLY, RAW, ECONOMIC = 1, 11, 21, 31
# How far the device's estimate of a condition number may be from the host's.
ESTIMATE_MARGIN = 16


def _leave_warning_to_scipy(a: Array, condition: Array, routine: str) -> None:
    """Declines if SciPy might find the reciprocal condition number below its rounding error."""
    slack = condition[0] / (ESTIMATE_MARGIN * np.finfo(a.dtype).eps)
    if not slack >= 1:
        raise Declined
    # SciPy pairs the 1-norm of the inverse with A's infinity norm, which may be n times A's 1-norm.
    if routine != "posv" and slack < len(a) and not _structure.norm_ratio(a) <= slack:
        raise Declined


def _result_in(b: Array, x: Array) -> Array:
    """SciPy passes a read-only view of the column-major array that it may overwrite."""
    columns = np.asfortranarray(x)
    ctypes.memmove(b.ctypes.data, columns.ctypes.data, b.nbytes)
    return b


def _solve(
    lapack: Lapack,
    a: Array,
    b: Array,
    structure: int,
    lower: object,
    transposed: object,
    overwrite_a: object = False,
    overwrite_b: object = False,
) -> tuple[Array, Problems]:
    # LU serves a symmetric matrix too, in less time than the host takes to see that it is one.
    general = structure == GENERAL or (structure == DETECT and _structure.is_surely_wide(a))
    if overwrite_a or transposed or a.dtype != b.dtype or not (general or structure == POSITIVE):
        raise Declined
    routine, uplo = ("gesv", "\0") if general else ("posv", _routines.uplo_of(lower))
    condition = np.zeros(1)
    x = _routines.solve(lapack, a, b, routine, uplo, condition=condition)
    _leave_warning_to_scipy(a, condition, routine)
    return _result_in(b, x) if overwrite_b else x, []


def _inv(
    lapack: Lapack, a: Array, structure: int, overwrite_a: object, lower: object
) -> tuple[Array, Problems]:
    """SciPy's inverse of a symmetric or Hermitian matrix is exactly so, which LU's is not."""
    detected = structure == DETECT and _structure.is_surely_wide(a)
    if overwrite_a or not (detected or structure in (GENERAL, POSITIVE)):
        raise Declined
    positive = structure == POSITIVE or (detected and _structure.may_be_hermitian(a))
    if detected and not positive and _structure.may_be_symmetric(a):
        raise Declined
    routine, uplo = ("posv", _routines.uplo_of(lower)) if positive else ("getri", "\0")
    condition = np.zeros(1)
    inverse = _routines.inv(lapack, a, routine, uplo, condition=condition)
    _leave_warning_to_scipy(a, condition, routine)
    # Only now, so that a call which stays on the host has not read the matrix in vain.
    if positive and detected and not _structure.is_hermitian(a):
        raise Declined
    return inverse, []


def _det(lapack: Lapack, a: Array, overwrite_a: object) -> Array:
    if overwrite_a and a.flags.forc:
        raise Declined
    sign, diagonal = _routines.determinant_terms(lapack, a)
    # In order, in double precision, and silent on overflow, as SciPy's loop is.
    with np.errstate(all="ignore"):
        determinant = np.array(math.prod(diagonal.tolist(), start=sign)).astype(a.dtype)
    # Python and C++ differ on which parts of an overflowing complex product are NaN.
    if a.dtype.kind == "c" and not np.isfinite(determinant):
        raise Declined
    return determinant


def _cholesky(
    lapack: Lapack, a: Array, lower: object, overwrite_a: object, _clean: object
) -> tuple[Array, Problems]:
    if overwrite_a:
        raise Declined
    return _routines.cholesky(lapack, a, uplo=_routines.uplo_of(lower)), []


def _svd(
    lapack: Lapack, a: Array, driver: str, vectors: object, full: object, overwrite_a: object
) -> tuple[Any, ...]:
    if overwrite_a:
        raise Declined
    result = _routines.svd(lapack, a, job=_routines.svd_job(vectors, full), routine=driver)
    return (*result, []) if vectors else (result, [])


def _qr(
    lapack: Lapack, a: Array, overwrite_a: object, mode: int, pivoting: object
) -> tuple[Any, ...]:
    if overwrite_a or pivoting or mode not in (FULL, R_ONLY, RAW, ECONOMIC):
        raise Declined
    if mode == RAW:
        r = lapack.empty((min(a.shape), a.shape[1]), a.dtype)
        factor, tau = _routines.reflectors(lapack, a, "F", triangle=r)
        return factor, r, tau, None, []
    return *_routines.qr(lapack, a, full=mode != ECONOMIC, with_q=mode != R_ONLY), None, None, []


def _lstsq(
    lapack: Lapack,
    a: Array,
    b: Array,
    rcond: float,
    driver: str,
    overwrite_a: object,
    overwrite_b: object,
) -> tuple[Array, np.int64, Array, Problems]:
    if overwrite_a or driver != "gelsd" or a.dtype != b.dtype or not rcond >= 0:
        raise Declined
    x, rank, values = _routines.lstsq(lapack, a, b, rcond)
    return _result_in(b, x) if overwrite_b else x, np.int64(rank), values, []


LOOPS = (_solve, _inv, _det, _cholesky, _svd, _qr, _lstsq)
