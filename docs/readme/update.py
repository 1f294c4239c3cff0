#!/usr/bin/env python3
"""Copies the headline figures from the tables of accuracy.md and speed.md to the README."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
COUNT, PERCENT, TIME = r"\d+", r"[\d.]+ %", r"[\d.]+ m?s"


def figures(page: str, row: str, pattern: str, after: str = "") -> list[str]:
    """The figures like `pattern` that begin a cell, in the first row below `after` whose first cell begins with `row`."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    line = re.search(rf"^\| {re.escape(row)}.*", text[text.index(after) :], re.MULTILINE)
    found = re.findall(rf"\| \**({pattern})(?=[ ,:;*])", line[0]) if line else []
    if not found:
        raise ValueError(f"docs/{page} has no row {row} with a figure like {pattern}")
    return found


def fitted_row(kernels: str, row: str, after: str) -> str:
    cases = figures("accuracy.md", row, COUNT, after)[0]
    mean, worst = figures("accuracy.md", row, PERCENT, after)
    return f"| {kernels} | {cases} | {mean} | {worst} |"


def headline() -> str:
    def time(row: str) -> str:
        return figures("speed.md", f"`{row}`", TIME)[0]

    operators = figures("accuracy.md", "**All**", COUNT)[0]
    mean, worst = figures("accuracy.md", "**All**", PERCENT)[-2:]
    return f"""| davsim's time against the chip's | Cases | Mean error | Worst |
|---|--:|--:|--:|
| **Real operators, each family left out of the fit. Expect this** | {operators} | {mean} | {worst} |
{fitted_row("Kernels that it was fitted to, on the 910B1 and 910B3", "Task duration", "<!-- summary -->")}
{fitted_row("The same on the 950", "Task duration", "<!-- 950 summary -->")}
{fitted_row("The same for SIMT kernels", "Task duration, [SIMT]", "<!-- summary -->")}

On two cores, a compiled example runs in {time("cached-run")}. A 2048³ product with its values, checks and advice takes {time("gemm")},
and a sweep of 1,000 configurations {time("sweep-points")}.
"""


def refreshed(readme: str) -> str:
    before, rest = readme.split("<!-- figures -->\n")
    return f"{before}<!-- figures -->\n{headline()}{rest[rest.index('<!-- end -->') :]}"


if __name__ == "__main__":
    README.write_text(refreshed(README.read_text(encoding="utf-8")), encoding="utf-8")
