"""Julia is reached however it starts, and is otherwise as it was."""

import json

import pytest

PRODUCT = "println(sum(ones(40, 40) * fill(2.0, 40, 40)))"
ANSWER = "128000.0\n"


@pytest.fixture
def julia(programs):
    return programs.file("julia/bin/julia")


def test_started_by_a_script_or_by_another_julia(outboard, emulated, julia):
    script = outboard.folder / "script"
    script.write_text(f"#!{julia}\n{PRODUCT}\nrun(`$(Base.julia_cmd()) -e '{PRODUCT}'`)\n")
    script.chmod(0o755)
    result = outboard.run(emulated, "sh", "-c", "./script; true")
    assert result.stdout == ANSWER * 2
    assert result.report["dgemm"]["offloaded"] == 2


def test_started_by_juliaup(outboard, programs, emulated, julia):
    depot = outboard.folder / "juliaup"
    depot.mkdir()
    # A linked channel, with every search for updates turned off.
    configuration = {
        "Default": "local",
        "InstalledVersions": {},
        "InstalledChannels": {"local": {"Command": str(julia), "Args": []}},
        "Settings": {"VersionsDbUpdateInterval": 0},
    }
    (depot / "juliaup.json").write_text(json.dumps(configuration))
    words = programs.file("juliaup/bin/julia"), "-e", PRODUCT
    result = outboard.run(emulated, *words, env={"JULIAUP_DEPOT_PATH": str(outboard.folder)})
    assert result.stdout == ANSWER
    assert result.report["dgemm"]["offloaded"] == 1


def test_the_users_start_up_file_and_settings_stay(outboard, emulated, julia):
    (outboard.folder / "config").mkdir()
    (outboard.folder / "config" / "startup.jl").write_text(PRODUCT)
    source = """
    using LinearAlgebra
    BLAS.set_num_threads(1)
    println((ARGS, DEPOT_PATH, LOAD_PATH, BLAS.get_config(), BLAS.get_num_threads()))
    println(cholesky(-Matrix(1.0I, 40, 40), check=false).info, lu(ones(40, 40), check=false).info)
    """
    variables = {"JULIA_DEPOT_PATH": f"{outboard.folder}:"}
    result = outboard.run(emulated, julia, "-e", source, "word", env=variables)
    assert result.stdout.startswith(ANSWER)
    assert result.stdout == outboard.execute(julia, "-e", source, "word", env=variables).stdout
    assert result.report["dgemm"]["offloaded"] == 1


def test_threads_call_with_the_preload_alone(outboard, julia):
    source = "println(sum(fetch, [Threads.@spawn(sum(ones(40, 40)^2)) for _ in 1:16]))"
    variables = outboard.emulated_variables() | {"LD_PRELOAD": str(outboard.preload)}
    assert outboard.execute(julia, "-t", "4", "-e", source, env=variables).stdout == "1.024e6\n"
    assert outboard.read_report()["dgemm"]["offloaded"] == 16


@pytest.mark.parametrize("offload", ["never", "always"])
def test_a_blas_that_is_chosen_later_takes_over(outboard, programs, julia, offload):
    """As MKL.jl does. MKL_VERBOSE has MKL print a line for each call that it gets."""
    library = programs.file("mkl/lib/libmkl_rt.so")
    source = f"""
    using LinearAlgebra
    {PRODUCT}
    BLAS.lbt_forward("{library}"; clear=true, suffix_hint="64")
    {PRODUCT}
    """
    variables = {"MKL_VERBOSE": "1", "MKL_THREADING_LAYER": "SEQUENTIAL"}
    options = ["--device", "emulated", "--offload", offload]
    result = outboard.run(options, julia, "-e", source, env=variables)
    assert result.stdout.count(ANSWER) == 2
    assert result.stdout.count("MKL_VERBOSE DGEMM") == (1 if offload == "never" else 0)
    row = result.report["dgemm"]
    assert (row["calls"], row["offloaded"]) == (2, 0 if offload == "never" else 2)
