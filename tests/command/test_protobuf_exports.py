"""report-sample and hiperf-proto."""

import json
import random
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
        # Damage that spoils a record's size may have begun in the record before, which is then left out too.
        for name, at, junk, saved in (
            ("size", 0, b"\xff" * 4, 1),
            ("zeros", 0, bytes(9), 1),
            ("message", 6, b"\xff" * 11, 2),
        ):
            with self.subTest(name):
                broken = data[: second + at] + junk + data[second + at + len(junk) :]
                self.assertEqual(read(broken, status=3).stacks("cpu-clock"), {("f()",): 100 * saved})

    def test_references_to_nothing_are_damage(self):
        for record in sample(5, (0, 2)), sample(5, (7, 0)):
            self.assertEqual([*read(trace(META, record, *NAMES), status=3).events().values()], [(1, 100)])

    def test_a_sample_of_no_event_is_left_out(self):
        self.assertEqual(
            read(trace(META, sample(5), sample(6, event=1), *NAMES), status=3).events(), {"cpu-clock": (1, 100)}
        )

    def test_events_whose_names_are_lost_stay_apart(self):
        events = read(trace(sample(5), sample(6, event=1), *NAMES), status=3).events()
        self.assertEqual(events, {"unknown": (1, 100), "unknown-1": (1, 100)})

    def test_names_that_simpleperf_left_hard_to_read(self):
        name = "_$LT$zoo..Cat$GT$::feed::h00112233445566ff"
        data = trace(META, sample(5, (0, 0)), field(3, message(0, "/lib/a.so", [name])))
        self.assertEqual(read(data).functions(), {"<zoo::Cat>::feed"})
        for option in "--raw", "--no-demangle":
            self.assertEqual(read(data, option).functions(), {name})

    def test_java_frames_in_an_apk_stay_java(self):
        data = trace(META, sample(5, (0, 0, 1), (0, 1)), field(3, message(0, "/data/app/base.apk", ["a.b.c", "f"])))
        mapping = self.write("mapping.txt", "zoo.Cat -> a.b:\n    void feed() -> c\n")
        self.assertEqual(read(data, "--proguard-mapping-file", mapping).functions(), {"zoo.Cat.feed", "f"})
        written = harness.perfconv("--to", "report-sample", "-", stdin=data).stdout
        frames = [Message(f) for kind, body in records_of(written) if kind == 1 for f in body.chunks(3)]
        self.assertEqual([(frame.number(1), frame.number(4)) for frame in frames], [(0x40, 1), (0x40, 0)])

    def test_an_appended_trace_does_not_get_the_first_ones_names(self):
        self.assertEqual(read(trace(META, sample(5), *NAMES) * 2, status=3).events(), {"cpu-clock": (1, 100)})

    def test_a_nul_in_a_name_is_damage(self):
        self.assertEqual(read(trace(field(5, message("a\0b")), sample(5)), status=3).events(), {"unknown": (1, 100)})

    def test_unknown_records_and_versions(self):
        self.assertEqual(len(read(trace(META, field(9, b""), sample(5), *NAMES)).samples), 1)
        self.assertIn(b"version is 2", harness.perfconv("-", stdin=b"SIMPLEPERF\2\0" + bytes(4), status=1).stderr)


def salvaged(data):
    """The exit status, and each sample's time, tid, period, thread name, event and frames."""
    done = harness.perfconv("--raw", "--to", "jsonl", "--each-sample", "-", stdin=data, status=None)
    assert done.returncode in (0, 1, 3), done.stderr
    rows = {}
    for row in map(json.loads, done.stdout.splitlines()):
        rows.setdefault(row["table"], []).append(row)
    frames = {row["id"]: row["function"] for row in rows.get("frames", [])}
    stacks = {row["id"]: [frames[frame] for frame in row["frames"]] for row in rows.get("stacks", [])}
    columns = ("time_ns", "tid", "period", "thread", "event")
    return done.returncode, [(*(row[c] for c in columns), *stacks[row["stack"]]) for row in rows.get("samples", [])]


class Salvage(harness.TestCase):
    """What is saved of a damaged export is in the sound one. It may only have lost names."""

    def export(self, magic, pick):
        """The period is the last field of a sample, so that a hole can change it without spoiling the message."""
        hiperf = magic == b"HIPERF_PB_"
        names = [field(5, message(["cycles", "faults"]))]
        names += [field(3, message(n, f"/lib/{n}.so", [f"f{n}_{k}" for k in range(3)])) for n in range(3)]
        names += [field(4, message(tid, 300, f"thread {tid}")) for tid in (300, 301)]
        body = []
        for time in range(1000, 1020):
            frames = [message(0x40, pick(range(3)), pick(range(3))) for _ in range(pick(range(1, 4)))]
            fields = message(time, pick((300, 301)), frames) + field(5, pick((0, 1)))
            body.append(field(1, fields + field(4, pick(range(2**20, 2**21)))))
        return export(magic, *(names + body if hiperf else names[:1] + body + names[1:]), field(2, message(20, 0)))

    def test_holes_flips_and_cuts(self):
        rng = random.Random(18)
        for magic in b"SIMPLEPERF", b"HIPERF_PB_":
            data = self.export(magic, rng.choice)
            sound = {row[0]: row for row in salvaged(data)[1]}
            saved = 0
            for kind in ("hole", "noise", "flip", "cut") * 40:
                at, size = rng.randrange(12, len(data)), rng.choice((8, 16, 64))
                patch = {"hole": bytes(size), "noise": rng.randbytes(size), "cut": b""}.get(kind)
                patch = bytes([data[at] ^ 1 << rng.randrange(8)]) if kind == "flip" else patch
                broken = data[:at] if kind == "cut" else (data[:at] + patch + data[at + len(patch) :])[: len(data)]
                status, rows = salvaged(broken)
                if status == 0 and kind in ("flip", "noise"):
                    continue  # Another value in a well-formed message: the format has no checksum that could tell.
                saved += len(rows)
                with self.subTest(magic=magic, kind=kind, at=at, size=size):
                    self.assertEqual(len(rows), len({row[0] for row in rows}))
                    for row in rows:
                        whole = sound.get(row[0], ())
                        self.assertEqual((row[:3], len(row)), (whole[:3], len(whole)))
                        for name, real in zip(row[3:], whole[3:], strict=True):
                            self.assertIn(name, (real, None, "unknown", "unknown-1"))
            self.assertGreater(saved, 1500)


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
