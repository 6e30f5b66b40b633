"""Our reading of what Breakpad's dump_syms writes, against llvm-symbolizer's of the DWARF that it was made from."""

import shutil

import harness
from interop.dwarf_support import SOURCES, addresses_in, functions_of, llvm_frames, look_up, tool


class DumpSyms(harness.TestCase):
    def build(self, command):
        shutil.copytree(SOURCES, self.scratch / "source", dirs_exist_ok=True)
        compiler, *flags = command.split()
        common = ["-O2", "-fPIC", "-shared", "-nostdlib", "-fno-exceptions", "-Wl,--build-id"]
        tool(compiler, *common, *flags, "source/first.cpp", "source/second.cpp", "-o", "program", cwd=self.scratch)
        return self.scratch / "program"

    def test_lines_and_inlined_calls(self):
        for command in ["g++ -gdwarf-4", "clang++ -gdwarf-5", "clang++ -g --target=aarch64-linux-android -fuse-ld=lld"]:
            with self.subTest(command):
                binary = self.build(command)
                symbols = self.write("program.sym", tool("dump_syms", "-d", binary))
                for function in functions_of(binary):
                    addresses = addresses_in([function])
                    ours, theirs = look_up("breakpad", symbols, addresses), llvm_frames(binary, addresses, self.scratch)
                    if "volume" in function.name:
                        self.check_whole(ours, theirs)
                    # This dump_syms leaves out the calls within a block, such as a loop, so inner ones may be missing.
                    for mine, other in zip(ours, theirs, strict=True):
                        outer = other[len(other) - len(mine) + 1 :]
                        self.assertEqual([frame[1:3] for frame in mine], [frame[1:3] for frame in [other[0], *outer]])

    def check_whole(self, ours, theirs):
        self.assertEqual(max(map(len, ours)), 3)
        mangled = sorted({frame.function for frames in theirs for frame in frames})
        demangled = dict(zip(mangled, tool("llvm-cxxfilt", *mangled).splitlines(), strict=True))
        wanted = [[(demangled[frame.function], frame.file, frame.line, 0) for frame in frames] for frames in theirs]
        self.assertEqual(ours, wanted)

    def test_a_public_symbol_does_not_name_the_static_function_after_it(self):
        binary = self.build("g++")
        functions = functions_of(binary)
        tool("llvm-objcopy", "--strip-all", binary)
        symbols = self.write("program.sym", tool("dump_syms", binary))
        exported = tool("llvm-nm", "-D", binary).split()
        self.assertIn("_ZL6hiddeni", [function.name for function in functions])
        for function in functions:
            wanted = [tool("llvm-cxxfilt", function.name).strip()] if function.name in exported else []
            for frames in look_up("breakpad", symbols, addresses_in([function])):
                self.assertEqual([frame.function for frame in frames], wanted)
