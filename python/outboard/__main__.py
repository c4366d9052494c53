"""The `outboard` command: becomes the launcher, less what Python's start-up did to the process."""

import os
import signal
import sys
from typing import NoReturn

from ._tree import LAUNCHER


def _restore_locale() -> None:
    """In the C locale, Python sets LC_CTYPE for itself and all that it starts."""
    with open("/proc/self/environ", "rb") as file:
        original = file.read().split(b"\0")
    os.environb.pop(b"LC_CTYPE", None)
    for name, _, value in (entry.partition(b"=") for entry in original):
        if name == b"LC_CTYPE":
            os.environb[name] = value


def main() -> NoReturn:
    # Python ignores these, and an ignored signal stays so across exec.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        _restore_locale()
        os.execv(LAUNCHER, [LAUNCHER, *sys.argv[1:]])
    except OSError as error:
        print(f"outboard: cannot start {LAUNCHER}: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
