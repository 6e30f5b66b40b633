"""The JSON fields of 1.0.0 keep their names and types. Fields may be added. See README.md.

A shape is a type, an object of shapes, or a list of one shape, which every element of a list that is not empty has.
"""

import json
import re
from typing import NamedTuple

import harness
import recording_builder as build
from protobuf_builder import field, message


class OrNull(NamedTuple):
    shape: object


HEX_ID, ADDRESS = re.compile("[0-9a-f]+"), re.compile("0x[0-9a-f]+")
NUMBER = int | float
TEXT = OrNull(str)
NOTES = [{"count": int, "what": str}]

FAILURE = {
    "status": re.compile("ok|damaged|failed"),
    "error": TEXT,
    "format": TEXT,
    "samples": {"read": int, "written": int, "dropped": int, "lost": int},
}
REPORT_LISTS = {
    "damage": [{"input": str, "offset": int, "count": int, "what": str}],
    "dropped": NOTES,
    "filtered": NOTES,
    "degraded": NOTES,
    "omitted": NOTES,
    "unwinding": NOTES,
    "warnings": [str],
    "hints": [str],
    "modules_without_names": [{"path": str, "build_id": TEXT, "reason": str, "addresses": int, "advice": str}],
}
REPORT = FAILURE | {"target": str} | dict.fromkeys(REPORT_LISTS, list)
BATCH_ROW = {"input": str, "output": TEXT, "skipped": bool}

METADATA = {
    "recorder": TEXT,
    "recorder_version": TEXT,
    "command": TEXT,
    "clock": TEXT,
    "device": TEXT,
    "hostname": TEXT,
    "arch": TEXT,
    "cpu": TEXT,
    "kernel": TEXT,
    "os_version": TEXT,
    "os_build": TEXT,
    "os_build_type": TEXT,
    "sdk_version": TEXT,
    "app": TEXT,
    "app_version": TEXT,
    "app_type": TEXT,
}
INFO = METADATA | {
    "input": str,
    "format": str,
    "status": str,
    "started": str,
    "duration_ns": int,
    "system_wide": bool,
    "meta_info": dict,
    "events": [{"name": str, "samples": int, "period": int}],
    "process_count": int,
    "busiest_processes": [{"pid": int, "name": str, "samples": int}],
    "thread_count": int,
    "busiest_threads": [{"pid": int, "tid": int, "name": str, "samples": int}],
    "context_switches": int,
    "lost_samples": int,
    "cut_stacks": int,
    "frames": int,
    "named_frames": int,
}

DUMP_ITEM = {"item": re.compile("attr|feature|record"), "offset": int, "type": int, "name": str, "size": int}
DUMP_ITEMS_BY_NAME = {
    "cpu-clock": {"event_type": int, "config": ADDRESS, "period_or_freq": int, "sample_type": ADDRESS},
    "ARCH": {"value": str},
    "CMDLINE": {"arguments": [str]},
    "SAMPLE": {"ip": ADDRESS, "pid": int, "tid": int, "time": int, "period": int, "callchain": [ADDRESS]},
}

DIFF_SIDE = {"event": str, "unit": str, "total": int}
DIFF_FUNCTION = {
    "name": str,
    "base": NUMBER,
    "new": NUMBER,
    "change": NUMBER,
    "change_is_noise": bool,
    "base_share": NUMBER,
    "new_share": NUMBER,
    "points": NUMBER,
    "points_are_noise": bool,
}
DIFF = {
    "worst_regression": NUMBER,
    "events": [{"base": DIFF_SIDE, "new": DIFF_SIDE, "normalized": bool, "functions": [DIFF_FUNCTION]}],
}

SCHEMA_1 = {
    "recordings": METADATA
    | {
        "id": HEX_ID,
        "schema_version": 1,
        "format": str,
        "status": re.compile("ok|damaged"),
        "samples_read": int,
        "samples_lost": int,
        "start_ns": int,
        "duration_ns": int,
        "meta": [{"key": str, "value": str}],
    },
    "modules": {"id": HEX_ID, "build_id": OrNull(HEX_ID), "path": str},
    "frames": {
        "id": HEX_ID,
        "module": OrNull(HEX_ID),
        "offset": ADDRESS,
        "function": TEXT,
        "file": TEXT,
        "line": int,
        "inline_depth": int,
        "category": re.compile("native|kernel|java|jit|script|other"),
    },
    "stacks": {"id": HEX_ID, "frames": [HEX_ID]},
    "samples": {
        "recording": HEX_ID,
        "stack": HEX_ID,
        "event": str,
        "unit": str,
        "count": int,
        "period": int,
        "pid": int,
        "tid": int,
        "process": str,
        "thread": str,
    },
}
EACH_SAMPLE = {"time_ns": int, "cpu": int}

SYMFS = ["--symfs", harness.SYMFS]
TRACEPOINT = harness.CORPUS / "simpleperf/tracepoint.data"


def json_lines(*arguments, **options):
    return [json.loads(line) for line in harness.perfconv(*arguments, **options).stdout.splitlines()]


