"""Reads the parts that programs are made of, from parts/*.txt.

    === NAME        starts a part
    KEY: VALUE      is one of its settings
    --- SECTION     starts a piece of its text, in which $NAME stands for other text

Any part may have a `weight`, the `kind` of hazard that it makes hard to see, and the `headers`, `flags` and
`company` that it needs. $id makes a name its own.
"""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "parts"
PLACEHOLDER = re.compile(r"\$([a-z]+)")


@dataclass
class Part:
    name: str
    settings: dict[str, str] = field(default_factory=dict)
    sections: dict[str, str] = field(default_factory=dict)

    def setting(self, key: str) -> str:
        return self.settings.get(key, "")

    def section(self, name: str) -> str:
        return self.sections.get(name, "")


def fill(text: str, values: Mapping[str, str]) -> str:
    """Other placeholders stay, for a later step."""
    return PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)


def join(*pieces: str) -> str:
    return "\n".join(piece for piece in pieces if piece)


def parse_part(text: str) -> Part:
    head, *sections = re.split(r"^--- ", text, flags=re.MULTILINE)
    name, *settings = head.strip().split("\n")
    return Part(name, {key: value.strip() for key, _, value in (line.partition(":") for line in settings)},
                {key: body.strip() for key, _, body in (section.partition("\n") for section in sections)})


def derive(part: Part, base: Part) -> Part:
    replaced = part.setting("replaces").split()
    inherited = {name: text for name, text in base.sections.items() if name not in replaced}
    sections = {name: join(inherited.get(name, ""), part.section(name)) for name in inherited | part.sections}
    return Part(part.name, base.settings | {"weight": "1"} | part.settings, sections)


@cache
def as_written(table: str) -> dict[str, Part]:
    texts = re.split(r"^=== ", (FOLDER / f"{table}.txt").read_text(), flags=re.MULTILINE)[1:]
    return {part.name: part for part in map(parse_part, texts)}


@cache
def parts_of(table: str) -> list[Part]:
    return [derive(part, as_written("wastes")[part.setting("like")]) if part.setting("like") else part
            for part in as_written(table).values()]


def pick(chance: random.Random, parts: list[Part]) -> Part:
    return chance.choices(parts, [float(part.setting("weight") or 1) for part in parts])[0]
