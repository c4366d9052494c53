"""Which names are served, and which library each caller's calls reach."""

import shutil
import subprocess
import sys

import pytest

NEVER = ["--offload", "never"]
LOAD = """
        import ctypes, os, _ctypes
        def load(name, mode=os.RTLD_LOCAL):
            return ctypes.CDLL(f"{os.environ['CLIENTS']}/libcaller_{name}.so", mode)
"""


@pytest.fixture
def with_mocks(outboard):
    def run(options, source):
        return outboard.python(options, LOAD + source, env={"CLIENTS": str(outboard.clients)})

    return run


@pytest.mark.parametrize("share", [None, "0.5"])
def test_each_caller_keeps_its_own_blas(with_mocks, emulated, share):
    result = with_mocks(
        [*emulated, "--host-share", share] if share else NEVER,
        """
        callers = [load(name) for name in ["narrow", "wide", "with_blas_inside", "twin"]]
        for times, caller in enumerate(callers, 1):
            assert all(caller.multiply() for _ in range(times))
        print([caller.calls_received() for caller in callers])
        """,
    )
    assert result.stdout == "[1, 2, 3, 4]\n"
    assert result.report["dgemm"]["offloaded"] == (10 if share else 0)


def test_global_blas_takes_only_callers_loaded_after_it(with_mocks):
    result = with_mocks(
        NEVER,
        """
        early, everyones = load("narrow"), load("twin", os.RTLD_GLOBAL)
        late = load("with_blas_inside")
        assert early.multiply() and late.multiply() and late.multiply()
        print(early.calls_received(), everyones.calls_received(), late.calls_received())
        """,
    )
    assert result.stdout == "1 2 0\n"


def test_caller_without_a_blas_gets_the_nearest(with_mocks):
    result = with_mocks(
        NEVER,
        """
        far, near, caller = load("wide"), load("narrow"), load("unlinked")
        print(caller.multiply(), far.calls_received(), near.calls_received())
        """,
    )
    assert result.stdout == "1 0 1\n"


def test_a_library_uses_the_blas_of_the_module_that_loaded_it(with_mocks):
    result = with_mocks(
        NEVER,
        """
        assert load("top").multiply()
        print(load("twin").calls_received(), load("narrow").calls_received())
        """,
    )
    assert result.stdout == "1 0\n"


def test_a_blas_is_known_by_a_link_to_it(outboard, with_mocks):
    for name in ["libcaller_narrow.so", "libcaller_twin.so", "libblas_narrow.so"]:
        shutil.copy(outboard.clients / name, outboard.folder)
    (outboard.folder / "libblas_twin.so").symlink_to("libblas_narrow.so")
    result = with_mocks(
        NEVER,
        """
        first, nearer = ctypes.CDLL("./libcaller_narrow.so"), load("with_blas_inside")
        assert ctypes.CDLL("./libcaller_twin.so").multiply()
        print(first.calls_received(), nearer.calls_received())
        """,
    )
    assert result.stdout == "1 0\n"


@pytest.mark.parametrize(
    ("integer", "scope", "names"),
    [
        ("int", "RTLD_DEEPBIND", ["narrow", "twin"]),
        ("int", "RTLD_LOCAL", ["narrow", "twin"]),
        ("long", "RTLD_DEEPBIND", ["wide"]),
    ],
)
def test_calls_through_a_trampoline_reach_its_latest_blas(with_mocks, integer, scope, names):
    result = with_mocks(
        NEVER,
        f"""
        os.chdir(os.environ["CLIENTS"])
        trampoline = ctypes.CDLL("./libblastrampoline.so", os.RTLD_DEEPBIND)
        caller = load("julia_{integer}", os.{scope})
        for name in {names}:
            path = f"./libblas_{{name}}.so"
            trampoline.lbt_forward(path.encode())
            print(caller.multiply(), ctypes.CDLL(path).calls_received())
        """,
    )
    assert result.stdout == "1 1\n" * len(names)
    assert result.report["dgemm"]["calls"] == len(names)


def test_callers_that_jump_are_right_whatever_their_integer_width(with_mocks):
    result = with_mocks(
        NEVER,
        """
        for name, integer in [("wide", ctypes.c_long), ("narrow", ctypes.c_int)] * 2:
            one, x = (integer * 2)(1, -1), (ctypes.c_double * 1)(3)
            c = (ctypes.c_double * 1)(1)
            load(name).jump(b"N", b"N", one, one, one, x, x, one, x, one, x, c, one)
            print(c[0])
        """,
    )
    assert result.stdout == "30.0\n" * 4


def test_a_constructor_may_wait_for_a_thread_that_calls(outboard):
    source = f"import ctypes; ctypes.CDLL('{outboard.clients}/libcaller_constructor.so')"
    assert outboard("run", sys.executable, "-c", source).stdout == "1\n"


def test_module_loaded_in_the_place_of_another_gets_its_own_blas(with_mocks):
    result = with_mocks(
        NEVER,
        """
        blas = [ctypes.CDLL(f"{os.environ['CLIENTS']}/libblas_{n}.so") for n in ["narrow", "twin"]]
        places = set()
        for name in ["narrow", "twin", "twin"]:
            caller = load(name)
            assert caller.multiply()
            places.add(ctypes.cast(caller.multiply, ctypes.c_void_p).value)
            _ctypes.dlclose(caller._handle)
        print(len(places), [library.calls_received() for library in blas])
        """,
    )
    assert result.stdout == "1 [1, 2]\n"


@pytest.mark.parametrize("name", ["partial_narrow", "partial_wide"])
def test_saxpy_is_enough_to_tell_the_integer_width(with_mocks, emulated, name):
    result = with_mocks(emulated, f"        print(load('{name}').multiply())")
    assert result.stdout == "1\n"
    assert result.report["dgemm"]["offloaded"] == 1


