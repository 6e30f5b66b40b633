"""Which function is this? Tables, viewers and `diff` give one answer."""

import json
import re
from collections import Counter

import harness
from harness import perfconv
from protobuf_builder import message
from view_inputs import pprof, script


class Case(harness.TestCase):
    def files(self, contents):
        return [self.write(f"input{i}", content) for i, content in enumerate(contents)]

    def top(self, *contents, options=()):
        """Each row that has self weight, as (function, module, self share)."""
        lines = perfconv("--to", "top", *options, *self.files(contents)).stdout.decode().splitlines()[3:]
        rows = [[*re.split(r" {2,}", line.strip()), ""] for line in lines]
        return sorted((row[4], row[5], float(row[0][:-1])) for row in rows if row[0] != "0.00%")

    def diff(self, base, new, options=()):
        """Each row as (name, base, new)."""
        [event] = json.loads(perfconv("diff", "--json", *options, *self.files([base, new])).stdout)["events"]
        return sorted((row["name"], row["base"], row["new"]) for row in event["functions"])


class TwoFunctions(Case):
    def test_one_name_in_two_files(self):
        base = pprof({"draw,ui/List.ets@/app.hap": 70, "draw,ui/Grid.ets@/app.hap": 30})
        new = pprof({"draw,ui/List.ets@/app.hap": 30, "draw,ui/Grid.ets@/app.hap": 70})
        self.assertEqual(self.top(base), [("draw (Grid.ets)", "app.hap", 30), ("draw (List.ets)", "app.hap", 70)])
        self.assertEqual(self.diff(base, new), [("draw", 30, 70), ("draw", 70, 30)])
        said = perfconv("diff", "--fail-above", 5, *self.files([base, new]), status=4).stderr
        self.assertIn(b"draw (Grid.ets) grew by 40%", said)

    def test_the_viewers_keep_them_apart(self):
        profile = pprof({"main,m.c>step,a.cc,3@/app": 7, "main,m.c>step,b.cc,3@/app": 3})
        frames = json.loads(perfconv("--to", "speedscope", stdin=profile).stdout)["shared"]["frames"]
        self.assertEqual([frame["name"] for frame in frames], ["main", "step (a.cc)", "step (b.cc)"])
        self.assertEqual(
            json.loads(perfconv("--to", "firefox", stdin=profile).stdout)["shared"]["funcTable"]["length"], 3
        )
        self.assertIn(b'"nodeCount":4,', perfconv("--to", "flamegraph", stdin=profile).stdout)
        self.assertIn(b"step (b.cc)", perfconv("--to", "perfetto", stdin=profile).stdout)

    def test_one_name_in_two_modules(self):
        base, new = pprof({"init@/liba.so": 9, "init@/libb.so": 1}), pprof({"x@/liba.so": 1, "init@/libb.so": 9})
        self.assertEqual(self.diff(base, new), [("init", 1, 9), ("init", 9, 0), ("x", 0, 1)])
        self.assertRegex(perfconv("diff", *self.files([base, new])).stdout, rb"\+8 .* init \(libb\.so\)")
        self.assertEqual(self.top(pprof({"main@/a": 1}), pprof({"main@/b": 3})), [("main", "a", 25), ("main", "b", 75)])

    def test_two_versions_of_a_library_in_one_recording(self):
        base = pprof({"draw@/lib/libui-3.so.0": 70, "draw@/lib/libui-4.so.1": 30})
        new = pprof({"draw@/lib/libui-3.so.0": 30, "draw@/lib/libui-4.so.1": 70})
        self.assertEqual(self.top(base), [("draw", "libui-3.so.0", 70), ("draw", "libui-4.so.1", 30)])
        self.assertEqual(self.diff(base, new), [("draw", 30, 70), ("draw", 70, 30)])

    def test_files_and_modules_of_one_name_show_their_paths(self):
        self.assertEqual(
            self.top(pprof({"f,net/util.c@/app": 1, "f,gfx/util.c@/app": 2, "g@/lib/x.so": 3, "g@/vendor/x.so": 4})),
            [
                ("f (gfx/util.c)", "app", 20),
                ("f (net/util.c)", "app", 10),
                ("g", "/lib/x.so", 30),
                ("g", "/vendor/x.so", 40),
            ],
        )

    def test_a_file_that_both_sides_have_is_no_copy_of_another(self):
        base = pprof({"draw,a/Index.ets@/app": 5, "load,b/Index.ets@/app": 1})
        new = pprof({"draw,b/Index.ets@/app": 5, "load,b/Index.ets@/app": 1})
        self.assertEqual(self.diff(base, new), [("draw", 0, 5), ("draw", 5, 0), ("load", 1, 1)])

    def test_a_go_function_called_cold_is_no_part_of_main(self):
        self.assertEqual(
            self.top("main.main;main.cold 1\nmain.main;main.hot 3\n"), [("main.cold", "", 25), ("main.hot", "", 75)]
        )
        self.assertEqual(self.top("runtime.main;main.cold 1\n"), [("main.cold", "", 100)])
        self.assertEqual(self.top("main;main.cold 1\nmain 3\n"), [("main", "", 100)])

    def test_folded_stacks_mark_the_kernels_function(self):
        self.assertEqual(self.top("read 1\nread;read_[k] 3\n"), [("read", "", 25), ("read_[k]", "", 75)])


