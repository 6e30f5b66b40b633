"""pprof as input."""

import gzip

import harness
from protobuf_builder import field, message, varint

STRINGS = ["", "cpu", "nanoseconds", "cpu_samples", "count", "main", "inner", "a.c", "/bin/a", "idle", "note"]
STRINGS += ["pid", "tid", "thread", "threadpool", "7", "UI", "size", "bytes"]
S = STRINGS.index
MAIN, INLINING, NAMELESS = 1 << 63, 7, 9  # Ids are arbitrary.

TABLES = (
    field(3, message(4, 0x1000, 0x9000, 0x200, S("/bin/a")))
    + field(4, message(MAIN, 4, 0x1010, message(1, 3)))
    + field(4, message(INLINING, 4, 0x1020, [message(2, 8), message(1, 5)]))
    + field(4, message(NAMELESS, None, 0x77))
    + field(5, message(1, S("main"), None, S("a.c")), message(2, S("inner")))
    + field(6, *STRINGS)
)


def types(*names):
    return field(1, *(message(S(name), S("nanoseconds" if name == "cpu" else "count")) for name in names))


def sample(locations, values, labels=()):
    return field(2, message(locations, values, list(labels)))


def read(data, *options, status=0):
    return harness.to_pprof(*options, "-", stdin=data, status=status)


def refusal(data, *options):
    return harness.perfconv(*options, "-", stdin=data, status=1).stderr.decode()


class LargeLabels(harness.TestCase):
    def test_one_sample_with_many_labels_does_not_spoil_the_compression_of_the_others(self):
        ids = range(1, 151)
        profile = field(1, message(1, 2)) + field(6, "", "samples", "count", "key")
        profile += field(4, *(message(i, None, i) for i in ids)) + field(
            2, *(message([a, b], 1) for a in ids for b in ids)
        )
        labelled = field(2, message(1, 1, [message(3, None, i + 1) for i in range(30_000)]))
        plain, mixed = (
            harness.perfconv("-", "--from", "pprof", stdin=profile + more).stdout for more in (b"", labelled)
        )
        self.assertLess(len(mixed), len(plain) + len(labelled) / 2)


