#!/usr/bin/env python3
"""Sparse products against cuSPARSE's, and SciPy's cg with and without Outboard.

`generate` makes the matrices' patterns, and needs no GPU. The other parts do that for any that are
missing. All values are random, also for a file. An enlarged file is copies of its pattern along
the diagonal, so its rows repeat and its columns stay as near as they were.
"""

import argparse
import json
import math
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import sparse_patterns
import sparse_worker
from harness import (
    HERE,
    LAUNCHER,
    complain,
    exit_on_problems,
    mark,
    parse_parts,
    print_row,
    run_parts,
    table,
)
from sparse_patterns import GENERATORS, Source
from sparse_worker import Figure

CONTENDERS = ("preprocessed", "sliced", "unprocessed", "ours", "legacy")
OUR_CONTENDERS = ("ours", "legacy")
MOST_FAULTS = 4  # after which a contender is left out, since each costs a new process
SPAWN = multiprocessing.get_context("spawn")

Row = dict[str, Figure]


def generate(sources: Sequence[Source]) -> list[Source]:
    """Returns those that are now there."""
    missing = [source for source in sources if not source.is_ready()]
    if missing:
        with ProcessPoolExecutor(min(len(missing), sparse_patterns.CORES), SPAWN) as pool:
            for source, job in [(each, pool.submit(each.prepare)) for each in missing]:
                if error := job.exception():
                    complain(f"{source.name} could not be made: {error!r}")
    return [source for source in sources if source.is_ready()]


class Worker:
    """The process that measures. A new one takes over when it dies or loses the device."""

    def __init__(self, library: Path) -> None:
        self._library = library
        self._faults: Counter[str] = Counter()
        self._pool = ProcessPoolExecutor(1, SPAWN)
        self._pool.submit(sparse_worker.check_device, library).result()

    def close(self) -> None:
        self._pool.shutdown()

    def measure(self, source: Source, precision: str, contender: str) -> Figure | None:
        if self._faults[contender] >= MOST_FAULTS:
            return None
        task = self._library, source.folder, precision == "single", contender
        try:
            return self._pool.submit(sparse_worker.measure, *task).result()
        except Exception as error:
            complain(f"{source.name}, {precision}, {contender}: {error!r}")
        try:
            self._pool.submit(sparse_worker.check_device, self._library).result()
        except Exception:
            self._faults[contender] += 1
            self._pool.shutdown()
            self._pool = ProcessPoolExecutor(1, SPAWN)
        return None


@dataclass
class Column:
    title: str
    needs: tuple[str, ...]
    value: Callable[..., float]  # of the figures that it needs
    digits: int
    each_meets: Callable[[float], bool] = lambda _: True
    mean_meets: Callable[[float], bool] = lambda _: True

    def of(self, row: Row) -> float | None:
        if not all(name in row for name in self.needs):
            return None
        return self.value(*(row[name] for name in self.needs))

    def cell(self, row: Row) -> str:
        if (value := self.of(row)) is None:
            return "-"
        held_up = any(row[name].held_up for name in self.needs)
        return mark(value, self.each_meets(value), self.digits) + "*" * held_up

    def mean(self, rows: Sequence[Row]) -> str:
        values = [value for row in rows if (value := self.of(row))]
        if not values:
            return "-"
        mean = statistics.geometric_mean(values)
        part = "" if len(values) == len(rows) else f" ({len(values)} of {len(rows)})"
        return mark(mean, self.mean_meets(mean), self.digits) + part


def microseconds(title: str, contender: str) -> Column:
    return Column(f"{title}, us", (contender,), lambda figure: figure.seconds * 1e6, 1)


def gain(peer: Figure, ours: Figure) -> float:
    return peer.seconds / ours.seconds


COLUMNS = (
    microseconds("Ours", "ours"),
    microseconds("cuSPARSE CSR", "preprocessed"),
    Column("Gain", ("preprocessed", "ours"), gain, 2, lambda x: x >= 0.95, lambda x: x >= 1.4),
    microseconds("Sliced-ELL", "sliced"),
    Column("Gain on it", ("sliced", "ours"), gain, 2),
    Column(
        "Analysis, products",
        ("ours",),
        lambda ours: ours.analysis_seconds / ours.seconds,
        1,
        lambda x: x <= 30,
    ),
    Column("Memory over CSR's", ("ours",), lambda ours: ours.memory, 2, lambda x: x <= 1.2),
    microseconds("csrmv", "legacy"),
    microseconds("SpMV, not preprocessed", "unprocessed"),
    Column("csrmv's gain", ("unprocessed", "legacy"), gain, 2, mean_meets=lambda x: x >= 1),
)


