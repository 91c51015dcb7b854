"""A pytest plug-in that tells Meson of each test, in TAP. pytest's own words go to stderr."""

import os

tap = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)
count = 0


def pytest_runtest_logreport(report):
    global count
    if report.passed and report.when != "call":
        return
    count += 1
    name = report.nodeid.partition("::")[2].replace("#", " ") or report.nodeid
    reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else ""
    directive = f" # SKIP {reason}" if report.skipped else ""
    print(f"{'not ok' if report.failed else 'ok'} {count} {name}{directive}", file=tap)


def pytest_collectreport(report):
    if not report.passed:
        pytest_runtest_logreport(report)


def pytest_sessionfinish():
    print(f"1..{count}", file=tap)
