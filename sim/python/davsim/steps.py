"""Turns launches that ran one after another into the steps of one launch file.

An array that one launch gave or took, and that a later one takes unchanged, is one tensor on the device. An array
is known by where its bytes lie, so a reshaped view is the same tensor. A checksum tells whether Python has changed it.
"""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from .arrays import as_array
from .command import InputError
from .launches import LaunchWriter, Outputs

_SMALLEST_SHARED_INTEGERS = 1024
"""Smaller arrays of wide integers may be shapes or axes. A tiling function reads those, and cannot if they are shared."""


@dataclass(frozen=True)
class _OnDevice:
    name: str
    """STEP.NAME"""
    checksum: int
    array: NDArray[Any]
    """It keeps the memory from being used for another array."""


def _place_of(array: NDArray[Any]) -> tuple[int, int, str] | None:
    """None for an array that is never shared."""
    is_shared = array.dtype.kind not in "iu" or array.size >= _SMALLEST_SHARED_INTEGERS or array.itemsize <= 2
    if not is_shared or not array.flags.c_contiguous or array.size == 0:
        return None
    return array.ctypes.data, array.nbytes, array.dtype.name


def _checksum(array: NDArray[Any]) -> int:
    return zlib.crc32(array.reshape(-1).view("u1").data)


class Steps:
    def __init__(self) -> None:
        self.keys: list[dict[str, Any]] = []
        self._tensors: dict[tuple[int, int, str], _OnDevice] = {}

    def new_name(self, wanted: str | None, default: str) -> str:
        names = {step["name"] for step in self.keys}
        if wanted is not None and (wanted in names or not re.fullmatch(r"[A-Za-z_]\w*", wanted, re.ASCII)):
            raise InputError(f"a step needs a name of its own, of letters, digits and '_', unlike {wanted!r}")
        stem = wanted or re.sub(r"^(?=\d|$)|\W", "_", default, flags=re.ASCII)
        numbered = (f"{stem}_{number}" for number in range(2, len(names) + 2))
        return next(name for name in (stem, *numbered) if name not in names)

    def add(self, name: str, common: dict[str, Any], writer: LaunchWriter, outputs: Outputs) -> None:
        """Takes over the writer's keys. Its directory must stay until the steps have run."""
        for tensor in writer.tensors:
            for key in ("save", "expect", "rtol", "atol"):
                tensor.keys.pop(key, None)
            if tensor.array is not None:
                tensor.keys["file"] = str(Path(writer.directory, tensor.keys["file"]))
                self._take(f"{name}.{tensor.name}", tensor.array, tensor.keys)
        # What the kernel wrote is no longer what the arrays that went in hold.
        for tensor in writer.tensors:
            if tensor.is_output and tensor.array is not None and (place := _place_of(tensor.array)):
                self._tensors.pop(place, None)
        for output, value in outputs.items():
            items = (
                {f"{output}.{i}": item for i, item in enumerate(value)} if isinstance(value, list) else {output: value}
            )
            for item_name, item in items.items():
                array = as_array(item)[0]
                if place := _place_of(array):
                    self._tensors[place] = _OnDevice(f"{name}.{item_name}", _checksum(array), array)
        keys = {key: value for key, value in writer.keys.items() if key != "save"}
        self.keys.append({"name": name, **keys, **common})

    def _take(self, name: str, array: NDArray[Any], keys: dict[str, Any]) -> None:
        """Makes an input come `from` an earlier step if that has it, and otherwise notes it for later steps."""
        if not (place := _place_of(array)):
            return
        known, checksum = self._tensors.get(place), _checksum(array)
        if known is None or known.checksum != checksum:
            self._tensors[place] = _OnDevice(name, checksum, array)
        elif known.name.partition(".")[0] != name.partition(".")[0]:
            del keys["file"]
            keys.update({"from": known.name, "shape": keys.get("shape", array.shape)})
