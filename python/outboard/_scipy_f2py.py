"""What the wrappers of scipy.linalg.lapack compute, as far as scipy.linalg's functions use them.

Each function has the arguments and results of its namesake there. Options that are missing here
leave the call to SciPy.
"""

from __future__ import annotations

import sys
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _routines
from ._arrays import Declined
from ._threshold import SCIPY_ORDER, smallest_order

if TYPE_CHECKING:
    from ._arrays import Array
    from ._routines import Lapack

SUCCESS = 0  # LAPACK's `info`
# In elements. A solve may do little but copy, so it repays being offered later than the others.
LEAST_COPY = 4 * smallest_order(SCIPY_ORDER) ** 2


def _flag(value: Any) -> bool:
    """SciPy's wrappers read anything but a plain 0 or 1 in a way of their own."""
    plain = isinstance(value, (int, np.generic, np.ndarray)) and np.ndim(value) == 0
    if not (plain and value in (0, 1)):
        raise Declined
    return bool(value)


def _unless_in_place(array: Array, overwrite: object) -> None:
    """SciPy then has no copy to be spared."""
    if _flag(overwrite) and array.flags.f_contiguous:
        raise Declined


def getrf(lapack: Lapack, a: Array, overwrite_a: object = False) -> tuple[Array, Array, int]:
    _unless_in_place(a, overwrite_a)
    factor = lapack.empty(a.shape, lapack.working_type(a))
    return factor, _routines.lu(lapack, a, factor=factor).astype(np.int32), SUCCESS


def potrf(
    lapack: Lapack, a: Array, *, lower: object, overwrite_a: object, clean: object
) -> tuple[Array, int]:
    """Without `clean`, SciPy promises nothing of the other triangle."""
    _unless_in_place(a, overwrite_a)
    return _routines.cholesky(lapack, a, uplo=_routines.uplo_of(_flag(lower))), SUCCESS


def potrs(
    lapack: Lapack, c: Array, b: Array, *, lower: object, overwrite_b: object
) -> tuple[Array, int]:
    """Only if SciPy would copy much, which it does not for a column-major factor and a vector."""
    dtype = lapack.working_type(c, b)
    in_place = _flag(overwrite_b) and b.flags.f_contiguous and b.dtype == dtype
    copied = c.size * (not c.flags.f_contiguous or c.dtype != dtype) + b.size * (not in_place)
    if copied < max(c.size / 8, LEAST_COPY) or (in_place and not b.flags.writeable):
        raise Declined
    x = _routines.solve(lapack, c, b, "potrs", _routines.uplo_of(_flag(lower)))
    if in_place:
        np.copyto(b, x)
    return b if in_place else x, SUCCESS


def _eigen(
    lapack: Lapack, a: Array, b: Array | None, **options: Any
) -> tuple[Array, Array | None, int]:
    """eigh reads the first two results and the last, unless it has asked for a subset."""
    result = _routines.eigh(lapack, a, b, **options)
    return (*result, SUCCESS) if isinstance(result, tuple) else (result, None, SUCCESS)


def syev(
    lapack: Lapack,
    a: Array,
    *,
    routine: str,
    lower: object,
    compute_v: object,
    overwrite_a: object,
    lwork: int,
    liwork: int = 0,
    lrwork: int = 0,
) -> tuple[Array, Array | None, int]:
    _unless_in_place(a, overwrite_a)
    uplo = _routines.uplo_of(_flag(lower))
    return _eigen(lapack, a, None, uplo=uplo, vectors=_flag(compute_v), routine=routine)


def sygvd(
    lapack: Lapack,
    a: Array,
    b: Array,
    *,
    itype: int,
    jobz: str,
    uplo: str,
    overwrite_a: object,
    overwrite_b: object,
) -> tuple[Array, Array | None, int]:
    if itype != 1:
        raise Declined
    _unless_in_place(a, overwrite_a)
    _unless_in_place(b, overwrite_b)
    return _eigen(lapack, a, b, uplo=uplo, vectors=jobz == "V", routine="sygvd")


def gesvd(
    lapack: Lapack,
    a: Array,
    *,
    routine: str,
    compute_uv: object,
    full_matrices: object,
    lwork: int,
    overwrite_a: object,
) -> tuple[Any, ...]:
    _unless_in_place(a, overwrite_a)
    job = _routines.svd_job(_flag(compute_uv), _flag(full_matrices))
    result = _routines.svd(lapack, a, job=job, routine=routine)
    return (*result, SUCCESS) if compute_uv else (None, result, None, SUCCESS)


def gelsd(lapack: Lapack, a: Array, b: Array, *more: object) -> tuple[Array, Array, int, int]:
    *_workspaces, rcond, overwrite_a, overwrite_b = more
    _unless_in_place(a, overwrite_a)
    _unless_in_place(b, overwrite_b)
    x, rank, values = _routines.lstsq(lapack, a, b[: len(a)], rcond)
    return x, values, rank, SUCCESS


def geqrf(lapack: Lapack, a: Array, *, lwork: int, overwrite_a: object) -> tuple[Any, ...]:
    _unless_in_place(a, overwrite_a)
    if lwork == -1:
        # SciPy's wrapper would copy the matrix just to ask for the workspace.
        query = sys.modules["scipy.linalg"].get_lapack_funcs("geqrf_lwork", (a,))
        size, info = query(*a.shape)
        return None, None, np.array([size]), info
    if lwork < a.shape[1]:
        raise Declined
    return *_routines.reflectors(lapack, a, "F"), None, SUCCESS


# For each module of scipy.linalg, by the names that it asks for.
WRAPPERS: dict[str, dict[str, Any]] = {
    "_basic": {"gelsd": gelsd},
    "_decomp": {
        **{
            kind + driver: partial(syev, routine="sy" + driver)
            for kind in ("sy", "he")
            for driver in ("ev", "evd", "evr")
        },
        "sygvd": sygvd,
        "hegvd": sygvd,
    },
    "_decomp_cholesky": {"potrf": potrf, "potrs": potrs},
    "_decomp_lu": {"getrf": getrf},
    "_decomp_qr": {"geqrf": geqrf},
    "_decomp_svd": {name: partial(gesvd, routine=name) for name in ("gesdd", "gesvd")},
}
