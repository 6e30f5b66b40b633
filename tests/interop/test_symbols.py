"""Names, lines and inlined calls in what real compilers and linkers make, against LLVM's and GNU's tools."""

import json
import os
import re
import shutil
import struct
from pathlib import Path

import harness

PROGRAM = Path(__file__).with_name("symbols_program.cpp")
START = 0x10000000


def record(kind, body):
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


def recording(path, size, chains):
    """A perf.data stream in which one process maps all of `path`, and has these chains of file offsets."""
    attr = struct.pack("<IIQQQ", 1, 64, 0, 1, 0x23).ljust(64, b"\0")  # cpu-clock with IP, TID and CALLCHAIN
    records = [record(64, attr), record(1, struct.pack("<IIQQQ", 1, 1, START, size, 0) + path.encode() + b"\0")]
    for chain in chains:
        addresses = [START + offset for offset in chain]
        records.append(record(9, struct.pack(f"<QIIQ{len(chain)}Q", addresses[0], 1, 1, len(chain), *addresses)))
    return b"PERFILE2" + struct.pack("<Q", 16) + b"".join(records)


def sections(binary):
    """Each section's address, offset and size."""
    listing = harness.run(harness.require("llvm-readelf"), "-SW", binary).stdout.decode()
    rows = re.findall(r"\] (\S+) +\S+ +([0-9a-f]+) ([0-9a-f]+) ([0-9a-f]+)", listing)
    return {name: [int(number, 16) for number in numbers] for name, *numbers in rows}


def function_addresses(binary):
    """Every address within a function."""
    listing = harness.run(harness.require("llvm-nm"), "-S", binary).stdout.decode()
    ranges = [(int(start, 16), int(size, 16)) for start, size in re.findall(r"(?m)^(\w+) (\w+) [TtW] ", listing)]
    return sorted({start + skip for start, size in ranges for skip in range(size)})


def llvm_frames(binary, addresses):
    question = "".join(f"{address:#x}\n" for address in addresses).encode()
    command = [harness.require("llvm-symbolizer"), "--no-demangle", "--output-style=JSON", f"--obj={binary}"]
    answers = map(json.loads, harness.run(*command, stdin=question).stdout.splitlines())
    return [[(f["FunctionName"], f["FileName"], f["Line"]) for f in answer["Symbol"]] for answer in answers]


