"""Damaged and hostile Perfetto traces: what is saved, that nothing is invented, and that limits hold."""

import itertools
import json
import random
import zlib
from collections import Counter

import harness
from perfetto_builder import CPU_CYCLES, Frame, Writer, deflated, fields, packet
from protobuf_builder import field


def salvage(trace, status=3):
    """The samples as (tid, period, functions from the root), and the summary. Each tid below has one sample."""
    result = harness.perfconv(
        "--raw", "--from", "perfetto", "--to", "pprof", "-o", "-", "-", stdin=trace, status=status
    )
    samples = harness.decode_pprof(result.stdout).samples if result.stdout else []
    rows = [(int(s.labels["tid"]), max(s.values.values()), s.functions[::-1]) for s in samples]
    return sorted(rows, key=lambda row: row[0]), result.stderr.decode()


def random_trace(rng, count):
    """The packets of two sequences that often reset and reuse their ids, and by tid the true period and stack."""
    writers, totals, truth = [Writer(2), Writer(3)], Counter(), {}
    packets = [w.reset({2: 100, 4: CPU_CYCLES}) for w in writers]
    for tid in range(1, count + 1):
        w = rng.choice(writers)
        if rng.random() < 0.08:
            packets.append(w.reset({2: 100, 4: CPU_CYCLES}))
        truth[tid] = rng.randrange(2, 1000), [f"f{rng.randrange(5)}" for _ in range(rng.randrange(1, 4))]
        totals[w.sequence, tid % 2] += truth[tid][0]
        packets.append(w.sample(tid, truth[tid][1], tid, tid % 2, totals[w.sequence, tid % 2]))
    return packets, truth


class Damage(harness.TestCase):
    def test_salvage_never_invents(self):
        saved = whole = 0
        for seed in range(60):
            rng = random.Random(seed)
            packets, truth = random_trace(rng, 80)
            if seed % 4 == 0:
                packets = [deflated(*packets[i : i + 10]) for i in range(0, len(packets), 10)]
            trace = bytearray(b"".join(packets))
            for _ in range(rng.randrange(1, 3)):
                size = rng.choice([16, 40, 200])
                at = rng.randrange(len(trace) - size)
                trace[at : at + size] = bytes([rng.choice([0, 0xFF])]) * size
            rows, _ = salvage(bytes(trace), status=None)
            for tid, period, stack in rows:
                with self.subTest(seed=seed, tid=tid):
                    self.assertEqual(period, truth[tid][0])
                    if stack:
                        self.assertEqual([a or b for a, b in zip(stack, truth[tid][1], strict=True)], truth[tid][1])
                saved, whole = saved + 1, whole + (stack == truth[tid][1])
        self.assertGreater(saved, 0.75 * 60 * 80)
        self.assertGreater(whole, 0.5 * 60 * 80)

    def test_a_cut_keeps_just_the_whole_packets(self):
        packets, truth = random_trace(random.Random(1), 6)
        ends = list(itertools.accumulate(map(len, packets)))
        trace = b"".join(packets)
        for size in range(ends[2], len(trace), 5):
            count = sum(b"\x92\x04" in p for p, end in zip(packets, ends, strict=True) if end <= size)
            rows, _ = salvage(trace[:size], status=0 if size in ends else 3)
            self.assertEqual(rows, [(tid, *truth[tid]) for tid in range(1, count + 1)])

    def test_a_cut_within_compressed_packets_keeps_those_before_it(self):
        packets, truth = random_trace(random.Random(1), 200)
        trace = deflated(*packets)
        rows, said = salvage(trace[: len(trace) // 2])
        self.assertGreater(len(rows), 50)
        self.assertEqual(rows, [(tid, *truth[tid]) for tid in range(1, len(rows) + 1)])
        self.assertIn("offset 0: the trace is cut short", said)

    def test_stacks_are_believed_again_once_the_sequence_carries_on(self):
        w = Writer()
        before = w.reset({1: 5}) + w.sample(1, ["a", "b"], 1)
        after = w.sample(2, ["a", "b"], 2) + w.sample(3, ["a", "c"], 3) + w.sample(4, ["a", "b"], 4)
        rows, said = salvage(before + b"\n\3\xff\xff\xff" + after)
        self.assertEqual(rows, [(1, 5, ["a", "b"]), (2, 5, []), (3, 5, ["a", "c"]), (4, 5, ["a", "b"])])
        self.assertIn(f"offset {len(before)}: a packet is broken; skipped 5 bytes", said)

    def test_an_undefined_frame_keeps_its_place(self):
        w = Writer()
        start, callstack = w.reset({1: 5}), w.intern(7, field(2, w.frame(Frame("main")), 999))
        rows, said = salvage(start + w.packet({66: fields({3: 1, 4: callstack})}))
        self.assertEqual(rows, [(1, 5, ["main", None])])
        self.assertIn(f"offset {len(start)}: definitions are missing", said)

    def test_a_heap_profile_without_its_end(self):
        w = Writer()
        start = w.reset() + w.heap_dump([(["f"], 8, 1, 0, 0)])
        more = packet({37: fields({5: fields({1: 7, 11: "libc.malloc", 2: fields({1: 99, 2: 8, 5: 1})}), 6: 1}), 10: 2})
        self.assertEqual(harness.to_pprof("-", stdin=start + more, status=3).events()["alloc_space"], (1, 8))

    def test_limits(self):
        w = Writer()
        trace = w.reset() + w.sample(1, ["f" * 300] * 20) + packet({50: zlib.compress(b"\n\0" * (1 << 20))})
        for option, value in [("--max-stack-depth", 19), ("--max-name-length", 299), ("--max-unpacked", "1M")]:
            result = harness.perfconv(option, value, "--to", "top", "-", stdin=trace, status=1)
            self.assertIn(option, result.stderr.decode())

    def test_memory_follows_the_distinct_stacks(self):
        w = Writer()
        again = w.reset() + b"".join(w.sample(i, [f"function{i}", *"abcdefghijklmnop"]) for i in range(50))
        path = self.write("long", again * 8000)
        self.assertGreater(path.stat().st_size, 32 << 20)
        result = harness.perfconv("info", "--json", "--max-memory", "12M", path)
        self.assertEqual(json.loads(result.stdout)["events"][0]["samples"], 400_000)
