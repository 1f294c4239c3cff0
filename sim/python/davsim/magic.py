"""`%%davsim` runs a cell of Ascend C, and `%davsim` any command. `%load_ext davsim` adds both to IPython."""

from __future__ import annotations

import shlex
import tempfile
import zlib
from pathlib import Path
from typing import Any

from . import frame
from .command import INPUT_REFUSED, PROGRAM_IS_WRONG, DavsimError
from .relay import relay

NO_PAGE = "--no-page"
SOURCE_SUFFIXES = (".asc", ".cpp")
VERDICTS = {PROGRAM_IS_WRONG: "the program did not pass", INPUT_REFUSED: "the input was refused"}


class _WithoutTraceback(BaseException):
    """Python's frames say nothing about a kernel, and would push the findings off the screen."""

    def _render_traceback_(self) -> list[str]:
        return [f"davsim: {self}"]


class CellError(_WithoutTraceback, DavsimError):
    pass


class CellInterrupt(_WithoutTraceback, KeyboardInterrupt):
    pass


def _stamped(body: bytes) -> bytes:
    """The stamp takes the place of the `%%davsim` line, so that the file's lines are the cell's."""
    return b"// Written by a notebook's cell (%08x). Edit it there.\n%s" % (zlib.crc32(body), body)


def save_cell(file: Path, body: str) -> None:
    """Replaces only what a cell wrote, and nobody has changed since."""
    try:
        if file.exists() and (old := file.read_bytes()) != _stamped(old.partition(b"\n")[2]):
            raise CellError(f"{file} has text that no cell wrote. Give the cell another name, or move that file away")
        file.write_bytes(_stamped(body.encode()))
    except OSError as error:
        raise CellError(f"cannot write {file}: {error.strerror}") from None


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise CellError(f"cannot read the options: {error}") from None


def _has_page(words: list[str]) -> bool:
    """Whether the command takes --html."""
    if words[:1] == ["lesson"]:
        options = {word.partition("=")[0] for word in words}
        return len(words) > 1 and not words[1].startswith("-") and not options & {"--check", "--copy"}
    return words[:1] in (["run"], ["compare"])


def _named_page(words: list[str]) -> Path | None:
    for word, following in zip(words, [*words[1:], ""]):
        option, equals, value = word.partition("=")
        if option == "--html":
            return Path(value if equals else following)
    return None


class Magics:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        # One folder for all cells, because the cache knows a program by its path too.
        self._scratch = tempfile.TemporaryDirectory(prefix="davsim-")
        self._blank_lines = 0
        self._page_bytes = 0
        shell.events.register("pre_run_cell", self._begin_cell)
        shell.register_magic_function(self.davsim, "line_cell")

    def _begin_cell(self, info: Any) -> None:
        # IPython drops the blank lines above a magic, and the editor counts them.
        above, magic, _ = info.raw_cell.partition("%%davsim")
        self._blank_lines = above.count("\n") if magic and above.isspace() else 0
        self._page_bytes = 0

    def davsim(self, line: str, cell: str | None = None) -> None:
        """Runs Ascend C on the simulator, and shows the report and its page.

        %%davsim [NAME.asc] [OPTIONS] [-- ARGUMENTS]
            Compiles and runs the cell, with the options of `davsim run`. With a name, the cell is also saved there.
        %davsim COMMAND ...
            Any command, such as `%davsim lesson double-buffer` or `%davsim run --help`.

        Both take --no-page, which leaves the page out.
        """
        words = _words(line)
        if cell is not None:
            if words and not words[0].startswith("-"):
                file = Path(words[0])
                if file.suffix not in SOURCE_SUFFIXES:
                    raise CellError(f"a cell's name ends in {' or '.join(SOURCE_SUFFIXES)}, and '{file}' does not")
            else:
                file = Path(self._scratch.name, "cell.asc")
                words = [str(file), "-I", ".", *words]
            save_cell(file, "\n" * self._blank_lines + cell)
            words = ["run", *words]
        self._call(words)

    def _call(self, words: list[str]) -> None:
        end = words.index("--") if "--" in words else len(words)
        own = [word for word in words[:end] if word != NO_PAGE]
        page, own_page = None, Path(self._scratch.name, "page.html")
        # Without --no-page, it shows the page that the user has named, or else asks for one of its own.
        if len(own) == end and _has_page(own) and (page := _named_page(own)) is None:
            page = own_page
            own[1:1] = ["--html", str(page)]
        try:
            status = relay([*own, *words[end:]], hidden=f"{self._scratch.name}/")
            if page is not None and status in (0, PROGRAM_IS_WRONG) and page.is_file():
                self._show(page)
        except KeyboardInterrupt:
            raise CellInterrupt("interrupted") from None
        except DavsimError as error:
            raise CellError(error) from None
        finally:
            own_page.unlink(missing_ok=True)
        if status != 0:
            raise CellError(f"{VERDICTS.get(status, 'the command failed')} (status {status})")

    def _show(self, page: Path) -> None:
        shown = frame.framed(page.read_text("utf-8", "replace"))
        if self._page_bytes + len(shown) > frame.MOST_BYTES:
            print(frame.TOO_LARGE)
            return
        self._page_bytes += len(shown)
        self._shell.display_pub.publish({"text/html": shown, "text/plain": "The report as a web page"})


def load_ipython_extension(shell: Any) -> None:
    Magics(shell)
