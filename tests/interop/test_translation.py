"""The real perf and simpleperf read our translations, and see the samples of the source."""

import re
import shlex
import struct
from collections import Counter

import harness
import translation
from translation import DIALECTS, Builder, Event, Seen, Story, frame_key, samples, translate, words

PERF_DEMO = harness.CORPUS / "perf" / "demo.data"
PERF_HEAD = re.compile(r" *(.*?) +(-?\d+)/(-?\d+) +(\d+)\.(\d{9}): +(\d+) +(\S+): *")
PERF_FRAME = re.compile(r"\s*[0-9a-f]+ (.*?) \(((?:[^()]|\([^()]*\))*)\)")


class Consumer:
    """What is asked of both tools."""

    def check(self, source, expected, *options):
        output = self.scratch / "out"
        report = translate(source, self.target, output, *options)
        seen = sorted(self.read(output, report))
        self.assertEqual(len(seen), len(expected))
        for theirs, ours in zip(seen, map(self.as_shown, expected), strict=True):
            pairs = zip(theirs.stack, ours.stack, strict=True)
            stack = tuple(mine if self.is_own_quirk(shown, mine) else shown for shown, mine in pairs)
            self.assertEqual(theirs._replace(stack=stack), ours)

    def as_shown(self, sample):
        return sample

    def test_the_corpus(self):
        for source in harness.recordings(*DIALECTS):
            with self.subTest(source=source):
                self.check(source, samples(source, "--symfs", harness.SYMFS), "--raw", "--symfs", harness.SYMFS)

    def test_random_recordings(self):
        for seed, options in enumerate(self.option_sets):
            with self.subTest(seed=seed):
                story = Story(seed + 3, reuses_tids=True)
                self.check(self.write("source", story.builder.finish()), story.samples, *options)

    def test_forks_and_exits_in_any_order(self):
        for seed in range(6):
            with self.subTest(seed=seed):
                source = self.write("source", translation.churning_recording(seed))
                self.check(source, samples(source))

    def test_folded(self):
        output = self.scratch / "out"
        report = translate(self.write("source", "main;work 30\nmain 1\n"), self.target, output)
        seen = [(s.event, s.period, s.stack) for s in self.read(output, report)]
        self.assertEqual(seen, [("samples", 30, ("work", "main")), ("samples", 1, ("main",))])


