"""Many threads, forks and a nearly full device at once; and operands past 2^31 elements."""

import json
import os
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
MEBIBYTE = 2**20
CLIENT = {"PYTHONPATH": str(HERE.parent / "library")}
CASES = {"PYTHONPATH": f"{HERE}:{CLIENT['PYTHONPATH']}"}
# A threaded OpenBLAS hangs if a fork meets a call, and each of glibc's arenas keeps freed memory.
ENVIRONMENT = CLIENT | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}


def soak(outboard, options, seconds, largest, spares, allowed_growth):
    arguments = seconds, largest, *(int(spare * MEBIBYTE) for spare in spares)
    result = outboard.run(options, sys.executable, HERE / "soak.py", *arguments, env=ENVIRONMENT)
    print(result.stdout, *result.report.values(), sep="\n")
    rounds = json.loads(result.stdout)
    # The first half has loaded the kernels, and started every thread.
    settled, last = rounds[len(rounds) // 2 - 1], rounds[-1]
    assert last["descriptors"] == settled["descriptors"]
    assert last["threads"] == settled["threads"]
    assert last["mappings"] - settled["mappings"] < 50
    assert last["allocated"] - settled["allocated"] < allowed_growth * MEBIBYTE / 2
    assert last["resident"] - settled["resident"] < allowed_growth * MEBIBYTE

    reasons = {reason for row in result.report.values() for reason in row["kept_on_host"]}
    assert {"device full", "forked child"} <= reasons
    assert "device failed" not in reasons
    offloaded = {name[1:] for name, row in result.report.items() if row["offloaded"]}
    assert {"gemm", "syrk", "trsm", "gesv", "potrf", "geqrf", "gesdd", "csrmv"} <= offloaded


def test_a_short_soak_of_the_emulated_device(outboard):
    options = ["--device", "emulated:memory=64M", "--offload", "always", "--threads", "4"]
    soak(outboard, [*options, "--array-pool", "48M"], 4, 250, [0.1, 8, 0.5], allowed_growth=16)


@pytest.mark.whole
def test_a_soak_of_the_gpu(outboard, gpu):
    seconds = int(os.environ.get("SOAK_SECONDS", 300))
    soak(outboard, [*gpu, "--array-pool", "1G"], seconds, 2500, [96, 4096, 256], allowed_growth=128)


@pytest.mark.whole
def test_the_gpu_is_used_again_after_another_process_has_filled_it(outboard, gpu):
    source = """
        import cases, client, soak
        def offloaded():
            return sum(row["offloaded"] for row in client.report()["routines"])
        kinds = [cases.product, cases.gram, cases.triangular, cases.solve, cases.eigh, cases.sparse]
        for kind in cases.product, cases.solve:
            soak.run_case([kind], 3, 1500)
        a = client.whole_numbers(300, 300)
        there, c = client.resident(a), client.resident(a)
        leave = soak.start_hog()
        # Each of these needs kernels that have not been loaded.
        leave(2**21)
        for _ in range(2):
            soak.run_case([cases.sparse], 0, 400)
        for seed in range(60):
            soak.run_case(kinds, seed, 400)
        assert client.square(there, c, 300) in (0, client.OUT_OF_MEMORY), client.message()
        leave(2**40)
        assert client.square(there, c, 300) == 0, client.message()
        assert (client.fetched(c, a.shape) == a @ a).all()
        # Kernels that found no memory may fail again, which must not cost the others the GPU.
        for seed in range(60):
            soak.run_case(kinds, seed, 400)
        before = offloaded()
        for kind in cases.product, cases.solve:
            soak.run_case([kind], 3, 1500)
        assert offloaded() == before + 2
    """
    report = outboard.python(gpu, source, env=CASES).report
    assert {reason for row in report.values() for reason in row["kept_on_host"]} == {"device full"}


@pytest.mark.whole
def test_lapack_that_is_first_needed_on_a_full_gpu_names_that_cause(outboard, gpu):
    source = """
        import cases, soak
        soak.run_case([cases.product], 3, 1500)
        leave = soak.start_hog()
        leave(2**21)
        soak.run_case([cases.solve], 3, 1500)
        leave(2**40)
        soak.run_case([cases.product], 3, 1500)
    """
    report = outboard.python(gpu, source, env=CASES).report
    rows = {name[1:]: row for name, row in report.items()}
    assert rows["gesv"]["kept_on_host"] == {"device full": 1}
    assert rows["gemm"]["offloaded"] == 2


def test_operands_past_two_to_the_31_elements(outboard, gpu):
    if os.sysconf("SC_AVPHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < 20 * 2**30:
        pytest.skip("needs 20 GiB of memory")
    source = """
        import client, numpy as np
        # Small whole numbers, so that every sum is exact. Their period is prime to any offset.
        random = np.random.default_rng(2)
        period = random.integers(-2, 3, 1_000_003).astype("f")
        def matrix(rows, columns):
            return np.resize(np.roll(period, rows), (rows, columns))
        def check(c, a, b):
            x = random.choice([-1, 1], b.shape[1]).astype("f")
            assert (c @ x == a @ (b @ x)).all()

        m, k, n = 65537, 32801, 64
        a, b = matrix(m, k), matrix(k, n)
        assert a.size > 2**31
        c = a @ b
        check(c, a, b)

        # In one piece, on the device.
        there = client.allocate(client.RESIDENT, a.size // 2 + 1)
        client.call("copy_matrix", k, m, 4, a, k, there, k)
        again, one = np.empty_like(c), client.ctypes.c_float
        client.call("sgemm", "N", "N", n, m, k, one(1), b, n, there, k, one(0), again, n)
        assert (again == c).all()

        del a
        a, b = matrix(m, 8), matrix(8, k)
        check(a @ b, a, b)
        # Large every way, which has its own order of tiles.
        a, b = matrix(13001, 14001), matrix(14001, 15001)
        check(a @ b, a, b)
    """
    row = outboard.python(gpu, source, env=CLIENT).report["sgemm"]
    assert row["offloaded"] == row["calls"] == 4
    assert min(row["bytes_to_device"], row["bytes_from_device"]) > 4 * 2**31
