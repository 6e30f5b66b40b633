"""The shapes of recording that make converters quadratic.

Nothing is timed. They are so large that quadratic memory would pass the limit, and quadratic time would not end.
"""

import json
import os
import struct

import harness

N = int(os.environ.get("PERFCONV_SHAPE_SIZE", "60000"))
PAGE = 4096
MMAP, COMM, EXIT, FORK, SAMPLE = 1, 3, 4, 7, 9
IP, TID, TIME, CALLCHAIN, PERIOD = 1, 2, 4, 32, 256
SAMPLE_ID_ALL, USER = 1 << 18, 2


def record(kind, body):
    return struct.pack("<IHH", kind, USER, 8 + len(body)) + body


def side_record(kind, body, pid, time):
    return record(kind, body + struct.pack("<IIQ", pid, pid, time))


def mmap(time, pid, page, pages=1):
    return side_record(MMAP, struct.pack("<II3Q16s", pid, pid, page * PAGE, pages * PAGE, 0, b"/l%d" % page), pid, time)


def comm(time, pid, tid):
    return side_record(COMM, struct.pack("<II8s", pid, tid, b"t%d" % time), pid, time)


def task(kind, time, pid, parent):
    return side_record(kind, struct.pack("<4IQ", pid, parent, pid, parent, time), pid, time)


def sample(time, pid, page, tid=None):
    return record(SAMPLE, struct.pack("<QII4Q", page * PAGE, pid, tid or pid, time, 1, 1, page * PAGE))


def recording(records):
    data = b"".join(records)
    attr = struct.pack("<II5Q", 1, 64, 0, 1, IP | TID | TIME | CALLCHAIN | PERIOD, 0, SAMPLE_ID_ALL).ljust(80, b"\0")
    header = struct.pack("<8s6Q", b"PERFILE2", 104, len(attr), 104, len(attr), 104 + len(attr), len(data))
    return header.ljust(104, b"\0") + attr + data


class AwkwardShapes(harness.TestCase):
    def check(self, records):
        """Each shape has N samples. Time starts at 1."""
        path = self.write("shape.data", recording(records))
        for target in ("pprof", "simpleperf", "firefox"):
            with self.subTest(target):
                report = self.scratch / "report.json"
                limits = ["--max-memory", 32 * 2**20 + 4096 * N, "--symfs", self.scratch]
                harness.perfconv(path, "--to", target, "-o", self.scratch / "out", "--report", report, *limits)
                self.assertEqual(json.loads(report.read_text())["samples"]["written"], N)

    def test_mappings_in_descending_order(self):
        self.check(mmap(t, 1, 2 * N - t) + sample(t, 1, 2 * N - t) for t in range(1, N + 1))

    def test_mappings_that_cover_each_other(self):
        self.check(mmap(t, 1, t, 2 * (N - t) + 1) + sample(t, 1, N) for t in range(1, N + 1))

    def test_threads_of_one_process(self):
        self.check(comm(t, 1, t) + sample(t, 1, 1, tid=t) for t in range(1, N + 1))

    def test_one_thread_that_is_renamed(self):
        self.check(comm(t, 1, 1) + sample(t, 1, 1) for t in range(1, N + 1))

    def test_many_mappings_and_many_forks(self):
        parent = [mmap(1, 1, page) for page in range(1, N)]
        self.check(parent + [task(FORK, t, t, 1) + mmap(t, t, N + t) + sample(t, t, t) for t in range(2, N + 2)])

    def test_chain_of_forks(self):
        self.check(
            task(FORK, t, t, t - 1) + mmap(t, t, t) + sample(t, t, 2) + task(EXIT, t, t - 1, t - 1)
            for t in range(2, N + 2)
        )

    def test_reverse_time_order(self):
        self.check(mmap(t, 1, t) + sample(t, 1, t) for t in range(N, 0, -1))
