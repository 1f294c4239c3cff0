#!/usr/bin/env python3
"""Runs lessons, and rewrites the tables and plots of their pages and the course's index. See writing-lessons.md."""

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable
from xml.sax.saxutils import escape

Json = dict[str, Any]

COURSE = Path(__file__).resolve().parents[2] / "kernels/lessons"
BLOCK = re.compile(r"^<!-- (?!end )([^\n]+?) -->\n.*?^<!-- end -->", re.DOTALL | re.MULTILINE)
COLOURS = ["#2f6fde", "#ee8a1e", "#1f9d6b", "#9159d1", "#d6456b", "#17a2b8"]
DASHES = ["none", "7 4", "none", "2 4", "none", "7 4"]  # So that a line shows through one that covers it
WIDTH, HEIGHT = 680, 320
LEFT, RIGHT, TOP, BOTTOM = 84, 530, 40, 268
UNITS = {  # The step from one to the next, and their names
    "time": (1000, [" µs", " ms", " s"]),
    "bytes": (1024, [" B", " KiB", " MiB", " GiB"]),
    "flops": (1000, [" FLOPS", " kFLOPS", " MFLOPS", " GFLOPS", " TFLOPS"]),
    "count": (1000, ["", " k", " M", " G"]),
    "power": (1000, [" W", " kW"]),
}


def tick_label(value: float, kind: str) -> str:
    if kind == "percent":
        return f"{100 * value:g} %"
    if kind == "energy" and value:
        return f"{1000 * value:g} mJ"
    step, names = UNITS.get(kind, (1000, [""]))
    unit = 0
    while value >= step and unit + 1 < len(names):
        value, unit = value / step, unit + 1
    return f"{value:g}{names[unit]}" if value else "0"


def y_axis(values: list[float], kind: str) -> tuple[list[float], Callable[[float], float]]:
    """The ticks, and the scale on which they lie evenly."""
    low, high = min(values), max(values)
    if kind != "percent" and low > 0 and high > 20 * low:
        base = 4.0 if kind == "bytes" else 10.0
        first, last = math.floor(math.log(low, base) + 1e-9), math.ceil(math.log(high, base) - 1e-9)
        every = math.ceil((last - first) / 7)
        return [base**power for power in range(first, last + every, every)], math.log
    high = high or 1
    magnitude = 10.0 ** math.floor(math.log10(high / 5))
    step = min(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= high / 5)
    if kind == "bytes":
        step = 2.0 ** math.ceil(math.log2(high / 5))
    return [i * step for i in range(math.ceil(high / step) + 1)], float


def label(x: float, y: float, words: str, anchor: str = "middle", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def plot_svg(results: Json, sweep: Json, plot: Json) -> str:
    figure = plot["figure"]
    ticks, scale = y_axis([y for one in plot["series"] for y in one["values"] if y is not None], figure["format"])

    def up(value: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (scale(value) - scale(ticks[0])) / (scale(ticks[-1]) - scale(ticks[0]))

    def across(index: int) -> float:
        return LEFT + (RIGHT - LEFT) * (index + 0.5) / len(sweep["values"])

    title = f"{figure['title']} on {results['chip']}" + (" (log scale)" if scale is math.log else "")
    parts = [label(LEFT, 22, title, "start", ' font-weight="bold"'),
             label((LEFT + RIGHT) / 2, HEIGHT - 12, sweep["title"])]
    for tick in ticks:
        parts.append(f'<path d="M{LEFT} {up(tick):.1f}H{RIGHT}" stroke="#e3e6ec"/>')
        parts.append(label(LEFT - 8, up(tick) + 4, tick_label(tick, figure["format"]), "end"))
    parts += [label(across(i), BOTTOM + 20, value) for i, value in enumerate(sweep["values"])]
    versions = [version["name"] for version in results["versions"]]
    for row, series in enumerate(plot["series"]):
        colour = COLOURS[versions.index(series["version"]) % len(COLOURS)]
        stroke = f'fill="none" stroke="{colour}" stroke-width="2.5" stroke-dasharray="{DASHES[row % len(DASHES)]}"'
        points = [(across(i), up(y)) for i, y in enumerate(series["values"]) if y is not None]
        parts.append(f'<polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in points)}" {stroke}/>')
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}"/>' for x, y in points]
        parts.append(f'<path d="M{RIGHT + 14} {TOP + 8 + 22 * row}h24" {stroke}/>')
        parts.append(label(RIGHT + 44, TOP + 12 + 22 * row, series["version"], "start"))
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}" '
            'font-family="sans-serif" font-size="13" fill="#1b2433">\n<rect width="100%" height="100%" fill="#fff"/>\n'
            + "\n".join(parts) + "\n</svg>\n")


