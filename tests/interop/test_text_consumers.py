"""Our `perf script` text and report-sample traces, read by the tools that they are for."""

import re

import harness

RECORDING = harness.CORPUS / "perf" / "demo.data"


class Consumers(harness.TestCase):
    def convert(self, target):
        path = self.scratch / target
        harness.perfconv("--symfs", harness.SYMFS, "--to", target, "-o", path, RECORDING)
        return path

    def test_stackcollapse_reads_our_perf_script(self):
        lines = harness.run(harness.require("stackcollapse-perf.pl"), self.convert("perf-script")).stdout.splitlines()
        ((_, period),) = harness.expected_events(RECORDING).values()
        self.assertEqual(sum(int(line.rpartition(b" ")[2]) for line in lines), period)
        self.assertTrue(any(b";main;" in line for line in lines))

    def test_simpleperf_reads_our_trace(self):
        simpleperf = harness.require("simpleperf")
        dump = harness.run(simpleperf, "report-sample", "--dump-protobuf-report", self.convert("report-sample")).stdout
        periods = [int(period) for period in re.findall(rb"event_count: (\d+)", dump)]
        self.assertEqual({"cpu-clock": (len(periods), sum(periods))}, harness.expected_events(RECORDING))
        self.assertIn(b"symbol: main\n", dump)
