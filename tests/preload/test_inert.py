"""The program does not notice us: threads, forks, exits, signals, errors and faults."""

import sys

import pytest

PRODUCT = """
        import os, numpy as np
        def multiply(order=60):
            assert (np.full((order, order), 2.0) @ np.ones((order, order)) == 2 * order).all()
"""


def test_many_threads(outboard, forced):
    result = outboard.python(
        forced,
        PRODUCT
        + """
        from concurrent.futures import ThreadPoolExecutor
        list(ThreadPoolExecutor(16).map(multiply, range(20, 120)))
        """,
    )
    assert result.report["dgemm"]["offloaded"] == 100


def test_child_forked_after_the_start_uses_the_host(outboard, forced):
    result = outboard.python(
        forced,
        PRODUCT
        + """
        import ctypes, threading
        def fork(leave):
            if os.fork() == 0:
                multiply()
                leave(0)
            assert os.wait()[1] == 0
        fork(os._exit)
        multiply()
        busy = threading.Thread(target=lambda: [multiply() for _ in range(200)])
        busy.start()
        for leave in [os._exit, ctypes.CDLL(None).exit] * 3:
            fork(leave)
        busy.join()
        """,
    )
    assert result.report["dgemm"]["offloaded"] == 202
    assert result.report["dgemm"]["kept_on_host"] == {"forked child": 6}


@pytest.mark.parametrize(
    ("scenario", "products"),
    [("only-at-exit", 1), ("also-at-exit", 2), ("traps", 1)],
)
def test_exits_and_traps(outboard, forced, scenario, products):
    result = outboard.run(forced, outboard.clients / "scenario", scenario)
    assert (result.stdout, result.stderr) == ("right\n" * products, "")
    assert result.report["dgemm"]["calls"] >= products
    assert result.report["dgemm"]["offloaded"] >= 1


def test_exit_while_another_thread_is_in_a_call(outboard, forced):
    # OpenBLAS itself may crash when it is shut down under a running call.
    plain = {"LD_PRELOAD": str(outboard.clients / "libblas_narrow.so")}
    for _ in range(4):
        result = outboard.run(forced, outboard.clients / "scenario", "exit-while-busy", env=plain)
        assert (result.stdout, result.stderr) == ("right\nright\n", "")
        assert result.report["dgemm"]["offloaded"] >= 2


def test_a_cancelled_thread_finishes_its_call(outboard, forced):
    result = outboard.run([*forced, "--host-share", "0.3"], outboard.clients / "scenario", "cancel")
    assert result.stdout == "right\n"
    assert result.report["dgemm"]["offloaded"] == 2


def test_cost_model_raises_no_trap(outboard):
    result = outboard.run(["--device", "emulated"], outboard.clients / "scenario", "traps")
    assert result.stdout == "right\n"
    assert set(result.report["dgemm"]["kept_on_host"]) <= {"host is faster", "start-up not repaid"}


def test_invalid_argument_reaches_the_programs_own_handler(outboard, forced):
    program = outboard.clients / "scenario", "bad-stride"
    result = outboard.run(forced, *program)
    assert result.stdout == outboard.execute(*program).stdout == "argument 10\nright\n"
    assert result.report["dgemm"]["kept_on_host"] == {"invalid argument": 1}
    assert result.report["dgemm"]["offloaded"] == 1


def test_signals_are_left_alone_and_idle_workers_sleep(outboard, forced):
    result = outboard.python(
        [*forced, "--threads", "4"],
        PRODUCT
        + """
        import signal, time
        from pathlib import Path
        def status(task):
            return dict(line.split(":", 1) for line in (task / "status").read_text().splitlines())
        def dispositions():
            own = status(Path("/proc/self"))
            return [int(own[key], 16) % 2**31 for key in ["SigCgt", "SigIgn", "SigBlk"]]
        def workers():
            tasks = map(status, sorted(Path("/proc/self/task").iterdir()))
            return [task for task in tasks if task["Name"].strip() == "outboard"]
        before = dispositions()
        multiply(400)
        assert dispositions() == before
        assert len(workers()) >= 3
        assert all(int(task["SigBlk"], 16) >> (signal.SIGINT - 1) & 1 for task in workers())
        while any("sleeping" not in task["State"] for task in workers()):
            time.sleep(0.01)
        time.sleep(0.1)
        switches = [task["voluntary_ctxt_switches"] for task in workers()]
        time.sleep(0.2)
        assert [task["voluntary_ctxt_switches"] for task in workers()] == switches
        """,
    )
    assert result.report["dgemm"]["offloaded"] == 1


@pytest.mark.parametrize("operation", [1, 4, 12, 30, 60])
def test_the_programs_blas_finishes_after_a_fault(outboard, operation):
    options = ["--device", f"emulated:fail_at={operation}", "--offload", "always", "--report"]
    result = outboard.python(
        [*options, "--max-memory", "1M"],
        """
        import numpy as np
        from scipy.linalg import blas
        a, c = np.ones((900, 4)), np.ones((900, 900), order="F")
        assert (blas.dgemm(1, a, a, 3, c, trans_b=1, overwrite_c=1) == 7).all()
        """,
    )
    assert result.report["dgemm"]["kept_on_host"] == {"device failed": 1}
    assert f"failed at operation {operation}" in result.stderr


def test_a_program_may_reset_the_gpu(outboard, gpu):
    result = outboard.python(
        gpu,
        PRODUCT
        + """
        import ctypes
        multiply()
        assert ctypes.CDLL("libcuda.so.1").cuDevicePrimaryCtxReset_v2(0) == 0
        multiply()
        """,
    )
    assert result.report["dgemm"]["kept_on_host"] == {"device failed": 1}


def test_a_bad_variable_gives_one_warning_and_the_default(outboard):
    result = outboard.execute(
        sys.executable,
        "-c",
        "import numpy as np; print(np.eye(3) @ np.ones((3, 3)) @ np.ones((3, 3)))",
        env={"LD_PRELOAD": str(outboard.preload), "OUTBOARD_MAX_MEMORY": "lots"},
    )
    assert result.stdout.count("3.") == 9
    assert result.stderr == (
        "outboard: OUTBOARD_MAX_MEMORY 'lots': expected a size above 0, such as 512M or 8G; "
        "using the default\n"
    )


def test_an_absent_named_device_gives_one_warning(outboard):
    variables = {"LD_PRELOAD": str(outboard.preload), "OUTBOARD_DEVICE": "cuda:99"}
    variables["OUTBOARD_OFFLOAD"] = "always"
    result = outboard.execute(outboard.clients / "scenario", "also-at-exit", env=variables)
    assert result.stdout == "right\nright\n"
    assert result.stderr.count("cannot use device cuda:99") == 1