class PprofInput(harness.TestCase):
    def test_a_file_that_pprof_wrote(self):
        profile = harness.to_pprof(harness.CORPUS / "pprof" / "demo.pb.gz")
        self.assertEqual(profile.events(), harness.expected_events(harness.CORPUS / "pprof" / "demo.pb.gz"))
        self.assertIn("main", profile.functions())

    def test_our_own_comes_out_the_same(self):
        for recording in harness.recordings("simpleperf", "perf", "perf-script", "report-sample"):
            with self.subTest(recording.name):
                first = harness.perfconv("--symfs", harness.SYMFS, "--to", "pprof", recording).stdout
                again = harness.perfconv("--symfs", self.scratch, "--to", "pprof", "-", stdin=first).stdout
                self.assertEqual(harness.decode_pprof(again), harness.decode_pprof(first))

    def test_types_keep_their_order_even_if_empty(self):
        data = types("idle", "cpu_samples", "cpu", "size") + sample([MAIN], [0, 2, 50, -3]) + TABLES
        profile = read(data + field(14, S("cpu")))
        self.assertEqual([*profile.totals().items()], [("idle", 0), ("cpu_samples", 2), ("cpu", 50), ("size", -3)])
        self.assertEqual(profile.default_type, "cpu")

    def test_lines_and_mappings(self):
        packed = varint(NAMELESS) + varint(INLINING)
        frames = read(TABLES + field(99, "new") + sample([packed, MAIN], [1]) + types("cpu")).samples[0].frames
        self.assertEqual(
            [(f.function, f.line, f.address, f.inlined) for f in frames],
            [
                (None, 0, 0x77, False),
                ("inner", 8, 0x1020, True),
                ("main", 5, 0x1020, False),
                ("main", 3, 0x1010, False),
            ],
        )
        self.assertEqual((frames[3].file, frames[3].mapping.file, frames[3].mapping.offset), ("a.c", "/bin/a", 0x200))

    def test_labels(self):
        labels = [message(S("pid"), S("7")), message(S("tid"), None, 8), message(S("thread"), S("UI"))]
        labels += [message(S("threadpool"), S("idle")), message(S("size"), None, -5, S("bytes"))]
        data = types("cpu") + sample([MAIN], [1], labels) + sample([MAIN], [1], [message(S("pid"), S("idle"))]) + TABLES
        self.assertEqual(
            [s.labels for s in read(data).samples],
            [{"pid": "7", "tid": 8, "thread": "UI", "threadpool": "idle", "size": -5}, {"pid": "idle"}],
        )
        self.assertEqual(len(read(data, "--include-tid", "8").samples), 1)

    def test_the_profiles_own_fields(self):
        extras = field(9, 10**18) + field(10, 5) + field(11, message(S("cpu"), S("nanoseconds"))) + field(12, 99)
        profile = read(types("cpu") + sample([], [1]) + TABLES + extras + field(13, S("note"), varint(S("idle"))))
        self.assertEqual((profile.time_ns, profile.duration_ns, profile.period), (10**18, 5, 99))
        self.assertEqual(profile.comments, ["note", "idle"])

    def test_addresses_get_names(self):
        recording = harness.CORPUS / "perf" / "demo.data"
        bare = harness.perfconv("--symfs", self.scratch, "--to", "pprof", recording).stdout
        self.assertNotIn("main", harness.decode_pprof(bare).functions())
        self.assertIn("main", read(bare, "--symfs", harness.SYMFS).functions())

    def test_a_cut_gives_every_whole_sample(self):
        head, one = types("cpu"), sample([MAIN], [10])
        data = head + one * 3 + TABLES
        for size in range(len(head + one), len(data) - len(field(6, *STRINGS[9:])), 3):
            with self.subTest(size):
                whole = min(3, (size - len(head)) // len(one))
                self.assertEqual([*read(data[:size], status=3).totals().values()], [10 * whole])
        self.assertEqual(read(gzip.compress(data)[:-4], status=3).totals(), {"cpu": 30})

    def test_a_broken_message_costs_only_itself(self):
        good = sample([MAIN], [10])
        for broken in field(2, b"\xff"), sample([MAIN], [1, 2]), field(5, message(1, S("idle"))):
            profile = read(types("cpu") + good + TABLES + broken + good, status=3)
            self.assertEqual(profile.stacks("cpu"), {("main",): 20})

    def test_missing_types_are_kept_apart(self):
        self.assertEqual(read(sample([MAIN], [1, 2]) + TABLES, status=3).totals(), {"unknown_1": 1, "unknown_2": 2})

    def test_types_of_one_name_are_kept_apart(self):
        self.assertEqual(read(types("cpu", "cpu") + sample([MAIN], [1, 2]) + TABLES).totals(), {"cpu": 1, "cpu_2": 2})

    def test_a_merge_converts_units(self):
        def measured(unit, value, period):
            kind = message(S("cpu"), len(STRINGS))
            return (
                field(1, kind) + sample([MAIN], [value]) + TABLES + field(6, unit) + field(11, kind) + field(12, period)
            )

        coarse, fine = self.write("a", measured("ms", 3, 1)), self.write("b", measured("Microseconds", 50, 10))
        merged = harness.to_pprof(fine, coarse)
        self.assertEqual((merged.types, merged.totals()), ({"cpu": "nanoseconds"}, {"cpu": 3_050_000}))
        self.assertEqual(merged.period, 1_000_000)
        self.assertEqual(harness.to_pprof(coarse).types, {"cpu": "ms"})
        self.assertEqual(
            [*harness.to_pprof(coarse, self.write("c", measured("kB", 2, 1))).totals().values()], [3_000_000, 2048]
        )
        self.assertIn("63 bits", refusal(measured("hours", 1 << 40, 1), coarse))

    def test_drop_frames_acts_for_other_outputs(self):
        def folded(drop, keep="", *options):
            samples = sample([NAMELESS, INLINING, MAIN], [1]) + sample([NAMELESS, MAIN, NAMELESS], [2])
            data = types("cpu") + samples + TABLES + field(6, drop, keep) + field(7, len(STRINGS))
            data += field(8, len(STRINGS) + 1) if keep else b""
            return harness.perfconv("--to", "folded", *options, "-", stdin=data).stdout.decode().splitlines()

        whole = ["[unknown];main;[unknown] 2", "main;main;inner;[unknown] 1"]
        self.assertEqual(folded("inn.*"), ["[unknown];main;[unknown] 2", "main;main 1"])
        self.assertEqual(folded("main|inner", "inner"), ["[unknown] 2", "main;main;inner;[unknown] 1"])
        for arguments in ("inn",), ("(inner",), ("inner", "inner"), ("inner", "", "--raw"):
            self.assertEqual(folded(*arguments), whole)

    def test_names_that_pprof_would_demangle(self):
        data = (
            types("cpu")
            + sample([3], [1])
            + TABLES
            + field(6, "_ZN4game4stepEv")
            + field(4, message(3, 0, 0, message(9)))
        )
        for names in (len(STRINGS), len(STRINGS)), (0, len(STRINGS)):
            result = harness.perfconv("--to", "folded", "-", stdin=data + field(5, message(9, *names)))
            self.assertEqual(result.stdout, b"game::step() 1\n")

    def test_what_single_samples_cannot_hold(self):
        for target in "perf-script", "report-sample", "folded":
            self.assertIn("negative", refusal(types("cpu") + sample([MAIN], [-1]) + TABLES, "--to", target))
        countless = types("cpu_samples", "cpu") + sample([MAIN], [1 << 60, 1]) + TABLES
        self.assertIn("--max-unpacked", refusal(countless, "--to", "perf-script"))
