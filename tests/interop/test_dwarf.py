"""Our DWARF reader against llvm-symbolizer and libdw, on what real compilers and linkers make.

Functions, files, lines and start lines have to be equal at every address of every function. Where a tool cannot
read a variant, it is asked about the same code before it was compressed, split or shared. docs/source-lines.md
lists the differences that remain.

$PERFCONV_LARGE_BINARIES names more binaries to compare on, with colons between them.
"""

import os
import shutil
import unittest
from pathlib import Path

import harness
from interop.dwarf_support import LOOKUP, SOURCES, addresses_in, functions_of, llvm_frames, look_up, tool

COMPILE = ["-O2", "-g", "-fPIC", "-fno-exceptions", "-fvisibility=hidden"]
LINK = ["-nostdlib", "-shared", "-Wl,--build-id", "-Wl,--undefined=entry"]


class Case(harness.TestCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(SOURCES, self.scratch / "source")

    def compile(self, command, units=("first", "second")):
        """Compiles sources by relative paths, as build systems do."""
        compiler, *flags = command.split()
        flags = [flag for flag in flags if not flag.startswith(("-Wl,", "-fuse-ld="))]
        tool(compiler, *COMPILE, *flags, "-c", *(f"source/{unit}.cpp" for unit in units), cwd=self.scratch)
        return [f"{unit}.o" for unit in units]

    def build(self, command, name="program", units=("first", "second")):
        compiler, *flags = command.split()
        for linker in [flag.removeprefix("-fuse-ld=") for flag in flags if flag.startswith("-fuse-ld=")]:
            harness.require(f"ld.{linker}")
        tool(compiler, *COMPILE, *LINK, *flags, *self.compile(command, units), "-o", name, cwd=self.scratch)
        return self.scratch / name

    def copy(self, binary):
        return Path(shutil.copy(binary, self.scratch / "before"))

    def assert_same(self, addresses, ours, theirs, whose):
        differences = [(hex(at), a, b) for at, a, b in zip(addresses, ours, theirs, strict=True) if a != b]
        self.assertEqual(differences[:2], [], f"{len(differences)} of {len(addresses)} differ from {whose}")

    def libdw_frames(self, binary, addresses):
        if b"without libdw" in harness.run(LOOKUP, "libdw", binary, status=None).stderr:
            self.skipTest("needs libdw, and agrees with llvm-symbolizer")
        return look_up("libdw", binary, addresses)

    def check(self, binary, *options, reference=None, libdw=True, most_of_each=None, depth=3):
        """`reference` is the same code in a form that the other tools read."""
        reference = reference or binary
        addresses = addresses_in(functions_of(reference), most_of_each)
        ours = look_up("dwarf", binary, addresses, *options)
        self.assertGreaterEqual(max(map(len, ours)), depth)
        theirs = llvm_frames(reference, addresses, self.scratch)
        # The assembler describes each alias as a function. We take the first, and llvm-symbolizer the last.
        for mine, other in zip(ours, theirs, strict=True):
            if len(mine) == len(other) == 1 and mine[0].function and mine[0].file.endswith(".S"):
                other[0] = other[0]._replace(function=mine[0].function)
        self.assert_same(addresses, ours, theirs, "llvm-symbolizer")
        if libdw:
            theirs = self.libdw_frames(reference, addresses)
            # Where no sequence covers an address, libdw may still give it the last row of the one before.
            for mine, other in zip(ours, theirs, strict=True):
                if mine and other and not mine[0].file:
                    other[0] = other[0]._replace(file="", line=0)
            self.assert_same(addresses, ours, theirs, "libdw")
        return ours

    def check_each(self, *commands):
        for command in commands:
            with self.subTest(command):
                self.check(self.build(command))


class Compilers(Case):
    def test_gcc(self):
        self.check_each(
            "g++ -gdwarf-2",
            "g++ -gdwarf-3",
            "g++ -gdwarf-4",
            "g++ -gdwarf-5",
            "g++ -gdwarf-4 -gdwarf64",
            "g++ -gdwarf-5 -gdwarf64",
            "g++ -gdwarf-5 -fdebug-types-section -ffunction-sections",
            "g++ -gno-as-loc-support",
            "g++ -m32",
            "g++ -g1",
        )

    def test_strict_dwarf_2_has_a_units_ranges_only_in_aranges(self):
        self.check(self.build("g++ -gdwarf-2 -gstrict-dwarf -ffunction-sections"), libdw=False, depth=2)

    def test_clang(self):
        self.check_each(
            "clang++ -gdwarf-2",
            "clang++ -gdwarf-3",
            "clang++ -gdwarf-4 -ffunction-sections -fdebug-ranges-base-address",
            "clang++ -gdwarf-5",
            "clang++ -gdwarf-5 -gdwarf64 -fbasic-block-sections=all -fuse-ld=lld",
            "clang++ -gdwarf-5 -gembed-source",
            "clang++ -gline-tables-only",
        )

    def test_other_machines(self):
        self.check_each(
            "clang++ --target=aarch64-linux-android -fuse-ld=lld",
            "clang++ --target=armv7a-linux-androideabi -mthumb -gdwarf-4 -fuse-ld=lld",
            "clang++ --target=i686-linux-android -fuse-ld=lld",
            "clang++ --target=riscv64-linux-gnu -mno-relax -fuse-ld=lld",
            "clang++ --target=aarch64_be-linux-gnu -fuse-ld=lld",
            "clang++ --target=powerpc-linux-gnu -gdwarf-4 -fuse-ld=lld",
        )

    def test_link_time_optimisation(self):
        self.check_each("g++ -flto", "clang++ -flto -fuse-ld=lld", "clang++ -flto=thin -gdwarf-4 -fuse-ld=lld")

    def test_relative_build_folder(self):
        for command in ["g++ -gdwarf-4", "g++ -gdwarf-5", "clang++ -gdwarf-5"]:
            with self.subTest(command):
                ours = self.check(self.build(f"{command} -fdebug-prefix-map={self.scratch}=build"))
                self.assertIn("build/source/include/shapes.hpp", {frame.file for frames in ours for frame in frames})

    def test_rust(self):
        tool("rustc", "-O", "-g", "source/program.rs", "-o", "program", cwd=self.scratch)
        self.check(self.scratch / "program", most_of_each=8, depth=10)

    def test_go(self):
        environment = os.environ | {"CGO_ENABLED": "0"}
        harness.run(harness.require("go"), "build", "source/program.go", cwd=self.scratch, env=environment)
        self.check(self.scratch / "program", most_of_each=8)

    def test_large_binaries(self):
        if not os.environ.get("PERFCONV_LARGE_BINARIES"):
            raise unittest.SkipTest("needs $PERFCONV_LARGE_BINARIES")
        for path in os.environ["PERFCONV_LARGE_BINARIES"].split(":"):
            with self.subTest(path):
                self.check(Path(path), most_of_each=16, depth=1)


class Packing(Case):
    def test_compressed_sections(self):
        whole = self.build("g++")
        for method in ["zlib-gabi", "zlib-gnu", "zstd"]:
            with self.subTest(method):
                packed = self.scratch / method
                command = [harness.require("objcopy"), f"--compress-debug-sections={method}", whole, packed]
                if harness.run(*command, status=None if method == "zstd" else 0).returncode:
                    self.skipTest("needs an objcopy with zstd")
                self.assertLess(packed.stat().st_size, whole.stat().st_size)
                self.check(packed, reference=whole)

    def test_separate_debug_file(self):
        whole = self.build("clang++")
        tool("objcopy", "--only-keep-debug", whole, self.scratch / "debug")
        self.check(self.scratch / "debug", reference=whole)

    def share(self, *flags, other="g++ -fno-plt", name="shared"):
        binary, shared = self.build("g++"), self.scratch / name
        before = self.copy(binary)
        tool("dwz", *flags, "-m", shared, binary, self.build(other, name="other"))
        return binary, before, shared

    def test_dwz(self):
        binary = self.build("g++")
        before = self.copy(binary)
        tool("dwz", binary)
        self.check(binary, reference=before)

    def test_dwz_with_a_supplement(self):
        for flags in [[], ["--dwarf-5"]]:
            with self.subTest(flags):
                *_, of_another_build = self.share(*flags, other="g++ -g1", name="wrong")
                binary, before, shared = self.share(*flags)
                self.check(binary, "--supplement", shared, reference=before)
                addresses = addresses_in(functions_of(before))
                without = look_up("dwarf", binary, addresses)
                self.assertIn("", [frame.function for frames in without for frame in frames])
                self.assertEqual(look_up("dwarf", binary, addresses, "--supplement", of_another_build), without)


class SplitDwarf(Case):
    def offer(self, *names):
        return [word for name in names for word in ("--split", self.scratch / name)]

    def test_dwo_and_dwp(self):
        for command, packer in [
            ("g++ -gdwarf-4", "dwp"),
            ("g++ -gdwarf-5", None),  # GNU dwp cannot pack these, and llvm-dwp 14 never ends on them.
            ("g++ -gdwarf-5 -fdebug-types-section", None),
            ("clang++ -gdwarf-4", "llvm-dwp"),
            ("clang++ -gdwarf-5 -ffunction-sections", "llvm-dwp"),
            ("clang++ -gdwarf-5 -fdebug-types-section", "llvm-dwp"),
            ("clang++ -gdwarf-5 -gdwarf64", None),
            ("clang++ --target=aarch64_be-linux-gnu -fuse-ld=lld", None),
        ]:
            with self.subTest(command):
                whole = self.build(command, name="whole")
                binary = self.build(f"{command} -gsplit-dwarf")
                self.assertEqual(functions_of(binary), functions_of(whole))
                self.check(binary, *self.offer("first.dwo", "second.dwo"), reference=whole)
                if packer:
                    tool(packer, "first.dwo", "second.dwo", "-o", "program.dwp", cwd=self.scratch)
                    self.check(binary, *self.offer("program.dwp"), reference=whole)

    def test_a_dwo_of_another_build_is_not_used(self):
        for command in ["g++ -gdwarf-4", "clang++ -gdwarf-5"]:
            with self.subTest(command):
                binary = self.build(f"{command} -gsplit-dwarf")
                self.compile(f"{command} -gsplit-dwarf -Dshapes=figures")
                addresses = addresses_in(functions_of(binary))
                ours = look_up("dwarf", binary, addresses, *self.offer("first.dwo", "second.dwo"))
                whole = llvm_frames(self.build(command, name="whole"), addresses, self.scratch)
                self.assertEqual(ours, [[frames[0]._replace(function="", start_line=0)] for frames in whole])

    def test_inlined_calls_in_the_skeleton(self):
        binary = self.build("clang++ -gsplit-dwarf -fsplit-dwarf-inlining")
        for dwo in self.scratch.glob("*.dwo"):
            dwo.unlink()
        self.check(binary)


class KernelModules(Case):
    def test_relocations(self):
        """A module is made by `ld -r`. The reference is that file, linked in the kernel's order of sections."""
        base = 0x10000
        self.write("loaded.lds", f"SECTIONS {{ .text {base:#x} : {{ *(.text .text.*) }} .init : {{ *(.init.*) }} }}")
        self.write(
            "source/setup.cpp",
            '#include "include/shapes.hpp"\n'
            '__attribute__((section(".init.text"))) int setup(int n) { return shapes::repeat(n, shapes::checked); }\n'
            'extern "C" int outside(int n) { return n; }\n'
            'extern "C" void give_up(int) { __builtin_trap(); }\n',
        )
        for command in [
            "g++ -gdwarf-4",
            "g++ -gdwarf-5 -ffunction-sections -gz",
            "g++ -m32",
            "clang++ --target=aarch64-linux-gnu -ffunction-sections",
            "clang++ --target=armv7a-linux-gnueabi -gdwarf-4 -ffunction-sections",
            "clang++ --target=riscv64-linux-gnu -mrelax",
            "clang++ --target=powerpc64-linux-gnu -mabi=elfv2",
        ]:
            with self.subTest(command):
                objects = self.compile(f"{command} -fno-PIC ", ("setup", "first", "second"))
                tool("ld.lld", "-r", *objects, "-o", "module.ko", cwd=self.scratch)
                tool("ld.lld", "-T", "loaded.lds", "-e", "entry", "module.ko", "-o", "loaded", cwd=self.scratch)
                loaded = self.scratch / "loaded"
                addresses = addresses_in([each for each in functions_of(loaded) if "setup" not in each.name])
                ours = look_up("dwarf", self.scratch / "module.ko", [address - base for address in addresses])
                self.assertGreaterEqual(max(map(len, ours)), 3)
                self.assert_same(addresses, ours, llvm_frames(loaded, addresses, self.scratch), "llvm-symbolizer")


class DroppedCode(Case):
    """A linker leaves the lines and ranges of dropped code near address 0, from where they reach into live code.
    libdw falls for that, so what is expected follows from the source."""

    def write_unit(self, name, live, dropped_functions):
        """The live function is last, and begins on line 1,000. The dropped ones take turns in two sections, which
        gives their unit many short ranges."""
        lines = ["static volatile int cell;", "static inline void touch(int n) { cell = n; }"]
        for number in range(dropped_functions):
            head = f'__attribute__((section(".text.dropped{number % 2}"))) void dropped{number}(int n)'
            lines.append(head + " { touch(n + cell); touch(n * cell); }")
        lines += ["#line 1000", f'extern "C" __attribute__((section(".text.{live}"))) void {live}(int n) {{']
        self.write(f"source/{name}.cpp", "\n".join([*lines, "touch(n + cell); " * 12 + "}", ""]))

    def test_dropped_code_gives_nothing_to_live_code(self):
        self.write_unit("dropped", "in_the_same_unit", dropped_functions=400)
        self.write_unit("live", "in_another_unit", dropped_functions=0)
        for compiler in ["g++ -gdwarf-4", "g++ -gdwarf-5", "clang++ -gdwarf-4", "clang++ -gdwarf-5"]:
            objects = self.compile(compiler, ["dropped", "live"])
            for linker in ["bfd", "gold", "lld"]:
                with self.subTest(compiler=compiler, linker=linker):
                    kept = ["-u", "in_the_same_unit", "-u", "in_another_unit"]
                    tool(f"ld.{linker}", "-shared", "--gc-sections", *kept, *objects, "-o", "program", cwd=self.scratch)
                    functions = functions_of(self.scratch / "program")
                    self.assertEqual(len(functions), 2)
                    for function in functions:
                        answers = look_up("dwarf", self.scratch / "program", addresses_in([function]))
                        self.assertEqual({frames[-1].function if frames else "" for frames in answers}, {function.name})
                        lines = {frame.line for frames in answers for frame in frames}
                        self.assertEqual(lines - {0, 1000}, {2, 1001})
