"""A program under `cuadvise run`, against the same program alone."""

import re
from dataclasses import dataclass, field, replace

from .program import Program
from .runs import HANGS, Outcome, conditions, difference, run
from .trial import Trial

OWN_PREFIX = "cuadvise: "
DEED = re.compile(r": (reused|skipped|narrowed|staged|avoided|gathered) ")
HIDDEN_FAULT = "may have been the one to report it"


def difference_under_run(program: Program, alone: Outcome, fixed: Outcome) -> str | None:
    """A fault may show later than it would have, but then the program has to fail."""
    must_print_no_more = program.name.startswith("unedited/")
    if any(alone.counts("faults")) and fixed.status not in (0, HANGS):
        is_explained = fixed.status == alone.status or HIDDEN_FAULT in fixed.errors
        if is_explained and not alone.output.startswith(fixed.output) and must_print_no_more:
            return f"it goes on after the fault, and prints {fixed.output[-60:]!r}"
        return None if is_explained else f"the status is {fixed.status}, not {alone.status}, with no word why"
    if fixed.status == alone.status and fixed.output != alone.output:
        return f"the output ends in {fixed.output[-60:]!r}, not in {alone.output[-60:]!r}"
    return difference(replace(program, may_wait_longer=False), alone, fixed)


@dataclass
class UneditedTrial:
    trial: Trial
    settings: dict[str, str]
    # A planted fault: the model's device code never says that it may print.
    hides_printing: bool = False
    allows_late_faults: bool = True
    # The library's lines, from all runs.
    said: list[str] = field(default_factory=list)

    @property
    def has_changed_calls(self) -> bool:
        return any(DEED.search(line) for line in self.said)

    def first_difference(self) -> str | None:
        for condition in conditions(self.trial.program.inputs):
            alone = self.trial.outcome(self.trial.binary, condition)
            is_silent = self.hides_printing or alone.counts("printed_lines") == [0]
            variables = self.settings | ({"CUDA_MODEL_SILENT_KERNELS": "1"} if is_silent else {})
            fixed = run(self.trial.binary, condition, variables)
            lines = fixed.errors.splitlines()
            self.said += [line.removeprefix(OWN_PREFIX) for line in lines if line.startswith(OWN_PREFIX)]
            if HIDDEN_FAULT in fixed.errors and not self.allows_late_faults:
                return f"under `cuadvise run`, a fault shows late: {condition}"
            if found := difference_under_run(self.trial.program, alone, fixed):
                shown = " ".join(f"{name}='{value}'" for name, value in variables.items())
                return f"under `cuadvise run`, {found}: {shown} {condition}"
        return None
