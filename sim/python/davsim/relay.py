"""Runs the command, and prints what it prints as it comes, up to a limit."""

from __future__ import annotations

import codecs
import os
import select
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TextIO

from .command import find_command

KEPT_CHARACTERS = 20_000
"""Of the start of each stream, and again of its end, where the report and the findings are."""

SECONDS_TO_STOP = 3


class _Excerpt:
    """Prints the start of a stream at once, and holds back its latest characters until it has ended."""

    def __init__(self, stream: TextIO, hidden: str) -> None:
        self._stream, self._hidden = stream, hidden
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._count = 0
        self._tail = ""

    def add(self, data: bytes) -> None:
        text = self._decoder.decode(data, final=not data).replace(self._hidden, "")
        room = max(0, KEPT_CHARACTERS - self._count)
        self._count += len(text)
        self._tail = (self._tail + text[room:])[-KEPT_CHARACTERS:]
        if room:
            self._stream.write(text[:room])

    def end(self) -> None:
        if (left_out := self._count - 2 * KEPT_CHARACTERS) > 0:
            self._stream.write(f"\n[{left_out:,} characters are left out]\n")
        self._stream.write(self._tail)
        self._stream.flush()


def relay(arguments: Sequence[str], hidden: str) -> int:
    """Gives the exit status. The text `hidden` is taken out of the output. An interrupt ends the command."""
    with subprocess.Popen(
        [str(find_command()), *arguments], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout and process.stderr
        excerpts = {process.stdout: _Excerpt(sys.stdout, hidden), process.stderr: _Excerpt(sys.stderr, hidden)}
        pipes = list(excerpts)
        try:
            while pipes:
                for pipe in select.select(pipes, [], [])[0]:
                    excerpts[pipe].add(data := os.read(pipe.fileno(), 2**16))
                    if not data:
                        pipes.remove(pipe)
            return process.wait()
        finally:
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(SECONDS_TO_STOP)
            process.kill()
            for excerpt in excerpts.values():
                excerpt.end()
