"""Tensors from and to files, against NumPy's own reader and writer."""

from pathlib import Path

import numpy as np
import pytest
from conftest import run_copy


def through_kernel(array, more=""):
    """Copies x.npy on the device, and gives the result as NumPy reads it."""
    dtype = more or f"dtype: {array.dtype.name}"
    reply = run_copy(f"file: x.npy, {more}", f"{dtype}, shape: {list(array.shape)}, save: y.npy", array.nbytes)
    assert reply.status == 0, reply.errors
    return np.load("y.npy")


@pytest.mark.parametrize("code", ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?", "c8"])
def test_each_type_loads_from_big_endian_fortran_order(code):
    array = np.random.default_rng(1).integers(0, 100, (2, 3, 4)).astype(code)
    np.save("x.npy", np.asfortranarray(array.astype(array.dtype.newbyteorder(">"))))
    result = through_kernel(array)
    assert result.dtype == array.dtype
    assert np.array_equal(result, array)


@pytest.mark.parametrize(("version", "shape"), [((1, 0), ()), ((2, 0), (0, 3)), ((3, 0), (5,)), ((1, 0), (1, 2, 1))])
def test_each_version_loads_and_any_shape(version, shape):
    array = np.random.default_rng(2).random(shape).astype(np.float32)
    with open("x.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    result = through_kernel(array)
    assert result.shape == shape
    assert np.array_equal(result, array)


@pytest.mark.parametrize(
    ("dtype", "bits", "values"),
    [
        ("float8_e4m3fn", [0x38, 0xFE, 0x01], [1, -448, 2**-9]),
        ("float8_e5m2", [0x3C, 0xFB, 0x02], [1, -57344, 2**-15]),
        ("float8_e8m0fnu", [0x7F, 0x80, 0x7E], [1, 2, 0.5]),
        ("hifloat8", [0x08, 0xEE, 0x2E], [1, -32768, 14]),
        ("float4_e2m1fn", [0x2, 0xF, 0x1], [1, -6, 0.5]),
        ("float4_e1m2", [0x4, 0xF, 0x1], [1, -1.75, 0.25]),
    ],
)
@pytest.mark.parametrize("code", ["u1", "V1"])
def test_small_floats_load_from_their_bits(dtype, bits, values, code):
    np.save("x.npy", np.array(bits, np.uint8).view(code))
    output = f"dtype: {dtype}, shape: [3], expect: {values}, save: y.npy"
    reply = run_copy(f"file: x.npy, dtype: {dtype}", output, 2 if "float4" in dtype else 3)
    assert reply.status == 0, reply.errors
    assert np.load("y.npy").view(np.uint8).tolist() == bits


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("file: x.npy", "say which with 'dtype'"),
        ("file: x.npy, dtype: float4_e2m1fn", "holds two"),
        ("values: [7], dtype: float4_e2m1fn", "7 does not fit"),
        ("values: [-1], dtype: float8_e8m0fnu", "-1 does not fit"),
        ("values: [500], dtype: float8_e4m3fn", "500 does not fit"),
    ],
)
def test_what_a_small_float_cannot_hold_is_refused(keys, cause):
    np.save("x.npy", np.array([0x21], np.uint8).view("V1"))
    assert cause in run_copy(keys, "dtype: uint8, shape: [1]", 1).errors


@pytest.mark.parametrize("code", ["<u2", ">u2", "<i2", "V2"])
def test_bfloat16_loads_from_two_byte_arrays(code):
    values = np.array([1.5, -2, 2.0**100], np.float32)
    bits = (values.view(np.uint32) >> 16).astype(np.uint16)
    np.save("x.npy", bits.astype(code) if code == ">u2" else bits.view(code))
    np.save("wide.npy", values)
    reply = run_copy("file: x.npy, dtype: bfloat16", "dtype: bf16, expect: wide.npy, rtol: 0, save: y.npy", 6)
    assert reply.status == 0, reply.errors
    assert np.array_equal(np.load("y.npy").view(np.uint16), bits)


