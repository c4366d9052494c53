"""Jobs of two ranks under real launchers."""

import json
import re

import pytest


@pytest.fixture
def open_mpi(outboard, programs):
    outboard.environment |= {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "^tcp,openib,ofi,uct",  # leaves shared memory
        "OPENBLAS_NUM_THREADS": "1",
    }
    return [programs.command("mpirun.openmpi"), "--oversubscribe", "-n", "2"]


@pytest.fixture
def mpich(programs):
    return [programs.file("openblas/bin/mpiexec.hydra"), "-n", "2"]


@pytest.fixture(params=["open_mpi", "mpich"])
def mpirun(request):
    return request.getfixturevalue(request.param)


def offloaded_by_each_rank(outboard, routine):
    assert not (outboard.folder / "report.json").exists()
    counts = []
    for rank in range(2):
        report = json.loads((outboard.folder / f"report.rank{rank}.json").read_text())
        assert (report["rank"], report["problem"]) == (rank, None)
        counts += [row["offloaded"] for row in report["routines"] if row["name"] == routine]
    assert len(counts) == 2
    return counts


def test_hpl_passes_its_residual_check(outboard, programs, emulated, open_mpi):
    hpcc = programs.command("hpcc")
    # Two lines of title, and then the values of HPL.dat: order 256, blocks of 64, a 1 x 2 grid.
    values = "HPL.out 8 1 256 1 64 0 1 1 2 16.0 1 2 1 64 1 2 1 1 1 1 1 1 2 64 0 0 1 8 # 0 0 0 0"
    (outboard.folder / "hpccinf.txt").write_text("\n".join(["title", "title", *values.split(), ""]))
    outboard.execute(*open_mpi, outboard.path, "run", *emulated, "--report-json=report.json", hpcc)
    output = (outboard.folder / "hpccoutf.txt").read_text()
    assert re.search(r"^\|\|Ax-b\|\|_oo.* PASSED$", output, re.MULTILINE)
    assert "Success=1" in output
    assert "FAILED" not in output
    assert min(offloaded_by_each_rank(outboard, "dgemm")) > 0
    assert min(offloaded_by_each_rank(outboard, "dtrsm")) > 0


@pytest.mark.parametrize("launched", [True, False])
def test_scalapack_solves(outboard, programs, open_mpi, launched):
    library = programs.file(outboard.netlib / "libscalapack-openmpi.so")
    program = programs.compile("scalapack_solve.f90", library)
    before = [outboard.path, "run"] if launched else ["-x", f"LD_PRELOAD={outboard.preload}"]
    result = outboard.execute(*open_mpi, *before, program, env=outboard.emulated_variables())
    assert 0 < float(result.stdout) < 1
    assert min(offloaded_by_each_rank(outboard, "dgemm")) > 0


def test_ranks_report_apart_or_together(outboard, emulated, mpirun):
    program = outboard.clients / "scenario"
    options = *emulated, "--report", "--report-json", "report.json"
    tables = outboard.execute(*mpirun, outboard.path, "run", *options, program).stderr
    assert sorted(re.findall(r"^\[rank (\d)\] dgemm +1 +1 ", tables, re.MULTILINE)) == ["0", "1"]
    assert offloaded_by_each_rank(outboard, "dgemm") == [1, 1]
    assert outboard.run(emulated, *mpirun, program).report["dgemm"]["offloaded"] == 2


def test_ranks_divide_the_machine(outboard, mpirun):
    def threads(findings):
        return [int(count) for count in re.findall(r"staging threads: (\d+)", findings)]

    (alone,) = threads(outboard("doctor").stdout)
    words = *mpirun, "--bind-to", "none", outboard.path, "doctor", "--device", "emulated"
    findings = outboard.execute(*words).stdout
    assert threads(findings) == [max(1, alone // 2)] * 2
    for rank in range(2):
        assert f"rank {rank}, one of 2 on this machine, gets emulated and 1/2 of" in findings


@pytest.mark.parametrize(
    ("wrapper", "expected"),
    [("", ["cuda:0", "cuda:1"]), ("CUDA_VISIBLE_DEVICES=$rank", ["cuda:0", "cuda:0"])],
)
@pytest.mark.usefixtures("no_real_gpu")
def test_a_wrapper_may_give_each_rank_its_gpu(outboard, mpirun, wrapper, expected):
    script = f'rank=$OMPI_COMM_WORLD_LOCAL_RANK$MPI_LOCALRANKID; {wrapper} "$0" doctor; true'
    words = *mpirun, "sh", "-c", script, outboard.path
    findings = outboard.execute(*words, env={"CUDA_VISIBLE_DEVICES": "0,1"}).stdout
    assert sorted(re.findall(r"on this machine, gets (.*)", findings)) == expected
