"""Questions about a square matrix that are answered on the host, without a copy of it."""

from __future__ import annotations

from collections.abc import Iterator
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


def _mirrored_tiles(a: Array) -> Iterator[tuple[Array, Array, bool]]:
    """Each tile of the lower triangle, the one opposite, and whether they are the same."""
    for row in range(0, len(a), TILE):
        for column in range(0, row + 1, TILE):
            rows, columns = slice(row, row + TILE), slice(column, column + TILE)
            yield a[rows, columns], a[columns, rows], row == column


def is_hermitian(a: Array) -> bool:
    return all((lower == upper.T.conj()).all() for lower, upper, _ in _mirrored_tiles(a))


def mirror_lower_triangle(a: Array) -> None:
    for lower, upper, same in _mirrored_tiles(a):
        upper[...] = np.tril(lower) + np.tril(lower, -1).T.conj() if same else lower.T.conj()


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
