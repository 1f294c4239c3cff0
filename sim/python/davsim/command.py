"""Finds the davsim command and calls it."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PROGRAM_IS_WRONG = 1
INPUT_REFUSED = 2


class DavsimError(Exception):
    """The base of this package's errors. On its own, the command is missing or has a fault."""


class InputError(DavsimError):
    """The input was refused: an argument, a hardware key or a compile error."""


def find_command() -> Path:
    """$DAVSIM, or else the build of the checkout that this package is in, or else `davsim` on PATH."""
    if named := os.environ.get("DAVSIM"):
        if found := shutil.which(named):
            return Path(found)
        raise DavsimError(f"the environment variable DAVSIM is {named!r}, which is not a program")
    built = Path(__file__).resolve().parent / "../../../build/bin/davsim"
    if found := shutil.which(str(built)) or shutil.which("davsim"):
        return Path(found).resolve()
    raise DavsimError(
        "cannot find the davsim command, which pip does not install. Run `./dev build` in a checkout, "
        "then put its build/bin on PATH or set the environment variable DAVSIM to its build/bin/davsim"
    )


@dataclass(frozen=True)
class Reply:
    failed: bool
    output: str
    errors: str


def call(arguments: Sequence[str], scratch: Path) -> Reply:
    """Raises unless the program ran. Messages lose the paths in `scratch`, which the caller never sees."""
    done = subprocess.run(
        [str(find_command()), *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    own = re.escape(str(scratch))
    errors = re.sub(rf"{own}/launch\.yaml(:\d+)?: |{own}/", "", done.stderr).strip()
    if done.returncode == INPUT_REFUSED:
        raise InputError(errors.removeprefix("davsim: "))
    if done.returncode not in (0, PROGRAM_IS_WRONG):
        raise DavsimError(f"davsim ended with status {done.returncode}\n{errors}")
    return Reply(done.returncode == PROGRAM_IS_WRONG, re.sub(rf"(?m)^Saved .* as {own}/.*\n", "", done.stdout), errors)
