"""The programs in examples/cpp, built as a user would against an installed tree."""

import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "examples" / "cpp"
FLAGS = "-O0 -Wall -Wextra -Wshadow -Wconversion -Wpedantic -Werror"
WRAPPERS = [("opencv_image", "sgemm"), ("eigen_map", "dgemm")]
NEEDS = {"opencv_image": "libopencv-core-dev", "eigen_map": "libeigen3-dev"}


@pytest.fixture(scope="session")
def example(installed):
    """Gives a program's path. Each is built once, when it is first wanted."""
    build = installed.folder / "cpp-examples"
    options = [
        f"-DCMAKE_PREFIX_PATH={installed.prefix}",
        f"-DCMAKE_CXX_FLAGS={FLAGS}",
    ]
    configure = ["cmake", "-G", "Ninja", "-S", SOURCE, "-B", build, *options]
    log = subprocess.run(configure, check=True, stdout=subprocess.PIPE, text=True).stdout

    def path(name):
        if f"Leaving out {name}" in log:
            pytest.skip(f"needs {NEEDS[name]}")
        subprocess.run(["cmake", "--build", build, "--target", name], check=True)
        return build / name

    return path


def test_a_resident_chain_moves_nothing(outboard, example, device):
    result = outboard.linked(device, example("resident_chain"))
    for name in "dsyrk", "daxpy", "dgemv", "dposv":
        row = result.report[name]
        assert row["calls"] == row["offloaded"] == 1, name
        assert row["bytes_to_device"] == row["bytes_from_device"] == 0, name
        assert name in result.stdout


def test_resident_arrays_need_a_device(outboard, example, no_device):
    result = outboard.execute(example("resident_chain"), env=no_device, status=2)
    assert "device" in result.stderr


@pytest.mark.parametrize(("name", "routine"), WRAPPERS)
def test_wrapped_matrices_reach_the_device(outboard, example, device, name, routine):
    result = outboard.linked(device | {"OUTBOARD_OFFLOAD": "always"}, example(name))
    assert result.stdout.startswith("Page-locked")
    assert result.report[routine]["offloaded"] == 1


@pytest.mark.parametrize(("name", "routine"), WRAPPERS)
def test_wrapped_matrices_work_without_a_device(outboard, example, no_device, name, routine):
    result = outboard.linked(no_device, example(name))
    assert result.stdout.startswith("Ordinary")
    assert (result.report[routine]["calls"], result.report[routine]["offloaded"]) == (1, 0)
