"""No name of a recording gets to steer the terminal, or to turn the text on it around."""
import os
import unicodedata
import unittest
from pathlib import Path

from harness import ScratchTest

C1 = "".join(map(chr, range(0x7f, 0xa0)))
DIRECTIONS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
CONTROLS = "\x1b\r" + C1 + DIRECTIONS + "\u2028\u2029"
# The bytes of these include 0x9b, and others of C1.
LETTERS = "ěĀ→🚀שלום"
NAME = f"<{CONTROLS}{LETTERS}>"

TEXT_COMMANDS = [
    ["analyze", "--all"], ["suggest"], ["suggest", "--patch"], ["profile"], ["profile", "--by-line"],
    ["profile", "--format", "csv"], ["replay"], ["diff", "cuadvise.db", "cuadvise.db"],
]

PROGRAM = """\
__global__ void step() {}
int main() {
    for (int i = 0; i < 8; i++) {
        step<<<1, 4>>>(); /*launch*/
        cudaDeviceSynchronize(); /*wait*/
    }
    cudaDeviceSynchronize(); /*last needed*/
}
"""


class ControlsTest(ScratchTest):
    def printed(self, *arguments):
        """Standard error and then standard output, which must be UTF-8 without a control."""
        result = self.cuadvise(*arguments)
        text = (result.stderr + result.stdout).decode()
        self.assertEqual([each for each in text if each in CONTROLS], [])
        self.assertLessEqual({each for each in text if unicodedata.category(each) == "Cc"}, {"\n", "\t"})
        return text

    def test_text_has_letters_and_no_controls(self):
        self.make_recording("named", NAME)
        for command in TEXT_COMMANDS:
            with self.subTest(command):
                self.assertIn(LETTERS, self.printed(*command))
        self.assertIn(f"<{'?' * len(CONTROLS)}{LETTERS}>:3: needless wait", self.printed("analyze"))

    def test_a_control_is_also_known_outside_utf_8(self):
        for odd_bytes, shown in ((b"\x9b", b"?"), (b"\xe2\x9b", b"\xe2?"), (b"\xc0\x9b", b"\xc0?"),
                                 (b"\xed\xa0\x9b", b"\xed\xa0?"), (b"caf\xe9", b"caf\xe9")):
            with self.subTest(odd_bytes):
                self.make_recording("named", b"<" + odd_bytes + b">")
                self.assertIn(b"\n<" + shown + b">:3: needless wait", self.cuadvise("analyze").stdout)

    def test_json_escapes_controls_and_keeps_their_value(self):
        self.make_recording("named", NAME)
        for form in ("json", "sarif", "html"):
            with self.subTest(form):
                self.assertIn("\\u009B", self.printed("analyze", "--format", form))
        self.assertEqual(self.cuadvise_json("analyze", "--format", "json")["run"]["command"], NAME)
        self.cuadvise("analyze", "--write-baseline", "accepted.json")
        self.cuadvise("export", "-o", "trace.json")
        for path in ("accepted.json", "trace.json"):
            self.assertIn("\\u202E", Path(path).read_text())
            self.assertNotIn("\u202e", Path(path).read_text())
        self.assertEqual(self.cuadvise_json("analyze", "--baseline", "accepted.json", "--format", "json")
                         ["findings"], [])

    def test_a_diff_names_such_a_file_with_escapes_and_applies(self):
        for name in (f"{NAME} \"é\"\\.cu", os.fsdecode(b"a\x9b.cu")):
            Path(name).write_text(PROGRAM)
            self.make_recording(name, "sync.unnecessary", "launch wait work")
            diff = self.printed("suggest", "--patch")
            self.assertIn('\n--- "a/', diff)
            for tool in (["git", "apply"], ["patch", "-p1", "--fuzz=0"]):
                with self.subTest(name=ascii(name), tool=tool):
                    Path(name).write_text(PROGRAM)
                    self.run_program(*tool, input=diff.encode())
                    self.assertIn("/*launch*/\n    }\n", Path(name).read_text())


if __name__ == "__main__":
    unittest.main()
