"""`perf script` text and folded stacks, in and out."""

import gzip
import json
import random
import zlib
from collections import Counter

import harness

SCRIPT = harness.CORPUS / "perf-script" / "demo.txt"
FOLDED = harness.CORPUS / "folded" / "demo.folded"


def convert(text, target, *options, status=0):
    data = text.encode() if isinstance(text, str) else text
    return harness.perfconv("--to", target, *options, "-", stdin=data, status=status)


def folded(text, *options):
    return convert(text, "folded", *options).stdout.decode().splitlines()


def pprof(text, *options):
    return harness.to_pprof(*options, "-", stdin=text.encode())


def sample(*frames, header="app 10/11 5.000000: 7 cycles:"):
    return "".join([header, "\n", *(f"\t{frame}\n" for frame in frames), "\n"])


SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16LE": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "spaces for tabs": lambda text: text.expandtabs(4).encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "warnings": lambda text: f"Warning:\nSomething went amiss!\n\n{text}Done.\n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


class AnyText(harness.TestCase):
    def test_however_it_was_saved(self):
        for path in SCRIPT, FOLDED:
            text = path.read_text().replace("game", "spél€\U0001f3ae") * 4  # Longer than one read.
            clean = folded(text)
            self.assertIn("spél€\U0001f3ae", "".join(clean))
            for name, save in SAVED_AS.items():
                with self.subTest(path=path.name, saved=name):
                    self.assertEqual(folded(save(text)), clean)

    def test_lone_surrogates_are_replaced(self):
        text = "\ufeffa\ud800b;\udc00 1\n".encode("utf-16-le", "surrogatepass")
        self.assertEqual(folded(text), ["a\ufffdb;\ufffd 1"])

    def test_skipped_lines_are_told_and_fail_strict(self):
        text = "a;b 1\nb\n# c\nd\na;c 2\n"
        self.assertRegex(convert(text, "folded").stderr, rb"skipped 2 lines .* line 2\b")
        self.assertRegex(convert(text, "folded", "--strict", status=1).stderr, rb"line 2\b.*--strict")
        convert("Warning: lost\n" + sample("1 f (a)"), "folded", "--strict", status=1)

    def test_names_are_demangled(self):
        names = {
            "_ZN4game5World4stepEi": "game::World::step(int)",
            "_ZN4game5world4step17h00112233445566ffE": "game::world::step",
            "_$LT$game..Ship$u20$as$u20$game..Draw$GT$::draw::h00112233445566ff": "<game::Ship as game::Draw>::draw",
        }
        for printed, readable in names.items():
            for text in f"app;{printed} 7\n", sample(f"1 {printed}+0x4 (/a)"):
                with self.subTest(text):
                    self.assertEqual(folded(text), [f"app;{readable} 7"])
                    self.assertEqual(folded(text, "--raw"), [f"app;{printed} 7"])
                    self.assertEqual(folded(text, "--no-demangle"), [f"app;{printed} 7"])
        self.assertEqual(folded("a;_ZN4game4stepEv_[k] 1\n"), ["a;game::step()_[k] 1"])
        self.assertEqual(folded("a;b`_Z2upv;_Z4downv+0x1f 1\n"), ["a;b`up();down()+0x1f 1"])

    def test_a_weight_that_does_not_fit_is_refused(self):
        for text in f"a;b 1\na;c {2**63}\n", "a;c 1e30\n", sample("1 f (a)", header=f"a 1 5.000000: {2**63} e:"):
            self.assertIn(b"63 bits", convert(text, "pprof", status=1).stderr)

    def test_a_cut_wrapper_gives_only_whole_samples(self):
        for text, whole in (sample("1 f (a)") + sample("1 f (a)", "2 g (a)"), "app;f 7"), ("a 1\nb 234\n", "a 1"):
            packer = zlib.compressobj(wbits=31)
            cut = packer.compress(text.rstrip()[:-2].encode()) + packer.flush(zlib.Z_FULL_FLUSH)
            self.assertEqual(convert(cut, "folded", status=3).stdout.decode(), whole + "\n")

    def test_limits(self):
        for text in "a;b;c;long_name 1\n", sample("1 a (m)", "2 b (m)", "3 c (m)", "4 long_name (m)"):
            for option, value in ("--max-stack-depth", 3), ("--max-name-length", 8):
                self.assertIn(option.encode(), convert(text, "folded", option, value, status=1).stderr)


