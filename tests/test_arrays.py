"""Array files are read as NumPy and h5py read them, and damaged ones are refused."""

import h5py
import numpy as np
import pytest

from support import SHARED, compare, refusal, save


def assert_reads_as(spec, values, folder):
    plain = np.array(values, values.dtype.newbyteorder("="), order="C")
    found = compare(spec, save(folder / "plain.npy", plain), status=0)
    assert (found["shape"], found["dtype"]) == (list(values.shape), values.dtype.name)
    assert found["zero_sign_mismatches"] == 0


@pytest.mark.parametrize("dtype", ["<f4", ">f4", "<f8", ">f8"])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(3, 4, 5), (61, 70, 67)])
def test_any_layout(tmp_path, dtype, order, shape):
    values = np.array(np.random.default_rng(0).normal(size=shape), dtype, order=order)
    assert_reads_as(save(tmp_path / "a.npy", values), values, tmp_path)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_npy_version(tmp_path, version):
    values = np.arange(6.0).reshape(2, 3)
    with open(tmp_path / "a.npy", "wb") as file:
        np.lib.format.write_array(file, values, version)
    assert_reads_as(tmp_path / "a.npy", values, tmp_path)


def test_a_dataset_of_any_hdf5_file(tmp_path):
    values = np.random.default_rng(0).normal(size=(40, 50)).astype(">f4")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("group/field", data=values, chunks=(7, 9), compression="gzip")
    assert_reads_as(f"{tmp_path}/a.h5:group/field", values, tmp_path)
    assert "group/field" in refusal("compare", f"{tmp_path}/a.h5:absent", tmp_path / "plain.npy")


def test_files_that_other_tools_saved(tmp_path):
    paths = sorted((SHARED / "files").glob("*.npy"))
    if not paths:
        pytest.skip("../shared/files is absent")
    for path in paths:
        assert_reads_as(path, np.load(path), tmp_path)


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda whole: b"", id="empty"),
        pytest.param(lambda whole: whole[:9], id="cut-in-length"),
        pytest.param(lambda whole: whole[:40], id="cut-in-header"),
        pytest.param(lambda whole: whole[:-1], id="cut-in-data"),
        pytest.param(lambda whole: whole.replace(b"<f8", b"|O "), id="objects"),
        pytest.param(lambda whole: whole.replace(b"(2, 3)", b"(2,-3)"), id="negative"),
        pytest.param(
            lambda whole: whole.replace(b"(2, 3), }" + b" " * 20, b"(4294967296, 4294967296), }  "),
            id="overflow",
        ),
    ],
)
def test_a_damaged_npy_is_refused(tmp_path, damage):
    path = save(tmp_path / "bad.npy", np.zeros((2, 3)))
    path.write_bytes(damage(path.read_bytes()))
    assert "bad.npy" in refusal("compare", path, path)
