"""The commands, options and exit statuses in 1.0.0's user docs keep working. See README.md."""

import gzip
import json
import os
import shlex
import shutil
from pathlib import Path
from struct import pack

import harness
import recording_builder as build
from translation import counting_recording

# The periods are powers of two, so their sum tells which samples were kept.
SCRIPT = """\
app 10/10 [000] 1.000000: 1 cpu-clock:
\t1000 work+0x1 (/bin/app)
\t2000 main+0x1 (/bin/app)

render 10/11 [001] 2.000000: 2 cpu-clock:
\t3000 draw+0x1 (/lib/libgl.so)
\t4000 loop+0x1 (/bin/app)
\t5000 start+0x1 (/bin/app)

other 20/20 [002] 3.000000: 4 cpu-clock:
\t6000 a.b+0x1 (/bin/other)

app 10/10 [000] 4.000000: 8 page-faults:
\t1000 work+0x1 (/bin/app)

"""
FILES = {
    "script.txt": SCRIPT,
    "mapping.txt": "shop.Basket -> a:\n    void total() -> b\n",
    "filter.txt": "GLOBAL_BEGIN 1500000000\nGLOBAL_END 2500000000\n",
    "cycles.txt": SCRIPT.replace("cpu-clock", "cycles"),
    "java.txt": "app 1/1 1.000000: 1 cpu-clock:\n\t1 a.b+0x1 (/base.dex)\n\t2 ExecuteNterpImpl+0x1 (/libart.so)\n\n",
    "base.folded": "parse 1000\nrest 1000\n",
    "new.folded": "parse 3000\nrest 1000\n",
    "kallsyms": "ffffffff80000000 T _text\nffffffff80000100 T from_kallsyms\nffffffff80000f00 T _etext\n",
}
KERNEL, CONTEXT_KERNEL = 0xFFFFFFFF80000000, 2**64 - 128
RECORDINGS = {
    "perf.data": "perf/demo.data",
    "dumps.data": "perf/stack-dumps.data",
    "android.data": "simpleperf/zstd.data",
    "offcpu.data": "simpleperf/offcpu.data",
    "unnamed.data": "simpleperf/no-symbols.data",
    "hiperf.data": "hiperf/app.data",
}

# An option in each spelling, its value, and the sum of the periods in script.txt that it keeps.
FILTERS = [
    ("--event", "page-faults", 8),
    ("--pid --include-pid --pids", "5,15-25", 4),
    ("--exclude-pid", "20", 11),
    ("--tid --include-tid --tids", "11", 2),
    ("--exclude-tid", "10", 6),
    ("--cpu", "1-2", 6),
    ("--comm --include-thread-name", "^(ren|oth)[[:alpha:]]+", 6),
    ("--comms", "render,othe", 2),
    ("--exclude-thread-name", r"r\w+r", 13),
    ("--include-process-name", "app", 11),
    ("--exclude-process-name", "app", 4),
    ("--dso", "libgl.so", 2),
    ("--dsos", "/lib/libgl.so,/bin/other", 6),
    ("--focus", "loop", 2),
    ("--ignore", "main", 14),
    ("--time", "0.5,2.5", 6),
    ("--time", ",0.5", 1),
    ("--time", "2.5,", 8),
    ("--filter-file", "filter.txt", 2),
]

