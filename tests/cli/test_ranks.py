"""What a rank gets, from the variables that its launcher would set."""

import json
import os
import re
import sys

import pytest


def open_mpi(local, count):
    values = {"RANK": local + 8, "SIZE": 16, "LOCAL_RANK": local, "LOCAL_SIZE": count}
    return {f"OMPI_COMM_WORLD_{name}": str(value) for name, value in values.items()}


def mvapich(local, count):
    return {name.replace("OMPI", "MV2"): value for name, value in open_mpi(local, count).items()}


def mpich(local, count):
    values = {"PMI_RANK": local + 8, "PMI_SIZE": 16}
    values |= {"MPI_LOCALRANKID": local, "MPI_LOCALNRANKS": count}
    return {name: str(value) for name, value in values.items()}


def slurm(local, count):
    values = {"PROCID": local + 8, "STEP_NUM_TASKS": 16, "LOCALID": local, "NODEID": 3}
    values["STEP_TASKS_PER_NODE"] = f"1(x2),{count}(x2),7"
    return {f"SLURM_{name}": str(value) for name, value in values.items()}


@pytest.fixture
def doctor(outboard):
    """Runs doctor as a rank, under a launcher that has the GPUs of `job`."""

    def run(variables, job="0,1", before=()):
        settings = [f"{name}={value}" for name, value in variables.items()]
        # Doctor finds a device that is named and absent broken, and the shell must stay.
        launcher = "sh", "-c", '"$@"; true', "sh"
        words = *launcher, "env", *settings, *before, outboard.path, "doctor"
        return outboard.execute(*words, env={"CUDA_VISIBLE_DEVICES": job}).stdout

    return run


def devices(findings):
    return re.findall(r"on this machine, gets (.*)", findings)


@pytest.mark.parametrize("launcher", [open_mpi, mvapich, mpich, slurm])
def test_each_launchers_ranks_take_the_named_devices_in_turn(doctor, launcher):
    findings = [doctor(launcher(n, 3) | {"OUTBOARD_DEVICE": "cuda:8;cuda:9"}) for n in range(3)]
    half = "cuda:8 and 1/2 of its memory"
    assert [devices(each) for each in findings] == [[half], ["cuda:9"], [half]]
    assert "rank 10, one of 3 " in findings[2]


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, ["cuda:1 and 1/2 of its memory"]),
        ({"OUTBOARD_MAX_MEMORY": "1G"}, ["cuda:1"]),
        ({"OUTBOARD_DEVICE": "cuda:9"}, ["cuda:9 and 1/4 of its memory"]),
        ({"OUTBOARD_DEVICE": ";".join(f"cuda:{n}" for n in range(8, 16))}, ["cuda:9", "cuda:13"]),
        ({"CUDA_VISIBLE_DEVICES": "1"}, ["cuda:0 and 1/2 of its memory"]),
        ({"CUDA_VISIBLE_DEVICES": "1", **open_mpi(1, 2)}, ["cuda:0"]),
        (slurm(0, 1), ["cuda:1 and 1/2 of its memory"]),
    ],
)
@pytest.mark.usefixtures("no_real_gpu")
def test_what_was_given_to_a_rank_is_not_divided_again(doctor, variables, expected):
    assert devices(doctor(open_mpi(1, 4) | variables)) == expected


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"SLURM_GPUS_PER_TASK": "h100:1", "SLURM_GPUS_ON_NODE": "1"}, "cuda:0"),
        ({"SLURM_GPUS_PER_TASK": "2", "SLURM_GPUS_ON_NODE": "1"}, "cuda:0 and 1/4 of its memory"),
        ({"SLURM_GPUS_ON_NODE": "4"}, "cuda:0"),
        ({"SLURM_GPUS_ON_NODE": "1"}, "cuda:0 and 1/4 of its memory"),
    ],
)
def test_slurm_says_whether_a_gpu_is_the_tasks_own(doctor, variables, expected):
    assert devices(doctor(slurm(1, 4) | {"CUDA_VISIBLE_DEVICES": "0"} | variables)) == [expected]


