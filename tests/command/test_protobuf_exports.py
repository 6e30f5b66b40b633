"""report-sample and hiperf-proto."""

import json
import struct
from collections import Counter

import harness
from pprof_decoder import Message
from protobuf_builder import export, field, message

TRACE = harness.CORPUS / "report-sample" / "demo.trace"
META = field(5, message(["cpu-clock"], "org.example.app"))
NAMES = [
    field(2, message(3, 4)),
    field(3, message(0, "/lib/a.so", ["f()", "g"], ["_Z1fv", "g"])),
    field(3, message(1, "unknown")),
    field(4, message(11, 10, "worker")),
    field(4, message(10, 10, "app")),
]


def sample(time, *frames, event=0):
    return field(1, message(time, 11, [message(0x40, *frame) for frame in frames], 100, event))


def trace(*records):
    return export(b"SIMPLEPERF", *records)


def read(data, *options, status=0):
    return harness.to_pprof(*options, "-", stdin=data, status=status)


def records_of(data):
    """Each record's field number and message."""
    at = 12
    while size := struct.unpack_from("<I", data, at)[0]:
        ((number, (body,)),) = Message(data[at + 4 : at + 4 + size]).fields.items()
        yield number, Message(body)
        at += 4 + size


class Reading(harness.TestCase):
    def test_the_corpus_has_its_totals(self):
        for path in harness.recordings("report-sample", "hiperf-proto"):
            with self.subTest(path.name):
                self.assertEqual(harness.to_pprof("--raw", path).events(), harness.expected_events(path))

    def test_a_trace_has_the_names_of_its_recording(self):
        functions = harness.to_pprof(TRACE).functions()
        self.assertIn("main", functions)
        self.assertLessEqual(functions, harness.to_pprof(harness.CORPUS / "simpleperf" / "zstd.data").functions())

    def test_names_come_after_their_uses(self):
        data = trace(META, sample(5, (0, 0), (1, -1), (0, 1)), *NAMES)
        (only,) = read(data, "--raw").samples
        self.assertEqual(only.functions, ["f()", None, "g"])
        self.assertEqual([f.mapping and f.mapping.file for f in only.frames], ["/lib/a.so", None, "/lib/a.so"])
        self.assertEqual(
            [only.labels[key] for key in ("pid", "tid", "thread", "process")], ["10", "11", "worker", "app"]
        )
        self.assertIn("_Z1fv", read(data, "--no-demangle").functions())
        self.assertEqual(json.loads(harness.perfconv("info", "--json", "-", stdin=data).stdout)["lost_samples"], 4)

    def test_hiperf_frames_may_lack_a_file_or_a_name(self):
        profile = harness.to_pprof("--raw", harness.CORPUS / "hiperf-proto" / "made-up.proto")
        self.assertEqual(profile.stacks("hw-cpu-cycles"), {("Draw", "main"): 300, (None, None, "main"): 50})

    def test_time_off_the_cpu_is_that_of_the_recording(self):
        from_trace = harness.to_pprof(harness.CORPUS / "report-sample" / "offcpu.trace")
        self.assertEqual(from_trace.events(), harness.to_pprof(harness.CORPUS / "simpleperf" / "offcpu.data").events())

    def test_a_cut_gives_every_whole_sample(self):
        one = sample(5, (0, 0))
        data, first = trace(META, one, one, one, *NAMES), 16 + len(META)
        for size in range(10, len(data), 2):
            with self.subTest(size):
                whole = min(3, (size - first) // (4 + len(one)))
                if whole > 0:
                    self.assertEqual(read(data[:size], status=3).events(), {"cpu-clock": (whole, 100 * whole)})
                else:
                    harness.perfconv("-", stdin=data[:size], status=1)

    def test_damage_in_the_middle_is_stepped_over(self):
        one = sample(5, (0, 0))
        data, second = trace(META, one, one, one, *NAMES), 20 + len(META + one)
        for name, at, junk in ("size", 0, b"\xff" * 4), ("zeros", 0, bytes(9)), ("message", 6, b"\xff" * 11):
            with self.subTest(name):
                broken = data[: second + at] + junk + data[second + at + len(junk) :]
                self.assertEqual(read(broken, status=3).stacks("cpu-clock"), {("f()",): 200})

    def test_references_to_nothing_are_damage(self):
        for record in sample(5, (0, 2)), sample(5, (7, 0)), sample(5, event=1):
            self.assertEqual([*read(trace(META, record, *NAMES), status=3).events().values()], [(1, 100)])

    def test_an_appended_trace_does_not_get_the_first_ones_names(self):
        self.assertEqual(read(trace(META, sample(5), *NAMES) * 2, status=3).events(), {"cpu-clock": (1, 100)})

    def test_an_events_name_may_hold_a_nul(self):
        self.assertEqual(read(trace(field(5, message("a\0b")), sample(5))).events(), {"a\0b": (1, 100)})

    def test_unknown_records_and_versions(self):
        self.assertEqual(len(read(trace(META, field(9, b""), sample(5), *NAMES)).samples), 1)
        self.assertIn(b"version is 2", harness.perfconv("-", stdin=b"SIMPLEPERF\2\0" + bytes(4), status=1).stderr)


class Writing(harness.TestCase):
    def write_trace(self, *arguments, stdin=None):
        return harness.perfconv("--to", "report-sample", *arguments, stdin=stdin)

    def test_stacks_and_threads_are_kept(self):
        def folded(data, *options):
            return harness.perfconv("--to", "folded", *options, "-", stdin=data).stdout

        recording = harness.CORPUS / "perf" / "demo.data"
        written = self.write_trace("--symfs", harness.SYMFS, recording).stdout
        self.assertEqual(folded(written), folded(recording.read_bytes(), "--symfs", harness.SYMFS))

    def test_samples_come_in_time_order(self):
        written = self.write_trace("-", stdin=trace(META, sample(9), sample(3), *NAMES)).stdout
        self.assertEqual([body.number(1) for kind, body in records_of(written) if kind == 1], [3, 9])

    def test_a_trace_keeps_its_switches_and_meta_info(self):
        original = (harness.CORPUS / "report-sample" / "offcpu.trace").read_bytes()
        before, after = [*records_of(original)], [*records_of(self.write_trace("--raw", "-", stdin=original).stdout)]
        kinds_before, kinds_after = (Counter(kind for kind, _ in records) for records in (before, after))
        self.assertEqual([kinds_after[kind] for kind in (1, 6)], [kinds_before[kind] for kind in (1, 6)])
        self.assertEqual((after[0][1].chunks(1), after[0][1].number(6)), (before[0][1].chunks(1), 1))

    def test_a_lost_thread_name_is_told(self):
        text = b"old 1 5.000000: e:\n\nnew\xff 1 5.000001: e:\n"
        result = self.write_trace("-", stdin=text)
        self.assertIn(b"later name", result.stderr)
        self.assertEqual(
            [body.chunks(3) for kind, body in records_of(result.stdout) if kind == 4], [["new\ufffd".encode()]]
        )
