"""What the prover knows of a program, as flow_facts.c prints it."""

import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(eq=False)
class Function:
    """One text: all instances of a template are one function."""

    path: str
    first: int
    last: int
    name: str
    facts: dict[str, set] = field(default_factory=lambda: defaultdict(set))

    def __str__(self) -> str:
        return f"{self.name} ({Path(self.path).name}:{self.first})"


def base_name(name: str) -> str:
    """A conversion's name is spelled differently by each compiler."""
    if re.match(r"operator [A-Za-z_]", name):
        return "operator "
    return name if name.startswith("operator") else name.split("<")[0]


def reach(starts: list[Function]) -> set[Function]:
    found, left = set(starts), list(starts)
    while left:
        fresh = left.pop().facts["calls"] - found
        found |= fresh
        left += fresh
    return found


class ProverFacts:
    def __init__(self, command: list[str]):
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        rows = [line.split("\t") for line in output.splitlines()]
        texts, numbered = {}, {}
        for _, number, path, first, last, name in (row for row in rows if row[0] == "function"):
            key = (path, int(first), int(last), base_name(name))
            numbered[number] = texts.setdefault(key, Function(*key))
        for kind, number, value in (row[:3] for row in rows if row[0] != "function"):
            numbered[number].facts[kind].add(numbered[value] if kind in ("calls", "flows") else value)
        self.functions = list(texts.values())
        self.run_from_outside = reach([function for function in self.functions if function.facts["entry"]])

    def find(self, path: str, line: int, name: str) -> Function | None:
        """The function that a compiler's symbol stands for. What the compiler writes itself has none."""
        around = [function for function in self.functions
                  if (function.path, function.name) == (path, name)
                  and function.first <= line <= function.last]
        return min(around, key=lambda function: function.last - function.first, default=None)
