"""Writes the kinds in docs/findings.md from the text of `cuadvise explain`.

Usage, in tests/: python3 -B -m manual.kinds
"""

import re
import textwrap

from .pages import CHECKOUT

SOURCE = CHECKOUT / "analyzer/findings/detectors/manual.txt"
PAGE = CHECKOUT / "docs/findings.md"
START = "<!-- Generated from manual.txt: see maintainers/manual.md -->\n"
END = "<!-- End of the generated part -->\n"
CODE_WORD = re.compile(r"(?<![\w`.-])((?:cuda|cublas|curand)[A-Z]\w*(?:\([^)]*\))?|CUBLAS_\w+|\.item\(\)"
                       r"|--default-stream per-thread)")


def section(kind: str, text: str) -> str:
    prose, before, after = re.split(r"^(?:Before|After):\n", text, flags=re.MULTILINE)
    before, after = (textwrap.dedent(code).strip() for code in (before, after))
    prose = CODE_WORD.sub(r"`\1`", prose.strip())
    return f"### {kind}\n\n{prose}\n\n```cuda\n// Before\n{before}\n\n// After\n{after}\n```\n\n"


def current_page() -> str:
    parts = re.split(r"^=== (.+)\n", SOURCE.read_text(), flags=re.MULTILINE)
    sections = "".join(map(section, parts[1::2], parts[2::2]))
    head, _, rest = PAGE.read_text().partition(START)
    return f"{head}{START}\n{sections}{END}{rest.partition(END)[2]}"


if __name__ == "__main__":
    PAGE.write_text(current_page())