def markdown(table: list[list[str]], alignment: str = "--:") -> str:
    lines = ["| " + " | ".join(re.sub(r"(?<=\d) us$", " µs", cell).replace("|", "\\|") for cell in row) + " |"
             for row in table]
    return "\n".join([lines[0], "|---|" + f"{alignment}|" * (len(table[0]) - 1), *lines[1:]])


def lesson_json(davsim: str, *arguments: str) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "lesson.json"
        if subprocess.run([davsim, "lesson", *arguments, "--json", file], stdout=subprocess.DEVNULL).returncode:
            sys.exit(f"davsim lesson {' '.join(arguments)} failed")
        results: Json = json.loads(file.read_text(encoding="utf-8"))
    for claim in results.get("claims", []):
        if claim["chip"] == results["chip"].split()[0] and not claim["holds"]:
            print(f"{results['lesson']['name']}: no longer true: {claim['says']} ({claim['measured']})",
                  file=sys.stderr)
    return results


def fill_blocks(page: Path, blocks: dict[str, Callable[..., str]]) -> None:
    def filled(match: re.Match[str]) -> str:
        kind, *words = match[1].split()
        if kind not in blocks:
            sys.exit(f"{page}: there is no marker '{kind}'")
        return f"<!-- {match[1]} -->\n{blocks[kind](*words)}\n<!-- end -->"

    page.write_text(BLOCK.sub(filled, page.read_text(encoding="utf-8")), encoding="utf-8")


def update_lesson(davsim: str, folder: Path) -> None:
    own = lesson_json(davsim, str(folder))

    def results_block(chip: str = "") -> str:
        results = own if not chip else lesson_json(davsim, str(folder), "--hw", chip, "--no-sweeps")
        titles, *rows = results["table"]
        return markdown([[f"On {results['chip']}", *titles[1:]], *rows])

    def sweep_block(name: str) -> str:
        sweep = {one["name"]: one for one in own["sweeps"]}[name]
        parts = []
        for plot in sweep["plots"]:
            file = f"{plot['figure']['name']}-by-{name}.svg"
            (folder / file).write_text(plot_svg(own, sweep, plot), encoding="utf-8")
            parts += [f"![{plot['figure']['title']}, by {name}]({file})", markdown(plot["table"])]
        return "\n\n".join(parts)

    def exercise_block() -> str:
        goals = "".join(f"- {goal}\n" for goal in own["lesson"]["exercise"]["goals"])
        return (f"The goals:\n\n- The right result, with no findings\n{goals}\n"
                f"```\ndavsim lesson {folder.name} --copy {folder.name}    # then edit exercise.asc there\n"
                f"{folder.name}/check\n```")

    fill_blocks(folder / "README.md", {"results": results_block, "sweep": sweep_block, "exercise": exercise_block})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("davsim", help="the built command")
    parser.add_argument("names", nargs="*", help="the lessons; all by default")
    options = parser.parse_args()
    lessons = lesson_json(options.davsim)["lessons"]
    index = [[f"[{one['name']}]({one['name']}/README.md)", one["summary"], f"`{one['chips'][0]}`"] for one in lessons]
    table = markdown([["Lesson", "What it teaches", "Chip"], *index], "---")
    fill_blocks(COURSE / "README.md", {"index": lambda: table})
    for name in options.names or [one["name"] for one in lessons]:
        print(name, flush=True)
        update_lesson(options.davsim, COURSE / name)


if __name__ == "__main__":
    main()
