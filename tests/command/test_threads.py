"""Recordings that are large enough to be divided among threads, and to be read in several segments."""

import collections
import functools
import gzip
import itertools
import random
import struct

import harness
from harness import perfconv
from recording_builder import (
    FINISHED_ROUND,
    FORK,
    PAGE,
    SAMPLE,
    TEXT_OFFSET,
    elf,
    mmap,
    record,
    recording,
    sample,
    symbol,
    task,
)

THREADS = (2, 5, 16)
FUNCTIONS, FUNCTION_BYTES = 200, 16
LIBRARIES = ("a", "b", "c")
PIDS = (11, 12, 13, 14)


def library(name):
    """Its functions are called a0, a1 and so on."""
    names = [f"{name}{number}\0".encode() for number in range(FUNCTIONS)]
    places = itertools.accumulate(map(len, names[:-1]), initial=1)
    symbols = b"".join(symbol(i * FUNCTION_BYTES, FUNCTION_BYTES, at) for i, at in enumerate(places))
    tables = [(b".symtab", 2, 0, 3, symbols), (b".strtab", 3, 0, 0, b"\0" + b"".join(names))]
    return elf(tables, FUNCTIONS * FUNCTION_BYTES)


@functools.cache
def workload():
    """A recording of 14 MB, and how often it has each stack. Processes keep mapping other libraries over
    their code and forking anew, so that equal addresses mean different things."""
    rng = random.Random(1)
    pages = (1, 2, 3)
    places = [(page, function) for page in pages for function in range(FUNCTIONS)]
    chains = [rng.choices(places, k=rng.randrange(60)) for _ in range(3000)]
    records, expected = [], collections.Counter()
    mapped = {pid: dict.fromkeys(pages) for pid in PIDS}

    def change_mapping(pid, page, time):
        mapped[pid][page] = rng.choice(LIBRARIES)
        records.append(mmap(f"/lib/{mapped[pid][page]}.so".encode(), page, pid=pid, time=time))

    for pid, page in itertools.product(PIDS, pages):
        change_mapping(pid, page, 1)
    for time in range(10, 480_000, 10):
        pid = rng.choice(PIDS)
        if rng.random() < 0.001:
            change_mapping(pid, rng.choice(pages), time - 2)
        if rng.random() < 0.0002 and pid != PIDS[0]:
            mapped[pid] = dict(mapped[PIDS[0]])
            records.append(task(FORK, pid, PIDS[0], time - 1))
        if rng.random() < 0.0005:
            records.append(record(FINISHED_ROUND))
        stack = [rng.choice(places), *chains[min(rng.randrange(len(chains)), rng.randrange(len(chains)))]]
        addresses = (page * PAGE + TEXT_OFFSET + function * FUNCTION_BYTES + 4 for page, function in stack)
        records.append(sample(*addresses, pid=pid, time=time))
        expected[";".join(f"{mapped[pid][page]}{function}" for page, function in reversed(stack))] += 1
    return recording(records), expected


def counts(folded):
    return {stack: int(count) for stack, count in (line.rsplit(" ", 1) for line in folded.decode().splitlines())}


def repeat_samples(data, least_bytes):
    """Appends copies of a recording's samples. Returns the result, and how often each now occurs."""
    start, size = struct.unpack_from("<QQ", data, 40)
    samples, at = b"", start
    while at < start + size:
        kind, _, length = struct.unpack_from("<IHH", data, at)
        samples += data[at : at + length] if kind == SAMPLE else b""
        at += length
    copies = least_bytes // len(samples) + 1
    added = samples * copies
    sections = bytearray(data[at:])
    for entry in range(int.from_bytes(data[72:104], "little").bit_count()):
        struct.pack_into("<Q", sections, 16 * entry, struct.unpack_from("<Q", sections, 16 * entry)[0] + len(added))
    return data[:48] + struct.pack("<Q", size + len(added)) + data[56:at] + added + sections, copies + 1


class MadeUpProcesses(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.data, self.expected = workload()
        self.path = self.write("perf.data", self.data)
        for name in LIBRARIES:
            self.write(f"symfs/lib/{name}.so", library(name))

    def convert(self, *arguments, **options):
        return perfconv("--symfs", self.scratch / "symfs", *arguments, **options).stdout

    def stacks(self, *arguments, **options):
        return counts(self.convert("--to", "folded", "--no-thread-labels", *arguments, **options))

    def test_each_sample_has_the_names_of_its_moment(self):
        for threads in (1, *THREADS):
            with self.subTest(threads):
                self.assertTrue(self.stacks(self.path, "-j", threads) == self.expected)

    def test_input_that_cannot_be_read_ahead(self):
        self.assertTrue(self.stacks("-", "-j", 3, stdin=self.data) == self.expected)
        self.assertTrue(self.stacks(self.write("perf.data.gz", gzip.compress(self.data, 1)), "-j", 3) == self.expected)

    def test_a_small_budget_makes_several_segments(self):
        for budget in ("32M", "256M"):  # The second has room for two threads that count.
            self.assertTrue(self.stacks(self.path, "-j", 2, "--max-memory", budget) == self.expected, budget)
        outputs = {self.convert(self.path, "-j", threads, "--max-memory", "256M") for threads in (1, 2)}
        self.assertEqual(len(outputs), 1)

    def test_single_samples_add_up_to_the_sums(self):
        self.assertTrue(self.stacks(self.path, "-j", 3, "--time", "0s,1s") == self.expected)

    def test_no_output_shows_the_number_of_threads(self):
        for target in ("pprof", "firefox", "simpleperf"):
            written = set()
            for threads in (1, *THREADS):
                self.convert(self.path, "--to", target, "-j", threads, "-o", self.scratch / "out")
                written.add((self.scratch / "out").read_bytes())
            self.assertEqual(len(written), 1, target)

    def test_damage_is_reported_alike(self):
        middle = len(self.data) // 2
        self.path.write_bytes(self.data[:middle] + b"\xff" * 5000 + self.data[middle + 5000 :])
        results = [perfconv(self.path, "-q", "-j", threads, status=3) for threads in (1, *THREADS)]
        self.assertEqual(len({(result.stdout, result.stderr) for result in results}), 1)


class StackDumps(harness.TestCase):
    def test_threads_unwind_as_one_does(self):
        original = harness.CORPUS / "simpleperf" / "stack-dumps.data"
        data, times = repeat_samples(original.read_bytes(), 12 << 20)
        path = self.write("large.data", data)
        options = ("--symfs", harness.SYMFS, "--to", "folded")
        expected = {stack: count * times for stack, count in counts(perfconv(original, *options).stdout).items()}
        self.assertTrue(any(stack.count(";") > 3 for stack in expected))
        for threads in (1, *THREADS):
            with self.subTest(threads):
                self.assertEqual(counts(perfconv(path, *options, "-j", threads).stdout), expected)
