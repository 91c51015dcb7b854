"""Counts the individual tests in Meson's testlog.json, where Meson itself counts programs."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

TAP_RESULT = re.compile(r"^(not )?ok\b(.*# SKIP)?", re.MULTILINE)
OUTCOMES = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}


def count_program(result: str, output: str) -> Counter[str]:
    counts = Counter(
        "failed" if failed else "skipped" if skipped else "passed"
        for failed, skipped in TAP_RESULT.findall(output)
    )
    outcome = OUTCOMES.get(result, "failed")
    # A program that speaks no TAP is one test, and a crash or a timeout is one more failure.
    if not counts or (outcome == "failed" and not counts["failed"]):
        counts[outcome] += 1
    return counts


def main(log: Path) -> int:
    total: Counter[str] = Counter()
    for line in log.read_text(encoding="utf-8").splitlines():
        program = json.loads(line)
        total += count_program(program["result"], program.get("stdout", ""))
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
