"""Reads Perfetto traces. Expected values follow from how each trace is put together here."""

import gzip
import json
from collections import Counter
from dataclasses import replace

import harness
from perfetto_builder import (
    BOOT,
    CLEARED,
    CPU_CLOCK,
    CPU_CYCLES,
    MONOTONIC,
    MONOTONIC_RAW,
    PAGE_FAULTS,
    REAL_TIME,
    Frame,
    Mapping,
    Writer,
    deflated,
    deobfuscation,
    fields,
    packet,
    process_tree,
    snapshot,
    symbols,
)
from protobuf_builder import field, varint
from translation import Builder

APP = harness.CORPUS / "perfetto" / "app.pftrace"
DEMO = Mapping("/data/local/demo", bytes.fromhex("ab8c54c928f2b4d42b4e3c91758e1a91a8d20d02"), size=0x1000)
APK = Mapping("/data/app/~~a==/com.example.shop-b==/base.apk")


def read(*packets, options=("--raw",)):
    return harness.to_pprof(*options, "-", stdin=b"".join(packets))


def stacks(profile, column="cpu-clock_samples"):
    """From the root, as in folded stacks."""
    found = Counter()
    for sample in profile.samples:
        found[";".join(name or "?" for name in reversed(sample.functions))] += sample.values[column]
    return dict(+found)


def names(profile):
    return {(sample.labels.get("tid"), sample.labels.get("thread")) for sample in profile.samples}


def each_sample(*packets):
    """The times in nanoseconds and the periods, in the order of `perf script`."""
    text = harness.perfconv("--to", "jsonl", "--each-sample", "-", stdin=b"".join(packets)).stdout
    rows = [row for row in map(json.loads, text.splitlines()) if row["table"] == "samples"]
    return [(row["time_ns"], row["period"]) for row in rows]


def said(*packets, status=0):
    return harness.perfconv("--to", "pprof", "-o", "-", "-", stdin=b"".join(packets), status=status).stderr.decode()


