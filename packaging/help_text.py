"""Reads the program's commands and options from its --help."""

import re
import subprocess
from dataclasses import dataclass
from typing import Iterator

# The column at which CLI11 starts a description. A longer left side pushes it to the next line.
COLUMN = 30


@dataclass
class Entry:
    left: str
    description: str

    @property
    def names(self) -> list[str]:
        return re.split(r"(?<!,) ", self.left)[0].replace(" ", "").split(",")

    @property
    def value(self) -> str:
        """Such as TEXT=postern.yaml, or nothing for a flag."""
        found = re.match(r"\S+ ([A-Z]+\b(?::\{.*?\})?)(?:.*?(=\S+))?", self.left)
        return found[1] + (found[2] or "") if found else ""

    @property
    def choices(self) -> list[str]:
        found = re.search(r"\{(.*?)\}", self.left)
        return found[1].split(",") if found else []


@dataclass
class Command:
    path: list[str]
    summary: str
    usage: str
    positionals: list[Entry]
    options: list[Entry]
    subcommands: list[Entry]


def output_of(*line: str) -> str:
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


def section(text: str, title: str) -> list[Entry]:
    found = re.search(rf"^{title}:\n((?:  .*\n)+)", text, re.MULTILINE)
    entries = []
    for row in re.findall(rf"  \S.*(?:\n {{{COLUMN}}}.*)*", found[1] if found else ""):
        left, _, description = row.partition("\n")
        if not description and left[COLUMN - 1 : COLUMN] == " ":
            left, description = left[:COLUMN], left[COLUMN:]
        entries.append(Entry(left.strip(), " ".join(description.split())))
    return entries


def commands(program: str, *path: str) -> Iterator[Command]:
    """The command at `path`, then all below it."""
    text = output_of(program, *path, "--help")
    summary, _, rest = text.partition("Usage: ")
    parts = [section(text, title) for title in ("Positionals", "Options", "Subcommands")]
    command = Command(list(path), summary.strip(), rest.splitlines()[0], *parts)
    yield command
    for subcommand in command.subcommands:
        yield from commands(program, *path, subcommand.names[0])
