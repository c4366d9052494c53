"""What only the OpenCL device has. The tests of every device run on it too: see conftest.py."""

import json
import os
import re
import shutil
import sysconfig
import textwrap
from pathlib import Path

import pytest

PRODUCT = """
import numpy as np
from scipy.linalg import blas
def multiply(order, kind="f"):
    a = np.random.default_rng(order).integers(-3, 4, (order, order))
    gemm = blas.get_blas_funcs("gemm", dtype=kind)
    assert (gemm(1, a, a.T, 2, a) == np.einsum("ij,kj", a, a) + 2 * a).all()
"""
ALWAYS = ["--offload", "always"]


def run(outboard, options, source, env=None):
    return outboard.python(options, PRODUCT + textwrap.dedent(source), env=env)


def places(row):
    return row["offloaded"], row["kept_on_host"]


@pytest.fixture
def disguise(outboard, opencl):
    """Variables under which the device seems another: see clients/opencl_disguise.cpp."""

    def variables(**settings):
        layer = {"OPENCL_LAYERS": str(outboard.clients / "libopencl_disguise.so")}
        return layer | {f"DISGUISE_{name.upper()}": str(value) for name, value in settings.items()}

    # A loader that knows of layers has their variable's name in it.
    probe = """
        import ctypes, re
        ctypes.CDLL("libOpenCL.so.1")
        loader = re.search(r"/.*libOpenCL.*", open("/proc/self/maps").read())[0]
        print(b"OPENCL_LAYERS" in open(loader, "rb").read())
    """
    if not Path(variables()["OPENCL_LAYERS"]).exists() or "True" not in (
        outboard.python([], probe).stdout
    ):
        pytest.skip("needs OpenCL's headers and ICD loader to have layers")
    return variables


@pytest.fixture
def unknown_driver(outboard, no_real_gpu):
    """PoCL, under a name that does not say that it is for CPUs."""
    listed = Path("/etc/OpenCL/vendors/pocl.icd")
    if not listed.exists():
        pytest.skip("needs PoCL")
    link = outboard.folder / "libvendor.so"
    link.symlink_to(
        Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), listed.read_text().strip())
    )
    (outboard.folder / "pocl").symlink_to(link.resolve().with_name("pocl"))  # its own plug-ins
    (outboard.folder / "vendor.icd").write_text(f"{link}\n")
    return {"OCL_ICD_VENDORS": str(outboard.folder)}


def test_a_loader_that_damages_the_environment_harms_neither_program_nor_child(
    outboard, opencl, no_real_gpu
):
    # Debian's loader does not, so a driver that it loads does what NVIDIA's loader and PoCL do.
    driver = """
        #include <stdlib.h>
        #include <string.h>
        __attribute__((constructor)) static void start(void) {
          strtok(getenv("OCL_ICD_FILENAMES"), ":");
          setenv("SET_BY_DRIVER", "1", 1);
        }
    """
    outboard.execute("cc", "-shared", "-fPIC", "-xc", "-", "-o", "libcutting.so", input=driver)
    vendors = shutil.copytree("/etc/OpenCL/vendors", outboard.folder / "vendors")
    (vendors / "cutting.icd").write_text(f"{outboard.folder}/libcutting.so\n")
    source = """
        import os
        assert "SET_BY_DRIVER" not in os.environ
        multiply(40)
        os.system("echo $OCL_ICD_FILENAMES $SET_BY_DRIVER")
    """
    env = {"OCL_ICD_VENDORS": f"{vendors}/", "OCL_ICD_FILENAMES": "first.so:second.so"}
    result = run(outboard, opencl, source, env)
    assert result.stdout == "first.so:second.so 1\n"
    assert places(result.report["sgemm"]) == (1, {})


def test_auto_never_takes_a_cpu(outboard, opencl, unknown_driver):
    for driver in {"OCL_ICD_VENDORS": "pocl.icd"}, unknown_driver:
        report = run(outboard, ALWAYS, "multiply(40)", driver).report
        assert places(report["sgemm"]) == (0, {"no device": 1})
        listing = json.loads(outboard("devices", "--json", env=driver).stdout)
        assert listing["devices"] == [] and listing["others"][0]["id"] == "opencl:0"
        assert "used only with `--device opencl:0`" in outboard("doctor", env=driver).stdout


