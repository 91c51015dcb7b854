"""The built-in cases and the distance, in NumPy and Python integers, from their definitions."""

import itertools
import math

import numpy as np


def fd_inputs(size=(50, 50, 100), high=1.0471, low=0.1093):
    z, y, x = np.indices(size)
    u = np.where(x < size[2] // 2, np.float32(high), np.float32(low))
    return u, ((z * size[1] + y + 2500) / 4096).astype(np.float32)


def fd_step(u, speed, h=0.03, dt=0.024):
    h, dt, zero = np.float32(h), np.float32(dt), np.float32(0)
    up = down = zero
    for axis in (2, 1, 0):
        index = np.arange(u.shape[axis])
        minus = (u - u.take(index - 1, axis, mode="clip")) / h
        plus = (u.take(index + 1, axis, mode="clip") - u) / h
        up = up + np.square(np.fmax(np.fmax(-minus, plus), zero))
        down = down + np.square(np.fmin(np.fmin(-minus, plus), zero))
    return u + dt * speed * (np.sqrt(up) - np.sqrt(down))


def locate(inputs, outputs, align_corners, real):
    """The two (indices, weights) of an axis."""
    o = np.arange(outputs).astype(real)
    if inputs == outputs:
        r = o
    elif align_corners:
        r = o * (real(inputs - 1) / real(outputs - 1) if outputs > 1 else real(0))
    else:
        r = np.fmax(real(inputs) / real(outputs) * (o + real(0.5)) - real(0.5), real(0))
    i0 = np.minimum(np.floor(r.astype(np.float32)).astype(int), inputs - 1)
    i1 = i0 if inputs == outputs else np.minimum(i0 + 1, inputs - 1)
    w1 = np.clip(r - i0.astype(real), real(0), real(1))
    return (i0, real(1) - w1), (i1, w1)


def upsample3d(values, size, align_corners=True, order="nested"):
    axes = [
        locate(inputs, outputs, align_corners, values.dtype.type)
        for inputs, outputs in zip(values.shape[-3:], size, strict=True)
    ]
    if order == "nested":
        for axis in (-1, -2, -3):
            (i0, w0), (i1, w1) = axes[axis]
            shape = (-1,) + (1,) * (-1 - axis)
            first, second = values.take(i0, axis), values.take(i1, axis)
            values = first * w0.reshape(shape) + second * w1.reshape(shape)
        return values
    terms = [
        values[(..., *np.ix_(d, h, w))] * (wd[:, None, None] * wh[:, None] * ww)
        for (d, wd), (h, wh), (w, ww) in itertools.product(*axes)
    ]
    return np.ascontiguousarray(sum(terms[1:], terms[0]))


def ordinal(value):
    """How many representable values lie between zero and this finite one, with its sign."""
    info = np.finfo(value.dtype)
    size = abs(float(value))
    if size == 0:
        return 0
    exponent = max(math.frexp(size)[1] - 1, info.minexp)
    steps = int(math.ldexp(size, info.nmant - exponent)) + ((exponent - info.minexp) << info.nmant)
    return -steps if value < 0 else steps


def runs(indices):
    """Inclusive [first, last] runs."""
    found = []
    for index in sorted(set(indices)):
        if found and found[-1][1] == index - 1:
            found[-1][1] = index
        else:
            found.append([index, index])
    return found


class Difference:
    """Every element of @a against @b."""

    def __init__(self, a, b):
        self.a, self.b = a, b
        self.nan = np.isnan(a) != np.isnan(b)
        unequal = (a != b) & ~np.isnan(a) & ~np.isnan(b)
        self.inf = unequal & (np.isinf(a) | np.isinf(b))
        self.zero_sign = (a == 0) & (b == 0) & (np.signbit(a) != np.signbit(b))
        self.steps = {
            at: abs(ordinal(a[at]) - ordinal(b[at])) for at in self.where(unequal & ~self.inf)
        }

    @staticmethod
    def where(mask):
        return [tuple(index) for index in np.argwhere(mask).tolist()]

    def ranking(self):
        """The differing elements: NaNs, infinities, then by distance. The first of equals wins."""
        apart = sorted(self.steps, key=lambda at: -self.steps[at])
        return self.where(self.nan) + self.where(self.inf) + apart

    def keys(self):
        """What "compare --json" should say."""
        ranking = self.ranking()
        return {
            "dtype": self.a.dtype.name,
            "shape": list(self.a.shape),
            "elements": self.a.size,
            "differing": len(ranking),
            "max_ulp": max(self.steps.values(), default=0),
            "worst": list(ranking[0]) if ranking else None,
            "nan_mismatches": int(self.nan.sum()),
            "inf_mismatches": int(self.inf.sum()),
            "zero_sign_mismatches": int(self.zero_sign.sum()),
            "extent": [runs(at[axis] for at in ranking) for axis in range(self.a.ndim)],
        }

    def beyond_gate(self, max_ulp=0, atol=0.0, rtol=0.0):
        return int((self.nan | self.inf).sum()) + sum(
            steps > max_ulp
            and abs(float(self.a[at]) - float(self.b[at])) > atol + rtol * abs(float(self.b[at]))
            for at, steps in self.steps.items()
        )

    def map(self):
        ulps = np.where(self.nan, np.nan, np.where(self.inf, np.inf, 0.0))
        for at, steps in self.steps.items():
            ulps[at] = steps
        return ulps
