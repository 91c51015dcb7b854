"""Prints the man page, with the commands and options that the program's --help shows.

Usage: make_manual.py TEMPLATE PROGRAM
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

SIGNS = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "’": r"\(cq", "…": "...", '"': r"\(dq"}


def escape(text: str) -> str:
    spelt = (SIGNS.get(sign, sign if sign.isascii() else rf"\[u{ord(sign):04X}]") for sign in text)
    return r"\&" + "".join(spelt)


def ask(program: str, *arguments: str) -> str:
    english = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "C"}
    return subprocess.check_output([program, *arguments], env=english, encoding="utf-8")


def read_rows(text: str) -> list[tuple[str, str]]:
    """The indented lines of two columns."""
    return re.findall(r"^  (\S.*?)  +(\S.*)$", text, re.MULTILINE)


def mark_up(usage: str) -> str:
    """What is typed as it stands is bold, and what is replaced is italic."""
    marked = re.sub(r"(?<![\w-])[A-Z]+\b(?:\.[a-z]\w*)?", r"\\fI\g<0>\\fB", usage)
    return r"\fB" + marked.replace("-", r"\-") + r"\fR"


def describe_command(program: str, usage: str, summary: str) -> Iterator[str]:
    options, _, examples = ask(program, usage.split()[1], "--help").partition("\nExample:\n")
    yield from (f".SS {mark_up(usage)}", escape(summary) + ".")
    for option, meaning in read_rows(options):
        yield from (".TP", mark_up(option), escape(meaning))
    yield from (".PP", "Example:", ".RS", ".EX", escape(examples.strip()), ".EE", ".RE")


def main(template: str, program: str) -> None:
    program = os.path.abspath(program)
    usages = read_rows(ask(program, "--help"))
    commands = [row for row in usages if row[0].split()[1][0].isalpha()]
    parts = {
        "VERSION": [ask(program, "--version").strip()],
        "SYNOPSIS": [mark_up(usage) for usage, _ in usages],
        "COMMANDS": [line for row in commands for line in describe_command(program, *row)],
    }
    text = Path(template).read_text(encoding="utf-8")
    for name, lines in parts.items():
        text = text.replace(f"@{name}@", "\n".join(lines))
    print(text, end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
