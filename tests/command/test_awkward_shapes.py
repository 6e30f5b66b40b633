"""Recordings that make converters quadratic. See awkward.py."""

import gzip
from struct import pack

import awkward
import recording_builder as build
from recording_builder import EXIT, FORK, PAGE, PERF, SIMPLEPERF, record, recording, string, task, wide_header


def mmap(time, pid, page, pages=1):
    return build.mmap(b"/l%d" % page, page, pages, pid, time)


def comm(time, pid, tid):
    return build.side_record(build.COMM, pack("<II8s", pid, tid, b"t%d" % time), pid, time)


def sample(time=1, pid=1, page=1, tid=0):
    return build.sample(page * PAGE, pid=pid, tid=tid, time=time)


def event_names(*names):
    return {12: pack("<II", len(names), 0) + b"".join(bytes(4) + string(name) for name in names)}


class Processes(awkward.TestCase):
    def check_targets(self, n, records):
        """Each shape has n samples. Time starts at 1."""
        data = recording(list(records))
        for target in ("pprof", "simpleperf", "firefox"):
            self.check(data, n, "--to", target)

    @awkward.linear
    def test_mappings_in_descending_order(self, n):
        self.check_targets(n, (mmap(t, 1, 2 * n - t) + sample(t, 1, 2 * n - t) for t in range(1, n + 1)))

    @awkward.linear
    def test_mappings_that_cover_each_other(self, n):
        self.check_targets(n, (mmap(t, 1, t, 2 * (n - t) + 1) + sample(t, 1, n) for t in range(1, n + 1)))

    @awkward.linear
    def test_threads_of_one_process(self, n):
        self.check_targets(n, (comm(t, 1, t) + sample(t, 1, 1, tid=t) for t in range(1, n + 1)))

    @awkward.linear
    def test_one_thread_that_is_renamed(self, n):
        self.check_targets(n, (comm(t, 1, 1) + sample(t, 1, 1) for t in range(1, n + 1)))

    @awkward.linear
    def test_many_mappings_and_many_forks(self, n):
        parent = [mmap(1, 1, page) for page in range(1, n)]
        children = [task(FORK, t, 1, t) + mmap(t, t, n + t) + sample(t, t, t) for t in range(2, n + 2)]
        self.check_targets(n, parent + children)

    @awkward.linear
    def test_chain_of_forks(self, n):
        self.check_targets(
            n,
            (
                task(FORK, t, t - 1, t) + mmap(t, t, t) + sample(t, t, 2) + task(EXIT, t - 1, t - 1, t)
                for t in range(2, n + 2)
            ),
        )

    @awkward.linear
    def test_reverse_time_order(self, n):
        self.check_targets(n, (mmap(t, 1, t) + sample(t, 1, t) for t in range(n, 0, -1)))


class Rescanning(awkward.TestCase):
    @awkward.linear
    def test_records_that_all_run_over_the_same_sample(self, n):
        count = 4 * n
        sound = record(build.SWITCH, misc=0x0909) * 2
        records = [wide_header(build.DEBUG, 24 * (count - i) + 16) + sound for i in range(count)]
        self.check(recording([*records, sample() * 3], SIMPLEPERF), 3, status=3)

    @awkward.linear
    def test_a_compressed_record_that_waits_for_its_end(self, n):
        data = wide_header(build.DEBUG, 16 * n + 16) + b"\x09" * (16 * n) + record(build.SAMPLE, size=64)
        blocks = [build.zstd_block(data[at : at + 60000], first=at == 0) for at in range(0, len(data), 60000)]
        packed = [record(build.COMPRESSED, block, 0) for block in blocks]
        self.check(recording([sample(), *packed, record(build.FINISHED_ROUND) * 2 * n], SIMPLEPERF), 1)

    @awkward.linear
    def test_a_long_command_and_many_features(self, n):
        features = {**PERF, 11: pack("<I", 1) + string(b"x " * 24 * n)}
        self.check(recording([sample(), record(build.FEATURE, pack("<QQ", 11, 0)) * 2 * n], features), 1)

    @awkward.linear
    def test_a_long_event_name_and_many_updates(self, n):
        updates = (record(build.EVENT_TYPE) + record(build.SWITCH)) * 32 * n
        features = {**PERF, **event_names(b"e", b"x" * 512 * n)}
        self.check(recording([updates, sample()], features, [build.attr(), build.attr(config=9)]), 1)

    @awkward.linear
    def test_a_symbol_map_with_a_long_path(self, n):
        symbols = [(page << 16, 16, b"f") for page in range(n)]
        self.check(recording([sample()], build.stored_symbols(b"/" * 256 * n + b"perf-1.map", symbols, kind=4)), 1)


