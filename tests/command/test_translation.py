"""Translation between the three dialects, and into them from profiles, as perfconv itself reads it back."""

import gzip
import itertools
import json
import random
import re
import struct
from collections import Counter

import harness
import translation
from translation import DIALECTS, KERNEL, Builder, Event, Story, samples, translate, words


def notes(report):
    return json.dumps(report)


class Pairs(harness.TestCase):
    def test_random_recordings_through_every_pair(self):
        for seed in range(3):
            story = Story(seed)
            source = self.write("source", story.builder.finish())
            self.assertEqual(samples(source), story.samples)
            for first in DIALECTS:
                translate(source, first, self.scratch / "first", "--strict")
                for second in DIALECTS:
                    with self.subTest(seed=seed, first=first, second=second):
                        translate(self.scratch / "first", second, self.scratch / "second", "--strict")
                        self.assertEqual(samples(self.scratch / "second"), story.samples)

    def test_the_corpus_into_every_dialect(self):
        for source in harness.recordings(*DIALECTS):
            expected = samples(source, "--symfs", harness.SYMFS)
            for target in DIALECTS:
                with self.subTest(source=source, target=target):
                    report = translate(source, target, self.scratch / "out", "--raw", "--symfs", harness.SYMFS)
                    self.assertEqual(samples(self.scratch / "out"), expected)
                    self.assertEqual(report["samples"]["written"], len(expected))

    def test_options_change_no_sample(self):
        story = Story(7)
        source = self.write("source", story.builder.finish())
        cases = [(target, "-z") for target in DIALECTS] + [
            ("simpleperf", "--legacy-symbols"),
            ("hiperf", "--dedup-stack"),
        ]
        for target, option in cases:
            with self.subTest(target=target, option=option):
                translate(source, target, self.scratch / "plain")
                translate(source, target, self.scratch / "out", option)
                self.assertNotEqual((self.scratch / "out").read_bytes(), (self.scratch / "plain").read_bytes())
                self.assertEqual(samples(self.scratch / "out"), story.samples)

    def test_a_tid_in_two_processes(self):
        story = Story(3, reuses_tids=True)
        source = self.write("source", story.builder.finish())
        self.assertGreater(len({(s.pid, s.tid) for s in story.samples}), len({s.tid for s in story.samples}))
        for target in ("perf", "simpleperf"):
            translate(source, target, self.scratch / "out")
            self.assertEqual(samples(self.scratch / "out"), story.samples)
        self.assertIn("used in two processes", notes(translate(source, "hiperf", self.scratch / "out")))
        seen = samples(self.scratch / "out")
        self.assertEqual([s._replace(pid=0, tid=0) for s in seen], [s._replace(pid=0, tid=0) for s in story.samples])
        self.assertEqual(len({(s.pid, s.tid) for s in seen}), len({s.tid for s in seen}))

    def test_forks_and_exits_in_any_order_change_no_sample(self):
        for seed in range(8):
            source = self.write("source", translation.churning_recording(seed))
            expected = samples(source)
            for target in DIALECTS:
                with self.subTest(seed=seed, target=target):
                    translate(source, target, self.scratch / "out", "--strict")
                    seen = samples(self.scratch / "out")
                    if target == "hiperf":  # It gets other ids for those that are used again.
                        seen = [s._replace(pid=e.pid, tid=e.tid) for s, e in zip(seen, expected, strict=True)]
                    self.assertEqual(seen, expected)

    def test_a_sample_after_an_exit_gets_its_name_and_mappings_again(self):
        """simpleperf and newer perf have forgotten them by then."""
        builder = Builder("simpleperf")
        builder.comm(1, 1, "short-lived")
        builder.map(1, 0x1000, 0x1000, 0, "/a.so")
        builder.exit(1, 1)
        builder.sample((1, 1), [0x1234])
        for target in "perf", "simpleperf":
            translate(self.write("source", builder.finish()), target, self.scratch / "out")
            kinds = [kind for kind, _ in translation.records(self.scratch / "out") if kind < 64]
            self.assertEqual(kinds[-4:], [translation.EXIT, translation.COMM, translation.MMAP2, translation.SAMPLE])

    def test_a_call_that_never_returns_keeps_its_caller(self):
        builder = Builder("hiperf", symbols={"/a.so": [(0x100, 0x10, "ends_in_a_call"), (0x110, 0x10, "next")]})
        builder.map(1, 0x1000, 0x1000, 0, "/a.so")
        builder.sample((1, 1), [0x1110, 0x1110])
        source = self.write("source", builder.finish())
        for target in DIALECTS:
            translate(source, target, self.scratch / "out")
            for options in (), ("--raw",):
                [sample] = harness.to_pprof(*options, self.scratch / "out").samples
                self.assertEqual(sample.functions, ["next", "ends_in_a_call"])

    def test_the_report_tells_of_inlined_calls(self):
        for places, told in (harness.SYMFS, True), (harness.CORPUS / "demo", False):
            report = translate(harness.DEMO, "hiperf", self.scratch / "out", "--symfs", places)
            self.assertEqual("inlined calls" in notes(report["omitted"]), told)

    def test_a_merge_keeps_two_meanings_of_every_address_apart(self):
        stories = [Story(1), Story(2)]
        symbols = stories[1].builder.symbols
        for path in symbols:
            symbols[path] = [(at, size, f"other_{name}") for at, size, name in symbols[path]]
        sources = [self.write(f"source{i}", story.builder.finish()) for i, story in enumerate(stories)]
        expected = Counter((s.time, s.thread, s.stack) for source in sources for s in samples(source))
        for target in DIALECTS:
            with self.subTest(target=target):
                translate(sources[1], target, self.scratch / "out", sources[0])
                self.assertEqual(Counter((s.time, s.thread, s.stack) for s in samples(self.scratch / "out")), expected)

    def test_mappings_at_the_edges_and_where_addresses_are_made_up(self):
        edges = (
            0,
            0x1000,
            0xD000000000,
            0xD000010000,
            2**40,
            2**63,
            0xFFFFFF0000000000,
            0xFFFFFF0000400000,
            2**64 - 2**16,
        )
        for seed in range(4):
            pick = random.Random(seed).choice
            builder = Builder("simpleperf")
            for path in KERNEL, "/a.ko", "/b.ko", "/a.so", "/b.so":
                builder.symbols[path] = [(at, 8, f"{path[1:]}@{at:x}") for at in edges]
            for _ in range(60):
                path = pick(list(builder.symbols))
                builder.map(1 if path.endswith(".so") else -1, pick(edges), pick(edges), pick(edges), path)
                user, kernel = ([pick(edges) + pick((0, 1, 4, 16)) for _ in range(3)] for _ in range(2))
                builder.sample((1, 1), user, kernel)
            source = self.write("source", builder.finish())
            for target in DIALECTS:
                with self.subTest(seed=seed, target=target):
                    translate(source, target, self.scratch / "out", "--strict")
                    self.assertEqual(samples(self.scratch / "out"), samples(source))

    def test_callers_are_as_the_targets_recorder_has_them(self):
        builder = Builder("simpleperf", symbols={"/a.so": [(0x100, 0x10, "f"), (0x110, 0x10, "g")]})
        builder.features[6] = builder.string("aarch64")
        builder.map(1, 0x1000, 0x1000, 0, "/a.so")
        builder.sample((1, 1), [0x1104, 0x1106, 0x110E])
        source = self.write("source", builder.finish())
        steps = [("perf", [0x1104, 0x1108, 0x110E]), ("simpleperf", [0x1104, 0x1106, 0x110C])]
        for target, addresses in steps:
            translate(source, target, source := self.scratch / target)
            [sample] = harness.to_pprof("--raw", source).samples
            self.assertEqual(sample.functions, ["f"] * 3)
            body = next(body for kind, body in translation.records(source) if kind == translation.SAMPLE)
            self.assertTrue(body.endswith(words(*addresses)), body.hex())


