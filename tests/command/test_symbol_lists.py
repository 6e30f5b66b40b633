"""Perf maps and kallsyms as people save them, and what an upload can make us read."""

import gzip
import json
import os
import struct

import harness
import recording_builder as build

CODE, KERNEL = 0x50000, 0xFFFFFFFF81000000
PERF_MAP = f"{CODE:x} 10 first one\n{CODE + 16:x} 10 zwölf\n"
KALLSYMS = f"{KERNEL:x} T _text\n{KERNEL + 16:x} t second\n{KERNEL + 2**30:x} t play\t[snd]\n"


def record(kind, misc, body):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def stream(misc, path, start, pgoff, addresses, pid=7):
    attr = struct.pack("<IIQQQ", 1, 64, 0, 1, 3).ljust(64, b"\0")  # cpu-clock with IP and TID
    mapping = struct.pack("<iIQQQ", pid, 7, start, 2**30 + 4096, pgoff) + path.ljust(256, b"\0")
    samples = [record(9, misc, struct.pack("<QII", address, 7, 7)) for address in addresses]
    return b"PERFILE2" + struct.pack("<Q", 16) + record(64, 0, attr) + record(1, misc, mapping) + b"".join(samples)


IN_JIT = stream(2, b"//anon", CODE, 0, [CODE, CODE + 16])
IN_KERNEL = stream(1, b"[kernel.kallsyms]_text", KERNEL, KERNEL, [KERNEL, KERNEL + 16, KERNEL + 2**30], pid=-1)


def ways_to_save(text):
    windows = text.replace("\n", "\r\n")
    untidy = "Symbols of the shop\n\n" + "".join(f"  {line.replace(' ', '  ', 2)} \n\n" for line in text.splitlines())
    return {
        "byte order mark": windows.encode("utf-8-sig"),
        "PowerShell": b"\xff\xfe" + windows.encode("utf-16-le"),
        "UTF-16BE": b"\xfe\xff" + text.encode("utf-16-be"),
        "gzip": gzip.compress(text.encode()),
        "no last line end": text.rstrip().encode(),
        "untidy": untidy.replace("\t", "    ").encode(),
    }


def names(*arguments, **options):
    output = harness.perfconv("--to", "folded", "--no-thread-labels", *arguments, **options).stdout.decode()
    return sorted(line.rpartition(" ")[0] for line in output.splitlines())


class AsPeopleSaveThem(harness.TestCase):
    def test_perf_maps(self):
        for way, content in ways_to_save(PERF_MAP).items():
            with self.subTest(way):
                self.write("tmp/perf-7.map", content)
                self.assertEqual(names("--symfs", self.scratch, stdin=IN_JIT), ["first one", "zwölf"])

    def test_kallsyms(self):
        for way, content in ways_to_save(KALLSYMS).items():
            with self.subTest(way):
                path = self.write("list", content)
                self.assertEqual(names("--kallsyms", path, stdin=IN_KERNEL), ["_text", "play", "second"])

    def test_a_pipe_serves_every_input(self):
        inputs = [self.write("a.data", IN_KERNEL), self.write("b.data", IN_KERNEL + IN_KERNEL[-24:])]
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        os.write(writing, gzip.compress(KALLSYMS.encode()))
        os.close(writing)
        found = names("--kallsyms", f"/dev/fd/{reading}", *inputs, pass_fds=[reading])
        self.assertEqual(found, ["_text", "play", "second"])

    def test_a_file_that_is_not_understood_is_an_error(self):
        path = self.write("tmp/perf-7.map", "<html>Please sign in</html>\n")
        for option, data in (["--symfs", self.scratch], IN_JIT), (["--kallsyms", path], IN_KERNEL):
            self.assertIn(f"{path} is no".encode(), harness.perfconv(*option, stdin=data, status=1).stderr)
        path.write_bytes(gzip.compress(PERF_MAP.encode())[:-12])
        self.assertIn(bytes(path), harness.perfconv("--symfs", self.scratch, stdin=IN_JIT, status=1).stderr)

    def test_a_perf_map_that_is_empty_or_only_begun_is_none(self):
        for content in ("\n", "7f00"):
            self.write("tmp/perf-7.map", content)
            self.assertEqual(names("--symfs", self.scratch, stdin=IN_JIT), ["[anon]"])

    def test_a_missing_vmlinux_is_told_of(self):
        self.assertIn(b"--vmlinux nope cannot be read", harness.perfconv("--vmlinux", "nope", stdin=IN_KERNEL).stderr)


class Uploads(harness.TestCase):
    def batch(self, *options):
        """All that a batch over `uploads` writes and prints."""
        out = self.scratch / f"out{len(options)}"
        result = harness.perfconv("batch", "--to", "folded", "-o", out, *options, self.scratch / "uploads", status=None)
        written = [path.read_text() for path in out.glob("**/*.folded")]
        self.assertEqual(len(written), 1)
        return written[0] + json.dumps(result.stdout.decode())

    def test_a_program_of_this_machine(self):
        program = self.write("private/app", build.elf([*build.symtab(build.symbol(0), b"secret"), build.BUILD_ID_NOTE]))
        records = [build.mmap_build(bytes(program), build.BUILD_ID), build.sample(build.TEXT)]
        upload = self.write("uploads/r.data", build.recording(records))
        self.assertNotIn("secret", self.batch())
        self.assertIn("secret", self.batch("--host-files"))
        self.assertEqual(names(upload), ["secret"])

    def test_a_perf_map_beside_the_recording(self):
        upload = self.write("uploads/r.data", IN_JIT)
        self.write("uploads/perf-7.map", PERF_MAP.replace("first one", "stranger").replace("zwölf", "x y z!"))
        self.assertNotIn("stranger", self.batch())
        self.assertIn("stranger", names(upload))
