"""Puts libraries from a conda environment into an installed cuadvise, as include/bundle_layout.h describes.

The dynamic loader takes two libraries of one soname for the same, and binds a symbol to the first library in
the process that has it. So every bundled library gets a soname of its own, and those that can get into a
user's program get symbols of their own too.
"""
import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from conda_packages import Environment

BUNDLE_PREFIX = "lib/cuadvise/bundled"
SYMBOL_PREFIX = "cuadvise_bundled_"
TOOL_PREFIX = "x86_64-conda-linux-gnu-"
NEWEST_GLIBC = (2, 28)

GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread))\.so\.\d")
HEADER_PACKAGES = re.compile(r"clang-\d+|(libstdcxx-devel|sysroot|kernel-headers)_linux-64")
LINKERS_SYMBOLS = {"_init", "_fini", "_end", "_edata", "__bss_start"}
UNWINDER = "libunwind.so.8"
PARSER = "libclang.so.13"


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def needed_by(binary: Path) -> list[str]:
    return [name for name in run("patchelf", "--print-needed", binary).split() if not GLIBC.fullmatch(name)]


def private_name(soname: str) -> str:
    return soname.partition(".so")[0] + "-cuadvise.so"


def exports_of(library: Path) -> set[str]:
    lines = run(TOOL_PREFIX + "nm", "--dynamic", "--defined-only", "--format=posix", library).splitlines()
    symbols = (line.split() for line in lines)
    versions = "A"
    return {name.partition("@")[0] for name, kind, *_ in symbols if kind != versions} - LINKERS_SYMBOLS


def rename_symbols(binary: Path, symbols: set[str]) -> None:
    with tempfile.NamedTemporaryFile("w") as table:
        table.writelines(f"{symbol} {SYMBOL_PREFIX}{symbol}\n" for symbol in sorted(symbols))
        table.flush()
        run("patchelf", "--rename-dynamic-symbols", table.name, binary)


# Setting it blanks the old one, which names a folder of the build.
def remove_run_path(binary: Path) -> None:
    run("patchelf", "--set-rpath", "", binary)
    run("patchelf", "--remove-rpath", binary)


def check_glibc(binary: Path) -> None:
    needs = run(TOOL_PREFIX + "readelf", "--version-info", binary)
    for version in re.findall(r"Name: GLIBC_([\d.]+)", needs):
        if tuple(map(int, version.split("."))) > NEWEST_GLIBC:
            sys.exit(f"{binary} needs glibc {version}: build with the sysroot, or take an older library.")


class Bundle:
    def __init__(self, environment: Environment, tree: Path) -> None:
        self.environment = environment
        self.prefix = tree / BUNDLE_PREFIX
        self.renamed_symbols: dict[str, set[str]] = {}  # by soname, with those of the libraries that it needs

    def add_library(self, soname: str, enters_programs: bool) -> set[str]:
        if soname not in self.renamed_symbols:
            library = self.prefix / "lib" / private_name(soname)
            self.environment.copy(f"lib/{soname}", library)
            run(TOOL_PREFIX + "strip", "--strip-unneeded", library)
            own_symbols = exports_of(library) if enters_programs else set()
            self.renamed_symbols[soname] = self.link(library, enters_programs, own_symbols)
            run("patchelf", "--set-soname", library.name, library)
        return self.renamed_symbols[soname]

    def link(self, binary: Path, enters_programs: bool, own_symbols: set[str]) -> set[str]:
        """Makes it use bundled libraries. Returns the symbols that it now knows by their new names."""
        check_glibc(binary)
        needed = needed_by(binary)
        symbols = own_symbols.union(*(self.add_library(soname, enters_programs) for soname in needed))
        if symbols:
            rename_symbols(binary, symbols)
        if needed:
            way = os.path.relpath(self.prefix / "lib", binary.parent)
            changes = [word for name in needed for word in ("--replace-needed", name, private_name(name))]
            run("patchelf", *changes, binary)
            run("patchelf", "--set-rpath", f"$ORIGIN/{way}", binary)
        else:
            remove_run_path(binary)
        return symbols

    def add_headers(self) -> None:
        for name, package in self.environment.owners.items():
            is_header = HEADER_PACKAGES.fullmatch(package.name) and "/include/" in name
            if is_header and (self.environment.prefix / name).is_file():
                self.environment.copy(name, self.prefix / name)


def isolate_injected(tree: Path) -> None:
    """What runs in a user's program brings no library into it, and no folder to search."""
    parts = [*tree.glob("lib/cuadvise/*cuadvise-*"), *tree.glob("lib/libcuadvise-calls.so.*")]
    if not parts:
        sys.exit(f"{tree} has no collector: the build did not find the CUDA Toolkit.")
    for part in parts:
        if needed_by(part):
            sys.exit(f"{part} would bring {needed_by(part)} into the user's program: link only glibc.")
        check_glibc(part)
        remove_run_path(part)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["everything", "unwinder"])
    parser.add_argument("environment", type=Path)
    parser.add_argument("tree", type=Path)
    options = parser.parse_args()
    environment = Environment(options.environment)
    bundle = Bundle(environment, options.tree)
    isolate_injected(options.tree)
    bundle.add_library(UNWINDER, enters_programs=True)
    if options.what == "everything":
        # First, as a library is bundled once, and the command and the parser share some of these.
        for library in options.tree.glob("lib/libcuadvise-recording.so.*"):
            bundle.link(library, enters_programs=True, own_symbols=set())
        bundle.link(options.tree / "bin/cuadvise", enters_programs=False, own_symbols=set())
        bundle.add_library(PARSER, enters_programs=False)
        bundle.add_headers()
    environment.write_licences(options.tree / "share/doc/cuadvise/licenses")


if __name__ == "__main__":
    main()