class Hiperf(harness.TestCase):
    """No hiperf runs on a host, so these are the rules that it is known to have."""

    def test_records_and_features(self):
        output = self.scratch / "out"
        translate(self.write("source", Story(5).builder.finish()), "hiperf", output)
        mapped, named, kernel_paths = {}, set(), []
        for kind, body in translation.records(output):
            self.assertIn(kind, range(1, 16))
            if kind == translation.COMM:
                named.add(body[4:8])
            elif kind == translation.SAMPLE:
                self.assertIn(body[20:24], named)
            elif kind in (translation.MMAP, translation.MMAP2):
                pid, _, start, size = struct.unpack_from("<iiQQ", body)
                self.assertFalse([1 for a, b in mapped.get(pid, []) if a < start + size and start < b])
                mapped.setdefault(pid, []).append((start, start + size))
                kernel_paths += [body[32:].rstrip(b"\0")] * (kind == translation.MMAP)
        self.assertEqual(len(kernel_paths), len(set(kernel_paths)))
        features = translation.features(output)
        self.assertLessEqual({12, 192, 194}, set(features))
        self.assertTrue(all(features.values()))

    def test_its_time_is_that_of_the_start(self):
        builder = Builder("simpleperf", meta={"timestamp": "1700000000"})  # 22:13:20, when recording ended.
        builder.sample((1, 1), [0x1234])
        builder.time += 7 * 10**9 - 1000
        builder.sample((1, 1), [0x1234])
        translate(self.write("source", builder.finish()), "hiperf", self.scratch / "out")
        self.assertEqual(translation.features(self.scratch / "out")[194][4:], b"Tue Nov 14 22:13:13 2023\0")

    def test_no_feature_is_larger_than_the_gzip_file(self):
        translate(self.write("source", Story(5).builder.finish()), "hiperf", self.scratch / "out", "-z")
        packed = (self.scratch / "out").read_bytes()
        features = translation.features(self.write("plain", gzip.decompress(packed)))
        self.assertLessEqual(max(map(len, features.values())), len(packed))

    def test_the_kernel_grows_down_to_an_address_at_its_start(self):
        builder = Builder("hiperf", symbols={KERNEL: [], "/liblinux/a.ko": [(0x1000, 8, "f")]})
        builder.map(-1, 0, 2**64 - 1, 0, KERNEL)
        builder.map(1, 0x1000, 0x1000, 0, "/liblinux/a.ko")
        builder.sample((1, 1), [0x1004], [0xC0000003, 0xC0000002, 0xC0000001])
        translate(self.write("source", builder.finish()), "hiperf", self.scratch / "out")
        [sample] = harness.to_pprof("--raw", self.scratch / "out").samples
        self.assertEqual([frame.mapping.file for frame in sample.frames], [KERNEL] * 3 + ["/liblinux/a.ko"])

    def test_the_first_user_frame_of_a_dump_is_in_the_chain(self):
        builder = Builder("simpleperf", fields=translation.DUMP_FIELDS, symbols={"/a.so": [(0x200, 0x100, "f")]})
        builder.features[6] = builder.string("x86_64")
        builder.map(1, 0x1000, 0x1000, 0, "/a.so")
        builder.sample((1, 1), [], [2**63], tail=words(2, 1, 2, 0x1234, 8, 0, 8))
        translate(self.write("source", builder.finish()), "hiperf", self.scratch / "out")
        self.assertIn(words(2**63, translation.USER_MARKER, 0x1234, 2), (self.scratch / "out").read_bytes())

    def test_stacks_beyond_40_bits_stay_in_their_samples(self):
        builder = Builder("simpleperf", symbols={"/a.so": [(0, 0x100, "f")]})
        for start in 0x1000, 0x7F0000000000:
            builder.map(1, start, 0x1000, 0, "/a.so")
            builder.sample((1, 1), [start + 4] * 20)
        output = self.scratch / "out"
        translate(self.write("source", builder.finish()), "hiperf", output, "--dedup-stack")
        sizes = [len(body) for kind, body in translation.records(output) if kind == translation.SAMPLE]
        self.assertEqual(sizes[1] - sizes[0], 20 * 8)
        self.assertEqual([s.stack for s in samples(output)], [("f",) * 20] * 2)


