"""Checks that the model keeps its own rules."""

import argparse
from pathlib import Path

from .harness.bench import Bench, Verdict, all_hold
from .harness.program import Program
from .harness.runs import Condition

SOURCE = Path(__file__).resolve().with_suffix(".cu")
OUTPUTS = {Condition(0, "late"): b"01", Condition(1, "reversed"): b"00", Condition(1, "at_once"): b"11"}
SEEDS = range(1, 21)


def add_options(parser: argparse.ArgumentParser) -> None:
    del parser


def main(bench: Bench) -> bool:
    verdict = Verdict("rules")
    with bench.trial(Program(verdict.name, {SOURCE.name: SOURCE.read_text()}), [verdict]) as trial:
        for condition, output in OUTPUTS.items():
            outcome = trial.outcome(trial.binary, condition)
            if (outcome.status, outcome.output) != (0, output):
                verdict.failure = f"{condition} gives {outcome}"
        if len({trial.outcome(trial.binary, Condition(1, "mixed", seed)).output for seed in SEEDS}) == 1:
            verdict.failure = "the seed does not change the mixed schedule"
    print(verdict.failure or "The model keeps its rules")
    return all_hold([verdict])
