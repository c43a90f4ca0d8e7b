"""Validates the JSON of each command against docs/schema.

Those schemas allow fields that later releases add. Here they are closed first, so that a field or a value
fails until its schema describes it.
"""
import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

import jsonschema

from harness import CHECKOUT, DEMO, RECORDINGS, ScratchTest

SCHEMAS = {path.name: json.loads(path.read_text()) for path in CHECKOUT.glob("docs/schema/*.schema.json")}

# Before 4.0, jsonschema lacks draft 2020-12. Without references, these schemas mean the same in draft 7.
Validator = getattr(jsonschema, "Draft202012Validator", jsonschema.Draft7Validator)


def inlined(schema, file):
    """The schema with what its references lead to in their place."""
    result = {key: value for key, value in schema.items() if key not in ("$ref", "$defs", "$schema")}
    if "properties" in schema:
        result["properties"] = {name: inlined(field, file) for name, field in schema["properties"].items()}
    if "items" in schema:
        result["items"] = inlined(schema["items"], file)
    if "anyOf" in schema:
        result["anyOf"] = [inlined(choice, file) for choice in schema["anyOf"]]
    if "$ref" not in schema:
        return result
    other_file, name = schema["$ref"].split("#/$defs/")
    base = inlined(SCHEMAS[other_file or file]["$defs"][name], other_file or file)
    if "properties" in result:
        result["properties"].update(base["properties"])
        result["required"] = base["required"] + result["required"]
    return {**base, **result}


def parts_of(schema):
    yield schema
    items = [schema["items"]] if "items" in schema else []
    for part in [*schema.get("properties", {}).values(), *schema.get("anyOf", []), *items]:
        yield from parts_of(part)


def closed(file):
    schema = inlined(SCHEMAS[file], file)
    for part in parts_of(schema):
        if "properties" in part:
            part["additionalProperties"] = False
        if "examples" in part:
            part["enum"] = part["examples"]
    return schema


class SchemaTest(ScratchTest):
    def validate(self, command, *arguments, **options):
        report = self.cuadvise_json(command, "--format", "json", *arguments, **options)
        errors = Validator(closed(f"{command}.schema.json")).iter_errors(report)
        self.assertEqual([f"{list(error.path)}: {error.message}" for error in errors], [], arguments)
        return report

    def validate_all(self, command, *arguments, has):
        """`has` names the lists that some recording must fill, or their items would go unchecked."""
        reports = []
        for recording in RECORDINGS:
            shutil.copy(recording, "cuadvise.db")
            reports.append(self.validate(command, *arguments))
        for key in has:
            self.assertTrue(any(report[key] for report in reports), key)

    def test_schemas_are_valid_and_open_and_describe_every_field(self):
        for file, schema in SCHEMAS.items():
            Validator.check_schema(schema)
            for part in parts_of(inlined(schema, file)):
                self.assertNotIn("additionalProperties", part, file)
                for name, field in part.get("properties", {}).items():
                    self.assertTrue(field.get("description"), f"{file}: {name}")

    def test_a_field_that_is_not_described_fails_only_here(self):
        file = "analyze.schema.json"
        report = self.validate("analyze", "-i", DEMO)
        report["findings"][0]["site"]["column"] = 1
        self.assertTrue(Validator(inlined(SCHEMAS[file], file)).is_valid(report))
        self.assertFalse(Validator(closed(file)).is_valid(report))

    def test_analyze(self):
        self.validate_all("analyze", "--all", has=("findings", "hints", "operations"))

    def test_analyze_of_a_job(self):
        subprocess.run([os.environ["SCALE"], "job", "3", "400", "."], check=True)
        report = self.validate("analyze", "-i", "cuadvise.?.db")
        self.assertEqual(report["job"]["critical_rank"]["rank"], 2)
        self.assertEqual(report["findings"][0]["spread"]["ranks"], 3)
        self.assertEqual(self.validate("replay", "-i", "cuadvise.?.db")["time_ns"], report["run"]["time_ns"])

    def test_analyze_with_a_gate(self):
        report = self.validate("analyze", "-i", DEMO, "--fail-on", "any", statuses=(1,))
        self.assertTrue(report["gate"]["reasons"])

    def test_diff(self):
        states = set()
        for recording in RECORDINGS:
            states |= {finding["state"] for finding in self.validate("diff", DEMO, recording)["findings"]}
        self.assertLessEqual({"fixed", "new", "remains"}, states)

    def test_suggest(self):
        self.validate_all("suggest", has=("fixes",))
        self.assertEqual({fix["tier"] for fix in self.validate("suggest", "-i", DEMO)["fixes"]}, {"safe"})

    def test_replay(self):
        self.validate_all("replay", has=("critical_path",))
        finding = self.validate("analyze", "-i", DEMO)["findings"][0]
        report = self.validate("replay", "-i", DEMO, "--what-if", "pinned", finding["id"])
        self.assertEqual(len(report["changes"]), 2)

    def test_profile(self):
        self.validate_all("profile", has=("threads", "kernels", "copies"))
        self.validate("profile", "-i", DEMO, "--by-line")

    def test_first_call(self):
        reports = []
        for recording in RECORDINGS:
            name = "request" if recording.name.startswith("first_call") else "*"
            reports.append(self.validate("first-call", "-i", recording, name))
        self.assertTrue(any(report["recurring"] for report in reports))

    def test_overlap(self):
        self.validate_all("overlap", has=("causes", "narrow_rows"))

    def test_occupancy(self):
        self.validate_all("occupancy", has=("kernels",))

    def test_tensor_cores(self):
        self.validate_all("tensor-cores", has=("containing_ns",))

    def test_recordings_without_stacks_or_work(self):
        commands = ("analyze", "suggest", "replay", "profile", "overlap", "occupancy", "tensor-cores")
        for shape in ("timeline", "idle"):
            self.make_recording(shape)
            for command in commands:
                self.validate(command)

    def test_verify(self):
        Path("app.sh").write_text("#!/bin/sh\n: old\n")
        diff = self.folder.parent / "change.diff"
        for line, status, verdict in ((": new", 0, "passed"), ("echo more", 1, "failed")):
            diff.write_text(f"--- a/app.sh\n+++ b/app.sh\n@@ -1,2 +1,2 @@\n #!/bin/sh\n-: old\n+{line}\n")
            report = self.validate("verify", "--diff", diff, "--build", "cp app.sh app && chmod +x app",
                                   "--run", "./app", "--runs", "1", statuses=(status,))
            self.assertEqual(report["verdict"], verdict)


if __name__ == "__main__":
    unittest.main()