class Samples(harness.TestCase):
    def test_the_corpus_trace_with_every_kind_of_name(self):
        self.assertEqual(
            stacks(harness.to_pprof("--symdir", harness.SYMFS, APP)),
            {
                "__libc_init;com.example.game.Board.paint;engine::draw();blend": 10,
                "__start_thread;game::run_loader(void*);do_sys_read": 10,
                "__start_thread;game::Renderer::shade(double) const;double game::blend<double>(double, double)": 10,
                "memcpy": 10,
            },
        )

    def test_raw_keeps_the_error_frame_and_expands_nothing(self):
        profile = harness.to_pprof("--raw", APP)
        self.assertEqual(
            set(stacks(profile)),
            {
                "__libc_init;com.example.game.Board.paint;engine::draw()",
                "__start_thread;game::run_loader(void*);do_sys_read",
                "__start_thread;?",
                "ERROR INVALID_MAP;memcpy",
            },
        )
        frames = {frame.function: frame for sample in profile.samples for frame in sample.frames}
        self.assertEqual(frames["do_sys_read"].mapping.file, "[kernel.kallsyms]")
        self.assertIsNone(frames["ERROR INVALID_MAP"].mapping)
        # The mapping begins at offset 0x4000, and virtual addresses are 0x1000 above offsets.
        self.assertEqual(frames["engine::draw()"].address, 0x7200_0000 + 0x5010 - 0x1000 - 0x4000)
        self.assertEqual((frames["engine::draw()"].file, frames["engine::draw()"].line), ("draw.cc", 40))
        self.assertEqual(profile.time_ns, 1_700_000_000 * 10**9)

    def test_events_and_periods_of_each_timebase(self):
        for timebase, name, period, unit in [
            ({2: 250, 4: CPU_CLOCK}, "cpu-clock", 2 * 4_000_000, "nanoseconds"),
            ({2: 100}, "cpu-clock", 2 * 10_000_000, "nanoseconds"),
            ({1: 64, 4: PAGE_FAULTS}, "page-faults", 128, "count"),
            ({2: 100, 4: CPU_CYCLES, 12: [1, 2]}, "cpu-cycles:uk", 900, "count"),
            ({1: 1, 3: field(1, "sched:sched_waking")}, "sched:sched_waking", 2, "count"),
            ({1: 5, 5: fields({1: 4, 2: 0x11})}, "raw.0x4.0x11.0x0.0x0", 10, "count"),
            ({2: 1000, 4: CPU_CLOCK, 10: "ticks"}, "ticks", 2_000_000, "nanoseconds"),
        ]:
            with self.subTest(name):
                w = Writer()
                profile = read(w.reset(timebase), w.sample(1, ["f"], total=400), w.sample(2, [], total=900))
                self.assertEqual((profile.events(), profile.types[name]), ({name: (2, period)}, unit))

    def test_running_totals_are_by_cpu_and_outlive_a_reset(self):
        w, cycles = Writer(), {2: 100, 4: CPU_CYCLES}
        first = [w.reset(cycles), w.sample(1, ["f"], total=10), w.sample(2, ["f"], cpu=1, total=200)]
        self.assertEqual(
            each_sample(*first, w.reset(cycles), w.sample(3, ["f"], total=15)), [(1, 10), (2, 200), (3, 5)]
        )

    def test_sequences_and_resets_reuse_ids(self):
        a, b = Writer(2), Writer(3)
        packets = [a.reset(), b.reset(), a.sample(1, ["main", "a"]), b.sample(2, ["main", "b"])]
        packets += [a.reset(), a.sample(3, ["main", "c"]), b.sample(4, ["main", "b"])]
        self.assertEqual(stacks(read(*packets)), {"main;a": 1, "main;b": 2, "main;c": 1})

    def test_samples_without_state_are_left_out_and_are_no_damage(self):
        w = Writer()
        packets = [w.sample(1, ["overwritten"]), w.reset(), w.sample(2, ["f"])]
        packets += [w.packet({42: 1}), w.sample(3, ["f"]), w.reset(), w.sample(4, ["g"])]
        packets += [w.packet({66: fields({1: 0, 17: 5})})]
        self.assertEqual(stacks(read(*packets)), {"f": 1, "g": 1})
        self.assertRegex(said(*packets), r"(?s)lost 71% of the samples \(5\).*left out: 2 samples whose definitions")

    def test_redaction_leaves_definitions_without_their_sample(self):
        w = Writer()
        packets = [w.reset()]
        w.callstack(["main", "shared"])
        packets += [w.packet({}), w.sample(1, ["main", "own"]), w.sample(2, ["main", "shared"])]
        self.assertEqual(stacks(read(*packets)), {"main;own": 1, "main;shared": 1})

    def test_padded_sizes_packed_frames_and_definitions_in_any_order(self):
        interned = fields({7: fields({1: 1 << 40, 2: b"\2\2"}), 6: fields({1: 2, 2: 3}), 5: fields({1: 3, 2: "f"})})
        body = fields({66: fields({3: 7, 4: 1 << 40}), 10: 2, 12: interned})
        padded = b"\n" + bytes([len(body) | 0x80, 0x80, 0x80, 0]) + body
        self.assertEqual(stacks(read(Writer().reset(), padded)), {"f;f": 1})

    def test_times_come_in_order_on_the_boot_clock(self):
        raw, boot = Writer(2), Writer(3)
        packets = [raw.reset(clock=MONOTONIC_RAW), boot.reset(), snapshot({BOOT: 1100, MONOTONIC_RAW: 100})]
        packets += [raw.sample(time, ["f"]) for time in (600, 150, 50)] + [boot.sample(1200, ["f"])]
        packets += [snapshot({BOOT: 9500, MONOTONIC_RAW: 500, REAL_TIME: 10**18})]
        self.assertEqual([time for time, _ in each_sample(*packets)], [1050, 1150, 1200, 9600])

    def test_more_samples_than_one_sorted_run_holds(self):
        w, count = Writer(), 70001
        head, tail = (
            [w.reset({1: 1, 4: PAGE_FAULTS}), w.sample(count, ["f"])],
            fields({66: field(4, len(w.ids)), 10: 2}),
        )
        trace = b"".join(head + [field(1, b"\x40" + varint(i * 7919 % count) + tail) for i in range(1, count)])
        recording = harness.perfconv("--to", "simpleperf", "-o", "-", "--strict", "-", stdin=trace).stdout
        self.assertEqual(each_sample(recording), [(time, 1) for time in range(1, count + 1)])

    def test_compressed_packets_continue_their_sequences(self):
        w = Writer()
        a, b, c, d = w.reset(), w.sample(1, ["f"]), w.sample(2, ["f", "g"]), w.sample(3, ["f", "g"])
        self.assertEqual(stacks(read(gzip.compress(deflated(a, b) + c + deflated(d)))), {"f": 1, "f;g": 2})
        zstd = packet({133: harness.run(harness.require("zstd"), stdin=b + c).stdout})
        self.assertEqual(stacks(read(a, zstd, d)), {"f": 1, "f;g": 2})

    def test_streaming_profiles(self):
        w = Writer()
        packets = [snapshot({BOOT: 7_000_000, MONOTONIC: 1_000_000})]
        packets += [packet({13: CLEARED, 44: fields({1: 7, 2: 8, 5: "io", 6: 2000}), 10: 2})]
        packets += [w.packet({54: fields({1: [w.callstack(["main", "poll"])] * 2, 2: [10, 20]})})]
        packets += [w.packet({54: fields({1: w.callstack(["main"]), 2: -5})})]
        profile = read(*packets)
        self.assertEqual(stacks(profile, "stack-sample"), {"main;poll": 2, "main": 1})
        self.assertEqual(names(profile), {("8", "io")})
        self.assertEqual(each_sample(*packets), [(8_010_000, 1), (8_025_000, 1), (8_030_000, 1)])