def test_auto_takes_a_gpu_that_cuda_lacks(outboard, disguise, unknown_driver):
    library = outboard.build / "lib" / "liboutboard.so"
    source = f"import ctypes; print(ctypes.CDLL('{library}').outboard_start_device(0))"
    for kind, starts in ("gpu", True), ("cpu", False):
        result = outboard.python([], source, env=unknown_driver | disguise(type=kind))
        assert (result.stdout == "0\n") == starts


def test_auto_leaves_nvidias_gpu_to_cuda(outboard, gpu, opencl):
    listing = json.loads(outboard("devices", "--json").stdout)
    assert {device["id"].split(":")[0] for device in listing["devices"]} == {"cuda"}
    assert listing["others"][0]["id"] == "opencl:0"


@pytest.mark.parametrize(
    ("library", "is_valid", "named"),
    [
        ("libOpenCL.so.1", False, "libOpenCL.so.1.*install an ICD loader"),
        ("libOpenCL.so.1", True, r"libOpenCL.so.1 lacks cl\w+"),
        ("libclblast.so.1", False, "libclblast.so.1.*install CLBlast"),
        ("libclblast.so.1", True, "libclblast.so.1 lacks CLBlastSgemm"),
        ("vendor.icd", False, "no OpenCL platform.*libabsent.so is missing"),
        ("nothing", False, "no OpenCL platform is installed"),
    ],
)
def test_what_is_missing_is_named_and_the_host_does_the_work(
    outboard, opencl, library, is_valid, named
):
    other = (outboard.clients / "libblas_narrow.so").read_bytes()
    (outboard.folder / library).write_bytes(other if is_valid else b"libabsent.so\n")
    search = filter(None, [str(outboard.folder), os.environ.get("LD_LIBRARY_PATH")])
    env = {"LD_LIBRARY_PATH": ":".join(search), "OUTBOARD_DEVICE": opencl[1]}
    if not library.startswith("lib"):
        env |= {"OCL_ICD_VENDORS": str(outboard.folder), "OCL_ICD_FILENAMES": ""}
    assert re.search(named, outboard("doctor", env=env, status=1).stdout)

    env |= {"LD_PRELOAD": str(outboard.preload), "OUTBOARD_OFFLOAD": "always"}
    result = outboard.linked(env, outboard.clients / "scenario", "also-at-exit")
    assert result.stdout == "right\nright\n" and re.search(named, result.stderr)
    assert result.report["dgemm"]["kept_on_host"] == {"no device": 2}


def test_doctor_names_what_opencl_lacks_when_no_gpu_is_found(outboard, opencl, no_device):
    findings = outboard("doctor", env=no_device).stdout
    assert re.search("missing +OpenCL.*no OpenCL platform is installed", findings)


@pytest.mark.opencl
def test_doctor_passes_with_and_without_double_precision(outboard, opencl, disguise):
    for single in 0, 1:
        findings = outboard("doctor", *opencl[:2], env=disguise(single=single)).stdout
        assert re.search("product is right\n.*solve is right", findings)
        assert ("no double precision" in findings) == single
    listing = outboard("devices", "--json", *opencl[:2], env=disguise(single=1)).stdout
    assert set(json.loads(listing)["devices"][0]["gflops"]) == {"sgemm", "cgemm"}


def test_without_double_precision_only_single_is_offloaded(outboard, opencl, disguise):
    source = """
        import scipy.linalg as sl
        for kind in "df":
            multiply(70, kind)
            a = np.random.default_rng(1).standard_normal((150, 150)).astype(kind)
            definite = a + a.T + 60 * np.eye(150, dtype=kind)
            for matrix, x in (
                (a, sl.lu_solve(sl.lu_factor(a), a[:, 3])),
                (definite, sl.cho_solve(sl.cho_factor(definite), a[:, 3])),
            ):
                assert abs(np.einsum("ij,j", matrix, x) - a[:, 3]).max() < 1e3 * np.finfo(kind).eps
    """
    report = run(outboard, opencl, source, disguise(single=1)).report
    for routine in "gemm", "getrf", "getrs", "potrf", "potrs":
        assert places(report[f"s{routine}"]) == (1, {})
        assert places(report[f"d{routine}"]) == (0, {"unsupported": 1})
    # Later programs expect these kernels to be in the driver's cache.
    built = {path.name for path in outboard.folder.glob("cache/outboard/built-*/*")}
    assert built == {name for name in report if name.startswith("s")}


@pytest.mark.opencl
def test_a_problem_is_cut_to_fit_the_largest_buffer(outboard, opencl, disguise):
    report = run(outboard, opencl, "multiply(600)", disguise(buffer=1 << 20)).report
    assert places(report["sgemm"]) == (1, {})
    assert report["sgemm"]["bytes_to_device"] > 3 * 600 * 600 * 4  # some blocks crossed again


