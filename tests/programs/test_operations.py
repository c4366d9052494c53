"""Each program's everyday operations: their results, and where their routines ran."""

import re
import sys

import pytest

ORDER = 150

# The routines of each operation, in double precision. Those after the bar stay on the host.
R = {
    "product": "gemm",
    "gram": "syrk",
    "solve": "gesv lange gecon",
    "inverse": "gesv lange gecon",
    "cholesky": "potrf",
    "definite_inverse": "potrf potri",
    "triangular_solve": "trsm",
    "qr": "| qrdc2",
    "pivoted_qr": "ormqr | geqp3",
    "least_squares": "| qrls",
    "symmetric_eigen": "syevr",
    "eigen": "geev",
    "svd": "gesdd",
}
OCTAVE = {
    "product": "gemm",
    "gram": "syrk",
    "solve": "getrf gecon getrs",
    "definite_solve": "potrf pocon potrs",
    "inverse": "getrf gecon getri",
    "definite_inverse": "potrf pocon potri",
    "cholesky": "potrf",
    "qr": "geqrf orgqr",
    "pivoted_qr": "orgqr | geqp3",
    "least_squares": "gelsd",
    "symmetric_eigen": "syev",
    "eigen": "geevx",
    "svd": "gesvd",
}
JULIA = {
    "product": "gemm",
    "gram": "syrk",
    "solve": "getrf getrs",
    "definite_solve": "potrf potrs",
    "symmetric_solve": "| sytrf",
    "inverse": "getrf getri",
    "cholesky": "potrf",
    "qr": "geqrt gemqrt",
    "least_squares": "ormqr trtrs | geqp3",
    "least_squares_by_qr": "geqrt gemqrt trtrs",
    "symmetric_eigen": "syevr",
    "eigen": "geevx",
    "svd": "gesdd",
}
SCIPY = {
    "product": "gemm",
    "gram": "syrk",
    "solve": "gesv",
    "definite_solve": "posv",
    "symmetric_solve": "| sytrf",
    "inverse": "getri",
    "cholesky": "potrf",
    "qr": "geqrf orgqr",
    "pivoted_qr": "orgqr | geqp3",
    "least_squares": "gelsd",
    "symmetric_eigen": "syevr",
    "some_eigenvalues": "syevr",
    "generalized_eigen": "sygvd",
    "eigen": "geev",
    "svd": "gesdd",
}
# Where the Python layer takes an operation whole, these are the calls that SciPy itself makes.
SCIPY_ALONE = {
    "solve": "getrf gecon getrs",
    "definite_solve": "potrf pocon potrs",
    "inverse": "getrf gecon getri",
}
SKLEARN = {
    "pca": "gesdd",
    "pca_by_covariance": "syrk syevd",
    "ridge": "syrk posv",
    "kernel_ridge": "posv",
    "regression": "gelsd",
    "gaussian_process": "potrf potrs",
}
TORCH = {
    "product": "gemm",
    "batched_product": "gemm_batch",
    "gradient": "gemm",
    "solve": "getrf getrs",
    "inverse": "getrf getrs",
    "cholesky": "potrf",
    "qr": "geqrf orgqr",
    "least_squares": "| gelsy",
    "least_squares_by_qr": "gels",
    "symmetric_eigen": "syevd",
    "eigen": "geev",
    "svd": "gesdd",
}


def check(result, routines):
    assert float(result.stdout) < 1e-11
    assert "outboard" not in result.stderr
    on_device, _, on_host = routines.partition("|")
    for name in on_device.split():
        assert result.report[f"d{name}"]["kept_on_host"] == {}, name
    for name in on_host.split():
        assert result.report[f"d{name}"]["kept_on_host"] == {"no device form": 1}, name


@pytest.mark.parametrize("blas", ["openblas", "reference", "mkl"])
@pytest.mark.parametrize("operation", R)
def test_r(outboard, programs, emulated, operation, blas):
    words = programs.command("Rscript"), programs.sources / "operations.R", operation, ORDER
    check(outboard.run(emulated, *words, env=programs.blas(blas)), R[operation])


@pytest.mark.parametrize("blas", ["openblas", "reference", "mkl"])
@pytest.mark.parametrize("operation", OCTAVE)
def test_octave(outboard, programs, emulated, operation, blas):
    words = programs.command("octave-cli"), programs.sources / "operations.m", operation, ORDER
    check(outboard.run(emulated, *words, env=programs.blas(blas)), OCTAVE[operation])


