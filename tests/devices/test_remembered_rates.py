"""What one program has measured of a device decides whether later ones start it."""

import json


def files_of_rates(outboard):
    return list(outboard.folder.glob("cache/outboard/rates-*.json"))


def test_poor_rates_keep_programs_off_the_gpu_only_until_they_expire(outboard, gpu):
    outboard("devices", "--device", "cuda:0")
    (file,) = files_of_rates(outboard)
    record = json.loads(file.read_text()) | {"start_seconds": 0, "flops": {"values": [1e6] * 4}}

    def dgemm_after(hours):
        times = [then - hours * 3600 for then in record["measured_at"]]
        file.write_text(json.dumps(record | {"measured_at": times}))
        source = "import numpy as np; a = np.ones((4096, 4096)); assert (a @ a == 4096).all()"
        one_core = {"OPENBLAS_NUM_THREADS": "1"}
        return outboard.python(["--device", "cuda:0"], source, env=one_core).report["dgemm"]

    assert dgemm_after(hours=0)["kept_on_host"] == {"host is faster": 1}
    assert dgemm_after(hours=2)["offloaded"] == 1
    assert json.loads(file.read_text())["flops"]["values"][1] > 1e6


def test_a_program_under_limits_renews_a_record_but_begins_none(outboard, opencl):
    def measure(**limits):
        outboard("devices", *opencl[:2], env=limits)

    measure(OUTBOARD_THREADS="1")
    assert files_of_rates(outboard) == []
    measure()
    (file,) = files_of_rates(outboard)
    record = json.loads(file.read_text())
    file.write_text(json.dumps(record | {"measured_at": [0] * 4}))
    measure(OUTBOARD_THREADS="1")
    assert min(json.loads(file.read_text())["measured_at"]) >= max(record["measured_at"]) > 0
