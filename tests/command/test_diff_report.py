"""What a diff says: averaged runs, its tables, the cause of a slowdown, and its doubts. The rates of the gate on
runs that vary are simulated in tests/core/aggregate/runs_test.c."""

import csv
import io
import json

import harness
from harness import DEMO, perfconv
from view_inputs import script

SLOWER = harness.CORPUS / "simpleperf" / "slower.data"


def folded(stacks):
    return "".join(f"{stack} {weight}\n" for stack, weight in stacks.items())


class Diff(harness.TestCase):
    def diff(self, base, new, *options, status=0):
        """A side is the content of one run, or a list of them, which becomes a folder."""
        self.count = getattr(self, "count", 0) + 1
        paths = []
        for name, side in (("base", base), ("new", new)):
            for i, run in enumerate(side if isinstance(side, list) else [side]):
                path = self.write(f"{name}{self.count}/{i}", folded(run) if isinstance(run, dict) else run)
            paths.append(path.parent if isinstance(side, list) else path)
        return perfconv("diff", *options, *paths, status=status)

    def event(self, base, new, *options, status=0):
        [event] = json.loads(self.diff(base, new, "--json", *options, status=status).stdout)["events"]
        return event

    def failure(self, base, new, *options):
        return self.diff(base, new, "-q", "--fail-above", 5, *options, status=4).stderr.decode().strip()


class Runs(Diff):
    def test_a_side_is_the_mean_of_its_runs(self):
        event = self.event([{"a": 100, "b": 1}, {"a": 200}, {"a": 300}, {"a": 200}], {"a": 250})
        self.assertEqual(event["base"], {"event": "samples", "unit": "count", "total": 200.25, "runs": 4})
        rows = [(row["name"], row["base"], row["new"], row["change"]) for row in event["functions"]]
        self.assertEqual(rows, [("a", 200, 250, 50), ("b", 0.25, 0, -0.25)])

    def test_a_filter_that_leaves_nothing_is_suspected(self):
        self.assertIn(b"a filter may have", self.diff({"a": 1}, {"a": 2}, "--focus", "b", status=1).stderr)

    def test_one_sample_is_singular(self):
        self.assertRegex(self.diff({"a": 1}, {"a": 11}).stdout, rb"^Base: 1 sample\nNew:  11 samples ")

    def test_a_pprof_of_the_difference_keeps_the_mean_of_rare_stacks(self):
        bases = [{f"main;caller{run}_{i};rare": 1 for i in range(40)} | {"main;hot": 100 + run} for run in range(5)]
        result = self.diff(bases, {"main;hot": 150}, "--to", "pprof", "-o", "-")
        sums = {"rare": 0, "hot": 0}
        for sample in harness.decode_pprof(result.stdout).samples:
            sums[sample.frames[0].function] += sample.values["samples"]
        self.assertEqual(sums, {"rare": -40, "hot": 48})

    def test_the_t_test_has_students_margin(self):
        # Runs of -2, -1, 0, 1 and 2 thousand give a difference of means with a standard deviation of 1000. One in
        # 200 passes t = 3.355 with 8 degrees of freedom, and the total has that rate of false alarms.
        def runs(mean):
            return [{"f": mean + 1000 * i} for i in range(-2, 3)]

        passed = self.diff(runs(100000), runs(103350), "--fail-above", 1)
        self.assertIn(b"could have seen a growth of 3.36%", passed.stderr)
        self.diff(runs(100000), runs(103360), "--fail-above", 1, status=4)
        self.diff({"f": 100000}, {"f": 103350}, "--fail-above", 1, status=4)
        # With one run against five there are 4 degrees, so t = 4.604, and the deviation is 1732.
        self.diff(runs(100000), {"f": 107960}, "--fail-above", 1)
        self.diff(runs(100000), {"f": 107990}, "--fail-above", 1, status=4)
        # With two there are 5, so t = 4.032, and the deviation is 1183.
        self.diff(runs(100000), [{"f": 104760}] * 2, "--fail-above", 1)
        self.diff(runs(100000), [{"f": 104790}] * 2, "--fail-above", 1, status=4)

    def test_a_run_without_the_event_is_left_out_and_told(self):
        work = {"work@/app": 100}
        result = self.diff([script(work), script(work, "page-faults")], script(work), "--json")
        self.assertEqual(json.loads(result.stdout)["events"][0]["functions"][0]["change"], 0)
        self.assertIn(b"1 of its 2 runs", result.stderr)

    def test_one_run_without_names_stops_the_gate(self):
        runs = [{"main;work": 100 + i} for i in range(4)]
        result = self.diff(runs, [*runs, {"main;[unknown]": 100}], "--fail-above", 5, status=1)
        self.assertRegex(result.stderr.decode(), r"cannot judge: \S+/4: 100% of the new")