def products(sources: Sequence[Source], library: Path, contenders: Sequence[str]) -> None:
    sources = generate(sources)
    columns = [column for column in COLUMNS if set(column.needs) <= set(contenders)]
    rows: dict[str, list[Row]] = {"double": [], "single": []}
    worker = Worker(library)
    table(["Matrix", "Rows", "Entries", "Precision", "Layout", *(each.title for each in columns)])
    for source in sources:
        pattern = sparse_patterns.load(source.folder)
        sizes = f"{pattern.rows / 1e6:.3g} M", f"{pattern.entries / 1e6:.3g} M"
        for precision, done in rows.items():
            figures = {name: worker.measure(source, precision, name) for name in contenders}
            row = {name: figure for name, figure in figures.items() if figure}
            done.append(row)
            layout = row["ours"].layout if "ours" in row else "-"
            cells = (column.cell(row) for column in columns)
            print_row([source.name, *sizes, precision, layout, *cells])
    for precision, done in rows.items():
        print_row(["Geometric mean", "", "", precision, "", *(each.mean(done) for each in columns)])
    if any(figure.held_up for done in rows.values() for row in done for figure in row.values()):
        print("\n* Making the calls took most of the time, so the kernel may be quicker.")
    worker.close()


def solve(source: Source, library: Path, with_peer: bool) -> None:
    source.prepare()

    def run(*launcher: str | Path) -> list[float]:
        command = [*launcher, sys.executable, HERE / "sparse_cg.py", source.folder]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        return [float(word) for word in output.split()]

    def show(name: str, result: list[float], *more: str) -> None:
        print_row([name, f"{result[0]:.2f}", f"{result[1]:.0f}", f"{result[2]:.6e}", *more])

    table([f"cg, {source.name}", "Seconds", "info", "Residual", "Products offloaded", "Gain"])
    with tempfile.NamedTemporaryFile("r") as file:
        ours = run(library.parent / "bin" / "outboard", "run", "--report-json", file.name, "--")
        routines = json.loads(Path(file.name).read_text())["routines"]
    counts = [f"{row['offloaded']} of {row['calls']}" for row in routines if "csrmv" in row["name"]]
    show("outboard run, with the device's start", ours, "".join(counts) or "none", "")
    if not with_peer:
        return
    plain = run()
    show("SciPy", plain, "", mark(plain[0] / ours[0], plain[0] >= 5 * ours[0]))
    same_residual = math.isclose(ours[2], plain[2], rel_tol=0.01, abs_tol=1e-13)
    if ours[1] != plain[1] or not same_residual or not math.isclose(ours[3], plain[3]):
        complain(f"cg gave {ours[1:]} as its info, residual and norm, and SciPy's {plain[1:]}")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--files", nargs="+", default=[], type=Path, metavar="MTX", help="Matrix Market files")
    add("--enlarge", nargs="+", default=[], type=Path, metavar="MTX", help="files to enlarge")
    add("--only", nargs="*", choices=GENERATORS, help="the generated matrices (default: all)")
    add("--divide", type=int, default=1, metavar="N", help="divide the entries by about N")
    add("--cache", type=Path, help="a folder that keeps the patterns (default: a temporary one)")
    add("--lib", type=Path, default=LAUNCHER.parents[1] / "lib", help="Outboard's libraries")
    add("--skip-peers", action="store_true", help="time neither cuSPARSE nor plain SciPy")
    add("--skip-legacy", action="store_true", help="do not time csrmv")
    return parser


def main() -> None:
    parser = make_parser()
    options = parse_parts(parser, ("generate", "products", "cg"))
    if options.divide < 1:
        parser.error("--divide must be at least 1")
    if absent := [str(path) for path in options.files + options.enlarge if not path.is_file()]:
        parser.error(f"no such file: {', '.join(absent)}")
    library = options.lib.resolve()
    contenders = OUR_CONTENDERS if options.skip_peers else CONTENDERS
    contenders = tuple(name for name in contenders if name != "legacy" or not options.skip_legacy)
    with tempfile.TemporaryDirectory() as temporary:
        cache, divide = options.cache or Path(temporary), options.divide
        names = GENERATORS if options.only is None else options.only
        sources = [sparse_patterns.generated_source(name, cache, divide) for name in names]
        sources += [sparse_patterns.file_source(path, cache, divide) for path in options.enlarge]
        sources += [sparse_patterns.file_source(path, cache, None) for path in options.files]
        stencil = sparse_patterns.generated_source("27-point", cache, divide)
        parts: dict[str, Callable[[], object]] = {
            "generate": lambda: generate(sources),
            "products": lambda: products(sources, library, contenders),
            "cg": lambda: solve(stencil, library, not options.skip_peers),
        }

        def run(part: str) -> None:
            parts[part]()

        run_parts(options.part, run)
    exit_on_problems()


if __name__ == "__main__":
    main()
