"""The tables of `top`, on inputs whose answers follow by arithmetic."""

import csv
import io
import json
import random
import re
from collections import Counter
from itertools import pairwise

import harness
from view_inputs import pprof, script

RECURSIVE = b"m;a;r;r;r 6\nm;b;r;x;r;x 3\nm;a 1\n"
TWO_EVENTS = pprof({"m;a": [1, 70], "m;b": [3, 30], "m;c": [4, 0]}, [("faults", "count"), ("cpu", "ms")])


def text(*options, stdin=RECURSIVE):
    return harness.perfconv("top", *options, stdin=stdin).stdout.decode()


def rows(*options, stdin=RECURSIVE, keys=("name", "self", "total")):
    [event] = json.loads(text("--json", *options, stdin=stdin))["events"]
    return [tuple(row[key] for key in keys) for row in event["rows"]]


class Numbers(harness.TestCase):
    def test_sorting_and_pruning(self):
        self.assertEqual(rows(), [("r", 6, 9), ("x", 3, 3), ("a", 1, 7), ("m", 0, 10), ("b", 0, 3)])
        self.assertEqual(rows("--sort", "total", "--rows", 3), [("m", 0, 10), ("r", 6, 9), ("a", 1, 7)])
        self.assertEqual(rows("--min-percent", 30), [("r", 6, 9), ("x", 3, 3)])

    def test_programs_get_all_rows_and_people_thirty(self):
        many = "".join(f"f{i} {i}\n" for i in range(1, 41)).encode()
        self.assertEqual(len(rows(stdin=many)), 40)
        self.assertEqual(len(text("--csv", stdin=many).splitlines()), 41)
        self.assertIn("the hottest 30 of 40 functions", text(stdin=many))

    def test_recursion_counts_once_in_a_call(self):
        self.assertEqual(rows("--callers", "^r$"), [("a", 6, 6), ("b", 0, 3), ("x", 0, 3)])
        self.assertEqual(rows("--callees", "^r$"), [("x", 3, 3)])

    def test_a_name_can_be_pasted_as_a_pattern(self):
        self.assertEqual(rows("--callers", "physics(int)", stdin=b"m;physics(int) 2\n"), [("m", 2, 2)])

    def test_the_tree(self):
        tree = rows("--tree", "--min-percent", 31, keys=("depth", "name", "self", "total"))
        self.assertEqual(tree, [(0, "m", 0, 10), (1, "a", 1, 7), (2, "r", 0, 6), (3, "r", 0, 6), (4, "r", 6, 6)])
        self.assertEqual(rows("--tree", "--rows", 2), [("m", 0, 10), ("a", 1, 7)])
        self.assertEqual(len(rows("--tree", stdin=b"m;a 999\nm;b 1\n")), 2)
        self.assertEqual(len(rows("--tree", "--min-percent", 0, stdin=b"m;a 999\nm;b 1\n")), 3)

    def test_a_tree_shows_changes_that_cancel(self):
        self.assertCountEqual(
            rows("--tree", stdin=pprof({"m;a": 5, "m;b": -5})), [("m", 0, 0), ("a", 5, 5), ("b", -5, -5)]
        )

    def test_random_stacks_with_inlined_calls(self):
        rng = random.Random(1)
        for _ in range(10):
            frames = [">".join(rng.choices("abcde", k=rng.randint(1, 3))) for _ in range(8)]
            stacks = {";".join(rng.choices(frames, k=rng.randint(1, 4))): rng.randint(1, 99) for _ in range(60)}
            own, total, calls, nodes = Counter(), Counter(), Counter(), Counter()
            for stack, weight in stacks.items():
                names = re.split("[;>]", stack)
                own[names[-1]] += weight
                total.update(dict.fromkeys(names, weight))
                calls.update({call: weight for call in pairwise(names) if call[0] != call[1]})
                nodes.update({tuple(names[: i + 1]): weight for i in range(len(names))})
            profile = pprof(stacks)
            self.assertCountEqual(rows(stdin=profile), [(name, own[name], total[name]) for name in total])
            found = rows("--callers", ".", stdin=profile, keys=("name", "of", "total"))
            self.assertCountEqual(found, [(*call, weight) for call, weight in calls.items()])
            path, found = (), {}
            for depth, name, weight in rows(
                "--tree", "--min-percent", 0, stdin=profile, keys=("depth", "name", "total")
            ):
                path = (*path[:depth], name)
                found[path] = weight
            self.assertEqual(found, nodes)

    def test_an_event_that_is_left_out_is_not_blamed_on_the_format(self):
        said = harness.perfconv("top", harness.CORPUS / "perf" / "group.data").stderr
        self.assertIn(b"task-clock, as this output shows one event (cpu-clock)", said)

    def test_events_stand_side_by_side_in_the_order_given(self):
        both = ("--event", "cpu", "--event", "faults")
        self.assertEqual(
            text(*both, "--rows", 2, stdin=TWO_EVENTS).splitlines(),
            [
                "cpu: 100.000 ms",
                "faults: 8; the hottest 2 of 4 functions",
                "",
                "                                     cpu                            faults",
                "   Self%       Self    Total%      Total     Self%   Self    Total%  Total  Function",
                "  70.00%  70.000 ms    70.00%  70.000 ms    12.50%      1    12.50%      1  a",
                "   0.00%   0.000 ms     0.00%   0.000 ms    50.00%      4    50.00%      4  c",
            ],
        )
        events = json.loads(text(*both, "--json", "--rows", 1, stdin=TWO_EVENTS))["events"]
        self.assertEqual(
            [(e["event"], e["unit"], e["total"], e["rows"][0]["name"]) for e in events],
            [("cpu", "ms", 100, "a"), ("faults", "count", 8, "c")],
        )
        first = next(csv.DictReader(io.StringIO(text(*both, "--csv", stdin=TWO_EVENTS))))
        self.assertEqual((first["self:cpu"], first["self:faults"]), ("70", "1"))

    def test_nothing_to_show(self):
        result = harness.perfconv("top", "--callers", "absent", stdin=RECURSIVE)
        self.assertEqual(result.stdout, b"No function matches.\n")
        self.assertIn(b"--callers 'absent' matches no function", result.stderr)
        self.assertEqual(rows("--source", "absent"), [])
        for options in ([], ["--tree"], ["--callers", "."], ["--source", "."], ["--by", "thread"]):
            self.assertEqual(text("--focus", "absent", *options), "No samples.\n")
            self.assertEqual(text("--focus", "absent", "--csv", *options).count("\n"), 1)


