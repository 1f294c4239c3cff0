"""The JSON report as objects. Rates and utilisations are fractions, and a figure that does not apply is None."""

from __future__ import annotations

import html
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import frame


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    calls: tuple[Location, ...] = ()
    """Where the line calls a library: the library's lines that lead to what happened, outermost first."""
    note: str = field(default="", compare=False)
    """In a finding: what happened at this place."""


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: str
    message: str
    fix: str
    count: int
    locations: list[Location]

    def __str__(self) -> str:
        place = "".join(f"{one.file}:{one.line}: " for one in self.locations[:1] if one.file)
        fix = f"\n  fix: {self.fix}" if self.fix else ""
        calls = "".join(f"\n   in {call.file}:{call.line}" for one in self.locations[:1] for call in one.calls)
        return f"{place}{self.severity}: {self.message} [{self.kind}]{calls}{fix}"


@dataclass(frozen=True)
class Advice:
    rule: str
    message: str
    speedup: float | None
    locations: list[Location]
    fix: str = ""
    upper_bound: bool = False
    """Whether `speedup` is only the most that the change could gain."""


@dataclass(frozen=True)
class Pipe:
    busy_us: float | None
    utilization: float | None


@dataclass(frozen=True)
class Traffic:
    bytes: int
    utilization: float | None
    bytes_per_second: float | None = None
    peak_bytes_per_second: float | None = None


@dataclass(frozen=True)
class L2:
    read_hit_rate: float | None
    write_hit_rate: float | None
    hit_rate: float | None
    bytes: int
    utilization: float | None
    bytes_per_second: float | None = None
    peak_bytes_per_second: float | None = None


@dataclass(frozen=True)
class Dram:
    read_bytes: int
    write_bytes: int
    utilization: float | None
    bytes: int | None = None
    held_write_bytes: int | None = None
    bytes_per_second: float | None = None
    peak_bytes_per_second: float | None = None


@dataclass(frozen=True)
class Energy:
    total_j: float
    static_j: float
    parts: dict[str, float] = field(repr=False)
    """Joules by part of the chip. They add up to `total_j`."""


@dataclass(frozen=True)
class Launch:
    kernel: str
    blocks: int
    cores_used: int
    instructions: int
    flops: int
    bound: str
    time_us: float
    cycles: int
    overlap: float | None
    pipes: dict[str, dict[str, Pipe]] = field(repr=False)
    l2: L2 = field(repr=False)
    dram: Dram = field(repr=False)
    paths: dict[str, Traffic] = field(repr=False)
    advice: list[Advice] = field(repr=False)
    json: dict[str, Any] = field(repr=False)
    time_range_us: list[float] | None = None
    """Low and high: where the chip's time should lie."""
    energy: Energy | None = field(default=None, repr=False)
    power_w: float | None = None
    step: str | None = None
    share: float | None = None
    gap_us: float | None = None


@dataclass(frozen=True)
class Report:
    total_us: float
    program_status: int | None
    launches: list[Launch]
    findings: list[Finding]
    advice: list[Advice] = field(repr=False)
    hardware: dict[str, Any] = field(repr=False)
    json: dict[str, Any] = field(repr=False)
    """All of the report, with the fields that have no attribute."""
    text: str = field(default="", repr=False)
    """What the program printed, then the terminal's report."""
    html: str = field(default="", repr=False)
    """The report as one web page, if the run made it."""
    energy_j: float | None = None
    area_mm2: float | None = None
    launches_us: float | None = None
    """From the first launch's start until all have ended."""

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Report:
        """Reads what `davsim run --json` wrote."""
        return report_of(json.loads(Path(path).read_bytes()))

    def __str__(self) -> str:
        return self.text or repr(self)

    def _repr_html_(self) -> str:
        if self.html and len(shown := frame.framed(self.html)) <= frame.MOST_BYTES:
            return shown
        return f"<pre>{html.escape(str(self))}{frame.TOO_LARGE if self.html else ''}</pre>"


def _made(kind: type[Any], data: dict[str, Any], **built: Any) -> Any:
    """A later davsim may write more fields than a class has."""
    return kind(**{**{name: data.get(name) for name in kind.__dataclass_fields__}, **built})


def _location_of(data: dict[str, Any]) -> Any:
    calls = tuple(_location_of(call) for call in data.get("calls", ()))
    return _made(Location, data, calls=calls, note=data.get("note", ""))


def _located(kind: type[Any], items: list[dict[str, Any]]) -> list[Any]:
    return [_made(kind, item, locations=[_location_of(one) for one in item["locations"]]) for item in items]


def _launch_of(data: dict[str, Any]) -> Any:
    return _made(
        Launch,
        data,
        pipes={
            core: {name: _made(Pipe, pipe or {}) for name, pipe in (pipes or {}).items()}
            for core, pipes in data["pipes"].items()
        },
        l2=_made(L2, data["l2"]),
        dram=_made(Dram, data["dram"]),
        energy=_made(Energy, data["energy"]) if "energy" in data else None,
        paths={name: _made(Traffic, path) for name, path in data["paths"].items()},
        advice=_located(Advice, data["advice"]),
        json=data,
    )


def report_of(data: dict[str, Any], text: str = "", page: str = "") -> Report:
    return Report(
        total_us=data["total_us"],
        program_status=data["program_status"],
        launches=[_launch_of(launch) for launch in data["launches"]],
        findings=_located(Finding, data["findings"]),
        advice=_located(Advice, data["advice"]),
        hardware=data["hardware"],
        json=data,
        text=text,
        html=page,
        energy_j=data.get("energy_j"),
        launches_us=data.get("launches_us"),
        area_mm2=data.get("area_mm2"),
    )
