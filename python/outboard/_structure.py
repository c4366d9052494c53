"""Questions about a square matrix that are answered on the host, without a copy of it."""

from __future__ import annotations

from itertools import combinations_with_replacement
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ._arrays import Array

TILE = 128  # a square of this order and its transpose fit in a core's cache


def _some_lines(a: Array) -> list[int]:
    return [0, len(a) // 2, len(a) - 1]


def is_surely_wide(a: Array) -> bool:
    """Whether a few rows and columns show that it is neither triangular nor tridiagonal."""
    return all(
        any(
            side[line + 2 :, line].any() or side[line, : max(line - 1, 0)].any()
            for line in _some_lines(a)
        )
        for side in (a, a.T)
    )


def may_be_symmetric(a: Array) -> bool:
    return all(np.array_equal(a[line], a[:, line]) for line in _some_lines(a))


def may_be_hermitian(a: Array) -> bool:
    return all(np.array_equal(a[line], a[:, line].conj()) for line in _some_lines(a))


def is_hermitian(a: Array) -> bool:
    tiles = [slice(first, first + TILE) for first in range(0, len(a), TILE)]
    return all(
        (a[rows, columns] == a[columns, rows].T.conj()).all()
        for rows, columns in combinations_with_replacement(tiles, 2)
    )


def norm_ratio(a: Array) -> float:
    """The infinity norm over the 1-norm, or NaN if they overflow."""
    rows = a.T if a.flags.f_contiguous else a
    across, down = np.empty(len(a)), np.zeros(len(a))
    with np.errstate(all="ignore"):
        for first in range(0, len(a), 8):
            band = np.abs(rows[first : first + 8])
            across[first : first + 8] = band.sum(1)
            down += band.sum(0)
        return float(across.max() / down.max() if rows is a else down.max() / across.max())
