"""Where the launcher and the libraries that were built with these files are."""

import os

_package = os.path.dirname(os.path.realpath(__file__))
# A wheel has bin/ and lib/ inside the package. Other trees have the package in lib/python/.
_in_wheel = os.path.isdir(os.path.join(_package, "lib"))
_root = _package if _in_wheel else os.path.normpath(os.path.join(_package, "../../.."))

LAUNCHER = os.path.join(_root, "bin", "outboard")
INTERPOSER = os.path.join(_root, "lib", "liboutboard_preload.so")
LIBRARY = os.path.join(_root, "lib", "liboutboard.so")