class Folder(harness.TestCase):
    def test_nothing_is_written_outside_it(self):
        source = self.write("source", Story(0).builder.finish())
        (self.scratch / "a/b/c").mkdir(parents=True)
        harness.perfconv("--to", "perf", "-o", self.scratch / "a/b/c/out", source)
        files = {path for path in self.scratch.rglob("*") if path.is_file()}
        inside = set((self.scratch / "a/b/c/out.symfs").rglob("*"))
        self.assertEqual(files - inside, {source, self.scratch / "a/b/c/out"})
        self.assertIn("escape.so", {path.name for path in inside})

    def test_a_foreign_one_is_left_alone(self):
        precious = self.write("out.symfs/precious", "mine")
        harness.perfconv("--to", "perf", "-o", self.scratch / "out", harness.DEMO, status=1)
        self.assertEqual(sorted(self.scratch.rglob("*")), [precious.parent, precious])

    def test_an_earlier_outputs_names_do_not_stay(self):
        translate(harness.DEMO, "perf", self.scratch / "out")
        self.assertTrue((self.scratch / "out.symfs/demo/demo").exists())
        translate(harness.DEMO, "hiperf", self.scratch / "out")
        self.assertFalse((self.scratch / "out.symfs/demo/demo").exists())

    def test_the_summary_has_the_command(self):
        source = self.write("source", Story(0).builder.finish())
        said = harness.perfconv("--to", "perf", "-o", "it's", source, cwd=self.scratch).stderr.decode()
        self.assertIn(r"perf report -i 'it'\''s' --symfs 'it'\''s.symfs' --kallsyms 'it'\''s.symfs/kallsyms'", said)

    def test_a_pipe_has_none(self):
        done = harness.perfconv("--to", "perf", harness.DEMO)
        self.assertEqual(done.stdout[:16], b"PERFILE2" + words(16))
        self.assertIn(b"function names that were left out", done.stderr)
        self.assertEqual(harness.to_pprof("-", stdin=done.stdout).events(), harness.expected_events(harness.DEMO))
        harness.perfconv("--to", "perf", "--strict", harness.DEMO, status=1)

    def test_a_path_that_is_a_file_and_a_folder(self):
        source = self.write("source", "a 1/1 1.0: 1 cycles:\n\t10 f+0x0 (/x)\n\t20 g+0x0 (/x/y)\n\n")
        self.assertIn("cannot be that of a file", notes(translate(source, "perf", self.scratch / "out")))
        self.assertEqual(samples(self.scratch / "out")[0].stack, ("f", "?xy"))


