"""Usage: python pool.py fork|forkserver|spawn|loky idle|started|busy

Six jobs on three workers each multiply and solve. The parent has made no call before, has made one,
or is making them on another thread. Prints how many results were right.
"""

import multiprocessing
import sys
import threading

import numpy as np


def job(seed):
    a = np.random.default_rng(seed).standard_normal((200, 200)) + 50 * np.eye(200)
    x = np.arange(200.0)
    return np.allclose(np.linalg.solve(a @ a, a @ (a @ x)), x, rtol=0, atol=1e-10)


def run_jobs(method):
    if method == "loky":
        import joblib

        return joblib.Parallel(n_jobs=3)(map(joblib.delayed(job), range(6)))
    with multiprocessing.get_context(method).Pool(3) as pool:
        return pool.map(job, range(6), chunksize=1)


def multiply_until(stop):
    """In single precision, so that the report tells these calls from the jobs'."""
    a = np.ones((200, 200), np.float32)
    while (a @ a)[0, 0] == 200 and not stop.is_set():
        pass


if __name__ == "__main__":
    method, parent = sys.argv[1:]
    stop = threading.Event()
    thread = threading.Thread(target=multiply_until, args=[stop])
    if parent != "idle":
        np.ones((200, 200), np.float32) @ np.ones((200, 200), np.float32)
    if parent == "busy":
        thread.start()
    print(sum(run_jobs(method)))
    stop.set()
