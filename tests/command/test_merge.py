"""Which inputs take part in a merge."""

import gzip
import json

import harness

PERF = harness.recordings("perf")[0]


class Merge(harness.TestCase):
    def merge(self, *arguments, status=0, stdin=None):
        report = self.scratch / "report.json"
        profile = harness.to_pprof("--raw", "--report", report, *arguments, status=status, stdin=stdin)
        return profile.events(), json.loads(report.read_text())

    def test_a_copy_of_a_recording_counts_once(self):
        copy = self.write("retried.data", harness.DEMO.read_bytes())
        packed = self.write("packed.gz", gzip.compress(harness.DEMO.read_bytes()))
        events, report = self.merge(harness.DEMO, copy, packed)
        self.assertEqual(events, harness.expected_events(harness.DEMO))
        self.assertEqual(report["copies"], [{"input": str(p), "copy_of": str(harness.DEMO)} for p in (copy, packed)])
        self.assertEqual(report["samples"]["read"], sum(count for count, _ in events.values()))

    def test_a_copy_counts_once_in_a_translation(self):
        out = self.scratch / "out.data"
        said = harness.perfconv("--to", "simpleperf", "-o", out, harness.DEMO, harness.DEMO).stderr.decode()
        self.assertIn("is a copy of", said)
        self.assertEqual(harness.to_pprof("--raw", out).events(), harness.expected_events(harness.DEMO))

    def test_equal_profiles_without_times_add_up(self):
        folded = self.write("a.folded", "main;work 3\n")
        self.assertEqual(harness.perfconv("--to", "folded", folded, folded).stdout, b"main;work 6\n")

    def test_a_bad_input_fails_the_merge_by_default(self):
        harness.perfconv(harness.DEMO, self.write("bad", b"\0" * 99), "-o", self.scratch / "out", status=1)
        self.assertFalse((self.scratch / "out").exists())

    def test_keep_going_merges_the_others(self):
        bad = [self.write("zeros", b"\0" * 99), self.scratch / "missing", self.write("cut", PERF.read_bytes()[:110])]
        expected, _ = self.merge(harness.DEMO, PERF)
        events, report = self.merge(
            "--keep-going", bad[0], harness.DEMO, bad[1], "-", bad[2], status=3, stdin=PERF.read_bytes()
        )
        self.assertEqual(events, expected)
        self.assertEqual((report["status"], report["format"]), ("damaged", "simpleperf"))
        self.assertEqual([row["input"] for row in report["failed_inputs"]], [str(path) for path in bad])
        for row in report["failed_inputs"]:
            self.assertIn(row["input"], row["error"])

    def test_an_input_that_fails_late_leaves_nothing_behind(self):
        good = self.write("good.folded", "main;a 1\n")
        deep = self.write("deep.folded", "main;b 2\nmain;b;c;d;e 4\n")
        result = harness.perfconv("--keep-going", "--max-stack-depth", 3, "--to", "folded", deep, good, status=3)
        self.assertEqual(result.stdout, b"main;a 1\n")

    def test_keep_going_with_sound_inputs_changes_nothing(self):
        self.assertEqual(self.merge("--keep-going", harness.DEMO, PERF), self.merge(harness.DEMO, PERF))

    def test_keep_going_needs_one_good_input_and_yields_to_strict(self):
        bad = self.write("bad", b"\0" * 99)
        self.assertIn(b"none of the 2 inputs", harness.perfconv("--keep-going", bad, bad, status=1).stderr)
        harness.perfconv("--keep-going", "--strict", harness.DEMO, bad, status=1)
