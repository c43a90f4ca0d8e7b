"""Reads `cuadvise export`'s trace by the rules of Perfetto's importer, and compares it with the recording."""
import collections
import dataclasses
import decimal
import json
import os
import pty
import resource
import shutil
import signal
import unittest
from pathlib import Path

from harness import CHECKOUT, DEMO, RECORDINGS, ScratchTest, query

INHERITED_FLAG = 1 << 10


@dataclasses.dataclass
class Slice:
    record: dict
    track: str
    start_ns: int
    end_ns: int
    depth: int = 0
    cause: "Slice" = None

    def __getitem__(self, key):
        return {**self.record, **self.record["args"]}.get(key)


class TraceTest(ScratchTest):
    def read_slices(self, records):
        """In Perfetto's order: by their start, the longest first. Every track must have one name."""
        names = {}
        for record in records:
            if record["ph"] == "M" and record["name"] == "thread_name":
                self.assertNotIn(record["tid"], names)
                names[record["tid"]] = record["args"]["name"]
        slices = [Slice(record, names[record["tid"]], int(record["ts"] * 1000),
                        int((record["ts"] + record["dur"]) * 1000))
                  for record in records if record["ph"] == "X"]
        return sorted(slices, key=lambda piece: (piece.start_ns, -piece.end_ns))

    def nest(self, slices):
        open_slices = collections.defaultdict(list)
        for piece in slices:
            stack = open_slices[piece["tid"]]
            while stack and stack[-1].end_ns <= piece.start_ns:
                stack.pop()
            if stack:
                self.assertLessEqual(piece.end_ns, stack[-1].end_ns, f"{piece} overlaps {stack[-1]} in part")
            piece.depth = len(stack)
            stack.append(piece)

    def follow_flows(self, slices):
        started = {}
        for piece in slices:
            if piece["flow_out"]:
                self.assertNotIn(piece["bind_id"], started)
                started[piece["bind_id"]] = piece
            if piece["flow_in"]:
                self.assertTrue(piece["bind_id"] in started, f"{piece} comes before its call")
                piece.cause = started[piece["bind_id"]]

    def export(self, *recordings):
        output = self.cuadvise("export", *(f"--input={recording}" for recording in recordings)).stdout
        slices = self.read_slices(json.loads(output, parse_float=decimal.Decimal)["traceEvents"])
        self.nest(slices)
        self.follow_flows(slices)
        return slices

    def test_every_event_is_there_and_leads_to_its_work(self):
        for recording in RECORDINGS:
            with self.subTest(recording.name):
                slices = self.export(recording)
                events = [(piece["event"], piece.start_ns, piece.end_ns) for piece in slices
                          if piece["cat"] in ("call", "host")]
                works = [(piece.cause["event"], piece.end_ns, piece["bytes"] or piece["blocks"] or 0)
                         for piece in slices if piece.track.startswith("GPU")]
                self.assertCountEqual(events, query(recording, f"""
                    SELECT id, start_ns, start_ns + duration_ns FROM event
                    WHERE NOT flags & {INHERITED_FLAG}"""))
                self.assertCountEqual(works, query(recording, """
                    SELECT event, start_ns + duration_ns, size FROM work"""))

    def test_findings_are_marked_on_the_calls_that_they_are_about(self):
        for recording in (DEMO, CHECKOUT / "tests/recordings/copies.db"):
            slices = self.export(recording)
            findings = self.cuadvise_json("analyze", "-i", recording, "--format", "json")["findings"]
            self.assertTrue(findings)
            for finding in findings:
                mark = f"[{finding['kind']} {finding['id']}]"
                marked = [piece for piece in slices if mark in piece["name"]]
                calls = [piece for piece in marked if piece["cat"] == "call"]
                [note] = [piece for piece in marked if piece.track == "findings"]
                self.assertEqual(len(calls), finding["affected_calls"], finding["kind"])
                self.assertTrue(all(call["source"].endswith(f":{finding['site']['line']}") for call in calls))
                self.assertEqual((note.start_ns, note["advice"]), (calls[0].start_ns, finding["advice"]))

    def test_waiting_times_are_the_profiles(self):
        waiting_ns = collections.Counter()
        for piece in self.export(DEMO):
            waiting_ns[piece["name"].split()[0]] += piece["waiting_ns"] or 0
        self.assertGreater(waiting_ns["cudaDeviceSynchronize"], 0)
        for function in self.cuadvise_json("profile", "-i", DEMO, "--format", "json")["functions"]:
            self.assertEqual(waiting_ns[function["name"]], function["waiting_ns"])

    def test_slices_that_overlap_get_lanes(self):
        slices = {piece["name"]: piece for piece in self.export(self.make_recording("timeline"))}
        expected = {
            "outer": ("main thread: NVTX", 0),
            'say "café"\\\n': ("main thread: NVTX", 1),
            "across": ("main thread: NVTX, lane 2", 0),
            "JIT compilation": ("main thread: set-up", 0),
            "long node": ("GPU 0 stream 2 (non-blocking)", 0),
            "short node": ("GPU 0 stream 2 (non-blocking), lane 2", 0),
            "late node": ("GPU 0 stream 2 (non-blocking), lane 2", 0),
            "before its call": ("GPU 0 stream 3", 0),
        }
        self.assertEqual({name: (slices[name].track, slices[name].depth) for name in expected}, expected)
        self.assertIs(slices["long node"].cause, slices["late node"].cause)
        self.assertEqual(slices["before its call"].cause.track, "thread 1: calls")

    def test_recordings_with_the_same_pid_stay_apart(self):
        shutil.copy(DEMO, "other.db")
        [(pid,)] = query(DEMO, "SELECT pid FROM process")
        works = collections.Counter(piece["pid"] for piece in self.export(DEMO, "other.db") if piece.cause)
        self.assertIn(pid, works)
        self.assertEqual(list(works.values()), 2 * [query(DEMO, "SELECT count(*) FROM work")[0][0]])

    def refusal(self, *arguments, **options):
        return self.cuadvise("export", *arguments, statuses=(2,), **options).stderr.decode()

    def test_a_terminal_is_not_flooded(self):
        self.make_recording("idle")
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        self.assertIn("too long for a terminal", self.refusal(stdout=terminal))
        self.cuadvise("export", "-o", "trace.json", stdout=terminal)
        self.assertEqual(Path("trace.json").read_bytes(), self.cuadvise("export").stdout)

    def test_a_mistake_destroys_nothing(self):
        shutil.copy(DEMO, "cuadvise.db")
        earlier = '{"traceEvents":[]}'
        Path("trace.json").write_text(earlier)
        self.assertIn("is a recording", self.refusal("-o", "cuadvise.db"))
        self.assertIn("absent.db", self.refusal("-i", "absent.db", "-o", "trace.json"))
        self.assertIn("unexpected argument", self.refusal("trace.json"))
        self.assertEqual(Path("cuadvise.db").read_bytes(), DEMO.read_bytes())
        self.assertEqual(Path("trace.json").read_text(), earlier)

    def test_no_other_file_is_replaced(self):
        self.make_recording("idle")
        files = {"main.cu": b"int main() {}\n", "app": Path("/bin/sh").read_bytes(),
                 "flags.json": b'{"a": 1}', "plot.py": b'trace["traceEvents"]\n'}
        for name, contents in files.items():
            Path(name).write_bytes(contents)
            Path("link_to_" + name).symlink_to(name)
            self.assertIn(f"{name} is not a trace, so it is not replaced", self.refusal("-o", name))
            self.assertIn("is not a trace", self.refusal("-o", "link_to_" + name))
            self.assertEqual(Path(name).read_bytes(), contents)

    def test_an_earlier_trace_is_replaced(self):
        self.make_recording("idle")
        trace = self.cuadvise("export").stdout
        for earlier in (b"", trace, trace[:40], b'{\n  "traceEvents": []\n}\n'):
            Path("trace.json").write_bytes(earlier)
            self.cuadvise("export", "-o", "trace.json")
            self.assertEqual(Path("trace.json").read_bytes(), trace)
        self.assertEqual(self.cuadvise("export", "-o", "/dev/stdout").stdout, trace)

    def test_a_failed_write_is_reported_and_leaves_no_part(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000))

        self.assertIn("cannot write absent/trace.json", self.refusal("-i", DEMO, "-o", "absent/trace.json"))
        self.assertIn("File too large", self.refusal("-i", DEMO, "-o", "trace.json", preexec_fn=limit_files))
        self.assertFalse(Path("trace.json").exists())


if __name__ == "__main__":
    unittest.main()
