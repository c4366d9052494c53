"""Run by every Python that finds this folder on PYTHONPATH, so it must parse in all versions."""

import os
import sys

if sys.version_info >= (3, 9):  # noqa: UP036
    __import__("_outboard_hook").watch_imports()

# Step aside for the sitecustomize that this one hides. If there is none, `site` expects the
# ImportError.
here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
del sys.modules["sitecustomize"]
__import__("sitecustomize")
