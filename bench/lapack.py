"""Outboard's LAPACK against CuPy, cuSOLVER and plain NumPy, with host arrays in and out."""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from lapack_workloads import RUNS
from level3 import HERE, LAUNCHER

# Each call: the routine that the report must show, its order, and an order that is no power of two.
CALLS = {
    "matmul": ("dgemm", 8192, 5003),
    "solve": ("dgesv", 8192, 6007),
    "cholesky": ("dpotrf", 8192, 5003),
    "inv": ("dgesv", 8192, 5000),
    "qr": ("dgeqrf", 4096, 3001),
    "eigh": ("dsyevd", 4096, 2500),
    "svd": ("dgesdd", 4096, 2203),
    "eig": ("dgeev", 2048, 1300),
}
ROUTINES = ["dgetrf", "dpotrf_lower", "dpotrf_upper", "dgeqrf"]
MEBIBYTE = 2**20
Cases = tuple[str, ...]

problems: list[str] = []


@dataclass
class Result:
    """What a side failed to measure is NaN, so that the other figures are still shown."""

    case: str
    seconds: float = math.nan
    fingerprints: list[float] = field(default_factory=list)
    transfers: float = math.nan  # the part of `seconds` spent on the link
    fixed: float = math.nan  # resident bytes before the call, less its operands
    growth: float = math.nan  # the peak of resident bytes during the call, above those before it


def complain(problem: str) -> None:
    print(f"PROBLEM: {problem}", file=sys.stderr, flush=True)
    problems.append(problem)


def measure(side: str, cases: Cases, launcher: Sequence[str] = ()) -> list[Result]:
    command = [*launcher, sys.executable, str(HERE / "lapack_workloads.py"), side, *cases]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    results = [Result(**json.loads(line)) for line in lines if line.startswith("{")]
    by_case = {result.case: result for result in results}
    if missing := [case for case in cases if case not in by_case]:
        complain(f"the side '{side}' failed on {', '.join(missing)}")
    return [by_case.get(case, Result(case)) for case in cases]


@cache
def measure_plain(cases: Cases) -> list[Result]:
    return measure("once", cases)


@cache
def measure_outboard(cases: Cases, divisor: int) -> list[Result]:
    """The cost model decides, as it does for users, and the report must show that it offloaded."""
    # One large call first repays the start, as in a program that has been running for a while.
    first = f"matmul:{8192 // divisor}"
    everything = cases if cases[0] == first else (first, *cases)
    with tempfile.NamedTemporaryFile("r") as file:
        launcher = [str(LAUNCHER), "run", "--report-json", file.name, "--"]
        results = measure("repeated", everything, launcher)
        report = {row["name"]: row for row in json.loads(file.read() or "{}").get("routines", [])}
    names = (case.split(":")[0] for case in everything)
    expected = Counter(CALLS[name][0] if name in CALLS else name[:6] for name in names)
    for routine, count in expected.items():
        row, calls = report.get(routine, {}), count * (RUNS + 1)
        if (offloaded := row.get("offloaded", 0)) < calls:
            kept = row.get("kept_on_host", {})
            complain(f"{routine}: {offloaded} of {calls} calls were offloaded; kept: {kept}")
    return results[-len(cases) :]


def check_agreement(ours: Result, peer: str, theirs: Result) -> None:
    pairs = zip(ours.fingerprints, theirs.fingerprints, strict=False)
    # Inverses and eigenvectors of random matrices lose several digits to their conditioning.
    if not all(math.isclose(own, other, rel_tol=1e-7) for own, other in pairs):
        complain(f"{ours.case}: {ours.fingerprints} differs from {peer}'s {theirs.fingerprints}")


def mark(figure: float, met: bool, digits: int = 2) -> str:
    return f"{figure:.{digits}f}{'' if met else ' MISSED'}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def milliseconds(*seconds: float) -> list[str]:
    return [f"{each * 1e3:.1f}" for each in seconds]


def numpy_cases(divisor: int, powers_of_two: bool) -> Cases:
    return tuple(
        f"{name}:{(order if powers_of_two else odd_order) // divisor}"
        for name, (_, order, odd_order) in CALLS.items()
    )