def test_an_array_past_the_largest_buffer_is_refused_for_that(outboard, opencl, disguise):
    source = f"""
        import ctypes
        library = ctypes.CDLL("{outboard.build}/lib/liboutboard.so")
        library.outboard_error_message.restype = ctypes.c_char_p
        place = ctypes.c_void_p()
        assert library.outboard_allocate(8, ctypes.c_size_t(2 << 20), ctypes.byref(place))
        print(library.outboard_error_message())
    """
    result = run(outboard, opencl, source, disguise(buffer=1 << 20))
    assert "at most 1048576 bytes at once, not 2097152" in result.stdout


def test_a_long_solve_stays_off_a_device_that_has_the_hosts_memory(outboard, opencl, no_real_gpu):
    source = """
        from outboard._sparse.products import Description, should_move
        sizes = Description(10**6, 10**6, 10**7, precision=1, index_bytes=4)
        print(should_move(sizes, 1, 0.1, 10**6, moves_vectors=False))
    """
    assert run(outboard, ["--device", "emulated"], source).stdout == "True\n"
    result = run(outboard, opencl[:2], source)
    assert result.stdout == "False\n"
    assert places(result.report["dcsrmv"]) == (0, {"host is faster": 1})


@pytest.mark.opencl
@pytest.mark.parametrize("launch", [1, 40, 150])
def test_the_host_finishes_after_a_fault(outboard, opencl, disguise, launch):
    options = [*opencl, "--max-memory", "1M", "--report"]
    result = run(outboard, options, "multiply(500); multiply(20)", disguise(fail_at=launch))
    assert places(result.report["sgemm"]) == (0, {"device failed": 2})
    assert "out of resources" in result.stderr


@pytest.mark.opencl
def test_other_lapack_runs_on_the_host_whose_products_offload(outboard, opencl):
    source = """
        import ctypes
        ctypes.CDLL("liblapack.so.3", ctypes.RTLD_GLOBAL)
        a = np.random.default_rng(2).standard_normal((300, 300)).astype("f")
        r, tau, work = a.copy("F"), np.zeros(300, "f"), np.zeros(30000, "f")
        n, length, info = (np.full(1, value, np.intc) for value in (300, len(work), 7))
        ctypes.CDLL(None).sgeqrf_(*(x.ctypes for x in (n, n, r, n, tau, work, length, info)))
        assert info == 0
        r = np.triu(r)
        assert np.allclose(np.einsum("ki,kj", r, r), np.einsum("ki,kj", a, a), atol=0.01)
    """
    report = run(outboard, opencl, source, outboard.reference_libraries("lapack", "blas")).report
    assert places(report["sgeqrf"]) == (0, {"unsupported": 1})
    for name in "sgemm", "strmm":
        assert report[name]["offloaded"] == report[name]["calls"] > 0


@pytest.mark.opencl
def test_a_bad_tile_gives_one_warning_and_the_default(outboard, opencl):
    result = run(outboard, opencl, "multiply(30)", {"OUTBOARD_OPENCL_TILE": "wide"})
    assert result.stderr.count("OUTBOARD_OPENCL_TILE 'wide'") == 1
    assert places(result.report["sgemm"]) == (1, {})


def run_compiled(outboard, program, pattern):
    words = outboard.build / "bin" / program, f"--gtest_filter={pattern}"
    output = outboard.execute(*words, env={"OUTBOARD_DEVICE": "opencl:0"}).stdout
    assert re.search(r"PASSED +\] [1-9]", output), output


def test_a_sample_of_the_compiled_tests(outboard, opencl):
    four_precisions = "*.ComputesEveryRoutine*:*.IgnoresNaN*"
    run_compiled(outboard, "engine_tests", f"Device/Conformance.*/opencl-{four_precisions}")
    run_compiled(outboard, "library_tests", "CMemory.Bytes*:Sparse.TakesAnyMix*:Sparse.RunsWhere*")


@pytest.mark.opencl
@pytest.mark.parametrize("suite", ["Conformance", "Offload", "Divided", "Lapack"])
def test_the_engines_compiled_tests(outboard, opencl, suite):
    run_compiled(outboard, "engine_tests", f"Device/{suite}.*/opencl")


@pytest.mark.opencl
def test_the_librarys_compiled_tests(outboard, opencl):
    run_compiled(outboard, "library_tests", "*")
