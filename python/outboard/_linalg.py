"""Takes numpy.linalg's arrays before NumPy copies them.

NumPy's public functions stay the objects that they were, so that names imported earlier, and other
libraries' tables of them, keep working. What changes is the module of wrappers that they call.
"""

from __future__ import annotations

import ctypes
import sys
import types
from functools import partial
from typing import Any

from . import _numpy_wrappers, _routines
from ._arrays import Device, attempt
from ._patching import Routine, changed
from ._routines import Lapack
from ._threshold import NUMPY_ORDER, is_large, smallest_order

TESTED = {(2, minor) for minor in range(6)}

WRAPPERS: dict[str, Routine] = {
    "solve solve1": _routines.solve,
    "inv": _routines.inv,
    "det": _numpy_wrappers.det,
    "slogdet": _numpy_wrappers.slogdet,
    "cholesky_lo": partial(_routines.cholesky, uplo="L"),
    "cholesky_up": partial(_routines.cholesky, uplo="U"),
    "eigh_lo": partial(_routines.eigh, uplo="L", vectors=True),
    "eigh_up": partial(_routines.eigh, uplo="U", vectors=True),
    "eigvalsh_lo": partial(_routines.eigh, uplo="L", vectors=False),
    "eigvalsh_up": partial(_routines.eigh, uplo="U", vectors=False),
    "eig": partial(_routines.eig, vectors=True),
    "eigvals": partial(_routines.eig, vectors=False),
    # NumPy 2.0 has one wrapper for wide matrices and one for tall.
    "svd svd_m svd_n": partial(_routines.svd, job="N"),
    "svd_s svd_m_s svd_n_s": partial(_routines.svd, job="S"),
    "svd_f svd_m_f svd_n_f": partial(_routines.svd, job="A"),
    "lstsq lstsq_m lstsq_n": _numpy_wrappers.lstsq,
}


def _in_front_of(original: Routine, ours: Routine, order: int) -> Routine:
    """Small calls pass through too, and a fixed list of parameters is the quickest to pass on."""
    smallest = order * order

    def large(*arrays: Any, signature: str) -> Any:
        theirs = partial(original, *arrays, signature=signature)
        return attempt(partial(ours, *arrays), theirs) if is_large(arrays[0], order) else theirs()

    def one(a: Any, signature: str) -> Any:
        return (original if a.size < smallest else large)(a, signature=signature)

    def two(a: Any, b: Any, signature: str) -> Any:
        return (original if a.size < smallest else large)(a, b, signature=signature)

    def three(a: Any, b: Any, c: Any, signature: str) -> Any:
        return (original if a.size < smallest else large)(a, b, c, signature=signature)

    return (one, two, three)[original.nin - 1]  # type: ignore[attr-defined]


def _take_qr(linalg: Any, lapack: Lapack, order: int) -> None:
    """qr copies before and after its wrappers, so its own code is replaced."""
    function = linalg.qr.__wrapped__
    original = types.FunctionType(function.__code__, function.__globals__)
    array_type = sys.modules["numpy"].ndarray

    def on_device(a: Any, mode: str) -> Any:
        q, r = _numpy_wrappers.qr(lapack, a, mode)
        return r if mode == "r" else (q, r) if mode == "raw" else linalg.QRResult(q, r)

    def ours(a: Any, mode: Any) -> Any:
        usual = type(a) is array_type and is_large(a, order) and type(mode) is str
        if usual and mode in ("reduced", "complete", "r", "raw"):
            return attempt(partial(on_device, a, mode), partial(original, a, mode))
        return original(a, mode)

    linalg._outboard_qr = ours
    function.__code__ = qr.__code__


def qr(a: Any, mode: Any) -> Any:
    return globals()["_outboard_qr"](a, mode)  # runs among NumPy's globals


def install(library: ctypes.CDLL) -> None:
    version = sys.modules["numpy.version"].short_version.split(".")
    if (int(version[0]), int(version[1])) not in TESTED:
        return
    linalg: Any = sys.modules["numpy.linalg._linalg"]
    wrappers = linalg._umath_linalg
    if wrappers is not sys.modules["numpy.linalg._umath_linalg"]:
        return
    device = Device(library, str(wrappers.__file__), "PyInit__umath_linalg")
    lapack, order = Lapack(device, widens=True, order="C"), smallest_order(NUMPY_ORDER)

    ours = {
        name: _in_front_of(getattr(wrappers, name), partial(routine, lapack), order)
        for names, routine in WRAPPERS.items()
        for name in vars(wrappers).keys() & names.split()
    }
    linalg._umath_linalg = changed(wrappers, **ours)
    _take_qr(linalg, lapack, order)
