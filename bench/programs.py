"""Whole programs, start-up included: plain, under Outboard, and as --what-if estimates them."""

import argparse
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import inputs
from harness import (
    Report,
    check_fingerprints,
    complain,
    exit_on_problems,
    mark,
    parse_arguments,
    print_row,
    reporting,
    run_parts,
    show_devices,
    table,
    under_outboard,
)
from processes import Run, run_hpl, run_script

COLUMNS = ("outboard", "plain", "what-if")
REHEARSAL_ORDER = 256
Runner = Callable[[Sequence[str]], Run]


@dataclass
class Program:
    order: int
    make_inputs: Callable[[int], inputs.Inputs] | None  # None for HPL, which makes its own
    routines: str  # the report must show that one of these was offloaded
    target: float = 0


PROGRAMS = {
    "pca": Program(5000, inputs.samples, "dgesdd", 5),
    "kernel_ridge": Program(28000, inputs.gaussian_kernel, "dposv dpotrf", 5),
    "solve": Program(24000, inputs.linear_system, "dgesv dgetrf", 5),
    "eigh": Program(9000, inputs.gaussian_kernel, "dsyevr dsyevd", 5),
    "gaussian_process": Program(3000, inputs.regression, "dpotrs"),
    "pytorch": Program(8192, inputs.linear_system, "dgemm"),
    "hpl": Program(16384, None, "dgemm"),
}


def prepare(name: str, order: int, folder: Path, hpcc: str) -> Runner:
    make_inputs = PROGRAMS[name].make_inputs
    if make_inputs is None:
        return partial(run_hpl, os.path.abspath(shutil.which(hpcc) or hpcc), order, folder=folder)
    inputs.save(make_inputs(order), folder)
    return partial(run_script, name, folder=folder)


def where_calls_ran(name: str, report: Report) -> str:
    rows = report["routines"]
    if not any(rows.get(each, {}).get("offloaded") for each in PROGRAMS[name].routines.split()):
        kept = {routine: row["kept_on_host"] for routine, row in rows.items()}
        complain(f"{name}: no call of {PROGRAMS[name].routines} was offloaded; kept: {kept}")
    return ", ".join(
        f"{routine} {row['offloaded']}/{row['calls']} {row['seconds']:.2f} s"
        for routine, row in rows.items()
        if row["offloaded"] or row["seconds"] > 0.05
    )


def measure(name: str, run: Runner, arguments: argparse.Namespace) -> dict[str, str]:
    """The cells of a row. Those of a column that fails are left out, and the others kept."""
    options = {
        "outboard": ["--device", arguments.device, "--offload", arguments.offload],
        "what-if": ["--what-if", arguments.profile],
    }
    runs: dict[str, Run] = {}
    cells: dict[str, str] = {}
    for column in (column for column in COLUMNS if column in arguments.columns):
        try:
            with reporting(*options.get(column, ())) as (launcher, report):
                runs[column] = result = run(launcher if column in options else [])
            cells[column] = f"{result.seconds:.2f}"
            if column == "outboard":
                cells["calls"] = where_calls_ran(name, report)
            if result.whole_seconds != result.seconds:
                cells[column] += f" of {result.whole_seconds:.2f}"
            if column == "what-if":
                # The estimate is for the whole process, of which HPL is only a part.
                estimate = report["what_if"]["estimated_seconds"]
                cells[column] = f"{estimate:.2f} of {report['what_if']['measured_seconds']:.2f}"
                if "outboard" in runs:
                    error = estimate / runs["outboard"].whole_seconds
                    cells["error"] = mark(error, 1 / 1.5 <= error <= 1.5)
        except Exception as failure:
            complain(f"{name}, {column}: {failure!r}")
    if runs:
        (_, first), *others = runs.items()
        cells["result"] = f"{first.fingerprints[0]:.9g}"
        for column, other in others:
            check_fingerprints(name, first.fingerprints, column, other.fingerprints)
    if "outboard" in runs and "plain" in runs:
        ratio = runs["plain"].seconds / runs["outboard"].seconds
        cells["ratio"] = mark(ratio, ratio >= PROGRAMS[name].target)
    return cells


HEADER = {
    "plain": "Plain, s",
    "outboard": "Outboard, s",
    "ratio": "Ratio (target 5 for the first four)",
    "what-if": "Estimate, of the time it saw, s",
    "error": "Estimate over measured (target within 1.5)",
    "calls": "Offloaded calls, and time in all calls",
    "result": "Result",
}


def benchmark(name: str, arguments: argparse.Namespace) -> None:
    order = max(4, PROGRAMS[name].order // arguments.divide // 4 * 4)
    with tempfile.TemporaryDirectory() as folder:
        # A small run reads the libraries from disk, so that the first column does not pay for it.
        forced = under_outboard("--device", arguments.device, "--offload", "always")
        rehearsal = prepare(name, REHEARSAL_ORDER, Path(folder), arguments.hpcc)
        rehearsal(forced if "outboard" in arguments.columns else [])
        cells = measure(name, prepare(name, order, Path(folder), arguments.hpcc), arguments)
    print_row([f"{name}, {order}", *(cells.get(key, "") for key in HEADER)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Inputs take 7 GB in $TMPDIR.")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--offload", default="auto", help="`always` suits the emulated device")
    parser.add_argument("--profile", default="h100", help="for --what-if")
    parser.add_argument("--hpcc", default="hpcc", metavar="PATH", help="of HPC Challenge 1.5")
    parser.add_argument(
        "--columns",
        type=lambda text: text.split(","),
        default=COLUMNS,
        help=f"any of {','.join(COLUMNS)} (default: all)",
    )
    arguments = parse_arguments(parser, PROGRAMS)
    if unknown := set(arguments.columns) - set(COLUMNS):
        parser.error(f"unknown column: {', '.join(unknown)}")
    if "outboard" in arguments.columns:
        show_devices("--device", arguments.device)
    table(["Program, order", *HEADER.values()])
    run_parts(arguments.part, partial(benchmark, arguments=arguments))
    exit_on_problems()


if __name__ == "__main__":
    main()
