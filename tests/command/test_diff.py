"""The gate, and the numbers that tables and comparisons rest on. tests/core/aggregate simulates noise."""

import json
import tarfile

import harness
from harness import DEMO, perfconv
from view_inputs import pprof, script

WORK = {"main@/app;work@/app": 200}
CPU = (("samples", "count"), ("cpu", "nanoseconds"))


class Gate(harness.TestCase):
    def gate(self, base, new, *options, status):
        sides = self.write("base", base), self.write("new", new)
        result = perfconv("diff", "--fail-above", 5, *options, *sides, status=status)
        self.assertEqual(result.stdout == b"", status == 1)
        return result.stderr.decode()

    def test_a_pass_and_a_failure_say_why(self):
        self.assertIn("could have seen a growth of", self.gate(script(WORK), script(WORK), status=0))
        longer = script({"main@/app;work@/app": 400})
        self.assertIn("--normalize", self.gate(script(WORK), longer, "-q", status=4))
        self.gate(script(WORK), longer, "--normalize", status=0)

    def test_the_bases_main_event_is_missing(self):
        faults = script(WORK, "page-faults")
        base, new = faults + script(WORK), faults + script(WORK, "cpu-clock:u", 9000)
        self.assertIn("the new input has no samples of cpu-clock,", self.gate(base, new, status=1))
        self.gate(base, new, "--event", "page-faults", status=0)
        table = perfconv("diff", self.scratch / "base", self.scratch / "new")
        self.assertIn(b"so page-faults is compared", table.stderr)

    def test_a_named_event_is_missing(self):
        both, one = script(WORK) + script(WORK, "page-faults"), script(WORK)
        named = ["--event", "cpu-clock", "--event", "faults"]
        self.gate(both, both, *named, status=0)
        for base, new, side in ((both, one, "new"), (one, both, "base"), (one, one, "base")):
            self.assertRegex(self.gate(base, new, *named, status=1), f"the {side} input has no samples of .*faults")
        self.assertIn("--event faults", self.gate(one, one, "--event", "faults", status=1))

    def test_most_of_a_side_has_no_names(self):
        for unnamed in ("[unknown]", "[app]", "0x4010", "app+0x10", "app[+10]"):
            with self.subTest(unnamed):
                base = f"main;{unnamed} 51\nmain;work 49\n"
                self.assertIn("51% of the base input's samples", self.gate(base, "main;work 100\n", status=1))
        half = script({"main@/app;[unknown]@/lib.so": 50, "main@/app": 50})
        self.gate(half, half, status=0)
        self.assertIn("new input", self.gate(half, half + script({"[unknown]@/lib.so": 1}), status=1))

    def test_damage_in_the_bases_archive_does_not_excuse_the_new_sides_lack_of_names(self):
        with tarfile.open(self.scratch / "base.tar", "w") as archive:
            archive.add(self.write("a", "main;work 100\n"), "a")
            archive.add(self.write("b", "main;work 90\nmain;rest 10\nmain;cut"), "b")
        base = (self.scratch / "base.tar").read_bytes()
        self.gate(base, "main;work 190\nmain;rest 10\n", status=3)
        self.assertIn("100% of the new input's", self.gate(base, "main;[unknown] 200\n", status=1))

    def test_too_few_samples(self):
        for make in (
            lambda n: script({"work@/app": n}),
            lambda n: f"work {n}\n",
            lambda n: pprof({"work": [n, n * 10**7]}, CPU),
            lambda n: pprof({"work": [n, n * 10**7]}, (("contentions", "count"), ("delay", "nanoseconds"))),
        ):
            self.gate(make(20), make(20), status=0)
            self.assertIn("the new input has only 19 samples", self.gate(make(20), make(19), status=1))
        uncounted = pprof({"work": 3}, [("cpu", "seconds")])
        self.gate(uncounted, uncounted, status=0)

    def test_a_pprofs_count_gives_its_noise(self):
        self.gate(pprof({"work": [30, 30 * 10**7]}, CPU), pprof({"work": [36, 36 * 10**7]}, CPU), status=0)
        self.gate(pprof({"work": [3000, 30 * 10**7]}, CPU), pprof({"work": [3600, 36 * 10**7]}, CPU), status=4)

    def test_a_side_without_callers_makes_no_caller_grow(self):
        self.gate(script({"work@/app": 200}), script(WORK), status=0)

    def test_a_recording_passes_against_its_own_folded_stacks(self):
        text = script(WORK, "samples", 1)
        folded = perfconv("--to", "folded", stdin=text.encode()).stdout
        self.assertTrue(folded.startswith(b"app;main"))
        self.gate(text, folded, status=0)


