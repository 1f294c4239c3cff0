"""A sweep, and its results as rows."""

from __future__ import annotations

import csv
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .command import call
from .launches import LaunchWriter, PathLike
from .options import Target, common_words, pairs, path_word, value_text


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
    lists = {key: one if isinstance(one, str) else ",".join(map(value_text, one)) for key, one in (vary or {}).items()}
    choices = [
        *([] if plan is None else ["--plan", path_word(plan)]),
        *([] if minimize is None else ["--minimize", minimize]),
        *pairs("--limit", limit),
        *(word for key in ([for_each] if isinstance(for_each, str) else for_each) for word in ("--for-each", key)),
    ]
    with tempfile.TemporaryDirectory(prefix="davsim-") as name:
        scratch = Path(name).absolute()
        results = scratch / "sweep" if directory is None else Path(directory)
        arguments = common_words(target, LaunchWriter(scratch), hw, set, defines, include, params, timing_only, timeout)
        arguments += [
            "-o",
            path_word(results),
            *pairs("--vary", lists),
            *([] if jobs is None else ["--jobs", str(jobs)]),
        ]
        call(["sweep", *arguments, *choices, *flags], scratch)
        return read_sweep(results)


# The apostrophe that keeps a spreadsheet from running a cell as a formula.
_GUARD = re.compile(r"^'(?=[' ]*[-=+@\t\r\n])")


def read_sweep(directory: PathLike) -> list[dict[str, Any]]:
    """The rows of a sweep's results.csv. A column of numbers has numbers, and an empty cell is None."""
    with Path(directory, "results.csv").open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows: list[dict[str, Any]] = list(csv.DictReader(file))
    for column in rows[0] if rows else ():
        # A column gets the first type that all its cells have.
        for kind in (str,) if column in ("status", "kernel") else (int, float, str):
            try:
                values = [kind(_GUARD.sub("", row[column])) if row[column] else None for row in rows]
            except ValueError:
                continue
            for index, value in enumerate(values):
                rows[index][column] = value
            break
    return rows
