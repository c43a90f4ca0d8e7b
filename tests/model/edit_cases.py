"""Runs the cases of tests/edits on the model, each with and without the patch that the advisor makes."""

import argparse
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .harness.bench import Bench, Verdict, all_hold, count
from .harness.program import Program, read_files
from .harness.runs import conditions
from .harness.trial import Trial

FOLDER = Path(__file__).resolve().parent.parent / "edits"
INPUTS = (0, 1, 2, 10)
# These edits hand the host's reads to a kernel, so their cases return or print their results.
GROUPS_THAT_MOVE_READS = ("scalars",)


@dataclass
class Case:
    program: Program
    patch: str
    is_likely: bool


def load(folder: Path, group: str) -> Case:
    name, outcome = (folder / "outcome.txt").read_text().splitlines()[:2]
    program = Program(f"{group}/{name}", read_files(folder), flags=("-include", "unseen.h"), inputs=INPUTS,
                      reports_reads=group not in GROUPS_THAT_MOVE_READS)
    return Case(program, (folder / "fix.diff").read_text(), outcome.startswith("likely"))


def export(bench: Bench, cases: Path) -> list[Case]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([bench.options.build / "tests/edits_test", cases, folder], check=True,
                       stdout=subprocess.DEVNULL)
        return [load(path, cases.stem) for path in sorted(Path(folder).iterdir())]


def check(case: Case, trial: Trial, verdict: Verdict) -> None:
    trial.check_original(INPUTS if case.patch and not case.is_likely else (0,))
    if not case.patch:
        return
    patched = trial.build_patched(trial.apply(case.patch, "patched"), "patched")
    verdict.tags.add("likely" if case.is_likely else "safe")
    verdict.failure = trial.first_difference(trial.binary, patched, conditions((0,)))
    elsewhere = trial.first_difference(trial.binary, patched, conditions(INPUTS[1:]))
    if elsewhere and case.is_likely:
        verdict.tags.add("differs")
    elif elsewhere:
        verdict.failure = elsewhere


def judge(bench: Bench, case: Case) -> list[Verdict]:
    verdict = Verdict(case.program.name)
    with bench.trial(case.program, [verdict]) as trial:
        check(case, trial, verdict)
    return [verdict]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--file", type=Path, help="only the cases in this file")


def main(bench: Bench) -> bool:
    files = [bench.options.file.resolve()] if bench.options.file else sorted(FOLDER.glob("*.txt"))
    cases = [case for path in files for case in export(bench, path) if bench.is_chosen(case.program.name)]
    verdicts = bench.judge_all(judge, cases)
    print(f"{len(verdicts)} cases ran: {count(verdicts, 'safe')} with a safe patch, and "
          f"{count(verdicts, 'likely')} with a likely one, of which {count(verdicts, 'differs')} change "
          "the results of another input")
    is_whole = not bench.options.file and not bench.options.names
    return all_hold(verdicts) and (count(verdicts, "differs") > 0 or not is_whole)