# An option in each spelling, its value, the rest of the command, and what the output has only with that option.
# After a "!" comes what it has only without. "| dump" looks at the dump of the output.
FOLDED = "--to folded script.txt"
EFFECTS = [
    ("--symfs", "symfs", "--to folded perf.data", "game::Renderer::shade"),
    ("--symdir", "symfs/demo", "--symfs empty --to folded unnamed.data", "game::Renderer::shade"),
    ("--symbol-dir", "empty,symfs/demo", "--symfs empty --to folded unnamed.data", "game::Renderer::shade"),
    ("--kallsyms", "kallsyms", "--symfs empty --to folded kernel.data", "from_kallsyms"),
    ("--vmlinux", "vmlinux", "--symfs empty --to folded kernel.data", "from_vmlinux"),
    ("--proguard-mapping-file", "mapping.txt", "--to folded java.txt", "shop.Basket.total"),
    ("--no-inline", "", "--to folded inlined.txt", "!;inner"),
    ("--no-demangle", "", "--symfs empty --to folded android.data", "_ZNK4game8Renderer5shadeEd"),
    ("--unwind", "", "--symfs symfs --to perf -o - dumps.data | dump", '!"regs_user"'),
    ("--no-unwind --disable-unwind", "", "--symfs symfs --to folded dumps.data", "!;main;"),
    ("--raw", "", "--symfs empty --to folded hiperf.data", "BCStub_HandleCall"),
    ("--show-art-frames", "", "--to folded java.txt", "ExecuteNterpImpl"),
    ("--no-show-art-frames", "", "--show-art-frames --to folded java.txt", "!ExecuteNterpImpl"),
    ("--trace-offcpu", "on-cpu", "--symfs empty --to folded offcpu.data", "!nanosleep"),
    ("--trace-offcpu", "off-cpu", "--symfs empty --to folded offcpu.data", "!shade"),
    ("--trace-offcpu", "on-off-cpu", "--raw --symfs empty --to jsonl offcpu.data", '!"unit":"count"'),
    ("--trace-offcpu", "mixed-on-off-cpu", "--raw --symfs empty --to folded offcpu.data", "nanosleep"),
    ("--remove-method", "loop", FOLDED, "start;draw 2"),
    ("--aggregate-threads", "render|other", FOLDED, "render|other;a.b 4"),
    ("--tagroot", "comm", FOLDED, "process:app;start"),
    ("--tagroot", "thread_comm", FOLDED, "thread:render;start"),
    ("--max-chain-length", "1", FOLDED, "start;draw 2"),
    ("--remove-gaps", "1", "--symfs empty --to folded gap.data", "!;stray"),
    ("--mark-incomplete", "", "--symfs symfs --to folded dumps.data", "[incomplete stack]"),
    ("--show-event-counters", "", "--symfs empty --to jsonl counters.data", "instructions_counter"),
    ("--unify-events", "", "--to jsonl cycles.txt", '"cpu-cycles"'),
    ("--granularity", "address", "--granularity function --to jsonl places.txt", '!"period":7'),
    ("--granularity", "line", "--to jsonl places.txt", '"period":3'),
    ("--granularity", "function", "--to jsonl places.txt", '"period":7'),
    ("--no-thread-labels", "", FOLDED, "!render;"),
    ("-z --compress", "", "--symfs empty --to simpleperf -o - script.txt | bytes", "\x28\xb5\x2f\xfd"),
    ("--decompress", "", "--to simpleperf -o - android.data | bytes", "!\x28\xb5\x2f\xfd"),
    ("--legacy-symbols", "", "--to simpleperf -o - script.txt | dump", '"name":"FILE"'),
    ("--dedup-stack", "", "--to hiperf -o - script.txt | dump", '"type":197'),
    ("--percpu-samples", "", "--to firefox -o - script.txt", "CPU 2"),
    ("--annotate-frames", "", "--symfs empty --to folded android.data", "do_user_addr_fault_[k]"),
    ("--each-sample", "", "--to jsonl script.txt", '"time_ns":2000000000'),
    ("--rows", "1", "--to top script.txt", "!draw"),
    ("--rows", "1", "diff base.folded new.folded", "!rest"),
    ("--json", "", "info script.txt", '"events":['),
    ("--normalize", "", "diff --json base.folded new.folded", '"normalized":true'),
    ("-h --help", "", FOLDED, "--symdir"),
    ("-V --version", "", FOLDED, "perfconv "),
]

# An option in each spelling, and a value with which the result is the same as without it.
ACCEPTED = [
    ("-j --jobs", "0"),
    ("-j --jobs", "2"),
    ("-q --quiet", ""),
    ("--from", "perf-script"),
    ("--strict", ""),
    ("--debuginfod", ""),
    ("--max-memory", "1.5GiB"),
    ("--max-unpacked", "1T"),
    ("--max-name-length", "1K"),
    ("--ndk-path", "empty"),
    ("--show-tracing-data", ""),
    ("--log", "debug"),
]

