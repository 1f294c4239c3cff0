"""Launch files and `davsim init`, through the command."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES, KERNELS, command, run_copy, run_text

SHOW = f"""kernel: {KERNELS}
entry: show
template: [int64, SEVEN]
params: {{n: 4, m: n * 4}}
blocks: all
tiling_key: 3
args:
  - {{name: out, dtype: int64, shape: [m], save: out.npy}}
  - {{name: list, list: [{{dtype: int32, values: [1]}}, {{dtype: int32, values: [[7, 8, 9]]}}]}}
  - {{name: nothing, absent: true}}
  - {{name: scale, dtype: float16, value: 1 / n}}
  - {{name: pair, tiling: {{first: -128, second: 2 ** 62 + 1}}}}
  - {{name: workspace, bytes: 64, fill: 0}}
  - name: tiling
    tiling:
      inherited: -blocks
      part: [{{}}, {{weights: [0, 12]}}]
      grid: [[1], [0, 20]]
      inner: {{mode: 1}}
      cube: {{baseM: m}}
"""
BYTES = "dtype: uint8, shape: [4]"


def test_every_kind_of_argument_reaches_the_kernel():
    reply = run_text(SHOW, "--set", "cores.count=3")
    assert (reply.status, reply.report["findings"]) == (0, []), reply.errors
    assert np.load("out.npy").tolist() == [7, 6, 1, 1, 1, -128, 2**62 + 1, 0, -6, 41, 12, 21, 1, 16, 3, 9]


def test_new_shapes_values_and_fields_compile_nothing():
    assert run_text(SHOW).status == 0
    changed = "\n" + SHOW.replace("inner:", "preset: 5\n      inner:").replace("[1]}", "[1, 2]}")
    reply = run_text(changed, "--param", "n=8", "-v")
    assert "no current build" not in reply.errors
    assert np.load("out.npy")[[4, 9, 13]].tolist() == [0, 5, 32]
    assert "never wrote 16 of the 32 elements of out" in reply.errors


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("blocks:", "block:", ":5: a kernel's launch file has no key 'block'; did you mean 'blocks'?"),
        ("blocks: all", "blocks: 0", ":5: blocks: 0 is not from 1 to 65535"),
        ("blocks: all", "blocks: 1\nblocks: 2", ":6: blocks is given twice; first on line 5"),
        ("blocks: all", "blocks: [", ": bad YAML"),
        ("entry: show", "entry: shwo", ":3: error: the source has no kernel 'shwo'; did you mean 'shapes::show'?"),
        ("[int64, SEVEN]", "[SEVEN]", ":3: the entry's template does not take the arguments <SEVEN>"),
        ("n * 4", "k * 4", ":4: m: 'k * 4' is not a number: the file has no parameter 'k'"),
        ("[m]", "[m / 3]", ":8: shape: 5.333333333333333 is not a whole number"),
        ("[m]", "[2 ** 30, 2 ** 30]", ":8: a tensor is limited to 2^40 elements"),
        ("[m]", "[2 ** 39]", ":8: the arguments take 4 TiB"),
        ("shape: [m]", "shap: [m]", ":8: an argument has no key 'shap'; did you mean 'shape'?"),
        ("dtype: int64", "dtype: int46", ":8: davsim has no type 'int46'"),
        ("dtype: int64", "dtype: float32", ":8: out is a tensor of float32, but parameter 1 is int64_t* out"),
        ("save: out.npy", "save: launch.yaml", ":8: cannot save out as launch.yaml: it is an input of this run"),
        ("save: out.npy", "save: no/out.npy", ":8: cannot write no/out.npy"),
        ("[[7, 8, 9]]", "[[7, 8], [9]]", ":9: values: its rows differ in length"),
        ("  - {name: nothing, absent: true}\n", "", ":7: shapes::show takes 7 arguments, but args has 6"),
        ("absent: true", "value: 1", ":10: nothing is a scalar, but parameter 3 is GM_ADDR nothing"),
        ("name: nothing", "name: out", ":10: two of the args are called out"),
        ("float16, value", "float32, value", ":11: scale is float32, but parameter 4 is half scale"),
        ("value: 1 / n", "value: 70000", ":11: value: 70000 does not fit float16"),
        ("value: 1 / n", "shape: []", ":11: scale is a tensor, but parameter 4 is half scale"),
        ("-128", "-129", ":12: first: -129 does not fit int8, which holds -128 to 127"),
        ("inherited:", "inherted:", ":16: Plan has no field 'inherted'; did you mean 'inherited'?"),
        ("[0, 12]", "[0, 1, 2]", ":17: weights has room for 2 values, not 3"),
        ("baseM", "basem", ":20: TCubeTiling has no field 'basem'; did you mean 'baseM'?"),
    ],
)
def test_a_fault_in_the_file_is_refused_at_its_line(old, new, message):
    assert old in SHOW
    reply = run_text(SHOW.replace(old, new))
    assert reply.status == 2
    assert reply.errors.startswith("davsim: launch.yaml:")
    assert message in reply.errors


def test_arguments_out_of_order_are_refused():
    reply = run_text(SHOW.replace("name: list", "name: other").replace("name: nothing", "name: list"))
    assert "launch.yaml:10: list is argument 3 here, but parameter 2 of the entry" in reply.errors


def test_aliases_cannot_multiply_the_work():
    levels = "".join(f"a{i}: &a{i} [{f'*a{i - 1}, ' * 9}]\n" for i in range(1, 12))
    assert "limited to 200,000 values" in run_text("a0: &a0 [1]\n" + levels).errors


def test_a_parameter_that_the_file_lacks_is_refused():
    assert "has no parameter 'mm'; did you mean 'm'?" in run_text(SHOW, "--param", "mm=1").errors


def test_a_mismatch_is_a_finding_at_the_tensor_and_the_output_is_still_saved():
    reply = run_copy("dtype: int8, values: [[1, 2], [3, 9]]", "dtype: int8, expect: [[1, 1], [3, 4]], save: y.npy", 4)
    (finding,) = reply.report["findings"]
    assert (reply.status, finding["kind"], finding["severity"]) == (1, "mismatch", "error")
    assert "2 of 4 elements" in finding["message"]
    assert "worst: y[1, 1] (element 3) is 9, expected 4" in finding["message"]
    assert (finding["locations"][0]["file"], finding["locations"][0]["line"]) == ("launch.yaml", 6)
    assert np.load("y.npy")[1, 1] == 9


def test_an_element_that_was_never_written_fails_even_where_zero_is_expected():
    reply = run_copy(f"{BYTES}, fill: 0", f"{BYTES}, expect: 0", 3)
    assert reply.status == 1
    assert "y[3] is undefined, expected 0" in reply.errors


def test_findings_name_the_line_of_the_tensor():
    reply = run_copy(BYTES, BYTES, 4)
    assert reply.status == 1
    assert "launch.yaml:5: note:" in reply.errors


@pytest.mark.parametrize(
    ("size", "written", "x_is_result", "severity"),
    [
        (256, 0, False, "error"),
        (256, 127, False, "error"),
        (4, 0, False, "error"),
        (256, 128, False, "warning"),
        (64, 4, False, "warning"),
        (256, 0, True, "warning"),
    ],
)
def test_a_saved_output_is_an_error_if_the_launch_has_mostly_written_none(size, written, x_is_result, severity):
    layout = f"dtype: uint8, shape: [{size}]"
    reply = run_copy(f"{layout}, fill: 1" + (", expect: 1" if x_is_result else ""), f"{layout}, save: y.npy", written)
    assert [(one["kind"], one["severity"]) for one in reply.report["findings"]] == [("uninitialized", severity)]
    assert reply.status == (1 if severity == "error" else 0)
    assert np.load("y.npy")[:written].tolist() == [1] * written


def test_an_output_with_initial_values_may_stay_as_it_is():
    reply = run_copy(f"{BYTES}, fill: 1", f"{BYTES}, fill: 0, save: y.npy", 0)
    assert (reply.status, reply.report["findings"]) == (0, [])


def test_timing_only_skips_expect_and_save_and_says_so():
    arguments = (f"{BYTES}, fill: 1", f"{BYTES}, expect: 2, save: y.npy", 4)
    quick = run_copy(*arguments, "--timing-only")
    assert quick.status == 0
    assert "--timing-only skips 'expect' and 'save'" in quick.errors
    assert not Path("y.npy").exists()
    assert quick.report["launches"][0]["cycles"] == run_copy(*arguments).report["launches"][0]["cycles"]


def test_paths_are_relative_to_the_file_and_build_checks_without_saving():
    os.mkdir("a dir")
    np.save("a dir/x.npy", np.arange(4, dtype=np.uint8))
    run_copy("file: x.npy", "expect: x.npy", 4, head="save: results\n")
    shutil.move("launch.yaml", "a dir")
    assert command("build", "a dir/launch.yaml").returncode == 0
    assert not Path("a dir/results").exists()
    assert "PASS y: 4 values" in command("run", "a dir/launch.yaml").stdout
    assert np.load("a dir/results/y.npy").tolist() == [0, 1, 2, 3]


CLAMP = f"operator: {EXAMPLES / 'clamp'}\ninputs: [{{name: x, shape: [100, 1001]}}]\n"


def test_an_operator_tiles_itself_anew_for_each_chip():
    large, small = (
        run_text(CLAMP, *options).report["launches"][0]
        for options in ([], ["--set", "cores.count=2", "--set", "ub.size=16KiB"])
    )
    assert (large["blocks"], small["blocks"]) == (44, 4)
    assert small["buffers"]["ub"]["used_bytes"] == 16384


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLAMP.replace("name: x", "name: z"), ":2: Clamp has no input 'z'; did you mean 'x'?"),
        (CLAMP.split("inputs")[0], ":1: Clamp needs the input x"),
        (CLAMP + "attrs: {hihg: 1}", ":3: Clamp has no attribute 'hihg'; did you mean 'high'?"),
        (CLAMP + "attrs: {low: 7}", "tiling function"),
        (CLAMP + "op: Clip", ":3: "),
        (CLAMP.replace("shape", "dtype: int8, shape"), "int8"),
    ],
)
def test_a_call_that_the_operator_does_not_take_is_refused(text, message):
    reply = run_text(text)
    assert reply.status == 2
    assert message in reply.errors


def test_init_writes_a_working_starter_and_replaces_nothing():
    assert command("init", "new").returncode == 0
    assert "PASS y" in command("run", "new/launch.yaml").stdout
    Path("new/launch.yaml").write_text("mine")
    assert "exists already" in command("init", "new").stderr
    assert Path("new/launch.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("subject", "line"), [("scale.cpp", "totalLength: length  # uint32"), ("clamp", "high: 6  # float, optional")]
)
def test_what_init_writes_for_a_kernel_or_an_operator_runs(subject, line):
    done = command("init", EXAMPLES / subject, "-o", "my launch.yaml")
    assert done.returncode == 0 and "davsim run 'my launch.yaml'" in done.stdout
    assert line in Path("my launch.yaml").read_text()
    done = command("run", "my launch.yaml")
    assert done.returncode == 0, done.stderr


def test_a_kernel_without_its_host_gets_a_struct_of_the_fields():
    shutil.copy(EXAMPLES / "clamp/op_kernel/clamp.cpp", ".")
    reply = run_text("""kernel: clamp.cpp
blocks: 2
args:
  - {name: x, dtype: float32, values: [-9, 0.25, 9]}
  - {name: y, dtype: float32, expect: [-1, 0.25, 2.5]}
  - {name: workspace, bytes: 0}
  - {name: tiling, tiling: {totalLength: 3, coreLength: 8, tileLength: 8, low: -1.0, high: 2.5}}
""")
    assert reply.status == 0, reply.errors


def test_a_macro_may_say_how_far_to_unroll():
    loop = "#pragma unroll TWICE\n    for (uint32_t start ="
    source = (EXAMPLES / "scale.cpp").read_text().replace("    for (uint32_t start =", loop)
    Path("scale.cpp").write_text("#define ONCE 1\n#define TWICE (2 * ONCE)\n" + source)
    reply = run_text((EXAMPLES / "scale.yaml").read_text())
    assert reply.status == 0, reply.errors