def against_cupy_and_numpy(cases: Cases, divisor: int) -> None:
    sides = measure_outboard(cases, divisor), measure("cupy", cases), measure_plain(cases)
    rows, over_cupy, over_plain = [], [], []
    for ours, cupy, plain in zip(*sides, strict=True):
        check_agreement(ours, "CuPy", cupy)
        check_agreement(ours, "NumPy", plain)
        over_cupy.append(cupy.seconds / ours.seconds)
        over_plain.append(plain.seconds / ours.seconds)
        times = milliseconds(ours.seconds, cupy.seconds, plain.seconds)
        ratios = mark(over_cupy[-1], over_cupy[-1] >= 1), f"{over_plain[-1]:.1f}"
        rows.append([ours.case, *times, *ratios])
    cupy_mean, plain_mean = (math.prod(each) ** (1 / len(each)) for each in (over_cupy, over_plain))
    means = mark(cupy_mean, cupy_mean >= 2), mark(plain_mean, plain_mean >= 20, 1)
    rows.append(["Geometric mean (targets 2 and 20)", "", "", "", *means])
    header = ["Call", "Outboard, ms", "CuPy with transfers, ms", "Plain NumPy, ms"]
    table([*header, "Ratio to CuPy (target 1)", "Ratio to NumPy"], rows)


def numpy(divisor: int) -> None:
    against_cupy_and_numpy(numpy_cases(divisor, powers_of_two=True), divisor)


def odd(divisor: int) -> None:
    against_cupy_and_numpy(numpy_cases(divisor, powers_of_two=False), divisor)


def routines(divisor: int) -> None:
    cases = tuple(f"{name}:{8192 // divisor}" for name in ROUTINES)
    sides = measure_outboard(cases, divisor), measure("cusolver", cases)
    rows = []
    for ours, peer in zip(*sides, strict=True):
        check_agreement(ours, "cuSOLVER", peer)
        ratio = ours.seconds / peer.seconds
        times = milliseconds(ours.seconds, peer.seconds - peer.transfers, peer.transfers)
        rows.append([ours.case, *times, mark(ratio, ratio <= 1.3)])
    header = ["Routine", "Outboard, ms", "cuSOLVER, resident, ms", "Pinned transfers, ms"]
    table([*header, "Outboard over their sum (target at most 1.3)"], rows)


def small(_divisor: int) -> None:
    """The sides take turns, and each turn gives a ratio, so that a drift in speed cancels."""
    cases = ("solve:3",)
    launcher = [str(LAUNCHER), "run", "--"]
    turns = [(measure("small", cases, launcher)[0], measure("small", cases)[0]) for _ in range(9)]
    check_agreement(turns[0][0], "NumPy", turns[0][1])
    ratio = statistics.median(ours.seconds / plain.seconds for ours, plain in turns)
    times = (statistics.median(each.seconds for each in side) for side in zip(*turns, strict=True))
    table(
        ["Call", "Outboard, us", "Plain NumPy, us", "Outboard over NumPy (target at most 1.1)"],
        [[*cases, *(f"{each * 1e6:.2f}" for each in times), mark(ratio, ratio <= 1.1, 3)]],
    )


def memory(divisor: int) -> None:
    cases = numpy_cases(divisor, powers_of_two=True)
    rows = []
    for ours, plain in zip(measure_outboard(cases, divisor), measure_plain(cases), strict=True):
        sizes = (f"{each / MEBIBYTE:.0f}" for each in (ours.fixed, plain.fixed, plain.growth))
        # Resident memory grows by huge pages of 2 MiB, at either end of an array.
        met = ours.growth <= plain.growth + 4 * MEBIBYTE
        rows.append([ours.case, *sizes, mark(ours.growth / MEBIBYTE, met, 0)])
    header = ["Call", "Fixed: Outboard, MiB", "Fixed: NumPy, MiB", "Growth: NumPy, MiB"]
    table([*header, "Growth: Outboard, MiB (target no more)"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (numpy, memory, routines, odd, small)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--divide", type=int, default=1, metavar="N", help="divide orders by N")
    arguments = parser.parse_args()
    chosen = arguments.part or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"unknown part: {', '.join(unknown)}")
    if arguments.divide < 1:
        parser.error("--divide must be at least 1")
    subprocess.run([LAUNCHER, "devices"], check=True)
    for name in chosen:
        start = time.perf_counter()
        try:
            parts[name](arguments.divide)
        except Exception:
            complain(f"the part '{name}' failed:\n{traceback.format_exc()}")
        print(f"({name} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)
    if problems:
        sys.exit("\nDo not rely on these figures:\n" + "\n".join(problems))


if __name__ == "__main__":
    main()
