"""NumPy arrays on the library's page-locked memory. The constants mirror outboard/outboard.h."""

from __future__ import annotations

import ctypes
import functools
import os
from typing import TYPE_CHECKING, Any

import numpy

from ._tree import LIBRARY

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal, SupportsIndex

    from numpy.typing import DTypeLike, NDArray

_OUT_OF_MEMORY = 4
_PAGE_LOCKED = 1
_PINNED_KINDS = (_PAGE_LOCKED, 2, 4)


class _Location(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_int),
        ("device", ctypes.c_int),
        ("device_address", ctypes.c_void_p),
    )


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(LIBRARY, os.RTLD_NODELETE)
    library.outboard_allocate.argtypes = (ctypes.c_int, ctypes.c_size_t, ctypes.c_void_p)
    library.outboard_free.argtypes = (ctypes.c_void_p,)
    library.outboard_locate.argtypes = (ctypes.c_void_p, ctypes.c_void_p)
    library.outboard_error_message.restype = ctypes.c_char_p
    return library


def _check(status: int) -> None:
    if status != 0:
        message = _library().outboard_error_message().decode(errors="replace")
        raise (MemoryError if status == _OUT_OF_MEMORY else OSError)(message)


class _Memory:
    """The base of an array and of all its views, which keep it alive."""

    def __init__(self, size: int) -> None:
        # Held here, since the module's names may be gone when the interpreter's exit frees this.
        self._free = _library().outboard_free
        self._address = ctypes.c_void_p()
        _check(_library().outboard_allocate(_PAGE_LOCKED, size, ctypes.byref(self._address)))
        self.__array_interface__ = {
            "version": 3,
            "shape": (size,),
            "typestr": "|u1",
            "data": (self._address.value, False),
        }

    def __del__(self) -> None:
        if hasattr(self, "_address"):
            self._free(self._address)


def empty(
    shape: SupportsIndex | Sequence[SupportsIndex], dtype: DTypeLike, order: Literal["C", "F"]
) -> NDArray[Any]:
    # NumPy judges the arguments, on arrays that take no memory.
    sample = numpy.empty(0, dtype, order)
    if sample.dtype.hasobject:
        raise TypeError(f"page-locked memory cannot hold {sample.dtype}, which has references")
    # A dtype such as "3f4" adds axes of its own.
    lengths = numpy.empty(shape, numpy.dtype([])).shape + sample.shape[1:]
    one_element = bytes(sample.itemsize)
    size = numpy.ndarray(lengths, sample.dtype, one_element, strides=(0,) * len(lengths)).nbytes
    # An array without elements still needs an address.
    memory = numpy.asarray(_Memory(max(size, 1)))
    return numpy.ndarray(lengths, sample.dtype, memory, order=order)


def is_pinned(array: NDArray[Any]) -> bool:
    if not isinstance(array, numpy.ndarray):
        raise TypeError(f"is_pinned takes a NumPy array, not {type(array).__name__}")
    location = _Location()
    _check(_library().outboard_locate(array.ctypes.data, ctypes.byref(location)))
    return location.kind in _PINNED_KINDS
