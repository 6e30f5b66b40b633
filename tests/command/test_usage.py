"""The command line: help, spellings, values, and what is refused."""

import json
import re

import harness
from harness import DEMO, perfconv, to_pprof


def option_names():
    lines = re.findall(r"^  (-\S+(?: -\S+)*)", perfconv("help", "all").stdout.decode(), re.M)
    return {name for line in lines for name in line.split(", ")}


class Describing(harness.TestCase):
    def test_version(self):
        header = (harness.ROOT / "include/perfconv/perfconv.h").read_text()
        version = re.search(r'PC_VERSION "(.*)"', header)[1]
        self.assertRegex(perfconv("--version").stdout.decode(), rf"^perfconv {version}\nbuilt with: \w")

    def test_help_has_examples_and_every_format(self):
        result = perfconv("--help")
        self.assertEqual(result.stderr, b"")
        self.assertIn(b"Examples:\n  perfconv ", result.stdout)
        self.assertLessEqual(max(map(len, result.stdout.splitlines())), 80)
        rows = [line.split() for line in perfconv("formats").stdout.splitlines()[1:]]
        self.assertIn([b"jsonl", b"-", b"write"], [row[:3] for row in rows])
        for row in rows:
            self.assertIn(row[0], result.stdout)

    def test_help_of_one_command_has_only_its_options(self):
        text = perfconv("diff", "--help").stdout
        self.assertIn(b"--fail-above", text)
        self.assertNotIn(b"--timeout", text)

    def test_short_helps_name_exactly_the_options_that_the_command_takes(self):
        general = perfconv("help").stdout.decode()
        self.assertEqual(general, perfconv("--help").stdout.decode())
        self.assertLessEqual(len(general.splitlines()), 60)
        every = set(re.findall(r"(?<![\w-])--[a-z-]+", general.split("\nOptions:")[1]))
        every -= {"--output-file"}
        self.assertGreater(len(every), 80)
        for command in ("top", "open", "info", "dump", "diff", "batch"):
            with self.subTest(command):
                text = perfconv("help", command).stdout.decode()
                self.assertEqual(text, perfconv(command, "--help").stdout.decode())
                self.assertLessEqual(len(text.splitlines()), 45)
                self.assertLessEqual(max(map(len, text.splitlines())), 80)
                named = set(re.findall(r"(?<![\w-])--[a-z-]+", text.split("\nOptions:")[1]))
                whole = perfconv("help", "all", command).stdout.decode()
                explained = set(re.findall(r"--[a-z-]+", " ".join(re.findall(r"^  (-\S+(?: -\S+)*)", whole, re.M))))
                self.assertEqual(named & every, explained & every)
                for option in sorted(every - named)[::8]:
                    self.assertIn(b"not an option of this command", perfconv(command, option, status=2).stderr)

    def test_each_topic_has_help(self):
        topics = re.findall(
            r"^  ([a-z]+) +(--[a-z-]+)", perfconv("help").stdout.decode().split("More options")[1], re.M
        )
        self.assertIn(("filters", "--event"), topics)
        for topic, option in topics:
            with self.subTest(topic):
                self.assertRegex(perfconv("help", topic).stdout.decode(), rf"(?m)^  (-\w, )?{option}\b")
        for words in (["nothing"], ["all", "nothing"], ["top", "diff"]):
            self.assertIn(b"no help on", perfconv("help", *words, status=2).stderr)

    def test_the_manual_names_every_option(self):
        manual = set(re.findall(r"`(-[\w-]+)", (harness.ROOT / "docs/command.md").read_text()))
        self.assertEqual(option_names() - manual, set())

    def test_options_that_the_library_names_exist(self):
        sources = (harness.ROOT / "core").rglob("*.c")
        named = {name for path in sources for name in re.findall(r"--max-[a-z-]+", path.read_text())}
        self.assertIn("--max-memory", named)
        self.assertEqual(named - option_names(), set())

    def test_every_field_of_the_library_has_an_option(self):
        header = (harness.ROOT / "include/perfconv/perfconv.h").read_text()
        body = re.sub(r"/\*.*?\*/", "", re.search(r"struct pc_options \{(.*?)\};", header, re.S)[1], flags=re.S)
        fields = set(re.findall(r"(\w+)[,;]", body))
        table = (harness.ROOT / "core/options/table.c").read_text()
        without_a_row = {field for field in fields if not re.search(rf", {field},", table)}
        self.assertEqual(
            without_a_row,
            {
                "size",
                "user",
                "progress_user",
                "provider_user",
                "time_end_ns",
                "time_is_absolute",
                "has_fail_above",
            },
        )

    def test_the_manual_names_each_field_whose_name_is_not_its_options(self):
        table = (harness.ROOT / "core/options/table.c").read_text()
        manual = (harness.ROOT / "docs/library.md").read_text()
        names = {}
        for spellings, field in re.findall(r'\("(-[^"]*)",(?: (?:"[^"]*"|NULL), [A-Z_0-9]+,)? (\w+),', table):
            names.setdefault(field, set()).update(spellings.split())
        differing = {field for field, known in names.items() if f"--{field.replace('_', '-')}" not in known}
        self.assertIn("max_memory_bytes", differing)
        self.assertEqual({field for field in differing if f"`{field}`" not in manual}, set())