SPREAD = {f"main;frame;shade;helper{i}": 20 for i in range(30)} | {"main;frame;physics": 1000, "main;io": 400}
SLOWED = SPREAD | {f"main;frame;shade;helper{i}": 35 for i in range(30)}


class Cause(Diff):
    def test_a_slowdown_spread_over_callees_is_found_in_their_caller(self):
        self.assertTrue(all(row["change_is_noise"] for row in self.event(SPREAD, SLOWED)["functions"]))
        self.assertEqual(
            self.diff(SPREAD, SLOWED).stdout.decode().splitlines()[-1],
            "Slower: shade with its callees grew by 22.50% of the base's total. "
            "100% of that growth is on the call path main > frame > shade",
        )
        rows = self.event(SPREAD, SLOWED, "--sort", "total", "--rows", 3)["functions"]
        self.assertEqual([row["name"] for row in rows], ["shade", "frame", "main"])
        self.assertEqual((rows[0]["change_with_callees"], rows[0]["change_with_callees_is_noise"]), (450, False))

    def test_inlined_callees_of_a_real_recording(self):
        result = perfconv("diff", "--json", "--symfs", harness.SYMFS, DEMO, SLOWER)
        path = json.loads(result.stdout)["events"][0]["cause"]["path"]
        self.assertEqual(path[-3:-1], ["main", "game::Renderer::shade(double) const"])
        self.assertIn("blend", path[-1])

    def test_the_path_is_the_one_that_grew_and_not_the_heaviest(self):
        base = {"main;load;copy": 5000, "main;draw;blit;copy": 100, "main;save;copy": 100}
        new = base | {"main;draw;blit;copy": 1000, "main;save;copy": 200}
        message = self.failure(base, new)
        self.assertIn("copy grew by 19.23%", message)
        self.assertTrue(message.endswith("90% of that growth is on the call path main > draw > blit > copy"), message)

    def test_the_path_stops_where_its_callers_part(self):
        base = {f"main;c{i};log;format": 100 for i in range(5)} | {"main;work": 2000}
        new = base | {f"main;c{i};log;format": 300 for i in range(5)}
        self.assertIn("100% of that growth is on the call path ... > log > format", self.failure(base, new))

    def test_recursion_is_one_step(self):
        base = {"main;" + "walk;" * depth + "visit": 100 for depth in range(1, 6)} | {"main;work": 2000}
        new = base | {stack: 300 for stack in base if "walk" in stack}
        self.assertEqual(self.event(base, new)["cause"]["path"], ["main", "walk", "visit"])

    def test_a_long_path_of_long_names_keeps_its_end(self):
        stack = ";".join(f"space{i}::{'x' * 300}::step{i}" for i in range(100)) + ";leaf"
        message = self.failure({stack: 1000, "rest": 1000}, {stack: 2000, "rest": 1000})
        self.assertRegex(message, r"call path \.\.\. > .*step99 > leaf$")

    def test_a_total_that_grew_within_each_functions_noise_still_names_one(self):
        base = {f"f{i}": 100 for i in range(100)}
        message = self.failure(base, dict.fromkeys(base, 110) | {"f7": 120})
        self.assertIn("No one function grew beyond noise; at the most, f7 grew by 0.20%", message)

    def test_unrelated_causes_name_the_greatest(self):
        base = {"main;a": 1000, "main;b": 1000, "main;c": 1000, "main;d": 7000}
        message = self.failure(base, base | {"main;a": 1900, "main;b": 2000, "main;c": 1900})
        self.assertRegex(message, r"main with its callees grew by 28%.*By itself, b grew most: by 10%$")

    def test_nothing_grew(self):
        self.assertIsNone(self.event(SLOWED, SPREAD)["cause"])
        self.assertNotIn(b"Slower", self.diff(SLOWED, SPREAD).stdout)


