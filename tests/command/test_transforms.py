"""Off-CPU weights, filters, merging and diff, on real recordings."""

import gzip
import itertools
import json
from collections import Counter

import harness

SLOWER = harness.CORPUS / "simpleperf" / "slower.data"
OFFCPU = harness.CORPUS / "simpleperf" / "offcpu.data"
PERF = harness.CORPUS / "perf" / "demo.data"

JAVA = """\
app 7/8 1.000000: 1 {event}:
\t10 art::Object_wait(_JNIEnv*, _jobject*) (/apex/lib64/libart.so)
\t20 art_jni_trampoline (/system/boot.oat)
\t30 app.Main.run (/data/perf.data_jit_app_cache:1-2)
\t40 nterp_helper (/apex/lib64/libart.so)
\t50 app.Main.run (/data/base.vdex)
\t60 app.Main.hot (/data/perf.data_jit_app_cache:3-4)

"""


def content(profile):
    """What a profile says, whatever the order of its rows."""
    sums = Counter()
    for sample in profile.samples:
        frames = tuple((frame.function, frame.mapping and frame.mapping.file) for frame in sample.frames)
        for name, value in sample.values.items():
            sums[name, frames, tuple(sorted(sample.labels.items()))] += value
    return +sums


class OffCpu(harness.TestCase):
    def test_the_modes_add_up(self):
        recorded = harness.expected_events(OFFCPU)
        modes = ("on-cpu", "off-cpu", "on-off-cpu")
        on, off, both = (harness.to_pprof(OFFCPU, "--trace-offcpu", mode).events() for mode in modes)
        waits, waited_ns = off["sched:sched_switch"]
        self.assertEqual(on, {"cpu-clock": recorded["cpu-clock"]})
        switches = recorded["sched:sched_switch"][0]
        self.assertEqual(waits, switches)
        self.assertGreater(waited_ns, 1000 * waits)
        self.assertEqual(both, on | off)
        samples, running_ns = on["cpu-clock"]
        mixed = harness.to_pprof(OFFCPU, "--trace-offcpu", "mixed-on-off-cpu").events()
        self.assertEqual(mixed, {"cpu-clock": (samples + waits, running_ns + waited_ns)})
        wall_clock = {"wall-clock": (samples + switches, running_ns + waited_ns)}
        self.assertEqual(harness.to_pprof(OFFCPU).events(), on | wall_clock)

    def test_each_sample_counts_once(self):
        read = sum(count for count, _ in harness.expected_events(OFFCPU).values())
        report = self.scratch / "report.json"
        for options in (("--to", "top"), ("--to", "pprof"), ("--to", "firefox"), ("--event", "wall-clock")):
            with self.subTest(options):
                harness.perfconv(OFFCPU, "--strict", "--report", report, *options)
                counts = json.loads(report.read_text())["samples"]
                self.assertEqual((counts["read"], counts["written"], counts["dropped"]), (read, read, 0))

    def test_a_merge_adds_no_waits_to_cpu_time(self):
        alone = [harness.expected_events(path)["cpu-clock"] for path in (OFFCPU, harness.DEMO)]
        merged = harness.to_pprof(OFFCPU, harness.DEMO).events()
        self.assertEqual(merged["cpu-clock"], tuple(map(sum, zip(*alone, strict=True))))

    def test_in_text_a_wait_ends_when_its_thread_is_the_next(self):
        def switch(seconds, thread, successor, function):
            return (
                f"t{thread} {thread}/{thread} [000] {seconds:.6f}: 1 sched:sched_switch: "
                f"t{thread}:{thread} [120] S ==> t{successor}:{successor} [120]\n\t10 {function} (/bin/app)\n\n"
            )

        text = self.write("switches.txt", switch(1, 7, 8, "read") + switch(3, 8, 7, "write") + switch(8, 7, 8, "exit"))
        folded = harness.perfconv(text, "--trace-offcpu", "off-cpu", "--to", "folded").stdout
        self.assertEqual(folded.splitlines(), [b"t7;read 2000000000", b"t8;write 5000000000"])

    def test_text_that_has_wall_clock_does_not_get_it_again(self):
        text = "app 7/7 1.000000: 900 offcpu-time:\n\t10 sleep (/app)\n\n"
        text += "app 7/7 2.000000: 250 cpu-clock:\n\t20 work (/app)\n\n"
        for _ in range(3):
            self.assertEqual(harness.to_pprof(self.write("text", text)).events()["wall-clock"], (2, 1150))
            text = harness.perfconv(self.scratch / "text", "--to", "perf-script").stdout

    def test_wall_clock_stays_a_time_in_a_translation(self):
        text = self.write("text", "app 7/7 1.000000: 900 wall-clock:\n\t10 sleep (/app)\n\n")
        for dialect in "perf", "simpleperf", "hiperf":
            harness.perfconv(text, "--to", dialect, "-o", self.scratch / dialect)
            self.assertEqual(harness.to_pprof(self.scratch / dialect).types["wall-clock"], "nanoseconds")

    def test_an_export_is_weighed_as_its_recording(self):
        export = self.scratch / "offcpu.trace"
        harness.perfconv(OFFCPU, "--raw", "--to", "report-sample", "-o", export)
        self.assertEqual(harness.to_pprof(export).totals(), harness.to_pprof(OFFCPU).totals())
        both = harness.perfconv(OFFCPU, "--trace-offcpu", "on-off-cpu", "--to", "report-sample").stdout
        self.assertEqual(both.count(b"\x12sched:sched_switch"), 1)