class Perf(Consumer, harness.TestCase):
    target = "perf"
    option_sets = ((), ("-z",), ())

    def perf(self, *arguments, stdin=None):
        environment = {"PATH": "/usr/bin:/bin", "PERF_CONFIG": "/dev/null"}
        return harness.run(harness.require("perf"), *arguments, stdin=stdin, env=environment).stdout.decode()

    def is_own_quirk(self, shown, expected):
        """perf has names of its own for anonymous memory and the vDSO."""
        return shown.startswith("?tmpperf") and expected in ("?heap", "?vdso")

    def hinted_options(self, report):
        [command] = re.findall(r"perf report (-i .*?)['\"]", str(report))
        return ["-f", *shlex.split(command)]

    def read(self, _path, report):
        fields = ("--ns", "--no-inline", "--show-kernel-path", "-F", "comm,pid,tid,time,period,event,ip,sym,dso")
        for block in self.perf("script", *self.hinted_options(report), *fields).split("\n\n")[:-1]:
            head, *lines = block.split("\n")
            thread, pid, tid, seconds, nanoseconds, period, event = PERF_HEAD.fullmatch(head).groups()
            frames = [[part.replace("[unknown]", "") for part in PERF_FRAME.fullmatch(x).groups()] for x in lines]
            stack = tuple(self.frame(*frame) for frame in frames)
            yield Seen(int(seconds + nanoseconds), event, int(pid), int(tid), thread, int(period), stack)

    def frame(self, function, module):
        return frame_key(function, translation.KERNEL if module.endswith("kallsyms") else module)

    def test_report(self):
        report = translate(harness.DEMO, "perf", self.scratch / "out")
        text = self.perf("report", *self.hinted_options(report), "--stdio", "--header", "-g", "none")
        self.assertIn("game::Renderer::shade", text)
        self.assertIn("# arch : x86_64", text)

    def test_forks_and_exits_have_their_times(self):
        builder = Builder("simpleperf")
        builder.comm(1, 1, "init")
        builder.fork(2, 2, 1)
        builder.sample((2, 2), [0x1234])
        builder.exit(2, 2)
        report = translate(self.write("source", builder.finish()), "perf", self.scratch / "out")
        text = self.perf("script", *self.hinted_options(report), "--ns", "--show-task-events")
        seen = re.findall(r"([\d.]+): PERF_RECORD_((?:FORK|EXIT)\S+)", text)
        self.assertEqual(seen, [("0.000003000", "FORK(2:2):(1:1)"), ("0.000005000", "EXIT(2:2):(2:2)")])

    def test_a_copy_has_its_names(self):
        harness.perfconv("--to", "perf", "--symfs", harness.SYMFS, "-o", self.scratch / "out", PERF_DEMO)
        fields = ("--no-inline", "-F", "tid,time,ip,sym")
        copied = self.perf("script", "-f", "-i", self.scratch / "out", "--symfs", self.scratch / "out.symfs", *fields)
        self.assertIn("game::Renderer::shade", copied)
        self.assertEqual(copied, self.perf("script", "-f", "-i", PERF_DEMO, "--symfs", harness.SYMFS, *fields))

    def test_tracepoint_fields(self):
        source = harness.CORPUS / "simpleperf" / "tracepoint.data"
        translate(source, "perf", self.scratch / "out")
        piped = harness.perfconv("--to", "perf", source).stdout
        for text in self.perf("script", "-f", "-i", self.scratch / "out"), self.perf("script", "-i", "-", stdin=piped):
            self.assertIn("which_clock: 0x00000000", text)

    def test_pipe_mode(self):
        for options in (), ("-z",):
            piped = harness.perfconv("--to", "perf", *options, harness.DEMO).stdout
            lines = self.perf("script", "-i", "-", "-G", "-F", "comm,tid,event", stdin=piped).splitlines()
            expected = Counter((s.thread, str(s.tid), f"{s.event}:") for s in samples(harness.DEMO))
            self.assertEqual(Counter(tuple(line.strip().rsplit(None, 2)) for line in lines), expected)


