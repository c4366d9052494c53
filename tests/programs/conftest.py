"""Finds the real programs: on the path, or where scripts/test-programs puts them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCES = Path(__file__).resolve().parent
INSTALLED = SOURCES.parent.parent / ".programs"


class Programs:
    sources = SOURCES

    def __init__(self, outboard):
        self.outboard = outboard

    def absent(self, what):
        if os.environ.get("PROGRAMS_REQUIRED"):
            pytest.fail(f"{what} is not installed")
        pytest.skip(f"needs {what}, which scripts/test-programs installs")

    def command(self, name):
        return shutil.which(name) or self.absent(name)

    def file(self, path):
        """A relative path is among those that scripts/test-programs installed."""
        return INSTALLED / path if (INSTALLED / path).exists() else self.absent(path)

    def blas(self, name):
        """Variables under which a program of the system's gets this BLAS and LAPACK."""
        variables = self._search_path(name)
        return variables | {"R_LD_LIBRARY_PATH": variables["LD_LIBRARY_PATH"]}  # R puts it first

    def _search_path(self, name):
        if name == "mkl":
            # Only these two, since conda's other libraries must not replace the system's.
            folder = self.outboard.folder / "mkl"
            folder.mkdir()
            for library in self.file("mkl/lib/libmkl_rt.so").parent.glob("libmkl_*"):
                (folder / library.name).symlink_to(library)
            for library in ["libblas.so.3", "liblapack.so.3"]:
                (folder / library).symlink_to("libmkl_rt.so")
            return {"LD_LIBRARY_PATH": str(folder), "MKL_THREADING_LAYER": "GNU"}
        folders = {"openblas": ["openblas-pthread"], "reference": ["blas", "lapack"]}[name]
        for folder in folders:
            self.file(self.outboard.netlib / folder)
        return self.outboard.reference_libraries(*folders)

    def compile(self, source, *options):
        program = self.outboard.folder / Path(source).stem
        words = self.command("gfortran"), SOURCES / source, "-o", program, *options
        subprocess.run(words, check=True)
        return program


@pytest.fixture
def programs(outboard):
    return Programs(outboard)
