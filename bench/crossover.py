"""Whether Outboard is ever slower: `auto` against `never` and `always`, and short scripts."""

import argparse
import json
import math
import os
import signal
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import inputs
from crossover_worker import THREADED_ORDER
from harness import (
    HERE,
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
from processes import run_script

# Each routine, and whether it has a skinny form.
ROUTINES = {
    "gemm": True,
    "syrk": True,
    "trsm": True,
    "gesv": True,
    "potrf": False,
    "syevd": False,
    "gesdd": True,
}
MODES = ("never", "always", "auto")
SMALLEST, LARGEST = 8, 8192
WARM_UP_CALLS = 8
REPAYING_SECONDS = 1.5  # on the host: over twice as long as any start
TURN_SECONDS = 0.02
# Each script, and a routine that the report must show.
SCRIPTS = {"small_calls": "dgesv", "one_product": "dgemm", "solve": "dgesv dgetrf"}
MIDDLE_ORDER = 2000
SCRIPT_TURNS = 9
# A routine, its order, and whether it is skinny: calls of a few milliseconds that the device wins.
LOOPS = (
    ("gemm", 512, False),
    ("gemm", 1024, False),
    ("syrk", 512, False),
    ("trsm", 1024, False),
    ("gesv", 4096, True),
    ("gesv", 8192, True),
)
LOOP_SECONDS = 3


class Worker:
    """It is stopped between requests, or its BLAS's threads would spin into another's turn."""

    def __init__(self, launcher: Sequence[str], largest: int) -> None:
        command = [*launcher, sys.executable, str(HERE / "crossover_worker.py"), str(largest)]
        pipe = subprocess.PIPE
        # A group of its own, since a launcher that keeps a report stays as the worker's parent.
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, text=True, start_new_session=True
        )

    def send(self, *request: object) -> None:
        os.killpg(self.process.pid, signal.SIGCONT)
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def receive(self) -> Any:
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            raise RuntimeError(f"this worker has ended: {self.process.args!r}")
        os.killpg(self.process.pid, signal.SIGSTOP)
        return json.loads(line)

    def __call__(self, *request: object) -> Any:
        self.send(*request)
        return self.receive()

    def close(self) -> None:
        os.killpg(self.process.pid, signal.SIGCONT)
        self.process.communicate()


Workers = dict[str, Worker]


@contextmanager
def resident_workers(device: str, largest: int, pinned: bool) -> Iterator[Workers]:
    """A report slows small calls, so only a witness has one. It repeats the calls of `always`."""
    with ExitStack() as stack:
        witness, report = stack.enter_context(reporting("--device", device, "--offload", "always"))
        launchers = {mode: under_outboard("--device", device, "--offload", mode) for mode in MODES}
        workers = {}
        for mode, launcher in {**launchers, "witness": witness}.items():
            workers[mode] = Worker(launcher, largest)
            stack.callback(workers[mode].close)
            if pinned:
                workers[mode]("pin_threads")
        yield workers
    if not report["routines"]:
        complain("no call was intercepted")
    for name, row in report["routines"].items():
        if row["kept_on_host"]:
            complain(f"{name} was kept on the host under `always`: {row['kept_on_host']}")


@dataclass
class Timings:
    """Of one mode, in seconds a call."""

    warm_up: list[float]  # each call
    turns: list[float]  # the mean of each

    def __str__(self) -> str:
        warm_up, turns = (
            " ".join(f"{seconds * 1e6:.1f}" for seconds in times)
            for times in (self.warm_up, self.turns)
        )
        return f"first calls {warm_up} us; turns {turns} us"


def time_case(workers: Workers, case: str) -> dict[str, Timings]:
    """The modes take turns, so that a drift in the machine's speed reaches all of them."""
    modes = [mode for mode in MODES if mode in workers]
    timings = {mode: Timings(workers[mode]("each_time", WARM_UP_CALLS, 0.3), []) for mode in modes}
    warm = {mode: statistics.fmean(timings[mode].warm_up) for mode in modes}
    slowest = max(warm.values())
    for _ in range(7 if slowest < 0.03 else 3 if slowest < 1 else 1):
        for mode in modes:
            if warm[mode] < TURN_SECONDS:
                workers[mode]("once")  # wakes the threads, and fills the caches
            timings[mode].turns.append(workers[mode]("repeat", sys.maxsize, TURN_SECONDS))
        modes.append(modes.pop(0))
    if "always" in workers:
        workers["witness"]("once")
    ours = workers["auto"]("fingerprints")
    for mode in set(modes) - {"auto"}:
        check_fingerprints(case, ours, mode, workers[mode]("fingerprints"))
    return timings


def case_name(routine: str, order: int, skinny: bool) -> str:
    return f"d{routine}, {'skinny' if skinny else 'square'}, {order}"