class OneFunction(Case):
    def test_two_builds_in_two_folders(self):
        def build(folder, *weights):
            files = (f"{folder}/util.c", f"{folder}/net/util.c", f"{folder}/out/../gfx/util.c")
            return pprof({f"f,{file}@{folder}/app": weight for file, weight in zip(files, weights, strict=True)})

        base, new = build("/ci/1", 1, 2, 3), build("/home/ci/2", 4, 5, 5)
        self.assertEqual(self.diff(base, new), [("f", 1, 4), ("f", 2, 5), ("f", 3, 5)])
        self.assertEqual(sorted(share for _, _, share in self.top(base, new)), [25, 35, 40])
        difference = perfconv("diff", "--to", "pprof", "-o", "-", *self.files([base, new])).stdout
        self.assertEqual(sorted(share for _, _, share in self.top(difference)), [33.33, 50, 50])

    def test_another_version_or_name_of_a_module(self):
        base = pprof({"inflate@/usr/lib/libz.so.1.2": 1, "main@/app-old": 1})
        new = pprof({"inflate@/opt/libz.so.1.3": 2, "main@/app-new": 4})
        self.assertEqual(self.diff(base, new), [("inflate", 1, 2), ("main", 1, 4)])
        self.assertIn(("inflate", "libz.so.1.2", 37.5), self.top(base, new))

    def test_a_compilers_copies(self):
        base, new = pprof({"hash@/app": 9}), pprof({"hash.constprop.0@/app": 6, "hash.cold@/app": 3})
        self.assertEqual(self.diff(base, new), [("hash", 9, 9)])
        self.assertEqual(perfconv("--to", "folded", stdin=new).stdout, b"hash 9\n")
        self.assertEqual([name for name, _, _ in self.top(new, options=["--raw"])], ["hash.cold", "hash.constprop.0"])

    def test_a_difference_as_pprof_has_one_name_for_each_function(self):
        base = pprof({"hash@/app": 9, "draw,a.c@/app": 1, "draw,b.c@/app": 5})
        new = pprof({"hash.constprop.0@/app": 9, "draw,a.c@/app": 5, "draw,b.c@/app": 1})
        difference = perfconv("diff", "--to", "pprof", "-o", "-", *self.files([base, new])).stdout
        changes = Counter()
        for sample in harness.decode_pprof(difference).samples:
            changes[sample.frames[0].function] += sample.values["samples"]
        self.assertEqual(dict(changes), {"hash": 0, "draw (a.c)": 4, "draw (b.c)": -4})

    def test_a_cold_part_beside_other_dotted_symbols_of_gcc(self):
        stacks = "work 1\nwork.cold 1\nwork.isra.0.cold 1\nwork._omp_fn.0 6\nwork.12 1\n"
        self.assertEqual(self.top(stacks), [("work", "", 30), ("work.12", "", 10), ("work._omp_fn.0", "", 60)])

    def test_generated_code_under_the_paths_that_old_recorders_and_translations_give_it(self):
        for one, other in ("/data/TemporaryFile-a1B2c3", "/data/TemporaryFile-Zy9Xw8"), ("//anon", "/_/anon"):
            merged = self.top(script({f"run@{one};a@{one}": 1, f"run@{other}": 1}), script({f"run@{one}": 2}))
            self.assertEqual([(name, share) for name, _, share in merged], [("a", 25), ("run", 75)])

    def test_tiers_and_lines_of_javascript(self):
        base = script({"JS:~pay /v1/a.js:3:1@/tmp/perf-1.map": 2, "JS:* /v1/a.js:9:1@/tmp/perf-1.map": 1}, period=1)
        new = script({"JS:*pay /v2/a.js:4:1@/tmp/perf-2.map": 2, "JS:^ /v2/a.js:10:1@/tmp/perf-2.map": 1}, period=1)
        self.assertEqual(self.diff(base, new), [("JS:(anonymous) /v1/a.js", 1, 1), ("JS:pay /v1/a.js", 2, 2)])
        self.assertEqual(len(self.diff(base, new, ["--raw"])), 4)
        self.assertEqual(self.diff(perfconv("--to", "folded", stdin=base.encode()).stdout, new)[1][1:], (2, 2))
        self.assertEqual(len(self.top("JS:* /a.js:1:1 1\nJS:~ /a.js:1:1 1\nJS:* /a.js:5:1 1\n")), 2)

    def test_tiers_and_install_folders_of_java(self):
        def run(random):
            folder = f"/data/app/~~{random}==/com.shop-{random}x=="
            return script({f"a.Till.pay@{folder}/oat/arm64/base.{kind}": 1 for kind in ("odex", "vdex")})

        self.assertEqual(self.top(run("A"), run("B")), [("a.Till.pay", "base.odex", 100)])
        rows = [
            json.loads(line)
            for line in perfconv("--to", "jsonl", *self.files([run("A"), run("B")])).stdout.splitlines()
        ]
        self.assertEqual([row["table"] for row in rows].count("modules"), 2)
        self.assertEqual([row["table"] for row in rows].count("stacks"), 2)
        framework = pprof({"a.View.draw@/system/framework.jar": 1, "a.View.draw@/system/boot-framework.oat": 1})
        self.assertEqual(self.top(framework), [("a.View.draw", "framework.jar", 100)])
        self.assertEqual(self.top("run_[j] 1\nrun_[i] 1\nrun 2\n"), [("run", "", 100)])

    def test_lines_that_a_header_lent_to_the_function(self):
        profile = pprof({"sort,sort.c,10@/app": 2, "sort,swap.h,10@/app": 1, "sort@/app": 1})
        self.assertEqual(self.top(profile), [("sort", "app", 100)])
        self.assertEqual(
            self.top(pprof({"std::sort,algo.h@/app": 2, "std::sort,move.h@/app": 1})), [("std::sort", "app", 100)]
        )
        self.assertEqual(len(self.top(pprof({"sort,a.h,3@/app": 2, "sort,b.h,3@/app": 1}))), 2)

    def test_jsonl_has_the_plain_names(self):
        output = perfconv("--to", "jsonl", stdin=pprof({"hash.isra.0@/libz.so.1": 1})).stdout
        rows = [json.loads(line) for line in output.splitlines()]
        self.assertEqual([row["plain_name"] for row in rows if "plain_name" in row], ["libz.so", "hash"])


