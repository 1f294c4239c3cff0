"""Writes the tutorial and the lessons as Jupyter notebooks, from the pages that were installed with davsim.

A page is cut at its blocks of code or its generated parts. Those become cells that run, and the text between them
becomes a Markdown cell for each section.
"""

from __future__ import annotations

import argparse
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from .command import DavsimError, find_command
from .handout import COURSE, FENCE, Handout, beside

Cell = Any

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
ANSWER = "exercise.asc"


@dataclass(frozen=True)
class Wording:
    how_to_run: str
    ran_above: str


TUTORIALS = {
    Path("docs/tutorial.md"): Wording(
        "**In this notebook** you need no terminal, and davsim is already there. Click a cell and press Shift+Enter to "
        "run it, starting with the one below. A cell that begins with `%%davsim` saves its listing and runs it. "
        "Change it, and run it again. Its first line counts, so your line numbers are one higher than the text's.",
        "The cell above runs this for you",
    ),
    Path("docs/tutorial.zh-CN.md"): Wording(
        "**在这个笔记本里**不需要终端，davsim 也已经装好。点击一个单元格，按 Shift+Enter 运行，请从下面这个开始。"
        "以 `%%davsim` 开头的单元格会保存其中的代码并运行它。你可以修改代码，再运行一次。"
        "单元格的第一行也计入行号，所以你看到的行号比正文中的大 1。",
        "上面的单元格会替你运行这条命令",
    ),
}


def _opening(page: str, how_to_run: str) -> tuple[list[Cell], str]:
    """The cells that a notebook begins with, and the page below its title."""
    title, _, rest = page.partition("\n")
    return [f"{title}\n\n{how_to_run}", new_code_cell("%load_ext davsim")], rest


def tutorial_parts(page: str, wording: Wording) -> Iterator[Cell | str]:
    """A listing and the first command after it make one cell. A later command is a cell of its own."""
    opening, page = _opening(page, wording.how_to_run)
    yield from opening
    listing, end = None, 0
    for block in re.finditer(FENCE, page, re.S | re.M):
        yield page[end : block.start()]
        end = block.end()
        kind, body = block["kind"], block["body"].rstrip("\n")
        if kind.startswith("cpp file="):
            yield (listing := new_code_cell(body))
        elif kind.partition(" ")[0] == "sh":
            cell = listing or new_code_cell(f"%{body}")
            if "status=" in kind:
                cell.metadata.tags = ["raises-exception"]
            if listing:
                listing.source = f"%%davsim {body.removeprefix('davsim run ')}\n{listing.source}"
            yield f"```sh\n{body}    # {wording.ran_above}\n```" if listing else cell
            listing = None
        else:
            yield block[0]
    yield page[end:]


def lesson_parts(name: str, page: str, lesson: dict[str, Any], starter: str) -> Iterator[Cell | str]:
    """The table of results becomes the cell that measures them, and the commands of the exercise its two cells."""
    opening, page = _opening(page, "Click a cell and press Shift+Enter to run it, starting with the one below.")
    yield from opening
    options = ["--hw", lesson["chips"][0], *(word for change in lesson.get("set", ()) for word in ("--set", change))]
    if arguments := lesson["exercise"].get("arguments"):
        options += ["--", *(f"{key}={value}" for key, value in arguments.items())]
    end = 0
    for block in re.finditer(r"^<!-- (?P<marker>[^\n]+?) -->\n(?P<text>.*?)^<!-- end -->", page, re.S | re.M):
        yield page[end : block.start()]
        end = block.end()
        if block["marker"] == "results":
            yield new_code_cell(f"%davsim lesson {shlex.quote(name)} --no-sweeps")
        elif block["marker"] == "exercise":
            yield re.sub(FENCE, "", block["text"], flags=re.S | re.M)
            yield f"Edit this cell and run it. That saves your answer as `{ANSWER}`, and shows its report."
            yield new_code_cell(f"%%davsim {ANSWER} {shlex.join(options)}\n{starter.rstrip()}")
            yield "This cell checks the answer that you last ran. It fails until you meet the goals."
            check = f"%davsim lesson {shlex.quote(name)} --check {ANSWER}"
            yield new_code_cell(check, metadata={"tags": ["raises-exception"]})
        else:
            yield block["text"]
    yield page[end:]


def _notebook(parts: Iterator[Cell | str]) -> bytes:
    cells = []
    for part in parts:
        if isinstance(part, str):
            cells += [new_markdown_cell(text.strip()) for text in re.split(r"(?m)^(?=## )", part) if text.strip()]
        else:
            cells.append(part)
    text: str = nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))
    return text.encode()


def course_files(manual: Path) -> dict[Path, bytes]:
    """All that a student's folder holds, by place."""
    lessons = {
        COURSE / file.parent.name: yaml.load(file.read_bytes(), yaml.BaseLoader)
        for file in sorted((manual / COURSE).glob("*/lesson.yaml"))
    }
    places = {page: Path(page.name).with_suffix(".ipynb") for page in TUTORIALS}
    places |= {folder / "README.md": Path("lessons", folder.name, f"{folder.name}.ipynb") for folder in lessons}
    solutions = {folder / one["exercise"].get("solution", "solution.asc") for folder, one in lessons.items()}
    handout = Handout(manual, places, solutions)
    handout.add(COURSE / "README.md")
    notebooks = {page: tutorial_parts(handout.page(page), wording) for page, wording in TUTORIALS.items()}
    for folder, lesson in lessons.items():
        page, starter = folder / "README.md", folder / lesson["exercise"]["starter"]
        handout.add_headers(starter)
        for header in lesson["exercise"].get("files", ()):
            handout.add(beside(page, header))
        notebooks[page] = lesson_parts(folder.name, handout.page(page), lesson, handout.read(starter))
    return handout.files | {places[page]: _notebook(parts) for page, parts in notebooks.items()}


def write_new(file: Path, data: bytes) -> bool:
    """False if the file is there already."""
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("xb") as stream:
            stream.write(data)
    except FileExistsError:
        return False
    except OSError:
        # The next run would take half a file for a student's work.
        file.unlink(missing_ok=True)
        raise
    return True


def main() -> int:
    parser = argparse.ArgumentParser("python -m davsim.notebooks", description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="gets the files that it lacks; none is overwritten")
    folder = parser.parse_args().folder
    try:
        files = course_files(find_command().resolve().parents[1] / "share/doc/davsim")
        written = sum(write_new(folder / place, data) for place, data in files.items())
    except (DavsimError, OSError) as error:
        print(f"davsim: {error}", file=sys.stderr)
        return 2
    print(f"Wrote {written} files, and kept {len(files) - written}. Start with {folder / 'tutorial.ipynb'}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