class Heaps(harness.TestCase):
    def test_the_last_dump_counts(self):
        w = Writer()
        packets = [w.reset(), w.heap_dump([(["main", "a"], 100, 1, 0, 0), (["main", "b"], 7, 1, 0, 0)])]
        packets += [w.heap_dump([(["main", "a"], 500, 5, 200, 2), (["main", "b"], 7, 1, 7, 1)])]
        profile = read(*packets)
        self.assertEqual(profile.events(), {"alloc_space": (6, 507), "inuse_space": (3, 300)})
        self.assertEqual((stacks(profile, "inuse_space"), profile.types["inuse_space"]), ({"main;a": 300}, "bytes"))

    def test_heaps_are_labelled_and_java_has_no_frees(self):
        w = Writer()
        packets = [
            w.reset(),
            w.heap_dump([(["f"], 8, 1, 0, 0)]),
            w.heap_dump([(["f"], 32, 2, 0, 0)], "com.android.art"),
        ]
        found = {s.labels["heap"]: (s.values["alloc_space"], s.values["inuse_space"]) for s in read(*packets).samples}
        self.assertEqual(found, {"libc.malloc": (8, 8), "com.android.art": (32, 0)})

    def test_android_10_defines_its_stacks_last_with_one_table_of_strings(self):
        dump = fields({1: 7, 2: fields({1: 1 << 40, 8: 64, 9: 2})})
        tables = {1: [fields({1: 1, 2: "malloc"}), fields({1: 2, 2: "libc.so"})], 2: fields({1: 1, 2: 1, 3: 1})}
        tables |= {3: fields({1: 1 << 40, 2: 1}), 4: fields({1: 1, 7: 2}), 7: 1}
        profile = read(packet({37: fields({5: dump, 6: 1}), 10: 3, 42: 1}), packet({37: fields(tables), 10: 3}))
        self.assertEqual(profile.events(), {"alloc_space": (2, 64), "inuse_space": (2, 64)})
        self.assertEqual([(f.function, f.mapping.file) for f in profile.samples[0].frames], [("malloc", "/libc.so")])