class Case(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.symfs = self.scratch / "symfs"
        self.symfs.mkdir()

    def build(self, compiler, *flags, name="program"):
        """Compiles a source by a relative path, as build systems do."""
        self.write("source/program.cpp", PROGRAM.read_bytes())
        binary = self.symfs / name
        common = ["-O2", "-g", "-nostdlib", "-fno-exceptions", "-Wl,--build-id", "-Wl,--unresolved-symbols=ignore-all"]
        kind = [] if "-no-pie" in flags else ["-shared", "-fPIC"]
        if "-fuse-ld=lld" in flags:
            harness.require("ld.lld")
        harness.run(
            harness.require(compiler), *common, *kind, *flags, "source/program.cpp", "-o", binary, cwd=self.scratch
        )
        return binary

    def frames(self, chains, *options, **run_options):
        """For each chain of offsets in symfs/program, its frames as (function, file, line)."""
        data = recording("/program", 1 << 24, chains)
        arguments = ["--to", "pprof", "-o", "-", "--symfs", self.symfs, "--no-demangle", *options]
        profile = harness.decode_pprof(harness.perfconv(*arguments, stdin=data, **run_options).stdout)
        found = {}
        for sample in profile.samples:
            leaf, *callers = (frame.address - START for frame in sample.frames if not frame.inlined)
            chain = (leaf, *(address + 1 for address in callers))  # pprof has a caller within its call.
            found[chain] = [(frame.function, frame.file, frame.line) for frame in sample.frames]
        return [found[tuple(chain)] for chain in chains]

    def leaf_frames(self, reference, *options, **run_options):
        """Ours and LLVM's for every address in the functions of `reference`, the same build as symfs/program."""
        addresses = function_addresses(reference)
        address, offset, _ = sections(reference)[".text"]
        ours = self.frames([[each - address + offset] for each in addresses], *options, **run_options)
        return ours, llvm_frames(reference, addresses)


class LinesAndInlinedCalls(Case):
    def check(self, reference, *options, **run_options):
        ours, llvms = self.leaf_frames(reference, *options, **run_options)
        self.assertGreaterEqual(max(map(len, llvms)), 4)
        for got, wanted in zip(ours, llvms, strict=True):
            self.assertEqual(got, wanted)

    def split(self, binary, debug_file, *flags):
        """Strips the binary, and returns a copy of how it was."""
        whole = shutil.copy(binary, self.scratch / "whole")
        debug_file.parent.mkdir(parents=True, exist_ok=True)
        harness.run(harness.require("llvm-objcopy"), "--only-keep-debug", binary, debug_file)
        harness.run(harness.require("llvm-objcopy"), "--strip-all", *flags, binary)
        return whole

    def test_compilers(self):
        for command in [
            "g++",
            "g++ -gdwarf-4 -gz",
            "g++ -no-pie -fno-pie -Wl,-e,entry",
            "clang++",
            "clang++ -gdwarf-4 -ffunction-sections -fuse-ld=lld",
            "clang++ --target=aarch64-linux-android -fuse-ld=lld",
            "clang++ --target=armv7a-linux-androideabi -marm -fuse-ld=lld",
            "clang++ --target=aarch64_be-linux-gnu -fuse-ld=lld",
        ]:
            with self.subTest(command):
                self.check(self.build(*command.split()))

    def test_zstd_sections(self):
        binary = self.build("g++")
        whole = shutil.copy(binary, self.scratch / "whole")
        if harness.run(harness.require("objcopy"), "--compress-debug-sections=zstd", binary, status=None).returncode:
            self.skipTest("needs an objcopy with zstd")
        self.check(whole)

    def test_debug_link(self):
        debug_file = self.symfs / "program.debug"
        self.check(self.split(self.build("g++"), debug_file, f"--add-gnu-debuglink={debug_file}"))

    def test_a_build_folder_improves_on_a_stripped_binary(self):
        whole = self.split(self.build("clang++"), self.scratch / "build/obj/any name")
        self.check(whole, "--symdir", self.scratch / "build")

    def test_what_dwz_moved_to_a_shared_file(self):
        binary, other = self.build("g++"), self.build("g++", "-fno-plt", name="other")
        whole = shutil.copy(binary, self.scratch / "whole")
        harness.run(harness.require("dwz"), "-m", self.symfs / "shared", "-M", "/shared", binary, other)
        self.assertIn(".gnu_debugaltlink", sections(binary))
        self.check(whole)

    def test_debuginfod_only_on_request(self):
        binary = self.build("g++")
        notes = harness.run(harness.require("llvm-readelf"), "-n", binary).stdout.decode()
        whole = self.split(
            binary, self.scratch / "server/buildid" / notes.split("Build ID:")[1].split()[0] / "debuginfo"
        )
        cache = self.scratch / "cache"
        server = os.environ | {"DEBUGINFOD_URLS": f"file://{self.scratch}/server", "DEBUGINFOD_CACHE_PATH": str(cache)}
        self.leaf_frames(whole, env=server)
        self.assertFalse(cache.exists())

        arguments = ["--debuginfod", "--symfs", self.symfs, "--to", "folded"]
        data = recording("/program", 1 << 24, [[0x1000]])
        no_server = server | {"DEBUGINFOD_URLS": ""}
        self.assertIn(b"DEBUGINFOD_URLS", harness.perfconv(*arguments, stdin=data, env=no_server).stderr)
        if b"cannot be loaded" in harness.perfconv(*arguments, stdin=data, env=server).stderr:
            self.skipTest("needs libdebuginfod")
        self.check(whole, "--debuginfod", env=server)

    def test_a_callers_line_is_that_of_its_call(self):
        binary = self.build("clang++")
        listing = harness.run(
            harness.require("llvm-objdump"), "-d", "-j.text", "--no-show-raw-insn", binary
        ).stdout.decode()
        pairs = re.findall(r"(?m)^ *(\w+):\s+(?:call|bl\b).*\n(?= *(\w+):)", listing)
        inside = set(function_addresses(binary))
        calls, returns = zip(*[(int(at, 16), int(to, 16)) for at, to in pairs if int(to, 16) in inside], strict=True)
        address, offset, _ = sections(binary)[".text"]
        ours = self.frames([[0, each - address + offset] for each in returns])
        self.assertEqual([frames[1:] for frames in ours], llvm_frames(binary, calls))
        self.assertNotEqual(llvm_frames(binary, returns), llvm_frames(binary, calls))

    def test_raw_keeps_the_real_function_and_its_line(self):
        ours, llvms = self.leaf_frames(self.build("g++"), "--raw")
        self.assertEqual(ours, [frames[-1:] for frames in llvms])


class Names(Case):
    def test_no_inline_gives_names_alone(self):
        ours, llvms = self.leaf_frames(self.build("g++"), "--no-inline")
        self.assertEqual(ours, [[(frames[-1][0], "", 0)] for frames in llvms])

    def test_plt_slots(self):
        for command in [
            "g++ objdump",
            "g++ -fcf-protection -Wl,-z,ibtplt objdump",
            "clang++ -fuse-ld=lld llvm-objdump",
            "clang++ --target=aarch64-linux-android -fuse-ld=lld llvm-objdump",
            "clang++ --target=i686-linux-android -fuse-ld=lld llvm-objdump",
        ]:
            with self.subTest(command):
                *compiler, objdump = command.split()
                binary = self.build(*compiler)
                listing = harness.run(harness.require(objdump), "-d", binary).stdout.decode()
                slots = re.findall(r"(?m)^(\w+) <(\w+@plt)>:", listing)
                self.assertIn("outside@plt", [name for _, name in slots])
                address, offset, _ = sections(binary)[".plt"]
                ours = self.frames([[int(start, 16) + 4 - address + offset] for start, _ in slots])
                self.assertEqual([frames[0][0] for frames in ours], [name for _, name in slots])
