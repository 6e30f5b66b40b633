"""--redact, with secrets planted in each kind of input and looked for in every format of output."""

import gzip
import json
import re
from collections import Counter
from struct import pack

import harness
import recording_builder as rb
from protobuf_builder import field, message

KERNEL_BASE = 0xFFFFFFFF9AC00000
KERNEL_IP = KERNEL_BASE + 0x123
REGISTER = 0x5EC2E75EC2E7
STRAY = 0x7A6B5C4D3E2F  # Stack memory, which a walk of frame pointers took for a return address.
RAW = 1 << 10
RECORDINGS = ("perf", "simpleperf", "hiperf")


def spellings(number):
    """As a recording, a protobuf and text have it. Its lowest bits may differ, as a caller's do."""
    varint = bytes((number >> shift) & 0x7F | 0x80 for shift in range(14, 42, 7))
    return [pack("<Q", number)[2:], varint, f"{number:x}"[:-3].encode(), str(number)[:-5].encode()]


SECRETS = {
    "kernel address": spellings(KERNEL_IP),
    "register": spellings(REGISTER),
    "stray address": spellings(STRAY),
    **{
        word: [f"SECRET{word}".encode()]
        for word in ("stack", "payload", "host", "command", "device", "folder", "meta", "label", "comment", "upload")
    },
}


def recording():
    def sample(ip, *chain, misc=rb.USER):
        raw = pack("<I", 20) + b"SECRETpayload".ljust(20, b"\0")
        dump = pack("<4Q", 2, REGISTER, ip, 16) + b"SECRETstack".ljust(16, b"\0") + pack("<Q", 16)
        return rb.sample(ip, *chain, misc=misc, tail=raw + dump)

    program = b"/home/SECRETfolder/shop"
    features = rb.stored_symbols(program, [(0, 16, b"main"), (16, 16, b"py::run:/srv/SECRETfolder/job.py")]) | {
        3: rb.string(b"SECREThost"),
        11: pack("<I", 3) + b"".join(map(rb.string, [b"simpleperf", b"record", b"./SECRETcommand"])),
        129: b"simpleperf_version\0001\0product_props\0SECRETdevice\0ticket\0SECRETmeta\0",
    }
    records = [
        rb.mmap_kernel(KERNEL_BASE, KERNEL_BASE),
        rb.side_record(rb.COMM, pack("<ii", 1, 1) + rb.padded(program)),
        rb.mmap(program),
        rb.mmap(b"/opt/SECRETfolder/never-sampled.so", page=3),
        sample(rb.PAGE + 20, rb.PAGE + 4, STRAY),
        sample(rb.PAGE + 4),
        sample(KERNEL_IP, misc=rb.KERNEL),
    ]
    return rb.recording(records, features, [rb.attr(rb.USUAL | RAW | rb.REGS_USER | rb.STACK_USER)])


SCRIPT = f"""# hostname : SECREThost
# cmdline : perf record -g ./SECRETcommand
shop 7/7 [000] 1.000000: 1 syscalls:sys_enter_openat: filename=SECRETpayload
\t{KERNEL_IP:x} do_open+0x3 (/lib/modules/SECRETfolder/fs.ko)
\t{KERNEL_IP:x} [unknown] ([unknown])
\t1010 (lambda at /src/my SECRETfolder (old)/a.cc:4:9)+0x1 (/data/app/SECRETfolder/base.apk!/lib/libshop.so)
\t1020 [unknown] ([anon:dalvik-/data/SECRETfolder/boot.art])
\t1000 main+0x1 (/home/SECRETfolder/shop)

"""
FOLDED = (
    f"main;go (SECRETfolder/a.rb:1);run (C:\\Users\\SECRETfolder\\job.py:3);"
    f"draw https://SECREThost/SECRETfolder/ui.js:7;0x{KERNEL_IP:x} 5\n"
)


def pprof():
    text = [b"", b"cpu", b"nanoseconds", b"/home/SECRETfolder/shop", b"main", b"src/SECRETfolder/main.go", b"user"]
    text += [b"SECRETlabel", b"SECRETcomment", b"https://SECREThost/", b"ab12", b"/opt/SECRETfolder/unused.so"]
    return b"".join(
        [
            field(1, message(1, 2)),
            field(2, message(1, 5, message(6, 7))),
            field(3, message(1, 0x1000, 0x2000, 0, 3, 10)),
            field(3, message(2, 0x3000, 0x4000, 0, 11)),
            field(4, message(1, 1, 0x1010, message(1, 12))),
            field(5, message(1, 4, 4, 5)),
            *(field(6, each) for each in text),
            field(13, 8),
            field(15, 9),
        ]
    )


