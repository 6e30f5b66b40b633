"""Unwinding, on the recordings of corpus/unwind, which have a sample at every instruction of one program."""

import gzip
import json
import lzma
import random
import struct

import harness

FOLDER = harness.CORPUS / "unwind"
SYMFS = FOLDER / "symfs"

# The call tree of program.c. The kernel calls the handlers, by way of a trampoline.
CALLER = {
    "root": "_start",
    "install": "root",
    "saves_registers": "root",
    "leaf": "saves_registers",
    "dynamic_frame": "saves_registers",
    "realigned_frame": "dynamic_frame",
    "large_frame": "realigned_frame",
    "saves_floats": "large_frame",
    "calls_library": "saves_floats",
    "interrupted": "root",
    "trampoline": "interrupted",
    "plain_handler": "trampoline",
    "in_plain_handler": "plain_handler",
    "info_handler": "trampoline",
    "ends_in_call": "root",
    "last": "ends_in_call",
}


# How many samples of each recording do not reach _start. Any more is a step back; for fewer, lower the number.
CUT_WITH_EXIDX = {"arm-exidx": 14, "thumb-exidx": 14}
CUT_WITH_FRAME_POINTERS = {"x86_64": 74, "arm64": 56, "arm": 49, "riscv64": 132}
CUT_WITH_96_BYTES_OF_STACK = {"x86_64": 89, "arm64": 97, "thumb-debug-frame": 86}


def chain(function):
    return [function, *chain(CALLER[function])] if function in CALLER else [function]


def name_of(frame):
    if frame.function == "restorer" or frame.mapping.file.startswith("["):
        return "trampoline"
    return frame.function if frame.function in {"_start", *CALLER} else "plt"


def truths(leaf):
    """The stacks that a sample in `leaf` can have."""
    return [["plt", *chain(caller)] for caller in ("install", "calls_library")] if leaf == "plt" else [chain(leaf)]


def samples_in(data):
    """The offset of each sample's registers, their number, and the offset of its dyn_size."""
    start, size = struct.unpack_from("<QQ", data, 40)
    count = bin(struct.unpack_from("<Q", data, 104 + 80)[0]).count("1")
    at = start
    while at < start + size:
        kind, _, length = struct.unpack_from("<IHH", data, at)
        if kind == 9:
            yield at + 48, count, at + length - 8
        at += length