def test_unknown_integer_width_is_forwarded(with_mocks, emulated):
    result = with_mocks(
        emulated,
        """
        caller = load("bare")
        print(caller.multiply(), caller.calls_received())
        """,
    )
    assert result.stdout == "1 1\n"
    assert result.report["dgemm"]["kept_on_host"] == {"integer width unknown": 1}


@pytest.mark.parametrize("offloaded", [0, 9])
def test_every_name_computes_even_without_any_blas(outboard, emulated, offloaded):
    result = outboard.python(
        emulated if offloaded else NEVER,
        """
        from ctypes import *
        # With alpha = 2, A = 4, B = 3, beta = 5 and C = 6. Letters are flags, and 1 is a size.
        routines = {"gemm": ("NN111xa1b1yc1", 54), "trmm": ("LUND11xa1c1", 48),
                    "trsm": ("LUND11xa1c1", 3), "symm": ("LU11xa1b1yc1", 54),
                    "hemm": ("LU11xa1b1yc1", 54), "syrk": ("UN11xa1yc1", 62),
                    "herk": ("UN11Xa1Yc1", 62), "syr2k": ("UN11xa1b1yc1", 78),
                    "her2k": ("UN11xa1b1Yc1", 78)}
        flags = {"N": 111, "U": 121, "D": 131, "L": 141}
        numbers = {"x": 2, "a": 4, "b": 3, "y": 5, "c": 6}
        for pattern in ["%s_", "%s_64_", "scipy_%s_", "scipy_%s_64_", "cblas_%s", "cblas_%s64_",
                        "cblas_%s_64", "scipy_cblas_%s", "scipy_cblas_%s64_"]:
            cblas, size = "cblas" in pattern, c_int64 if "64" in pattern else c_int32
            for name, (signature, expected) in routines.items():
                for precision in "cz" if name.startswith("he") else "sdcz":
                    real = c_float if precision in "sc" else c_double
                    arguments = [101] if cblas else []
                    for code in signature:
                        if code in flags:
                            value = flags[code] if cblas else code.replace("D", "N").encode()
                        elif code == "1":
                            value = size(1) if cblas else byref(size(1))
                        elif cblas and (code in "XY" or (code in "xy" and precision in "sd")):
                            value = real(numbers[code.lower()])
                        else:
                            value = (real * 2)(numbers[code.lower()])
                        arguments.append(value)
                    getattr(CDLL(None), pattern % (precision + name))(*arguments)
                    assert list(arguments[-2]) == [expected, 0], pattern % (precision + name)
        """,
    )
    counts = [(row["calls"], row["offloaded"]) for row in result.report.values()]
    assert counts == [(9, offloaded)] * 30


def test_a_call_that_nests_is_counted_once(outboard):
    # Netlib's cblas_dgemm calls dgemm_.
    folder = subprocess.getoutput("dirname /usr/lib/*/blas/libblas.so.3")
    result = outboard.python(
        NEVER,
        f"""
        from ctypes import *
        CDLL("{folder}/libblas.so.3", RTLD_GLOBAL)
        a, c = c_double(3), c_double(0)
        CDLL(None).cblas_dgemm(101, 111, 111, 1, 1, 1, a, byref(a), 1, byref(a), 1, c, byref(c), 1)
        print(c.value)
        """,
    )
    assert result.stdout == "27.0\n"
    assert result.report["dgemm"]["calls"] == 1


def test_interposer_needs_libc_alone_and_the_engine_no_cpp_runtime(outboard):
    def needed(path):
        lines = outboard.execute("readelf", "-d", path).stdout.splitlines()
        return {line.split("[")[1].split(".so")[0] for line in lines if "NEEDED" in line}

    assert needed(outboard.preload) == {"libc"}
    # Before glibc 2.34, most of pthreads is a library of its own.
    imports = outboard.execute("nm", "-Du", "--without-symbol-versions", outboard.preload).stdout
    of_threads = {name for name in imports.split() if name.startswith(("pthread_", "sem_"))}
    assert of_threads == {"pthread_mutex_lock", "pthread_mutex_unlock"}
    for library in outboard.preload.parent.glob("*.so"):
        assert not needed(library) & {"libstdc++", "libcuda", "libcudart", "libcublas"}


def test_engine_is_loaded_only_for_a_large_call(outboard):
    source = """
import numpy as np
for order in [50, 200]:
    np.ones((order, order)) @ np.ones((order, order))
    maps = open("/proc/self/maps").read()
    print("liboutboard.so" in maps, "libcuda" in maps)
"""
    result = outboard("run", sys.executable, "-c", source)
    assert result.stdout == "False False\nTrue False\n"


@pytest.mark.parametrize("offload", ["never", "always"])
def test_a_program_that_finds_our_gemm_batch_keeps_its_blas(outboard, offload):
    source = f"""
        from ctypes import *
        blas = CDLL("{outboard.netlib}/blas/libblas.so.3", RTLD_GLOBAL)
        numbers = (c_double * 4)(2, 3, 1, 1)
        at = lambda *places: (c_void_p * 2)(*(addressof(numbers) + 8 * each for each in places))
        plain, one, two = (byref(c_int(value)) for value in (111, 1, 2))
        scalar = byref(c_double(1))
        CDLL(None).cblas_dgemm_batch(
            102, plain, plain, one, one, one, scalar, at(0, 1), one, at(1, 1), one, scalar,
            at(2, 3), one, 1, two)
        assert numbers[:] == [2, 3, 7, 10]
    """
    report = outboard.python(["--device", "emulated", "--offload", offload], source).report
    assert list(report) == ["dgemm_batch"]
    assert report["dgemm_batch"]["offloaded"] == (offload == "always")
