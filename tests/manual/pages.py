"""Reads the manual's pages: their code blocks, headings and links."""

import re
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- from ([^\n]+) -->\n)? *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    page: Path
    source: str  # what a comment "from SOURCE" above it names, or nothing
    language: str
    text: str


def blocks() -> list[Block]:
    return [Block(page, *found) for page in PAGES for found in BLOCK.findall(page.read_text())]


def anchors(text: str) -> set[str]:
    """As GitHub makes them: a heading that comes again gets a number."""
    found: set[str] = set()
    for heading in re.findall(r"^#+ (.+)$", BLOCK.sub("", text), re.MULTILINE):
        stem = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        anchor, repeats = stem, 0
        while anchor in found:
            repeats += 1
            anchor = f"{stem}-{repeats}"
        found.add(anchor)
    return found


def local_links(text: str) -> list[str]:
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", text))
    return re.findall(r"\]\((?!https?:)([^)]+)\)", prose)


def resolves(page: Path, link: str) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target.read_text()))