class Rows(harness.TestCase):
    def test_a_lambda_that_is_only_called_operator_gets_its_file(self):
        profile = self.write("lambda.pb", pprof({"m;operator(),src/jobs.cc": 1}))
        self.assertRegex(text("--width", 80, profile, stdin=None), r"  operator\(\) \(jobs\.cc\)\n")
        self.assertIn(b"  operator() (jobs.cc)\n", harness.perfconv("diff", profile, profile).stdout)
        self.assertEqual(rows(profile, stdin=None)[0], ("operator()", 1, 1))

    def test_files_and_modules_count_once_in_a_stack(self):
        profile = pprof({"m,m.c@/app;f,a/x.c@/a/l.so;g,m.c@/app": 5, "m,m.c@/app;h,b/x.c@/b/l.so;k@/c.so": 2})
        self.assertEqual(
            rows("--by", "file", stdin=profile), [("m.c", 5, 7), ("[c.so]", 2, 2), ("a/x.c", 0, 5), ("b/x.c", 0, 2)]
        )
        self.assertEqual(
            rows("--by", "module", stdin=profile, keys=("module", "self", "total")),
            [("/app", 5, 7), ("/c.so", 2, 2), ("/a/l.so", 0, 5), ("/b/l.so", 0, 2)],
        )
        self.assertRegex(text("--by", "module", stdin=profile), r"  c\.so\n.*  /a/l\.so\n.*  /b/l\.so\n")

    def test_one_file_in_the_folders_of_two_builds(self):
        files = [self.write(name, pprof({f"{name},/ci/{name}/x.c@/app": 2})) for name in "fg"]
        self.assertEqual(rows("--by", "file", *files, stdin=None), [("/ci/f/x.c", 4, 4)])

    def test_threads_go_by_id_in_one_recording_and_by_name_in_several(self):
        first, second = script({"f@/app": 3}, pid=7), script({"f@/app": 1}, pid=8)
        for by in ("thread", "process"):
            found = rows("--by", by, stdin=(first + second).encode(), keys=("name", "pid", "self"))
            self.assertEqual(found, [("app", 7, 3000), ("app", 8, 1000)])
            found = rows("--by", by, self.write("a", first), self.write("b", second), stdin=None)
            self.assertEqual(found, [("app", 4000, 4000)])

    def test_a_column_of_the_recordings(self):
        devices = {"a": "slow", "b": "fast", "c": "fast", "d": "fast"}
        files = [self.write(name, f"{name} {9 if name == 'a' else 4}\n") for name in "abcde"]
        lines = [json.dumps({"input": str(self.scratch / name), "device": device}) for name, device in devices.items()]
        options = ("--metadata", self.write("metadata.jsonl", "\n".join(lines)), "--by", "device", *files)
        self.assertEqual(
            rows(*options, stdin=None, keys=("name", "total", "recordings", "mean")),
            [("fast", 12, 3, 4), ("slow", 9, 1, 9), ("[unknown]", 4, 1, 4)],
        )
        self.assertEqual(rows("--tree", *options, stdin=None)[4:6], [("slow", 0, 9), ("a", 9, 9)])

    def test_a_mean_is_of_the_recordings_that_have_the_event(self):
        inputs = [script({"f@/app": 3}), script({"f@/app": 1}), script({"f@/app": 1}, event="page-faults")]
        files = [self.write(str(i), content) for i, content in enumerate(inputs)]
        self.assertEqual(rows("--by", "format", *files, stdin=None, keys=("recordings", "mean")), [(2, 2000)])
        files = [self.write(name, "f 5\n") for name in "ab"]
        self.assertEqual(rows("--by", "format", *files, stdin=None, keys=("recordings", "mean")), [(2, 5)])

    def test_hashes_and_versions_do_not_split_a_function(self):
        folded = f"memcpy@@GLIBC_2.14 1\nmemcpy 2\npoll${'0a' * 16} 4\npoll${'0b' * 16} 8\n".encode()
        self.assertEqual(rows(stdin=folded), [("poll", 12, 12), ("memcpy", 3, 3)])
        self.assertEqual(rows("--focus", "^memcpy$", stdin=folded), [("memcpy", 3, 3)])
        self.assertEqual(len(rows("--raw", stdin=folded)), 4)
        written = harness.perfconv("--to", "folded", stdin=folded).stdout
        self.assertCountEqual(written.splitlines(), [b"memcpy 3", b"poll 12"])


