#!/usr/bin/env python3
"""Checks the prover's flow graphs against g++. lowering/README.md says how."""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from lowering.compiler_facts import FLAGS, WATCH_FLAGS, CallGraph, watch_run
from lowering.prover_facts import Function, ProverFacts, reach
from model.harness.compiler import INCLUDE_FOLDER
from model.harness.translation import translate


def judge_call(prover: ProverFacts, caller: Function | None, callee: Function | str) -> str:
    if caller is None:
        return "followed" if callee.facts["live"] else "missed"
    facts = caller.facts
    if isinstance(callee, str):
        is_followed = any(function.facts["library"] & {callee, "thrust"} for function in reach([caller]))
        may_be_unknown = True
    else:
        is_followed = callee in reach([caller])
        may_be_unknown = callee in prover.run_from_outside
    if is_followed:
        return "followed"
    return "unknown" if facts["hidden"] or (facts["unknown"] and may_be_unknown) else "missed"


def judge_flow(writer: Function, reader: Function) -> str:
    if reader not in writer.facts["flows"]:
        return "missed"
    return "unknown" if writer.facts["hidden"] or reader.facts["hidden"] else "followed"


def compile_unit(source: Path, options: argparse.Namespace, folder: Path) -> str:
    """Returns the call graph."""
    command = ["g++", *FLAGS, *options.flags, "-c", "-o", folder / "unit.o"]
    text = None
    if options.nvcc:
        subprocess.run(["nvcc", "-w", *options.flags, "-x", "cu", "--cuda", source, "-o", folder / "unit.ii"],
                       check=True)
        command += [folder / "unit.ii"]
    elif source.suffix == ".cu":
        text = f'#include <cuda/model.h>\n#line 1 "{source}"\n{translate(source.read_text())}'
        command += ["-isystem", options.toolkit_headers, "-isystem", INCLUDE_FOLDER, "-I", source.parent,
                    "-x", "c++", "-"]
    else:
        command += ["-x", "c" if source.suffix == ".c" else "c++", source]
        command += WATCH_FLAGS if options.run else []
    subprocess.run(command, input=text, text=True, check=True)
    return (folder / "unit.ci").read_text()


def compiler_facts(units: list[Path], prover: ProverFacts, options: argparse.Namespace) -> set[tuple]:
    with tempfile.TemporaryDirectory() as folder:
        graphs = [CallGraph(compile_unit(unit, options, Path(folder)), prover) for unit in units]
        facts = set(watch_run(Path(folder) / "unit.o", graphs[0]) if options.run else ())
    defined = {signature: function for graph in graphs for signature, function in graph.users.items()}
    for graph in graphs:
        graph.users = defined | graph.users
        facts |= {("calls", *call) for call in graph.calls()}
    return facts


def check(units: list[Path], prover: ProverFacts, options: argparse.Namespace, tally: Counter) -> None:
    facts = compiler_facts(units, prover, options)
    for kind, first, second in sorted(facts, key=lambda fact: [str(part) for part in fact]):
        if first and not first.facts["live"]:
            continue
        verdict = judge_call(prover, first, second) if kind == "calls" else judge_flow(first, second)
        tally[kind, verdict] += 1
        if verdict == "missed" or (verdict == "unknown" and options.show_unknown):
            relation = "calls" if kind == "calls" else "writes what is read by"
            print(f"{verdict}: {first or 'the C library'} {relation} {second}")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path, help="programs, or the units of --recording")
    parser.add_argument("--facts", default="build/release/tests/lowering/flow_facts")
    parser.add_argument("--recording", help="of the one program whose units the sources are")
    parser.add_argument("--toolkit-headers", default="/usr/local/cuda/include")
    parser.add_argument("--flag", action="append", default=[], dest="flags", help="for compiler and parser")
    parser.add_argument("--nvcc", action="store_true", help="compile with nvcc, not for the model")
    parser.add_argument("--run", action="store_true", help="also watch a run, of a program without CUDA")
    parser.add_argument("--show-unknown", action="store_true", help="also list what the prover gave up on")
    parser.add_argument("--plant", choices=("destructors", "hooks", "pointers"),
                        help="spoil the prover's tree, and expect that to be caught")
    return parser.parse_args()


def main() -> bool:
    options = read_options()
    tally = Counter()
    command = [options.facts] + [f"--plant={options.plant}"] * bool(options.plant) + ["--flows"] * options.run
    sources = [source.resolve() for source in options.sources]
    if options.recording:
        check(sources, ProverFacts([*command, options.recording]), options, tally)
    for source in [] if options.recording else sources:
        check([source], ProverFacts([*command, str(source), "--", *options.flags]), options, tally)
    for kind in ("calls", "flows"):
        print(f"{kind}:", ", ".join(f"{tally[kind, how]} {how}" for how in ("followed", "unknown", "missed")))
    has_missed = tally["calls", "missed"] + tally["flows", "missed"] > 0
    return tally["calls", "followed"] > 0 and has_missed == bool(options.plant)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
