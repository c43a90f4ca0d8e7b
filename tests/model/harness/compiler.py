"""Builds a program on the model, with g++."""

import fcntl
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .program import Program, Trouble, write_files
from .translation import translate

INCLUDE_FOLDER = Path(__file__).resolve().parent.parent / "include"
# A program that includes one of these gets a precompiled header with all of them.
SLOW_HEADERS = ("algorithm", "array", "functional", "memory", "stdexcept", "tuple", "utility", "vector")
SLOW_INCLUDE = re.compile(f"#include <(?:{'|'.join(SLOW_HEADERS)})>")
CHANGES_HEADERS = re.compile(r"-O.*|-g.*|-fsanitize=.*|-DCUDA_API_PER_THREAD_DEFAULT_STREAM.*")
LINKER = ["-fuse-ld=gold"] if shutil.which("ld.gold") else []


@dataclass
class Compiler:
    libraries: Path
    toolkit_headers: Path
    precompiled: Path

    def run(self, arguments: list[str], folder: Path, knows_cuda: bool = True) -> None:
        headers = ["-isystem", str(self.toolkit_headers), "-isystem", str(INCLUDE_FOLDER)] * knows_cuda
        result = subprocess.run(["g++", "-w", "-pipe", *headers, *arguments], cwd=folder, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        if result.returncode != 0:
            raise Trouble(f"{folder.stem} does not build:\n{result.stdout[:2000]}")

    def prelude(self, flags: list[str], has_slow_headers: bool) -> Path:
        """What a .cu file starts with, precompiled for these flags by the first process that needs it."""
        flags = [flag for flag in flags if CHANGES_HEADERS.fullmatch(flag)]
        variant = "".join(flags) + ("-slow" if has_slow_headers else "")
        header = self.precompiled / f"with{variant}" / "include/cuda/prelude.h"
        if header.with_suffix(".h.gch").exists():
            return header
        header.parent.mkdir(parents=True, exist_ok=True)
        with open(header.with_suffix(".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not header.with_suffix(".h.gch").exists():
                names = ("cuda/model.h", *(SLOW_HEADERS if has_slow_headers else ()))
                header.write_text("".join(f"#include <{name}>\n" for name in names))
                self.run([*flags, "-x", "c++-header", str(header), "-o", "draft"], header.parent)
                (header.parent / "draft").rename(header.with_suffix(".h.gch"))
        return header

    def compile(self, program: Program, unit: str, debug_flags: list[str], translated: Path) -> str:
        flags = [*debug_flags, *program.flags, *program.unit_flags.get(unit, ())]
        flags += ["-fsanitize=thread"] if program.reports_reads else []
        language = ["-x", "c" if unit.endswith(".c") else "c++"]
        if unit.endswith(".cu"):
            prelude = self.prelude(flags, SLOW_INCLUDE.search(program.files[unit]) is not None)
            language = ["-x", "c++", "-include", str(prelude)]
        self.run([*language, *flags, "-I.", "-c", unit, "-o", f"{unit}.o"], translated,
                 knows_cuda=not unit.endswith(".cpp"))
        return f"{unit}.o"

    def build(self, program: Program, units: tuple[str, ...], output: Path, has_lines: bool = False) -> Path:
        """With lines, the debug info says that the sources lie beside the output."""
        translated = output.parent.with_name(f"{output.parent.name}.translated")
        write_files(translated, {name: translate(text) for name, text in program.files.items()})
        debug_flags = ["-g", f"-fdebug-prefix-map={translated}={output.parent}"] if has_lines else []
        objects = [self.compile(program, unit, debug_flags, translated) for unit in units]
        libraries = ["-Wl,--whole-archive", "-lmodel_variables", "-Wl,--no-whole-archive", "-Wl,--as-needed",
                     "-lcublas", "-lcusparse", "-lcuda", f"-L{self.libraries}",
                     f"-Wl,-rpath,{self.libraries}"]
        libraries += ["-lgomp"] if "-fopenmp" in program.flags else []
        output.parent.mkdir(exist_ok=True)
        self.run([*LINKER, *objects, *libraries, "-o", str(output)], translated)
        return output
