"""Converts every recording of the corpus to every format of the registry, and checks that the totals are kept.

A format that perfconv reads is read back. One that it only writes needs a line in WEIGHERS.
"""

import json
import re
from functools import partial

import harness
from test_viewers import DECODERS


def sum_of_stacks(decode, output):
    return sum(decode(output).values())


def jsonl_weight(output):
    return sum(row["period"] for row in map(json.loads, output.splitlines()) if row["table"] == "samples")


def top_weight(output):
    return int(re.search(rb"([\d,]+) samples?\b", output)[1].replace(b",", b""))


WEIGHERS = {name: partial(sum_of_stacks, decode) for name, decode in DECODERS.items()}
WEIGHERS |= {"jsonl": jsonl_weight, "top": top_weight}
SYMFS = ["--symfs", harness.SYMFS]
HOLDS_ONE_NUMBER = {"folded"}  # For each stack, and of one event.


def convert(recording, target, *options):
    return harness.perfconv("--raw", "--to", target, "-o", "-", *SYMFS, *options, recording).stdout


class Matrix(harness.TestCase):
    def check_read_back(self, recording, target):
        # Read by detection. A dialect may respell an event's name.
        events = harness.to_pprof("--raw", *SYMFS, "-", stdin=convert(recording, target)).events()
        self.assertEqual(sorted(events.values()), sorted(harness.expected_events(recording).values()))

    def check_each_event(self, recording, target):
        for event, samples_and_period in harness.expected_events(recording).items():
            output = convert(recording, target, "--event", event)
            if target in HOLDS_ONE_NUMBER:
                weight = harness.to_pprof("--raw", *SYMFS, "-", stdin=output).totals()["samples"]
            else:
                weight = WEIGHERS[target](output)
            self.assertIn(weight, samples_and_period, event)

    def test_totals_are_kept(self):
        recordings, read_back = harness.recordings(), set(harness.formats("read")) - HOLDS_ONE_NUMBER
        self.assertIn(harness.DEMO, recordings)
        for target in harness.formats("write"):
            check = self.check_read_back if target in read_back else self.check_each_event
            for recording in recordings:
                with self.subTest(recording=str(recording.relative_to(harness.CORPUS)), target=target):
                    check(recording, target)
