"""--to jsonl: the tables say what the pprof says, under ids that depend on content alone."""

import json
import re
from collections import Counter, defaultdict

import harness
from harness import DEMO, SYMFS, perfconv


def tables(*arguments, **options):
    rows = defaultdict(list)
    for line in perfconv("--to", "jsonl", *arguments, **options).stdout.splitlines():
        row = json.loads(line)
        rows[row.pop("table")].append(row)
    return rows


def events(samples):
    sums = defaultdict(lambda: (0, 0))
    for row in samples:
        sums[row["event"]] = (sums[row["event"]][0] + row["count"], sums[row["event"]][1] + row["period"])
    return dict(sums)


class Tables(harness.TestCase):
    def by_id(self, rows):
        indexed = {row["id"]: row for row in rows}
        self.assertEqual(len(indexed), len(rows))
        return indexed

    def test_totals_are_the_recorders_and_every_reference_leads_somewhere(self):
        for recording in harness.recordings("perf", "simpleperf"):
            with self.subTest(recording):
                rows = tables("--raw", "--symfs", SYMFS, recording)
                self.assertEqual(events(rows["samples"]), harness.expected_events(recording))
                for table, references in (
                    ("recordings", {row["recording"] for row in rows["samples"]}),
                    ("stacks", {row["stack"] for row in rows["samples"]}),
                    ("frames", {frame for row in rows["stacks"] for frame in row["frames"]}),
                    ("modules", {row["module"] for row in rows["frames"]} - {None}),
                ):
                    self.assertEqual(references, set(self.by_id(rows[table])))

    def test_stacks_are_those_of_the_pprof(self):
        rows = tables("--symfs", SYMFS, DEMO)
        frames, stacks = self.by_id(rows["frames"]), self.by_id(rows["stacks"])
        ours, theirs = Counter(), Counter()
        for row in rows["samples"]:
            stack = [frames[frame] for frame in stacks[row["stack"]]["frames"]]
            named = tuple((f["function"], f["line"], f["inline_depth"] > 0) for f in stack if f["file"])
            ours[row["tid"], row["thread"], named] += row["period"]
        for sample in harness.to_pprof("--symfs", SYMFS, DEMO).samples:
            named = tuple((f.function, f.line, f.inlined) for f in sample.frames if f.file)
            theirs[int(sample.labels["tid"]), sample.labels["thread"], named] += sample.values["cpu-clock"]
        self.assertEqual(ours, theirs)

    def test_shards_join_though_load_addresses_differ(self):
        first, second = tables(DEMO), tables(DEMO.with_name("slower.data"))
        self.assertNotEqual(first["recordings"][0]["id"], second["recordings"][0]["id"])
        for table in ("modules", "frames", "stacks"):
            ours, theirs = self.by_id(first[table]), self.by_id(second[table])
            shared = ours.keys() & theirs.keys()
            self.assertGreater(len(shared), 1)
            self.assertEqual({key: ours[key] for key in shared}, {key: theirs[key] for key in shared})

    def test_a_merge_keeps_the_recordings_apart(self):
        sources = [DEMO, DEMO.with_name("slower.data")]
        merged = tables(*sources)
        for source in sources:
            [recording] = tables(source)["recordings"]
            self.assertIn(recording, merged["recordings"])
            own = [row for row in merged["samples"] if row["recording"] == recording["id"]]
            self.assertEqual(events(own), harness.expected_events(source))

    def test_the_name_and_the_way_of_an_input_do_not_show(self):
        self.assertEqual(tables(stdin=DEMO.read_bytes()), tables(DEMO))

    def test_ids_stay_what_schema_version_1_made_them(self):
        rows = tables(stdin=b"main;work 3\n")
        self.assertEqual(rows["recordings"][0]["schema_version"], 1)
        self.assertEqual(
            rows["stacks"],
            [{"id": "71c55d2488f38f97f2ef7d179da98347", "frames": ["ef032981ead9c836", "a4cb2b340bf7ec97"]}],
        )
        self.assertEqual([(row["count"], row["period"], row["pid"]) for row in rows["samples"]], [(None, 3, None)])

    def test_single_samples(self):
        samples = tables("--each-sample", DEMO)["samples"]
        self.assertEqual(events(samples), harness.expected_events(DEMO))
        self.assertEqual({row["count"] for row in samples}, {1})
        times = [row["time_ns"] for row in samples]
        self.assertEqual(times, sorted(times))

    def test_damage_shows_in_the_recordings_row(self):
        [row] = tables(stdin=DEMO.read_bytes()[: DEMO.stat().st_size // 2], status=3)["recordings"]
        self.assertEqual(row["status"], "damaged")

    def test_labels_are_kept_and_every_column_is_documented(self):
        strings = b"".join(b"\x32%c%s" % (len(text), text) for text in (b"", b"space", b"bytes", b"size"))
        labelled = b"\x0a\x04\x08\x01\x10\x02" + b"\x12\x0a\x10\x07\x1a\x06\x08\x03\x18\x10\x20\x02" + strings
        [sample] = tables("--from", "pprof", stdin=labelled)["samples"]
        self.assertEqual(sample["labels"], [{"key": "size", "value": None, "number": 16, "unit": "bytes"}])

        rows = tables("--each-sample", DEMO.with_name("tracepoint.data"))
        columns = {column for table in rows.values() for row in table for column in row} | set(sample)
        documented = set(re.findall(r"`(\w+)`", (harness.ROOT / "docs/ingestion.md").read_text()))
        self.assertEqual(columns - documented, set())