class Names(harness.TestCase):
    def test_a_thread_has_its_last_name_from_the_best_source(self):
        def ftrace(time, kind, event):
            return packet({1: field(2, fields({1: time, kind: fields(event)})), 10: 8})

        w = Writer()
        packets = [w.reset(), *(w.sample(1, ["f"], tid) for tid in range(1, 8))]
        packets += [packet({60: field(4, fields({1: 7, 2: 1, 5: "described"})), 10: 4})]
        packets += [process_tree(7, "/bin/shop", {1: "tree", 2: "early"}), process_tree(7, "/bin/shop", {2: "late"})]
        packets += [ftrace(9, 4, {1: "switch", 2: 2, 5: "switch", 6: 3}), ftrace(8, 236, {1: 3, 3: "older"})]
        packets += [ftrace(8, 235, {1: 4, 2: "new"}), ftrace(8, 236, {1: 5, 2: "old", 3: "renamed"})]
        packets += [packet({1: field(4, fields({1: b"\1\1", 3: b"\6\6", 5: ["b", "a"], 6: b"\1\0"})), 10: 8})]
        profile = read(*packets)
        expected = ["described", "late", "switch", "new", "renamed", "b", None]
        self.assertEqual(names(profile), {(str(tid), name) for tid, name in enumerate(expected, 1)})
        self.assertEqual({sample.labels["process"] for sample in profile.samples}, {"/bin/shop"})

    def test_symbol_packets_need_the_path_and_the_build_id(self):
        w, lib = Writer(), Mapping("/lib.so", b"\1\2")
        packets = [symbols("/lib.so", b"\1\2", {1: [("found", "", 0)]}), w.reset()]
        packets += [w.sample(1, [Frame("own", lib, 1), Frame("", lib, 2), Frame("", lib, 3)])]
        packets += [
            symbols("/lib.so", b"\1\3", {2: [("wrong", "", 0)]}),
            symbols("/b.so", b"\1\2", {3: [("no", "", 0)]}),
        ]
        self.assertEqual(stacks(read(*packets)), {"found;?;?": 1})

    def test_deobfuscation_goes_by_package(self):
        jit, system = Mapping("/memfd:jit-cache (deleted)"), Mapping("/system/app/Shop.apk")
        other = Mapping("/data/app/com.example.other-1/base.apk")
        w = Writer()
        frames = [Frame("a.b", APK), Frame("a.c", APK), Frame("a.d", APK), Frame("a.e", APK), Frame("a.b", other)]
        packets = [w.reset(), w.sample(1, [*frames, Frame("a.b", jit), Frame("a.b", system)])]
        methods = [("b", "pay"), ("c", "x.Moved.go"), ("d", "one"), ("d", "two"), ("d", "one")]
        packets += [deobfuscation("com.example.shop", "a", "x.Cart", methods)]
        start = "x.Cart.pay;x.Moved.go;x.Cart.one | x.Cart.two;a.e;a.b;x.Cart.pay;"
        self.assertEqual(stacks(read(*packets)), {start + "a.b": 1})
        packets += [
            process_tree(7, "shop", {}, 1010123),
            packet({47: field(1, fields({1: "com.example.shop", 2: 10123}))}),
        ]
        self.assertEqual(stacks(read(*packets)), {start + "x.Cart.pay": 1})

    def test_a_proguard_file_and_hidden_interpreter_frames(self):
        w, art = Writer(), Mapping("/apex/com.android.art/lib64/libart.so")
        packets = [w.reset(), w.sample(1, [Frame("a.b", APK), Frame("nterp_helper", art), Frame("a.b", APK, 4)])]
        mapping = self.write("mapping.txt", "x.Cart -> a:\n    void pay() -> b\n")
        self.assertEqual(
            stacks(read(*packets, options=["--proguard-mapping-file", mapping])), {"x.Cart.pay;x.Cart.pay": 1}
        )

    def test_rel_pc_is_looked_up_as_it_is_whatever_the_mapping_says(self):
        for mapping in [
            DEMO,
            replace(DEMO, load_bias=0x200),  # Wrong, as on Android 10.
            replace(DEMO, load_bias=2**63 - 1),
            replace(DEMO, path="/base.apk!libdemo.so", start_offset=0x8000, exact_offset=0x8000),
            replace(DEMO, start=0, size=0),
        ]:
            with self.subTest(mapping):
                w = Writer()
                profile = read(w.reset(), w.sample(1, [Frame("", mapping, 0xB60)]), options=["--symdir", harness.SYMFS])
                (frame,) = profile.samples[0].frames
                self.assertEqual((frame.function, frame.line), ("game::run_physics(void*)", 68))


