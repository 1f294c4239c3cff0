"""PyTorch's tensors and custom operators. They are skipped where PyTorch is missing."""

import numpy as np
import pytest
from conftest import EXAMPLES, KERNELS

import davsim

torch = pytest.importorskip("torch", minversion="2.4")


@davsim.torch_op("tests::scale", returns="y")
def scale(x: torch.Tensor, alpha: float):
    tiling = {"totalLength": x.numel(), "tileLength": 2048}
    args = {"x": x, "y": davsim.Output(x.dtype, x.shape), "alpha": alpha, "tiling": tiling}
    return davsim.Kernel(EXAMPLES / "scale.cpp", args, blocks=4)


@davsim.torch_op("tests::clamp", returns="y")
def clamp(x: "torch.Tensor", high: float = 6.0):
    return davsim.Operator(EXAMPLES / "clamp", inputs={"x": x}, attrs={"high": high})


def copied(x, y):
    count = int(np.prod(y.shape)) * torch.empty(0, dtype=y.dtype).element_size()
    launch = davsim.Kernel(KERNELS, {"x": x, "y": y, "bytes": count}, blocks=1, entry="copy")
    return davsim.run(launch, html=False)["y"]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.int64, torch.bool, torch.float8_e4m3fn])
def test_tensors_come_back_as_tensors_whatever_their_strides(dtype):
    x = torch.arange(24.0, requires_grad=True).reshape(4, 6).to(dtype).t()
    y = copied(x, davsim.Output(dtype, x.shape, expect=x))
    assert y.dtype == dtype and torch.equal(y.float(), x.float())


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float8_e5m2])
def test_floats_are_rounded_to_a_narrow_dtype_as_pytorch_rounds_them(dtype):
    x = torch.cat([torch.randn(500, generator=torch.manual_seed(1)), 1 + torch.arange(8) / 256, torch.tensor([np.inf])])
    y = copied(davsim.Input(x.numpy(), dtype=str(dtype).removeprefix("torch.")), davsim.Output(dtype, x.shape))
    assert torch.equal(y.float(), x.to(dtype).float())


def test_a_models_forward_pass_runs_the_kernels_and_a_session_times_it():
    class Model(torch.nn.Module):
        def forward(self, x):
            return clamp(torch.ops.tests.scale(x, 4.0).flatten(), high=3.0)

    x = torch.linspace(-1, 1, 1 << 16).half().reshape(64, -1)
    with davsim.Session(html=False) as session:
        y = Model()(x)
    assert torch.equal(y, (4 * x).flatten().clamp(0, 3))
    first, second = session.report.launches
    assert second.json["tensors"][0]["read_hit_rate"] == 1
    assert session.report.launches_us >= first.time_us + second.time_us - 1e-6


def test_pytorchs_own_checks_of_an_operator_pass():
    torch.library.opcheck(scale, (torch.ones(3, 5).half(), 2.0), test_utils=("test_schema", "test_faketensor"))
