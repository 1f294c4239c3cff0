"""A kernel or an operator with its arguments, and the launch file that says the same."""

from __future__ import annotations

import importlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .command import InputError

PathLike = Union[str, "os.PathLike[str]"]
Count = Union[int, str]
"""A string is arithmetic on the launch's `params`."""
Outputs = dict[str, Union[NDArray[Any], list[NDArray[Any]]]]


@dataclass(frozen=True, eq=False)
class Input:
    """A tensor that an array alone cannot describe. Without `values` or `fill` it is random, from -1 to 1."""

    values: ArrayLike | None = None
    dtype: DTypeLike | None = None
    shape: Sequence[Count] | None = None
    fill: float | Mapping[str, float] | None = None
    format: str | None = None


@dataclass(frozen=True, eq=False)
class Output:
    """A tensor that comes back in `Result.outputs`. It starts undefined, unless it has `values` or `fill`."""

    dtype: DTypeLike | None = None
    shape: Sequence[Count] | None = None
    values: ArrayLike | None = None
    fill: float | Mapping[str, float] | None = None
    expect: ArrayLike | None = None
    rtol: float | None = None
    atol: float | None = None
    format: str | None = None


@dataclass(frozen=True)
class Workspace:
    """The kernel's own bytes of scratch memory. davsim adds the system's part."""

    bytes: Count = 0
    zeroed: bool = False


@dataclass(frozen=True)
class Tiling:
    """A dictionary of fields is enough, unless they fit several of the source's structs."""

    fields: Mapping[str, Any]
    struct: str | None = None


@dataclass(frozen=True, eq=False)
class Kernel:
    """A kernel that has no `main`.

    `args` are in the entry's order. Each is an array, an Input, an Output, a list of those, a number, a Workspace, a
    dictionary of tiling fields, or None for a null pointer. A SIMT kernel needs `threads`, and may have up to three
    axes there and in `blocks`.
    """

    source: PathLike | Sequence[PathLike]
    args: Mapping[str, Any]
    blocks: Count | Sequence[Count]
    entry: str | None = None
    template: Sequence[Any] = ()
    tiling_key: Count | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    threads: Count | Sequence[Count] | None = None
    dynamic_shared_bytes: Count | None = None


@dataclass(frozen=True, eq=False)
class Operator:
    """A project with op_host/ and op_kernel/. It infers the outputs that `outputs` does not describe."""

    directory: PathLike
    inputs: Mapping[str, Any]
    outputs: Mapping[str, Output | Sequence[Output]] = field(default_factory=dict)
    attrs: Mapping[str, Any] = field(default_factory=dict)
    op: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)


def _type_name(dtype: Any) -> str:
    return dtype if isinstance(dtype, str) else np.dtype(dtype).name


def _plain(value: Any) -> Any:
    """For the values that the json module does not know."""
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, (np.dtype, type)):
        return _type_name(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence):
        return list(value)
    raise InputError(f"a launch cannot hold {value!r}")


def _given(**keys: Any) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}


