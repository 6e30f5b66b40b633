"""--symdir on what builds and crash services leave behind, made by the real tools."""

import io
import json
import os
import re
import shutil
import struct
import tarfile
import zipfile

import harness
from interop.test_symbols import START, Case, function_addresses, llvm_frames, record, sections

PAGE = 0x1000


def readelf(binary, option):
    return harness.run(harness.require("llvm-readelf"), option, binary).stdout.decode()


def code_segment(binary):
    """Its offset, address and size."""
    row = re.search(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", readelf(binary, "-lW"))
    return [int(number, 16) for number in row.groups()]


def recording_of(binary, addresses):
    """A stream that maps the code of `binary` with its build id, as the loader does, and samples each address."""
    offset, address, size = code_segment(binary)
    first = offset // PAGE * PAGE
    length = (offset + size - first + PAGE - 1) // PAGE * PAGE
    found = re.search(r"Build ID: (\w+)", readelf(binary, "-n"))
    build_id = bytes.fromhex(found[1]) if found else b""
    body = struct.pack("<IIQQQB3x20sII", 1, 1, START, length, first, len(build_id), build_id, 5, 2)
    body += f"/data/{binary.name}".encode().ljust(64, b"\0")
    records = [
        record(64, struct.pack("<IIQQQ", 1, 64, 0, 1, 3).ljust(64, b"\0")),  # cpu-clock with IP and TID
        struct.pack("<IHH", 10, 2 | 1 << 14, 8 + len(body)) + body,
    ]
    records += [record(9, struct.pack("<QII", START + each - address + offset - first, 1, 1)) for each in addresses]
    return b"PERFILE2" + struct.pack("<Q", 16) + b"".join(records)


def zipped(entries, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(entries, compression):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}") as archive:
        for name, data in entries.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


class SymdirCase(Case):
    def ours(self, binary, addresses, *symdirs):
        """For each address, its frames as (function, file, line). The report is in `self.report`."""
        report = self.scratch / "report.json"
        options = [word for symdir in symdirs for word in ("--symdir", symdir)]
        options += ["--symfs", self.write("empty/file", "").parent, "--no-demangle", "--report", report]
        profile = harness.to_pprof(*options, stdin=recording_of(binary, addresses))
        self.report = json.dumps(json.loads(report.read_text()))
        samples = sorted(profile.samples, key=lambda sample: sample.frames[0].address)
        return [[(frame.function, frame.file, frame.line) for frame in sample.frames] for sample in samples]

    def assert_no_names(self, binary, addresses, *symdirs):
        names = {frame[0] for frames in self.ours(binary, addresses, *symdirs) for frame in frames}
        self.assertEqual(names, {None})

    def objcopy(self, binary, option):
        harness.run(harness.require("llvm-objcopy"), option, binary, self.scratch / "copy")
        return (self.scratch / "copy").read_bytes()


class Archives(SymdirCase):
    def setUp(self):
        super().setUp()
        android = ["clang++", "--target=aarch64-linux-android", "-fuse-ld=lld"]
        self.library = self.build(*android, name="libshop.so")
        self.other = self.build(*android, "-O1", name="other.so").read_bytes()
        self.addresses = function_addresses(self.library)
        self.wanted = llvm_frames(self.library, self.addresses)

    def test_each_kind_on_its_own_and_in_a_folder(self):
        so, other = self.library.read_bytes(), self.other
        padded = so + os.urandom(300000)  # So that it is not inflated whole for its build id.
        app = {"lib/x86_64/libshop.so": other, "lib/arm64-v8a/libshop.so": padded, "classes.dex": b"dex\n"}
        symbols = "BUNDLE-METADATA/com.android.tools.build.debugsymbols/arm64-v8a/libshop.so.dbg"
        stripped = self.objcopy(self.library, "--strip-all")
        kinds = {
            "native-debug-symbols.zip": zipped({"x86/libshop.so.dbg": other, "arm64-v8a/libshop.so.dbg": padded}),
            "app.aab": zipped({"base/lib/arm64-v8a/libshop.so": stripped, symbols: so}),
            "library.aar": zipped({"jni/arm64-v8a/libshop.so": so}),
            "deflated.apk": zipped(app),
            "stored.apk": zipped(app, zipfile.ZIP_STORED),
            "entry.hap": zipped({"libs/arm64-v8a/libshop.so": so}),
            "release.app": zipped({"entry.hap": zipped({"libs/arm64-v8a/libshop.so": so})}),
            "library.har": tarred({"package/libs/x86_64/libshop.so": other, "package/libs/arm64/libshop.so": so}, "gz"),
            "renamed.so": so,
            "libshop.so.debug": self.objcopy(self.library, "--only-keep-debug"),
        }
        if b"libbz2" in harness.perfconv("--version").stdout:
            inner = tarred({"data/libshop.so/0123456789/elf": so}, "bz2")
            kinds["perf.all.tar.bz2"] = tarred({"perf.data": b"PERFILE2", "perf.symbols.tar.bz2": inner}, "bz2")
        for name, content in kinds.items():
            path = self.write(f"holds-{name}/{name}", content)
            for symdir in [path, path.parent]:
                with self.subTest(symdir.name):
                    self.assertEqual(self.ours(self.library, self.addresses, symdir), self.wanted)

    def test_a_named_archive_is_known_by_its_content(self):
        for content in zipped({"app.v2": self.library.read_bytes()}), tarred({"a": self.library.read_bytes()}, ""):
            self.assertEqual(self.ours(self.library, self.addresses, self.write("download", content)), self.wanted)

    def test_another_build_is_not_used(self):
        self.assert_no_names(self.library, self.addresses, self.write("a.zip", zipped({"libshop.so.sym": self.other})))
        self.assertIn("has the build id", self.report)

    def test_damage_gives_no_names_and_a_warning(self):
        entries = {"libshop.so": self.library.read_bytes() + os.urandom(300000)}
        for name, content in {"a.zip": zipped(entries), "a.har": tarred(entries, "gz")}.items():
            flipped = bytearray(content)
            flipped[-9000] ^= 1
            for damaged in flipped, content[:-9000]:
                with self.subTest(name, size=len(damaged)):
                    self.assert_no_names(self.library, self.addresses, self.write(name, bytes(damaged)))
                    self.assertRegex(self.report, f"cannot be read: [^ ]*{name}")

    def test_a_file_without_symbols_is_reported(self):
        self.assert_no_names(self.library, self.addresses, self.write("mapping.txt", "a -> b\n"))
        self.assertIn("is no binary", self.report)


class Breakpad(SymdirCase):
    def test_with_and_without_the_binary(self):
        for command in ["g++", "g++ -no-pie -fno-pie -Wl,-e,entry", "clang++ -fuse-ld=lld -gdwarf-4"]:
            binary = self.build(*command.split())
            text = harness.run(harness.require("dump_syms"), "-d", binary).stdout
            addresses = function_addresses(binary)
            # dump_syms leaves out some inlined calls, so only the innermost line is compared.
            wanted = [frames[0][1:] for frames in llvm_frames(binary, addresses)]
            stripped = self.write("stripped/program", self.objcopy(binary, "--strip-all"))
            for content in text, re.sub(rb"INFO CODE_ID.*\n", b"", text):
                store = self.write("store/program/0123/program.sym", content).parents[2]
                for symdirs in [store], [stripped, store]:
                    with self.subTest(command, whole_id=content == text, binary=len(symdirs) == 2):
                        ours = self.ours(binary, addresses, *symdirs)
                        self.assertEqual([frames[0][1:] for frames in ours], wanted)
                        self.assertGreater(max(map(len, ours)), 1)
            self.assert_no_names(self.build(*command.split(), "-O1"), addresses[:1], store)


class Go(SymdirCase):
    def test_a_stripped_binary(self):
        source = "package main\n\nfunc square(x int) int { return x * x }\n\n//go:noinline\n"
        source += "func work(x int) int {\n\treturn square(x+7) ^ 5\n}\n\nfunc main() { println(work(3)) }\n"
        environment = os.environ | {"CGO_ENABLED": "0", "GOTOOLCHAIN": "local", "GOPROXY": "off"}
        whole = self.scratch / "program"
        harness.run(harness.require("go"), "build", "-o", whole, self.write("main.go", source), env=environment)
        listing = harness.run(harness.require("llvm-nm"), "-S", whole).stdout.decode()
        start, size = (int(number, 16) for number in re.search(r"(\w+) (\w+) T main.work", listing).groups())
        addresses = range(start, start + size)
        wanted = llvm_frames(whole, addresses)
        self.assertIn(["main.square", "main.work"], [[frame[0] for frame in frames] for frames in wanted])
        stripped = self.write("stripped/program", self.objcopy(whole, "--strip-all"))
        self.assertEqual(self.ours(whole, addresses, stripped), wanted)


class SplitDwarf(SymdirCase):
    def compile_and_link(self, name, *flags):
        compiled = self.build("clang++", "-gdwarf-4", "-c", *flags, name=f"{name}.o")
        harness.run(
            harness.require("clang++"), "-shared", "-nostdlib", "-Wl,--build-id", compiled, "-o", self.symfs / name
        )
        return self.symfs / name

    def test_dwo_and_dwp_files(self):
        whole = self.compile_and_link("whole")
        binary = self.compile_and_link("program", "-gsplit-dwarf")
        addresses = function_addresses(binary)
        self.assertEqual(addresses, function_addresses(whole))
        wanted = llvm_frames(whole, addresses)
        self.assertGreaterEqual(max(map(len, wanted)), 4)
        package = self.write("package/program.dwp", "")
        harness.run(harness.require("llvm-dwp"), "-e", binary, "-o", package, cwd=self.scratch)
        [dwo] = self.scratch.glob("**/*.dwo")
        objects = self.write(f"objects/deep/{dwo.name}", dwo.read_bytes()).parents[1]
        dwo.unlink()
        self.assertEqual(self.ours(binary, addresses, binary, objects), wanted)
        self.assertEqual(self.ours(binary, addresses, binary, package), wanted)
        self.assertEqual(max(map(len, self.ours(binary, addresses, binary))), 1)
        self.assertIn(".dwo files", self.report)


class KernelModule(Case):
    def test_lines(self):
        module = self.build("g++", "-r", "-no-pie", name="shop.ko")
        _, _, size = sections(module)[".text"]
        base = 0xFFFFFFFFC0000000
        body = struct.pack("<iIQQQ", -1, 0, base, 0x10000, 0) + b"/shop.ko".ljust(16, b"\0")
        records = [record(64, struct.pack("<IIQQQ", 1, 64, 0, 1, 3).ljust(64, b"\0"))]
        records += [struct.pack("<IHH", 1, 1, 8 + len(body)) + body]
        addresses = [each for each in function_addresses(module) if each < size]
        records += [struct.pack("<IHHQII", 9, 1, 24, base + each, 1, 1) for each in addresses]
        data = b"PERFILE2" + struct.pack("<Q", 16) + b"".join(records)
        profile = harness.to_pprof("--symfs", self.symfs, "--no-demangle", stdin=data)
        samples = sorted(profile.samples, key=lambda sample: sample.frames[0].address)
        ours = [[(frame.function, frame.file, frame.line) for frame in sample.frames] for sample in samples]
        self.assertEqual(ours, llvm_frames(module, addresses))


class RealRecordings(harness.TestCase):
    SOURCE = """
        volatile long total;
        __attribute__((noinline, noreturn)) void NAME(void) { while (++total < 100000000) {} __builtin_exit(0); }
        __attribute__((noinline)) void caller(void) { NAME(); }
        __attribute__((noinline)) void bystander(void) { total = 1; }
        int main(int count, char **words) { if (count > 5) bystander(); caller(); }
    """

    def compile(self, name, output="app"):
        flags = ["-O0", "-fno-omit-frame-pointer", "-fcf-protection=none", f"-DNAME={name}", "-Wl,--build-id"]
        harness.run(harness.require("gcc"), *flags, self.write("app.c", self.SOURCE), "-o", self.scratch / output)

    def perf(self, *arguments):
        environment = os.environ | {"HOME": str(self.scratch), "DEBUGINFOD_URLS": ""}
        result = harness.run(harness.require("perf"), *arguments, cwd=self.scratch, env=environment, status=None)
        if result.returncode:
            self.skipTest(f"needs a perf that may run `perf {arguments[0]}`")
        return result.stdout

    def folded(self, *arguments, stdin=None):
        return harness.perfconv("--to", "folded", *arguments, stdin=stdin).stdout.decode()

    def test_a_stream_keeps_its_names_until_the_program_is_rebuilt(self):
        self.compile("ran")
        stream = self.perf("record", "-g", "-e", "cpu-clock:u", "-o", "-", "./app")
        self.assertIn(";main;caller;ran ", self.folded(stdin=stream))
        self.assertIn(";bystander;ran ", self.folded("--raw", stdin=stream))
        self.compile("never_ran")
        self.assertNotIn("ran", self.folded(self.write("copy.data", stream)))

    def test_perf_archive(self):
        self.compile("ran")
        self.perf("record", "-e", "cpu-clock:u", "-o", "perf.data", "./app")
        self.perf("archive")
        (self.scratch / "app").unlink()
        shutil.rmtree(self.scratch / ".debug")
        options = ["--symfs", self.write("empty/file", "").parent, self.scratch / "perf.data"]
        self.assertNotIn(";ran ", self.folded(*options))
        self.assertIn(";ran ", self.folded("--symdir", self.scratch / "perf.data.tar.bz2", *options))

    def test_lines_from_the_jitdump_of_node(self):
        script = (
            "function price(n) {\n  let s = 0;\n  for (let i = 0; i < n; i++)\n    s += Math.sqrt(i);\n  return s;\n}\n"
        )
        self.write("shop.js", script + "for (let k = 0; k < 500; k++) price(100000);\n")
        # For a script whose name it has put together, as for a module, Node 20 may write freed memory as that name.
        run = "vm.runInThisContext(fs.readFileSync('shop.js', 'utf8'), 'shop.js')"
        node = [harness.require("node"), "--perf-prof", "--no-turbo-inlining", "--eval", run]
        self.perf("record", "-k", "monotonic", "-e", "cpu-clock:u", "-o", "perf.data", *node)
        leaves = [sample.frames[0] for sample in harness.to_pprof(self.scratch / "perf.data").samples]
        lines = {leaf.line for leaf in leaves if "price" in (leaf.function or "") and leaf.file.endswith("shop.js")}
        self.assertTrue(lines & {3, 4} and lines <= set(range(7)), lines)
