#!/usr/bin/env python3
"""Runs the code blocks of the tutorial and of a few other pages, and rewrites the output that they show.

A page has three kinds of block. `cpp file=NAME` is a whole file. `sh` is one command, which must exit with 0, or with
N if it is marked `status=N`. `text` shows parts of the output of the command before it, with `...` for what is left
out. A part is a line with the indented lines below it, and is replaced by the real part that begins most like it. So to
show another part, write roughly its first line and run this script. The Chinese tutorial gets the English one's blocks.
"""

import argparse
import difflib
import re
import shlex
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TUTORIAL = ROOT / "docs/tutorial.md"
TRANSLATION = ROOT / "docs/tutorial.zh-CN.md"
OTHER_PAGES = ["README.md", "docs/kernels.md", "docs/findings.md", "docs/advice.md", "docs/energy.md"]
RUN_PAGES = [TUTORIAL, *(ROOT / name for name in OTHER_PAGES)]
FENCE = re.compile(r"^```(\w*)(?: (\w+)=(\S+))?\n(.*?)^```$", re.DOTALL | re.MULTILINE)
LEAST_LIKENESS = 0.5


@dataclass(frozen=True)
class Block:
    language: str
    options: dict[str, str]
    body: str

    def markdown(self) -> str:
        options = "".join(f" {name}={value}" for name, value in self.options.items())
        return f"```{self.language}{options}\n{self.body}```"


def blocks(page: str) -> list[Block]:
    return [Block(language, {name: value} if name else {}, body) for language, name, value, body in FENCE.findall(page)]


def with_blocks(page: str, new: list[Block]) -> str:
    if [block.language for block in blocks(page)] != [block.language for block in new]:
        raise ValueError("the page does not have the same kinds of block in the same order")
    remaining = iter(new)
    return FENCE.sub(lambda _: next(remaining).markdown(), page)


def parts(output: str) -> list[str]:
    return re.findall(r"^.*\n(?: .*\n)*", output, re.MULTILINE)


def likeness(shown: str, real: str) -> float:
    """Of the first lines, without their figures."""
    first, second = (re.findall(r"[A-Za-z]+", part.partition("\n")[0]) for part in (shown, real))
    return difflib.SequenceMatcher(None, first, second).ratio() if first[:1] == second[:1] else 0


def excerpt(shown: str, output: str) -> str:
    remaining, result = parts(output), ""
    for part in parts(shown):
        if part.strip() in ("", "..."):
            result += part
            continue
        scores = [likeness(part, real) for real in remaining]
        if max(scores, default=0) < LEAST_LIKENESS:
            raise ValueError(f"nothing like this:\n{part}\ncomes next in:\n{output}")
        best = scores.index(max(scores))
        result += remaining[best]
        remaining = remaining[best + 1 :]
    return result


def run(davsim: Path, command: Block, folder: Path) -> str:
    """The command's stdout, and then its stderr."""
    program, *arguments = shlex.split(command.body)
    if program not in ("davsim", "./dev") or command.body.count("\n") != 1:
        raise ValueError(f"not one davsim command: {command.body}")
    done = subprocess.run([davsim, *arguments], cwd=folder, capture_output=True, encoding="utf-8", check=False)
    if done.returncode != int(command.options.get("status", 0)):
        raise ValueError(f"{command.body}exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def refreshed(davsim: Path, page: list[Block]) -> list[Block]:
    """Follows a page in an empty folder, as a reader would, and gives its blocks with the real output."""
    result, output = [], ""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernels").symlink_to(ROOT / "kernels")
        for block in page:
            if "file" in block.options:
                Path(folder, block.options["file"]).write_text(block.body, encoding="utf-8")
            elif block.language == "sh":
                output = run(davsim, block, Path(folder))
            result.append(replace(block, body=excerpt(block.body, output)) if block.language == "text" else block)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("davsim", type=Path, help="the built command")
    davsim = parser.parse_args().davsim.resolve()
    for source in RUN_PAGES:
        new = refreshed(davsim, blocks(source.read_text(encoding="utf-8")))
        for page in [source, TRANSLATION] if source == TUTORIAL else [source]:
            page.write_text(with_blocks(page.read_text(encoding="utf-8"), new), encoding="utf-8")


if __name__ == "__main__":
    main()
