"""Gives NumPy the engine's pool of arrays, through its data-memory handler."""

from __future__ import annotations

import ctypes
import sys

from ._library import load

# Places in NumPy's table of C functions, since release 1.22.
_SET_HANDLER, _GET_HANDLER = 304, 305
# A capsule keeps the address of its name until the interpreter's very end.
_NAME = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(("strdup", ctypes.CDLL(None)))(
    b"mem_handler"
)

_unwrap = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_wrap = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


def install() -> None:
    """For the current context. A handler of the program's own stays."""
    core = sys.modules.get("numpy._core._multiarray_umath")
    if not hasattr(core, "get_handler_name"):
        core = sys.modules["numpy.core._multiarray_umath"]
    assert core is not None
    if core.get_handler_name() != "default_allocator":
        return
    table = ctypes.cast(_unwrap(core._ARRAY_API, None), ctypes.POINTER(ctypes.c_void_p))
    default = ctypes.PYFUNCTYPE(ctypes.py_object)(table[_GET_HANDLER])()
    make_handler = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(
        ("outboard_numpy_handler", load())
    )
    if ours := make_handler(_unwrap(default, _NAME)):
        set_handler = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)(table[_SET_HANDLER])
        set_handler(_wrap(ours, _NAME, None))
