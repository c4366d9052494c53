"""Programs that link an installed tree, which has since been moved."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("linked.c")
FORCED = {"OUTBOARD_DEVICE": "emulated", "OUTBOARD_OFFLOAD": "always"}


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="needs pkg-config")
def test_pkg_config_links_the_library_and_the_interposer_to_one_engine(outboard, installed, device):
    env = {"PKG_CONFIG_PATH": str(installed.prefix / "lib" / "pkgconfig")}
    found = outboard.execute(
        "pkg-config", "--cflags", "--libs", "outboard", "outboard-offload", env=env
    )
    strict = ["-std=c99", "-pedantic-errors", "-DLIBRARY", "-Wl,--as-needed"]
    outboard.execute("cc", *strict, SOURCE, *shlex.split(found.stdout), "-lblas", "-o", "program")
    assert "libblas" in outboard.execute("ldd", "program").stdout
    result = outboard.linked(device, "./program")
    assert result.stdout == "30\n5\n"
    # The program's own call has forced this one.
    assert result.report["dgemm"]["offloaded"] == 1
    assert result.report["dnrm2"]["offloaded"] == 2


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
def test_find_package_gives_every_target(outboard, installed):
    examples = SOURCE.parents[2] / "examples"
    [automatic_offload] = (examples / "mkl_ao").glob("*.c")
    (outboard.folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.16)
        project(Users C)
        find_package(Outboard 0.1 REQUIRED)
        add_executable(plain "{SOURCE}")
        target_link_libraries(plain Outboard::offload blas)
        add_executable(cula "{examples}/cula/solve.c")
        target_link_libraries(cula Outboard::cula m)
        add_executable(mkl "{automatic_offload}")
        target_link_libraries(mkl Outboard::mkl_ao blas m)
    """)
    outboard.execute("cmake", "-B", "built", f"-DCMAKE_PREFIX_PATH={installed.prefix}")
    outboard.execute("cmake", "--build", "built")
    for program in "plain", "cula", "mkl":
        report = outboard.linked(FORCED, f"built/{program}").report
        assert sum(row["offloaded"] for row in report.values()) > 0, program

    # The launcher, here another tree's, must not count the call twice.
    report = outboard.run(["--device", "emulated", "--offload", "always"], "built/plain").report
    assert report["dgemm"]["calls"] == report["dgemm"]["offloaded"] == 1


def test_the_library_exports_only_its_own_names(outboard):
    listing = subprocess.check_output(
        ["nm", "-D", "--defined-only", outboard.build / "lib" / "liboutboard.so"], text=True
    )
    names = [line.split()[-1] for line in listing.splitlines()]
    assert "outboard_dgemm" in names
    assert [name for name in names if not name.startswith("outboard_")] == []
