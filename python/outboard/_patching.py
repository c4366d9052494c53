"""What the layers need to put their functions in front of a library's."""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from types import ModuleType
from typing import Any

Routine = Callable[..., Any]


def is_among(version: str, releases: Container[tuple[int, int]]) -> bool:
    """A development version is among none."""
    release = re.fullmatch(r"(\d+)\.(\d+)\.\d+", version)
    return release is not None and (int(release[1]), int(release[2])) in releases


def changed(module: ModuleType, **changes: Routine) -> Any:
    """A copy, since the module itself has other users."""
    ours = ModuleType(module.__name__)
    vars(ours).update(vars(module), **changes)
    return ours
