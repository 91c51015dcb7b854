"""Fixtures of the window's tests."""

import contextlib
import os

import numpy as np
import pytest

from support import PROGRAM, require, run_case, save


@pytest.fixture
def launch(tmp_path):
    """Starts windows in tmp_path, and checks at the end that none has logged a warning."""
    require("ULPSCOPE_SCREEN" in os.environ, "it needs the private screen of tests/headless")
    from desktop import Window

    with contextlib.ExitStack() as windows:

        def start(*arguments, **options):
            return windows.enter_context(Window(PROGRAM, tmp_path, *arguments, **options))

        yield start


@pytest.fixture
def launch_pair(launch, tmp_path):
    """Starts a window on two arrays."""

    def start(a, b, **options):
        save(tmp_path / "a.npy", a)
        save(tmp_path / "b.npy", b)
        return launch("a.npy", "b.npy", **options)

    return start


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """fd-step with two answers: gcc.strict with clang.strict, and gcc.fast."""
    path = tmp_path_factory.mktemp("study") / "fd.h5"
    run_case("fd-step", path, only=["gcc.strict", "clang.strict", "gcc.fast"])
    return path


@pytest.fixture(scope="session")
def needle():
    """Two 4096² arrays, and the index of the one element in which they differ."""
    a = np.ones((4096, 4096), np.float32)
    b, index = a.copy(), (3001, 1234)
    b[index] = np.nextafter(b[index], np.float32(2))
    return a, b, index
