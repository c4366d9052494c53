"""Runs a program's heavy linear algebra on the GPU."""

__all__ = ["enable"]
__version__ = "@PROJECT_VERSION@"


def enable() -> None:
    """Offloads this process's linear algebra from now on, as `outboard run` would have.

    Call it before or after importing NumPy and SciPy. Settings come from the OUTBOARD_* variables,
    which must be set first. Calling it again is harmless, and so is calling it under
    `outboard run`. Raises OSError if Outboard's libraries cannot be loaded.
    """
    from . import _activation

    _activation.enable()
