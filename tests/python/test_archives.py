"""Tensors from .npz files, which NumPy writes, and from safetensors files, written here as their specification says."""

import json
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import run_copy

ANY_Y = "dtype: uint8, shape: [1]"
X = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def framed(header, data=b""):
    text = json.dumps(header, ensure_ascii=False).encode()
    text += b" " * (-len(text) % 8)
    return struct.pack("<Q", len(text)) + text + data


def save_safetensors(path, **arrays):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for key, array in arrays.items():
        dtype = "BOOL" if array.dtype == bool else f"{array.dtype.kind.upper()}{array.itemsize * 8}"
        header[key] = {"dtype": dtype, "shape": array.shape, "data_offsets": [len(data), len(data) + array.nbytes]}
        data += array.tobytes()
    Path(path).write_bytes(framed(header, data))


@pytest.fixture(
    params=[("a.npz", np.savez), ("a.npz", np.savez_compressed), ("a.safetensors", save_safetensors)],
    ids=["stored", "compressed", "safetensors"],
)
def archive(request):
    """Saves its keyword arguments, and gives the file's name."""
    name, save = request.param
    return lambda **arrays: save(name, **arrays) or name


def copied(x, array):
    reply = run_copy(x, f"dtype: {array.dtype.name}, shape: {list(array.shape)}, save: y.npy", array.nbytes)
    assert reply.status == 0, reply.errors
    return np.load("y.npy")


def refusal(x):
    reply = run_copy(x, ANY_Y, 1)
    assert reply.status == 2, reply.errors
    assert "launch.yaml:5: " in reply.errors
    return reply.errors


def test_each_type_and_shape_loads_by_its_key(archive):
    random = np.random.default_rng(1)
    codes = ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?", "c8"]
    arrays = {f"layers.0/{i}": random.integers(0, 100, (3, 5)).astype(code) for i, code in enumerate(codes)}
    arrays |= {"none": np.zeros((0, 2)), "one": np.array(7), "权重": random.random((300, 100))}
    name = archive(**arrays)
    for key, array in arrays.items():
        assert np.array_equal(copied(f"file: {name}, key: {key}", array), array), key


def test_with_no_key_the_only_tensor_or_the_namesake_is_taken(archive):
    assert np.array_equal(copied(f"file: {archive(arr_0=X)}", X), X)
    assert np.array_equal(copied(f"file: {archive(w=-X, x=X, y=X + 1)}", X), X)


def test_expectations_come_from_archives(archive):
    name = archive(x=X, y=X.astype(np.float64), other=X + 1)
    x = f"file: {name}"
    assert run_copy(x, f"dtype: float32, expect: {name}", X.nbytes).status == 0
    assert run_copy(x, f"expect: {name}, key: other", X.nbytes).status == 1
    assert run_copy(x, f"file: {name}, key: other, expect: {name}, expect_key: x", X.nbytes).status == 0
    assert run_copy(x, f"file: {name}, key: other, expect: {name}", X.nbytes).status == 1


def test_a_refusal_lists_the_keys(archive):
    name = archive(weight=X, bias=X)
    assert "choose one with 'key: NAME'. It has bias, weight" in refusal(f"file: {name}")
    assert "no key 'wieght'; did you mean 'weight'? It has bias, weight" in refusal(f"file: {name}, key: wieght")
    assert f"'bias' in {name} holds float32 [2, 3, 4], but" in refusal(f"file: {name}, key: bias, dtype: half")
    assert "no key 'b'" in refusal(f"file: {archive(a=X)}, key: b")
    assert "k23 and 76 more" in refusal(f"file: {archive(**{f'k{i:02}': X for i in range(100)})}")
    assert "holds no tensors" in refusal(f"file: {archive()}")


def test_an_archive_that_is_cut_off_is_refused(archive):
    path = Path(archive(x=X, last=X))
    whole = path.read_bytes()
    for size in (0, 3, 20, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:size])
        assert path.name in refusal(f"file: {path}")


def test_zip64_fortran_order_and_big_endian_members_load(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    np.savez("a.npz", first=X, x=np.asfortranarray(X.astype(">f4")))
    assert b"PK\6\6" in Path("a.npz").read_bytes()
    assert np.array_equal(copied("file: a.npz", X), X)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("count", [100, 100_000])
def test_a_changed_bit_in_a_npz_file_is_noticed(save, count):
    save("a.npz", x=np.random.default_rng(2).random(count))
    contents = bytearray(Path("a.npz").read_bytes())
    contents[-200] ^= 1
    Path("a.npz").write_bytes(contents)
    assert "'x' in a.npz is damaged" in refusal("file: a.npz")


def test_bfloat16_loads_from_safetensors():
    entry = {"dtype": "BF16", "shape": [2], "data_offsets": [0, 4]}
    Path("a.safetensors").write_bytes(framed({"w": entry}, b"\xc0\x3f\x00\xc0"))
    reply = run_copy("file: a.safetensors", "dtype: bfloat16, expect: [1.5, -2], rtol: 0", 4)
    assert reply.status == 0, reply.errors


def one_tensor(**changes):
    return framed({"x": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]} | changes}, bytes(8))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (one_tensor() + b"\0", "has 9 B after its header, but its tensors take 8 B"),
        (one_tensor(shape=[3]), "has 8 B, but float32 [3] takes 12 B"),
        (one_tensor(shape=[2**62, 2**62]), "elements"),
        (one_tensor(shape=[-2]), "'x' needs a dtype, a shape and two data_offsets"),
        (one_tensor(shape=[2**63]), "damaged header"),
        (one_tensor(dtype=4), "damaged header"),
        (one_tensor(data_offsets=[0]), "damaged header"),
        (one_tensor(data_offsets=[4, 8]), "leave a gap"),
        (one_tensor(dtype="F6_E3M2", shape=[8]), "the type F6_E3M2, which davsim lacks"),
        (framed({"x": [1]}), "damaged header"),
        (one_tensor().replace(b"]", b")"), "it is not JSON"),
        (b"\xff" * 8 + b"{}", "header of over 100 MB"),
        (b"1, 2, 3, 4, 5\n", "not in the safetensors format"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_a_damaged_safetensors_file_is_refused_by_cause(contents, cause):
    Path("a.safetensors").write_bytes(contents)
    assert cause in refusal("file: a.safetensors")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("file: model.pt", "safetensors.torch.save_file"),
        ("file: model.PTH, dtype: half, shape: [4], key: w", "safetensors.torch.save_file"),
        ("fill: 0, dtype: half, shape: [4], expect: golden.pt", "safetensors.torch.save_file"),
        ("file: x.npy, key: x", "key: no .npz or .safetensors file"),
        ("file: a.npz, expect_key: x", "expect_key: 'expect' names no"),
        ("file: a.npz, key: text", "'text' in a.npz holds strings"),
        ("file: a.npz, save: out.npz", "not .npz"),
        ("file: a.bin, dtype: half, shape: [4]", "It is a zip archive"),
    ],
)
def test_names_and_keys_that_cannot_work_are_refused(keys, cause):
    np.save("x.npy", X)
    np.savez("a.npz", x=X, text=np.array(["a"]))
    Path("a.bin").write_bytes(Path("a.npz").read_bytes())
    assert cause in refusal(keys)
