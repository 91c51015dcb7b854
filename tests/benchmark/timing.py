"""What the benchmarks share: a clock, large pairs of arrays, and the printing of ratios."""

import os
import time

import numpy as np

ROUNDS = 3
CORES = len(os.sched_getaffinity(0))


def clock(action, *arguments, **options):
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def time_in_turns(actions, rounds=ROUNDS):
    """The best time of each, by name. They take turns, so that a busy moment hurts all alike."""
    times = [{name: clock(action) for name, action in actions.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in times) for name in actions}


def print_ratio(what, ratio, bound, target):
    met = ratio >= target if bound == "at least" else ratio <= target
    print(f"{what:52}{ratio:7.2f}   {bound} {target}{'' if met else '   MISSED'}", flush=True)


def write_pair(folder, shape, share):
    """Two float32 .npy files, and how many elements differ: @share of them, by 1 to 8 ULP."""
    random = np.random.default_rng(0)
    paths, differing = [folder / "a.npy", folder / "b.npy"], 0
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    with paths[0].open("wb") as a, paths[1].open("wb") as b:
        for file in a, b:
            np.lib.format.write_array_header_1_0(file, header)
        for _ in range(shape[0]):
            layer = random.random(shape[1:], np.float32) * 200 - 100
            steps = random.integers(1, 9, shape[1:], np.int32)
            steps *= random.random(shape[1:], np.float32) < share
            differing += np.count_nonzero(steps)
            a.write(layer)
            b.write(layer.view(np.int32) + steps)
        for file in a, b:
            file.flush()
            os.fsync(file.fileno())
    return paths, differing