class Expansions(awkward.TestCase):
    def test_stacks_from_one_path_of_a_table(self):
        nodes = b"".join(pack("<IQ", i, (i - 1) << 40 | PAGE + i) for i in range(1, 2001))
        samples = [build.sample(tail=pack("<Q", 2000 << 23 | i)) for i in range(1, 2001)]
        self.check_expansion(recording(samples, {197: pack("<4I", 1, 1, 0, 2000) + nodes}))

    def test_samples_that_share_a_deferred_chain(self):
        kernel, deferred, cookie = 2**64 - 128, 2**64 - 640, 7
        held = build.sample(kernel, 2**63, deferred, cookie) * 1000
        chain = build.side_record(build.DEFERRED, pack("<1002Q", cookie, 1000, *range(PAGE, PAGE + 1000)), time=2)
        self.check_expansion(recording([held, chain]))

    def test_counters_that_share_a_stack(self):
        values = b"".join(pack("<QQ", i + 1, 5) for i in range(1000))
        body = pack("<QIIQQ", PAGE, 1, 1, 1, 1000) + values + pack("<1001Q", 1000, *range(PAGE, PAGE + 1000))
        event = build.attr(build.USUAL & ~build.PERIOD | build.READ, read_format=12)
        self.check_expansion(build.stream([record(build.SAMPLE, body)], event, pack("<Q", 5)))

    def test_forks_whose_dumps_need_every_mapping(self):
        parent = [build.mmap(b"/" + b"d" * 3000 + b"%d" % page, page) for page in range(1, 50)]
        children = [task(FORK, t, 1, t) + build.sample_with_dump(PAGE, pid=t, time=t) for t in range(2, 50)]
        self.check_expansion(recording(parent + children, attrs=build.WITH_DUMPS), "--to", "hiperf")

    def test_many_events_and_many_updates(self):
        updates = (record(build.EVENT_TYPE) + record(build.SWITCH)) * 1000
        self.check_expansion(recording([updates, sample()], attrs=[build.attr()] * 1000))

    def test_events_that_share_a_tracepoint(self):
        text = b"name: t\nID: 0\n" + b"x" * 20000
        tracing = b"\x17\x08\x44tracing0.5\0" + bytes(24) + pack("<IQ", 1, len(text)) + text + bytes(4)
        features = {**PERF, 1: tracing, **event_names(*(b"e%d" % i for i in range(100)))}
        self.check_expansion(recording([sample()], features, [build.attr(kind=2)] * 100))

    def test_modules_that_share_a_name(self):
        records = [build.mmap_build(b"/l", b"%020d" % i) + sample() for i in range(100)]
        data = recording(records, build.stored_symbols(b"/l", [(0, 9, b"f" * 20000)]))
        for target in ("hiperf", "perf"):
            self.check_expansion(data, "--to", target)

    def test_temporary_files(self):
        data = recording([sample() * 80000])
        self.check(data, 80000, "--max-memory", "16M", "--max-unpacked", "1M")
        report = self.convert(gzip.compress(data), "--max-memory", "16M", "--max-unpacked", "5M", status=1)
        self.assertIn("in temporary files; --max-unpacked", report["error"])
