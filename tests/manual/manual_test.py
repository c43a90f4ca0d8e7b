"""The manual's links resolve, and its examples are what cuadvise writes today."""

import functools
import os
import re
import shlex
import subprocess
import unittest

from . import kinds, pages
from .excerpts import SHOWN_PATCHES, missing_part, stale_patch
from .pages import CHECKOUT, PAGES

CHECKED_SOURCES = r"^(tests/edits/|tests/thrust_test.sh$|cuadvise |the )"


def blocks_from(start):
    found = [block for block in pages.blocks() if block.source.startswith(start)]
    assert found, f"no block is from {start}"
    return found


def edit_case(source):
    """edits_test sees that cuadvise writes the case's diff."""
    path, name = source.split(": ", 1)
    cases = re.split(r"^=== ", (CHECKOUT / path).read_text(), flags=re.MULTILINE)
    return next((case for case in cases if case.startswith(f"{name}: ")), "")


@functools.cache
def output_of(command):
    return subprocess.run([os.environ["CUADVISE"], *shlex.split(command)[1:]], cwd=CHECKOUT, check=True,
                          capture_output=True, text=True).stdout


class ManualTest(unittest.TestCase):
    maxDiff = None

    def assert_shows(self, block, whole):
        with self.subTest(page=block.page.name, source=block.source):
            self.assertIsNone(missing_part(block.text, whole, block.language == "diff"), whole)

    def test_links_and_anchors_resolve(self):
        dead = [f"{page.relative_to(CHECKOUT)}: {link}" for page in PAGES
                for link in pages.local_links(page.read_text()) if not pages.resolves(page, link)]
        self.assertEqual(dead, [])

    def test_every_page_is_linked_to(self):
        linked = {(page.parent / link.partition("#")[0]).resolve() for page in PAGES
                  for link in pages.local_links(page.read_text())}
        self.assertEqual([page.name for page in PAGES[1:] if page not in linked], [])

    def test_kinds_are_current(self):
        self.assertEqual(kinds.PAGE.read_text(), kinds.current_page(), kinds.__doc__)

    def test_every_diff_has_a_source_that_is_checked(self):
        for block in pages.blocks():
            if block.source or block.language == "diff":
                self.assertRegex(block.source, CHECKED_SOURCES, block.text)

    def test_diffs_of_edit_cases(self):
        for block in blocks_from("tests/edits/"):
            self.assert_shows(block, edit_case(block.source))

    def test_outputs_of_commands(self):
        for block in blocks_from("cuadvise "):
            self.assert_shows(block, output_of(block.source))

    def test_patches_name_programs_of_the_model(self):
        """The model's tests compare these patches, as they make them anyway."""
        for block in blocks_from("the "):
            _, _, program = block.source.partition(" patch for ")
            self.assertRegex(block.source, r"^the (safe|likely) patch for ")
            text = (CHECKOUT / f"tests/model/programs/{program}.cu").read_text()
            needs_safe_patch = program.startswith("idioms/") or "// must change" in text
            self.assertFalse(needs_safe_patch and "likely" in block.source, "it gets no likely patch there")


class ChecksTest(unittest.TestCase):
    def test_a_dead_link_is_noticed(self):
        self.assertEqual(pages.local_links("[a](a.md#b) `c[0](d)` [e](https://e)\n```\n[f](g)\n```"),
                         ["a.md#b"])
        self.assertEqual(pages.anchors("# What `--likely` does\n## A.b\n## A.b\n```\n# no\n```"),
                         {"what---likely-does", "ab", "ab-1"})
        self.assertTrue(pages.resolves(PAGES[0], "docs/findings.md#kinds"))
        self.assertFalse(pages.resolves(PAGES[0], "docs/findings.md#no-such-heading"))
        self.assertFalse(pages.resolves(PAGES[0], "docs/no-such-page.md"))

    def test_a_stale_excerpt_is_noticed(self):
        diff = " a();\n-b(); /*wait*/\n c();\n+b();\n"
        self.assertIsNone(missing_part(" a();\n-b();\n …\n+b();\n", diff, is_diff=True))
        for stale in (" a();\n b();\n", "-b();\n+b();\n", "+b();\n …\n-b();\n"):
            self.assertIsNotNone(missing_part(stale, diff, is_diff=True), stale)
        _, tier, _, _, program = SHOWN_PATCHES[0].source.split()
        self.assertIsNotNone(stale_patch(program, tier, diff))