class LaunchWriter:
    """Puts a launch and its arrays in a directory, where the outputs will be too."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._arrays = 0
        self._types: dict[str, str | None] = {}

    def write(self, launch: Kernel | Operator) -> Path:
        if isinstance(launch, Kernel):
            sources = [launch.source] if isinstance(launch.source, (str, os.PathLike)) else launch.source
            keys = _given(
                kernel=[os.path.abspath(source) for source in sources],
                entry=launch.entry,
                template=launch.template,
                blocks=launch.blocks,
                threads=launch.threads,
                dynamic_shared_bytes=launch.dynamic_shared_bytes,
                tiling_key=launch.tiling_key,
                args=[{"name": name, **self._argument(name, value)} for name, value in launch.args.items()],
            )
        else:
            keys = _given(
                operator=os.path.abspath(launch.directory),
                op=launch.op,
                inputs=self._ports(launch.inputs),
                outputs=self._ports(launch.outputs),
                attrs=launch.attrs,
            )
        path = self._directory / "launch.yaml"
        # JSON is YAML, bar its escapes for characters beyond 16 bits.
        text = json.dumps(
            {**keys, "params": launch.params, "save": "out"}, default=_plain, ensure_ascii=False, indent=1
        )
        path.write_bytes(os.fsencode(text))
        return path

    def outputs(self) -> Outputs:
        paths = sorted((self._directory / "out").glob("*.npy"))
        arrays = {path.stem: _load(path, self._types.get(path.stem)) for path in paths}
        outputs: Outputs = {name: array for name, array in arrays.items() if "." not in name}
        for name in (name.removesuffix(".0") for name in arrays if name.endswith(".0")):
            count = sum(other.startswith(f"{name}.") for other in arrays)
            outputs[name] = [arrays[f"{name}.{index}"] for index in range(count)]
        return outputs

    def _ports(self, ports: Mapping[str, Any]) -> list[dict[str, Any]]:
        return [{"name": name, **self._tensors(name, value)} for name, value in ports.items() if value is not None]

    def _argument(self, name: str, value: Any) -> dict[str, Any]:
        if value is None:
            return {"absent": True}
        if isinstance(value, (int, float, str, np.generic)):
            return {"value": value}
        if isinstance(value, Workspace):
            return _given(bytes=value.bytes, fill=0 if value.zeroed else None)
        if isinstance(value, Tiling):
            return _given(tiling=value.fields, struct=value.struct)
        return {"tiling": value} if isinstance(value, Mapping) else self._tensors(name, value)

    def _tensors(self, name: str, value: Any) -> dict[str, Any]:
        if isinstance(value, (list, tuple)):
            return {"list": [self._tensor(f"{name}.{index}", item) for index, item in enumerate(value)]}
        return self._tensor(name, value)

    def _tensor(self, name: str, value: Any) -> dict[str, Any]:
        if hasattr(value, "__array__"):
            value = Input(value)
        if not isinstance(value, (Input, Output)):
            raise InputError(f"{name} is {value!r}, where a NumPy array, an Input or an Output is needed")
        keys = _given(shape=value.shape, fill=value.fill, format=value.format)
        if value.dtype is not None:
            keys["dtype"] = _type_name(value.dtype)
        if value.values is not None and not hasattr(value.values, "__array__"):
            keys["values"] = value.values
        elif value.values is not None:
            array = np.asarray(value.values)
            keys["file"] = self._save(name, array)
            if array.dtype.name in ("bfloat16", "int4", *_SMALL_FLOATS):
                keys.setdefault("dtype", array.dtype.name)
        self._types[name] = keys.get("dtype")
        if isinstance(value, Input):
            return keys if "file" in keys or "values" in keys else {"fill": "random", **keys}
        expect = self._save(name, np.asarray(value.expect)) if hasattr(value.expect, "__array__") else value.expect
        return {**keys, **_given(expect=expect, rtol=value.rtol, atol=value.atol), "save": f"out/{name}.npy"}

    def _save(self, name: str, array: NDArray[Any]) -> str:
        if array.dtype.hasobject:
            raise InputError(f"{name} holds Python objects, not numbers")
        self._arrays += 1
        # davsim refuses a name that is no identifier, and until then it must not become a path.
        file = f"{name if name.replace('.', '_').isidentifier() else 'array'}-{self._arrays}.npy"
        np.save(self._directory / file, array)
        return file


_SMALL_FLOATS = ("float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu", "float4_e2m1fn")


def _load(path: Path, type_name: str | None) -> NDArray[Any]:
    array: NDArray[Any] = np.load(path)
    if array.dtype == np.dtype("V1"):
        try:
            return array.view(getattr(importlib.import_module("ml_dtypes"), type_name or ""))
        except (ImportError, AttributeError):
            return array.view(np.uint8)
    if array.dtype != np.dtype("V2"):
        return array
    try:
        return array.view(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError:
        # A bfloat16 is the high half of a float32.
        return np.asarray(array.view(np.uint16).astype(np.uint32) << np.uint32(16)).view(np.float32)
