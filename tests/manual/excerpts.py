"""Compares the manual's diffs and sample outputs with what they were taken from."""

import re
from collections.abc import Callable

from .pages import blocks

GAP = re.compile(r"^ *…$", re.MULTILINE)
# The comments that direct a test are left out of the manual, and so is the path of a bundled recording.
TEST_MARKS = re.compile(r" /\*[a-z ]+\*/| +(# )?//(!.*| must change| likely changes)$| -i \S+\.db",
                        re.MULTILINE)


def as_lines(text: str) -> str:
    return "".join(f"\n{line}\n" for line in text.splitlines() if line.strip())


def as_words(text: str) -> str:
    return " ".join(text.split())


def missing_part(excerpt: str, whole: str, is_diff: bool) -> str | None:
    """An excerpt may skip lines at a line "…". One that is no diff may also wrap its lines."""
    plain: Callable[[str], str] = as_lines if is_diff else as_words
    rest = plain(TEST_MARKS.sub("", whole))
    for part in GAP.split(TEST_MARKS.sub("", excerpt)):
        start = rest.find(plain(part))
        if start < 0:
            return part
        rest = rest[start + len(plain(part)):]
    return None


SHOWN_PATCHES = [block for block in blocks() if block.source.startswith("the ")]


def stale_patch(program: str, tier: str, patch: str) -> str | None:
    """For a program of the model: what the manual shows of its patch, and the patch lacks."""
    for block in SHOWN_PATCHES:
        if block.source == f"the {tier} patch for {program}":
            if part := missing_part(block.text, patch, is_diff=True):
                return f"{block.page.name} shows lines that the {tier} patch lacks:\n{part}"
    return None
