import json
import re
import signal
import sys


def test_table_gives_calls_bytes_and_reasons(outboard, emulated):
    result = outboard.run([*emulated, "--report"], outboard.clients / "scenario", "bad-stride")
    assert "Emulated device" in result.stderr
    assert re.search(
        r"dgemm +2 +1 +[\d.]+ +937.5 KiB +312.5 KiB +1 invalid argument", result.stderr
    )
    assert result.report["dgemm"]["seconds"] > 0


def test_small_calls_are_counted(outboard):
    source = "import numpy as np; [np.eye(4) @ np.ones((4, 4)) for _ in range(3)]"
    assert outboard.python([], source).report["dgemm"]["kept_on_host"] == {"too small": 3}


def test_children_count_however_they_end(outboard, emulated):
    script = '"$0" & (cd / && "$0") & "$1" run --report "$0"; wait; kill -KILL $$'
    program = "sh", "-c", script, outboard.clients / "scenario", outboard.path
    result = outboard.run(emulated, *program, status=-signal.SIGKILL)
    assert result.report["dgemm"]["offloaded"] == 3


def test_nothing_intercepted_gives_the_likely_causes(outboard):
    result = outboard.run(["--report"], "true")
    assert result.report == {}
    assert "no level-3 BLAS or LAPACK call was intercepted" in result.stderr
    assert "Likely causes" in result.stderr
    assert (
        "linked statically"
        in outboard.run(["--report"], outboard.clients / "static_program").stderr
    )


def test_json_on_standard_output_follows_the_programs_own(outboard):
    outboard.execute("sh", "-c", '"$0" run --report-json - echo hello >output', outboard.path)
    first, rest = (outboard.folder / "output").read_text().split("\n", 1)
    assert (first, json.loads(rest)["routines"]) == ("hello", [])


def test_variables_alone_give_one_report_and_leave_no_file(outboard):
    scratch = outboard.folder / "scratch"
    scratch.mkdir()
    source = f"""
import os, subprocess
os.chdir("/")
subprocess.run(["{outboard.clients / "scenario"}", "also-at-exit"])
if os.fork():
    os.wait()
"""
    variables = {
        "LD_PRELOAD": str(outboard.preload),
        "OUTBOARD_DEVICE": "emulated",
        "OUTBOARD_OFFLOAD": " Always ",
        "OUTBOARD_REPORT": "1",
        "OUTBOARD_REPORT_JSON": "report.json",
        "TMPDIR": str(scratch),
    }
    result = outboard.execute("env", sys.executable, "-c", source, env=variables)
    assert result.stderr.count("Outboard report") == 1
    assert outboard.read_report()["dgemm"]["offloaded"] == 2
    assert list(scratch.iterdir()) == []


def test_several_devices_each_show_their_part(outboard):
    devices = ["--device", "emulated:gflops=0.05", "--device", "emulated:gflops=0.15"]
    source = """
        import numpy as np
        a = np.random.default_rng(0).random((200, 200))
        assert np.allclose((a @ a)[:, 7], a @ a[:, 7])
    """
    result = outboard.python([*devices, "--offload", "always", "--report"], source)
    slow, fast = json.loads((outboard.folder / "report.json").read_text())["devices"]
    assert 0 < slow["flops"] < fast["flops"] == 2 * 200**3 - slow["flops"]
    assert result.stderr.count("GFLOP of 1 level-3 calls") == 2
