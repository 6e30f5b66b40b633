"""Processes that map the same files or addresses, and must not get each other's names."""

import random

import harness
from harness import perfconv
from recording_builder import (
    FINISHED_ROUND,
    PAGE,
    TEXT_OFFSET,
    elf,
    mmap,
    record,
    recording,
    sample,
    symbol,
    symtab,
)

PIDS = (11, 12, 13, 14)
HUGE = 512  # Pages.


class TestCase(harness.TestCase):
    def convert(self, records, *options):
        return perfconv(self.write("perf.data", recording(records)), *options).stdout.decode()

    def folded(self, records, *options):
        return self.convert(records, "--to", "folded", "--no-thread-labels", *options)


class SharedLibrary(TestCase):
    def test_a_process_keeps_the_names_of_its_own_perf_map(self):
        records = [mmap(b"/lib/gone.so", pid=pid) for pid in PIDS]
        records += [sample(PAGE + 8, pid=pid, time=pid) for pid in PIDS]
        for pid in PIDS[1:3]:
            self.write(f"maps/perf-{pid}.map", f"{PAGE:x} 100 of_{pid}\n")
        self.assertEqual(self.folded(records, "--symdir", self.scratch / "maps"), "[gone.so] 2\nof_12 1\nof_13 1\n")

    def test_perf_script_has_the_addresses_of_each_process(self):
        records = [mmap(b"/lib/gone.so", page=pid, pid=pid) for pid in PIDS]
        records += [sample(pid * PAGE + 8, pid=pid, time=pid) for pid in PIDS]
        frames = [line.split() for line in self.convert(records, "--to", "perf-script").splitlines() if "gone" in line]
        self.assertEqual([int(frame[0], 16) for frame in frames], [pid * PAGE + 8 for pid in PIDS])

    def test_many_processes_with_names_of_their_own_fit_a_small_budget(self):
        rng = random.Random(1)
        chains = [[PAGE + rng.randrange(8 * PAGE) for _ in range(40)] for _ in range(400)]
        records = []
        for pid in range(1, 41):
            self.write(f"maps/perf-{pid}.map", "900000 10 f\n")
            records += [mmap(b"/a", pages=8, pid=pid, time=pid), record(FINISHED_ROUND)]
            records += [sample(*chain, pid=pid, time=pid) for chain in chains]
        folded = self.folded(records, "--symdir", self.scratch / "maps", "--max-memory", "32M")
        self.assertEqual(folded, ";".join(["[a]"] * 40) + " 16000\n")

    def test_a_mapping_that_is_repeated_takes_no_more_memory(self):
        stretch = mmap(b"/a") * 1000 + sample(PAGE) + record(FINISHED_ROUND)
        self.assertEqual(self.folded([stretch * 400], "--max-memory", "16M"), "[a] 400\n")


class HugePages(TestCase):
    def program(self, name, copy, pid=1):
        """Its code is moved into the file `copy`."""
        self.write(f"symfs/{name}", elf(symtab(symbol(0, 64), name.encode())))
        return [mmap(f"/{name}".encode(), HUGE, HUGE, pid), mmap(copy, HUGE, HUGE, pid)]

    def names(self, records, pids):
        samples = [sample(HUGE * PAGE + TEXT_OFFSET + time, pid=pid, time=time) for time, pid in enumerate(pids, 2)]
        return self.folded(records + samples, "--symfs", self.scratch / "symfs")

    def test_a_copy_is_found_among_many_candidates(self):
        others = [mmap(b"//anon", (10 + 2 * i) * HUGE, HUGE) for i in range(300)]
        self.assertEqual(self.names(self.program("app", b"//anon") + others, [1]), "app 1\n")

    def test_two_programs_whose_copies_look_alike(self):
        copy = b"/dev/hugepages/libhugetlbfs.tmp.X (deleted)"
        records = self.program("one", copy, pid=1) + self.program("two", copy, pid=2)
        self.assertEqual(self.names(records, [1, 2] * 5), "one 5\ntwo 5\n")
