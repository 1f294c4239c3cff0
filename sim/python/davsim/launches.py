"""A kernel or an operator with its arguments, and the launch file that says the same."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .arrays import as_array, is_torch, load, type_name
from .command import InputError

PathLike = Union[str, "os.PathLike[str]"]
Count = Union[int, str]
"""A string is arithmetic on the launch's `params`."""
Outputs = dict[str, Any]
"""Each is an array, a tensor of PyTorch, or a list of those."""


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


def _plain(value: Any) -> Any:
    """For the values that the json module does not know."""
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, (np.dtype, type)) or (is_torch(value) and not hasattr(value, "shape")):
        return type_name(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence):
        return list(value)
    raise InputError(f"a launch cannot hold {value!r}")


def _given(**keys: Any) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}


def _named(name: str, keys: dict[str, Any]) -> dict[str, Any]:
    """In place, since a WrittenTensor holds the same dictionary."""
    keys["name"] = name
    return keys


def write_launch_file(path: Path, keys: Mapping[str, Any]) -> Path:
    # JSON is YAML, except that it escapes a character beyond 16 bits as a pair. So no character is escaped.
    path.write_bytes(os.fsencode(json.dumps(keys, default=_plain, ensure_ascii=False, indent=1)))
    return path


@dataclass(frozen=True)
class WrittenTensor:
    name: str
    keys: dict[str, Any]
    """The very dictionary that is in the launch's keys."""
    array: NDArray[Any] | None
    is_output: bool


class LaunchWriter:
    """Puts a launch and its arrays in a directory, where the outputs will be too."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.keys: dict[str, Any] = {}
        self.tensors: list[WrittenTensor] = []
        self._arrays = 0
        self._has_torch = False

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
                args=[_named(name, self._argument(name, value)) for name, value in launch.args.items()],
            )
        else:
            keys = _given(
                operator=os.path.abspath(launch.directory),
                op=launch.op,
                inputs=self._ports(launch.inputs),
                outputs=self._ports(launch.outputs),
                attrs=launch.attrs,
            )
        self.keys = {**keys, "params": launch.params, "save": "out"}
        return write_launch_file(self.directory / "launch.yaml", self.keys)

    def outputs(self) -> Outputs:
        """What the run has saved. The files NAME.0, NAME.1 and so on are the items of a list."""
        paths = sorted((self.directory / "out").glob("*.npy"))
        types = {tensor.name: tensor.keys.get("dtype") for tensor in self.tensors}
        arrays = {path.stem: load(path, types.get(path.stem), self._has_torch) for path in paths}
        outputs: Outputs = {name: array for name, array in arrays.items() if "." not in name}
        for name in (name.removesuffix(".0") for name in arrays if name.endswith(".0")):
            count = sum(other.startswith(f"{name}.") for other in arrays)
            outputs[name] = [arrays[f"{name}.{index}"] for index in range(count)]
        return outputs

    def _ports(self, ports: Mapping[str, Any]) -> list[dict[str, Any]]:
        return [_named(name, self._tensors(name, value)) for name, value in ports.items() if value is not None]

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
            raise InputError(f"{name} is {value!r}, where an array, a tensor, an Input or an Output is needed")
        keys = _given(shape=value.shape, fill=value.fill, format=value.format)
        if value.dtype is not None:
            keys["dtype"] = type_name(value.dtype)
        self._has_torch |= is_torch(value.values) or is_torch(value.dtype)
        array = None
        if value.values is not None and not hasattr(value.values, "__array__"):
            keys["values"] = value.values
        elif value.values is not None:
            array, narrow_type = as_array(value.values, keys.get("dtype"))
            keys.update({"file": self._save(name, array), **_given(dtype=keys.get("dtype", narrow_type))})
        if isinstance(value, Output):
            keys.update(_given(expect=self._expected(name, value.expect), rtol=value.rtol, atol=value.atol))
            keys["save"] = f"out/{name}.npy"
        elif value.values is None:
            keys.setdefault("fill", "random")
        self.tensors.append(WrittenTensor(name, keys, array, isinstance(value, Output)))
        return keys

    def _expected(self, name: str, expect: Any) -> Any:
        if not hasattr(expect, "__array__"):
            return expect
        is_narrow = is_torch(expect) and expect.is_floating_point() and expect.element_size() <= 2
        return self._save(name, as_array(expect.float() if is_narrow else expect)[0])

    def _save(self, name: str, array: NDArray[Any]) -> str:
        if array.dtype.hasobject:
            raise InputError(f"{name} holds Python objects, not numbers")
        self._arrays += 1
        # davsim refuses a name that is no identifier, and until then it must not become a path.
        file = f"{name if name.replace('.', '_').isidentifier() else 'array'}-{self._arrays}.npy"
        np.save(self.directory / file, array)
        return file
