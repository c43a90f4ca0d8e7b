"""A recording that is written out as SQL and read in again, as with sqlite3's .dump, is still one."""
import contextlib
import sqlite3
import unittest
from pathlib import Path

from harness import CHECKOUT, DEMO, ScratchTest


def reload(recording, afterwards=""):
    Path("reloaded.db").unlink(missing_ok=True)
    with contextlib.closing(sqlite3.connect(f"{recording.as_uri()}?mode=ro", uri=True)) as original:
        dump = "\n".join(original.iterdump())
    with contextlib.closing(sqlite3.connect("reloaded.db")) as database:
        database.executescript(dump + afterwards)


class ReloadedTest(ScratchTest):
    def refusal(self):
        return self.cuadvise("analyze", "reloaded.db", statuses=(2,)).stderr.decode()

    def test_it_has_the_same_analysis_in_every_format(self):
        for recording in (DEMO, self.make_recording("idle"), *CHECKOUT.glob("tests/released/*/demo.db")):
            with self.subTest(recording):
                reload(recording)
                self.assertEqual(self.cuadvise_json("analyze", "reloaded.db", "--format", "json"),
                                 self.cuadvise_json("analyze", recording, "--format", "json"))

    def test_a_change_is_still_noticed(self):
        reload(DEMO, "UPDATE event SET duration_ns = duration_ns + 1 WHERE id = 9;")
        self.assertIn("do not match their checksum", self.refusal())

    def test_a_lost_table_does_not_make_it_an_older_format(self):
        reload(self.make_recording("idle"), "DROP TABLE rank;")
        self.assertIn("is damaged", self.refusal())

    def test_a_newer_format_is_named_as_such(self):
        reload(self.make_recording("idle"), "INSERT INTO row_count VALUES ('later', 0, 0);")
        self.assertIn("upgrade cuadvise", self.refusal())

    def test_another_programs_tables_are_not_taken_for_one(self):
        with contextlib.closing(sqlite3.connect("reloaded.db")) as database:
            database.executescript("CREATE TABLE run (id); CREATE TABLE row_count (name);")
        self.assertIn("another program's database", self.refusal())


if __name__ == "__main__":
    unittest.main()
