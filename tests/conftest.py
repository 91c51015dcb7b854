"""Fixtures. Studies are shared within a file, so a test copies one before changing it."""

import os
import re

import pytest

pytest.register_assert_rewrite("support")

from support import (  # noqa: E402
    SANITIZED,
    cuda_double,
    execute,
    find_ptxas,
    list_devices,
    require,
    run_case,
)


@pytest.fixture(scope="session", autouse=SANITIZED)
def sanitizer_logs(tmp_path_factory):
    """Where every process reports, even one whose output and exit status nobody looks at."""
    folder = tmp_path_factory.mktemp("sanitizers")
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
        os.environ[name] = f"{os.environ.get(name, '')}:log_path='{folder}/log':print_stacktrace=1"
    return folder


@pytest.fixture(autouse=SANITIZED)
def _no_sanitizer_reports(sanitizer_logs):
    yield
    logs = {path: path.read_text(errors="replace") for path in sanitizer_logs.iterdir()}
    for path in logs:
        path.unlink()
    if reports := [log for log in logs.values() if re.search("ERROR|runtime error", log)]:
        pytest.fail("\n".join(reports), pytrace=False)


@pytest.fixture(scope="session")
def devices():
    """What "devices --json" lists, by name. gcc, clang and opencl0 are available."""
    found = list_devices()
    for name in ("gcc", "clang", "opencl0"):
        require(found[name]["available"], found[name]["reason"])
    return found


@pytest.fixture(scope="session")
def nvrtc():  # noqa: PT004
    """Asks for the real NVRTC."""
    gpu = list_devices(env=cuda_double())["cuda0"]
    assert "test double" in gpu["description"]
    require(gpu["available"], gpu["reason"])


@pytest.fixture(scope="session")
def ptxas():
    path = find_ptxas()
    require(path, "ptxas was not found; run build-aux/setup --nvrtc")
    return path


@pytest.fixture(scope="session")
def fd_study(tmp_path_factory, devices):
    """The path of the default fd-step, run on every device, without exact values."""
    path = tmp_path_factory.mktemp("fd") / "fd.h5"
    run_case("fd-step", path)
    return path


@pytest.fixture(scope="session")
def small_study(tmp_path_factory):
    """The path of the default upsample3d on gcc and clang, without exact values."""
    path = tmp_path_factory.mktemp("small") / "small.h5"
    run_case("upsample3d", path, only=["gcc", "clang"])
    return path


@pytest.fixture(scope="session")
def german(tmp_path_factory):
    """An environment in which a comma is the decimal point."""
    folder = tmp_path_factory.mktemp("locales")
    execute("localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8", status=None)
    env = {"LOCPATH": folder, "LC_ALL": "de_DE.UTF-8"}
    require(execute("locale", "decimal_point", env=env).stdout == ",\n", "no German locale")
    return env