class Synthesis(harness.TestCase):
    def each_target(self, source):
        for target in DIALECTS:
            translate(source, target, self.scratch / "out")
            yield harness.to_pprof("--raw", "--symfs", self.scratch, self.scratch / "out")

    def test_folded(self):
        for profile in self.each_target(self.write("source", "main;work 30\nmain;idle 12\nmain 1\n")):
            self.assertEqual(profile.stacks("samples"), {("work", "main"): 30, ("idle", "main"): 12, ("main",): 1})

    def test_pprof_keeps_both_totals_and_its_inlined_calls(self):
        source = self.scratch / "source.pb.gz"
        harness.perfconv("--symfs", harness.SYMFS, "-o", source, harness.DEMO)
        original = harness.decode_pprof(source.read_bytes())
        self.assertTrue(any(frame.inlined for sample in original.samples for frame in sample.frames))
        for profile in self.each_target(source):
            self.assertEqual(profile.events(), original.events())
            for kind in original.types:
                self.assertEqual(profile.stacks(kind), original.stacks(kind))

    def test_more_events_than_there_is_room_for_before_the_data(self):
        source = self.write(
            "source", "".join(f"a 1/1 {n}.000000: {n} event{n}:\n\t10 f+0x0 (/x)\n\n" for n in range(1, 40))
        )
        expected = {f"event{n}": (1, n) for n in range(1, 40)}
        for profile in self.each_target(source):
            self.assertEqual(profile.events(), expected)
        self.assertEqual(
            harness.to_pprof("-", stdin=harness.perfconv("--to", "perf", source).stdout).events(), expected
        )

    def test_more_functions_than_one_made_up_mapping_holds(self):
        source = self.write("source", "".join(f"f{n} 1\n" for n in range(5000)))
        for profile in self.each_target(source):
            self.assertEqual(profile.stacks("samples"), {(f"f{n}",): 1 for n in range(5000)})

    def test_a_stack_too_deep_for_a_record(self):
        source = self.write("source", ";".join(f"f{n}" for n in range(9000)) + " 1\n")
        for target in DIALECTS:
            self.assertIn("frames beyond", notes(translate(source, target, self.scratch / "out")))
            [sample] = samples(self.scratch / "out")
            self.assertGreater(len(sample.stack), 8000)
            self.assertEqual(sample.stack[0], "f8999")
            harness.perfconv("--to", target, "--strict", "-o", self.scratch / "strict", source, status=1)

    def test_negative_values_are_refused(self):
        difference = self.scratch / "difference.pb.gz"
        harness.perfconv("diff", "--to", "pprof", "-o", difference, harness.DEMO.with_name("slower.data"), harness.DEMO)
        self.assertIn(b"negative", harness.perfconv("--to", "hiperf", difference, status=1).stderr)

    def test_sums_count_against_the_limit_on_unpacking(self):
        source = self.scratch / "source.pb.gz"
        harness.perfconv("--granularity", "function", "-o", source, harness.DEMO)
        done = harness.perfconv("--to", "hiperf", "--max-unpacked", source.stat().st_size * 6, source, status=1)
        self.assertIn(b"--max-unpacked", done.stderr)


