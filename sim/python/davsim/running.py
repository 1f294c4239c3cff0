"""One run, several as one program, or a sweep of them."""

from __future__ import annotations

import csv
import json
import os
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

import numpy as np

from .command import DavsimError, InputError, Reply, call
from .launches import Kernel, LaunchWriter, Operator, Outputs, PathLike, write_launch_file
from .report import Finding, Report, report_of
from .steps import Steps

Target = Union[Kernel, Operator, PathLike, Sequence[PathLike]]
"""A launch, or what the command takes: sources with a `main`, a launch file or a trace."""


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


def _text(value: Any) -> str:
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    return np.dtype(value).name if isinstance(value, type) else str(value)


def _pairs(flag: str, values: Mapping[str, Any] | None) -> list[str]:
    pairs = (key if value is None else f"{key}={_text(value)}" for key, value in (values or {}).items())
    return [word for pair in pairs for word in (flag, pair)]


def _path(path: PathLike) -> str:
    """Never one that the command would take for an option."""
    name = os.fspath(path)
    return f"./{name}" if name.startswith("-") else name


def _listed(paths: PathLike | Iterable[PathLike]) -> Iterable[PathLike]:
    return [paths] if isinstance(paths, (str, os.PathLike)) else paths


def _arguments(
    target: Target,
    writer: LaunchWriter,
    hw: PathLike | None,
    set: Mapping[str, Any] | None,
    defines: Mapping[str, Any] | None,
    include: Iterable[PathLike],
    params: Mapping[str, Any] | None,
    timing_only: bool,
    timeout: float | None,
) -> list[str]:
    if isinstance(target, (Kernel, Operator)):
        target = writer.write(target)
    return [
        *map(_path, _listed(target)),
        *([] if hw is None else ["--hw", _path(hw)]),
        *_pairs("--set", set),
        *_pairs("-D", defines),
        *(word for directory in _listed(include) for word in ("-I", _path(directory))),
        *_pairs("--param", params),
        *(["--timing-only"] if timing_only else []),
        *([] if timeout is None else ["--timeout", str(timeout)]),
    ]


def _reply_and_report(arguments: Sequence[str], scratch: Path, html: bool) -> tuple[Reply, Report]:
    json_file, page = scratch / "report.json", scratch / "report.html"
    reply = call(["run", "--json", str(json_file), *(["--html", str(page)] if html else []), *arguments], scratch)
    if not json_file.exists():
        raise DavsimError(f"davsim wrote no report\n{reply.errors}")
    data = json.loads(json_file.read_bytes())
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
        arguments = _arguments(target, writer, hw, set, defines, include, params, timing_only, timeout)
        reply, report = _reply_and_report([*arguments, *flags], writer.directory, html)
        result = Result(writer.outputs(), report)
    if reply.failed and check:
        raise ProgramError(reply.errors, result)
    if session is not None and report.launches:
        own = {
            "stream": stream,
            "defines": {key: value if value is None else _text(value) for key, value in (defines or {}).items()},
            "include": [os.path.abspath(one) for one in _listed(include)],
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
                arguments = _arguments(file, LaunchWriter(scratch), self.hw, self.set, None, (), None, True, None)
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


def sweep(
    target: Target = (),
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    plan: PathLike | None = None,
    minimize: str | None = None,
    limit: Mapping[str, Any] | None = None,
    for_each: str | Iterable[str] = (),
    directory: PathLike | None = None,
    jobs: int | None = None,
    hw: PathLike | None = None,
    set: Mapping[str, Any] | None = None,
    defines: Mapping[str, Any] | None = None,
    include: Iterable[PathLike] = (),
    params: Mapping[str, Any] | None = None,
    timing_only: bool = False,
    timeout: float | None = None,
    flags: Sequence[str] = (),
) -> list[dict[str, Any]]:
    """As `davsim sweep`. Gives the rows of its results.csv, ready for `pandas.DataFrame`.

    A point that fails has a row with the cause as its status. The sweep's files stay only if you name a `directory`.
    A limit is a number in its column's unit, or text such as "8 W".
    """
    lists = {key: one if isinstance(one, str) else ",".join(map(_text, one)) for key, one in (vary or {}).items()}
    choices = [
        *([] if plan is None else ["--plan", _path(plan)]),
        *([] if minimize is None else ["--minimize", minimize]),
        *_pairs("--limit", limit),
        *(word for key in ([for_each] if isinstance(for_each, str) else for_each) for word in ("--for-each", key)),
    ]
    with tempfile.TemporaryDirectory(prefix="davsim-") as name:
        scratch = Path(name).absolute()
        results = scratch / "sweep" if directory is None else Path(directory)
        arguments = _arguments(target, LaunchWriter(scratch), hw, set, defines, include, params, timing_only, timeout)
        arguments += ["-o", _path(results), *_pairs("--vary", lists), *([] if jobs is None else ["--jobs", str(jobs)])]
        call(["sweep", *arguments, *choices, *flags], scratch)
        return read_sweep(results)


# The apostrophe that keeps a spreadsheet from running a cell as a formula.
_GUARD = re.compile(r"^'(?=[' ]*[-=+@\t\r\n])")


def read_sweep(directory: PathLike) -> list[dict[str, Any]]:
    """The rows of a sweep's results.csv. A column of numbers has numbers, and an empty cell is None."""
    with Path(directory, "results.csv").open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows: list[dict[str, Any]] = list(csv.DictReader(file))
    for column in rows[0] if rows else ():
        for kind in (str,) if column in ("status", "kernel") else (int, float, str):
            try:
                values = [kind(_GUARD.sub("", row[column])) if row[column] else None for row in rows]
            except ValueError:
                continue
            for index, value in enumerate(values):
                rows[index][column] = value
            break
    return rows
