"""A launch file's Python reference, the search over shapes, and a new operator's project."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import EXAMPLES, KERNELS, ROOT, command, run_text

SCALE = """kernel: scale.cpp
params: {length: 65536, tile: 2048}
ranges: {length: [0, 200000]}
reference: reference.py
blocks: 8
args:
  - {name: x, dtype: float16, shape: [length], fill: random}
  - {name: y, dtype: float16, shape: [length]}
  - {name: alpha, value: 0.5}
  - {name: tiling, tiling: {totalLength: length, tileLength: tile}}
"""
CLAMP = """operator: clamp/
params: {rows: 48, columns: 4096}
ranges: {rows: [1, 100], columns: [1, 5000]}
reference: clamp/reference.py
inputs: [{name: x, dtype: float16, shape: [rows, columns]}]
attrs: {low: -0.5, high: 0.5}
"""
KERNEL, HOST = "clamp/op_kernel/clamp.cpp", "clamp/op_host/clamp.cpp"

# Each passes at the file's own shape. The last is the smallest shape at which it fails.
TAIL_BUGS = {
    "a tail of whole blocks": ("scale.cpp", "copy{1, count *", "copy{1, count / 16 * 16 *", "length=1"),
    "whole repeats only": (
        "scale.cpp",
        "alpha, count)",
        "alpha, count < 128 ? count : count / 128 * 128)",
        "length=129",
    ),
    "no last tile": (
        "scale.cpp",
        "start < plan.totalLength;",
        "(start == 0 ? 1 : start + plan.tileLength) <= plan.totalLength;",
        "length=2049",
    ),
    "an empty tensor wraps": ("scale.cpp", "start < plan.totalLength;", "start <= plan.totalLength - 1;", "length=0"),
    "a length in 16 bits": (
        "scale.cpp",
        "const uint32_t left = plan.totalLength - start;",
        "const uint32_t left = uint16_t(plan.totalLength - start - 1) + 1;",
        "length=65537",
    ),
    "the last core runs on": (
        KERNEL,
        "< plan.totalLength ? begin + plan.coreLength : plan.totalLength",
        "",
        "rows=1, columns=1",
    ),
    "a core is missing": (
        HOST,
        "SetBlockDim((lines + linesPerCore - 1) / linesPerCore)",
        "SetBlockDim(lines / linesPerCore)",
        None,
    ),
    "lines are rounded down": (HOST, "(length + lineLength - 1) / lineLength", "length / lineLength", None),
    "a tail is stored whole": (
        KERNEL,
        "DataCopyPad(yGm[start], out, copy)",
        "DataCopy(yGm[start], out, count)",
        "rows=1, columns=1",
    ),
}


def copy_examples():
    shutil.copy(EXAMPLES / "scale.cpp", ".")
    shutil.copytree(EXAMPLES / "clamp", "clamp")
    Path("reference.py").write_text("def reference(x, alpha):\n    return x * alpha\n")


@pytest.fixture(autouse=True)
def with_this_python(monkeypatch):
    monkeypatch.setenv("DAVSIM_PYTHON", sys.executable)


@pytest.mark.parametrize("bug", TAIL_BUGS)
def test_the_search_finds_and_shrinks_a_tail_bug_and_its_command_repeats_it(bug):
    file, right, wrong, smallest = TAIL_BUGS[bug]
    copy_examples()
    source = Path(file).read_text()
    assert source.count(right) == 1
    Path(file).write_text(source.replace(right, wrong))
    Path("my launch.yaml").write_text(SCALE if file == "scale.cpp" else CLAMP)
    done = command("search", "my launch.yaml")
    assert done.returncode == 1, done.stdout + done.stderr
    runs, found = re.search(r"Run (\d+) fails.*smallest failure is at (.*):", done.stdout).groups()
    assert 1 < int(runs) <= 200
    assert smallest in (found, None)
    assert command(*shlex.split(done.stdout.partition("To repeat it: davsim")[2])).returncode == 1


def test_a_tail_that_runs_into_the_padding_is_found_as_a_warning():
    copy_examples()
    Path("scale.cpp").write_text(Path("scale.cpp").read_text().replace("{1, count *", "{1, (count + 15) / 16 * 16 *"))
    Path("launch.yaml").write_text(SCALE)
    done = command("search", "launch.yaml", "--runs", "4")
    assert (
        done.returncode == 0 and "first new warning is at length=" in done.stdout and "writes 30 B past" in done.stdout
    )


def test_a_right_kernel_passes_and_refused_values_are_counted():
    copy_examples()
    text = SCALE.replace("reference: reference.py\n", "")
    Path("launch.yaml").write_text(text.replace("[0, 200000]", "{from: -16, to: 4096, step: 16}"))
    done = command("search", "launch.yaml", "--runs", "12")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "1 of the values were refused" in done.stdout and "No fault in 11 runs" in done.stdout
    assert "No output's values were compared" in done.stdout


def test_without_a_reference_an_unwritten_tail_is_still_found():
    copy_examples()
    file, right, wrong, smallest = TAIL_BUGS["no last tile"]
    Path(file).write_text(Path(file).read_text().replace(right, wrong))
    Path("launch.yaml").write_text(SCALE.replace("reference: reference.py\n", ""))
    done = command("search", "launch.yaml", "-l", "m", "-L", ".", "--cxx", "g++")
    assert " -l m -L . --cxx g++ " in done.stdout
    assert done.returncode == 1 and f"is at {smallest}:" in done.stdout and "never wrote 1 of" in done.stdout
    assert command(*shlex.split(done.stdout.partition("To repeat it: davsim")[2])).returncode == 1


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        ("", "ranges: {rows: [1, 4096]}"),
        ("ranges: {width: [1, 2]}", "not among the file's params"),
        ("ranges: {length: [2, 1]}", "is empty"),
        ("ranges: {length: [1, 2.5]}", "whole numbers"),
        ("ranges: {length: 5}", "a range is [low, high]"),
    ],
)
def test_bad_ranges_are_refused(ranges, message):
    Path("launch.yaml").write_text(SCALE.replace("ranges: {length: [0, 200000]}", ranges))
    done = command("search", "launch.yaml")
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize(("body", "status"), [("x / 1", 0), ("x + 0.5", 2), ("x.astype(int) + 65536", 1)])
def test_a_reference_is_not_cut_down_to_an_integer_output(body, status):
    Path("check.py").write_text(f"def copied(x):\n    return {body}\n")
    reply = run_text(
        f"kernel: {KERNELS}\nentry: copy\nblocks: 1\nreference: check.py:copied\nargs:\n"
        "  - {name: x, dtype: int16, values: [1, 2, 3, 4]}\n"
        "  - {name: y, dtype: int16, shape: [4]}\n  - {name: bytes, value: 8}\n"
    )
    assert reply.status == status and ("cannot hold" in reply.errors) == (status == 2), reply.errors


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("return x", 0, "PASS y: 4"),
        ("return {'y': x + (bytes == 8) - 1, 'x': x}", 0, "PASS x: 4"),
        ("return x + 1", 1, "is 1.5, expected 2.5"),
        ("return x[:3]", 2, "gives y the shape [3]"),
        ("return {'z': x}", 2, "returns 'z'"),
        ("pass", 2, "must return"),
        ("return 1 / 0", 2, "ZeroDivisionError"),
    ],
)
def test_a_reference_takes_what_it_names_and_is_held_to_the_outputs(body, status, message):
    Path("check.py").write_text(f"def copied(x, bytes):\n    {body}\n")
    reply = run_text(
        f"kernel: {KERNELS}\nentry: copy\nblocks: 1\nreference: check.py:copied\nargs:\n"
        "  - {name: x, dtype: bfloat16, values: [1.5, -2, 3, 4]}\n"
        "  - {name: y, dtype: bfloat16, shape: [4]}\n  - {name: bytes, value: 8}\n"
    )
    assert reply.status == status and message in reply.output + reply.errors, reply.errors


@pytest.mark.parametrize(
    ("python", "cause"),
    [
        ("./bare", "has no module 'numpy'"),
        (sys.executable, "has no module 'absent'"),
        ("./none", "cannot start ./none"),
    ],
    ids=["numpy", "import", "python"],
)
def test_a_reference_whose_python_lacks_something_names_the_variable(python, cause, monkeypatch):
    Path("bare").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -I -S "$@"\n')
    Path("bare").chmod(0o755)
    Path("check.py").write_text("import absent\n")
    monkeypatch.setenv("DAVSIM_PYTHON", python)
    reply = run_text(
        f"kernel: {KERNELS}\nentry: copy\nblocks: 1\nreference: check.py\nargs:\n"
        "  - {name: x, dtype: int16, values: [1, 2, 3, 4]}\n"
        "  - {name: y, dtype: int16, shape: [4]}\n  - {name: bytes, value: 8}\n"
    )
    assert reply.status == 2 and cause in reply.errors, reply.errors
    assert "DAVSIM_PYTHON" in reply.errors and "Traceback" not in reply.errors


def test_a_new_operator_runs_and_passes_its_own_tests():
    assert command("init", "my op", "--new-operator", "AddBias").returncode == 0
    done = command("run", "my op/launch.yaml", "--param", "rows=3")
    assert done.returncode == 0 and "PASS y" in done.stdout and "add_bias on" in done.stdout, done.stderr
    tests = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-k", "float16"],
        cwd="my op",
        env={**os.environ, "PYTHONPATH": str(ROOT / "sim/python")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "6 passed" in tests.stdout, tests.stdout
    for name, message in (("AddBias", "exists"), ("add_bias", "CamelCase")):
        done = command("init", "my op", "--new-operator", name)
        assert done.returncode == 2 and message in done.stderr