def unpacked(data):
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def secrets_in(data):
    return {name for name, forms in SECRETS.items() if any(form in data for form in forms)}


class Redact(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.inputs = [
            self.write(f"SECRETupload/{name}", content)
            for name, content in (("a.data", recording()), ("b.txt", SCRIPT), ("c.txt", FOLDED), ("d.pb", pprof()))
        ]
        self.runs = 0

    def everything_written(self, *arguments):
        """The output, the names and contents of the files beside it, and the report."""
        self.runs += 1
        folder = self.scratch / str(self.runs)
        folder.mkdir()
        harness.perfconv(*arguments, "-o", "out", "--report", "report", cwd=folder)
        files = [path for path in folder.rglob("*") if path.is_file()]
        return b"".join(str(path).encode() + unpacked(path.read_bytes()) for path in files)

    def conversions(self):
        for target in harness.formats("write"):
            for sources in ([each] for each in self.inputs):
                yield ["--to", target, *sources]
            yield ["--to", target, "--unify-events", *self.inputs[:2], self.inputs[3]]
            yield ["--to", target, "--raw", "--no-unwind", self.inputs[0]]
        yield ["--to", "jsonl", "--each-sample", self.inputs[1]]
        for target in ([], ["--to", "pprof"], ["--to", "flamegraph"], ["--to", "svg"]):
            yield ["diff", *target, self.inputs[3], self.inputs[3]]

    def test_no_output_holds_a_secret(self):
        exposed = set()
        for arguments in self.conversions():
            with self.subTest(arguments):
                self.assertEqual(secrets_in(self.everything_written(*arguments, "--redact")), set())
                if exposed != set(SECRETS):
                    exposed |= secrets_in(self.everything_written(*arguments))
        self.assertEqual(exposed, set(SECRETS), "each secret has to show without the option")

    def test_inputs_that_are_left_out_lose_their_folders(self):
        demo = harness.DEMO.read_bytes()
        for name, content in (("a", demo), ("copy", demo), ("bad", demo[:200])):
            self.write(f"SECRETupload of ann/{name}", content)
        self.write("SECRETupload/new/a", demo)
        self.write("SECRETupload/new/README", "Hello, this is no profile.")
        folders = ["SECRETupload of ann", "SECRETupload"]
        for command in ([], ["diff"]):
            options = ["--redact", "--keep-going", "-o", "page.html", "--report", "-"]
            result = harness.perfconv(*command, *folders, *options, cwd=self.scratch, status=3)
            self.assertIn(b"not merged: bad: ", result.stderr)
            self.assertNotIn(b"SECRET", result.stdout + result.stderr + (self.scratch / "page.html").read_bytes())

    def test_a_listing_does_not_say_where_its_source_is(self):
        source = ["--source", "integrate", "--source-dir", harness.CORPUS / "demo", "--symfs", harness.SYMFS]
        self.assertIn(b", in demo.cpp\n", harness.perfconv("top", "--redact", *source, harness.DEMO).stdout)

    def test_a_process_loses_the_arguments_in_its_name(self):
        source = self.write("py-spy.folded", 'process 12:"python job.py hunter2";run 1\n')
        self.assertEqual(harness.to_pprof("--redact", source).functions(), {"process 12", "run"})
        source = self.write("text", "job --key=hunter2 7/7 1.000000: 1 cpu-clock:\n\t10 run (/app)\n\n")
        self.assertEqual(harness.to_pprof("--redact", source).samples[0].labels["thread"], "job")

    def test_a_pipe_holds_none(self):
        for target in RECORDINGS:
            out = harness.perfconv("--redact", "--to", target, "-o", "-", self.inputs[0]).stdout
            self.assertEqual(secrets_in(out), set(), target)

    def test_names_keep_their_files(self):
        script, folded = (harness.to_pprof("--redact", each) for each in self.inputs[1:3])
        self.assertEqual(script.functions(), {"main", "(lambda at a.cc:4:9)", "do_open"})
        self.assertEqual(
            {each.file for each in script.mappings}, {"shop", "libshop.so", "fs.ko", "[anon:dalvik-boot.art]"}
        )
        self.assertEqual(folded.functions(), {"main", "go (a.rb:1)", "run (job.py:3)", "draw ui.js:7", "0x0"})
        [frame] = harness.to_pprof("--redact", self.inputs[3]).samples[0].frames
        self.assertEqual((frame.file, frame.line, frame.mapping.build_id), ("main.go", 12, "ab12"))

    def test_names_with_slashes_that_are_no_paths_stay(self):
        names = [
            "net/http.(*conn).serve",
            "java/lang/String.length",
            "operator/(a, b)",
            "operator /(a, b/c)",
            "kworker/0:1",
        ]
        source = self.write("names.folded", ";".join(names) + " 1\n")
        self.assertEqual(harness.to_pprof("--redact", source).functions(), set(names))

    def test_a_merge_does_not_bring_back_the_path_of_a_known_build(self):
        other = self.write("e.pb", pprof() + field(9, 1))
        self.assertEqual(secrets_in(self.everything_written("--redact", "--to", "jsonl", self.inputs[3], other)), set())

    def test_real_recordings_keep_names_build_ids_times_and_weights(self):
        def essence(*arguments):
            text = harness.perfconv("--raw", "--no-inline", "--to", "perf-script", "-o", "-", *arguments).stdout
            profile = harness.to_pprof("--raw", "--no-inline", *arguments)
            stacks = {name: profile.stacks(name) for name in profile.types}
            frames = (frame for sample in profile.samples for frame in sample.frames)
            builds = {frame.mapping.build_id.rstrip("0") for frame in frames if frame.mapping}
            return stacks, builds, Counter(re.findall(rb" (\d+\.\d+): ", text))

        for source in (
            "simpleperf/demo.data",
            "perf/stack-dumps.data",
            "perf/tracepoint.data",
            "simpleperf/offcpu.data",
        ):
            for target in RECORDINGS:
                with self.subTest(source=source, target=target):
                    plain, redacted = self.scratch / "plain", self.scratch / "redacted"
                    common = ["--symfs", harness.SYMFS, "--unwind", "--to", target, harness.CORPUS / source]
                    harness.perfconv(*common, "-o", plain)
                    harness.perfconv(*common, "--redact", "-o", redacted)
                    self.assertEqual(
                        essence("--symfs", self.scratch, redacted), essence("--symfs", self.scratch, plain)
                    )
                    self.assertEqual(self.private(redacted), [])

    def test_the_recorders_own_tools_read_it(self):
        out = self.scratch / "out"
        harness.perfconv("--redact", "--to", "perf", harness.CORPUS / "perf" / "tracepoint.data", "-o", out)
        listed = harness.run(harness.require("perf"), "script", "-G", "-i", out).stdout
        self.assertEqual(listed.count(b"syscalls:sys_enter_clock_nanosleep"), 10)
        harness.perfconv("--redact", "--to", "simpleperf", harness.CORPUS / "simpleperf" / "offcpu.data", "-o", out)
        self.assertIn(b"Time in ns", harness.run(harness.require("simpleperf"), "report", "-i", out).stdout)

    def private(self, source):
        return [item["code"] for item in json.loads(harness.perfconv("info", "--json", source).stdout)["private"]]

    def test_info_lists_what_there_is(self):
        of_recording = ["stack-memory", "registers", "tracepoint-payloads", "command", "host", "device"]
        self.assertEqual(self.private(self.inputs[0]), [*of_recording, "annotations", "folders", "kernel-addresses"])
        self.assertEqual(
            self.private(self.inputs[1]), ["tracepoint-payloads", "command", "host", "folders", "kernel-addresses"]
        )
        self.assertEqual(self.private(self.inputs[3]), ["annotations", "folders"])
        harness.perfconv("--redact", *self.inputs[:2], "-o", self.scratch / "clean.pb.gz")
        self.assertEqual(self.private(self.scratch / "clean.pb.gz"), [])
        self.assertEqual(self.private(self.write("plain.folded", "main;work 1\n")), [])
        self.assertRegex(
            harness.perfconv("info", self.inputs[0]).stdout, rb"--redact.*\n  stack memory.*in 3 samples\n"
        )
