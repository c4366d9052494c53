"""Connects a running Python to the interposer."""

from __future__ import annotations

import ctypes
import functools
import os
import sys

from ._startup import _outboard_hook
from ._tree import INTERPOSER


def install_layer() -> None:
    """Raises OSError unless the interposer in this process is the one built with these files."""
    if os.environ.get("OUTBOARD_OFFLOAD", "").strip().lower() == "never":
        return
    library = ctypes.CDLL(INTERPOSER, os.RTLD_NOLOAD)
    from ._linalg import install

    install(library)


@functools.cache
def _load_interposer() -> ctypes.CDLL | None:
    """None if the process has one already: two would each take the other for a BLAS."""
    if hasattr(ctypes.CDLL(None), "outboard_rebind"):
        return None
    # Global, so that modules which are loaded later bind to it.
    return ctypes.CDLL(INTERPOSER, os.RTLD_GLOBAL | os.RTLD_NODELETE)


def enable() -> None:
    library = _load_interposer()
    if library is not None:
        library.outboard_rebind()
    _outboard_hook.watch_imports()
    if "numpy.linalg" in sys.modules:
        __import__("numpy")  # waits for another thread that is still importing it
        _outboard_hook.start_layer()