class Filters(harness.TestCase):
    def test_a_filter_and_its_opposite_make_the_whole(self):
        whole = harness.to_pprof(harness.DEMO)
        labels = whole.samples[0].labels
        for keep, drop, value in [
            ("--tid", "--exclude-tid", labels["tid"]),
            ("--comm", "--exclude-thread-name", labels["thread"]),
            ("--focus", "--ignore", "shade"),
        ]:
            with self.subTest(keep):
                kept, rest = (content(harness.to_pprof(harness.DEMO, option, value)) for option in (keep, drop))
                self.assertTrue(kept and rest)
                self.assertEqual(kept + rest, content(whole))

    def test_a_filtered_recording_stays_a_recording(self):
        options = ("--tid", harness.to_pprof(harness.DEMO).samples[0].labels["tid"])
        wanted = harness.to_pprof(harness.DEMO, *options).stacks("cpu-clock")
        for dialect in ("perf", "simpleperf", "hiperf"):
            with self.subTest(dialect):
                cut, report = self.scratch / f"{dialect}.data", self.scratch / "report.json"
                harness.perfconv(harness.DEMO, *options, "--to", dialect, "-o", cut, "--report", report)
                counts = json.loads(report.read_text())["samples"]
                self.assertEqual(counts["read"], counts["written"] + counts["dropped"])
                self.assertGreater(counts["dropped"], 0)
                self.assertEqual(harness.to_pprof(cut).stacks("cpu-clock"), wanted)


