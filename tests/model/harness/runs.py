"""Runs a program on the model, and tells whether two runs did the same."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from .program import Program, Trouble

PATIENCE_SECONDS = 60
HANGS = -1000


@dataclass(frozen=True)
class Condition:
    argument_count: int
    schedule: str
    seed: int = 0
    has_pools: bool = True

    def environment(self) -> dict[str, str]:
        variables = {"CUDA_MODEL_SCHEDULE": self.schedule}
        variables |= {"CUDA_MODEL_SEED": str(self.seed)} if self.seed else {}
        return variables | ({} if self.has_pools else {"CUDA_MODEL_LACKS_POOLS": "1"})

    def __str__(self) -> str:
        settings = [f"{name}={value}" for name, value in self.environment().items()]
        return " ".join([*settings, "./program", *["x"] * self.argument_count])


WITHOUT_POOLS = Condition(0, "late", has_pools=False)


@dataclass
class Outcome:
    status: int
    output: bytes
    report: dict[str, str]
    errors: str = ""

    def counts(self, name: str) -> list[int]:
        return [int(word) for word in self.report.get(name, "").split()]

    @property
    def has_failed_in_cuda(self) -> bool:
        return any(self.counts("faults")) or (self.status != 0 and any(self.counts("refused_calls")))


def conditions(inputs: tuple[int, ...]) -> list[Condition]:
    return [Condition(count, schedule, seed=count + 1 if schedule == "mixed" else 0)
            for count in inputs for schedule in ("late", "reversed", "at_once", "mixed")]


def run(binary: Path, condition: Condition, variables: dict[str, str] | None = None) -> Outcome:
    environment = condition.environment() | (variables or {})
    try:
        result = subprocess.run([binary, *["x"] * condition.argument_count], env=environment,
                                stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE_SECONDS,
                                cwd=binary.parent, check=False)
    except subprocess.TimeoutExpired:
        return Outcome(HANGS, b"", {})
    errors = result.stderr.decode(errors="replace")
    lines = [line.split(" ", 2) for line in errors.splitlines()]
    report = {words[1]: "".join(words[2:]) for words in lines if words[0] == "model:"}
    if "gave_up" in report:
        raise Trouble(f"the model gave up: {report['gave_up']}")
    return Outcome(result.returncode, result.stdout, report, errors)


def clock_difference(program: Program, original: Outcome, patched: Outcome) -> str | None:
    for before, after in zip(original.counts("clock_reads"), patched.counts("clock_reads")):
        if after < before or (after > before and not program.may_wait_longer):
            return f"a clock is read after a wait for {after} kernels, not for {before}"
    return None


def difference(program: Program, original: Outcome, patched: Outcome) -> str | None:
    """A patch may let a later call report an error, so of a run that had one only the status counts."""
    if patched.status == HANGS:
        return "it hangs"
    if patched.status != original.status:
        return f"the status is {patched.status}, not {original.status}"
    if original.has_failed_in_cuda:
        return None
    if patched.output != original.output:
        return f"the output ends in {patched.output[-60:]!r}, not in {original.output[-60:]!r}"
    digests = ("kernel_reads", "host_reads", "device_memory") if program.reports_reads else ()
    for name in ("kernels", *digests):
        if patched.report.get(name) != original.report.get(name):
            return f"the model reports other {name}"
    return clock_difference(program, original, patched)
