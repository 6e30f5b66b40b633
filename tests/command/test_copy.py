"""A copy within one dialect keeps every record, and the names that the recording owes to other files."""

import shutil

import harness
import translation
from translation import DIALECTS, KERNEL, Builder, samples, words

DEMO = harness.CORPUS / "perf" / "demo.data"
KERNEL_START = 0xFFFFFFFF81000000
KALLSYMS = f"{KERNEL_START:x} T _text\n{KERNEL_START + 0x100:x} T do_read\n{KERNEL_START + 0x200:x} T do_write\n"


def named(seen):
    return {frame for sample in seen for frame in sample.stack if not frame.startswith("?")}


class Copies(harness.TestCase):
    def copy(self, source, dialect, *options, name="copy"):
        self.said = harness.perfconv("--to", dialect, "-o", self.scratch / name, *options, source).stderr.decode()
        return self.scratch / name

    def without_names(self, dialect, has_entries):
        """The demo as a recording in that dialect that has no names, with or without entries for its files."""
        builder = Builder(dialect, symbols={"/demo/demo": [(1, 1, "stored")]} if has_entries else {})
        frames = [sample.frames for sample in harness.to_pprof("--raw", DEMO).samples]
        frames = [[f for f in stack if f.mapping and f.mapping.file == "/demo/demo"] for stack in frames]
        mapping = next(stack for stack in frames if stack)[0].mapping
        builder.map(1, mapping.start, mapping.limit - mapping.start, mapping.offset, mapping.file)
        builder.map(1, 0x1000, 0x1000, 0, mapping.file)
        builder.map(-1, KERNEL_START, 0x1000, KERNEL_START, KERNEL)
        builder.sample((1, 1), [0x1001], [KERNEL_START + 0x104])
        for stack in filter(None, frames[:40]):
            builder.sample((1, 1), [frame.address for frame in stack])
        return self.write("source", builder.finish())

    def test_names_from_binaries_and_kallsyms(self):
        places = ("--symfs", harness.SYMFS, "--kallsyms", self.write("kallsyms", KALLSYMS))
        for dialect in DIALECTS:
            for has_entries in False, True:
                with self.subTest(dialect=dialect, has_entries=has_entries):
                    source = self.without_names(dialect, has_entries)
                    expected = samples(source, *places)
                    self.assertLessEqual({"main", "do_read"}, named(expected) - named(samples(source)))
                    copy = self.copy(source, dialect, *places)
                    self.assertEqual(samples(copy), expected)
                    self.assertEqual(list(translation.records(copy)), list(translation.records(source)))

    def test_the_corpus(self):
        for dialect in DIALECTS:
            for source in harness.recordings(dialect):
                with self.subTest(source=source):
                    copy = self.copy(source, dialect, "--symfs", harness.SYMFS)
                    if "stack memory" not in self.said:  # Unwinding takes the binaries.
                        self.assertEqual(samples(copy), samples(source, "--symfs", harness.SYMFS))

    def test_raw_copies_without_names(self):
        copy = self.copy(DEMO, "perf", "--raw")
        self.assertEqual(list(self.scratch.iterdir()), [copy])
        self.assertEqual(translation.features(copy), translation.features(DEMO))

    def test_raw_heeds_a_place_that_the_user_names(self):
        copy = self.copy(DEMO, "perf", "--raw", "--symfs", harness.SYMFS)
        self.assertEqual(samples(copy, "--raw"), samples(DEMO, "--raw", "--symfs", harness.SYMFS))

    def test_a_copy_of_a_copy_is_the_same(self):
        piped = self.write("piped", harness.perfconv("--to", "perf", DEMO).stdout)
        for source in DEMO, piped:
            first = self.copy(source, "perf", "--symfs", harness.SYMFS, name="first")
            second = self.copy(first, "perf", "--symfs", harness.CORPUS / "demo", name="second")
            self.assertIn("main", named(samples(second)))
            self.assertEqual(second.read_bytes(), first.read_bytes())

    def test_generated_code(self):
        builder = Builder("perf")
        for pid in 1, 2:
            self.write(f"root/tmp/perf-{pid}.map", f"7100 20 compiled in {pid}\n")
            builder.map(pid, 0x7000, 0x1000, 0, "//anon")
            builder.sample((pid, pid), [0x7110, 0x7130])
        copy = self.copy(self.write("source", builder.finish()), "perf", "--symfs", self.scratch / "root")
        self.assertEqual([s.stack for s in samples(copy)], [("compiled in 1", "?anon"), ("compiled in 2", "?anon")])

    def test_stack_memory_is_told(self):
        for dialect in DIALECTS:
            for tail, told in (words(0, 0), False), (words(2, 1, 2, 0x1234, 8, 7, 8), True):
                builder = Builder(dialect, fields=translation.DUMP_FIELDS)
                builder.features[6] = builder.string("x86_64")
                builder.map(1, 0x1000, 0x1000, 0, "/absent.so")
                builder.sample((1, 1), [], [2**63], tail=tail)
                for target in DIALECTS:
                    with self.subTest(dialect=dialect, target=target, told=told):
                        self.copy(self.write("source", builder.finish()), target)
                        self.assertEqual("holds stack memory" in self.said, told)

    def test_stack_memory_in_simpleperfs_record_of_a_failed_unwinding(self):
        for stack, told in (words(0), False), (words(8, 7, 8), True):
            builder = Builder("simpleperf")
            builder.record(32776, 0, words(1, 2, 3, 4, 5, 6, 2, 0b101, 11, 12) + stack)
            builder.sample((1, 1), [0x1234])
            self.copy(self.write("source", builder.finish()), "simpleperf")
            self.assertEqual("holds stack memory" in self.said, told)


class FolderBelongsToOneRecording(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.out = self.scratch / "out"
        self.new = self.write("new.folded", "serve;parse 1\n")
        harness.perfconv("--to", "perf", "-o", self.out, self.write("old.folded", "boot;load 1\n"))

    def test_its_own(self):
        self.assertEqual(named(samples(self.out)), {"boot", "load"})

    def test_not_one_that_came_through_a_pipe(self):
        self.out.write_bytes(harness.perfconv("--to", "perf", self.new).stdout)
        self.assertEqual(named(samples(self.out)), set())

    def test_not_one_with_the_same_addresses_and_other_names(self):
        harness.perfconv("--to", "perf", "-o", self.scratch / "other", self.new)
        self.assertEqual(list(translation.records(self.scratch / "other")), list(translation.records(self.out)))
        shutil.copy(self.scratch / "other", self.out)
        self.assertEqual(named(samples(self.out)), set())