@pytest.mark.parametrize(
    "variables",
    [
        {"SLURM_PROCID": "0", "SLURM_LOCALID": "0", "SLURM_TASKS_PER_NODE": "4"},  # a batch script
        open_mpi(0, 1) | {"OMPI_COMM_WORLD_SIZE": "1"},
        open_mpi(2, 2),
        open_mpi(-1, 2),
        mpich(0, "two"),
        slurm(0, 2) | {"SLURM_NODEID": "5"},
    ],
)
def test_a_process_is_no_rank_without_others(doctor, variables):
    findings = doctor(variables)
    assert "staging threads" in findings
    assert devices(findings) == []


def test_ranks_divide_the_cores_unless_told(doctor):
    def threads(variables, *before):
        return int(re.search(r"staging threads: (\d+)", doctor(variables, before=before))[1])

    alone = threads({})
    assert threads(open_mpi(0, 1)) == alone
    assert threads(open_mpi(0, 2)) == max(1, alone // 2)
    assert threads(open_mpi(0, 2), "taskset", "--cpu-list", min(os.sched_getaffinity(0))) == 1
    assert threads(open_mpi(0, 2) | {"OUTBOARD_THREADS": "5"}) == 5


@pytest.mark.parametrize("launched", [True, False])
@pytest.mark.parametrize(
    ("name", "written"),
    [("r.json", "r.rank9.json"), ("./calls", "calls.rank9"), ("r%r-%r.json", "r9-9.json")],
)
def test_a_rank_has_its_own_report(outboard, launched, name, written):
    variables = mpich(1, 2) | outboard.emulated_variables()
    variables |= {"OUTBOARD_REPORT_JSON": name, "OUTBOARD_REPORT": "1"}
    before = [outboard.path, "run"] if launched else ["env", f"LD_PRELOAD={outboard.preload}"]
    table = outboard.execute(*before, outboard.clients / "scenario", env=variables).stderr
    assert [path.name for path in outboard.folder.iterdir()] == [written]
    report = json.loads((outboard.folder / written).read_text())
    assert (report["rank"], report["routines"][0]["offloaded"]) == (9, 1)
    assert [line[:9] for line in table.splitlines()] == ["[rank 9] "] * 3


@pytest.mark.parametrize(
    ("ranks", "options", "offloaded"), [(1, [], 1), (4, [], 0), (4, ["--max-memory", "1M"], 1)]
)
def test_a_rank_keeps_to_its_part_of_the_memory(outboard, ranks, options, offloaded):
    source = "import numpy as np; assert np.linalg.slogdet(np.eye(200))[0] == 1"  # 313 KiB
    options = *options, "--device=emulated:memory=1M", "--offload=always", "--report-json=-"
    result = outboard("run", *options, sys.executable, "-c", source, env=mpich(0, ranks))
    (row,) = json.loads(result.stdout)["routines"]
    assert (row["offloaded"], row["kept_on_host"].get("device full", 0)) == (
        offloaded,
        1 - offloaded,
    )


def test_a_rank_computes_on_its_own_device(outboard):
    options = "--device=emulated;emulated:fail_at=1", "--offload=always", "--report-json=r%r"
    for local, kept in enumerate([{}, {"device failed": 1}]):
        outboard("run", *options, outboard.clients / "scenario", env=slurm(local, 2))
        (row,) = json.loads((outboard.folder / f"r{local + 8}").read_text())["routines"]
        assert row["kept_on_host"] == kept


def test_ranks_share_standard_output_by_the_line(outboard):
    (line,) = outboard("run", "--report-json", "-", "true", env=slurm(1, 2)).stdout.splitlines()
    assert json.loads(line)["rank"] == 9
