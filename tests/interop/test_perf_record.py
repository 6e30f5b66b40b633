"""Records the demo with the installed perf, and compares our reading of it with `perf script`'s."""

import re
from collections import Counter

import harness


class PerfRecord(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.perf = harness.require("perf")
        harness.require("g++")
        self.recording = self.scratch / "perf.data"
        trial = harness.run(self.perf, "record", "-N", "-e", "cpu-clock:u", "-o", self.recording, "true", status=None)
        if trial.returncode != 0:
            self.skipTest("perf may not record here (see /proc/sys/kernel/perf_event_paranoid)")
        harness.run(harness.CORPUS / "demo" / "build", self.scratch)

    def record(self, output, *options):
        command = [self.perf, "record", "-q", "-N", "-e", "cpu-clock:u", "-F", "2000", "-g", *options]
        return [*command, "-o", str(output), str(self.scratch / "demo"), "40"]

    def check(self, profile):
        text = harness.run(self.perf, "script", "-i", self.recording, "-G", "-F", "comm,pid,tid,period").stdout
        theirs, ours = Counter(), Counter()
        for thread, pid, tid, period in re.findall(r"^ *(.+?) +(\d+)/(\d+) +(\d+) *$", text.decode(), re.M):
            theirs.update(
                {(pid, tid, thread, "cpu-clock:u_samples"): 1, (pid, tid, thread, "cpu-clock:u"): int(period)}
            )
        for sample in profile.samples:
            thread = [sample.labels[key] for key in ("pid", "tid", "thread")]
            ours.update({(*thread, kind): value for kind, value in sample.values.items()})
        self.assertLessEqual({"demo", "physics"}, {key[2] for key in theirs})
        self.assertEqual(ours, theirs)
        self.assertIn("game::Renderer::shade(double) const", profile.functions())

    def test_file(self):
        harness.run(*self.record(self.recording))
        self.check(harness.to_pprof(self.recording))

    def test_zstd(self):
        if not re.search(rb"zstd: \[ on", harness.run(self.perf, "version", "--build-options").stdout):
            self.skipTest("this perf was built without zstd")
        harness.run(*self.record(self.recording, "-z"))
        self.check(harness.to_pprof(self.recording))

    def test_pipe_as_it_is_recorded(self):
        # $TMPDIR does not exist, so a temporary file would fail the conversion.
        pipeline = '"${@:3}" | tee "$1" | TMPDIR=/nonexistent "$2" --to pprof'
        shell = ["bash", "-o", "pipefail", "-c", pipeline, "bash", self.recording, harness.PERFCONV]
        self.check(harness.decode_pprof(harness.run(*shell, *self.record("-")).stdout))