class Refusing(harness.TestCase):
    def test_wrong_usage_is_status_2_and_names_the_fault(self):
        cases = [
            ("--frobnicate", "unknown option --frobnicate"),
            ("-qx", "unknown option -qx"),
            ("--symfs", "--symfs needs a value"),
            ("--symfs --raw", "--symfs needs a value"),
            ("--symfs=", "--symfs takes"),
            ("--raw=yes", "takes no value"),
            ("--timeout 3", "not an option of this command"),
            ("--to nothing", "nothing"),
            ("--from nothing", "nothing"),
            ("--to hiperf-proto", "hiperf-proto"),
            ("-o out.data", "simpleperf"),
            ("--comm (", "("),
            ("- -", "only once"),
            *((f"-j {value}", "-j takes") for value in ("x", "-1", "2x", "4294967296")),
            *((f"--pid {value}", "--pid takes") for value in ("1,", "5-3", "a", "1-", "1;2", "99999999999")),
            *((f"--max-memory {value}", "a size") for value in ("0", "M", "1X", "1e9", "1Mi", "99999999T", "1..2")),
            *((f"--time {value}", "--time takes") for value in ("1", "2,1", "0,0", "a,b", "1,2,3", "-1,2")),
            ("--max-name-length 4G", "below 4G"),
            ("--rows 0", "above 0"),
            ("--granularity lin", "address|line|function"),
            ("--kallsyms a --kallsyms b", "takes one value"),
            ("--time 0,1 --time 2,3", "takes one value"),
            ("--each-sample", "needs --to with one of: jsonl"),
            ("--label a=b -o out.folded", "no effect on folded"),
            ("--to top --csv --json", "contradict"),
            ("--source-dir .", "no effect on pprof"),
            ("--rows 3 -o out.folded", "no effect on folded"),
            ("--to perf -z --decompress", "contradict"),
            *((f"--no-files {option}", "forbidden by --no-files") for option in ("--symdir .", "--debuginfod")),
        ]
        for arguments, message in cases:
            with self.subTest(arguments):
                result = perfconv(DEMO, *arguments.split(), status=2, cwd=self.scratch)
                self.assertIn(message, result.stderr.decode())
                self.assertEqual((result.stdout, list(self.scratch.iterdir())), (b"", []))

    def test_commands_count_their_inputs(self):
        for arguments in (
            ["diff", DEMO],
            ["diff", DEMO, DEMO, DEMO],
            ["diff", DEMO, DEMO, "--fail-above", "many"],
            ["diff", DEMO, DEMO, "--json", "--to", "pprof"],
            ["dump", DEMO, "--pid", "1"],
            ["top", DEMO, "--to", "pprof"],
            ["top", DEMO, "--label", "a=b"],
            ["diff", DEMO, DEMO, "--rows", "3", "-o", self.scratch / "x.html"],
            ["batch", "-0", "-o", self.scratch, DEMO],
            ["dump", DEMO, DEMO],
            ["formats", DEMO],
            ["batch", DEMO],
            ["batch", "-o", self.scratch],
        ):
            with self.subTest(arguments):
                self.assertNotEqual(perfconv(*arguments, status=2).stderr, b"")


