"""One run, or several as one program.

A run writes its arrays and a launch file to a temporary directory, calls `davsim run`, and reads the outputs and the
report back. A Session keeps those launch files, and at its end runs them once more as the steps of one, for time alone.
"""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .command import DavsimError, InputError, Reply, call
from .launches import Kernel, LaunchWriter, Operator, Outputs, PathLike, write_launch_file
from .options import Target, common_words, listed, value_text
from .report import Finding, Report, report_of
from .steps import Steps


@dataclass(frozen=True, eq=False)
class Result:
    outputs: Outputs
    """By name. It is empty for a target that is a file, and with `timing_only`."""
    report: Report

    def __getitem__(self, name: str) -> Any:
        return self.outputs[name]

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


class ProgramError(DavsimError):
    """The kernel is wrong: an error finding, a mismatch, or the program's own failure."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.result)

    @property
    def findings(self) -> list[Finding]:
        return self.result.report.findings


class FindingWarning(UserWarning):
    """A finding that is only a warning."""


def _reply_and_report(arguments: Sequence[str], scratch: Path, html: bool) -> tuple[Reply, Report]:
    json_file, page = scratch / "report.json", scratch / "report.html"
    reply = call(["run", "--json", str(json_file), *(["--html", str(page)] if html else []), *arguments], scratch)
    if not json_file.exists():
        raise DavsimError(f"davsim wrote no report\n{reply.errors}")
    data = json.loads(json_file.read_bytes())
    # The caller never sees the launch file, so its lines would only puzzle.
    for located in data["findings"] + data["advice"]:
        located["locations"] = [one for one in located["locations"] if Path(one["file"]).parent != scratch]
    return reply, report_of(data, reply.output, page.read_text("utf-8", "replace") if page.exists() else "")


def run(
    target: Target,
    *,
    hw: PathLike | None = None,
    set: Mapping[str, Any] | None = None,
    defines: Mapping[str, Any] | None = None,
    include: Iterable[PathLike] = (),
    params: Mapping[str, Any] | None = None,
    timing_only: bool = False,
    timeout: float | None = None,
    flags: Sequence[str] = (),
    html: bool = True,
    check: bool = True,
    name: str | None = None,
    stream: int = 0,
) -> Result:
    """As `davsim run`, whose other options go in `flags`.

    Raises InputError if the input is refused, and with `check` ProgramError if the program is wrong. Without `html`
    a large run is quicker, and a notebook shows the terminal's report.
    In a Session, `name` and `stream` are those of the step.
    """
    session = _session.get()
    if session is None and (name is not None or stream != 0):
        raise InputError("a name and a stream are for the steps of a `with davsim.Session()` block")
    if session is not None:
        if not isinstance(target, (Kernel, Operator)) or hw is not None or set is not None or timing_only:
            raise InputError("in a Session, run takes a Kernel or an Operator, and the chip is the session's")
        hw, set, flags = session.hw, session.set, [*session.flags, *flags]
    with tempfile.TemporaryDirectory(prefix="davsim-") as directory:
        writer = LaunchWriter(Path(directory).absolute() if session is None else session.new_directory())
        arguments = common_words(target, writer, hw, set, defines, include, params, timing_only, timeout)
        reply, report = _reply_and_report([*arguments, *flags], writer.directory, html)
        result = Result(writer.outputs(), report)
    if reply.failed and check:
        raise ProgramError(reply.errors, result)
    if session is not None and report.launches:
        own = {
            "stream": stream,
            "defines": {key: value if value is None else value_text(value) for key, value in (defines or {}).items()},
            "include": [os.path.abspath(one) for one in listed(include)],
            "params": {**writer.keys["params"], **(params or {})},
        }
        step = session.steps.new_name(name, report.launches[0].kernel.partition("<")[0])
        session.steps.add(step, own, writer, result.outputs)
        shutil.rmtree(writer.directory / "out")
    for finding in report.findings:
        if finding.severity == "warning":
            warnings.warn(str(finding), FindingWarning, stacklevel=2)
    return result


class Session:
    """In a `with` block, each `run` is also a step of one program. After the block, `report` is that program's.

    The steps share the chip, its L2, and the tensors that pass from one to another unchanged.
    """

    def __init__(
        self,
        *,
        hw: PathLike | None = None,
        set: Mapping[str, Any] | None = None,
        flags: Sequence[str] = (),
        html: bool = True,
    ) -> None:
        self.hw, self.set, self.flags, self._html = hw, set, flags, html
        self.steps = Steps()
        self._report: Report | None = None

    def __enter__(self) -> Session:
        if _session.get() is not None:
            raise InputError("a Session cannot be inside another")
        self._scratch = tempfile.TemporaryDirectory(prefix="davsim-")
        self._token = _session.set(self)
        self._report = None
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        _session.reset(self._token)
        steps, self.steps = self.steps, Steps()
        with self._scratch as directory:
            if kind is None and steps.keys:
                scratch = Path(directory).absolute()
                file = write_launch_file(scratch / "launch.yaml", {"steps": steps.keys})
                # Each step has had its values and its checks.
                arguments = common_words(file, LaunchWriter(scratch), self.hw, self.set, None, (), None, True, None)
                self._report = _reply_and_report([*arguments, "--no-check", *self.flags], scratch, self._html)[1]

    def new_directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch.name)).absolute()

    @property
    def report(self) -> Report:
        if self._report is None:
            raise DavsimError("a Session has a report after its block has ended, if something ran in it")
        return self._report

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


_session: ContextVar[Session | None] = ContextVar("session", default=None)
