"""Runs tests that a wheel ships, and writes each one's outcome to outcomes.json.

Usage: wheel_runner.py SITE_PACKAGES PYTEST_ARGUMENT...
Exits with 0 if the tests ran to their end, whether or not they passed.
"""

import json
import re
import sys
from pathlib import Path

import pytest


class Recorder:
    def __init__(self):
        self.passed = 0
        self.failed = {}

    def pytest_runtest_logreport(self, report):
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            cause = crash.message if crash else report.longreprtext
            # NumPy's tests put a whole traceback into their messages.
            cause = re.sub(r"(?m)^(Traceback|  ).*", "", cause)
            self.failed[report.nodeid] = " ".join(cause.split())[:200]
        elif report.passed and report.when == "call":
            self.passed += 1


if __name__ == "__main__":
    # Without a file of its own, pytest takes the settings of a project around the environment.
    Path("pytest.ini").write_text("[pytest]\n")
    options = ["-c", "pytest.ini", "--rootdir", sys.argv[1], "-p", "no:cacheprovider"]
    quiet = ["-q", "--tb=line", "--disable-warnings"]
    recorder = Recorder()
    status = pytest.main([*options, *quiet, *sys.argv[2:]], plugins=[recorder])
    Path("outcomes.json").write_text(json.dumps(vars(recorder)))
    sys.exit(0 if status == pytest.ExitCode.TESTS_FAILED else status)