class Tables(Diff):
    def test_by(self):
        base = script({"main@/app;f@/a.so": 100, "main@/app;g@/a.so": 100, "main@/app": 50})
        new = script({"main@/app;f@/a.so": 200, "main@/app;g@/a.so": 200, "main@/app": 40}, pid=99)
        for by, expected in (("module", [("a.so", 200000), ("app", -10000)]), ("process", [("app", 190000)])):
            rows = self.event(base, new, "--by", by)["functions"]
            self.assertEqual([(row["name"], row["change"]) for row in rows], expected)
        self.assertRegex(self.diff(base, new, "--by", "module").stdout, rb"Module\n\+0\.200 ms +0\.200 ms +0\.400 ms")

    def test_by_a_column_compares_each_value_with_its_own_runs(self):
        base = {"fast": [1000, 1010, 990, 1002], "slow": [5000, 5020]}
        new = {"fast": [1500, 1504], "slow": [5010, 4990, 5030, 5000]}
        lines = []
        for side, devices in (("base", base), ("new", new)):
            for device, weights in devices.items():
                for weight in weights:
                    path = self.write(f"{side}/{weight}", f"main {weight}\n")
                    lines.append(json.dumps({"input": str(path), "device": device}))
        by = ["--by", "device", "--metadata", self.write("metadata", "\n".join(lines))]
        sides = [self.scratch / "base", self.scratch / "new"]
        rows = json.loads(perfconv("diff", "--json", *by, *sides).stdout)["events"][0]["functions"]
        self.assertEqual(
            [(row["name"], row["base"], row["new"], row["change_is_noise"]) for row in rows],
            [("fast", 1000.5, 1502, False), ("slow", 5010, 5007.5, True)],
        )
        self.assertIn(b"after --redact", perfconv("diff", "--redact", *by, *sides, status=2).stderr)

    def test_csv_is_one_table_of_all_events(self):
        base, new = (script({"=f@/app": n}) + script({"=f@/app": n}, "page-faults", 1) for n in (100, 300))
        self.diff(base, new, "--event", "cpu-clock", "--event", "faults", "-o", self.scratch / "out.csv")
        rows = list(csv.DictReader(io.StringIO((self.scratch / "out.csv").read_text())))
        self.assertEqual(
            [(row["name"], row["event"], row["change"]) for row in rows],
            [("'=f", "cpu-clock", "200000"), ("'=f", "page-faults", "200")],
        )

    def test_markdown_opens_with_the_verdict_and_keeps_names_as_text(self):
        name = "f(a, @team) <b>|x"
        base, new = {f"main;{name}": 1000, "main": 1000}, {f"main;{name}": 2000, "main": 1000}
        self.diff(base, new, "--fail-above", 5, "-o", self.scratch / "out.md", status=4)
        lines = (self.scratch / "out.md").read_text().splitlines()
        self.assertRegex(lines[0], r"^\*\*The gate fails:\*\* ")
        self.assertTrue(lines[0].endswith(f"call path `main` > `{name}`"), lines[0])
        self.assertIn("| +1000 | 1000 | 2000 | +16.67 | 50.00% | 66.67% |  | `f(a, @team) <b>\\|x` |", lines)

    def test_markdown_fits_a_comment(self):
        stacks = {f"f{i}<{'T, ' * 2000}T>()": 100 for i in range(20)}
        self.assertLess(len(self.diff(stacks, stacks, "--markdown").stdout), 65536)
        self.assertGreater(len(self.diff(stacks, stacks, "--markdown", "--full-names").stdout), 65536)

    def test_rows_fit_a_width(self):
        table = perfconv("diff", "--width", 60, "--symfs", harness.SYMFS, DEMO, SLOWER).stdout.decode()
        self.assertLessEqual(max(map(len, table.splitlines())), 60)


class Doubts(Diff):
    def first_line(self, *arguments, **options):
        return self.diff(*arguments, **options).stdout.decode().splitlines()[0]

    def test_missing_names(self):
        named = script({"main@/app;f@/a.so": 30, "main@/app": 70})
        nameless = script({"main@/app;[unknown]@/a.so": 30, "main@/app": 70})
        self.assertRegex(self.first_line(named, nameless), r"^Warning: The new side lacks names.*30\.0%.* a\.so ")
        self.assertRegex(self.first_line(nameless, named, "--markdown"), r"^> \*\*Warning:\*\* The base side lacks")
        self.assertIn("new side lacks names", self.first_line({"a": 30, "b": 70}, {"0x4010": 30, "b": 70}))
        self.assertEqual(len(self.event(named, nameless)["warnings"]), 1)

    def test_code_without_names_that_grew_is_no_lack_of_names(self):
        self.assertEqual(self.event({"[unknown]": 10, "b": 70}, {"[unknown]": 40, "b": 70})["warnings"], [])

    def test_damage(self):
        sound, cut = "main;work 100\n", "main;work 90\nmain;rest 10\nmain;cut"
        self.assertIn("The new side is damaged (1)", self.first_line(sound, [sound, cut], status=3))
        unreadable = [sound, b"PERFILE2"]
        self.diff(unreadable, sound, status=1)
        self.assertIn("The base side is damaged", self.first_line(unreadable, sound, "--keep-going", status=3))
