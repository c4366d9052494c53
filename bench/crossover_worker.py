"""What crossover.py times, in a process that knows nothing of Outboard.

Reads requests, a JSON list on each line: the name of a method of Bench, and its arguments. Answers
each with a line of JSON.
"""

import itertools
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from harness import Array
from lapack_workloads import fingerprints
from scipy.linalg import blas, lapack

THREADED_ORDER = 120  # of a product that the host's BLAS shares out, and Outboard leaves to it
ASPECT = 16  # a skinny problem's long side over its short one
# A call, and each operand that it overwrites with the contents that it must start from.
Problem = tuple[Callable[[], Any], list[tuple[Array, Array]]]


class Bench:
    def __init__(self, largest: int) -> None:
        self.numbers = np.random.default_rng(1).random(largest * largest + 1) - 0.5
        self.own_core: int | None = None

    def pin_threads(self) -> None:
        """Gives each thread of a BLAS a core. They are the only others before the first call."""
        self.own_core, *cores = sorted(os.sched_getaffinity(0))
        threads = sorted(set(map(int, os.listdir("/proc/self/task"))) - {os.getpid()})
        for thread, core in zip(threads, itertools.cycle(cores)):
            os.sched_setaffinity(thread, {core})

    def return_to_own_core(self) -> None:
        """This thread cannot stay pinned, since those that it starts would share its one core."""
        if self.own_core is not None:
            cores = os.sched_getaffinity(0)
            os.sched_setaffinity(0, {self.own_core})
            os.sched_setaffinity(0, cores)

    def matrix(self, rows: int, columns: int, start: int = 0) -> Array:
        return self.numbers[start : start + rows * columns].reshape((rows, columns), order="F")

    def dominant(self, order: int) -> Array:
        """Either triangle is well conditioned, and stands for a positive definite matrix."""
        matrix = self.matrix(order, order).copy(order="F")
        np.fill_diagonal(matrix, order)
        return matrix

    def problem(self, routine: str, n: int, skinny: bool) -> Problem:
        """With these options SciPy hands each array straight to the Fortran routine."""
        k = max(1, n // ASPECT) if skinny else n
        overwritten: list[tuple[Array, Array]] = []

        def scratch(original: Array) -> Array:
            overwritten.append((original.copy(order="F"), original))
            return overwritten[-1][0]

        if routine == "gemm":
            a, b, c = self.matrix(n, n), self.matrix(n, k, 1), np.ones((n, k), order="F")
            call = partial(blas.dgemm, 1, a, b, 0, c, overwrite_c=True)
        elif routine == "syrk":
            a, c = self.matrix(n, k), np.ones((k, k), order="F")
            call = partial(blas.dsyrk, 1, a, 0, c, trans=True, overwrite_c=True)
        elif routine == "trsm":
            a, b = self.dominant(n), scratch(self.matrix(n, k))
            call = partial(blas.dtrsm, 1, a, b, overwrite_b=True)
        elif routine == "gesv":
            a, b = scratch(self.matrix(k, k)), scratch(self.matrix(k, n if skinny else 1, 1))
            call = partial(lapack.dgesv, a, b, overwrite_a=True, overwrite_b=True)
        elif routine == "potrf":
            a = scratch(self.dominant(n))
            call = partial(lapack.dpotrf, a, lower=True, clean=False, overwrite_a=True)
        elif routine == "syevd":
            call = partial(lapack.dsyevd, scratch(self.matrix(n, n)), overwrite_a=True)
        else:
            a, work = scratch(self.matrix(n, k)), int(lapack.dgesdd_lwork(n, k, 1, 0)[0])
            call = partial(lapack.dgesdd, a, full_matrices=False, lwork=work, overwrite_a=True)
        return call, overwritten

    def prepare(self, routine: str, order: int, skinny: bool) -> None:
        self.call, self.overwritten = self.problem(routine, order, skinny)
        self.result: Any = None

    def once(self) -> float:
        if self.result is not None:
            self.result = None
            for operand, original in self.overwritten:
                np.copyto(operand, original)
        start = time.perf_counter()
        self.result = self.call()
        return time.perf_counter() - start

    def wake_host(self) -> None:
        small = self.matrix(THREADED_ORDER, THREADED_ORDER)
        blas.dgemm(1, small, small)

    def each_time(self, most_calls: int, seconds: float, mixed: bool = False) -> list[float]:
        """In a mixed loop, each call follows a threaded one on the host."""
        end = time.perf_counter() + seconds
        times: list[float] = []
        while not times or (len(times) < most_calls and time.perf_counter() < end):
            if mixed:
                self.wake_host()
            times.append(self.once())
        return times

    def repeat(self, most_calls: int, seconds: float, mixed: bool = False) -> float:
        """The mean time of a call, which includes any trials of the losing side."""
        return statistics.fmean(self.each_time(most_calls, seconds, mixed))

    def fingerprints(self) -> list[float]:
        results = self.result if isinstance(self.result, tuple) else [self.result]
        # Pivots may differ, and `info` is a number.
        return fingerprints([np.atleast_1d(each) for each in results if not is_pivots(each)])


def is_pivots(result: object) -> bool:
    return isinstance(result, np.ndarray) and result.dtype.kind == "i"


if __name__ == "__main__":
    bench = Bench(int(sys.argv[1]))
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        bench.return_to_own_core()
        print(json.dumps(getattr(bench, method)(*arguments)), flush=True)
