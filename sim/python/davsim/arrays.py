"""NumPy arrays and PyTorch tensors, to and from the .npy files that the command reads and writes."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .command import InputError

SMALL_FLOATS = ("float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu", "float4_e2m1fn")
NARROW_FLOATS = ("bfloat16", *SMALL_FLOATS)
"""Those that NumPy lacks, and ml_dtypes has."""


def is_torch(value: Any) -> bool:
    """Whether it is a tensor or a dtype of PyTorch, which is never imported for this."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, (torch.Tensor, torch.dtype))


def type_name(dtype: Any) -> str:
    if is_torch(dtype):
        return str(dtype).removeprefix("torch.")
    return dtype if isinstance(dtype, str) else np.dtype(dtype).name


def as_array(values: Any, dtype: str | None = None) -> tuple[NDArray[Any], str | None]:
    """The values, in their own memory where that can be, and the name of their type if a .npy file cannot say it.

    Floats are rounded if `dtype` is a narrow one.
    """
    if is_torch(values):
        torch = sys.modules["torch"]
        tensor, own = values.detach().cpu().resolve_conj().resolve_neg(), type_name(values.dtype)
        if own in NARROW_FLOATS:
            return tensor.view(torch.int16 if own == "bfloat16" else torch.uint8).numpy(), own
        values = tensor.numpy()
    array = np.asarray(values)
    if array.dtype.name in (*NARROW_FLOATS, "int4"):
        return array, array.dtype.name
    if dtype in NARROW_FLOATS and array.dtype.kind == "f":
        return _rounded(array, dtype), dtype
    return array, None


def _rounded(array: NDArray[Any], name: str) -> NDArray[Any]:
    if name == "bfloat16":
        # To nearest, ties to even, on the high half of a float32.
        bits = array.astype(np.float32).view(np.uint32)
        nearest = (bits + ((bits >> np.uint32(16)) & np.uint32(1)) + np.uint32(0x7FFF)) >> np.uint32(16)
        return np.where(np.isnan(array), 0x7FC0, nearest).astype(np.uint16)
    try:
        return array.astype(getattr(importlib.import_module("ml_dtypes"), name))
    except ImportError:
        raise InputError(f"rounding floats to {name} needs the package ml_dtypes") from None


def load(path: Path, name: str | None, as_torch: bool) -> Any:
    """`name` is that of the type, if it is known."""
    array: NDArray[Any] = np.load(path)
    # A .npy file has no name for the narrow floats, and holds them as raw bytes.
    if array.dtype.kind != "V":
        return sys.modules["torch"].from_numpy(array) if as_torch else array
    name = "bfloat16" if array.itemsize == 2 else name or ""
    bits = array.view(np.int16 if array.itemsize == 2 else np.uint8)
    if as_torch:
        torch = sys.modules["torch"]
        return torch.from_numpy(bits).view(getattr(torch, name, torch.uint8))
    try:
        return array.view(getattr(importlib.import_module("ml_dtypes"), name))
    except (ImportError, AttributeError):
        # A bfloat16 is the high half of a float32.
        return np.asarray(bits.astype(np.int32) << np.int32(16)).view(np.float32) if name == "bfloat16" else bits
