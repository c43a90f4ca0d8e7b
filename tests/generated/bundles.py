"""Writes programs to files. Most of a program's cost is that of starting the compiler and the parser, so
several can share a file and an executable, each in a namespace of its own."""

import re
from collections import defaultdict
from dataclasses import dataclass

from model.harness.compiler import SLOW_HEADERS
from model.harness.program import Program

from .composer import OTHER_FILES, Sketch
from .parts import join

MAIN_FILE = "program.cu"
INPUTS = (0, 1, 2)
OPTIMIZED_EVERY = 8
USUAL_HEADERS = ("stdio.h", "stdlib.h", "string.h", "time.h")
COMMON = """
#define CHECK(call) do { cudaError_t status = (call); if (status != cudaSuccess) exit(1); } while (0)
enum { COUNT = 8192, BYTES = COUNT * sizeof(unsigned) };"""
LAST_LINE = re.compile(rb"^(program_\d+) ends with \d+\n", re.MULTILINE)


def indented(text: str) -> str:
    """Indents by braces, and the one statement under a line that opens none."""
    lines = []
    depth = 0
    hangs = False
    for line in filter(None, map(str.strip, text.split("\n"))):
        level = 0 if line.startswith("#") else depth - line.startswith("}") + hangs
        lines.append("    " * level + line + "\n")
        depth += 0 if "namespace" in line else line.count("{") - line.count("}")
        hangs = line.startswith(("if ", "for ")) and line.endswith(")")
    return "".join(lines)


def one_side(text: str, is_tempted: bool) -> str:
    kept, dropped = ("/*tempting*/", "/*waste*/") if is_tempted else ("/*waste*/", "/*tempting*/")
    return join(*(line.removesuffix(kept) for line in text.split("\n") if not line.endswith(dropped)))


@dataclass
class Bundle:
    sketches: list[Sketch]

    @property
    def is_single(self) -> bool:
        return len(self.sketches) == 1

    def enclosed(self, sketch: Sketch, text: str) -> str:
        return text if self.is_single else join(f"namespace {sketch.name} {{", text, "} // namespace")

    def text_of(self, sketch: Sketch) -> str:
        linkage = "" if sketch.other_files else "static "
        head = "int main(int count, char **) {" if self.is_single else "static void run(int count) {"
        return join(f"// {sketch.name}: {'; '.join(part.name for part in sketch.parts)}",
                    self.enclosed(sketch, join(
                        f"{linkage}unsigned total, mode;", sketch.definitions, head, "mode = count - 1;",
                        sketch.body, f'printf("{sketch.name} ends with %u\\n", total);', "}")))

    def includes(self) -> str:
        names = {*USUAL_HEADERS, *(name for sketch in self.sketches for name in sketch.words_of("headers"))}
        return join(*(f"#include <{name}>" for name in sorted(names)))

    def main_file(self) -> str:
        calls = [f"{sketch.name}::run(count);" for sketch in self.sketches]
        main = "" if self.is_single else join("// all of them", "int main(int count, char **) {", *calls, "}")
        return join(self.includes(), COMMON, *map(self.text_of, self.sketches), main)

    def other_file(self, name: str) -> str:
        texts = [self.enclosed(sketch, join("extern unsigned total, mode;", sketch.other_files[name]))
                 for sketch in self.sketches]
        return join(self.includes() if name == OTHER_FILES[1] else "", *texts)

    def files(self, is_tempted: bool = False) -> dict[str, str]:
        texts = {MAIN_FILE: one_side(self.main_file(), is_tempted)}
        texts |= {name: self.other_file(name) for name in self.sketches[0].other_files}
        return {name: indented(text) for name, text in texts.items()}

    def program(self) -> Program:
        first = self.sketches[0]
        flags = (*first.words_of("flags"), *(["-O2"] if first.seed % OPTIMIZED_EVERY == 0 else []))
        name = first.name if self.is_single else f"{first.name} and others"
        return Program(name, self.files(), flags=flags, inputs=INPUTS)


def texts_by_program(main_file: str) -> dict[str, str]:
    pieces = re.split(r"^// (program_\d+|all of them)", main_file, flags=re.MULTILINE)
    return dict(zip(pieces[1::2], pieces[2::2]))


def outputs_by_program(output: bytes) -> dict[str, bytes]:
    """A program that did not reach its end is left out."""
    ends = list(LAST_LINE.finditer(output))
    starts = [0, *(end.end() for end in ends)]
    return {end[1].decode(): output[start:end.end()] for start, end in zip(starts, ends)}


def company_of(sketch: Sketch) -> tuple[object, ...]:
    """What would make other programs slower to parse, or keep them from being patched."""
    company = sketch.values_of("company")
    return (sketch.seed if "alone" in company else None, *sorted(company), *sketch.words_of("flags"),
            bool(sketch.other_files), not set(sketch.words_of("headers")).isdisjoint(SLOW_HEADERS))


def bundle(sketches: list[Sketch], most_together: int) -> list[Bundle]:
    groups = defaultdict(list)
    for sketch in sketches:
        groups[company_of(sketch)].append(sketch)
    bundles = [Bundle(group[start:start + most_together])
               for group in groups.values() for start in range(0, len(group), most_together)]
    return sorted(bundles, key=lambda one: one.sketches[0].seed)
