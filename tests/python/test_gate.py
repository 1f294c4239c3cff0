"""`davsim compare` as a gate."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import EXAMPLES, command


def report(name, *options):
    command("run", "scale.yaml", "--json", name, *options)
    return json.loads(Path(name).read_text())["launches"]


def test_the_gate_fails_on_a_slowdown_and_names_the_line_though_it_has_moved():
    for name in ("scale.cpp", "scale.yaml"):
        shutil.copy(EXAMPLES / name, ".")
    (base,) = report("base.json")
    source = Path("scale.cpp").read_text()
    call = "AscendC::Muls(out, in, (DTYPE_X)alpha, count);"
    line = source[: source.index(call)].count("\n") + 1
    Path("scale.cpp").write_text(
        "// Two lines\n// more\n" + source.replace(call, f"for (int i = 0; i < 40; ++i) {call}")
    )
    (slow,) = report("slow.json")
    percent = 100 * (slow["time_us"] / base["time_us"] - 1)

    assert command("compare", "base.json", "slow.json").returncode == 0
    assert command("compare", "base.json", "slow.json", "--max-slowdown", f"{percent + 0.1}%").returncode == 0
    assert command("compare", "slow.json", "base.json", "slow.json", "--max-slowdown", 0).returncode == 0
    done = command("compare", "base.json", "slow.json", "--max-slowdown", percent - 0.1, "--json", "gate.json")
    assert done.returncode == 1 and "slow.json does not pass" in done.stdout
    gate = json.loads(Path("gate.json").read_text())
    changed = gate["versions"][1]
    assert not gate["passes"] and changed["line_changes"][0]["line"] == f"scale.cpp:{line + 2} (was {line})"
    change_us = sum(one["time_us"] - one["baseline_us"] for one in changed["cause_changes"])
    assert change_us == pytest.approx(slow["time_us"] - base["time_us"], rel=0.05)

    Path("scale.cpp").write_text(source.replace("(DTYPE_X)alpha", "(DTYPE_X)1"))
    report("wrong.json")
    done = command("compare", "base.json", "wrong.json", "--max-slowdown", 1000)
    assert done.returncode == 1 and "it failed: mismatch" in done.stdout
    for arguments in (["wrong.json", "base.json"], ["base.json"], ["base.json", "slow.json", "--json", "base.json"]):
        assert command("compare", *arguments, "--max-slowdown", 5).returncode == 2
    assert command("compare", "base.json", "slow.json", "--max-slowdown", "nan").returncode == 2