@pytest.mark.parametrize(
    ("blas", "file"),
    [("openblas", "/openblas-pthread/"), ("reference", "/lapack/liblapack"), ("mkl", "/libmkl_rt")],
)
def test_r_and_octave_have_the_library_that_they_are_given(outboard, programs, blas, file):
    variables = programs.blas(blas)
    r = "Rscript", "-e", "x <- solve(1); writeLines(readLines('/proc/self/maps'))"
    octave = "octave-cli", "--eval", "disp(fileread('/proc/self/maps'))"
    for name, *words in [r, octave]:
        maps = outboard("run", programs.command(name), *words, env=variables).stdout
        assert file in maps
        assert ("openblas" in maps.replace(str(outboard.folder), "")) == (blas == "openblas")


@pytest.mark.parametrize("operation", JULIA)
def test_julia(outboard, programs, emulated, operation):
    words = programs.file("julia/bin/julia"), programs.sources / "operations.jl", operation, ORDER
    check(outboard.run(emulated, *words), JULIA[operation])


@pytest.fixture
def run_python(outboard, programs, emulated):
    def run(origin, package, operation, *options):
        python = sys.executable if origin is None else programs.file(f"{origin}/bin/python")
        script = programs.sources / "operations.py"
        return outboard.run([*emulated, *options], python, script, package, operation, ORDER)

    return run


@pytest.mark.parametrize("origin", [None, "openblas", "mkl"], ids=["wheels", "openblas", "mkl"])
@pytest.mark.parametrize("operation", SCIPY)
def test_scipy(run_python, operation, origin):
    check(run_python(origin, "scipy", operation), SCIPY[operation])


@pytest.mark.parametrize("origin", ["wheels", "openblas", "mkl"])
@pytest.mark.parametrize("operation", SCIPY)
def test_scipy_without_the_layer(outboard, programs, emulated, operation, origin):
    python = programs.file(f"{origin}/bin/python"), "-E"  # ignores PYTHONPATH
    result = outboard.run(
        emulated, *python, programs.sources / "operations.py", "scipy", operation, ORDER
    )
    check(result, (SCIPY | SCIPY_ALONE)[operation])


@pytest.mark.parametrize("origin", ["wheels", "openblas", "mkl"])
@pytest.mark.parametrize("operation", SKLEARN)
def test_scikit_learn(run_python, operation, origin):
    check(run_python(origin, "sklearn", operation), SKLEARN[operation])


@pytest.mark.parametrize("origin", ["wheels", "mkl"])
@pytest.mark.parametrize("operation", TORCH)
def test_pytorch(run_python, operation, origin):
    check(run_python(origin, "torch", operation), TORCH[operation])


@pytest.mark.parametrize("operation", ["product", "batched_product"])
def test_pytorchs_own_mkl_takes_the_hosts_share(outboard, run_python, operation):
    outboard.environment["MKL_VERBOSE"] = "1"  # a line for each call that MKL gets
    result = run_python("wheels", "torch", operation, "--host-share", "0.5")
    verbose, result.stdout = result.stdout, re.sub("MKL_VERBOSE.*", "", result.stdout)
    check(result, TORCH[operation])
    assert "MKL_VERBOSE DGEMM(" in verbose


WIDE = "-fdefault-integer-8"
MKL_LAYERS = "-lmkl_sequential -lmkl_core"


@pytest.mark.parametrize(
    ("folders", "options", "variables"),
    [
        ("openblas-pthread", "-l:libopenblas.so.0", {}),
        ("openblas64-pthread", f"{WIDE} -l:libopenblas64.so.0", {}),
        ("lapack blas", "-l:liblapack.so.3 -l:libblas.so.3", {}),
        ("lapack64 blas64", f"{WIDE} -l:liblapack64.so.3 -l:libblas64.so.3", {}),
        (None, "-lmkl_rt", {}),
        (None, f"{WIDE} -lmkl_rt", {"MKL_INTERFACE_LAYER": "ILP64"}),
        (None, f"-lmkl_gf_lp64 {MKL_LAYERS}", {}),
        (None, f"{WIDE} -lmkl_gf_ilp64 {MKL_LAYERS}", {}),
    ],
)
@pytest.mark.parametrize("host_share", ["0", "0.5"])
def test_fortran(outboard, programs, emulated, folders, options, variables, host_share):
    paths = [outboard.netlib / name for name in folders.split()] if folders else ["mkl/lib"]
    search = [f"-Wl,--no-as-needed,-L,{path},-rpath,{path}" for path in map(programs.file, paths)]
    program = programs.compile("operations.f90", *search, *options.split())
    result = outboard.run([*emulated, "--host-share", host_share], program, env=variables)
    check(result, "gemm gesv posv syevd gesdd")
