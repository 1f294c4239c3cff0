"""Where the manual's files go in a student's folder, and the links between them there.

The folder holds only what can be reached from its notebooks, by links and by `#include`. So every link works in
Jupyter, which shows nothing outside its folder, and no solution comes along.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from pathlib import Path
from urllib.parse import quote, unquote

FENCE = r"^```(?P<kind>[^\n]*)\n(?P<body>.*?)^```$"
_CODE_OR_LINK = re.compile(rf"{FENCE}|`[^`\n]*`|!?\[(?P<text>[^\[\]]*)\]\((?P<target>[^()\s]+)\)", re.S | re.M)
_INCLUDE = re.compile(r'^#include "([^"]+)"', re.M)

COURSE = Path("kernels/lessons")


def beside(file: Path, relative: str) -> Path:
    return Path(os.path.normpath(file.parent / relative))


class Handout:
    """Paths of sources are relative to `manual`, and places to the student's folder."""

    def __init__(self, manual: Path, notebooks: dict[Path, Path], withheld: Collection[Path]) -> None:
        self._manual, self._notebooks, self._withheld = manual, notebooks, withheld
        self._reached: set[Path] = set()
        self.files: dict[Path, bytes] = {}
        """By place. The notebooks are not among them."""

    def read(self, source: Path) -> str:
        return (self._manual / source).read_text("utf-8-sig")

    def place(self, source: Path) -> Path:
        if source in self._notebooks:
            return self._notebooks[source]
        return source.relative_to(COURSE.parent) if source.is_relative_to(COURSE) else "manual" / source

    def add(self, source: Path) -> bool:
        """With all that it leads to. False for what the folder cannot have, such as davsim's own sources."""
        if source in self._withheld or source.is_absolute() or ".." in source.parts:
            return False
        if not (self._manual / source).is_file():
            return False
        if source not in self._reached and source not in self._notebooks:
            self._reached.add(source)
            if source.suffix in (".asc", ".cpp", ".h"):
                self.add_headers(source)
            is_page = source.suffix == ".md"
            data = self.page(source).encode() if is_page else (self._manual / source).read_bytes()
            self.files[self.place(source)] = data
        return True

    def add_headers(self, source: Path) -> None:
        for name in _INCLUDE.findall((self._manual / source).read_text("utf-8", "replace")):
            self.add(beside(source, name))

    def page(self, source: Path) -> str:
        """Its Markdown, with the links that it needs in its place. A link to what is left out becomes its text."""

        def moved(match: re.Match[str]) -> str:
            if match["target"] is None or ":" in match["target"]:
                return match[0]
            name, _, fragment = match["target"].partition("#")
            target = beside(source, unquote(name)) if name else source
            if not self.add(target):
                return match["text"]
            link = quote(os.path.relpath(self.place(target), self.place(source).parent)) if name else ""
            if fragment:
                link += "#" + self._anchor(target, fragment)
            return f"{match[0][: match.start('target') - match.start()]}{link})"

        return _CODE_OR_LINK.sub(moved, self.read(source))

    def _anchor(self, page: Path, fragment: str) -> str:
        """The manual's anchors are GitHub's. Jupyter's keep a heading's case and punctuation, unescaped."""
        for heading in re.findall(r"^#+ (.*)", self.read(page), re.M):
            anchor: str = heading.replace("`", "").replace(" ", "-")
            if re.sub(r"[^\w-]", "", anchor).lower() == fragment:
                return anchor
        return fragment
