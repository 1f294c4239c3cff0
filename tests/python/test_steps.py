"""Launch files with steps, and the same from Python."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES, KERNELS, command, run_text

import davsim

LENGTH = 1 << 18


def scale(name, x, y="", alpha=2, more=""):
    return (
        f"  - {{name: {name}, kernel: {EXAMPLES}/scale.cpp, blocks: 8, {more} args: [{{name: x, {x}}}, "
        f"{{name: y, dtype: float16, shape: [n], {y}}}, {{name: alpha, value: {alpha}}}, "
        "{name: tiling, tiling: {totalLength: n, tileLength: 4096}}]}\n"
    )


def steps(*items):
    return f"params: {{n: {LENGTH}}}\nsteps:\n" + "".join(items)


FIRST = scale("first", "dtype: float16, shape: [n], fill: 3")
CLAMP = (
    f"  - {{name: limit, operator: {EXAMPLES}/clamp, inputs: [{{name: x, from: first.y, shape: [2, n / 2]}}], "
    "outputs: [{name: y, expect: 5}], attrs: {high: 5}}\n"
)


def spans(report):
    return {one["step"]: (one["start_us"], one["start_us"] + one["time_us"]) for one in report["launches"]}


def test_steps_share_values_and_l2_and_the_shares_and_gaps_add_up():
    reply = run_text(steps(FIRST, CLAMP, scale("last", "from: limit.y", "expect: 2.5", 0.5)), "--record", "all.dvt")
    assert (reply.status, reply.report["findings"]) == (0, []), reply.errors
    assert "PASS limit.y" in reply.output and "PASS last.y" in reply.output
    report, launches = reply.report, reply.report["launches"]
    assert [one["step"] for one in launches] == ["first", "limit", "last"]
    assert [one["tensors"][0]["read_hit_rate"] for one in launches] == [0, 1, 1]
    assert sum(one["time_us"] + one["gap_us"] for one in launches) == pytest.approx(report["launches_us"])
    assert sum(one["share"] for one in launches) == pytest.approx(1 - report["gaps_us"] / report["launches_us"])
    assert report["host"]["to_host_bytes"] == 2 * LENGTH
    assert 2 * LENGTH <= report["host"]["to_device_bytes"] < 2 * LENGTH + 1024

    assert command("run", "all.dvt", "--json", "again.json").returncode == 0
    assert spans(json.loads(Path("again.json").read_text())) == spans(report)
    quick = run_text(Path("launch.yaml").read_text(), "--timing-only").report
    assert quick["values_skipped"] and (spans(quick), quick["total_us"]) == (spans(report), report["total_us"])


def test_one_step_takes_as_long_as_the_launch_file_that_it_is():
    alone = run_text(
        f"params: {{n: {LENGTH}}}\n"
        + FIRST[5:-2].replace("name: first, ", "").replace(", blocks", "\nblocks").replace(",  args", "\nargs")
    ).report
    step = run_text(steps(FIRST)).report
    assert step["launches"][0]["cycles"] == alone["launches"][0]["cycles"]
    assert step["total_us"] == pytest.approx(alone["total_us"])


def test_the_bound_on_fusing_holds_the_real_gain_and_is_within_twice_it():
    apart = run_text(steps(FIRST, scale("second", "from: first.y"))).report
    fused = run_text(steps(scale("both", "dtype: float16, shape: [n], fill: 3", alpha=4))).report
    (advice,) = apart["advice"]
    assert (advice["rule"], advice["upper_bound"]) == ("fuse-launches", True)
    assert "first writes y (512 KiB), which second reads" in advice["message"]
    real = apart["launches_us"] / fused["launches_us"]
    assert real <= advice["speedup"] < 2 * real
    assert run_text(steps(FIRST, scale("other", "from: first.x"))).report["advice"] == []


def test_steps_on_streams_overlap_and_wait_for_what_they_read_or_overwrite():
    text = steps(
        FIRST,
        scale("left", "from: first.y", "expect: 12", more="stream: 1,"),
        scale("right", "from: first.y", "expect: 18", 3, more="stream: 2,"),
        scale("over", "from: first.x", "from: first.y, expect: 15", 5, more="stream: 3,"),
    )
    reply = run_text(text)
    assert reply.status == 0, reply.errors
    times = spans(reply.report)
    assert min(times["left"][0], times["right"][0]) >= times["first"][1] - 1e-6
    assert times["right"][0] < times["left"][1]
    assert times["over"][0] >= max(times["left"][1], times["right"][1]) - 1e-6


def test_what_a_step_left_unwritten_is_undefined_in_the_next():
    def copy(name, x, y, count):
        return (
            f"  - {{name: {name}, kernel: {KERNELS}, entry: copy, blocks: 1, args: [{{name: x, {x}}}, "
            f"{{name: y, dtype: uint8, shape: [8], {y}}}, {{name: bytes, value: {count}}}]}}\n"
        )

    half = copy("half", "dtype: uint8, shape: [8], fill: 0", "", 4)
    assert run_text("steps:\n" + half + copy("next", "from: half.y", "fill: 0, expect: 0", 4)).status == 0
    reply = run_text("steps:\n" + half + copy("next", "from: half.y", "expect: 0", 8))
    assert (reply.status, reply.report["findings"][0]["kind"]) == (1, "uninitialized")
    assert "earlier steps" in reply.errors


def test_parameters_and_saves_reach_every_step():
    text = "save: out\n" + steps(FIRST, scale("second", "from: first.y", alpha="k", more="params: {k: n / 64},"))
    assert run_text(text, "--param", "n=128").status == 0
    assert np.load("out/second/y.npy").tolist() == [12] * 128
    assert run_text(text, "--param", "k=1").status == 0
    assert np.load("out/second/y.npy").tolist() == [6] * LENGTH


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (steps(FIRST, scale("second", "from: first.z")), "launch.yaml:4: from: no earlier step has 'first.z'"),
        (steps(scale("first", "from: first.y")), "no earlier step has 'first.y'"),
        (steps(FIRST, FIRST), "two of the steps are called first"),
        (steps(FIRST, scale("second", "from: first.y, dtype: float32")), "does not convert"),
        (steps(FIRST, scale("second", "from: first.y, shape: [8]")), "first.y holds float16 [262144]"),
        (steps(FIRST, scale("second", "from: first.y, fill: 1")), "both 'fill' and 'from'"),
        (steps(scale("first", "dtype: float16, shape: [n]", more="stream: -1,")), "stream: -1 is not from 0"),
        (steps("  - {name: empty}\n"), "needs 'kernel: FILE'"),
        ("steps: []\n", "give from 1 to"),
        (f"operator: {EXAMPLES}/clamp\ninputs: [{{name: x, from: a.y}}]\n", "has no 'steps'"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_bad_steps_are_refused_at_their_line(text, message):
    reply = run_text(text)
    assert reply.status == 2 and message in reply.errors, reply.errors


def test_a_session_shares_the_arrays_that_pass_on_unchanged():
    x = np.linspace(-9, 9, LENGTH).astype(np.float16)

    def clamp(values, high, **options):
        launch = davsim.Operator(EXAMPLES / "clamp", inputs={"x": values}, attrs={"high": high})
        return davsim.run(launch, html=False, **options)["y"]

    with davsim.Session(hw="ascend910b4", html=False) as session:
        y = clamp(x, 5)
        z = clamp(y.reshape(2, -1), 4, name="second")
        z[0, 0] = 1
        last = clamp(z, 3, stream=1)
        clamp(x, 2)
    assert last[0, 0] == 1 and np.array_equal(last.ravel()[1:], x.clip(0, 3)[1:])
    launches = session.report.launches
    assert [one.step for one in launches] == ["clamp", "second", "clamp_2", "clamp_3"]
    assert [one.json["tensors"][0]["read_hit_rate"] for one in launches[:3]] == [0, 1, 0]
    assert session.report.json["host"]["to_device_bytes"] // x.nbytes == 2
    assert (session.report.hardware["name"], launches[2].json["stream"]) == ("ascend910b4", 1)
    with pytest.raises(davsim.InputError, match="Session"):
        clamp(x, 1, stream=1)


def test_in_a_session_one_array_may_start_two_outputs():
    ones = np.ones(64, np.float32)
    args = {"x": davsim.Output(values=ones), "y": davsim.Output(values=ones), "bytes": ones.nbytes}
    with davsim.Session(html=False) as session:
        result = davsim.run(davsim.Kernel(KERNELS, args, 1, entry="copy"), html=False)
    assert np.array_equal(result["y"], ones) and len(session.report.launches) == 1
