"""Profiles that make converters quadratic. See awkward.py."""

import awkward
from protobuf_builder import field
from protobuf_builder import message as m

LONG = 16  # The length of a long name, as a multiple of the size.
ONE_SAMPLE = [m(1, 1)]


def ids(count):
    return range(1, count + 1)


def each(number, items):
    return b"".join(field(number, item) for item in items)


def pprof(strings=(), samples=ONE_SAMPLE, locations=None, functions=None, mappings=(), types=None):
    """Strings 1 to 3 are cpu, count and f."""
    tables = each(3, mappings) + each(4, locations or [m(1, None, 0, m(1))]) + each(5, functions or [m(1, 3)])
    return each(1, types or [m(1, 2)]) + each(2, samples) + tables + each(6, ["", "cpu", "count", "f", *strings])


class LongNames(awkward.TestCase):
    """A long name is used many times, and must not be gone through at each."""

    @awkward.linear
    def test_a_path_of_many_mappings(self, n):
        self.check(pprof(["_" * LONG * n], mappings=[m(i, 0, 0, 0, 4) for i in ids(n)]), 1)

    @awkward.linear
    def test_a_path_of_many_frames_without_names(self, n):
        data = pprof(
            ["[" * LONG * n], [m(i, 1) for i in ids(n)], [m(i, 1, i) for i in ids(n)], mappings=[m(1, 0, 0, 0, 4)]
        )
        self.check(data, n, "--to", "top")

    @awkward.linear
    def test_a_function_of_art_in_deep_stacks(self, n):
        samples = [m(b"\1" * 250, 1)] * (n // 50)
        data = pprof(["t" * LONG * n, "libart.so"], samples, [m(1, 1, 1, m(1))], [m(1, 4)], [m(1, 0, 0, 0, 5)])
        self.check(data, len(samples))

    @awkward.linear
    def test_a_function_of_many_modules(self, n):
        strings = ["_" * LONG * n, *(f"/{i}" for i in ids(n))]
        mappings = [m(i, 0, 0, 0, 4 + i) for i in ids(n)]
        data = pprof(strings, [m(i, 1) for i in ids(n)], [m(i, i, 1, m(1)) for i in ids(n)], [m(1, 4)], mappings)
        self.check(data, n, "--to", "folded")

    @awkward.linear
    def test_a_name_of_many_threads(self, n):
        data = pprof(["a1" * (LONG * n // 2), "thread", "tid"], [m(1, 1, [m(5, 4), m(6, None, i)]) for i in ids(n)])
        for options in ([], ["--to", "folded"], ["--to", "top", "--tagroot", "thread_comm"]):
            self.check(data, n, *options)

    @awkward.linear
    def test_a_pid_of_many_zeros(self, n):
        self.check(pprof(["0" * LONG * n, "pid"], [m(1, 1, m(5, 4))] * 4 * n), 4 * n)

    @awkward.linear
    def test_a_comment_that_is_repeated(self, n):
        self.check(pprof(["_" * LONG * n]) + field(13, b"\4" * 100 * n), 1)

    @awkward.linear
    def test_a_sample_of_text_with_many_source_lines(self, n):
        self.check(b"c 1 1.000000: 1 ev: " + b"x " * 4 * n + b"\n" + b"  x\n" * 4 * n, 1)


class Limits(awkward.TestCase):
    def test_inlined_calls_count_as_frames(self):
        data = pprof(samples=[m(b"\1" * 10, 1)], locations=[m(1, None, 0, [m(1)] * 10)])
        self.check(data, 1, "--max-stack-depth", "100")
        self.assertIn("--max-stack-depth", self.convert(data, "--max-stack-depth", "99", status=1)["error"])

    def test_equal_sample_types_count_as_events(self):
        data = pprof(samples=[m(1, b"\1" * 100)], types=[m(1, 2)] * 100)
        self.assertIn("--max-events", self.convert(data, "--max-events", "2", status=1)["error"])

    def test_stacks_that_share_many_inlined_calls(self):
        self.check_expansion(pprof(samples=ONE_SAMPLE * 1000, locations=[m(1, None, 0, [m(1)] * 1000)]))

    def test_a_blank_name_of_many_samples(self):
        strings = ["cpu_samples", " " * 10000, "thread"]
        data = pprof(strings, [m(1, [1000, 1000], m(6, 5))], types=[m(4, 2), m(1, 2)])
        self.check_expansion(data, "--to", "perf-script")

    def test_an_event_that_counts_no_sample_is_not_left_out_in_silence(self):
        data = pprof(["f_samples"], [m(1, [0, 8, 5])], types=[m(4, 2), m(3, 2), m(1, 2)])
        self.assertIn("sum of f", self.convert(data, "--to", "folded", "--strict", status=1)["error"])

    def test_counts_too_large_to_write_as_single_samples(self):
        self.check(pprof(samples=[m(1, (2**63 - 1) // 10)] * 10), 10, "--to", "perfetto")
        self.assertLess((self.scratch / "out").stat().st_size, 2 << 20)