def rich_recording(dialect):
    """Has most of what the table lists."""
    fields = translation.DUMP_FIELDS
    builder = Builder(dialect, [Event("cpu-clock"), Event("sched:sched_switch", config=3)], fields)
    builder.symbols = {KERNEL: [(0xFFFFFFFF81000100, 0x100, "schedule")], "/a.so": []}
    builder.build_ids = {"/a.so": bytes(range(1, 21))}
    builder.meta = {"trace_offcpu": "true", "product_props": "maker:model:name", "app_package_name": "org.example"}
    command = builder.string("record") if dialect == "hiperf" else struct.pack("<I", 1) + builder.string("record")
    builder.features = {4: builder.string("6.1"), 6: builder.string("x86_64"), 11: command}
    builder.features |= {195: words(1)} if dialect == "hiperf" else {}
    builder.map(-1, 0xFFFFFFFF81000000, 0x1000, 0, KERNEL)
    builder.comm(1, 1, "main")
    builder.map(1, 0x1000, 0x1000, 0x3000, "/a.so")
    builder.map(2, 0x1000, 0x1000, 0, "/idle.so")
    builder.map(-1, 0xFFFFFFFFA0000000, 0x1000, 0, "/lib/idle.ko")
    builder.fork(1, 3, 1)
    builder.comm(1, 3, "worker")
    builder.sample((1, 3), [0x1234], tail=words(0, 0))
    builder.sample(
        (1, 1), [], [0xFFFFFFFF81000110], event=2, tail=words(2, 1, 2, 0x1234, 16) + b"bytes of a stack" + words(16)
    )
    builder.exit(1, 3)
    builder.record(translation.LOST, 0, words(1, 17))
    if dialect != "hiperf":
        builder.record(translation.SWITCH, 0x2000, b"", 1, 1)
    return builder.finish()