class Styles(harness.TestCase):
    NAMES = ("=1+1", "+x", "-y", "@z", 'a,"b"', "<img src=x>", "a|b", "a\\|b", "`x`", "*b*", "[a](b)", "\x1b[2J")
    HOSTILE = "".join(f"{name} {100 - i}\n" for i, name in enumerate(NAMES)).encode()

    def test_the_extension_chooses_the_style(self):
        for name, option in (("x.csv", "--csv"), ("x.MD", "--markdown"), ("x.json", "--json")):
            harness.perfconv("--to", "top", "-o", self.scratch / name, stdin=RECURSIVE)
            self.assertEqual((self.scratch / name).read_text(), text(option))
        harness.perfconv("-o", self.scratch / "y.csv", stdin=RECURSIVE)
        self.assertEqual((self.scratch / "y.csv").read_text(), text("--csv"))

    def test_no_name_is_a_formula(self):
        names = [row["name"] for row in csv.DictReader(io.StringIO(text("--csv", stdin=self.HOSTILE)))]
        self.assertEqual(names[:-1], [*(f"'{name}" for name in self.NAMES[:4]), *self.NAMES[4:-1]])
        self.assertNotIn("\x1b", names[-1])
        self.assertIn("\nf,-3,-3,", text("--csv", stdin=pprof({"f": -3})))

    def test_no_name_is_markup(self):
        cells = [
            re.split(r"(?<!\\)\|", line)[5].strip()
            for line in text("--markdown", stdin=self.HOSTILE).splitlines()[4:-1]
        ]
        self.assertEqual(cells[5:11], ["`<img src=x>`", "`a\\|b`", "`a\\x5c\\|b`", "`` `x` ``", "`*b*`", "`[a](b)`"])
        summary = text("--markdown", stdin=pprof({"f": 1}, [("# @you <b>", "www.a.b")])).splitlines()[0]
        self.assertEqual(summary, "`#` `@you` `<b>`: 1 `www.a.b`")

    def test_rows_fit_the_width_and_stay_apart(self):
        names = [f"void lib::detail::Visitor<{'std::vector<int>, ' * 80}{t}>::operator()(int) const" for t in "ABC"]
        profile = "".join(f"m;{';'.join(names * 12)};{name};渲染{'器' * 60} 1\nm;{name} 9\n" for name in names).encode()
        for width in (50, 80, 132):
            for options in ([], ["--tree"], ["--callers", "Visitor", "--callees", "Visitor"], ["--source", "Visitor"]):
                lines = text("--width", width, *options, stdin=profile).splitlines()
                self.assertLessEqual(max(len(line) + sum(c > "~" for c in line) for line in lines), width)
            shown = [line.split("  ")[-1] for line in text("--width", width, stdin=profile).splitlines()[3:6]]
            self.assertCountEqual([re.search(r"Visitor.*::operator\(\).* \[(.)\]$", name)[1] for name in shown], "ABC")
        for options in ([], ["--width", 80, "--full-names"], ["--width", 80, "--csv"]):
            self.assertIn(names[0], text(*options, stdin=profile))

    def test_a_narrow_table_keeps_the_modules_of_namesakes(self):
        profile = pprof({f"{'long_' * 9}init@/{module}.so": 10**12 for module in "ab"})
        self.assertRegex(text("--width", 50, stdin=profile), r"  a\.so\n.*  b\.so\n")

    def test_options_that_contradict_each_other(self):
        for options in (
            "--tree --callers f",
            "--tree --source f",
            "--callees f --source f",
            "--callers f --by thread",
            "--tree --by module",
            "--source-dir .",
            "--json --csv",
            "--csv --markdown",
            "--by nothing",
            "--by device --no-thread-labels",
            "--callers (",
        ):
            with self.subTest(options):
                said = harness.perfconv("top", *options.split(), stdin=RECURSIVE, status=2).stderr
                self.assertIn(options.split()[0].encode(), said)
