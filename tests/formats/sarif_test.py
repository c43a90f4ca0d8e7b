"""Checks `analyze --format sarif`, and applies its fixes as an editor would."""
import codecs
import os
import re
import shutil
import unittest
import urllib.parse
from pathlib import Path

from harness import CHECKOUT, DEMO, RECORDINGS, ScratchTest

ODD_PATH = "my cöde/a#1 100%.cu"

START = """\
#include <stdlib.h>
#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)
__global__ void step(float *out, const float *in) { out[threadIdx.x] += in[0]; }
static float *state, *table, host[4];
static void start() { CHECK(cudaMalloc(&state, 16)); CHECK(cudaMalloc(&table, 16)); }
static void finish() { CHECK(cudaMemcpy(host, state, 16, cudaMemcpyDeviceToHost)); }
"""

# The comment moves with the allocation, and the line above it ends in more such text.
REPEATED_ALLOCATION = START + """\
int main() {
    float *scratch;
    start(); // TEXT
    for (int i = 0; i < 8; i++) { // TEXT
        CHECK(cudaMalloc(&scratch, 16)); /*allocate*/ // TEXT
        step<<<1, 4>>>(scratch, table);
        CHECK(cudaFree(scratch)); /*free*/
    }
    finish();
}
"""

WAIT_WITHIN_A_LINE = START + """\
int main() {
    start();
    for (int i = 0; i < 8; i++) {
        step<<<1, 4>>>(state, /* TEXT */ table); cudaDeviceSynchronize(); host[0]++; /*wait*/
    }
    finish();
}
"""

COPY_IN_A_HELPER = START + """\
static float value;
static void query(int change) {
    if (change) value = change;
    CHECK(cudaMemcpy(table, &value, 4, cudaMemcpyHostToDevice)); /*copy*/
    step<<<1, 4>>>(table, state);
}
int main() { start(); for (int i = 0; i < 8; i++) query(0); finish(); } /*caller*/
"""


def saved_in_several_ways(program):
    unicode = program.replace("TEXT", "é → 🚀")
    return {
        "UTF-8": unicode.encode(),
        "BOM, CRLF, no last line end": codecs.BOM_UTF8 + unicode.rstrip().replace("\n", "\r\n").encode(),
        "Latin-1": program.replace("TEXT", "café °").encode("latin-1"),
    }


def path_of(run, artifact):
    base = run["originalUriBaseIds"][artifact["uriBaseId"]]["uri"]
    return Path(urllib.parse.unquote(urllib.parse.urlparse(urllib.parse.urljoin(base, artifact["uri"])).path))


class Document:
    """A file as an editor holds it: UTF-16 code units, without the byte order mark."""

    def __init__(self, run, artifact):
        self.path = path_of(run, artifact)
        described = [each["encoding"] for each in run.get("artifacts", []) if each["location"] == artifact]
        self.encoding = described[0] if described else run["defaultEncoding"]
        contents = self.path.read_bytes()
        self.mark = codecs.BOM_UTF8 if contents.startswith(codecs.BOM_UTF8) else b""
        self.text = contents[len(self.mark):].decode(self.encoding)
        self.lines = self.text.split("\n")

    def offset(self, line, column):
        units = self.lines[line - 1].rstrip("\r").encode("utf-16-le")
        assert 2 * (column - 1) <= len(units), f"line {line} has no column {column}"
        before = units[:2 * (column - 1)].decode("utf-16-le")
        return sum(len(each) + 1 for each in self.lines[:line - 1]) + len(before)

    def span(self, region):
        """Like VS Code's SARIF viewer, it never starts in a line's indentation."""
        line = self.lines[region["startLine"] - 1]
        column = max(region["startColumn"], len(line) - len(line.lstrip(" \t")) + 1)
        return self.offset(region["startLine"], column), self.offset(region["endLine"], region["endColumn"])

    def replaced(self, replacements):
        text = ""
        copied = -1
        for replacement in replacements:
            start, end = self.span(replacement["deletedRegion"])
            assert copied < start <= end, "replacements must be in order, and must not touch"
            text += self.text[max(copied, 0):start] + replacement.get("insertedContent", {}).get("text", "")
            copied = end
        return self.mark + (text + self.text[copied:]).encode(self.encoding)


def place_of(result):
    return result["locations"][0]["physicalLocation"]