class Spelling(harness.TestCase):
    def output(self, *arguments):
        return perfconv(*arguments).stdout

    def threads(self, *arguments):
        return {(int(sample.labels["tid"]), sample.labels["thread"]) for sample in to_pprof(DEMO, *arguments).samples}

    def test_spellings_of_one_option_agree(self):
        wanted = self.output(DEMO, "--max-chain-length", "2")
        self.assertNotEqual(wanted, self.output(DEMO))
        for arguments in (
            [DEMO, "--max_chain_length=2"],
            ["--max_chain_length", "2", "--record_file", DEMO, "--ndk_path", "/nowhere", "--log", "info"],
            ["-qj1", f"-i{DEMO}", "--max-chain-length=2", "--output_file", "-"],
            ["--max-chain-length", "2", "--show-art-frames", "--no-show-art-frames", "--", DEMO],
        ):
            with self.subTest(arguments):
                self.assertEqual(self.output(*arguments), wanted)

    def test_a_name_after_two_dashes_is_an_input(self):
        self.write("--raw", DEMO.read_bytes())
        self.assertEqual(perfconv("--", "--raw", cwd=self.scratch).stdout, self.output(DEMO))

    def test_top_is_short_for_to_top(self):
        self.assertEqual(self.output("top", DEMO, "--rows", "3"), self.output("--to", "top", DEMO, "--rows", "3"))
        perfconv("top", DEMO, "-o", self.scratch / "table.json")
        self.assertEqual((self.scratch / "table.json").read_bytes(), self.output("--to", "top", "--json", DEMO))

    def test_a_file_named_top_is_an_input(self):
        table = self.output("top", DEMO)
        self.write("top", b"")
        self.assertEqual(perfconv("top", DEMO, cwd=self.scratch).stdout, table)
        self.write("top", DEMO.read_bytes())
        result = perfconv("top", cwd=self.scratch)
        self.assertEqual(result.stdout, self.output(DEMO))
        self.assertIn(b"top is a file here", result.stderr)
        for name in ("top", "./top"):
            self.assertEqual(perfconv("top", name, cwd=self.scratch).stdout, table)

    def test_id_lists(self):
        first, second, *_, last = sorted({tid for tid, _ in self.threads()})
        wanted = self.output(DEMO, "--tid", f"{first},{second}")
        self.assertEqual({tid for tid, _ in self.threads("--tid", f"{first},{second}")}, {first, second})
        for arguments in (
            ["--tid", first, "--include-tid", second, DEMO],
            ["--tids", f"{first}-{second}", DEMO],
            ["--tid", ",".join(map(str, [first, *range(last + 1, last + 40), second])), DEMO],
            ["--tid", first, second, "-i", DEMO],
        ):
            with self.subTest(arguments):
                self.assertEqual(self.output(*arguments), wanted)

    def test_comms_are_names_and_comm_is_a_pattern(self):
        name = max((name for _, name in self.threads()), key=len)
        self.assertEqual({found for _, found in self.threads("--comms", f"other,{name}")}, {name})
        self.assertEqual({found for _, found in self.threads("--comm", f".{name[1:]}")}, {name})
        self.assertEqual(self.threads("--comms", f".{name[1:]},{name[1:]}"), set())

    def test_times_part_the_samples(self):
        def count(*arguments):
            return to_pprof(DEMO, *arguments).totals()["cpu-clock_samples"]

        early, late = count("--time", ",0.05"), count("--time", ".05,")
        self.assertGreater(min(early, late), 0)
        self.assertEqual(early + late, count())

    def test_sizes(self):
        perfconv(DEMO, "--max-memory", "1.5GiB", "--max-unpacked", "1t", "--max-name-length", "64KB")
        for size in ("2048", "2k", "2KiB", "2048b"):
            with self.subTest(size):
                self.assertIn(b"--max-memory", perfconv(DEMO, "--max-memory", size, status=1).stderr)


class Inspecting(harness.TestCase):
    def test_info_goes_on_after_a_failure(self):
        missing = self.scratch / "missing"
        result = perfconv("info", "--json", DEMO, missing, harness.CORPUS / "perf/demo.data", status=1)
        self.assertEqual([json.loads(line)["format"] for line in result.stdout.splitlines()], ["simpleperf", "perf"])
        self.assertIn(bytes(missing), result.stderr)

    def test_info_of_several_inputs_goes_into_one_file(self):
        output, report = self.scratch / "info", self.scratch / "report"
        perfconv("info", DEMO, DEMO, "-o", output, "--report", report)
        self.assertEqual(output.read_bytes(), b"\n".join([perfconv("info", DEMO).stdout] * 2))
        self.assertEqual(len(report.read_text().splitlines()), 2)
        perfconv("info", DEMO, output, "-o", output, status=2)
        perfconv("info", DEMO, DEMO, "-o", self.scratch / "missing/info", status=1)

    def test_diff_as_a_gate(self):
        slower = DEMO.with_name("slower.data")
        perfconv("diff", DEMO, slower)
        perfconv("diff", DEMO, DEMO, "--fail-above", "0")
        perfconv("diff", DEMO, slower, "--fail-above", "99", "--normalize")
        result = perfconv("diff", "-q", DEMO, slower, "--fail-above", "5", status=4)
        self.assertIn(b"shade", result.stdout)
        self.assertIn(b"grew", result.stderr)

    def test_keep_going_merges_the_others_and_ends_with_3(self):
        noise, report = self.write("noise", bytes(range(256))), self.scratch / "report"
        perfconv(DEMO, noise, status=1)
        merged = to_pprof(DEMO, noise, "--keep-going", "--report", report, status=3)
        self.assertEqual(merged.events(), harness.expected_events(DEMO))
        self.assertIn(str(noise), report.read_text())
        self.assertIn(b"could not be read", perfconv(DEMO, noise, "--keep-going", "-q", status=3).stderr)
