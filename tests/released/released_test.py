"""What a release wrote opens in every later one, and means the same there.

The files in format-N are never made again. Beside each recording lies what its own release made of it:
NAME.findings is from `cuadvise analyze`, and NAME.waits from examples/api/longest_wait.c.
"""
import json
import os
import subprocess
import unittest
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
RECORDINGS = sorted(FOLDER.glob("format-*/*.db"))


def output_of(program, *arguments):
    return subprocess.check_output([os.environ[program], *arguments], text=True)


def findings_of(*arguments):
    report = json.loads(output_of("CUADVISE", "analyze", "--format", "json", *arguments))
    return sorted(f"{each['id']} {each['kind']} {each['site']['file']}:{each['site']['line']} "
                  f"{each['affected_calls']} of {each['calls']}" for each in report["findings"])


class ReleasedTest(unittest.TestCase):
    def test_each_recording_has_the_format_of_its_folder(self):
        self.assertGreaterEqual(len(RECORDINGS), 3)
        for recording in RECORDINGS:
            user_version = int.from_bytes(recording.read_bytes()[60:64], "big")
            self.assertEqual(recording.parent.name, f"format-{user_version}")

    def test_the_command_has_the_same_findings(self):
        for recording in RECORDINGS:
            with self.subTest(recording):
                expected = recording.with_suffix(".findings").read_text().splitlines()
                self.assertEqual(findings_of(recording), expected)

    def test_the_library_has_the_same_calls(self):
        for recording in RECORDINGS:
            with self.subTest(recording):
                expected = recording.with_suffix(".waits").read_text()
                self.assertEqual(output_of("LONGEST_WAIT", recording), expected)

    def test_the_first_baseline_accepts_the_findings_that_it_was_written_for(self):
        demo = FOLDER / "format-1/demo.db"
        baseline = FOLDER.parent / "baselines/version-1.json"
        accepted = {each["id"] for each in json.loads(baseline.read_text())["findings"]}
        left_out = set(findings_of(demo)) - set(findings_of(demo, "--baseline", baseline))
        self.assertEqual({finding.split()[0] for finding in left_out}, accepted)


if __name__ == "__main__":
    unittest.main()