class ObfuscatedNames(harness.TestCase):
    def test_a_mapping_as_windows_saves_it(self):
        stacks = self.write("app.folded", "main;a.b 3\n")
        mapping = self.scratch / "mapping.txt"
        for encoding in ("utf-8-sig", "utf-16"):
            with self.subTest(encoding):
                mapping.write_bytes("shop.Café -> a:\r\n    void pay() -> b\r\n".encode(encoding))
                folded = harness.perfconv(stacks, "--proguard-mapping-file", mapping, "--to", "folded").stdout
                self.assertEqual(folded.decode(), "main;shop.Café.pay 3\n")

    def test_the_folder_of_mappings_serves_every_format_that_has_a_version(self):
        folder = self.scratch / "mappings" / "shop" / "41"
        folder.mkdir(parents=True)
        (folder / "mapping.txt.gz").write_bytes(gzip.compress(b"shop.Till -> a:\n    void pay() -> b\n"))
        header = "# app_package_name : shop\n# app_versioncode : 41\n"
        text = self.write("app.txt", header + "app 7/8 1.000000: 1 cpu-clock:\n\t10 a.b (/data/base.apk)\n\n")
        for target in ("simpleperf", "pprof"):
            with self.subTest(target):
                converted = self.scratch / target
                harness.perfconv(text, "--to", target, "-o", converted)
                profile = harness.to_pprof(converted, "--proguard-dir", self.scratch / "mappings")
                self.assertEqual(profile.samples[0].frames[0].function, "shop.Till.pay")

    def test_arkts_in_a_recording(self):
        key, source = "entry|entry|1.0.0|src/main/ets/a.ts", "entry/src/main/ets/Till.ets"
        frames = "".join(f"\t{column}0 q:[url:{key}:1:{column}] (/data/entry.hap)\n" for column in (2, 12))
        recording = self.scratch / "perf.data"
        text = self.write("app.txt", f"app 7/8 1.000000: 1 cpu-clock:\n{frames}\n")
        harness.perfconv(text, "--to", "hiperf", "-o", recording)
        # Columns 0 and 10 of the one compiled line come from the lines 2 and 7, counted from 0.
        maps = self.write("sourceMaps.map", json.dumps({key: {"sources": [source], "mappings": "AAEA,UAKA"}}))
        cache = self.write(
            "nameCache.json", json.dumps({source: {"IdentifierCache": {"#pay:1:4": "q", "#tip:6:9": "q"}}})
        )
        profile = harness.to_pprof(recording, "--source-map", maps, "--name-cache", cache)
        shown = [(frame.function, frame.file, frame.line) for frame in profile.samples[0].frames]
        self.assertEqual(shown, [("pay", source, 3), ("tip", source, 8)])


class Merging(harness.TestCase):
    def merge(self, *inputs, options=()):
        output = self.scratch / f"{len(list(self.scratch.iterdir()))}.pb.gz"
        harness.perfconv(*inputs, *options, "--symfs", harness.SYMFS, "-o", output)
        return output

    def java(self, event):
        return self.write(f"{event}.txt", JAVA.format(event=event))

    def test_grouping_makes_no_difference(self):
        inputs = [self.java("cycles"), OFFCPU, PERF, self.java("hw-cpu-cycles")]
        small = ("--no-thread-labels", "--granularity", "function")
        for options, cut in itertools.product([(), small], (1, 2, 3)):
            with self.subTest(options=options, cut=cut):
                at_once = self.merge(*inputs, options=options)
                parts = (inputs[:cut], inputs[cut:])
                merged = [self.merge(*part, options=options) if part[1:] else part[0] for part in parts]
                grouped = self.merge(*merged, options=options)
                self.assertEqual(*(content(harness.decode_pprof(path.read_bytes())) for path in (grouped, at_once)))

    def test_like_events_are_summed_and_equal_pids_are_not(self):
        inputs = [self.java(event) for event in ("cycles", "hw-cpu-cycles", "instructions")]
        profile = harness.to_pprof(*inputs)
        self.assertEqual(profile.events(), {"cpu-cycles": (2, 2), "instructions": (1, 1)})
        self.assertEqual(len(profile.types), 4)
        self.assertEqual(len({sample.labels["recording"] for sample in profile.samples}), 3)
        summed = harness.to_pprof(*inputs[:2], "--no-thread-labels")
        self.assertEqual([sample.labels for sample in summed.samples], [{}])


class Diff(harness.TestCase):
    def test_another_recording_of_the_same_program_passes(self):
        harness.perfconv("diff", "--fail-above", 5, "--symfs", harness.SYMFS, harness.DEMO, PERF)

    def test_a_slower_function_fails_and_heads_the_table(self):
        for options in ((), ("--normalize",)):
            result = harness.perfconv("diff", "--fail-above", 5, "--json", *options, harness.DEMO, SLOWER, status=4)
            first = json.loads(result.stdout)["events"][0]["functions"][0]
            self.assertIn("game::Renderer::shade", first["name"])
            self.assertFalse(first["change_is_noise"])
