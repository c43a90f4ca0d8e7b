"""Puts parts together into the text of one program. The same seed gives the same program."""

import random
import re
from dataclasses import dataclass, field

from .parts import PLACEHOLDER, Part, fill, join, parts_of, pick

HARMLESS_SHARE = 0.35
TWISTED_SHARE = 0.25
OTHER_FILES = ("log/util.cu", "train/util.cu")
FINISH = """unsigned last[4];
CHECK(cudaMemcpy(last, $state, sizeof last, cudaMemcpyDeviceToHost));
total = (((total * 31 + last[0]) * 31 + last[1]) * 31 + last[2]) * 31 + last[3];"""


@dataclass
class Code:
    definitions: str = ""
    setup: str = ""
    statement: str = ""


@dataclass
class Sketch:
    """A program that has yet to be put in a file. Its text has the lines of the tempting edit too."""

    seed: int
    has_hazard: bool = True
    parts: list[Part] = field(default_factory=list)
    definitions: str = ""
    body: str = ""
    other_files: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"program_{self.seed}"

    def values_of(self, key: str) -> set[str]:
        return {part.setting(key) for part in self.parts} - {""}

    def words_of(self, key: str) -> list[str]:
        return sorted({word for value in self.values_of(key) for word in value.split()})


class Composer:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.sketch = Sketch(seed)

    def take(self, parts: list[Part], name: str = "") -> Part:
        """Returns the part with its own $id."""
        part = pick(self.chance, [part for part in parts if name in ("", part.name)])
        self.sketch.parts.append(part)
        own = {"id": f"{self.sketch.seed}_{len(self.sketch.parts)}"}
        return Part(part.name, {key: fill(value, own) for key, value in part.settings.items()},
                    {key: fill(text, own) for key, text in part.sections.items()})

    def wrap(self, part: Part, inner: Code, cells: str = "") -> Code:
        body = join(inner.setup, inner.statement)
        values = {"cells": cells, "inner": inner.statement, "body": body, "line": " ".join(body.split()),
                  "definitions": inner.definitions}
        sections = {name: fill(text, values) for name, text in part.sections.items()}
        self.sketch.other_files |= {name: sections[name] for name in OTHER_FILES if name in sections}
        used = set(PLACEHOLDER.findall(join(*part.sections.values())))
        return Code(join("" if "definitions" in used else inner.definitions, sections.get("definitions", "")),
                    join(sections.get("setup", ""), inner.setup if "inner" in used else ""),
                    sections["statement"])

    def access(self, does: str, cells: str, depth: int) -> Code:
        if depth == 0:
            accesses = [part for part in parts_of("accesses") if part.setting("does") == does]
            return self.wrap(self.take(accesses), Code(), cells)
        has_files = any(OTHER_FILES[0] in part.sections for part in self.sketch.parts)
        carrier = self.take([part for part in parts_of("carriers")
                             if not (has_files and OTHER_FILES[0] in part.sections)])
        inner = self.access(does, fill(carrier.setting("cells"), {"cells": cells}), depth - 1)
        return self.wrap(carrier, inner, cells)

    def guarded(self, waste: Part, text: str) -> Code:
        code = Code(statement=text)
        if "$access" in text:
            does, cells = waste.setting("hazard").split()
            depth = self.chance.choices((0, 1, 2, 3), (3, 4, 2, 1))[0]
            code = self.access(does, cells if self.sketch.has_hazard else "$notes", depth)
            code.statement = fill(text, {"access": code.statement})
        return self.wrap(self.take(parts_of("guards")), code) if text else code

    def waste_and_guarded(self) -> tuple[Part, Code]:
        draw = self.chance.random()
        self.sketch.has_hazard = draw >= HARMLESS_SHARE
        if draw >= 1 - TWISTED_SHARE:
            twist = self.take(parts_of("twists"))
            return twist, self.guarded(twist, twist.section("guarded"))
        waste = self.take(parts_of("wastes"))
        return waste, self.guarded(waste, "$access" if draw >= HARMLESS_SHARE / 4 else "")

    def buffers(self, text: str) -> dict[str, Part]:
        parts = parts_of("buffers")
        named = set(PLACEHOLDER.findall(text))
        roles = sorted({role for part in parts for role in part.setting("roles").split()} & named)
        return {role: self.take([part for part in parts if role in part.setting("roles").split()])
                for role in roles}

    def compose(self) -> Sketch:
        waste, guarded = self.waste_and_guarded()
        stream, check, layout, loop = (self.take(parts_of(f"{table}s"), waste.setting(table))
                                       for table in ("stream", "check", "layout", "loop"))
        rounds = waste.setting("rounds") or self.chance.choice(("8", "8", "8u + mode"))
        whole_round = join(layout.section("statement"), guarded.statement, waste.section("round"))
        body = join(layout.section("setup"), guarded.setup, waste.section("before"),
                    fill(loop.section("statement"), {"round": whole_round, "rounds": rounds}),
                    waste.section("end"), layout.section("teardown"))
        definitions = join(check.section("definitions"), waste.section("definitions"), guarded.definitions,
                           layout.section("definitions"))
        values = waste.settings | stream.settings | {"finish": FINISH}
        values.pop("stream", None)
        body, work = fill(body, values), fill(waste.section("work"), values)
        buffers = self.buffers(body + work)
        inner = layout_values(buffers, layout.setting("inner"), work)
        body = fill(fill(body, inner), uses_of(buffers, layout.setting("outer")))
        definitions = fill(definitions, inner)
        self.sketch.definitions = with_checks(check, join(kernels_for(definitions + body), definitions))
        self.sketch.body = with_checks(check, body)
        return self.sketch


def uses_of(buffers: dict[str, Part], prefix: str) -> dict[str, str]:
    return {role: fill(part.setting("use") or "$it", {"it": prefix + role}) for role, part in buffers.items()}


def layout_values(buffers: dict[str, Part], prefix: str, work: str) -> dict[str, str]:
    values = {section: join(*(fill(part.section(section), {"name": role, "it": prefix + role})
                              for role, part in buffers.items()))
              for section in ("declarations", "create", "destroy")}
    return values | {"work": fill(work, uses_of(buffers, prefix))}


def kernels_for(text: str) -> str:
    launched = set(re.findall(r"(\w+)<<<", text))
    return join(*(part.section("definitions") for part in parts_of("kernels") if part.name in launched))


def with_checks(check: Part, text: str) -> str:
    return re.sub(r"CHECK\((.*)\);", lambda match: fill(check.setting("form"), {"call": match[1]}), text)


def compose(seed: int) -> Sketch:
    return Composer(seed).compose()
