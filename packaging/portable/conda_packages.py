"""The packages of a conda environment: their files, and their licences."""
import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

NOTICE = """\
# What this package bundles

These are in `lib/cuadvise/bundled`, as conda-forge built them. The libraries were stripped, and they and
their symbols were renamed. The folders beside this file hold the licences. Each conda-forge package has the
recipe that built it, with the address of its source. To use other builds of them, build cuadvise from source.

| conda-forge package | Licence | Project |
|---|---|---|
"""

# Texts that some packages only refer to. By a part of the licence's name: who has it, in which file.
SHARED_TEXTS = {
    "GPL-3.0": ("binutils_impl_linux-64", "COPYING3"),
    "GCC-exception": ("libgcc", "RUNTIME.LIBRARY.EXCEPTION"),
}
PUBLIC_DOMAIN = "blessing"  # SQLite's


@dataclass(frozen=True)
class Package:
    name: str
    release: str
    licence: str
    folder: Path  # in the package cache, where no file names the environment's folder
    files: tuple[str, ...]

    def licence_texts(self) -> list[Path]:
        folders = [self.folder / "info/licenses", self.folder / "share/licenses"]
        return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())

    def home(self) -> str:
        return str(json.loads((self.folder / "info/about.json").read_text()).get("home", ""))


def read_package(description: Path) -> Package:
    record = json.loads(description.read_text())
    return Package(record["name"], f"{record['version']} {record['build']}", record.get("license", ""),
                   Path(record["extracted_package_dir"]), tuple(record["files"]))


class Environment:
    """Remembers from which packages files were taken."""

    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix.resolve()
        installed = map(read_package, prefix.glob("conda-meta/*.json"))
        self.packages = {package.name: package for package in installed}
        self.owners = {name: package for package in self.packages.values() for name in package.files}
        self.used: set[str] = set()

    def copy(self, name: str, destination: Path) -> None:
        real_name = str((self.prefix / name).resolve().relative_to(self.prefix))
        if real_name not in self.owners:
            sys.exit(f"No package in {self.prefix} has {name}: add one to the environment's list.")
        package = self.owners[real_name]
        if not package.folder.is_dir():
            sys.exit(f"{package.folder} is no longer in the cache: remove {self.prefix}, and run this again.")
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(package.folder / real_name, destination)
        self.used.add(package.name)

    def shared_texts(self, package: Package) -> Iterable[Path]:
        for word, (holder, name) in SHARED_TEXTS.items():
            if word in package.licence:
                yield next(text for text in self.packages[holder].licence_texts() if text.name == name)

    def write_licences(self, folder: Path) -> None:
        rows = []
        for package in (self.packages[name] for name in sorted(self.used)):
            texts = [*package.licence_texts(), *self.shared_texts(package)]
            if not texts and package.licence != PUBLIC_DOMAIN:
                sys.exit(f"{package.name} comes without the text of its licence: add that to SHARED_TEXTS.")
            for text in texts:
                (folder / package.name).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(text, folder / package.name / text.name)
            rows.append(f"| {package.name} {package.release} | {package.licence} | {package.home()} |\n")
        (folder / "README.md").write_text(NOTICE + "".join(rows))