class SarifTest(ScratchTest):
    def analyze(self, *arguments):
        log = self.cuadvise_json("analyze", "--format", "sarif", *arguments)
        self.assertEqual(log["version"], "2.1.0")
        [run] = log["runs"]
        for result in run["results"]:
            self.check_result(run, result)
        return run

    def check_result(self, run, result):
        """What code scanning asks for."""
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        related = result.get("relatedLocations", [])
        self.assertEqual(rule["id"], result["ruleId"])
        self.assertTrue(all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help")))
        links = re.findall(r"\]\((.*?)\)", result["message"]["text"])
        self.assertEqual(links, [str(each["id"]) for each in related])
        for location in result["locations"] + related:
            self.assertRegex(location["physicalLocation"]["artifactLocation"]["uri"],
                             r"^(file://)?([A-Za-z0-9_.~/-]|%[0-9A-F]{2})+$")
            self.assertGreater(location["physicalLocation"]["region"]["startLine"], 0)

    def check_fix(self, run, result, *arguments):
        """It has to make what the diff for its group makes, with a new header's text for its #include."""
        [fix] = result["fixes"]
        group = [each["properties"]["id"] for each in run["results"]
                 if each["properties"]["group"] == result["properties"]["group"]]
        tier = ["--likely"] if fix["properties"]["tier"] == "likely" else []
        diff = self.cuadvise("suggest", "--patch", *arguments, *tier, *group).stdout
        fixed = {}
        for change in fix["artifactChanges"]:
            document = Document(run, change["artifactLocation"])
            fixed[document.path] = document.replaced(change["replacements"])
        self.assertEqual(len(re.findall(rb"^--- (?!/dev/null)", diff, re.MULTILINE)), len(fixed))
        originals = {path: path.read_bytes() for path in fixed}
        self.run_program("patch", "-p1", "--fuzz=0", "--binary", input=diff)
        header = b""
        for created in Path().rglob("cuadvise_fixes.h"):
            header = created.read_bytes()
            created.unlink()
        for path, contents in fixed.items():
            include = rb'#include "[./]*cuadvise_fixes.h"(\r?\n)+'
            self.assertEqual(contents, re.sub(include, lambda _: header, path.read_bytes()))
            self.assertNotEqual(contents, originals[path])
            path.write_bytes(originals[path])

    def record(self, contents, kind, script):
        Path(ODD_PATH).parent.mkdir(exist_ok=True)
        Path(ODD_PATH).write_bytes(contents)
        self.make_recording(ODD_PATH, kind, script)

    def check_program(self, contents, kind, script):
        self.record(contents, kind, script)
        run = self.analyze()
        [result] = [each for each in run["results"] if each["ruleId"] == kind]
        document = Document(run, place_of(result)["artifactLocation"])
        region = place_of(result)["region"]
        self.assertEqual(place_of(result)["artifactLocation"]["uri"], "my%20c%C3%B6de/a%231%20100%25.cu")
        self.assertEqual(document.text[slice(*document.span(region))], region["snippet"]["text"])
        self.assertEqual(document.lines[region["startLine"] - 1].strip(), region["snippet"]["text"])
        self.check_fix(run, result)
        return result["fixes"][0]

    def test_fixes_keep_line_ends_and_encodings(self):
        for program, kind, script in ((REPEATED_ALLOCATION, "alloc.repeated", "allocate launch free"),
                                      (WAIT_WITHIN_A_LINE, "sync.unnecessary", "launch wait work")):
            for way, contents in saved_in_several_ways(program).items():
                with self.subTest(kind=kind, saved=way):
                    self.assertEqual(self.check_program(contents, kind, script)["properties"]["tier"], "safe")

    def test_a_byte_order_mark_is_no_column(self):
        program = ("__global__ void step() {} int main() { for (int i = 0; i < 8; i++) { step<<<1, 4>>>(); "
                   "cudaDeviceSynchronize(); } /*wait*/\ncudaDeviceSynchronize(); } /*last needed*/\n")
        self.check_program(codecs.BOM_UTF8 + program.encode(), "sync.unnecessary", "launch wait work")

    def test_a_likely_fix_states_its_assumption(self):
        fix = self.check_program(COPY_IN_A_HELPER.encode(), "copy.duplicate", "copy launch work")
        fixes = self.cuadvise_json("suggest", "--likely", "--format", "json")["fixes"]
        [assumption] = [each["assumption"] for each in fixes if each["kind"] == "copy.duplicate"]
        self.assertEqual(fix["properties"]["tier"], "likely")
        self.assertIn(f"Assumes, as in the recorded run, that {assumption}.", fix["description"]["text"])

    def test_the_demos_fixes_in_another_checkout(self):
        shutil.copytree(CHECKOUT / "examples", "examples")
        run = self.analyze("-i", "examples/recordings/demo.db")
        self.assertEqual(len(run["results"]), 3)
        for result in run["results"]:
            self.check_fix(run, result, "-i", "examples/recordings/demo.db")

    def test_results_are_the_findings(self):
        for recording in RECORDINGS:
            with self.subTest(recording.name):
                shutil.copy(recording, "cuadvise.db")
                results = self.analyze()["results"]
                findings = self.cuadvise_json("analyze", "--format", "json")["findings"]
                self.assertEqual(len(results), len(findings))
                for result, finding in zip(results, findings):
                    self.assertEqual(result["ruleId"], finding["kind"])
                    self.assertEqual(result["partialFingerprints"], {"findingId/v1": finding["id"]})
                    self.assertEqual(result["properties"]["saving_ns"], finding["saving_ns"])
                    self.assertEqual(place_of(result)["region"]["startLine"], finding["site"]["line"] or 1)
                    self.assertEqual(len(result["stacks"][0]["frames"]), len(finding["stack"]))

    def test_an_address_is_an_offset_from_its_module(self):
        shutil.copy(CHECKOUT / "tests/recordings/with_cublas.db", "cuadvise.db")
        run = self.analyze()
        findings = self.cuadvise_json("analyze", "--format", "json")["findings"]
        parents = set()
        for result, finding in zip(run["results"], findings):
            for frame, recorded in zip(result["stacks"][0]["frames"], finding["stack"]):
                address = frame["location"]["physicalLocation"].get("address")
                if address:
                    parents.add(address["parentIndex"])
                    self.assertEqual(address["offsetFromParent"], recorded["offset"])
                    self.assertEqual(run["addresses"][address["parentIndex"]],
                                     {"kind": "module", "name": recorded["module"]})
        self.assertGreater(len(parents), 1)

    def uri_of_the_demos_source(self):
        run = self.analyze("-i", self.folder / "examples/recordings/demo.db")
        artifact = place_of(run["results"][0])["artifactLocation"]
        self.assertEqual(path_of(run, artifact), self.folder / "examples/heat.cu")
        return artifact["uri"]

    def test_paths_start_at_the_repositorys_root(self):
        shutil.copytree(CHECKOUT / "examples", "examples")
        os.mkdir("build")
        os.chdir("build")
        self.assertEqual(self.uri_of_the_demos_source(), "examples/heat.cu")
        (self.folder.parent / ".git").write_text("gitdir: elsewhere")
        self.assertEqual(self.uri_of_the_demos_source(), "my%20project/examples/heat.cu")

    def test_a_script_is_found_though_nothing_can_be_edited(self):
        shutil.copytree(CHECKOUT / "tests/gpu", "tests/gpu")
        shutil.copy(CHECKOUT / "tests/recordings/with_pytorch.db", "cuadvise.db")
        Path("../.git").mkdir()
        result = self.analyze()["results"][0]
        uri = place_of(result)["artifactLocation"]["uri"]
        self.assertEqual(uri, "my%20project/tests/gpu/with_pytorch.py")
        self.assertNotIn("fixes", result)

    def test_a_changed_or_missing_source_has_lines_and_no_fixes(self):
        shutil.copy(DEMO, "cuadvise.db")
        missing = self.analyze()["results"]
        shutil.copytree(CHECKOUT / "examples", "examples")
        Path("examples/heat.cu").write_text("int main() {}\n")
        changed = self.analyze()["results"]
        self.assertEqual(len(missing + changed), 6)
        for result in missing + changed:
            self.assertEqual(place_of(result)["artifactLocation"]["uri"], "examples/heat.cu")
            self.assertEqual(list(place_of(result)["region"]), ["startLine"])
            self.assertNotIn("fixes", result)
        self.assertIn("has changed since the recording", changed[0]["properties"]["no_fix_reason"])

    def test_a_finding_without_a_line_is_at_its_program(self):
        self.make_recording("timeline")
        places = [place_of(result) for result in self.analyze()["results"] if "stacks" not in result]
        self.assertTrue(places)
        self.assertEqual({place["artifactLocation"]["uri"] for place in places}, {"app"})

    def test_an_option_that_does_nothing_here_is_warned_of(self):
        self.make_recording("idle")
        for options, warning in ((["--top", "1"], b"--top does not shorten sarif"),
                                 (["--all"], b"--all adds nothing")):
            self.assertIn(warning, self.cuadvise("analyze", "--format", "sarif", *options).stderr)
        self.assertNotIn(b"--top", self.cuadvise("analyze", "--format", "sarif", "--top", "all").stderr)

    def test_no_findings(self):
        self.make_recording("idle")
        self.assertEqual(self.analyze()["results"], [])

    def test_a_name_is_neither_a_link_nor_a_placeholder(self):
        Path("[a](b){0}.cu").write_text(COPY_IN_A_HELPER)
        self.make_recording("[a](b){0}.cu", "copy.duplicate", "copy launch work")
        [result] = [each for each in self.analyze()["results"] if each["ruleId"] == "copy.duplicate"]
        self.assertIn("[a] (b){{0}}.cu:", result["message"]["text"])


if __name__ == "__main__":
    unittest.main()
