"""ART method traces: every layout gives the times that arithmetic does, and damage invents none."""

import json
import random
from collections import Counter

import harness
from trace_builder import ENTER, EXIT, THROW, MethodTrace, Record

METHODS = {0: "app.A.a", 4: "app.B.b", 8: "app.C.c", 12: "app.D.d"}
THREADS = {100: "main", 101: "a worker"}
A, B, C, D = METHODS.values()


def random_run(seed, first_depth=0):
    """Returns a trace, and for each clock the nanoseconds of each stack. It begins `first_depth` calls deep."""
    rng, records, times = random.Random(seed), [], {"cpu-clock": Counter(), "wall-clock": Counter()}
    states = {tid: ([rng.choice(list(METHODS)) for _ in range(first_depth)], [0, 0]) for tid in THREADS}
    started = set()

    def step(tid, enters):
        stack, clocks = states[tid]
        for i, event in enumerate(times):
            passed = rng.choice([0, 3, 700])
            clocks[i] += passed
            if passed and stack and tid in started:
                times[event][tuple(METHODS[m] for m in reversed(stack))] += passed * 1000
        started.add(tid)
        if enters:
            stack.append(rng.choice(list(METHODS)))
        records.append(Record(tid, ENTER if enters else rng.choice([EXIT, THROW]), stack[-1], *clocks))
        if not enters:
            stack.pop()

    for _ in range(60):
        tid = rng.choice(list(THREADS))
        step(tid, not states[tid][0] or rng.random() < 0.5)
    for tid in THREADS:
        while states[tid][0]:
            step(tid, False)
    return MethodTrace(THREADS, METHODS, records), times


def read(data, *options, status=0):
    profile = harness.to_pprof("--raw", *options, "-", stdin=data, status=status)
    return {event: +profile.stacks(event) for event in profile.events()}


def trace_of(*records, methods=METHODS):
    return MethodTrace(THREADS, methods, [Record(100, action, method, us, us) for action, method, us in records])


