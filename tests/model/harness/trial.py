"""One program, in a folder of its own, against its patched forms."""

import subprocess
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from .compiler import Compiler
from .program import Program, Trouble, read_files, write_files
from .runs import WITHOUT_POOLS, Condition, Outcome, conditions, difference, run


class Trial:
    """The folder gets `original`, with the sources, the program and any recording, and one for each patch."""

    def __init__(self, compiler: Compiler, program: Program, folder: Path) -> None:
        self.compiler = compiler
        self.program = program
        self.folder = folder
        self.outcomes: dict[tuple[Path, Condition], Outcome] = {}
        write_files(folder / "original", program.files)

    @cached_property
    def binary(self) -> Path:
        output = self.folder / "original/program"
        return self.compiler.build(self.program, self.program.units, output, has_lines=True)

    def outcome(self, binary: Path, condition: Condition) -> Outcome:
        if (binary, condition) not in self.outcomes:
            self.outcomes[binary, condition] = run(binary, condition)
        return self.outcomes[binary, condition]

    def check_original(self, inputs: tuple[int, ...]) -> None:
        """A program that crashes or races would make any comparison meaningless."""
        for condition in conditions(inputs):
            outcome = self.outcome(self.binary, condition)
            if outcome.status < 0 or (condition.argument_count == 0 and outcome.has_failed_in_cuda):
                raise Trouble(f"the original fails with status {outcome.status}: {condition}")
            late = self.outcome(self.binary, Condition(condition.argument_count, "late"))
            if found := difference(self.program, late, outcome):
                raise Trouble(f"the original depends on the schedule: {found}: {condition}")

    def apply(self, patch: str, label: str) -> dict[str, str]:
        write_files(self.folder / label, self.program.files)
        (self.folder / f"{label}.diff").write_text(patch)
        result = subprocess.run(["patch", "-p1", "--fuzz=0", "-i", f"../{label}.diff"],
                                cwd=self.folder / label, stdin=subprocess.DEVNULL, capture_output=True,
                                text=True, check=False)
        if result.returncode != 0:
            raise Trouble(f"the patch does not apply:\n{result.stdout}")
        return read_files(self.folder / label)

    def first_difference(self, original: Path, patched: Path, tried: list[Condition]) -> str | None:
        for condition in tried:
            if found := difference(self.program, self.outcome(original, condition), run(patched, condition)):
                return f"{found}: {condition}"
        return None

    def build_patched(self, files: dict[str, str], label: str) -> Path:
        patched = replace(self.program, files=files)
        return self.compiler.build(patched, self.program.units, self.folder / label / "program")

    def compare(self, files: dict[str, str], label: str, tried: list[Condition]) -> str | None:
        """How the program with these sources differs from the original, if it does."""
        return self.first_difference(self.binary, self.build_patched(files, label), tried)

    def compare_siblings(self, files: dict[str, str], label: str) -> str | None:
        units = self.program.sibling_units
        if not units:
            return None
        original = self.compiler.build(self.program, units, self.folder / "original/sibling")
        patched_program = replace(self.program, files=files)
        patched = self.compiler.build(patched_program, units, self.folder / label / "sibling")
        found = self.first_difference(original, patched, conditions(self.program.inputs))
        return found and f"in a program that shares a source, {found}"

    def break_by_safe(self, patch: str, label: str = "safe") -> str | None:
        """How a patch breaks the promise of the safe tier, if it does."""
        files = self.apply(patch, label)
        tried = [*conditions(self.program.inputs), WITHOUT_POOLS]
        return self.compare(files, label, tried) or self.compare_siblings(files, label)

    def break_by_likely(self, patch: str) -> str | None:
        return self.compare(self.apply(patch, "likely"), "likely", conditions((0,)))
