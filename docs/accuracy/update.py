#!/usr/bin/env python3
"""Redraws plot.svg and rewrites the tables of PAGES from the JSON of `davsim validate`: all, or the 950's."""

import argparse
import json
import math
import re
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

Case = dict[str, Any]

FOLDER = Path(__file__).parent
PAGES = [FOLDER.parent / "accuracy.md", FOLDER.parent / "measured-cases.md"]
COLOURS = {"ascend910b1": "#0072b2", "ascend910b3": "#d55e00"}
SIDE, TOP = 320, 36  # Of each panel, in pixels
DECADES = ["1 µs", "10", "100", "1 ms", "10", "100", "1 s", "10"]
ERROR_RANGE, BAND = 0.25, 0.05
LABELLED_FROM = 0.1
FIGURES = {
    "time": "Task duration",
    "busiest_pipe": "Busiest pipe's time",
    "l2_read_hit_rate": "L2 read hit rate",
    "simt_time": "Task duration, [SIMT](#simt) on the 950",
}
FIGURES_950 = {
    "950_time": "Task duration",
    "950_aiv.vector": "The Vector unit's time",
    "950_busiest_pipe": "Busiest pipe's time",
}


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str = "#ddd") -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def dot(x: float, y: float, chip: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{COLOURS[chip]}" fill-opacity="0.7"/>'


def along(time_us: float) -> float:
    return SIDE * math.log10(time_us) / (len(DECADES) - 1)


def panel(left: int, title: str, parts: list[str]) -> str:
    axis = [text(SIDE / 2, -14, title), text(SIDE / 2, SIDE + 36, "Measured task duration")]
    for power, name in enumerate(DECADES):
        x = along(10**power)
        axis += [line(x, 0, x, SIDE), text(x, SIDE + 16, name)]
    return "\n".join([f'<g transform="translate({left} {TOP})">', *axis, *parts, "</g>"])


def times_panel(cases: list[Case]) -> str:
    parts = [line(0, SIDE, SIDE, 0, "#555")]
    for power, name in enumerate(DECADES):
        y = SIDE - along(10**power)
        parts += [line(0, y, SIDE, y), text(-6, y + 4, name, "end")]
    for row, chip in enumerate(COLOURS):
        parts += [dot(14, 14 + 18 * row, chip), text(24, 18 + 18 * row, chip, "start")]
    parts += [dot(along(case["measured_us"]), SIDE - along(case["predicted_us"]), case["chip"]) for case in cases]
    return panel(50, "Predicted task duration", parts)


def errors_panel(cases: list[Case]) -> str:
    def height(error: float) -> float:
        return SIDE / 2 * (1 - error / ERROR_RANGE)

    band = height(-BAND) - height(BAND)
    parts = [f'<rect y="{height(BAND):.1f}" width="{SIDE}" height="{band:.1f}" fill-opacity="0.06"/>']
    for percent in range(-20, 21, 10):
        y = height(percent / 100)
        parts += [line(0, y, SIDE, y, "#ddd" if percent else "#555"), text(-6, y + 4, f"{percent} %", "end")]
    for case in cases:
        x, y = along(case["measured_us"]), height(case["error"])
        parts.append(dot(x, y, case["chip"]))
        if abs(case["error"]) >= LABELLED_FROM:
            parts.append(text(x + 8, y + 4, case["id"], "start"))
    return panel(SIDE + 130, f"Error, with ±{100 * BAND:.0f} % shaded", parts)


def plot(cases: list[Case]) -> str:
    size = f'width="{2 * SIDE + 150}" height="{SIDE + TOP + 48}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', times_panel(cases), errors_panel(cases), "</svg>\n"])


def microseconds(time_us: float) -> str:
    return f"{time_us:,.{2 if time_us < 100 else 1 if time_us < 1000 else 0}f}"


def measured_table(cases: list[Case]) -> list[str]:
    rows = ["| Case | Measured, µs | Predicted, µs | Error | Busiest pipe | Its error |", "|---|--:|--:|--:|---|--:|"]
    for case in cases:
        core, _, pipe = (case["busiest_pipe"] or "").partition(".")
        busiest = f"{core}.{pipe} | {100 * case['pipes'][core][pipe]['error']:+.1f} %" if pipe else " | "
        miss = " (over its limit)" if abs(case["error"]) > case["limit"] else ""
        times = f"{microseconds(case['measured_us'])} | {microseconds(case['predicted_us'])}"
        rows.append(f"| `{case['id']}` | {times} | {100 * case['error']:+.1f} %{miss} | {busiest} |")
    return rows


def simt_table(cases: list[Case]) -> list[str]:
    rows = ["| Case | Measured, µs | Predicted, µs | Error |", "|---|--:|--:|--:|"]
    for case in cases:
        measured = microseconds(case["measured_us"]) if case["measured_us"] else "blind"
        error = f"{100 * case['error']:+.1f} %" if case["measured_us"] else ""
        rows.append(f"| `{case['id']}` | {measured} | {microseconds(case['predicted_us'])} | {error} |")
    return rows


def table_950(cases: list[Case]) -> list[str]:
    def cells(time: Case) -> str:
        if not time["predicted_us"]:
            return " | | "
        measured = microseconds(time["measured_us"]) if time["measured_us"] else ""
        error = f"{100 * time['error']:+.1f} %" if time["measured_us"] else ""
        return f"{measured} | {microseconds(time['predicted_us'])} | {error}"

    titles = "| Case | Measured, µs | Predicted, µs | Error | Vector unit: measured | Predicted | Error |"
    rows = [titles, "|---|" + 6 * "--:|"]
    for case in cases:
        vector = (case["pipes"]["aiv"] or {}).get("vector", {"predicted_us": 0})
        rows.append(f"| `{case['id']}`{' (blind)' * (case['role'] == 'blind')} | {cells(case)} | {cells(vector)} |")
    return rows


def summary_table(errors: dict[str, Any], names: dict[str, str]) -> list[str]:
    rows = ["| Figure | Cases | Mean error | Worst error |", "|---|--:|--:|---|"]
    for key, name in names.items():
        error = errors[key]
        worst = f"{100 * error['worst']:.1f} %, `{error['worst_case']}`"
        rows.append(f"| {name} | {error['cases']} | {100 * error['mean']:.1f} % | {worst} |")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    report = json.loads(parser.parse_args().json.read_text())
    if report["set"] or any(case["failure"] for case in report["cases"]):
        parser.error("the page needs a run without --set in which every case ran")
    cases, errors = report["cases"], report["errors"]
    of_950 = [case for case in cases if case["group"] == "950"]
    measured = [case for case in cases if case["mode"] == "simd" and not case["group"] and case["measured_us"]]
    tables: dict[str, list[str]] = {}
    if of_950:
        tables |= {"950 summary": summary_table(errors, FIGURES_950), "950": table_950(of_950)}
    if measured:
        tables |= {
            "summary": summary_table(errors, FIGURES),
            "measured": measured_table(measured),
            "simt": simt_table([case for case in cases if case["mode"] == "simt"]),
        }
        (FOLDER / "plot.svg").write_text(plot(measured), encoding="utf-8")
    for file in PAGES:
        page = file.read_text(encoding="utf-8")
        for name, rows in tables.items():
            page = re.sub(rf"(<!-- {name} -->\n\n)(\|.*\n)+", r"\1" + "\n".join(rows) + "\n", page)
        file.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
