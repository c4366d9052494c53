"""Workers of a pool use the device where they can, and the host where they cannot."""

import sys

import pytest


@pytest.fixture
def pool(outboard, programs):
    def run(options, method, parent):
        python = programs.file("wheels/bin/python") if method == "loky" else sys.executable
        words = python, programs.sources / "pool.py", method, parent
        result = outboard.run(options, *words)
        assert result.stdout == "6\n"
        assert "outboard" not in result.stderr
        return result.report

    return run


@pytest.mark.parametrize("parent", ["idle", "started", "busy"])
@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn", "loky"])
def test_python_workers(pool, forced, method, parent):
    report = pool(forced, method, parent)
    inherits_device = method == "fork" and parent != "idle"
    for name in ["dgemm", "dgesv"]:
        assert report[name]["calls"] == 6
        assert report[name]["kept_on_host"] == ({"forked child": 6} if inherits_device else {})
    if parent != "idle":
        assert report["sgemm"]["kept_on_host"] == {}


@pytest.mark.parametrize(
    ("device", "reason"),
    [("emulated:memory=64K", "device full"), ("emulated:fail_at=2", "device failed")],
)
def test_workers_that_cannot_have_the_device_use_the_host(pool, device, reason):
    report = pool(["--device", device, "--offload", "always"], "spawn", "started")
    assert report["dgesv"]["kept_on_host"] == {reason: 6}


@pytest.mark.parametrize("started", [False, True])
def test_mclapply(outboard, programs, forced, started):
    source = f"""
    a <- diag(200) + 1
    if ({str(started).upper()}) invisible(chol(a))
    job <- function(k) all((a %*% (k * a)) == k * (diag(200) + 202))
    cat(sum(unlist(parallel::mclapply(1:6, job, mc.cores = 3))))
    """
    result = outboard.run(forced, programs.command("Rscript"), "-", input=source)
    assert result.stdout == "6"
    assert result.report["dgemm"]["calls"] == 6
    assert result.report["dgemm"]["kept_on_host"] == ({"forked child": 6} if started else {})