# A command line, and its exit status.
COMMANDS = [
    ("perf.data -o profile.pb.gz", 0),
    ("perf.data --symdir symfs -o flame.html", 0),
    ("--to top --comm physics perf.data", 0),
    ("--to perf android.data -o linux.data", 0),
    ("--to hiperf -o merged.data perf.data android.data", 0),
    ("--from simpleperf --to pprof -o pprof.profile android.data", 0),
    ("perf.data android.data script.txt -o all.pb.gz", 0),
    ("info perf.data android.data", 0),
    ("dump perf.data", 0),
    ("diff --event samples base.folded new.folded", 0),
    ("diff base.folded new.folded -o change.html", 0),
    ("diff --to pprof base.folded new.folded -o change.pb.gz", 0),
    ("diff --fail-above 5 base.folded base.folded", 0),
    ("batch --timeout 600 --max-memory 1G -o profiles perf.data", 0),
    ("formats", 0),
    ("batch --help", 0),
    ("missing.data -o out", 1),
    ("--from hiperf android.data -o out", 1),
    ("--strict cut.data -o out", 1),
    ("--max-memory 1K perf.data -o out", 1),
    ("--max-unpacked 1K large.gz -o out", 1),
    ("--max-stack-depth 2 script.txt -o out", 1),
    ("--max-name-length 2 script.txt -o out", 1),
    ("--max-events 1 script.txt -o out", 1),
    ("--max-nesting 1 twice.gz -o out", 1),
    ("--max-nesting 2 twice.gz -o out", 0),
    ("--no-such-option perf.data", 2),
    ("perf.data -o ambiguous.data", 2),
    ("perf.data -o ambiguous.json", 2),
    ("perf.data -o ambiguous.txt", 2),
    ("cut.data -o out", 3),
    ("batch -o profiles cut.data", 3),
    ("diff --fail-above 5 base.folded new.folded", 4),
]

# A format, whether it is read, and the extension that chooses it for an output.
FORMATS = [
    ("perf", True, None),
    ("simpleperf", True, None),
    ("hiperf", True, None),
    ("pprof", True, ".pb.gz"),
    ("report-sample", True, ".trace"),
    ("perf-script", True, ".perf-script"),
    ("folded", True, ".folded"),
    ("firefox", False, ".firefox.json"),
    ("firefox", False, ".firefox.json.gz"),
    ("speedscope", False, ".speedscope.json"),
    ("perfetto", False, ".pftrace"),
    ("flamegraph", False, ".html"),
    ("top", False, ".top.txt"),
    ("jsonl", False, ".jsonl"),
]


def text_sample(second, period, *frames):
    return f"app 1/1 {second}.000000: {period} cpu-clock:\n" + "".join(f"\t{frame}\n" for frame in frames) + "\n"


def constructed_files():
    """The inputs for options that no small recording of the corpus shows."""
    symbols = build.symbol(0, size=0x100) + build.symbol(0x100, size=0x100, name_at=7)
    image = build.elf(build.symtab(symbols, b"_text\0from_vmlinux"), text_bytes=0x200)
    image = image.replace(pack("<Q", build.TEXT_VADDR), pack("<Q", KERNEL))
    image = image.replace(pack("<Q", build.TEXT_VADDR + 0x100), pack("<Q", KERNEL + 0x100))
    in_kernel = [build.mmap_kernel(KERNEL, KERNEL), build.sample(CONTEXT_KERNEL, KERNEL + 0x108, misc=build.KERNEL)]
    on_android = build.stored_symbols(b"/l", [(0, 16, b"__libc_init"), (16, 16, b"stray")])
    on_android[129] += b"android_version\00014\0"
    with_a_gap = [build.mmap(b"/l"), *(build.sample(build.PAGE + at, time=t) for t, at in enumerate((4, 20, 4), 1))]
    places = [(1, "10", 5), (2, "20", 5), (4, "30", 6)]
    return {
        "vmlinux": image,
        "kernel.data": build.recording(in_kernel),
        "gap.data": build.recording(with_a_gap, on_android),
        "counters.data": counting_recording("simpleperf"),
        "inlined.txt": text_sample(1, 1, "10 inner+0x1 (inlined)", "10 outer+0x1 (/app)"),
        "places.txt": "".join(text_sample(n, n, f"{at} f+0x1 (/app)\n  f.c:{line}") for n, at, line in places),
        "cut.data": (harness.CORPUS / "perf/demo.data").read_bytes()[:9000],
        "large.gz": gzip.compress(b"main 1\n" * 200_000),
        "twice.gz": gzip.compress(gzip.compress(b"main 1\n")),
    }


def spellings(names, value):
    """The words for each name of an option. The last name also comes with "_" for "-", and with "="."""
    for name in names.split():
        yield [name, value] if value else [name]
    other = name[:2] + name[2:].replace("-", "_")
    if value or other != name:
        yield [f"{other}={value}" if value else other]


