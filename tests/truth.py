"""True values in Python's fractions and in MPFR, and what a study should hold for them."""

import itertools
import math
from fractions import Fraction

import gmpy2
import h5py
import numpy as np

from support import assert_same_bits, run_case, save

BITS = 1000


def precisely():
    return gmpy2.local_context(precision=BITS)


def round_once(true, dtype):
    """The nearest float to a Fraction or an mpfr, and the rest in ULPs."""
    if not isinstance(true, Fraction):
        if not gmpy2.is_regular(true):
            return float(true), 0.0
        if abs(gmpy2.get_exp(true)) > 10 * BITS:
            return float(true), 0.0
        true = Fraction(*map(int, true.as_integer_ratio()))
    info, size = np.finfo(dtype), abs(true)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= Fraction(2) ** exponent > size
    ulp = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    nearest = round(size / ulp) * ulp
    sign = -1.0 if true < 0 else 1.0
    if nearest > Fraction(float(info.max)):
        return sign * math.inf, 0.0
    return sign * float(nearest), sign * float((size - nearest) / ulp)


def round_all(values, dtype):
    values = np.asarray(values, object)
    pairs = np.array([round_once(value, dtype) for value in values.flat])
    return pairs[:, 0].astype(dtype).reshape(values.shape), pairs[:, 1].reshape(values.shape)


def read_exact(study, output="out"):
    with h5py.File(study) as file:
        return file[f"exact/{output}/value"][()], file[f"exact/{output}/residual"][()]


def one_nan(array):
    return np.where(np.isnan(array), array.dtype.type("nan"), array)


def assert_rounded(found, expected):
    """Both are (values, residuals)."""
    assert_same_bits(one_nan(found[0]), one_nan(expected[0]))
    np.testing.assert_allclose(found[1], expected[1], rtol=0, atol=0.001, equal_nan=False)


def assert_exact(study, true, output="out"):
    found = read_exact(study, output)
    assert_rounded(found, round_all(true, found[0].dtype))


def as_fractions(array):
    return np.vectorize(lambda value: Fraction(float(value)), [object])(array)


def as_mpfr(array):
    with np.errstate(all="ignore"):
        return np.vectorize(lambda value: gmpy2.mpfr(float(value)), [object])(array)


def upsample3d(values, size, align_corners=True):
    values, half = as_fractions(values), Fraction(1, 2)
    for axis in (-1, -2, -3):
        inputs, outputs = values.shape[axis], size[axis]
        if align_corners:
            places = [Fraction(o * (inputs - 1), max(outputs - 1, 1)) for o in range(outputs)]
        else:
            places = [max(Fraction(inputs, outputs) * (o + half) - half, 0) for o in range(outputs)]
        low = np.array([math.floor(place) for place in places])
        weights = np.array([place % 1 for place in places]).reshape((-1,) + (1,) * (-1 - axis))
        below, above = values.take(low, axis), values.take(low + 1, axis, mode="clip")
        values = below * (1 - weights) + above * weights
    return values


def fd_step(u, speed, h=0.03, dt=0.024):
    """The values and residuals. Each distinct neighbourhood is computed once."""
    h, dt = float(np.float32(h)), float(np.float32(dt))
    neighbours = [
        u.take(np.arange(u.shape[axis]) + step, axis, mode="clip")
        for axis, step in itertools.product(range(3), (-1, 1))
    ]
    rows = np.stack([u, speed, *neighbours], axis=-1).reshape(-1, 8)
    distinct, inverse = np.unique(rows, axis=0, return_inverse=True)
    true = []
    with precisely():
        for centre, pace, *around in as_mpfr(distinct):
            slopes = [(value - centre) / h for value in around]
            pairs = list(zip(slopes[::2], slopes[1::2], strict=True))
            up = gmpy2.sqrt(sum(max(*pair, 0) ** 2 for pair in pairs))
            down = gmpy2.sqrt(sum(min(*pair, 0) ** 2 for pair in pairs))
            true.append(centre + dt * pace * (up - down))
    return [part[inverse].reshape(u.shape) for part in round_all(true, np.float32)]


def write_kernel(folder, source, out, grid, *, block=None, ending="cl", **inputs):
    """A case whose kernel "probe" takes the array @out, updated in place, and then the @inputs."""
    (folder / f"probe.{ending}").write_text(source)
    arrays = {"out": out, **inputs}
    text = f"[Case]\nSource=probe.{ending}\nKernel=probe\nArguments={', '.join(arrays)}\n"
    text += f"Grid={grid}\n" + (f"Block={block}\n" if block else "")
    for name, array in arrays.items():
        save(folder / f"{name}.npy", array)
        text += f"[Parameter {name}]\nType={array.dtype}\nRanks={array.ndim}\nDefault={name}.npy\n"
        text += "Access=update\n" if name == "out" else ""
    (folder / "probe.case").write_text(text)
    return folder / "probe.case"


def run_exact(case, study, *arguments, only="gcc.strict", undecided=0, **options):
    ran = run_case(case, study, *arguments, only=only, exact=True, **options)
    assert (ran["exact"]["status"], ran["exact"]["undecided"]) == ("ok", undecided), ran["exact"]
    assert {result["status"] for result in ran["results"].values()} == {"ok"}, ran["results"]
    return ran
