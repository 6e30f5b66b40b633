"""What a profiling service needs of a pprof, and the ways to give --time."""

import gzip
import json

import harness
import recording_builder as rb
from pprof_decoder import Message
from protobuf_builder import field, message

STANDARD = {"samples": "count", "cpu": "nanoseconds"}
FREQUENCY = 1 << 10


def script(seconds, header=""):
    """A sample at each time, in a function that is named after it."""
    return header + "".join(
        f"app 7/7 [000] {time}: 1000 cpu-clock:\n\t1000 at{time}+0x1 (/app)\n\n" for time in seconds
    )


def cycles(interval, by_frequency, count=4):
    attr = bytearray(rb.attr(kind=0))
    attr[16:24] = interval.to_bytes(8, "little")
    attr[41] |= FREQUENCY >> 8 if by_frequency else 0
    return rb.recording([rb.sample(rb.PAGE, time=1 + i) for i in range(count)], attrs=[bytes(attr)])


class StandardTypes(harness.TestCase):
    def convert(self, *arguments):
        data = harness.perfconv("--standard-types", "--to", "pprof", "-o", "-", *arguments).stdout
        top = Message(gzip.decompress(data))
        [period_type] = top.messages(11)
        self.assertEqual([top.chunks(6)[period_type.number(i)] for i in (1, 2)], [b"cpu", b"nanoseconds"])
        profile = harness.decode_pprof(data)
        self.assertEqual((list(profile.types.items()), profile.default_type), (list(STANDARD.items()), "cpu"))
        return profile

    def test_a_clock_is_time_and_other_events_are_reported(self):
        for name in (
            "simpleperf/demo.data",
            "simpleperf/offcpu.data",
            "simpleperf/tracepoint.data",
            "pprof/demo.pb.gz",
        ):
            with self.subTest(name):
                source, report = harness.CORPUS / name, self.scratch / "report"
                count, period = harness.expected_events(source)["cpu-clock"]
                profile = self.convert(source, "--report", report)
                self.assertEqual(profile.totals(), {"samples": count, "cpu": period})
                self.assertEqual(profile.period, period // count)
                counts = json.loads(report.read_text())["samples"]
                self.assertEqual((counts["written"], counts["dropped"]), (count, counts["read"] - count))

    def test_cycles_at_a_frequency_become_time(self):
        profile = self.convert(self.write("a", cycles(250, True)), self.write("b", cycles(250, True, 6)))
        self.assertEqual((profile.totals(), profile.period), ({"samples": 10, "cpu": 40_000_000}, 4_000_000))

    def test_what_is_no_cpu_time_is_refused(self):
        for inputs, why in (
            ([cycles(100_000, False)], "cannot become time"),
            ([cycles(250, True), cycles(1000, True)], "several rates"),
            (["main;work 5\n"], "no measure of CPU time"),
        ):
            paths = [self.write(str(i), content) for i, content in enumerate(inputs)]
            result = harness.perfconv("--standard-types", *paths, "-o", self.scratch / "out.pb.gz", status=1)
            self.assertIn(why, result.stderr.decode())
        waits = harness.CORPUS / "simpleperf" / "offcpu.data"
        harness.perfconv("--standard-types", "--event", "wall-clock", waits, "-o", self.scratch / "out.pb.gz", status=1)

    def test_a_standard_profile_stays_as_it_is(self):
        first = self.scratch / "first.pb.gz"
        harness.perfconv("--standard-types", harness.DEMO, "-o", first)
        before, after = harness.decode_pprof(first.read_bytes()), self.convert(first)
        self.assertCountEqual(after.samples, before.samples)
        self.assertEqual(after.period, before.period)

    def test_counts_with_a_period_in_cpu_time(self):
        text = [b"", b"samples", b"count", b"cpu", b"milliseconds"]
        parts = [field(1, message(1, 2)), field(2, message(1, 3)), field(4, message(1, 0, 0x10))]
        parts += [*(field(6, each) for each in text), field(11, message(3, 4)), field(12, 10)]
        self.assertEqual(self.convert(self.write("a.pb", b"".join(parts))).totals(), {"samples": 3, "cpu": 30_000_000})


class Labels(harness.TestCase):
    def test_every_sample_gets_them_and_a_later_one_replaces(self):
        first = self.scratch / "first.pb.gz"
        harness.perfconv(harness.DEMO, "--label", "env=test", "--label", "query=a=b,c", "-o", first)
        profile = harness.to_pprof(first, "--label", "env=stage", "--label", "env=prod")
        self.assertEqual(profile.events(), harness.expected_events(harness.DEMO))
        self.assertEqual({(each.labels["env"], each.labels["query"]) for each in profile.samples}, {("prod", "a=b,c")})
        data = harness.perfconv(first, "--label", "env=prod", "--to", "pprof", "-o", "-").stdout
        self.assertNotIn(b"test", Message(gzip.decompress(data)).chunks(6))

    def test_wrong_ones_are_refused(self):
        for pair in ("env", "=prod", "env=", "pid=1"):
            self.assertIn(b"--label", harness.perfconv(harness.DEMO, "--label", pair, "-o", "-", status=2).stderr)


class Times(harness.TestCase):
    def kept(self, seconds, span):
        source = self.write("script.txt", script(seconds))
        return sorted(name.removeprefix("at") for name in harness.to_pprof(source, "--time", span).functions())

    def test_units(self):
        seconds = ["500.000000", "501.499999", "501.500000", "501.799999", "501.800000"]
        for span in ("1.5,1.8", "1.5s,1800ms", "1500000us, 1800000000ns", "0.025min,.03m", "1500000µs,0.0005h"):
            self.assertEqual(self.kept(seconds, span), seconds[2:4], span)

    def test_timestamps(self):
        seconds = [f"1798687912.00000000{digit}" for digit in range(1, 6)]
        self.assertEqual(self.kept(seconds, f"{seconds[1]},{seconds[3]}"), seconds[1:3])
        self.assertEqual(self.kept(seconds, f"{seconds[3]}:,"), seconds[3:])
        self.assertEqual(self.kept(seconds, f"1798687900,{seconds[1]}"), seconds[:1])
        self.assertEqual(self.kept(seconds, f",@{seconds[2]}"), seconds[:2])
        self.assertEqual(self.kept(seconds, "5,"), [])
        self.assertEqual(self.kept(seconds, f"{seconds[1]},{seconds[3]}".replace(".", "")), seconds[1:3])

    def test_the_span_from_the_first_sample_holds_wherever_it_selects_one(self):
        seconds = ["10.000000", "15.000000", "25.000000"]
        self.assertEqual(self.kept(seconds, "14,16"), ["25.000000"])
        self.assertEqual(self.kept(seconds, "@14,16"), ["15.000000"])
        self.assertEqual(self.kept(seconds, "24,26"), ["25.000000"])
        self.assertEqual(self.kept(seconds, ",20"), seconds)
        self.assertIn(b"--time ,@END", harness.perfconv(self.scratch / "script.txt", "--time", ",20", "-o", "-").stderr)

    def test_a_recording_is_cut_alike_by_either(self):
        rows = harness.perfconv(harness.DEMO, "--to", "perf-script", "-o", "-").stdout.decode().split()
        first = min(float(word[:-1]) for word in rows if word.endswith(":") and word[0].isdigit())
        outputs = [
            harness.perfconv(harness.DEMO, "--time", span, "--to", "simpleperf", "-o", "-").stdout
            for span in ("0.0501,0.1001", f"{first + 0.0501:.6f},{first + 0.1001:.6f}")
        ]
        self.assertEqual(outputs[0], outputs[1])

    def test_the_start_is_that_of_the_first_sample_kept(self):
        header = "# reference time: 2026-12-31 03:31:52.559428 = 1798687912.559428 (TOD) = 1780.000000005 (monotonic)\n"
        source = self.write("script.txt", script(["1781.000000", "1783.000000"], header))
        start_ns = 1798687913_559427995
        self.assertEqual(harness.to_pprof(source).time_ns, start_ns)
        harness.perfconv(source, "--time", "2,", "--to", "perf", "-o", self.scratch / "cut.data")
        self.assertEqual(harness.to_pprof(self.scratch / "cut.data").time_ns, start_ns + 2 * 10**9)
        on_the_wall_clock = self.write("realtime.txt", script(["1798687912.250000"]))
        self.assertEqual(harness.to_pprof(on_the_wall_clock).time_ns, 1798687912_250000000)
        self.assertEqual(harness.to_pprof(self.write("boot.txt", script(["12.250000"]))).time_ns, 0)
