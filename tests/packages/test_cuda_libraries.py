"""Which of NVIDIA's libraries are taken, among mocks that lie as the real ones do."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PLUGIN = Path(__file__).resolve().parents[2] / "build/lib/liboutboard_device_cuda.so"
pytestmark = pytest.mark.skipif(not PLUGIN.exists(), reason="needs a build with CUDA")

WHEELS, LOADER = "NVIDIA's wheels", "the system, on the loader's path"
NAMES = ["cuBLAS", "cuBLASLt", "cuSOLVER", "cuSPARSE", "nvJitLink"]


class Machine:
    """A virtual environment and a toolkit, both empty, and a driver for CUDA 13."""

    def __init__(self, outboard, mocks):
        self.outboard, self.mocks = outboard, mocks
        self.toolkit = outboard.folder / "toolkit/lib64"
        self.toolkit.mkdir(parents=True)
        self.driver = 13
        venv = outboard.folder / "an environment"
        self.python = venv / "bin/python"
        self.packages = venv / "lib/python{}.{}/site-packages".format(*sys.version_info)
        self.packages.mkdir(parents=True)
        self.python.parent.mkdir()
        real = Path(sys.executable).resolve()
        self.python.symlink_to(real)
        (venv / "pyvenv.cfg").write_text(f"home = {real.parent}\n")

    def add_toolkit(self, release):
        shutil.copytree(self.mocks / str(release), self.toolkit, dirs_exist_ok=True)

    def add_wheels(self, release, packages=None):
        for file in (self.mocks / str(release)).iterdir():
            part = "cu13" if release == 13 else file.name[3:].partition(".")[0].removesuffix("Lt")
            folder = (packages or self.packages) / "nvidia" / part.lower() / "lib"
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder)

    def ask(self, *words, **env):
        """The version, path and origin of each library, by name. All the text is in `said`."""
        search = f"{self.mocks}/driver/{self.driver}:{self.toolkit}"
        self.said = self.outboard.execute(*words, env={"LD_LIBRARY_PATH": search} | env).stdout
        rows = re.findall(r"(\w+) ([\d.]+): (/.*?), from (.*)", self.said)
        return {name: (version, Path(path), origin) for name, version, path, origin in rows}

    def doctor(self, *program, **env):
        return self.ask(self.outboard.path, "doctor", *program, **env)

    def probe(self, before=""):
        library = str(self.outboard.clients / "libcuda_probe.so")
        return (
            f"import ctypes\n{before}\nctypes.CDLL({library!r}).print_components({bytes(PLUGIN)})"
        )

    def inside_python(self, before="", **env):
        return self.ask(self.python, "-c", self.probe(before), **env)


@pytest.fixture
def machine(outboard, mock_nvidia, no_device):
    outboard.environment |= no_device
    return Machine(outboard, mock_nvidia)


def assert_all_from(found, release, folder, origin):
    assert list(found) == NAMES
    assert found["cuBLAS"][0] == f"{release}.1.2"
    assert found["cuSOLVER"][0] == f"{release - 1}.0.4"
    assert found["cuSPARSE"][0] == f"12.{release - 7}.3"
    assert found["nvJitLink"][0] == f"{release}.1"
    assert all(path.is_relative_to(folder) and said == origin for _, path, said in found.values())


@pytest.mark.parametrize("release", [12, 13])
def test_doctor_names_the_systems_libraries(machine, release):
    machine.driver = release
    machine.add_toolkit(release)
    assert_all_from(machine.doctor(), release, machine.toolkit, LOADER)
    assert f"NVIDIA driver: for CUDA {release}.2" in machine.said


@pytest.mark.parametrize("release", [12, 13])
def test_a_pythons_wheels_come_before_the_system(machine, release):
    machine.add_toolkit(13)
    machine.add_wheels(release)
    assert_all_from(machine.inside_python(), release, machine.packages, WHEELS)
    assert_all_from(machine.doctor(machine.python), release, machine.packages, WHEELS)
    assert_all_from(machine.doctor(), 13, machine.toolkit, LOADER)


def test_a_python_is_known_on_the_path_and_under_a_script(machine):
    machine.add_wheels(13)
    found = machine.ask("python", "-c", machine.probe(), PATH=str(machine.python.parent))
    assert_all_from(found, 13, machine.packages, WHEELS)
    (machine.outboard.folder / "plain").symlink_to(machine.python.parent)
    script = machine.outboard.folder / "script"
    script.write_text(f"#!{machine.outboard.folder}/plain/python\n{machine.probe()}")
    script.chmod(0o755)
    assert_all_from(machine.ask(script), 13, machine.packages, WHEELS)
    assert_all_from(machine.doctor(script), 13, machine.packages, WHEELS)


def test_nothing_is_loaded_from_a_folder_that_the_program_has_entered(machine):
    data = machine.outboard.folder / "data"
    machine.add_wheels(13, data / "lib/anything/site-packages")
    machine.add_toolkit(13)
    relative = machine.python.relative_to(machine.outboard.folder)
    found = machine.ask(relative, "-c", machine.probe("import os; os.chdir('data')"))
    assert_all_from(found, 13, machine.toolkit, LOADER)


def test_a_python_that_was_started_by_a_relative_path_keeps_its_own_wheels(machine):
    relative = machine.python.relative_to(machine.outboard.folder)
    other = machine.outboard.folder / "other project"
    machine.add_wheels(13)
    shutil.copytree(machine.python.parents[1], other / relative.parts[0], symlinks=True)
    module = shutil.copy(machine.outboard.clients / "libblas_narrow.so", machine.packages)
    before = f"ctypes.CDLL('{module}'); import os; os.chdir('{other}')"
    found = machine.ask(relative, "-c", machine.probe(before))
    assert_all_from(found, 13, machine.packages, WHEELS)
    assert_all_from(machine.doctor(relative), 13, machine.packages, WHEELS)


def test_wheels_are_found_by_pythons_path_and_beside_a_loaded_module(machine):
    elsewhere = machine.outboard.folder / "other/site-packages"
    machine.add_wheels(13, elsewhere)
    assert_all_from(machine.inside_python(PYTHONPATH=str(elsewhere)), 13, elsewhere, WHEELS)
    module = shutil.copy(machine.outboard.clients / "libblas_narrow.so", elsewhere)
    assert_all_from(machine.inside_python(f"ctypes.CDLL('{module}')"), 13, elsewhere, WHEELS)


def test_the_users_own_packages_count_unless_a_virtual_environment_hides_them(machine):
    base = machine.outboard.folder / "user"
    real = machine.python.resolve()
    machine.add_wheels(13, base / "lib" / real.name / "site-packages")
    machine.add_toolkit(13)
    assert_all_from(machine.doctor(real, PYTHONUSERBASE=str(base)), 13, base, WHEELS)
    settings = machine.python.parents[1] / "pyvenv.cfg"
    home = settings.read_text()
    for sees, folder, origin in ("false", machine.toolkit, LOADER), ("true", base, WHEELS):
        settings.write_text(f"{home}include-system-site-packages = {sees}\n")
        found = machine.doctor(machine.python, PYTHONUSERBASE=str(base))
        assert_all_from(found, 13, folder, origin)
    machine.add_wheels(13)
    found = machine.doctor(machine.python, PYTHONUSERBASE=str(base))
    assert_all_from(found, 13, machine.packages, WHEELS)


def test_the_wheels_beside_outboards_own_serve_any_program(machine, wheel):
    shutil.copytree(wheel.module, machine.packages / "outboard")
    machine.add_wheels(13)
    machine.outboard.path = machine.packages / "outboard/bin/outboard"
    assert_all_from(machine.doctor("sh"), 13, machine.packages, WHEELS)


@pytest.mark.parametrize(
    ("driver", "file", "text", "release"),
    [
        (13, "other", "", 13),
        (14, "other", "", 13),
        (12, "other", "", 12),
        (13, "torch/version.py", "debug = False\ncuda: Optional[str] = '12.8'\n", 12),
        (13, "torch/version.py", "cuda = None\n", 13),
        (13, "cupy_cuda12x-13.6.0.dist-info/METADATA", "", 12),
    ],
)
def test_of_two_releases_it_takes_that_of_the_driver_or_a_neighbour(
    machine, driver, file, text, release
):
    machine.driver = driver
    machine.add_wheels(12)
    machine.add_wheels(13)
    (machine.packages / file).parent.mkdir(exist_ok=True)
    (machine.packages / file).write_text(text)
    assert_all_from(machine.inside_python(), release, machine.packages, WHEELS)


def test_what_the_program_has_loaded_settles_it(machine):
    machine.add_wheels(13)
    machine.add_toolkit(12)
    found = machine.inside_python("ctypes.CDLL('libcublas.so.12')")
    assert_all_from(found, 12, machine.toolkit, "the CUDA that the process had loaded")
    found = machine.inside_python("ctypes.CDLL('libcusparse.so.12')")
    assert_all_from(found, 12, machine.toolkit, LOADER)


def test_the_variable_names_the_only_place(machine):
    machine.add_wheels(13)
    machine.add_toolkit(12)
    for folder in machine.toolkit, machine.toolkit.parent:
        found = machine.inside_python(OUTBOARD_CUDA_PATH=str(folder))
        assert_all_from(found, 12, machine.toolkit, "OUTBOARD_CUDA_PATH")
    assert machine.doctor(OUTBOARD_CUDA_PATH="/absent") == {}
    assert re.search(r"missing  cuBLAS: .*pip install 'outboard\[cuda\]'", machine.said)


def test_cuda_home_is_searched(machine):
    if "libcublas.so.12" in subprocess.getoutput("/sbin/ldconfig -p"):
        pytest.skip("this machine's own cuBLAS comes first")
    machine.add_toolkit(12)
    search = str(machine.mocks / "driver/12")
    found = machine.doctor(LD_LIBRARY_PATH=search, CUDA_HOME=str(machine.toolkit.parent))
    assert_all_from(found, 12, machine.toolkit, "the system, by CUDA_HOME")


def test_cusolver_may_come_from_elsewhere_but_not_from_another_release(machine):
    machine.add_wheels(13)
    machine.add_toolkit(13)
    (machine.packages / "nvidia/cu13/lib/libcusolver.so.12").unlink()
    found = machine.inside_python()
    assert (found["cuBLAS"][2], found["cuSOLVER"][2]) == (WHEELS, LOADER)

    machine.add_toolkit(12)  # whose cuSPARSE replaces the other
    assert list(machine.doctor(OUTBOARD_CUDA_PATH=str(machine.toolkit))) == NAMES[:2]
    assert re.search("missing  cuSOLVER: .*libcusparse.so.12 is not of CUDA 13", machine.said)


def test_a_damaged_library_is_passed_over_or_named(machine):
    machine.add_wheels(13)
    machine.add_toolkit(13)
    damaged = machine.packages / "nvidia/cu13/lib/libcublas.so.13"
    damaged.write_text("cut short")
    assert_all_from(machine.inside_python(), 13, machine.toolkit, LOADER)
    assert machine.doctor(OUTBOARD_CUDA_PATH=str(machine.packages)) == {}
    assert str(damaged) in machine.said


@pytest.mark.parametrize(("driver", "advice"), [(11, "525 or later"), (12, "outboard[cuda12]")])
def test_libraries_that_are_too_new_for_the_driver_are_refused(machine, driver, advice):
    machine.driver = driver
    machine.add_wheels(13)
    assert machine.doctor(OUTBOARD_CUDA_PATH=str(machine.packages)) == {}
    assert advice in machine.said
