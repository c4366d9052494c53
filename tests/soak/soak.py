"""Usage: soak.py SECONDS LARGEST_ORDER SPARE_BYTES...

Runs seeded calls from 16 threads in rounds, while the main one forks and a hog leaves the device
each of those amounts in turn. Prints, as JSON, what the process held between the rounds.
"""

import ctypes
import faulthandler
import gc
import json
import os
import signal
import subprocess
import sys
import time
import traceback
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path
from threading import Barrier

import cases
import client
import hog
import numpy as np
from numpy._core.multiarray import get_handler_name

THREADS = 16
ROUNDS = 8
ALWAYS, NEVER = 1, 2
PATIENCE = 120  # seconds, past a round's end

libc = ctypes.CDLL(None)


def run_case(kinds, seed, largest):
    random = np.random.default_rng(seed)
    kind, case = random.choice(kinds), cases.Case(random, largest)
    try:
        kind(case)
    except Exception as error:
        raise AssertionError(f"{kind.__name__} of {case}, from seed {seed}") from error


def work(seed, largest, deadline, everyone):
    everyone.wait()
    assert get_handler_name() == "outboard"
    calls = 0
    while calls == 0 or time.monotonic() < deadline:
        run_case(cases.ALL, (*seed, calls), largest)
        calls += 1
    return calls


def run_in_child(seed):
    child = os.fork()
    if child == 0:
        signal.alarm(PATIENCE // 2)
        try:
            for call in range(3):
                run_case(cases.ON_HOST_ARRAYS, (*seed, call), 100)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0


def start_hog():
    """The emulated device belongs to one process, so there the hog is a part of this one."""
    if os.environ["OUTBOARD_DEVICE"].startswith("emulated"):
        return hog.Hog().leave
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, hog.__file__], text=True, **pipes)

    def leave(spare):
        print(spare, file=process.stdin, flush=True)
        assert process.stdout.readline()

    return leave


class MallocInfo(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_size_t * 10),)


def allocated_bytes():
    libc.mallinfo2.restype = MallocInfo
    counts = libc.mallinfo2().counts
    return counts[4] + counts[7]  # in mappings of their own, and in the arenas


def holdings():
    gc.collect()
    client.call("free_cached_memory", client.ALL)
    libc.malloc_trim(0)
    process = Path("/proc/self")
    pages = int((process / "statm").read_text().split()[1])
    return {
        "allocated": allocated_bytes(),
        "mappings": len((process / "maps").read_text().splitlines()),
        "resident": pages * os.sysconf("SC_PAGE_SIZE"),
        "descriptors": len(os.listdir(process / "fd")),
        "threads": len(os.listdir(process / "task")),
    }


def warm_up(largest):
    """Makes the imports, which a fork must not catch half done, and starts every thread."""
    client.call("set_offload", NEVER)
    assert client.Doubling(2**20).multiply() == 0
    client.call("set_offload", ALWAYS)
    for kind in cases.ALL:
        run_case([kind], 0, largest)


def main(seconds, largest, *spares):
    warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
    warm_up(largest)
    leave, rounds, forks = start_hog(), [], 0
    start = time.monotonic()
    with ThreadPoolExecutor(THREADS) as pool:
        for number in range(ROUNDS):
            faulthandler.dump_traceback_later(seconds / ROUNDS + PATIENCE, exit=True)
            deadline, everyone = start + seconds * (number + 1) / ROUNDS, Barrier(THREADS)
            seeds = [(number, thread) for thread in range(THREADS)]
            leave(min(spares))  # while no workspace is held
            # The array pool comes with the context.
            jobs = [
                pool.submit(copy_context().run, work, seed, largest, deadline, everyone)
                for seed in seeds
            ]
            while not all(job.done() for job in jobs):
                run_in_child((ROUNDS, forks := forks + 1))
                time.sleep(min(seconds / 200, 0.5))
                leave(spares[forks % len(spares)])
            calls = sum(job.result() for job in jobs)
            leave(sys.maxsize)
            rounds.append({"calls": calls, "forks": forks, **holdings()})
    print(json.dumps(rounds))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