class TwoFilesWithOneBuildId(Case):
    """The id covers the code and not the symbols, so plugins that are built from one source share it."""

    @staticmethod
    def plugins(build_id):
        strings = ["", "samples", "count", "/lib/red.so", "/lib/blue.so", build_id]
        mappings = [message(n, n << 16, (n + 1) << 16, 0, 2 + n, 5 if build_id else None) for n in (1, 2)]
        locations = [message(n, n, n << 16) for n in (1, 2)]
        return message([message(1, 2)], [message([1], 3), message([2], 7)], mappings, locations, None, strings)

    def test_each_is_compared_with_itself(self):
        for new in self.plugins("1234abcd"), self.plugins(""):
            self.assertEqual(self.diff(self.plugins("1234abcd"), new), [("[blue.so]", 7, 7), ("[red.so]", 3, 3)])


class Ambiguity(Case):
    def test_a_side_that_cannot_tell_namesakes_apart_is_compared_with_their_sum(self):
        both = pprof({"init,a.c@/app": 3, "init,b.c@/app": 4})
        for vague in (pprof({"init@/app": 7}), "init 7\n"):
            self.assertEqual(self.diff(both, vague), [("init", 7, 7)])
        self.assertEqual(self.diff("init 7\n", pprof({"init@/a.so": 3, "init@/b.so": 4})), [("init", 7, 7)])

    def test_a_table_gives_it_to_neither(self):
        stacks = {"init,a.c@/app": 5, "init@/app": 2, "init,b.c@/app": 3}
        for order in (stacks, dict(reversed(stacks.items()))):
            self.assertEqual(
                self.top(pprof(order)), [("init", "app", 20), ("init (a.c)", "app", 50), ("init (b.c)", "app", 30)]
            )

    def test_a_module_with_names_on_one_side_only_is_compared_whole(self):
        base = script({"[unknown]@/libc.so": 3, "main@/app": 1}, period=1)
        new = script({"read@/libc.so": 2, "write@/libc.so": 1, "main@/app": 1}, period=1)
        self.assertEqual(self.diff(base, new), [("[libc.so]", 3, 3), ("main", 1, 1)])


class InlinedCalls(Case):
    INLINED = pprof({"main>helper@/app": 8, "main@/app": 2})

    def test_they_are_left_out_where_a_side_lacks_them(self):
        flat = pprof({"main@/app": 10})
        self.assertEqual(self.diff(self.INLINED, flat), [("main", 10, 10)])
        self.assertEqual(self.diff(flat, self.INLINED), [("main", 10, 10)])

    def test_they_stay_where_it_has_them_as_frames(self):
        for other in ("main;helper 8\nmain 2\n", pprof({"main@/app;helper@/app": 8, "main@/app": 2}), self.INLINED):
            self.assertEqual(self.diff(self.INLINED, other), [("helper", 8, 8), ("main", 2, 2)])

    def test_a_recording_and_its_translation_do_not_differ(self):
        profile, translation = self.scratch / "demo.pb.gz", self.scratch / "demo.data"
        perfconv("--symfs", harness.SYMFS, harness.DEMO, "-o", profile)
        perfconv("--symfs", harness.SYMFS, harness.DEMO, "--to", "hiperf", "-o", translation)
        rows = self.diff(profile.read_bytes(), translation.read_bytes())
        self.assertGreater(len(rows), 3)
        self.assertEqual([row for row in rows if row[1] != row[2]], [])