class Simpleperf(Consumer, harness.TestCase):
    target = "simpleperf"
    option_sets = ((), ("-z",), ("--legacy-symbols",))

    def simpleperf(self, *arguments):
        return harness.run(harness.require("simpleperf"), *arguments).stdout.decode()

    def as_shown(self, sample):
        """report-sample gives no pid, may give a later name of the thread, and ends a stack before the first
        caller that is in no mapping."""
        stack = sample.stack
        return sample._replace(pid=0, thread="", stack=stack[: stack.index("?", 1)] if "?" in stack[1:] else stack)

    def is_own_quirk(self, shown, expected):
        """simpleperf tries the kernel for a module's unnamed address, and names frames from this machine's files."""
        in_module = expected.endswith("ko") and shown == "?kernelkallsyms"
        return in_module or (expected.startswith(("?kernel", "?usr")) and not shown.startswith("?"))

    def read(self, path, _report):
        options = ("--show-callchain", "--show-art-frames", "--remove-gaps", 0, "--symdir", self.scratch)
        for block in re.findall(
            r"^sample:\n((?: .*\n)+)", self.simpleperf("report-sample", "-i", path, *options), re.M
        ):
            value = dict(re.findall(r"^  (\w+): (.*)", block, re.M))
            frames = re.findall(r"file: (.*)\n +symbol: (.*)", block)
            stack = tuple(frame_key(None if "[+" in f else f, None if m == "unknown" else m) for m, f in frames)
            who = int(value["thread_id"]), ""
            yield Seen(int(value["time"]), value["event_type"], 0, *who, int(value["event_count"]), stack)

    def test_report(self):
        output = self.scratch / "out"
        translate(harness.CORPUS / "perf" / "tracepoint.data", "simpleperf", output, "--symfs", harness.SYMFS)
        self.assertIn("game::Renderer::shade", self.simpleperf("report", "-g", "-i", output))
        self.assertIn("which_clock: 0x0", self.simpleperf("dump", output))

    def test_tracing_data_too_large_for_one_record(self):
        lines = "name: big\nID: 7\nformat:\n\tfield:int answer;\toffset:0;\tsize:4;\tsigned:1;\n\nprint fmt: "
        description = (lines + "x" * 150000).encode()
        tracing = b"\x17\x08\x44tracing0.5\0\0\x08\0\x10\0\0header_page\0" + words(0) + b"header_event\0" + words(0)
        tracing += struct.pack("<II5sIQ", 0, 1, b"demo", 1, len(description)) + description + bytes(8)
        builder = Builder("perf", [Event("demo:big", 2, 7)], translation.RAW_FIELD, {1: tracing})
        builder.sample((1, 1), [0x1234], tail=struct.pack("<II", 4, 42))
        for options in (), ("-z",):
            translate(self.write("source", builder.finish()), "simpleperf", self.scratch / "out", *options)
            self.assertIn("answer: 42", self.simpleperf("dump", self.scratch / "out"))

    def test_a_copy_gains_the_names_that_were_not_stored(self):
        bare, copy = self.scratch / "bare", self.scratch / "copy"
        translate(PERF_DEMO, "simpleperf", bare)
        harness.perfconv("--to", "simpleperf", "--symfs", harness.SYMFS, "-o", copy, bare)
        self.assertNotIn("game::Renderer::shade", self.simpleperf("report", "-i", bare))
        self.assertIn("game::Renderer::shade", self.simpleperf("report", "-i", copy))

    def test_report_sample_has_simpleperfs_addresses(self):
        builder = Builder("simpleperf", symbols={"/lib/a.ko": [(0x40, 8, "in_module")], translation.KERNEL: []})
        entry = translation.text("/a.so") + struct.pack("<IQI", 2, 0x21000, 1)
        entry += struct.pack("<QI", 0x21050, 0x20) + translation.text("linked_elsewhere") + words(0x1000)
        builder.features[128] = builder.own_features()[128] + translation.sized(entry)
        builder.map(-1, 2**63, 0x1000, 0, translation.KERNEL)
        builder.map(-1, 2**63 + 0x4000, 0x1000, 0, "/lib/a.ko")
        builder.map(1, 0x7000, 0x1000, 0x1000, "/a.so")
        builder.sample((1, 1), [0x705C, 0x7064, 0x7800], [2**63 + 0x4044, 2**63 + 0x10])
        source = self.write("source", builder.finish())
        harness.perfconv("--to", "report-sample", "-o", self.scratch / "ours", source)
        theirs = self.simpleperf("report-sample", "--show-callchain", "--remove-gaps", 0, "-i", source)
        ours = self.simpleperf("report-sample", "--dump-protobuf-report", self.scratch / "ours")
        self.assertIn("vaddr_in_file: 2105c", theirs)
        self.assertEqual(re.findall("vaddr_in_file: .*", ours), re.findall("vaddr_in_file: .*", theirs))

    def test_counters(self):
        translate(self.write("source", translation.counting_recording("hiperf")), "simpleperf", self.scratch / "out")
        text = self.simpleperf("report", "-i", self.scratch / "out", "--csv", "--print-event-count", "--sort", "pid")
        self.assertIn("EventCount_instructions", text)
        self.assertRegex(text, r"100.00%,1200,12,1")

    def test_thread_names(self):
        story = Story(9, reuses_tids=True)
        translate(self.write("source", story.builder.finish()), "simpleperf", self.scratch / "out")
        text = self.simpleperf("report", "-i", self.scratch / "out", "--csv", "-n", "--sort", "comm,pid,tid")
        rows = re.findall(r"^[\d.]+%,(\d+),(.*),(\d+),(\d+),\d+,(.*)$", text, re.M)
        expected = Counter((s.thread, str(s.pid), str(s.tid), s.event) for s in story.samples)
        self.assertEqual({tuple(key): int(count) for count, *key in rows}, expected)