def sweep(all_workers: Workers, routine: str, skinny: bool, largest: int) -> None:
    workers = dict(all_workers)
    losses = dict.fromkeys(MODES, math.inf)
    for order in (SMALLEST << step for step in range((largest // SMALLEST).bit_length())):
        for worker in workers.values():
            worker.send("prepare", routine, order, skinny)
        for worker in workers.values():
            worker.receive()
        case = case_name(routine, order, skinny)
        timings = time_case(workers, case)
        seconds = {mode: min(each.turns) for mode, each in timings.items()}  # noise only adds time
        best = min(time for mode, time in seconds.items() if mode != "auto")
        ratio = seconds["auto"] / best
        times = (f"{seconds[mode] * 1e6:.1f}" if mode in seconds else "lost" for mode in MODES)
        met = ratio <= 1.1
        print_row([case, *times, mark(ratio, met)])
        if not met:
            for mode, each in timings.items():
                print(f"({case}, {mode}: {each})", file=sys.stderr)
        for mode in seconds.keys() - {"auto"}:
            # A side that takes less than a turn costs nothing to keep, and may yet catch up.
            if seconds[mode] > TURN_SECONDS and seconds[mode] / best > max(5, losses[mode]):
                del workers[mode]
            losses[mode] = seconds[mode] / best


def repay_starts(workers: Workers, routine: str, largest: int) -> None:
    """As in a program that has run for a while. `always` too, for a heap with the same history."""
    for first, order, calls in (("gemm", largest, 1), (routine, largest // 2, sys.maxsize)):
        for mode, seconds in (("auto", REPAYING_SECONDS), ("always", 0)):
            workers[mode]("prepare", first, order, False)
            workers[mode]("repeat", calls, seconds)


def crossover(workers: Workers, routine: str, largest: int) -> None:
    repay_starts(workers, routine, largest)
    header = [f"`{mode}`, us" for mode in MODES]
    table(["Call", *header, "`auto` over the better (target at most 1.1)"])
    for skinny in sorted({False, ROUTINES[routine]}):
        sweep(workers, routine, skinny, largest)


def time_loop(workers: Workers, routine: str, order: int, skinny: bool) -> list[str]:
    case = case_name(routine, order, skinny)
    seconds = []
    for mode in ("never", "always", "witness"):
        workers[mode]("prepare", routine, order, skinny)
        workers[mode]("each_time", WARM_UP_CALLS, 0.3)
        if mode in MODES:
            seconds.append(workers[mode]("repeat", sys.maxsize, 0.3))
    auto = workers["auto"]
    auto("prepare", routine, order, skinny)
    # The loop begins with the host's threads spinning, wherever the last one ended.
    auto("wake_host")
    seconds += [auto("repeat", sys.maxsize, 1) for _ in range(LOOP_SECONDS)]
    for mode, mixed_seconds in (("never", 0.3), ("auto", LOOP_SECONDS)):
        seconds.append(workers[mode]("repeat", sys.maxsize, mixed_seconds, True))
    check_fingerprints(case, auto("fingerprints"), "never", workers["never"]("fingerprints"))
    return [case, *(f"{each * 1e3:.2f}" for each in seconds)]


def loops(device: str, divisor: int, pinned: bool) -> None:
    """In processes of their own, which have no timings of these calls yet."""
    largest = max(THREADED_ORDER, LARGEST // divisor)
    with resident_workers(device, largest, pinned) as workers:
        repay_starts(workers, "gesv", largest)
        by_second = [f"`auto`, second {second + 1}" for second in range(LOOP_SECONDS)]
        mixed = ["Mixed, `never`", "Mixed, `auto`"]
        table(
            ["Call, and its mean time in ms", "`never`", "`always`", *by_second, *mixed],
            (time_loop(workers, name, order // divisor, skinny) for name, order, skinny in LOOPS),
        )


def time_script(name: str, device: str, folder: Path) -> list[str]:
    """Each turn gives a difference, so that a drift in speed cancels."""
    with reporting("--device", device) as (launcher, report):
        run_script(name, launcher, folder)
    rows = report["routines"]
    if not rows.keys() & SCRIPTS[name].split():
        complain(f"{name}: no call of {SCRIPTS[name]} was intercepted")
    places = {reason for row in rows.values() for reason in row["kept_on_host"]}
    places |= {"offloaded" for row in rows.values() if row["offloaded"]}

    launcher = under_outboard("--device", device)
    turns = [
        (run_script(name, [], folder), run_script(name, launcher, folder))
        for _ in range(SCRIPT_TURNS)
    ]
    check_fingerprints(name, turns[0][1].fingerprints, "plain", turns[0][0].fingerprints)
    base = statistics.median(plain.seconds for plain, _ in turns)
    added = statistics.median(ours.seconds - plain.seconds for plain, ours in turns)
    verdict = mark(added * 1e3, added <= max(0.02, 0.03 * base), 1)
    return [name, f"{base * 1e3:.1f}", verdict, f"{added / base:.1%}", ", ".join(sorted(places))]


def scripts(device: str, divisor: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        inputs.save(inputs.linear_system(max(1, MIDDLE_ORDER // divisor)), Path(folder))
        table(
            ["Script", "Plain, ms", "Added, ms (target at most 20, or 3%)", "Added", "Calls were"],
            map(partial(time_script, device=device, folder=Path(folder)), SCRIPTS),
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="`lost` marks a side that was over 5 times slower at a lower order, and worsening.",
    )
    parser.add_argument("--device", default="auto")
    parser.add_argument(
        "--pin", action="store_true", help="give each of the host BLAS's threads its own core"
    )
    arguments = parse_arguments(parser, ["scripts", "loops", *ROUTINES])
    largest = max(SMALLEST, LARGEST // arguments.divide)
    show_devices("--device", arguments.device)
    stack, workers = ExitStack(), Workers()

    def run(name: str) -> None:
        if name == "scripts":
            return scripts(arguments.device, arguments.divide)
        if name == "loops":
            return loops(arguments.device, arguments.divide, arguments.pin)
        if not workers:
            resident = resident_workers(arguments.device, largest, arguments.pin)
            workers.update(stack.enter_context(resident))
        crossover(workers, name, largest)

    with stack:
        run_parts(arguments.part, run)
    exit_on_problems()


if __name__ == "__main__":
    main()