def test_int4_is_packed_low_half_first():
    np.save("x.npy", np.array([1, -2, 7, -8], np.int8))
    reply = run_copy("file: x.npy, dtype: int4", "dtype: int4, expect: x.npy, save: y.bin", 2)
    assert reply.status == 0, reply.errors
    assert Path("y.bin").read_bytes() == b"\xe1\x87"


def test_raw_files_lists_and_fills():
    np.array([[1, 2], [3, 2**62 + 1]], np.int64).tofile("x.bin")
    layout = "dtype: int64, shape: [2, 2]"
    assert run_copy(f"{layout}, file: x.bin", "dtype: int64, expect: [[1, 2], [3, 2 ** 62 + 1]]", 32).status == 0
    assert run_copy(f"{layout}, values: [1, 2, 3, 2 ** 62]", f"{layout}, expect: x.bin", 32).status == 1
    layout = "dtype: half, shape: [999]"
    assert run_copy(f"{layout}, fill: {{low: 2, high: 4, seed: 1}}", f"{layout}, save: y.npy", 1998).status == 0
    values = np.load("y.npy").astype(float)
    assert 2 <= values.min() < 2.05
    assert 3.95 < values.max() <= 4
    assert values.mean() == pytest.approx(3, abs=0.06)


def saved(array):
    np.save("x.npy", array)
    return Path("x.npy").read_bytes()


def archive():
    np.savez("x.npz", x=np.ones(4))
    return Path("x.npz").read_bytes()


@pytest.mark.parametrize(
    ("contents", "keys", "cause"),
    [
        (lambda: saved(np.ones(4))[:-1], "", "has 31 B after its header, but float64 [4] takes 32 B"),
        (lambda: saved(np.ones(4)) + b"\0", "", "has 33 B after its header"),
        (lambda: saved(np.ones(4))[:40], "", "cut off in its header"),
        (lambda: saved(np.ones(4)).replace(b"(4,)", b"(-4)"), "", "damaged header"),
        (lambda: saved(np.ones(4)).replace(b"Y\x01", b"Y\x04"), "", "version 4"),
        (lambda: saved(np.array([{}])), "", "pickled Python objects"),
        (lambda: saved(np.array(["a"])), "", "strings"),
        (lambda: saved(np.zeros(2, [("shape", "f4")])), "", "named fields"),
        (lambda: saved(np.ones(2, np.complex128)), "", "type 'c16'"),
        (lambda: b"", "", "not in NumPy's format"),
        (archive, "", "must end in .npz"),
        (lambda: saved(np.ones(4)), "dtype: float32", "holds float64 [4], but x is float32 [4]"),
        (lambda: saved(np.ones(4, np.float16)), "dtype: bfloat16", "holds float16 [4]"),
        (lambda: saved(np.ones(4)), "shape: [8]", "does not convert, pad or cut"),
        (lambda: saved(np.ones((2, 3))), "shape: [3, 2]", "holds float64 [2, 3]"),
        (lambda: saved(np.array([8], np.int8)), "dtype: int4", "8 does not fit int4"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_by_cause(contents, keys, cause):
    Path("x.npy").write_bytes(contents())
    reply = run_copy(f"file: x.npy, {keys}", "dtype: uint8, shape: [1]", 1)
    assert reply.status == 2
    assert "launch.yaml:5: " in reply.errors
    assert cause in reply.errors


@pytest.mark.parametrize("size", [7, 9])
def test_a_raw_file_is_never_padded_or_cut(size):
    Path("x.bin").write_bytes(bytes(size))
    reply = run_copy("file: x.bin, dtype: half, shape: [4]", "dtype: uint8, shape: [1]", 1)
    assert reply.status == 2
    assert f"x.bin has {size} B, but float16 [4] takes 8 B" in reply.errors
