"""A kernel that goes wrong costs one result, and leaves nothing behind."""

import signal
import subprocess

import h5py
import numpy as np
import pytest

from support import (
    ENDLESS,
    PROGRAM,
    assert_same_bits,
    environment,
    processes_with,
    read_results,
    refusal,
    run_case,
    ulpscope,
    wait_until,
    write_case,
)

COUNTING = np.arange(64, dtype=np.float32)


def run_with_fault(folder, fault, *arguments, device="gcc"):
    """Runs @fault in the result DEVICE.bad, and checks that another result survives it."""
    case = write_case(folder, f"#ifdef BAD\n{fault}\n#else\nout[i] = i;\n#endif")
    (folder / "tmp").mkdir()
    printed = run_case(
        case,
        folder / "s.h5",
        f"--build=bad={device}:-DBAD",
        *arguments,
        only="gcc.strict",
        env={"TMPDIR": folder / "tmp"},
    )
    assert_same_bits(read_results(folder / "s.h5")["gcc.strict"], COUNTING)
    assert list((folder / "tmp").iterdir()) == []
    result = printed["results"][f"{device}.bad"]
    with h5py.File(folder / "s.h5") as file:
        stored = file[f"results/{device}.bad"].attrs
        assert (stored["status"], stored["message"]) == (result["status"], result["message"])
    return result


@pytest.mark.usefixtures("devices")
@pytest.mark.parametrize("device", ["gcc", "clang", "opencl0"])
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        pytest.param("out[i] = misspelt;", ["compile: probe.cl:5: ", "misspelt"], id="compile"),
        pytest.param("*(__global volatile int *)(size_t)(8 + 4 * i) = 1;", ["Segm"], id="crash"),
        pytest.param("out[i + 1] = i;", ["out of bounds", "element 64"], id="past-the-end"),
        pytest.param("out[i - 1] = i;", ["out of bounds", "element -1"], id="before-the-start"),
        pytest.param("", ["never wrote", "out"], id="no-output"),
    ],
)
def test_a_fault_costs_one_result(tmp_path, device, fault, words):
    result = run_with_fault(tmp_path, fault, device=device)
    assert result["status"] == "failed"
    assert [word for word in words if word not in result["message"]] == []


def test_a_hang_ends_at_the_timeout(tmp_path):
    result = run_with_fault(tmp_path, ENDLESS, "--timeout=4")
    assert result["status"] == "failed"
    assert "4 s" in result["message"]


def test_a_partly_written_output_is_kept_with_a_note(tmp_path):
    result = run_with_fault(tmp_path, "if (i >= 10) out[i] = i;")
    assert result["status"] == "ok"
    assert "10 of the 64" in result["message"]


def test_a_second_launch_with_other_bits_is_kept(tmp_path):
    run_with_fault(tmp_path, "static int launches[64]; out[i] = i + launches[i]++;")
    results = read_results(tmp_path / "s.h5")
    assert set(results) == {"gcc.strict", "gcc.bad", "gcc.bad.again"}
    assert_same_bits(results["gcc.bad"], COUNTING)
    assert_same_bits(results["gcc.bad.again"], COUNTING + 1)


def test_what_a_kernel_prints_stays_out_of_the_json(tmp_path):
    result = run_with_fault(tmp_path, 'printf("item %d\\n", i); out[i] = i;')
    assert result["status"] == "ok"


def test_with_no_result_the_old_file_stays(tmp_path):
    old = tmp_path / "s.h5"
    old.write_text("kept")
    case = write_case(tmp_path, "out[i] = misspelt;")
    done = ulpscope("run", case, "--only", "gcc.strict", "--no-exact", "-o", old, status=2)
    assert "misspelt" in done.stderr.splitlines()[-1]
    assert old.read_text() == "kept"


def test_a_missing_compiler_is_skipped_with_the_reason(tmp_path):
    only = ["gcc.strict", "gone.strict"]
    printed = run_case("upsample3d", tmp_path / "s.h5", "--compiler=gone=./no-such-cc", only=only)
    assert printed["results"]["gone.strict"]["status"] == "skipped"
    assert "no-such-cc" in printed["results"]["gone.strict"]["message"]
    assert printed["answers"] == [["gcc.strict"]]


def test_a_missing_worker(tmp_path):
    env = {"ULPSCOPE_WORKER": tmp_path / "absent"}
    assert "ulpscope devices" in refusal("run", "upsample3d", "-o", tmp_path / "s.h5", env=env)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_worker_and_no_file(tmp_path, ending):
    scratch, out, started = tmp_path / "tmp", tmp_path / "out", tmp_path / "started"
    scratch.mkdir()
    out.mkdir()
    (out / "s.h5").write_text("kept")
    case = write_case(tmp_path, f'mark("{started}", 0600); {ENDLESS}')
    source = tmp_path / "probe.cl"
    source.write_text('int mark(const char *, int) __asm__("creat");\n' + source.read_text())

    with subprocess.Popen(
        [PROGRAM, "run", case, "--only", "gcc.strict", "--no-exact", "-o", out / "s.h5"],
        env=environment({"TMPDIR": scratch}),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_until(started.exists)
            assert len(processes_with(str(scratch))) >= 2
            process.send_signal(ending)
            assert process.wait(10) == (-ending if ending == signal.SIGKILL else 2)
        finally:
            process.kill()
    wait_until(lambda: not processes_with(str(scratch)), 10)
    assert list(scratch.iterdir()) == []
    assert [path.read_text() for path in out.iterdir()] == ["kept"]
