"""The limits on a student, from docs/classroom.md."""

import os
import runpy
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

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


def test_a_students_server_starts_with_its_arguments_and_within_its_limits():
    server = Path("jupyterhub-singleuser").absolute()
    server.write_text(
        f"#!{sys.executable}\nimport os, sys\nfrom resource import *\n"
        "print(sys.argv[1:], oct(os.umask(0)), len(os.sched_getaffinity(0)), getrlimit(RLIMIT_NPROC)[1],"
        " getrlimit(RLIMIT_FSIZE)[1], open('/proc/self/oom_score_adj').read(), end='')"
    )
    server.chmod(0o755)
    environment = {"PATH": f"{server.parent}:{os.defpath}"}
    printed = subprocess.check_output([ROOT / "docs/hub/start_student", "--a b"], env=environment, text=True)
    assert printed == f"['--a b'] 0o77 {min(2, len(os.sched_getaffinity(0)))} 512 {2**30} 500\n"