class CommandLine(harness.TestCase):
    def setUp(self):
        super().setUp()
        for name, content in (FILES | constructed_files()).items():
            self.write(name, content)
        for name, source in RECORDINGS.items():
            shutil.copy(harness.CORPUS / source, self.scratch / name)
        shutil.copytree(harness.SYMFS, self.scratch / "symfs")
        (self.scratch / "empty").mkdir()

    def perfconv(self, command, *more, **options):
        environment = os.environ | {"DEBUGINFOD_URLS": ""}
        return harness.perfconv(*shlex.split(command), *more, cwd=self.scratch, env=environment, **options).stdout

    def output_of(self, command, *more):
        command, _, viewer = command.partition(" | ")
        output = self.perfconv(command, *more)
        return (self.perfconv("dump --json -", stdin=output) if viewer == "dump" else output).decode("latin-1")

    def kept(self, command, *more, **options):
        rows = map(json.loads, self.perfconv(f"--to jsonl {command}", *more, **options).splitlines())
        return sum(row["period"] for row in rows if row["table"] == "samples")

    def test_filters(self):
        for names, value, expected in FILTERS:
            for words in spellings(names, value):
                with self.subTest(words):
                    self.assertEqual(self.kept("script.txt", *words), expected)

    def test_options_that_change_the_output(self):
        for names, value, command, mark in EFFECTS:
            appears, text = not mark.startswith("!"), mark.removeprefix("!")
            with self.subTest(f"without {names}"):
                self.assertEqual(text in self.output_of(command), not appears)
            for words in spellings(names, value):
                with self.subTest(words):
                    self.assertEqual(text in self.output_of(command, *words), appears)

    def test_options_that_are_accepted(self):
        for names, value in ACCEPTED:
            for words in spellings(names, value):
                with self.subTest(words):
                    self.assertEqual(self.kept("script.txt", *words), 15)

    def test_ways_to_name_the_input(self):
        for words in [*spellings("-i --input --record-file", "script.txt"), ["--", "script.txt"]]:
            with self.subTest(words):
                self.assertEqual(self.kept("", *words), 15)
        for command in ("", "-", "--no-files"):
            with self.subTest(command):
                self.assertEqual(self.kept(command, stdin=SCRIPT.encode()), 15)
        self.assertEqual(self.kept("--symfs empty"), 186_000_000)  # perf.data

    def test_lists_of_values(self):
        self.assertEqual(self.kept("script.txt --tid 11 --tid 20"), 6)
        self.assertEqual(self.kept("-i script.txt --tid 11 20"), 6)

    def test_ways_to_name_the_output(self):
        for words in spellings("-o --output --output-file", "out.folded"):
            with self.subTest(words):
                self.perfconv("base.folded", *words)
                self.assertEqual((self.scratch / "out.folded").read_text(), FILES["base.folded"])
                (self.scratch / "out.folded").unlink()

    def test_exit_statuses(self):
        for command, status in COMMANDS:
            with self.subTest(command):
                self.perfconv(command, status=status)

    def test_formats_and_their_extensions(self):
        readable = harness.formats("read")
        self.assertIn("hiperf-proto", readable)
        for name, is_read, extension in FORMATS:
            with self.subTest(name):
                output = f"-o out{extension}" if extension else f"--to {name} -o {name}.data"
                self.assertEqual(json.loads(self.perfconv(f"script.txt {output} --report -"))["target"], name)
                if is_read:
                    self.assertIn(name, readable)
                    self.perfconv(f"info --from {name} {output.split()[-1]}")

    def test_batch_reads_paths_from_standard_input(self):
        for option, end in (("", "\n"), ("-", "\n"), ("-0", "\0"), ("--null", "\0")):
            with self.subTest(option):
                rows = self.perfconv(f"batch --to jsonl -o tables {option}", stdin=f"script.txt{end}".encode())
                self.assertEqual(json.loads(rows)["output"], "tables/script.txt.jsonl")

    def test_perf_to_profile(self):
        link = Path(harness.PERFCONV).with_name("perf_to_profile")
        if not link.exists():
            self.skipTest("needs the link perf_to_profile beside the command")
        output = self.write("profile", b"")
        harness.run(link, "-i", self.scratch / "android.data", "-o", output, "-f")
        self.assertEqual(harness.decode_pprof(output.read_bytes()).events(), {"cpu-clock": (79, 79_000_000)})