def wall_us(data, *options, status=0):
    return {stack: ns // 1000 for stack, ns in read(data, *options, status=status)["wall-clock"].items()}


class ArtTrace(harness.TestCase):
    def test_every_layout(self):
        trace, both = random_run(1)
        cpu, wall = ({event: both[event]} for event in both)
        for name, (data, expected) in {
            "1": (trace.plain(1, "thread-cpu"), cpu),
            "2": (trace.plain(2, "wall"), wall),
            "3": (trace.plain(), both),
            "3, one clock": (trace.plain(3, "thread-cpu"), cpu),
            "2, streaming": (trace.streaming(2, "thread-cpu"), cpu),
            "3, streaming": (trace.streaming(), both),
            "4": (trace.blocks(4), wall),
            "5": (trace.blocks(5), both),
            "4, ticks": (trace.blocks(4, 25), wall),
            "5, ticks": (trace.blocks(5, 25), both),
        }.items():
            with self.subTest(name):
                self.assertEqual(read(data), expected)

    def test_methods_that_ran_before_the_trace_are_under_all_stacks(self):
        trace, expected = random_run(2, first_depth=3)
        for data in (trace.plain(), trace.streaming(), trace.blocks()):
            self.assertEqual(read(data), expected)

    def test_threads_and_names(self):
        methods = {0: "app/Dalvik.run", 4: "app.\ud83d\ude00.b"}
        data = trace_of((ENTER, 0, 0), (ENTER, 4, 0), (ENTER, 8, 0), (EXIT, 8, 5), methods=methods).plain()
        self.assertEqual(wall_us(data), {(None, "app.\U0001f600.b", "app.Dalvik.run"): 5})
        labels = harness.to_pprof("-", stdin=data).samples[0].labels
        self.assertEqual([labels[key] for key in ("pid", "tid", "thread")], ["100", "100", "main"])

    def test_proguard(self):
        mapping = self.write("mapping.txt", "shop.Till -> app.A:\n    void pay() -> a\n")
        data = trace_of((ENTER, 0, 0), (EXIT, 0, 5)).plain()
        self.assertEqual(wall_us(data, "--proguard-mapping-file", mapping), {("shop.Till.pay",): 5})

    def test_a_clock_wraps(self):
        data = trace_of((ENTER, 0, 2**32 - 10), (ENTER, 4, 2**32 + 5), (EXIT, 4, 2**32 + 7)).plain()
        self.assertEqual(wall_us(data), {(A,): 15, (B, A): 2})

    def test_a_time_that_cannot_be_is_damage_and_counts_nothing(self):
        for wrong in (3, 10**9):
            trace = trace_of((ENTER, 0, 10), (ENTER, 4, 20), (EXIT, 4, wrong), (EXIT, 0, 30))
            trace.settings["elapsed-time-usec"] = "40"
            self.assertEqual(wall_us(trace.plain(), status=3), {(A,): 20})

    def test_a_stated_length_that_the_records_contradict_is_ignored(self):
        trace = trace_of((ENTER, 0, 10), (ENTER, 4, 10**9), (EXIT, 4, 10**9 + 5))
        trace.settings["elapsed-time-usec"] = "40"
        self.assertEqual(wall_us(trace.plain()), {(A,): 10**9 - 10, (B, A): 5})

    def test_exits_that_do_not_match(self):
        records = (ENTER, 0, 0), (ENTER, 4, 1), (ENTER, 8, 3), (EXIT, 12, 5), (EXIT, 4, 7), (EXIT, 0, 15)
        self.assertEqual(wall_us(trace_of(*records).plain(), status=3), {(A,): 9, (B, A): 2, (C, B, A): 4})

    def test_a_filter_by_time_counts_from_the_earliest_thread(self):
        late = [Record(101, ENTER, 4, 0, 5000), Record(101, EXIT, 4, 1, 5007)]
        early = [Record(100, ENTER, 0, 0, 0), Record(100, EXIT, 0, 1, 9)]
        self.assertEqual(wall_us(MethodTrace(THREADS, METHODS, late + early).plain(), "--time", "0.001,"), {(B,): 7})

    def test_a_translation_is_in_the_order_of_time(self):
        recording = harness.perfconv("--to", "simpleperf", "-o", "-", stdin=random_run(3)[0].blocks()).stdout
        items = map(json.loads, harness.perfconv("dump", "--json", "-", stdin=recording).stdout.splitlines())
        times = [item["time"] for item in items if item["name"] == "SAMPLE"]
        self.assertGreater(len(times), 50)
        self.assertEqual(times, sorted(times))

    def test_salvage_never_invents(self):
        rng = random.Random(4)
        trace, whole = random_run(5)
        for data in (trace.plain(), trace.streaming(), trace.blocks(), trace.blocks(5, 25)):
            for _ in range(8):
                size = rng.randrange(len(data) // 2, len(data))
                saved = read(data[:size], status=3)
                for event, stacks in saved.items():
                    self.assertEqual(stacks - whole[event], Counter(), size)

    def test_a_cut_between_records_and_a_tail_of_zeros_are_damage(self):
        data = trace_of((ENTER, 0, 0), (ENTER, 4, 1), (EXIT, 4, 3)).plain()
        self.assertEqual(wall_us(data[:-14], status=3), {(A,): 1})
        self.assertEqual(wall_us(data[:-14] + bytes(28), status=3), {(A,): 1})

    def test_what_the_user_is_told(self):
        trace = trace_of((ENTER, 0, 0), (EXIT, 0, 5))
        trace.settings["data-file-overflow"] = "true"
        for data, status, text in (
            (trace.plain(), 0, "filled up"),
            (trace.blocks(), 0, "no file from a device"),
            (trace_of().plain(), 0, "record for longer"),
            (trace.plain().replace(b"\n", b"\r\n"), 1, "saved as text"),
            (trace.plain()[:30], 1, "offset 30: the trace ends"),
            (b"SLOW\6\0" + bytes(40), 1, "version 6"),
        ):
            self.assertIn(text, harness.perfconv("-o", "-", stdin=data, status=status).stderr.decode())

    def test_the_limit_on_depth(self):
        data = trace_of(*[(ENTER, 0, i) for i in range(20)]).plain()
        self.assertIn(b"--max-stack-depth", harness.perfconv("--max-stack-depth", 8, stdin=data, status=1).stderr)
