"""The Python package."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest
from cells import unframed
from conftest import EXAMPLES, KERNELS, ROOT, command

import davsim


def scale(x, **output):
    tiling = {"totalLength": x.size, "tileLength": "tile"}
    args = {"x": x, "y": davsim.Output(x.dtype, x.shape, **output), "alpha": np.float64(0.5), "tiling": tiling}
    return davsim.Kernel(EXAMPLES / "scale.cpp", args, blocks=4, params={"tile": 256})


def copy(x, y, count):
    return davsim.Kernel(KERNELS, {"x": x, "y": y, "bytes": count}, blocks=1, entry="copy")


def random(*shape):
    return np.random.default_rng(3).normal(size=shape).astype(np.float16)


def test_a_kernel_gives_arrays_and_a_report():
    x = random(64, 200)[::2].T
    result = davsim.run(scale(x), set={"cores.count": 8})
    assert np.array_equal(result["y"], x * np.float16(0.5))
    (launch,) = result.report.launches
    assert (launch.kernel, launch.blocks, launch.flops) == ("scale", 4, x.size)
    assert launch.paths["gm_to_ub"].bytes == x.nbytes
    assert 0 < launch.pipes["aiv"]["mte2"].busy_us < launch.time_us < result.report.total_us
    assert result.report.hardware["cores"]["count"] == 8


def test_the_parts_of_a_report_have_every_field_of_the_json():
    report = davsim.run(scale(random(64, 200), expect=0), check=False).report
    (launch,) = report.launches
    for part, fields in [
        (report.findings[0], report.json["findings"][0]),
        (launch.advice[0], launch.json["advice"][0]),
        (launch.pipes["aiv"]["mte2"], launch.json["pipes"]["aiv"]["mte2"]),
        (launch.paths["gm_to_ub"], launch.json["paths"]["gm_to_ub"]),
        (launch.l2, launch.json["l2"]),
        (launch.dram, launch.json["dram"]),
    ]:
        for name, value in fields.items():
            assert name == "locations" or getattr(part, name) == value
    assert launch.advice[0].fix
    # An attribute with a wrong name would always be None.
    for part, fields in [(report, report.json), (launch, launch.json), (launch.energy, launch.json["energy"])]:
        assert vars(part).keys() - fields.keys() <= {"json", "text", "html"}


def test_an_operator_infers_its_outputs():
    x = random(3, 333)
    result = davsim.run(davsim.Operator(EXAMPLES / "clamp", {"x": x}, attrs={"low": -0.5}), html=False)
    assert result["y"].dtype == np.float16
    assert np.array_equal(result["y"], np.clip(x, -0.5, 6))


def test_an_operator_may_work_in_place_and_have_the_name_of_a_c_function(tmp_path):
    for source in (EXAMPLES / "clamp").glob("*/*"):
        text = source.read_text().replace("void clamp(", "void abs(").replace('Output("y")', 'Output("x")')
        (tmp_path / source.parent.name).mkdir(exist_ok=True)
        (tmp_path / source.parent.name / source.name).write_text("#include <math.h>\n" + text)
    x = random(3, 333)
    result = davsim.run(davsim.Operator(tmp_path, {"x": davsim.Output(values=x)}), html=False)
    assert np.array_equal(result["x"], np.clip(x, 0, 6))


def test_bfloat16_comes_back_with_its_values():
    x = davsim.Input([1.5, -(2.0**100)], "bfloat16")
    result = davsim.run(copy(x, davsim.Output("bfloat16", [2]), 4))
    assert result["y"].astype(np.float32).tolist() == x.values


def test_a_small_float_comes_back_with_its_bits():
    x = davsim.Input([1.5, -448], "float8_e4m3fn")
    result = davsim.run(copy(x, davsim.Output("float8_e4m3fn", [2]), 2))
    assert result["y"].view(np.uint8).tolist() == [0x3C, 0xFE]


def test_a_mismatch_raises_with_the_findings_and_the_outputs():
    x = random(64)
    with pytest.raises(davsim.ProgramError, match="64 of 64 elements of y differ") as caught:
        davsim.run(scale(x, expect=x))
    error = pickle.loads(pickle.dumps(caught.value))
    assert [finding.kind for finding in error.findings] == ["mismatch"]
    assert np.array_equal(error.result["y"], x / 2)
    assert davsim.run(scale(x, expect=x), check=False).report.findings == error.findings


def test_a_crash_is_an_exception_at_the_line():
    with pytest.raises(davsim.ProgramError) as caught:
        davsim.run(copy(random(1), davsim.Output("half", [1]), -1))
    (finding,) = caught.value.findings
    assert finding.kind == "crash"
    assert "__builtin_trap" in Path(finding.locations[0].file).read_text().splitlines()[finding.locations[0].line - 1]


def test_a_warning_is_a_python_warning():
    with pytest.warns(davsim.FindingWarning, match="never wrote 1 of the 2"):
        davsim.run(copy(random(2), davsim.Output("half", [2]), 2))


@pytest.mark.parametrize(
    ("x", "count", "message"),
    [
        (random(1), 0.5, "^value: 0.5 is not a whole number"),
        (random(1), random(1), "^bytes is a tensor, but parameter 3 is int64_t bytes"),
        ([1, 2], 1, "^x.0 is 1, where an array"),
        (np.array([None]), 1, "^x holds Python objects"),
    ],
)
def test_refused_input_raises_with_the_cause(x, count, message):
    with pytest.raises(davsim.InputError, match=message):
        davsim.run(copy(x, davsim.Output("half", [1]), count))


def test_a_notebook_gets_the_page_in_a_frame():
    result = davsim.run(scale(random(64)))
    assert unframed(result._repr_html_()).replace('<base href="about:srcdoc">', "") == result.report.html
    assert "<script" in result.report.html


def test_sweep_rows_go_into_pandas_and_an_operator_is_tiled_for_each():
    clamp = davsim.Operator(EXAMPLES / "clamp", {"x": davsim.Input(shape=["rows", 4096])}, params={"rows": 1})
    frame = pandas.DataFrame(davsim.sweep(clamp, {"cores.count": [1, 4], "param.rows": [8, 512]}))
    assert list(frame.status) == ["ok"] * 4
    times = frame.set_index(["cores.count", "param.rows"]).time_us
    assert times[4, 512] < times[1, 512] / 2
    alone = davsim.run(clamp, set={"cores.count": 4}, params={"rows": 512}).report.launches[0]
    assert times[4, 512] == pytest.approx(alone.time_us, rel=1e-3)


def test_a_sweep_checks_outputs_and_saves_none():
    text = (EXAMPLES / "scale.yaml").read_text().replace("scale.cpp", str(EXAMPLES / "scale.cpp"))
    Path("scale.yaml").write_text(text.replace("3 * alpha}", "1.5, save: y.npy}"))
    rows = davsim.sweep("scale.yaml", {"param.alpha": [0.5, 2]}, params={"rows": 2}, directory="sweep")
    assert rows[0]["status"] == "ok"
    assert "mismatch" in rows[1]["status"]
    assert rows == davsim.read_sweep("sweep")
    assert not Path("y.npy").exists()


def test_a_sweep_minimizes_within_limits_for_each_value():
    vary = {"param.rows": [2, 64], "cores.count": [1, 2, 24]}
    free = pandas.DataFrame(davsim.sweep(EXAMPLES / "scale.yaml", vary, directory="sweep"))
    limit = {"area_mm2": f"{free.area_mm2.max() - 1} mm2"}
    rows = davsim.sweep(
        EXAMPLES / "scale.yaml", vary, directory="sweep", minimize="energy_j", limit=limit, for_each="param.rows"
    )
    frame = pandas.DataFrame(rows)
    assert list(frame.status) == ["ok", "ok", "over-limit"] * 2
    assert list(frame.energy_j) == list(free.energy_j)
    cheapest = frame[frame.status == "ok"].groupby("param.rows").energy_j.idxmin()
    assert list(frame[frame.best == 1].index) == list(cheapest)

    Path("plan.yaml").write_text(f"workloads: {EXAMPLES / 'scale.yaml'}\nvary: {{cores.count: [1, 24]}}")
    assert [row["pareto"] for row in davsim.sweep(plan="plan.yaml", limit=limit)] == [1, 0]


def test_a_sweep_of_the_first_release_is_read_whole():
    rows = davsim.read_sweep(Path(__file__).parent.parent / "tools/sweep/fixtures/first_release")
    assert [(row["clock"], row["status"], row["total_us"], row["overlap"]) for row in rows] == [
        ("1GHz", "ok", 4.296, None),
        ("2GHz", "ok", 4.293, None),
    ]


def test_a_sweeps_values_come_back_as_they_were_given():
    values = ["-2+3", "=x", "'=x'", "'a'"]
    rows = davsim.sweep(EXAMPLES / "scale.yaml", {"define.UNUSED": values}, directory="sweep")
    assert [row["define.UNUSED"] for row in rows] == values
    assert ",'-2+3," in Path("sweep/results.csv").read_text()


def test_a_missing_command_says_what_to_do(monkeypatch):
    monkeypatch.setenv("DAVSIM", "/nowhere/davsim")
    with pytest.raises(davsim.DavsimError, match="not a program"):
        davsim.run("add.asc")


def test_the_version_is_that_of_the_command():
    assert subprocess.check_output([davsim.find_command(), "--version"], text=True).split()[1] == davsim.__version__


@pytest.mark.parametrize("fragment", ["", "#subdirectory=sim/python"])
def test_pip_installs_it_from_a_git_url_and_it_finds_the_command_on_path(fragment, tmp_path):
    shutil.copytree(ROOT / "sim/python", "repo/sim/python")
    shutil.copy(ROOT / "pyproject.toml", "repo")
    git = ["git", "-C", "repo", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Test"]):
        subprocess.run(git + words, check=True)
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--no-compile"]
    url = f"git+{(tmp_path / 'repo').as_uri()}{fragment}"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", "site", url], check=True)
    assert Path("site/davsim/py.typed").exists()
    command = davsim.find_command().resolve()
    environment = {**os.environ, "DAVSIM": "", "PATH": str(command.parent), "PYTHONPATH": "site"}
    script = "import davsim; print(davsim.find_command())"
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip() == str(command)


def test_a_location_in_a_library_has_its_calls():
    root = ROOT / "tests/tools/cli/fixtures/chains"
    options = ["-I", root / "app/include", "-I", root / "toolbox/include", "-D", "INLINING=noinline"]
    command("run", root / "app/src/main.asc", *options, "--json", "report.json", "--", "overrun")
    finding = davsim.Report.load("report.json").findings[0]
    place = finding.locations[0]
    assert (Path(place.file).name, place.line) == ("main.asc", 7)
    assert [(Path(call.file).name, call.line, call.calls) for call in place.calls] == [
        ("toolbox.h", 26, ()),
        ("toolbox.h", 17, ()),
    ]
    assert "toolbox.h:17" in str(finding)
    assert place.note == davsim.Report.load("report.json").json["findings"][0]["locations"][0]["note"]