class ReadingPerfScript(harness.TestCase):
    def test_frames_that_differ_only_far_into_the_line(self):
        names = [f"{'x' * 40}{number:02}" for number in range(30)]
        text = "".join(f"app 1 1.000001: 1 cycles:\n\t10 {name} (/app)\n\n" for name in names * 2)
        folded = harness.perfconv("-", "--to", "folded", stdin=text.encode()).stdout.decode()
        self.assertEqual(folded, "".join(f"app;{name} 2\n" for name in names))

    def test_real_text_has_perfs_totals(self):
        for path in harness.recordings("perf-script"):
            with self.subTest(path.name):
                self.assertEqual(harness.to_pprof("--raw", path).events(), harness.expected_events(path))

    def test_real_text_folds_as_in_stackcollapse(self):
        def totals(lines):
            return Counter(int(line.rpartition(" ")[2]) for line in lines)

        self.assertEqual(totals(folded(SCRIPT.read_text())), totals(FOLDED.read_text().splitlines()))

    def test_samples_with_and_without_call_chains(self):
        text = (
            "    app 11 5.000000: 1 e:           401000 flat (a)\n"
            "app 11 5.000001: 2 e:             9000 data (a)\n\t10 leaf (a)\n\t20 root (a)\n\n"
            "app 11 5.000002: PERF_RECORD_EXIT(11:11):(1:1)\nPERF_RECORD_FINISHED_ROUND\n"
            "app 11 5.000003: 4 e:\n\ttracing data:\n\t\tfd : 3\n"
        )
        result = convert(text, "folded")
        self.assertEqual(result.stdout.decode().splitlines(), ["app 4", "app;flat 1", "app;root;leaf 2"])
        self.assertNotIn(b"skipped", result.stderr)

    def test_a_clock_without_periods_is_a_count(self):
        self.assertEqual(pprof("a 1 5.000000: cpu-clock:\n").types["cpu-clock"], "count")
        self.assertEqual(pprof("a 1 5.000000: 9 cpu-clock:\n").types["cpu-clock"], "nanoseconds")

    def test_a_clock_with_and_without_periods_is_two_events(self):
        profile = pprof("a 1 5.000000: 9 cpu-clock:\na 1 5.000001: cpu-clock:\n")
        self.assertEqual(profile.events(), {"cpu-clock": (1, 9), "cpu-clock_2": (1, 1)})

    def test_inlined_lines(self):
        cases = [
            (["5 in (inlined)", "5 mid (inlined)", "5 out (a)"], "out;mid_[i];in_[i]", "out"),
            (["5 in (inlined)", "5 out (a)"] * 2, "out;in_[i];out;in_[i]", "out;out"),
            (["5 out (a)", "5 in (inlined)", "5 out (a)"], "out;in_[i]", "out"),
            (["5 alone (inlined)", "6 rec (a)", "6 rec (a)"], "rec;rec;alone", "rec;rec;alone"),
        ]
        for frames, shown, raw in cases:
            with self.subTest(shown):
                self.assertEqual(folded(sample(*frames), "--annotate-frames"), [f"app;{shown} 7"])
                self.assertEqual(folded(sample(*frames), "--raw"), [f"app;{raw} 7"])

    def test_source_lines(self):
        text = sample("5 in\n  b.h:3 (inlined)", "5 out (a)\n  a.c:12", "9 top (a)\n  ??:0")
        frames = [(f.function, f.file, f.line, f.inlined) for f in pprof(text).samples[0].frames]
        self.assertEqual(frames, [("in", "b.h", 3, True), ("out", "a.c", 12, False), ("top", "", 0, False)])

    def test_the_comment_block_is_kept(self):
        text = "# hostname : box7\n# nrcpus online : 3\n# captured on: Monday\n# timestamp : 9\n" + sample("1 f (a)")
        info = json.dumps(json.loads(harness.perfconv("info", "--json", "-", stdin=text.encode()).stdout))
        self.assertIn("box7", info)
        self.assertIn("Monday", info)

    def test_the_profiled_programs_arguments_stay_behind(self):
        text = "# cmdline : /usr/bin/perf record -g ./app --token=secret\n" + sample("1 f (a)")
        self.assertEqual(pprof(text).comments, ["Command: /usr/bin/perf record -g ./app"])

    def test_the_next_thread_ends_a_wait_in_every_spelling(self):
        spellings = [
            " prev_comm=p prev_pid={0} prev_prio=120 prev_state=S ==> next_comm=x next_pid=5 next_pid={1} next_prio=9",
            " p:{0} [120] S ==> x:5 [1] y:{1} [120]",
            "\n\ttracing data:\n\t\tprev_pid : {0}\n\t\tnext_pid : {1}",
        ]
        switches = [(7, 8, "2.000000", "first"), (8, 7, "2.000300", "second"), (7, 8, "2.001000", "third")]
        for fields in spellings:
            text = "".join(
                sample(f"1 {name} (a)", header=f"p {tid} [001] {time}: 1 sched:sched_switch:" + fields.format(tid, to))
                for tid, to, time, name in switches
            )
            with self.subTest(fields):
                self.assertEqual(folded(text, "--trace-offcpu", "off-cpu")[:2], ["p;first 300000", "p;second 700000"])

    def test_a_switch_record_ends_a_wait(self):
        text = (
            sample("1 wait (a)", header="p 7 2.000000: 1 sched:sched_switch:")
            + "p 7 2.000001: PERF_RECORD_SWITCH OUT\np 7 2.000400: PERF_RECORD_SWITCH IN\n"
            + sample("1 run (a)", header="p 7 2.009000: 1 sched:sched_switch:")
        )
        self.assertIn("p;wait 400000", folded(text, "--trace-offcpu", "off-cpu"))

    def test_the_sums_of_perfs_off_cpu_have_no_time(self):
        text = "".join(sample("1 f (a)", header=f"p 7 {time}: 9 cpu-clock:") for time in ("2.000000", "2.000005"))
        profile = pprof(text + sample("1 f (a)", header="p 7 18446744069.414584: 800 offcpu-time:"))
        self.assertEqual((profile.types["offcpu-time"], profile.duration_ns), ("nanoseconds", 5000))

    def test_frames_without_headers_are_refused_with_advice(self):
        self.assertIn(b"-F +pid", convert("\n\t  4010 f\n\t  4020 main\n", "folded", status=1).stderr)