class Fields(harness.TestCase):
    def assert_shape(self, value, shape, where="the object"):
        if isinstance(shape, OrNull):
            if value is not None:
                self.assert_shape(value, shape.shape, where)
        elif isinstance(shape, dict):
            for key, inner in shape.items():
                self.assertIn(key, value, where)
                self.assert_shape(value[key], inner, f"{key} of {where}")
        elif isinstance(shape, list):
            self.assertTrue(isinstance(value, list) and value, f"{where} is {value!r}")
            for element in value:
                self.assert_shape(element, shape[0], f"an element of {where}")
        elif isinstance(shape, re.Pattern):
            self.assertTrue(shape.fullmatch(value), f"{where} is {value!r}")
        elif isinstance(shape, int):
            self.assertEqual(value, shape, where)
        else:
            self.assertIsInstance(value, shape, where)

    def report(self, *arguments, status=0, stdin=None):
        (self.scratch / "out").unlink(missing_ok=True)  # A view may not replace a recording.
        [report] = json_lines(*arguments, "-o", self.scratch / "out", "--report", "-", status=status, stdin=stdin)
        return report

    def test_the_report(self):
        cut = (harness.CORPUS / "perf/demo.data").read_bytes()[:9000]
        dumps = harness.CORPUS / "perf/stack-dumps.data"
        renamed = build.recording(
            [
                build.side_record(build.COMM, b"\1\0\0\0\1\0\0\0name%d\0\0\0" % t, time=t) + build.sample(time=t)
                for t in (1, 2)
            ]
        )
        slower = harness.CORPUS / "simpleperf/slower.data"
        difference = harness.perfconv("diff", "--to", "pprof", "-o", "-", *SYMFS, harness.DEMO, slower).stdout
        reports = {
            "damage": self.report("-", *SYMFS, stdin=cut, status=3),
            "dropped": self.report("-", "--to", "speedscope", stdin=difference),
            "filtered": self.report(harness.DEMO, *SYMFS, "--comm", "physics"),
            "degraded": self.report("-", *SYMFS, "--to", "report-sample", stdin=renamed),
            "omitted": self.report(TRACEPOINT, *SYMFS, "--to", "hiperf"),
            "unwinding": self.report(dumps, *SYMFS),
            "warnings": self.report(harness.DEMO, *SYMFS, "--comm", "nobody"),
            "hints": self.report(harness.DEMO, *SYMFS, "--to", "perf"),
            "modules_without_names": self.report(dumps, *SYMFS),
        }
        for name, shape in REPORT_LISTS.items():
            with self.subTest(name):
                self.assert_shape(reports[name], REPORT | {name: shape})

    def test_the_report_of_a_failure_and_of_wrong_usage(self):
        for report in (self.report(self.scratch / "missing", status=1), self.report("--to", "nothing", status=2)):
            self.assert_shape(report, FAILURE | {"status": re.compile("failed"), "error": str})

    def test_info_has_a_line_for_each_input(self):
        first, second = json_lines("info", "--json", *SYMFS, harness.DEMO, TRACEPOINT)
        for info in (first, second):
            self.assert_shape(info, INFO | dict.fromkeys(REPORT_LISTS, list))

    def test_dump(self):
        items = json_lines("dump", "--json", harness.CORPUS / "perf/zstd.data")
        self.assert_shape(items, [DUMP_ITEM])
        for name, shape in DUMP_ITEMS_BY_NAME.items():
            self.assert_shape([item for item in items if item["name"] == name], [shape], name)

    def test_diff(self):
        base, new = self.write("base", "parse 100\nrest 100\n"), self.write("new", "parse 300\nrest 100\n")
        [diff] = json_lines("diff", "--json", base, new)
        self.assert_shape(diff, DIFF)
        expected = {"base": 100, "new": 300, "change": 200, "base_share": 50, "new_share": 75, "points": 25}
        self.assert_shape(diff["events"][0]["functions"][0], expected)

    def test_the_rows_of_batch(self):
        self.write("in/sound", "main 1\n")
        self.write("in/broken", b"PERFILE2")
        rows = {row["input"]: row for row in json_lines("batch", "-o", "out", "in", cwd=self.scratch, status=3)}
        self.assert_shape(rows["in/sound"], REPORT | BATCH_ROW | {"output": re.compile("out/in/sound.pb.gz")})
        self.assert_shape(rows["in/broken"], FAILURE | BATCH_ROW | {"output": type(None), "error": str})

    def test_the_tables_of_schema_1(self):
        rows = json_lines("--to", "jsonl", *SYMFS, TRACEPOINT)
        self.assertEqual({next(iter(row)) for row in rows}, {"table"})
        for table, shape in SCHEMA_1.items():
            self.assert_shape([row for row in rows if row["table"] == table], [shape], table)

    def test_the_columns_of_single_samples(self):
        rows = json_lines("--to", "jsonl", "--each-sample", *SYMFS, TRACEPOINT)
        samples = [row for row in rows if row["table"] == "samples"]
        self.assert_shape(samples, [SCHEMA_1["samples"] | EACH_SAMPLE])
        self.assertEqual(sum("fields" in row for row in samples), 10)

    def test_the_labels_of_a_pprof(self):
        strings = ["", "cpu", "count", "zone", "north", "size", "bytes"]
        sample = message(None, 1, [message(3, 4), message(5, None, 7, 6)])
        profile = field(1, message(1, 2)) + field(2, sample) + b"".join(field(6, text) for text in strings)
        row = json_lines("--from", "pprof", "--to", "jsonl", "-", stdin=profile)[-1]
        expected = [
            {"key": "size", "value": None, "number": 7, "unit": "bytes"},
            {"key": "zone", "value": "north", "number": None, "unit": None},
        ]
        self.assertEqual(sorted(row["labels"], key=lambda label: label["key"]), expected)
