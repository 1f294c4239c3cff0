"""The limit on a student's memory, from docs/classroom.md."""

import runpy
import signal
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from conftest import ROOT

MIB = 2**20
guard = runpy.run_path(str(ROOT / "docs/hub/memory_guard.py"))["guard"]


@pytest.mark.parametrize(
    ("is_student", "most_mib", "statuses"),
    [(True, 280, [0, -signal.SIGKILL]), (True, 400, [0, 0]), (False, 1, [0, 0])],
)
def test_only_the_largest_process_of_a_student_over_the_limit_is_ended(monkeypatch, is_student, most_mib, statuses):
    with ExitStack() as stack:
        children = []
        for mib in (100, 200):
            script = f"import sys; held = b'x' * {mib * MIB}; print(flush=True); sys.stdin.read()"
            child = subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            children.append(stack.enter_context(child))
            child.stdout.readline()
        # The guard must see no process but these.
        everything, own = psutil.process_iter, {child.pid for child in children}
        monkeypatch.setattr(psutil, "process_iter", lambda keys: [one for one in everything(keys) if one.pid in own])
        guard([psutil.Process().username()] if is_student else [], most_mib * MIB)
    assert [child.returncode for child in children] == statuses
