"""Takes scipy.linalg's arrays before SciPy copies them.

SciPy's public functions stay as they are, with their checks, errors and warnings. What changes is
the helpers that their modules call.
"""

from __future__ import annotations

import ctypes
import inspect
import sys
from functools import cache, partial
from typing import Any

from . import _finite, _scipy_batched, _scipy_f2py
from ._arrays import Device, attempt
from ._patching import Routine, changed, is_among
from ._routines import Lapack
from ._threshold import SCIPY_ORDER, is_large, smallest_order

TESTED = {(1, minor) for minor in range(15, 19)}

_signature = cache(inspect.signature)


def _offer(ours: Routine, lapack: Lapack, original: Routine, /, *given: Any, **named: Any) -> Any:
    """An argument that `ours` does not know leaves the call to `original`."""
    try:
        _signature(ours).bind(lapack, *given, **named)
    except TypeError:
        pass
    else:
        return attempt(partial(ours, lapack, *given, **named), partial(original, *given, **named))
    return original(*given, **named)


def _in_front_of_loop(original: Routine, ours: Routine, lapack: Lapack, order: int) -> Routine:
    smallest = order * order

    def loop(*arguments: Any) -> Any:
        if arguments[0].size < smallest or not is_large(arguments[0], order):
            return original(*arguments)
        return _offer(ours, lapack, original, *arguments)

    return loop


class _Wrapper(partial[Any]):
    """`_offer` for one of SciPy's LAPACK wrappers, with that one's attributes."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self.args[2], name)


def _in_front_of_lookup(
    original: Routine, wrappers: dict[str, Routine], lapack: Lapack, order: int
) -> Routine:
    smallest = order * order
    width = inspect.signature(original, follow_wrapped=False).parameters["ilp64"].default

    def choose(name: str, function: Any) -> Any:
        usual = name in wrappers and function.int_dtype == "int32"
        return _Wrapper(_offer, wrappers[name], lapack, function) if usual else function

    # Small calls pass through too, and a fixed list of parameters is the quickest to pass on.
    def get_lapack_funcs(
        names: Any, arrays: Any = (), dtype: Any = None, ilp64: Any = width
    ) -> Any:
        found = original(names, arrays, dtype, ilp64)
        if not arrays or arrays[0].size < smallest or not is_large(arrays[0], order):
            return found
        return choose(names, found) if isinstance(names, str) else list(map(choose, names, found))

    return get_lapack_funcs


def _take_loops(module: dict[str, Any], lapack: Lapack, order: int) -> None:
    if loops := module.get("_batched_linalg"):
        changes = {
            loop.__name__: _in_front_of_loop(original, loop, lapack, order)
            for loop in _scipy_batched.LOOPS
            if (original := getattr(loops, loop.__name__, None))
        }
        module["_batched_linalg"] = changed(loops, **changes)
        if "_linalg_det" in module:
            module["_linalg_det"] = changes["_det"]


def _take_checks(module: dict[str, Any], passes: _finite.Test) -> None:
    if original := module.get("_asarray_validated"):
        module["_asarray_validated"] = _finite.in_front_of_validation(original, passes)
    if original := module.get("asarray_chkfinite"):
        module["asarray_chkfinite"] = _finite.in_front_of_conversion(original, passes)
    # det and qr name their check through NumPy.
    if (numpy := module.get("np")) and module.keys() & {"det", "qr"}:
        check = _finite.in_front_of_conversion(numpy.asarray_chkfinite, passes)
        module["np"] = changed(numpy, asarray_chkfinite=check)


def install(library: ctypes.CDLL) -> None:
    if not is_among(sys.modules["scipy.version"].version, TESTED):
        return
    linalg: Any = sys.modules["scipy.linalg"]
    if linalg._decomp.get_lapack_funcs is not linalg.lapack.get_lapack_funcs:
        return  # the layer is on already
    device = Device(library, linalg.lapack._flapack.__file__, "PyInit__flapack")
    by_rows, by_columns = (Lapack(device, widens=False, order=each) for each in ("C", "F"))
    order = smallest_order(SCIPY_ORDER)
    passes = _finite.quick_test(linalg.blas)
    for name, wrappers in _scipy_f2py.WRAPPERS.items():
        module = vars(sys.modules[f"scipy.linalg.{name}"])
        _take_checks(module, passes)
        _take_loops(module, by_rows, order)
        if lookup := module.get("get_lapack_funcs"):
            module["get_lapack_funcs"] = _in_front_of_lookup(lookup, wrappers, by_columns, order)