class Numbers(harness.TestCase):
    def top(self, *contents, options=(), status=0):
        files = [self.write(f"input{i}", content) for i, content in enumerate(contents)]
        result = perfconv("--to", "top", *options, *files, status=status)
        return (result.stderr if status else result.stdout).decode()

    def test_no_sum_wraps(self):
        most = 2**63 - 1
        self.assertIn(f"samples: {most}\n", self.top(pprof({"a;b": most - 1, "a;c": 1})))
        for stacks in ({"a;b": most, "a;c": 1}, {"a;b": most, "a;c": -most}):
            for to in ("top", "pprof", "flamegraph", "speedscope", "perfetto", "jsonl"):
                result = perfconv("--to", to, "-o", "-", stdin=pprof(stacks), status=1)
                self.assertIn(b"add up to more than", result.stderr)
        self.assertIn("add up", self.top(f"a {most}\n", "a 1\n", status=1))
        self.top(pprof({"a": [most, 1], "b": [most, 1]}, CPU))  # The table is of the other type.

    def test_units(self):
        for unit, shown in (("us", "2.500 ms"), ("Seconds", "2500000.000 ms"), ("kB", "2500 kB"), ("count", "2500")):
            self.assertIn(f"wall: {shown}\n", self.top(pprof({"a": 2500}, [("wall", unit)])))
        hours = pprof({"a": 2}, [("wall", "hours")])
        [profile] = json.loads(perfconv("--to", "speedscope", stdin=hours).stdout)["profiles"]
        self.assertEqual((profile["unit"], profile["endValue"]), ("seconds", 7200))
        [thread] = json.loads(perfconv("--to", "firefox", stdin=hours).stdout)["threads"]
        self.assertEqual((thread["samples"]["weightType"], thread["samples"]["weight"]), ("tracing-ms", [7200000]))

    def test_the_shares_of_a_difference_are_of_its_base(self):
        sides = self.write("base", "m;a 60\nm;b 40\n"), self.write("new", "m;a 90\nm;b 30\n")
        table = self.top(perfconv("diff", "--to", "pprof", "-o", "-", *sides).stdout)
        self.assertIn("samples: +20 against a base of 100\n", table)
        self.assertRegex(table, r" 30\.00% +30 +a\n +-10\.00% +-10 +-10\.00%")

    def test_views_open_on_the_event_that_carries_the_profile(self):
        for first, second in (("page-faults", "cycles"), ("syscalls:sys_enter_read", "instructions")):
            self.assertTrue(self.top(script(WORK, first) + script({"f@/app": 1}, second)).startswith(second))
        hybrid = script({"f@/app": 1}, "cpu_atom/cycles/") + script(WORK, "cpu_core/cycles/")
        self.assertTrue(self.top(hybrid, options=["--raw"]).startswith("cpu_core/cycles/: 200000"))

    def test_waits_come_first_only_if_every_input_has_them(self):
        waits = script(WORK) + script({"wait@/app": 500}, "wall-clock")
        self.assertTrue(self.top(waits).startswith("wall-clock"))
        for inputs in ([waits, script(WORK, pid=8)], [script(WORK, pid=8), waits]):
            self.assertTrue(self.top(*inputs).startswith("cpu-clock: 0.400 ms"))
            table = perfconv("diff", self.scratch / "input0", self.scratch / "input1").stdout
            self.assertIn(b"New:  0.200 ms of cpu-clock (+0.00%)", table)

    def test_a_table_takes_little_memory_for_the_other_sample_types(self):
        # Half a million values would take 16 MB as totals, and as much again for their index.
        types = [(f"t{i}", "count") for i in range(1000)]
        profile = pprof({f"main;f{i % 250};g{i}": [1] * 999 + [i] for i in range(500)}, types)
        table = self.top(profile, options=["--max-memory", "12M", "--rows", 1])
        self.assertRegex(table, rf"^t999: {sum(range(500))};(.*\n)+.* 499 +g499")

    def test_a_pprof_of_many_sample_types_takes_little_memory_and_keeps_every_value(self):
        # Each type has a count beside it, every seventh is 0, and the two inputs have the same stacks.
        types = [pair for i in range(300) for pair in ((f"t{i}_samples", "count"), (f"t{i}", "bytes"))]
        stacks = {f"f{i}": [(k // 2 + i) % 7 * (k + 1) for k in range(600)] for i in range(400)}
        inputs = self.write("a", pprof(stacks, types)), self.write("b", pprof(stacks | {"g": [1] * 600}, types))
        merged = harness.to_pprof("--max-memory", "12M", "--no-thread-labels", *inputs)
        self.assertEqual(
            sorted(
                (sample.frames[0].function, [sample.values[name] for name, _ in types]) for sample in merged.samples
            ),
            sorted([(name, [2 * value for value in values]) for name, values in stacks.items()] + [("g", [1] * 600)]),
        )
        [event] = json.loads(perfconv("diff", "--json", "--event", "t299", *inputs).stdout)["events"]
        self.assertEqual(event["new"]["total"] - event["base"]["total"], 1)

    def test_wide_characters_keep_the_columns(self):
        lines = self.top(pprof({"计算总价格啊@/a": 2, "e\u0301@/b": 1})).splitlines()
        self.assertEqual(
            [line[34:] for line in lines[2:]], ["Function      Module", "计算总价格啊  a", "e\u0301             b"]
        )


class Salvaged(harness.TestCase):
    def test_a_pprof_of_a_damaged_recording_is_known_as_such(self):
        saved, nameless = self.scratch / "saved.pb.gz", self.scratch / "nameless.pb.gz"
        perfconv("--symfs", harness.SYMFS, "-o", saved, stdin=DEMO.read_bytes()[: DEMO.stat().st_size // 2], status=3)
        self.assertIn(b"salvaged", perfconv("diff", "--fail-above", 5, saved, saved, status=3).stderr)
        perfconv("-o", nameless, stdin=DEMO.read_bytes()[: DEMO.stat().st_size // 2], status=3)
        self.assertIn(b"cannot judge", perfconv("diff", "--fail-above", 5, nameless, nameless, status=3).stderr)
        recording = json.loads(perfconv("--to", "jsonl", saved).stdout.splitlines()[0])
        self.assertEqual((recording["status"], recording["salvaged"]), ("damaged", True))
