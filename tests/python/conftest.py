import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

import davsim

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ROOT / "tests/python/fixtures/kernels.asc"
EXAMPLES = ROOT / "kernels/examples"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*arguments):
    return subprocess.run([davsim.find_command(), *map(str, arguments)], capture_output=True, text=True, check=False)


def run_text(text, *options):
    """Runs a launch file with this text, from the current directory."""
    Path("launch.yaml").write_text(text)
    Path("report.json").unlink(missing_ok=True)
    done = command("run", "launch.yaml", "--json", "report.json", *options)
    report = json.loads(Path("report.json").read_text()) if done.returncode < 2 else None
    return SimpleNamespace(status=done.returncode, output=done.stdout, errors=done.stderr, report=report)


def run_copy(x, y, count, *options, head=""):
    """Runs the kernel that copies `count` bytes. x is on line 5, y on line 6 and the count on line 7."""
    return run_text(
        f"kernel: {json.dumps(str(KERNELS))}\nentry: copy\nblocks: 1\nargs:\n"
        f"  - {{name: x, {x}}}\n  - {{name: y, {y}}}\n  - {{name: bytes, value: {count}}}\n{head}",
        *options,
    )
