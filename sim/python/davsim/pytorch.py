"""A kernel or an operator as a custom operator of PyTorch, which is imported only when one is made."""

from __future__ import annotations

import importlib
import inspect
import typing
from collections.abc import Callable, Sequence
from typing import Any

from .arrays import type_name
from .command import InputError
from .launches import Kernel, Operator, Output
from .running import run


def torch_op(name: str, returns: str | Sequence[str], **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Decorates a function that gives a Kernel or an Operator for its arguments, whose types it annotates.

    `name` is "namespace::name". The operator returns the outputs that `returns` names. `options` are those of `run`.
    """
    torch = importlib.import_module("torch")
    options.setdefault("html", False)
    names = [returns] if isinstance(returns, str) else list(returns)

    def chosen(outputs: dict[str, Any]) -> Any:
        if missing := [one for one in names if one not in outputs]:
            raise InputError(f"{name} has no output {missing[0]!r}, only {', '.join(outputs)}")
        return outputs[names[0]] if len(names) == 1 else tuple(outputs[one] for one in names)

    def wrap(describe: Callable[..., Kernel | Operator]) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            return chosen(run(describe(*args, **kwargs), **options).outputs)

        def without_values(*args: Any, **kwargs: Any) -> Any:
            launch = describe(*args, **kwargs)
            tensors = {}
            for one in names:
                output = (launch.args if isinstance(launch, Kernel) else launch.outputs).get(one)
                if not isinstance(output, Output) or output.dtype is None or output.shape is None:
                    raise InputError(f"to trace {name} without running it, give {one} as Output(dtype, shape)")
                tensors[one] = torch.empty(tuple(output.shape), dtype=getattr(torch, type_name(output.dtype)))
            return chosen(tensors)

        # PyTorch makes the operator's schema from the annotations.
        hints, signature = typing.get_type_hints(describe), inspect.signature(describe)
        results: Any = tuple
        call.__signature__ = signature.replace(  # type: ignore[attr-defined]
            parameters=[
                one.replace(annotation=hints.get(one.name, one.empty)) for one in signature.parameters.values()
            ],
            return_annotation=torch.Tensor if len(names) == 1 else results[(torch.Tensor,) * len(names)],
        )
        operator = torch.library.custom_op(name, call, mutates_args=())
        operator.register_fake(without_values)
        return operator

    return wrap
