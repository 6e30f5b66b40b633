"""A recording's columns: supplying them with --metadata, and selecting by them with --where."""

import json
import zipfile

import harness
from harness import DEMO, perfconv, to_pprof

SLOWER = DEMO.with_name("slower.data")
LINES = [
    {"input": "up/a", "device": "Pixel 9", "app_version": 41, "cohort": "beta"},
    {"input": "up/b", "device": "Pixel 9", "app_version": "42"},
    {"input": "up/c", "device": "Mate 60", "app_version": 42, "rooted": True},
]


def as_lines(objects):
    return "".join(json.dumps(line) + "\n" for line in objects)


def rows_of(result, table=None):
    return [row for row in map(json.loads, result.stdout.splitlines()) if row.get("table") == table]


class Selection(harness.TestCase):
    def setUp(self):
        super().setUp()
        for name in "abc":
            self.write(f"up/{name}", f"main;{name} 1\n")
        self.write("meta.jsonl", as_lines(LINES))

    def here(self, *arguments, **options):
        return perfconv(*arguments, cwd=self.scratch, **options)

    def selected(self, *conditions, source="up", metadata="meta.jsonl"):
        options = [f"--where={condition}" for condition in conditions] + [f"--metadata={metadata}"] * bool(metadata)
        return "".join(line[5] for line in self.here(source, "--to", "folded", *options).stdout.decode().splitlines())

    def findings(self, *arguments):
        result = self.here(*arguments, "--report", "report")
        found = [
            f for f in json.loads((self.scratch / "report").read_text())["findings"] if f["code"] == "unused-option"
        ]
        self.assertEqual(b"unused-option" in result.stderr, bool(found))
        return [finding["text"] for finding in found]

    def test_conditions(self):
        cases = [
            (["app_version=42"], "bc"),
            (["app_version=4"], ""),
            (["app_version == 42", "device=Pixel 9"], "b"),
            (["app_version=41", "app_version=42"], "abc"),
            (["device!=Pixel 9"], "c"),
            (["cohort=beta"], "a"),
            (["meta.cohort="], "bc"),
            (["rooted=true", "format=folded", "status=ok"], "c"),
        ]
        for conditions, wanted in cases:
            with self.subTest(conditions):
                self.assertEqual(self.selected(*conditions), wanted)

    def test_every_column_of_jsonl_selects(self):
        inputs = [DEMO, SLOWER, harness.CORPUS / "hiperf/app.data", harness.CORPUS / "perf/pipe.data"]
        recordings = rows_of(perfconv("--to", "jsonl", *inputs), "recordings")
        for column in set(recordings[0]) - {"table", "meta"}:
            value = next((row[column] for row in reversed(recordings) if row[column] is not None), None)
            text = json.dumps(value) if isinstance(value, bool) else "" if value is None else value
            with self.subTest(column):
                result = perfconv("--to", "jsonl", *inputs, "--where", f"{column}={text}")
                wanted = [row for row in recordings if row[column] == value]
                self.assertEqual(rows_of(result, "recordings"), wanted)
                self.assertEqual({row["recording"] for row in rows_of(result, "samples")}, {r["id"] for r in wanted})

    def test_a_pipe_is_selected_too(self):
        selected = to_pprof("-", "--where", "samples_lost=0", stdin=DEMO.read_bytes())
        self.assertEqual(selected.events(), harness.expected_events(DEMO))

    def test_the_recordings_of_a_merged_pprof(self):
        self.here("up", "--metadata", "meta.jsonl", "-o", "merged.pb.gz")
        self.assertEqual(self.selected("device=Pixel 9", source="merged.pb.gz", metadata=None), "ab")
        result = self.here("merged.pb.gz", "--where", "app_version=41", "--to", "jsonl")
        self.assertEqual([row["app_version"] for row in rows_of(result, "recordings")], ["41"])
        self.assertIn(b"wrote 1 of 3 samples", result.stderr)
        self.here("merged.pb.gz", "--where", "app_version=42", "-o", "part.pb.gz")
        self.assertEqual(self.selected(source="part.pb.gz", metadata=None), "bc")

    def test_selecting_nothing_is_told(self):
        options = ["--metadata", "meta.jsonl", "--where", "app_version=43"]
        told = "--where app_version=43 selects no recording: the inputs have app_version=41, app_version=42"
        recordings = {"perf", "simpleperf", "hiperf"}
        for target in set(harness.formats("write")) - recordings:
            with self.subTest(target):
                self.assertEqual(self.findings("up", "--to", target, *options), [told])
        self.assertEqual(self.here("up/a", "--to", "jsonl", *options).stdout, b"")
        self.assertEqual(self.findings("info", "up", *options), [told])
        (text,) = self.findings("up", *options, "--where", "samples_read=1", "--where", "format=folded")
        self.assertTrue(text.endswith("have app_version=41, app_version=42"), text)  # The inputs were not read.
        for target in recordings:
            self.assertIn(b"selects no recording", self.here("up", "--to", target, *options, status=1).stderr)
        self.assertIn(b"--where", self.here("diff", "up", "up", *options, status=1).stderr)
        self.assertEqual(self.findings("up", "--metadata", "meta.jsonl", "--where", "app_version=42"), [])

    def test_info_describes_only_those_selected(self):
        for inputs in (["up"], ["up/a", "up/b", "up/c"]):
            result = self.here("info", *inputs, "--metadata", "meta.jsonl", "--where", "device=Mate 60")
            self.assertTrue(result.stdout.startswith(b"up/c: folded, sound\n  Device     Mate 60\n"))
            self.assertEqual(result.stdout.count(b": folded"), 1)
            self.assertNotIn(b"unused-option", result.stderr)

    def test_wrong_conditions(self):
        for condition, message in (
            ("devise=x", "no column 'devise'"),
            ("device", "COLUMN=VALUE"),
            ("app>=1", "COLUMN="),
        ):
            with self.subTest(condition):
                self.assertIn(message, self.here("up", "--where", condition, status=2).stderr.decode())

    def test_columns_in_jsonl_and_in_batch_rows(self):
        tables = rows_of(self.here("up", "--metadata", "meta.jsonl", "--to", "jsonl"), "recordings")
        batch = rows_of(self.here("batch", "up", "--metadata", "meta.jsonl", "-o", "out"))
        again = rows_of(self.here("batch", "up", "--metadata", "meta.jsonl", "-o", "out"))
        wanted = [
            ("Mate 60", "42", [{"key": "rooted", "value": "true"}]),
            ("Pixel 9", "41", [{"key": "cohort", "value": "beta"}]),
            ("Pixel 9", "42", []),
        ]
        for rows in (tables, batch, again):
            self.assertEqual(sorted((row["device"], row["app_version"], row["meta"]) for row in rows), wanted)
        self.assertEqual(set(tables[0]) - set(batch[0]), {"table", "schema_version"})

    def test_a_copy_has_its_columns_in_its_row(self):
        (row,) = rows_of(self.here("batch", DEMO, "--to", "simpleperf", "-o", "out"))
        self.assertEqual((row["arch"], row["samples_read"]), ("x86_64", row["samples"]["read"]))

    def test_batch_writes_only_those_selected(self):
        for target in ("folded", "perf"):
            options = ["--metadata", "meta.jsonl", "--where", "app_version=41", "--to", target]
            result = self.here("batch", "up", "-o", target, *options)
            self.assertEqual([row["input"] for row in rows_of(result)], ["up/a"])
            self.assertEqual({path.name[0] for path in (self.scratch / target / "up").iterdir()}, {"a"})
            self.assertIn(b"2 left out by --where", result.stderr)

    def test_supplied_columns_replace_a_recordings_own_and_survive_translation(self):
        self.write("one.jsonl", as_lines([{"input": str(DEMO), "kernel": "6.1", "arch": None, "app_version": 7}]))
        for target in ("simpleperf", "perf", "pprof"):
            with self.subTest(target):
                self.here(DEMO, "--metadata", "one.jsonl", "--to", target, "-o", target)
                (row,) = rows_of(self.here(target, "--to", "jsonl"), "recordings")
                self.assertEqual((row["kernel"], row["arch"], row["app_version"]), ("6.1", "x86_64", "7"))

    def test_equal_profiles_keep_their_own_columns(self):
        self.write("up/c", "main;a 1\n")
        result = self.here("up", "--metadata", "meta.jsonl", "--to", "jsonl")
        devices = {row["id"]: row["device"] for row in rows_of(result, "recordings")}
        found = sorted(devices[row["recording"]] for row in rows_of(result, "samples"))
        self.assertEqual(found, ["Mate 60", "Pixel 9", "Pixel 9"])

    def test_ways_to_name_an_input(self):
        for place, name in (
            ("m", "./up//b"),
            ("m", "up\\b"),
            ("m", "b"),
            ("m", str(self.scratch / "up/b")),
            ("other/m", "../up/b"),
            ("other/m", "up/b"),
        ):
            with self.subTest(name):
                self.write(place, as_lines([{"input": name, "app": "x"}]))
                self.assertEqual(self.selected("app=x", metadata=place), "b")

    def test_members_of_an_archive(self):
        with zipfile.ZipFile(self.scratch / "runs.zip", "w") as archive:
            for name in "ab":
                archive.writestr(name, f"main;{name} 1\n")
        self.write("m", as_lines([{"input": "runs.zip", "app": "x"}, {"input": "runs.zip/b", "app": "y"}]))
        self.assertEqual(self.selected("app=x", source="runs.zip", metadata="m"), "a")
        self.assertEqual(self.selected("app=y", source="runs.zip", metadata="m"), "b")

    def test_a_line_may_not_fit_two_inputs(self):
        self.write("up/more/b", "main;d 1\n")
        self.write("m", as_lines([{"input": "b", "app": "x"}]))
        self.assertIn(b"line 1 fits both up/b and up/more/b", self.here("up", "--metadata", "m", status=2).stderr)

    def test_inputs_without_a_line_are_told(self):
        self.write("m", as_lines([{"input": "p/a", "app": "x"}]))
        self.assertEqual(
            self.findings("up", "--metadata", "m"), ["--metadata m has no line for up/a or any other input"]
        )
        self.assertIn(b"has no line for up/a", self.here("info", "up/a", "--metadata", "m").stdout)
        self.assertIn(b"matched nothing in 3", self.here("batch", "up", "--metadata", "m", "-o", "out").stderr)
        self.write("m", as_lines([LINES[0] | {"status": "new"}]))
        said = self.here("up", "--metadata", "m").stderr
        self.assertIn(b"m has no line for 2 of the inputs, such as up/b", said)
        self.assertIn(b'"status" is ignored', said)

    def test_the_file_as_people_save_it(self):
        text = as_lines(LINES)
        for content in (
            text.replace("\n", "\r\n").encode("utf-8-sig"),
            text.replace("\n", "\r\n").encode("utf-16"),
            ("\n" + text.replace("\n", "\n \n  ")).encode(),
            text.rstrip().encode(),
            text.replace("app_version", "App Version").replace("input", "Input").encode(),
            (text + text).encode(),
        ):
            with self.subTest(content[:20]):
                self.write("m", content)
                self.assertEqual(self.selected("app_version=42", metadata="m"), "bc")

    def test_a_wrong_line_is_named(self):
        cases = [
            ("up/a,Pixel 9", "no whole JSON object"),
            ('{"input": "up/a",', "no whole JSON object"),
            ('{"input": "up/a"} {"input": "up/b"}', ""),
            ('{"path": "up/a"}', 'no "input"'),
            ('{"input": 1}', "one path"),
            ('{"input": "up/a", "start_ns": "today"}', "whole number"),
            ('{"input": "./up/a", "device": "Mate 60"}', "another device"),
        ]
        for line, message in cases:
            with self.subTest(line):
                self.write("m", as_lines(LINES) + line + "\n")
                said = self.here("up", "--metadata", "m", "--keep-going", status=1).stderr.decode()
                self.assertRegex(said, rf"m: offset \d+: line 4: .*{message}")
