"""Random functions of floats, each as C text and as a Python function over MPFR numbers."""

import operator
from types import SimpleNamespace

import gmpy2
import numpy as np

import truth

VARIABLES = ("a", "b", "c", "p.x", "p.y", "q.x", "q.y", "out[0]")
# Even when strict, compilers lose the sign of a zero: gcc 12 in -fma(a, b, c), and NVRTC in
# -(0 - x) and in x < 0 ? x : 0. So there is no literal 0, and negation is a call.
CONSTANTS = (1.0, 3.0, -0.5, 0.1, 7.25, 1e-3, 1e7, 1e-38, 3e-42)
OPENING = """
typedef struct { float x, y; } Pair;
static __attribute__((noinline)) float minus(float x) { return -x; }
static Pair turn(Pair p) { Pair turned = { p.y, p.x }; return turned; }
"""


def add(x, y):
    """What is left after a total cancellation is MPFR's own rounding, and the true sum is 0."""
    total = x + y
    if gmpy2.is_regular(total) and abs(total) < abs(x) / 2 ** (truth.BITS - 50):
        return gmpy2.mpfr(0)
    return total


def is_less(x, y):
    return x < y and (gmpy2.is_infinite(x) or add(x, -y) != 0)


BINARY = {
    "({} + {})": add,
    "({} - {})": lambda x, y: add(x, -y),
    "({} * {})": operator.mul,
    "({} / {})": operator.truediv,
    "fma({0}, {1}, {0})": lambda x, y: add(x * y, x),
    "({0} < {1} ? {0} : {1})": lambda x, y: x if is_less(x, y) else y,
    "(({0} + {1}) - {0})": lambda x, y: add(add(x, y), -x),
    "sqrt(fabs({} * {}))": lambda x, y: gmpy2.sqrt(abs(x * y)),
    "(minus({}) * {})": lambda x, y: -x * y,
}


def expression(rng, depth):
    if depth > 0 and rng.random() < 0.8:
        form, function = rng.choice(list(BINARY.items()))
        (left, first), (right, second) = expression(rng, depth - 1), expression(rng, depth - 1)
        return form.format(left, right), lambda state: function(first(state), second(state))
    draw = rng.random()
    if draw < 0.15:
        value = float(np.float32(rng.choice(CONSTANTS)))
        return f"({value.hex()}f)", lambda state: gmpy2.mpfr(value)
    if draw < 0.2:
        return "(float)(i - 9)", lambda state: gmpy2.mpfr(state.i - 9)
    if draw < 0.3:
        step = rng.randrange(3)
        return f"t[(i + {step}) % 3]", lambda state: state.floats[(state.i + step) % 3]
    name = rng.choice(VARIABLES)
    return name, lambda state: state.floats[name]


def assignment(rng, depth):
    name, (text, value) = rng.choice(VARIABLES), expression(rng, 2)
    return f"{name} = {text};", lambda state: state.floats.update({name: value(state)})


def store_in_array(rng, depth):
    text, value = expression(rng, 2)
    return f"t[i % 3] = {text};", lambda state: state.floats.update({state.i % 3: value(state)})


def copy_struct(rng, depth):
    (to, source), turns = rng.sample("pq", 2), rng.random() < 0.5

    def run(state):
        for field, origin in zip("xy", "yx" if turns else "xy", strict=True):
            state.floats[f"{to}.{field}"] = state.floats[f"{source}.{origin}"]

    return f"{to} = {f'turn({source})' if turns else source};", run


def branch(rng, depth):
    (left, first), (right, second) = expression(rng, 1), expression(rng, 1)
    (then_text, then), (else_text, otherwise) = block(rng, depth - 1, 2), block(rng, depth - 1, 1)
    return (
        f"if ({left} < {right}) {{\n{then_text}\n}} else {{\n{else_text}\n}}",
        lambda state: (then if is_less(first(state), second(state)) else otherwise)(state),
    )


def loop(rng, depth):
    text, body = block(rng, depth - 1, 2)
    return (
        f"for (int k = 0; k < i % 3; k++) {{\n{text}\n}}",
        lambda state: [body(state) for _ in range(state.i % 3)],
    )


def block(rng, depth, length):
    kinds = [assignment] * 4 + [store_in_array, copy_struct] + [branch, loop] * (depth > 0)
    texts, steps = zip(*(rng.choice(kinds)(rng, depth) for _ in range(length)), strict=True)
    return "\n".join(texts), lambda state: [step(state) for step in steps]


def make_function(rng, name):
    """The C function writes its variables to out[], and the Python one returns them."""
    text, body = block(rng, 2, 6)
    stores = " ".join(f"out[{k}] = {variable};" for k, variable in enumerate(VARIABLES[:-1], 1))

    def run(i, a, b, c):
        floats = dict(zip([*VARIABLES, 0, 1, 2], [a, b, c, a, b, c, a, b, c, b, a], strict=True))
        body(SimpleNamespace(i=i, floats=floats))
        return [floats[variable] for variable in (VARIABLES[-1], *VARIABLES[:-1])]

    return (
        f"static void {name}(__global float *out, int i, float a, float b, float c)\n{{\n"
        "Pair p = { a, b }, q = { c, a };\nfloat t[3] = { c, b, a };\nout[0] = b;\n"
        f"{text}\n{stores}\n}}\n",
        run,
    )


def make_kernel(rng, functions, lanes):
    """Work-item (i, j) runs function j on row i of the input, into out[j, i, :]."""
    texts, runs = zip(*(make_function(rng, f"f{j}") for j in range(functions)), strict=True)
    calls = "".join(
        f"if (j == {j}) f{j}(mine, i, in[3 * i], in[3 * i + 1], in[3 * i + 2]);\n"
        for j in range(functions)
    )
    return (
        f"{OPENING}{''.join(texts)}"
        "__kernel void probe(__global float *out, __global const float *in)\n{\n"
        "const int i = get_global_id(0), j = get_global_id(1);\n"
        f"__global float *mine = out + (j * {lanes} + i) * {len(VARIABLES)};\n{calls}}}\n"
    ), runs
