"""Outboard against cuBLASXt, CuPy and plain NumPy, from ordinary memory with transfers included."""

import argparse
import json
import math
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from harness import (
    HERE,
    mark,
    parse_parts,
    print_row,
    reporting,
    show_devices,
    table,
    under_outboard,
)

ROUTINES = ["gemm", "symm", "hemm", "syrk", "herk", "syr2k", "her2k", "trmm", "trsm"]


@dataclass
class Result:
    seconds: float
    note: str
    fingerprint: float


def square(name: str, order: int) -> str:
    return f"{name}:{order}x{order}x{order}"


def teraflops(case: str, result: Result) -> float:
    name, sizes = case.split(":")
    half = name.endswith("rk") or name[1:3] == "tr"
    operations = math.prod(map(int, sizes.split("x"))) * (1 if half else 2)
    return operations * (4 if name[0] in "cz" else 1) / result.seconds / 1e12


def measure(side: str, cases: Sequence[str], launcher: Sequence[str] = ()) -> list[Result]:
    command = [*launcher, sys.executable, str(HERE / "workloads.py"), side, *cases]
    results = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            results.append(Result(**json.loads(line)))
            if sys.stderr.isatty():
                print(f"{side}: {len(results)} of {len(cases)}", end="\033[K\r", file=sys.stderr)
    if process.returncode != 0:
        sys.exit(f"the {side} side failed")
    return results


def measure_outboard(side: str, cases: Sequence[str], *options: str) -> list[Result]:
    """The cost model decides, as it does for users, and the report must show that it offloaded."""
    # One large call first repays the start, as in a program that has been running for a while.
    cases = [square("dgemm", 8192), *cases]
    with reporting(*options) as (launcher, report):
        results = measure(side, cases, launcher)
    if not report["routines"]:
        sys.exit("no call was intercepted")
    for name, row in report["routines"].items():
        if row["kept_on_host"]:
            sys.exit(f"{name} was kept on the host: {row['kept_on_host']}")
    return results[1:]


def compare(
    cases: Sequence[str], ours: Sequence[Result], peer: str, theirs: Sequence[Result], target: float
) -> None:
    table(["Work", "Outboard, ms", "TFLOP/s", f"{peer}, ms", f"Ratio (target {target})", ""])
    for case, own, other in zip(cases, ours, theirs, strict=True):
        tolerance = 1e-5 if case[0] in "sc" else 1e-12
        if not math.isclose(own.fingerprint, other.fingerprint, rel_tol=tolerance):
            sys.exit(f"{case}: the results differ: {own.fingerprint} and {other.fingerprint}")
        ratio = other.seconds / own.seconds
        figures = own.seconds * 1e3, teraflops(case, own), other.seconds * 1e3
        verdict = mark(ratio, ratio >= target)
        print_row([case, *(f"{figure:.1f}" for figure in figures), verdict, other.note])


def against_cublasxt(cases: Sequence[str], target: float) -> None:
    compare(cases, measure_outboard("blas", cases), "cuBLASXt", measure("cublasxt", cases), target)


def dgemm() -> None:
    against_cublasxt([square("dgemm", order) for order in (4096, 8192, 16384)], 2)


def shapes() -> None:
    sizes = ["200000x512x512", "1024x1024x200000", "5000x5000x5000", "10007x7001x3001"]
    against_cublasxt([f"dgemm:{size}" for size in sizes], 1.5)


def routines() -> None:
    names = [p + name for p in "sdcz" for name in ROUTINES if p in "cz" or name[:2] != "he"]
    against_cublasxt([square(name, 8192) for name in names if name != "dgemm"], 1.5)


def capped() -> None:
    cases = [square("dgemm", 16384)]
    under_cap = measure_outboard("blas", cases, "--max-memory", "1G")
    compare(cases, under_cap, "Without the 1G cap", measure_outboard("blas", cases), 0.5)


def numpy() -> None:
    cases = [square("dgemm", 8192)]
    ours = measure_outboard("numpy", cases)
    compare(cases, ours, "CuPy with transfers", measure("cupy", cases), 2.5)
    compare(cases, ours, "Plain NumPy", measure("numpy", cases), 15)
    print("\nStraight after a threaded call on the host:")
    compare(cases, measure_outboard("mixed", cases), "Plain NumPy", measure("mixed", cases), 15)


def overhead() -> None:
    print(flush=True)
    subprocess.run([*under_outboard(), HERE.parent / "build" / "bench" / "overhead"], check=True)


def main() -> None:
    parts = {part.__name__: part for part in (dgemm, shapes, routines, capped, numpy, overhead)}
    chosen = parse_parts(argparse.ArgumentParser(description=__doc__), parts).part
    show_devices("--device", "cuda:0")
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