class AsAnInput(harness.TestCase):
    def test_a_trace_without_samples_says_what_it_holds(self):
        config = packet({33: field(2, field(1, field(1, "linux.ftrace"))), 10: 1})
        text = said(config, packet({1: field(1, 0), 10: 2}), packet({56: field(1, 7), 10: 3}))
        self.assertIn("holds ftrace events, a Java heap dump, from the data sources linux.ftrace", text)
        self.assertIn("add the data source linux.perf", text)
        self.assertIn("put them in one zip or tar", said(deobfuscation("app", "a", "Board", [("b", "paint")])))

    def test_samples_of_a_kind_that_is_not_read_are_refused(self):
        self.assertIn("StackSample", said(packet({135: field(11, 1), 10: 2}), status=1))

    def test_it_is_not_taken_for_another_format(self):
        for name in ("pprof", "folded"):
            self.assertIn(b"this is perfetto", harness.perfconv("--from", name, "--to", "top", APP, status=1).stderr)
        pprof = gzip.decompress(harness.perfconv("--to", "pprof", "-o", "-", APP).stdout)
        self.assertIn(
            b"this is pprof", harness.perfconv("--from", "perfetto", "--to", "top", "-", stdin=pprof, status=1).stderr
        )

    def test_filters_and_merges(self):
        self.assertEqual(harness.to_pprof("--tid", "100", APP).events(), {"cpu-clock": (10, 10**7)})
        samples, period = harness.expected_events(harness.DEMO)["cpu-clock"]
        self.assertEqual(
            harness.to_pprof(APP, harness.DEMO).events(), {"cpu-clock": (samples + 40, period + 4 * 10**7)}
        )

    def test_our_own_trace_comes_back(self):
        builder = Builder("simpleperf")
        builder.map(7, 0x10000, 0x1000, 0, "/lib.so")
        for name, chain in [
            ("first", [0x10010]),
            ("second", [0x10010, 0x10020]),
            ("first", [0x10020]),
            ("last", [0x99]),
        ]:
            builder.comm(7, 7, name)
            builder.sample((7, 7), chain, period=len(name))
        for options in [], ["--raw"]:
            trace = harness.perfconv(*options, "--to", "perfetto", "-o", "-", "-", stdin=builder.finish()).stdout
            profile = read(trace)
            found = sorted((s.labels["thread"], s.functions, max(s.values.values())) for s in profile.samples)
            self.assertEqual(
                found, [("first", [None], 5), ("first", [None], 5), ("last", [None], 4), ("second", [None] * 2, 6)]
            )

    def test_our_own_trace_keeps_lost_samples_and_empty_stacks_and_can_be_named_later(self):
        w = Writer()
        packets = [w.reset(), w.sample(1, []), w.sample(2, [Frame("", DEMO, 0xB60)]), w.packet({66: fields({17: 5})})]
        trace = harness.perfconv("--to", "perfetto", "-o", "-", "-", stdin=b"".join(packets)).stdout
        self.assertEqual(
            stacks(read(trace, options=["--symdir", harness.SYMFS])), {"": 1, "game::run_physics(void*)": 1}
        )
        self.assertIn("lost 71% of the samples (5)", said(trace))

    def test_our_own_trace_has_each_running_sample_once(self):
        recording = harness.CORPUS / "simpleperf" / "offcpu.data"
        summed = harness.to_pprof(recording).events()
        events = read(harness.perfconv("--to", "perfetto", "-o", "-", recording).stdout).events()
        waits = tuple(both - running for both, running in zip(summed["wall-clock"], summed["cpu-clock"], strict=True))
        self.assertEqual(events, {"cpu-clock": summed["cpu-clock"], "offcpu-time": waits})