class ReadingFolded(harness.TestCase):
    def test_counts_and_names(self):
        profile = pprof("# rate: 100\n#2;v 2.5 3\n a;;b c\t1.5\na;b c 6.\na;b c .5\nz;y 0\nz;y -1\nz;y 1.2E3\n12\n")
        self.assertEqual(profile.types, {"samples": "count"})
        self.assertEqual(profile.stacks("samples"), {("v 2.5", "#2"): 3, ("b c", "a"): 8, ("y", "z"): 1200})

    def test_fractions_are_summed_before_they_are_rounded(self):
        text = "a;b 0.1\na;c 3e-1\n" * 30
        self.assertEqual(folded(text, "--strict"), ["a;b 3", "a;c 9"])
        self.assertEqual(folded("a;b 0.5\na;b 0.5\na;c 0.4\n", "--raw"), ["a;b 2"])

    def test_fractions_far_into_a_file(self):
        self.assertEqual(folded("a;b 1\n" * 70000 + "a;c 0.25\n" * 8, "--strict"), ["a;b 70000", "a;c 2"])

    def test_what_rounding_loses_is_reported(self):
        text = "a;b 700.3\na;c 299.6\n"
        self.assertEqual(folded(text), ["a;b 700", "a;c 300"])
        self.assertIn(b"2 fractions", convert(text, "folded", "--strict", status=1).stderr)

    def test_small_counts_are_scaled(self):
        text = "a;b 0.031\na;c 0.29999999999999999\n"
        self.assertEqual(folded(text, "--strict"), ["a;b 31", "a;c 300"])
        merged = harness.to_pprof(self.write("first", text), self.write("second", "a;b 2\n"))
        self.assertEqual(merged.types, {"samples": "1/1000"})
        self.assertEqual(merged.stacks("samples"), {("b", "a"): 2031, ("c", "a"): 300})

    def test_two_counts_are_refused(self):
        text = "main;draw 12 15\nmain;step 0 4\n"
        self.assertIn(b"difffolded.pl", convert(text, "folded", status=1).stderr)
        self.assertEqual(folded(text, "--raw"), text.splitlines())

    def test_a_name_may_end_in_a_number(self):
        for text, names in [
            ("main;worker 1 15\n", {"worker 1"}),
            ("main;worker 1 15\nmain;worker 2 4\n", {"worker 1", "worker 2"}),
            ("main;worker 1 15\nmain;step 4\n", {"worker 1", "step"}),
        ]:
            self.assertEqual(pprof(text).functions(), {"main", *names})

    def test_is_not_taken_for_perf_script(self):
        self.assertEqual(folded("main;at row 3 of: x 7\n"), ["main;at row 3 of: x 7"])

    def test_a_line_longer_than_detection_sees(self):
        line = ";".join(["x" * 1000] * 400) + " 2"
        self.assertEqual(folded(line + "\n"), [line])


