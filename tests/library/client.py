"""The C interface through ctypes, for the scripts that tests run in processes of their own."""

import ctypes
import json
from pathlib import Path

import numpy as np

ORDINARY, PAGE_LOCKED, ZERO_COPY, WRITE_COMBINED, RESIDENT = 0, 1, 2, 4, 8
BAD_ARGUMENT, NO_DEVICE, DEVICE_FAILED, NO_HOST_LIBRARY = 1, 3, 5, 6
HOST, ALL = -1, -2

library = ctypes.CDLL(str(Path(__file__).parents[2] / "build" / "lib" / "liboutboard.so"))
library.outboard_error_message.restype = ctypes.c_char_p


def converted(argument):
    if isinstance(argument, np.ndarray):
        return argument.ctypes
    for kind, convert in (str, ord), (int, ctypes.c_int64), (float, ctypes.c_double):
        if isinstance(argument, kind):
            return convert(argument)
    return argument


def status(name, *arguments):
    return getattr(library, f"outboard_{name}")(*map(converted, arguments))


def message():
    return library.outboard_error_message().decode()


def call(name, *arguments):
    assert status(name, *arguments) == 0, message()


def ask(name, *arguments, dtype=np.int32):
    """The first element of what the function stores at its last argument."""
    result = np.zeros(64, dtype)
    call(name, *arguments, result)
    return result[0].item()


def allocate(kind, count):
    return ask("allocate", kind, 8 * count, dtype=np.int64)


def on_host(address, count):
    return np.ctypeslib.as_array((ctypes.c_double * count).from_address(address))


def resident(array):
    address = allocate(RESIDENT, array.size)
    call("copy_matrix", array.size, 1, 8, array, array.size, address, array.size)
    return address


def fetched(address, shape):
    array = np.empty(shape, order="F")
    call("copy_matrix", array.size, 1, 8, address, array.size, array, array.size)
    return array


def whole_numbers(*shape):
    return np.asfortranarray(np.random.default_rng(1).integers(-3, 4, shape), float)


def square(a, c, order, beta=0.0):
    return status("dgemm", "N", "N", order, order, order, 1.0, a, order, a, order, beta, c, order)


def report():
    text = ctypes.create_string_buffer(1 << 20)
    call("report", 1, text, len(text), None)
    return json.loads(text.value)
