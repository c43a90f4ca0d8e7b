"""What g++ makes of a program without optimizing: its call graph, and what a run of it does."""

import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from .prover_facts import Function, ProverFacts, base_name

NODE = re.compile(r'node: \{ title: "(?P<symbol>[^"]*)" label: ".*?\\n(?P<path>[^":]*):(?P<line>\d+):\d+')
EDGE = re.compile(r'edge: \{ sourcename: "(?P<caller>[^"]*)" targetname: "(?P<callee>[^"]*)"')
OPERATOR = re.compile(r'operator(?: .*|""\s*\w+|(?:\(\)|[^\w\s(:]+)(?: ?<.*>)?)$')
CUDA_CALL = re.compile(r"cu(?:da)?(?:\w*Synchronize|Mem(?:cpy|set|Alloc|Free)\w*|Malloc\w*|Free\w*|HostAlloc"
                       r"|EventRecord|StreamWaitEvent|GetLastError|LaunchHostFunc|GraphLaunch)(?:_v2)?")
# The counts and the rest of what shared pointers share, which the prover takes for part of a smart pointer.
BOOKKEEPING = re.compile(r"__exchange_and_add|__atomic_add|::_M_get_use|::_Sp_counted_(?:base|deleter|ptr)\(")
FLAGS = ["-w", "-O0", "-fcallgraph-info"]
WATCH_FLAGS = ["-fsanitize=thread", "-fno-builtin", "-fno-pie"]
LINK_FLAGS = ["-no-pie", "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset"]


def without_brackets(text: str, opening: str, closing: str) -> str:
    """Drops the last pair of these brackets, and all that follows it."""
    depth = 0
    for position in range(text.rfind(closing), -1, -1):
        depth += (text[position] == closing) - (text[position] == opening)
        if depth == 0:
            return text[:position]
    return text


def name_in(signature: str) -> str:
    """Of a demangled symbol, as libclang spells it."""
    name = re.sub(r"\[abi:\w+\]", "", without_brackets(signature, "(", ")"))
    tail = name[name.rfind("operator"):] if "operator" in name else ""
    if OPERATOR.match(tail):
        return base_name(re.sub(r"(?<=[^\w\s])\s?<[\w({].*>$", "", tail))
    return re.split(r"::| ", without_brackets(name, "<", ">") if name.endswith(">") else name)[-1]


def demangle(symbols: list[str]) -> dict[str, str]:
    names = subprocess.run(["c++filt"], input="".join(f"{symbol.split(':')[-1]}\n" for symbol in symbols),
                           stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    return dict(zip(symbols, names))


class CallGraph:
    """Of one unit. Its nodes are demangled symbols, so the variants of a constructor are one."""

    def __init__(self, text: str, prover: ProverFacts):
        nodes, edges = list(NODE.finditer(text)), EDGE.findall(text)
        names = demangle([node["symbol"] for node in nodes] + [end for edge in edges for end in edge])
        self.users: dict[str, Function] = {}
        self.callees: dict[str, set[str]] = defaultdict(set)
        for node in nodes:
            signature = names[node["symbol"]]
            function = prover.find(os.path.realpath(node["path"]), int(node["line"]), name_in(signature))
            if function:
                self.users[signature] = function
        for caller, callee in edges:
            self.callees[names[caller]].add(names[callee])

    def ends_from(self, start: str) -> set[Function | str]:
        """The user's functions and CUDA's that it reaches with only other code in between."""
        ends: set[Function | str] = set()
        seen, left = set(), list(self.callees[start])
        while left:
            signature = left.pop()
            if signature in seen:
                continue
            seen.add(signature)
            if signature in self.users or CUDA_CALL.fullmatch(name_in(signature)):
                ends.add(self.users.get(signature, name_in(signature)))
            else:
                left += self.callees[signature]
        return ends

    def calls(self) -> set[tuple[Function, Function | str]]:
        return {(function, end) for start, function in self.users.items() for end in self.ends_from(start)}


def watch_run(object_file: Path, graph: CallGraph) -> list[tuple[str, Function | None, Function]]:
    """Links and runs a program. Gives its "calls" and "flows"; a caller of None is the C library."""
    folder = object_file.parent
    subprocess.run(["gcc", "-O1", "-c", Path(__file__).with_name("watcher.c")], cwd=folder, check=True)
    subprocess.run(["g++", *LINK_FLAGS, object_file, "watcher.o"], cwd=folder, check=True)
    functions = [None, None, *dict.fromkeys(graph.users.values())]
    table = subprocess.run(["nm", "-S", "a.out"], cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
    rows = [row for row in map(str.split, table.stdout.splitlines()) if len(row) == 4 and row[2] in "tTW"]
    names = demangle([row[3] for row in rows])
    with open(folder / "functions", "w") as ranges:
        for start, size, _, symbol in rows:
            function = graph.users.get(names[symbol])
            if function or BOOKKEEPING.search(names[symbol]):
                number = functions.index(function) if function else 1
                print(int(start, 16), int(start, 16) + int(size, 16), number, file=ranges)
    subprocess.run(["./a.out"], cwd=folder, stdout=subprocess.DEVNULL, check=True, timeout=60)
    notes = map(str.split, (folder / "seen").read_text().splitlines())
    return [(kind, functions[int(first)], functions[int(second)]) for kind, first, second in notes]
