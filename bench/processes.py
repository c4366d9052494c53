"""Runs a whole program and times it, from its start to its exit."""

import re
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import HERE

HPL_BLOCK = 512
# hpcc sizes its other tests by HPL's order. With this one they take about a second.
HPL_TOKEN_ORDER = 1000


@dataclass
class Run:
    whole_seconds: float
    seconds: float  # the part that counts
    fingerprints: list[float]


def run_script(name: str, launcher: Sequence[str], folder: Path) -> Run:
    """The script prints its fingerprints."""
    command = [*launcher, sys.executable, str(HERE / "scripts" / f"{name}.py")]
    start = time.perf_counter()
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    seconds = time.perf_counter() - start
    return Run(seconds, seconds, [float(word) for word in output.split()])


def write_hpl_input(folder: Path, order: int) -> None:
    """One rank, whose BLAS has all cores. The rest is as in the example that hpcc ships."""
    problem = [1, order, 1, HPL_BLOCK, 0, 1, 1, 1, 16.0]
    algorithm = [1, 2, 1, 4, 1, 2, 1, 1, 1, 1, 1, 1, 2, 64, 0, 0, 1, 8]
    lines = ["HPL", "input", "HPL.out", 8, *problem, *algorithm, "PTRANS", 0, 0, 0, 0]
    draft = folder / "draft.txt"
    draft.write_text("".join(f"{line}\n" for line in lines))
    draft.replace(folder / "hpccinf.txt")


def run_hpl(hpcc: str, order: int, launcher: Sequence[str], folder: Path) -> Run:
    """hpcc cannot skip its other tests, but HPL comes last and reads the input file afresh."""
    output = folder / "hpccoutf.txt"
    output.write_text("")
    write_hpl_input(folder, HPL_TOKEN_ORDER)
    start = time.perf_counter()
    with subprocess.Popen([*launcher, hpcc], cwd=folder) as process:
        while process.poll() is None and "Begin of" not in output.read_text():
            time.sleep(0.002)
        write_hpl_input(folder, order)
    whole_seconds = time.perf_counter() - start
    summary = dict(re.findall(r"(?m)^(\w+)=(\S+)$", output.read_text()))
    if (process.returncode, summary.get("Success"), summary.get("HPL_N")) != (0, "1", str(order)):
        raise RuntimeError(f"hpcc did not pass at order {order}:\n{output.read_text()[-3000:]}")
    return Run(whole_seconds, float(summary["HPL_time"]), [float(summary["HPL_Xnorm1"])])
