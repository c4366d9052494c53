"""Every routine on awkward input: in the thousands on a GPU, and smaller on the emulated device."""

import sys
from pathlib import Path

import pytest

PROGRAM = Path(__file__).with_name("residuals.py")
COMMON = """getrf getrs gesv getri potrf potrs posv potri trtri trtrs geqrf gels gelsd gesvd gesdd
            geev geqrt gemqrt gecon pocon trcon lange"""
REAL = f"{COMMON} orgqr ormqr syev syevd syevr sygvd".split()
COMPLEX = f"{COMMON} ungqr unmqr heev heevd heevr hegvd".split()


def command(options, case):
    return sys.executable, PROGRAM, case, 91 if "emulated" in options else 2003


def offloaded(outboard, options, case):
    report = outboard.run(options, *command(options, case)).report
    assert {name: row["kept_on_host"] for name, row in report.items() if row["kept_on_host"]} == {}
    return set(report)


@pytest.mark.parametrize("precision", "sdcz")
def test_regular(outboard, forced, precision):
    names = {precision + name for name in (REAL if precision in "sd" else COMPLEX)}
    assert names <= offloaded(outboard, forced, precision)


@pytest.mark.parametrize("case", ["huge", "tiny", "graded", "rank_one"])
def test_awkward(outboard, forced, case):
    assert {"dgeqrf", "dgesdd", "dsyevd", "dgeev"} <= offloaded(outboard, forced, case)


@pytest.mark.parametrize(
    ("case", "reason", "routines"),
    [
        (
            "singular",
            "nearly singular",
            "dgesv dgetrf dgetri dpotri dtrtri dtrtrs dgels dgecon dtrcon",
        ),
        ("indefinite", "nearly singular", "dpotrf dposv dsygvd"),
        ("not_finite", "not finite", "dgesv dpotrf dgeqrf dgesdd dsyevd dgelsd dgeqrt dgecon"),
    ],
)
def test_bad_input_gets_the_hosts_verdict(outboard, forced, case, reason, routines):
    result = outboard.run(forced, *command(forced, case))
    alone = outboard.execute(*command(forced, case))
    assert "LinAlgError" in alone.stdout
    assert (result.stdout, result.stderr) == (alone.stdout, alone.stderr)
    for name in routines.split():
        assert set(result.report[name]["kept_on_host"]) == {reason}, name
        assert result.report[name]["offloaded"] == 0
