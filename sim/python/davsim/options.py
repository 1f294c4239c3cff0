"""Python's arguments as words of the command line."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Union

import numpy as np

from .launches import Kernel, LaunchWriter, Operator, PathLike

Target = Union[Kernel, Operator, PathLike, Sequence[PathLike]]
"""A launch, or what the command takes: sources with a `main`, a launch file or a trace."""


def value_text(value: Any) -> str:
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    return np.dtype(value).name if isinstance(value, type) else str(value)


def pairs(flag: str, values: Mapping[str, Any] | None) -> list[str]:
    texts = (key if value is None else f"{key}={value_text(value)}" for key, value in (values or {}).items())
    return [word for text in texts for word in (flag, text)]


def path_word(path: PathLike) -> str:
    """Never one that the command would take for an option."""
    name = os.fspath(path)
    return f"./{name}" if name.startswith("-") else name


def listed(paths: PathLike | Iterable[PathLike]) -> Iterable[PathLike]:
    return [paths] if isinstance(paths, (str, os.PathLike)) else paths


def common_words(
    target: Target,
    writer: LaunchWriter,
    hw: PathLike | None,
    set: Mapping[str, Any] | None,
    defines: Mapping[str, Any] | None,
    include: Iterable[PathLike],
    params: Mapping[str, Any] | None,
    timing_only: bool,
    timeout: float | None,
) -> list[str]:
    """The inputs and options that `run` and `sweep` share. The writer makes a launch file of a Kernel or an Operator."""
    if isinstance(target, (Kernel, Operator)):
        target = writer.write(target)
    return [
        *map(path_word, listed(target)),
        *([] if hw is None else ["--hw", path_word(hw)]),
        *pairs("--set", set),
        *pairs("-D", defines),
        *(word for directory in listed(include) for word in ("-I", path_word(directory))),
        *pairs("--param", params),
        *(["--timing-only"] if timing_only else []),
        *([] if timeout is None else ["--timeout", str(timeout)]),
    ]
