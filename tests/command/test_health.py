"""Findings, the weight of missing names, and `info` under filters."""

import json
from struct import pack

import harness
import recording_builder as rb

LOST, THROTTLE = 2, 5
FUNCTIONS = [b"main", b"work", b"leaf", b"_start", b"__libc_start_main", b"__libc_start_call_main"]
MAIN, WORK, LEAF, ENTRY, START_MAIN, CALL_MAIN = (rb.PAGE + 16 * i + 4 for i in range(len(FUNCTIONS)))
NOWHERE = 0x2E6F6F66
SYMFS = ["--symfs", harness.SYMFS]


def command(line):
    return {11: pack("<I", len(line.split())) + b"".join(map(rb.string, line.split()))}


def recording(records, line=b"", attrs=None):
    features = rb.stored_symbols(b"/app", [(16 * i, 16, name) for i, name in enumerate(FUNCTIONS)])
    return rb.recording([rb.mmap(b"/app"), *records], features | (command(line) if line else {}), attrs)


def samples(count, *chain):
    return [rb.sample(*chain)] * count


WHOLE = samples(200, LEAF, WORK, MAIN)


class Findings(harness.TestCase):
    def findings(self, source, *options):
        """By code. `info`, a conversion's report and its summary have to agree."""
        path = self.write("input", source) if isinstance(source, bytes | str) else source
        found = json.loads(harness.perfconv("info", "--json", path, *options).stdout)["findings"]
        result = harness.perfconv(path, *options, "-o", self.scratch / "out.pb.gz", "--report", "-")
        self.assertEqual(json.loads(result.stdout)["findings"], found)
        described = harness.perfconv("info", path, *options).stdout
        for finding in found:
            for text in (result.stderr, described):
                self.assertIn(f"{finding['text']}; {finding['advice']}", text.decode())
        return {finding["code"]: f"{finding['text']}; {finding['advice']}" for finding in found}

    def assert_finds(self, source, code, pattern, *options):
        found = self.findings(source, *options)
        self.assertEqual(list(found), [code])
        self.assertRegex(found[code], pattern)

    def test_sound_recordings_get_none(self):
        for name in ("perf/demo.data", "simpleperf/demo.data", "hiperf/app.data", "folded/demo.folded"):
            self.assertEqual(self.findings(harness.CORPUS / name, *SYMFS), {}, name)
        for chain in ([MAIN], [LEAF, MAIN, NOWHERE], [LEAF, WORK], [LEAF, CALL_MAIN, START_MAIN, ENTRY]):
            self.assertEqual(self.findings(recording(samples(200, *chain) + WHOLE[:1])), {}, chain)

    def test_no_call_chains(self):
        flat = [rb.record(rb.SAMPLE, pack("<Qii2Q", LEAF, 1, 1, 1, 1))] * 200
        attrs = [rb.attr(rb.USUAL & ~rb.CALLCHAIN)]
        self.assert_finds(recording(flat, attrs=attrs), "no-call-chains", "`simpleperf record -g`")
        self.assert_finds(rb.recording(flat, attrs=attrs), "no-call-chains", "`perf record -g`")
        # A translation always has the field, so there the command tells.
        self.assert_finds(recording(samples(200, LEAF), b"simpleperf record ./app -g"), "no-call-chains", "-g")
        self.assert_finds(recording(samples(200, LEAF)), "no-call-chains", "-g")  # Nor has a redacted one a command.
        self.assert_finds(recording(samples(200, LEAF), b"hiperf record -g a,b ./app"), "no-call-chains", "-s dwarf")
        source = self.write("flat", recording(samples(200, LEAF), b"simpleperf record ./app"))
        result = harness.perfconv(source, "--remove-method", "work", "-o", self.scratch / "out.pb.gz")
        self.assertIn(b"no-call-chains", result.stderr)

    def test_a_translation_is_judged_by_the_recorder_that_ran(self):
        source = recording(samples(200, LEAF) + WHOLE, b"/usr/bin/perf record -g ./app")
        self.assert_finds(source, "broken-stacks", "`perf record --call-graph dwarf`")
        self.assertNotIn(b"sound", harness.perfconv("info", self.write("input", source)).stdout)

    def test_broken_stacks(self):
        for chain in ([LEAF], [LEAF, NOWHERE], [LEAF, WORK, NOWHERE], [LEAF, START_MAIN, ENTRY]):
            with self.subTest(chain):
                source = recording(samples(200, *chain) + WHOLE, b"simpleperf record --call-graph fp ./app")
                self.assert_finds(source, "broken-stacks", r"^50% .*\(in app\).*--call-graph dwarf")
        self.assertEqual(self.findings(recording(samples(20, LEAF) + WHOLE)), {})
        self.assertEqual(self.findings(recording(samples(200, LEAF) + WHOLE, b"simpleperf record -g ./app")), {})

    def test_cut_stacks(self):
        for chain in ([LEAF], [LEAF, WORK], [LEAF, WORK, WORK]):
            source = recording(samples(50, *chain) + WHOLE, b"simpleperf record --call-graph dwarf,512 ./app")
            self.assert_finds(source, "cut-stacks", r"^20% .*512 bytes.*dwarf,65528")
        self.assertEqual(self.findings(recording(WHOLE, b"simpleperf record --call-graph dwarf,512 ./app")), {})
        self.assert_finds(recording(samples(50, *[WORK] * 127) + WHOLE), "cut-stacks", "^20% .*perf_event_max_stack")

    def test_lost_and_throttled_samples(self):
        lost = recording([*WHOLE, rb.side_record(LOST, pack("<2Q", 0, 50))])
        self.assert_finds(lost, "lost-samples", r"lost 20% of the samples \(50\).*`-m 4096`")
        throttled = recording([*WHOLE, *[rb.side_record(THROTTLE, bytes(24))] * 3])
        self.assert_finds(throttled, "lost-samples", "throttled sampling 3 times.* -f")
        self.assertEqual(self.findings(recording([*WHOLE * 10, rb.side_record(LOST, pack("<2Q", 0, 1))])), {})
        for source in (lost, throttled):
            copy = harness.perfconv(self.write("input", source), "--to", "simpleperf", "-o", self.scratch / "copy")
            self.assertIn(b"lost-samples", copy.stderr)

    def test_few_samples(self):
        self.assert_finds(recording(WHOLE[:99]), "few-samples", "only 99 samples.*--duration")
        self.assertEqual(self.findings(recording(WHOLE[:100])), {})
        self.assert_finds(
            recording(WHOLE + samples(1, MAIN)), "few-samples", "only 1 sample,.*filter", "--ignore", "leaf"
        )
        every_tracepoint = recording(WHOLE[:5], attrs=[rb.attr(kind=2, config=7)])
        self.assertEqual(self.findings(every_tracepoint), {})

    def test_a_merge_names_the_input_and_counts_all_samples(self):
        good, bad = self.write("good", recording(WHOLE[:60])), self.write("bad", recording(samples(60, LEAF, NOWHERE)))
        report = json.loads(harness.perfconv(good, bad, "-o", self.scratch / "out.pb.gz", "--report", "-").stdout)
        self.assertEqual([(each["code"], each["input"]) for each in report["findings"]], [("broken-stacks", str(bad))])

    def test_callers_do_not_grow_because_the_base_lost_them(self):
        broken = self.write("broken", recording(samples(150, LEAF) + WHOLE[:50]))
        whole = self.write("whole", recording(WHOLE))
        for sides, name in (((broken, whole), b"base"), ((whole, broken), b"new")):
            table = harness.perfconv("diff", "--fail-above", 5, *sides).stdout
            self.assertRegex(table, b"^Warning: The " + name + b" side has more broken or cut stacks: 75% against 0%")
            self.assertNotIn(b"Slower", table)

    def test_a_merge_is_judged_on_the_event_that_it_shows(self):
        waits = harness.CORPUS / "simpleperf" / "offcpu.data"
        result = harness.perfconv("--to", "top", harness.DEMO, waits, "-o", self.scratch / "out", "--report", "-")
        self.assertNotIn("few-samples", [each["code"] for each in json.loads(result.stdout)["findings"]])

    def test_unused_options(self):
        for option, value in (("--comm", "nobody"), ("--focus", "nothing"), ("--event", "x"), ("--time", "900,")):
            self.assert_finds(harness.DEMO, "unused-option", f"^{option} .*matches no sample", option, value, *SYMFS)
        other = self.write("other/lib.so", rb.elf([rb.BUILD_ID_NOTE])).parent
        for source in (harness.DEMO, harness.CORPUS / "perf" / "demo.data"):
            self.assert_finds(
                source, "unused-option", f"--symdir {other} ", "--symdir", other, "--symdir", harness.SYMFS
            )
        mapping = self.write("mapping.txt", "shop.Basket -> a.b:\n")
        result = harness.perfconv(harness.DEMO, "--proguard-mapping-file", mapping, "-o", self.scratch / "out.pb.gz")
        self.assertIn(b"unused-option: --proguard-mapping-file", result.stderr)

    def test_a_pasted_name_is_found_or_said_to_be_a_pattern(self):
        names = ["physics(int)", "physics(float)", "a::operator[](long)", "main.(*T).Run", "operator+=(x)"]
        source = self.write("names.folded", "".join(f"main;{name} 1\n" for name in names))
        for name in names:
            self.assertEqual(harness.to_pprof(source, "--focus", name).functions(), {"main", name})
            self.assertEqual(harness.to_pprof(source, "--remove-method", name).functions(), {"main", *names} - {name})
        self.assert_finds(source, "unused-option", "was read both as a pattern", "--focus", "physics(long)")
        self.assertIn(b"bad pattern", harness.perfconv(source, "--focus", "physics(", status=2).stderr)