class WritingFolded(harness.TestCase):
    def test_lines_are_merged_and_sorted_by_their_bytes(self):
        rng = random.Random(1)
        names = ["a", "a b", "a 5x", "a!", "a<", "ab", "é"]
        lines = [(";".join(rng.choices(names, k=rng.randint(1, 3))), rng.randint(1, 30)) for _ in range(600)]
        sums = Counter()
        for stack, count in lines:
            sums[stack] += count
        got = folded("".join(f"{stack} {count}\n" for stack, count in lines))
        self.assertEqual(got, sorted(f"{stack} {count}" for stack, count in sums.items()))

    def test_names_cannot_break_a_line(self):
        text = sample("1 row 2 (a)", "2 La;b\x1b (a)", "3 [unknown] (/x/l.so)", header="UI; 1 10/11 5.000000: 7 e:")
        self.assertEqual(folded(text), ["UI__1;[l.so];La:b ;row_2 7"])
        self.assertEqual(folded(";# a;b 1\n"), ["_ a;b 1"])

    def test_a_function_has_one_name_wherever_it_stands(self):
        self.assertEqual(folded("pool 12 3\npool 12;run 4\n"), ["pool_12 3", "pool_12;run 4"])

    def test_annotations(self):
        text = sample("1 k ([kernel.kallsyms])", "2 j (/tmp/perf-1.map)", "3 n (a)")
        self.assertEqual(folded(text, "--annotate-frames"), ["app;n;j_[j];k_[k] 7"])

    def test_holds_one_event(self):
        text = sample("1 f (a)") * 2 + sample("1 g (a)", header="app 10/11 5.000000: 3 faults:")
        self.assertIn(b"faults", convert(text, "folded").stderr)
        self.assertEqual(folded(text), ["app;f 14"])
        self.assertEqual(folded(text, "--event", "faults"), ["app;g 3"])


class WritingPerfScript(harness.TestCase):
    def test_the_form_that_every_reader_accepts(self):
        text = sample("5 in+0x1 (inlined)", "5 out+0x1 (/a)", "9", header="  UI 10/11 [2] 5.000001999: 7 e: x=1")
        self.assertEqual(
            convert(text, "perf-script").stdout.decode(),
            "UI 10/11 [002] 5.000001:          7 e:\n"
            "\t               5 in (inlined)\n"
            "\t               5 out (/a)\n"
            "\t               9 [unknown] ([unknown])\n\n",
        )

    def test_a_recording_keeps_its_stacks(self):
        text = harness.perfconv("--to", "perf-script", harness.DEMO).stdout
        self.assertEqual(folded(text), folded(harness.DEMO.read_bytes()))

    def test_sums_are_split_and_get_times(self):
        summed = convert(sample("1 f (a)") + sample("1 f (a)", header="app 10/11 5.000000: 8 cycles:"), "pprof").stdout
        headers = [line.split() for line in convert(summed, "perf-script").stdout.splitlines() if b"app" in line]
        self.assertEqual([words[3] for words in headers], [b"8", b"7"])
        self.assertLess(float(headers[0][2][:-1]), float(headers[1][2][:-1]))

    def test_input_without_threads_gets_one(self):
        self.assertRegex(convert("a;b 3\n", "perf-script").stdout, rb"^:0 0 [\d.]+: +3 samples:\n")