class Unwinding(harness.TestCase):
    def convert(self, recording, symfs=SYMFS, mode="--raw"):
        """One stack of names for each sample. Leaves the summary in `self.summary`."""
        path = FOLDER / f"{recording}.data.gz" if isinstance(recording, str) else recording
        result = harness.perfconv(mode, "--symfs", symfs, "--to", "pprof", "-o", "-", path)
        self.summary = result.stderr.decode()
        samples = harness.decode_pprof(result.stdout).samples
        stacks = [[name_of(f) for f in s.frames] for s in samples for _ in range(max(s.values.values()))]
        self.assertGreater(len(stacks), 150)
        return stacks

    def assert_all_whole(self, stacks, but=()):
        self.assertEqual([stack for stack in stacks if stack not in [*truths(stack[0]), *but]], [])
        self.assertEqual({stack[0] for stack in stacks}, {"plt", *CALLER})
        self.assertEqual("cut short" in self.summary, bool(but))

    def assert_none_wrong(self, stacks, cut):
        wrong = [s for s in stacks if not any(truth[: len(s)] == s for truth in truths(s[0]))]
        self.assertEqual(wrong, [])
        self.assertEqual(sum(stack[-1] != "_start" for stack in stacks), cut)

    def edited(self, name, edit):
        data = bytearray(gzip.decompress((FOLDER / f"{name}.data.gz").read_bytes()))
        for sample in samples_in(data):
            edit(data, *sample)
        return self.write("edited.data", bytes(data))

    def test_exact_tables_reach_the_root_from_every_instruction(self):
        for name in ("x86_64", "arm64", "arm64-pac", "riscv64", "thumb-debug-frame", "x86_64-debug-frame"):
            with self.subTest(name):
                self.assert_all_whole(self.convert(name))
        # Without i386's vDSO, nothing shows that a sample in it is in the trampoline.
        self.assert_all_whole(self.convert("i386"), but=[["trampoline"]])

    def test_exidx(self):
        for name, cut in CUT_WITH_EXIDX.items():
            with self.subTest(name):
                self.assert_none_wrong(self.convert(name), cut)

    def test_frame_pointers_stand_in_for_tables(self):
        for name, cut in CUT_WITH_FRAME_POINTERS.items():
            with self.subTest(name):
                self.assert_none_wrong(self.convert(f"{name}-frame-pointer"), cut)
                self.assertIn(f"without unwind tables ({name}-frame-pointer", self.summary)

    def test_a_leaf_without_a_frame_gets_its_caller_from_the_link_register(self):
        stacks = self.convert("arm64-chains", mode="--no-inline")
        self.assertEqual({tuple(stack) for stack in stacks if stack[0] == "leaf"}, {tuple(chain("leaf"))})
        self.assertEqual([stack for stack in stacks if len(set(stack)) < len(stack) and "plt" not in stack], [])

    def split_debug_frame(self):
        """Moves the tables of x86_64-debug-frame into a debug file, and returns both paths."""
        objcopy = harness.require("llvm-objcopy")
        binary, debug = self.scratch / "x86_64-debug-frame", self.scratch / "tables.debug"
        harness.run(objcopy, "--only-keep-debug", SYMFS / binary.name, debug)
        harness.run(objcopy, "--strip-debug", SYMFS / binary.name, binary)
        return objcopy, binary, debug

    def test_tables_in_a_debug_file(self):
        objcopy, binary, debug = self.split_debug_frame()
        self.convert(binary.name, self.scratch)
        self.assertIn("without unwind tables", self.summary)
        harness.run(objcopy, f"--add-gnu-debuglink={debug}", binary)
        self.assert_all_whole(self.convert(binary.name, self.scratch))

    def test_tables_in_minidebuginfo(self):
        objcopy, binary, debug = self.split_debug_frame()
        debug.write_bytes(lzma.compress(debug.read_bytes()))
        harness.run(objcopy, f"--add-section=.gnu_debugdata={debug}", binary)
        self.assert_all_whole(self.convert(binary.name, self.scratch))

    def test_tables_are_found_without_section_headers(self):
        for name, e_shoff, e_shnum in (("x86_64", 40, 60), ("thumb-exidx", 32, 48)):
            with self.subTest(name):
                image = bytearray((SYMFS / name).read_bytes())
                image[e_shoff : e_shoff + 4] = image[e_shnum : e_shnum + 4] = bytes(4)
                self.write(name, bytes(image))
                deepest = max(len(stack) for stack in self.convert(name, self.scratch))
                self.assertGreaterEqual(deepest, len(chain("calls_library")))

    def test_a_missing_binary_ends_the_stack_and_is_named(self):
        stacks = self.convert("x86_64-frame-pointer", self.scratch)
        self.assertEqual({len(stack) for stack in stacks}, {1})
        self.assertRegex(self.summary, rf"{len(stacks)} stacks cut short by a missing binary \(x86_64-frame-pointer\)")

    def test_a_binary_of_another_machine_is_not_used(self):
        self.write("x86_64", (SYMFS / "i386").read_bytes())
        self.assertEqual({len(stack) for stack in self.convert("x86_64", self.scratch)}, {1})

    def test_a_short_dump_keeps_its_frames(self):
        def shorten(data, _registers, _count, dyn_size):
            struct.pack_into("<Q", data, dyn_size, min(96, *struct.unpack_from("<Q", data, dyn_size)))

        for name, cut in CUT_WITH_96_BYTES_OF_STACK.items():
            with self.subTest(name):
                recording = self.edited(name, shorten)
                stacks = self.convert(recording)
                self.assert_none_wrong(stacks, cut)
                self.assertIn(f"{cut} stacks cut short by the end of their dump", self.summary)
                harness.perfconv("--symfs", SYMFS, "--report", self.scratch / "report", "-o", "-", recording)
                self.assertIn("dwarf,65528", json.dumps(json.loads((self.scratch / "report").read_text())))

    def test_garbage_is_counted(self):
        generator = random.Random(1)

        def shuffle(data, registers, count, dyn_size):
            words = range(registers + 8 * count + 8, dyn_size, 8)
            for at in words:
                other = generator.choice(words)
                data[at : at + 8] = data[other : other + 8]

        for name in ("x86_64", "i386", "arm64-pac", "arm-exidx", "riscv64-frame-pointer"):
            with self.subTest(name):
                self.convert(self.edited(name, shuffle))
                self.assertIn("stacks cut short by", self.summary)

    def test_translations_carry_the_unwound_stacks(self):
        want = sorted(self.convert("arm64-pac"))
        for dialect in ("perf", "simpleperf", "hiperf"):
            with self.subTest(dialect):
                output = self.scratch / dialect
                harness.perfconv(
                    "--unwind", "--symfs", SYMFS, "--to", dialect, "-o", output, FOLDER / "arm64-pac.data.gz"
                )
                self.assertEqual(sorted(self.convert(output, self.scratch / "nothing")), want)

    def test_simpleperf_gets_only_the_registers_that_a_32_bit_process_has(self):
        def make_32_bit(data, registers, _count, _dyn_size):
            struct.pack_into("<Q", data, registers - 8, 1)

        def translated(recording):
            output = self.scratch / "out.data"
            harness.perfconv("--no-unwind", "--to", "simpleperf", "-o", output, recording)
            return harness.perfconv("dump", output).stdout.decode()

        whole = translated(FOLDER / "x86_64.data.gz")
        narrow = translated(self.edited("x86_64", make_32_bit))
        self.assertIn("sample_regs_user=0xff01ff ", whole)
        self.assertIn("sample_regs_user=0x1ff ", narrow)
        self.assertEqual(narrow.count(" regs_user="), whole.count(" regs_user="))
        self.assertGreater(narrow.count(" regs_user="), 150)