class Info(harness.TestCase):
    def info(self, *arguments):
        return json.loads(harness.perfconv("info", "--json", *arguments).stdout)

    def test_it_obeys_filters_as_a_conversion_does(self):
        whole = harness.to_pprof(harness.DEMO, *SYMFS)
        inlined = next(frame.function for sample in whole.samples for frame in sample.frames if frame.inlined)
        tid = whole.samples[0].labels["tid"]
        for option in (
            ["--tid", tid],
            ["--time", "50ms,"],
            ["--focus", inlined],
            ["--ignore", inlined],
            ["--dso", "demo"],
        ):
            with self.subTest(option):
                expected = harness.to_pprof(harness.DEMO, *SYMFS, *option).events()
                events = self.info(harness.DEMO, *SYMFS, *option)["events"]
                self.assertEqual({each["name"]: (each["samples"], each["period"]) for each in events}, expected)
                self.assertNotIn(expected, (whole.events(), {}))

    def test_missing_names_are_listed_by_weight(self):
        wide = [rb.sample(3 * rb.PAGE + i, MAIN) for i in range(20)]
        maps = [rb.mmap(b"/wide.so", page=3), rb.mmap(b"/hot.so", page=4)]
        source = self.write("input", recording([*maps, *wide, *samples(180, 4 * rb.PAGE, MAIN), *WHOLE]))
        report = harness.perfconv(source, "-o", self.scratch / "out.pb.gz", "--report", "-")
        for document in (self.info(source), json.loads(report.stdout)):
            listed = [(each["path"], each["percent"]) for each in document["modules_without_names"]]
            self.assertEqual(listed, [("/hot.so", 45), ("/wide.so", 5)])
        self.assertIn(b"hot.so (45.0% of the weight", report.stderr)
        self.assertIn(b"45.0%  /hot.so", harness.perfconv("info", source).stdout)
