"""Times compare on 512³ float32 pairs beside a plain read, NumPy and h5diff.

Usage: compare.py PLAIN-READ
The files are in the page cache. Each program is timed on the clock from its start to its end, and
NumPy from the loading of the files on. The plain read has as many threads as compare.
"""

import re
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from timing import CORES, print_ratio, time_in_turns, write_pair

from support import compare, execute

SHAPE = (512,) * 3


def count_differing(files, expected, threads=CORES):
    found = compare(*files, env={"ULPSCOPE_THREADS": threads})
    assert (found["differing"], found["max_ulp"]) == (expected, 8), found


def assert_with_numpy(files):
    np.testing.assert_array_max_ulp(*(np.load(path, mmap_mode="r") for path in files), maxulp=8)


def count_with_h5diff(files, expected):
    printed = execute("h5diff", *files, status=1).stdout
    assert re.search(r"(\d+) differences found", printed)[1] == str(expected), printed


def print_times(title, times):
    print(f"\n{title}")
    for name, seconds in times.items():
        print(f"{name:52}{seconds:7.3f} s")


def time_npy(plain_read, files, differing, target):
    times = time_in_turns(
        {
            "plain read": lambda: execute(plain_read, CORES, *files),
            "compare": lambda: count_differing(files, differing),
            "plain read, one thread": lambda: execute(plain_read, 1, *files),
            "compare, one thread": lambda: count_differing(files, differing, 1),
        },
        rounds=7,
    )
    times |= time_in_turns({"NumPy": lambda: assert_with_numpy(files)}, rounds=2)
    print_times(f".npy, {differing / np.prod(SHAPE):.0%} differ, {CORES} threads", times)
    for threads in "", ", one thread":
        cost = times[f"compare{threads}"] / times[f"plain read{threads}"]
        print_ratio(f"cost in plain reads{threads}", cost, "at most", target)
    print_ratio("speed over NumPy", times["NumPy"] / times["compare"], "at least", 10)


def time_hdf5(arrays, differing):
    files = [path.with_suffix(".h5") for path in arrays]
    for array, path in zip(arrays, files, strict=True):
        with h5py.File(path, "w") as file:
            file["field"] = np.load(array, mmap_mode="r")
    times = time_in_turns(
        {
            "h5diff": lambda: count_with_h5diff(files, differing),
            "compare": lambda: count_differing([f"{path}:field" for path in files], differing),
        }
    )
    print_times("Contiguous HDF5, 1% differ", times)
    print_ratio("speed over h5diff", times["h5diff"] / times["compare"], "at least", 5)


def main(plain_read):
    for share, target in (0.01, 1.5), (1, 2.5):
        with tempfile.TemporaryDirectory() as folder:
            files, differing = write_pair(Path(folder), SHAPE, share)
            time_npy(plain_read, files, differing, target)
            if share < 1:
                time_hdf5(files, differing)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