def column(table, *names):
    return lambda path: [row[n] for row in translation.tables(path)[table] for n in names if row.get(n) is not None]


def count_records(kind):
    return lambda path: sum(found == kind for found, _ in translation.records(path))


def forks_and_exits(path):
    kinds = (translation.FORK, translation.EXIT)
    return [(kind, body[:16]) for kind, body in translation.records(path) if kind in kinds]


def idle_mappings(path):
    bodies = [body for kind, body in translation.records(path) if kind in (translation.MMAP, translation.MMAP2)]
    return sorted(body[8:24] for body in bodies if b"/idle" in body)


def places(path):
    frames = [frame for sample in harness.to_pprof("--raw", path).samples for frame in sample.frames]
    return {
        (f.address, f.address - f.mapping.start + f.mapping.offset, f.mapping.build_id)
        for f in frames
        if f.address < 2**63
    }


def off_cpu_mark(path):
    features = translation.features(path)
    return 195 in features or b"trace_offcpu\0true" in features.get(129, b"")


def counters(path):
    profile = harness.to_pprof("--show-event-counters", path)
    return "instructions" not in harness.to_pprof(path).events() and profile.totals().get("instructions_counter")


class Table(harness.TestCase):
    # For each row: how to see the thing in a recording, and how the report names its loss.
    ROWS = {
        "events, threads, times, periods and stacks": (samples, None),
        "function names": (column("frames", "function"), None),
        "addresses and build ids": (places, None),
        "CPU numbers": (column("samples", "cpu"), None),
        "lost samples": (column("recordings", "samples_lost"), None),
        "stack dumps that were not unwound": (lambda path: b"bytes of a stack" in path.read_bytes(), None),
        "architecture, kernel and command": (column("recordings", "arch", "kernel", "command"), None),
        "device and app": (column("recordings", "device", "app"), None),
        "context switches": (count_records(translation.SWITCH), "context switches"),
        "the mark of an off-CPU recording": (off_cpu_mark, "off-CPU"),
        "tracepoint fields": (lambda path: [f for f in column("samples", "fields")(path) if f], "tracepoint fields"),
        "counters read along (`--add-counter`)": (counters, "counters that are not sampled"),
        "fork and exit records": (forks_and_exits, None),
        "mappings that no sample touches": (idle_mappings, None),
    }

    def source(self, dialect, row):
        if row.startswith("tracepoint") and dialect != "hiperf":
            return harness.CORPUS / dialect / "tracepoint.data"
        if row.startswith("counters") and dialect != "perf":
            return self.write("counting", translation.counting_recording(dialect))
        if dialect == "perf":
            self.write("rich-perf.symfs/kallsyms", "ffffffff81000100 T schedule\n")
            self.write("rich-perf.symfs/.made-by-perfconv", "")  # A copy takes only a folder of ours along.
        return self.write(f"rich-{dialect}", rich_recording(dialect))

    def test_the_table_in_the_manual(self):
        text = (harness.ROOT / "docs" / "translation.md").read_text()
        table = {
            row: cells.split(" | ") for row, cells in re.findall(r"^\| (.*?) \| ((?:yes|no|–) .*) \|$", text, re.M)
        }
        self.assertEqual(list(table), list(self.ROWS))
        output = self.scratch / "out"
        for row, (probe, loss) in self.ROWS.items():
            for (dialect, target), cell in zip(itertools.product(DIALECTS, DIALECTS), table[row], strict=True):
                with self.subTest(row=row, dialect=dialect, target=target):
                    source = self.source(dialect, row)
                    before = probe(source)
                    self.assertEqual(bool(before), cell != "–")
                    if cell == "–":
                        continue
                    harness.perfconv("--to", target, "-o", output, "--report", self.scratch / "report", source)
                    after = probe(output)
                    if cell == "yes":
                        self.assertEqual(after, before)
                    else:
                        self.assertFalse(after)
                        self.assertIn(loss, (self.scratch / "report").read_text())
