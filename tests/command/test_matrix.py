"""Converts every recording of the corpus to every format of the registry, and checks that the totals are kept.

A format that perfconv reads is read back. One that it only writes, or that holds one number for each stack, needs a
line in WEIGHERS.
"""

import json
import re
from collections import Counter
from functools import partial

import harness
from test_viewers import DECODERS
from translation import DIALECTS, Builder


def sum_of_stacks(decode, output):
    return sum(decode(output).values())


def jsonl_weight(output):
    return sum(row["period"] for row in map(json.loads, output.splitlines()) if row["table"] == "samples")


def top_samples(output):
    return int(re.search(rb"([\d,]+) samples?\b", output)[1].replace(b",", b""))


def folded_weight(output):
    return sum(int(line.rsplit(b" ", 1)[1]) for line in output.splitlines())


SAMPLES, PERIOD = 0, 1  # The places in an event's totals.

# For each format that is not read back, what gives a total of its output, and which total that has to be.
WEIGHERS = {name: (partial(sum_of_stacks, decode), PERIOD) for name, decode in DECODERS.items()}
WEIGHERS |= {"jsonl": (jsonl_weight, PERIOD), "folded": (folded_weight, PERIOD), "top": (top_samples, SAMPLES)}
WEIGHERS["svg"] = (top_samples, SAMPLES)  # Its heading counts them as the table's does.
SYMFS = ["--symfs", harness.SYMFS]


def convert(recording, target, *options, threads=2):
    return harness.perfconv("--raw", "-j", threads, "--to", target, "-o", "-", *SYMFS, *options, recording).stdout


def long_recording(dialect):
    """Returns a recording, and the sum of periods for each thread name and module in it.

    The resolver gets a thread of its own only after some 8,000 records, and then takes them in batches of 256. This
    is three times as long. Names and mappings change all the time, so a record that is applied too early, too late
    or twice gives samples to the wrong thread or module.
    """
    builder, periods = Builder(dialect), Counter()
    name = path = None
    for i in range(24000):
        if i % 61 == 0:
            builder.comm(7, 7, name := f"thread{i % 5}")
        if i % 97 == 0:
            builder.map(7, 0x10000, 0x1000, 0, path := f"/lib{i % 7}.so")
        builder.sample((7, 7), [0x10010 + 16 * (i % 3), 0x10800], period=1 + i)
        periods[name, path] += 1 + i
    return builder.finish(), periods


class Matrix(harness.TestCase):
    def check_totals(self, recording, target, expected):
        if target not in WEIGHERS:
            # Read by detection. A dialect may respell an event's name.
            events = harness.to_pprof("--raw", *SYMFS, "-", stdin=convert(recording, target)).events()
            self.assertEqual(sorted(events.values()), sorted(expected.values()))
            return
        weigh, kind = WEIGHERS[target]
        for event, totals in expected.items():
            self.assertEqual(weigh(convert(recording, target, "--event", event)), totals[kind], event)

    def test_totals_are_kept(self):
        recordings = harness.recordings()
        self.assertIn(harness.DEMO, recordings)
        for target in harness.formats("write"):
            for recording in recordings:
                with self.subTest(recording=str(recording.relative_to(harness.CORPUS)), target=target):
                    self.check_totals(recording, target, harness.expected_events(recording))

    def test_long_recordings_on_two_threads(self):
        for dialect in DIALECTS:
            data, expected = long_recording(dialect)
            recording, periods = self.write(dialect, data), Counter()
            for sample in harness.decode_pprof(convert(recording, "pprof")).samples:
                periods[sample.labels["thread"], sample.frames[0].mapping.file] += sample.values["cpu-clock"]
            self.assertEqual(periods, expected, dialect)
            for target in harness.formats("write"):
                with self.subTest(dialect=dialect, target=target):
                    self.check_totals(recording, target, {"cpu-clock": (24000, expected.total())})
                    # The filter lets every sample pass, but rules out a copy, which would not use the resolver.
                    one, two = (convert(recording, target, "--pid", 7, threads=threads) for threads in (1, 2))
                    self.assertTrue(one == two, "the output depends on the number of threads")
