"""A program's sources, and how it is built."""

from dataclasses import dataclass, field
from pathlib import Path


class Trouble(Exception):
    """A step did not work, so nothing is known about the patch."""


@dataclass
class Program:
    name: str
    files: dict[str, str]
    # Flags for every unit. cuadvise is not told of them.
    flags: tuple[str, ...] = ()
    unit_flags: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # The files that are compiled, if not all .cu and .c files are.
    only_units: tuple[str, ...] = ()
    # The units of a second program, which is not recorded, and shares some with the first.
    sibling_units: tuple[str, ...] = ()
    # The inputs are numbers of arguments. The recorded one is 0.
    inputs: tuple[int, ...] = (0, 1)
    reports_reads: bool = False
    may_wait_longer: bool = True

    @property
    def units(self) -> tuple[str, ...]:
        return self.only_units or tuple(name for name in self.files if name.endswith((".cu", ".c", ".cpp")))


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read_files(folder: Path) -> dict[str, str]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".c", ".cpp", ".cu", ".cuh", ".h"))
    return {str(path.relative_to(folder)): path.read_text() for path in paths}
