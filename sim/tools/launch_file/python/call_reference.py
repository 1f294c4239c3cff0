"""Calls a launch file's reference on the launch's inputs. davsim gives the request as JSON on the standard input.

The tensors lie in two files that davsim has open. The answer's first bytes say which outputs the function gave.
"""

from __future__ import annotations

import importlib
import inspect
import json
import os
import runpy
import sys
from typing import Any, NoReturn


def refuse_missing(error: ModuleNotFoundError) -> NoReturn:
    sys.exit(f"{sys.executable} has no module '{error.name}'. Install it, or set DAVSIM_PYTHON to a Python that has it")


try:
    import numpy as np
    from numpy.typing import NDArray
except ModuleNotFoundError as error:
    refuse_missing(error)


def read_input(file: int, tensor: dict[str, Any]) -> NDArray[Any]:
    """The types that NumPy lacks become the next that it has."""
    with os.fdopen(os.dup(file), "rb") as stream:
        stream.seek(tensor["offset"])
        array: NDArray[Any] = np.fromfile(stream, np.uint8, tensor["bytes"])
    name = tensor["dtype"]
    if name == "int4" or name.startswith("float4"):
        array = np.stack([array & 15, array >> 4], axis=-1).ravel()[: int(np.prod(tensor["shape"]))]
    if name == "int4":
        array = (array.view(np.int8) ^ 8) - 8
    elif name == "bfloat16":
        array = (array.view(np.uint16).astype(np.uint32) << np.uint32(16)).view(np.float32)
    elif name == "complex32":
        array = array.view(np.float16).astype(np.float32).view(np.complex64)
    elif name.startswith(("float8", "float4", "hifloat")):
        array = array.view(getattr(importlib.import_module("ml_dtypes"), name)).astype(np.float32)
    else:
        array = array.view(name)
    return array.reshape(tensor["shape"])


def by_name(answer: Any, outputs: list[dict[str, Any]]) -> dict[str, Any]:
    names = [tensor["name"] for tensor in outputs if isinstance(answer, dict) or not tensor["optional"]]
    if isinstance(answer, dict):
        if unknown := [name for name in answer if name not in names]:
            sys.exit(f"it returns {unknown[0]!r}, but the tensors that have no 'expect' are {', '.join(names)}")
        return answer
    values = answer if isinstance(answer, tuple) else (answer,)
    if answer is None or len(values) != len(names):
        sys.exit(f"it must return a dictionary, or a value for each output without an 'expect': {', '.join(names)}")
    return dict(zip(names, values))


def in_type(array: NDArray[Any], dtype: str, name: str) -> NDArray[Any]:
    """Cutting a number down to fit would let a kernel pass that makes the same mistake."""
    converted = array.astype(dtype)
    if converted.dtype.kind in "iu" and (lost := array[converted != array]).size:
        sys.exit(f"it gives {name} the value {lost[0]}, which its integers cannot hold: round it there")
    return converted


def main() -> None:
    request = json.load(sys.stdin)
    sys.path[0] = os.path.dirname(os.path.abspath(request["file"]))
    function = runpy.run_path(request["file"]).get(request["function"])
    if not callable(function):
        sys.exit(f"it has no function {request['function']}")
    known = {name: json.loads(text) for name, text in request["values"].items()}
    lists: dict[str, list[NDArray[Any]]] = {}
    for tensor in request["inputs"]:
        name, is_item, _ = tensor["name"].partition(".")
        known[name] = read_input(request["inputs_file"], tensor)
        if is_item:
            lists.setdefault(name, []).append(known[name])
    known.update(lists)
    wanted = inspect.signature(function).parameters
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in wanted.values())
    answer = function(**{name: value for name, value in known.items() if takes_all or name in wanted})
    outputs = by_name(answer, request["outputs"])
    with os.fdopen(request["answer_file"], "wb") as stream:
        stream.write(bytes(tensor["name"] in outputs for tensor in request["outputs"]))
        for tensor in request["outputs"]:
            if tensor["name"] in outputs:
                array = np.asarray(outputs[tensor["name"]])
                shape = tuple(tensor["shape"])
                is_flat = array.ndim <= 1 or len(shape) <= 1
                has_axes = array.squeeze().shape == tuple(extent for extent in shape if extent != 1)
                if array.size != np.prod(shape) or not (is_flat or has_axes):
                    sys.exit(f"it gives {tensor['name']} the shape {list(array.shape)}, and not {list(shape)}")
                stream.write(in_type(array, tensor["dtype"], tensor["name"]).tobytes())


try:
    main()
except ModuleNotFoundError as error:
    refuse_missing(error)
