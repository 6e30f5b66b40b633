"""Where the command reads and writes, what it says, and how it ends when the system gets in the way."""

import contextlib
import gzip
import json
import os
import pty
import resource
import signal
import stat
import subprocess
import time
import unittest
from pathlib import Path

import harness
from harness import DEMO, PERFCONV, decode_pprof, perfconv

EVENTS = harness.expected_events(DEMO)
SAMPLES = EVENTS["cpu-clock"][0]
PIPE_MODE = harness.CORPUS / "perf/pipe.data"


class StreamCase(harness.TestCase):
    def files(self):
        return sorted(path.name for path in self.scratch.iterdir())

    def cut(self):
        return self.write("cut.data", DEMO.read_bytes()[: DEMO.stat().st_size // 2])


class Defaults(StreamCase):
    def test_a_pipe_or_file_on_standard_input_comes_before_perf_data(self):
        self.write("perf.data", PIPE_MODE.read_bytes())
        piped = perfconv(stdin=DEMO.read_bytes(), cwd=self.scratch).stdout
        self.assertEqual(decode_pprof(piped).events(), EVENTS)
        with DEMO.open("rb") as file:
            self.assertEqual(subprocess.check_output([PERFCONV, "-q"], stdin=file, cwd=self.scratch), piped)
        self.assertEqual(decode_pprof(perfconv(cwd=self.scratch).stdout).events(), harness.expected_events(PIPE_MODE))

    def test_without_any_input_the_message_names_perf_data(self):
        self.assertIn(b"perf.data", perfconv(cwd=self.scratch, status=1).stderr)

    def test_the_extension_chooses_format_and_gzip(self):
        perfconv(DEMO, "-o", self.scratch / "out.jsonl.gz")
        text = gzip.decompress((self.scratch / "out.jsonl.gz").read_bytes())
        self.assertEqual(text, perfconv(DEMO, "--to", "jsonl").stdout)

    def test_the_number_of_threads_does_not_show(self):
        self.assertEqual(len({perfconv(DEMO, "-j", jobs).stdout for jobs in (0, 1, 7)}), 1)

    def test_summary_and_quiet(self):
        self.assertIn(str(SAMPLES), perfconv(DEMO).stderr.decode().replace(",", ""))
        self.assertEqual(perfconv(DEMO, "-q").stderr, b"")

    def test_damage_is_status_3_and_under_strict_a_failure(self):
        cut, output = self.cut(), self.scratch / "out.pb.gz"
        perfconv(cut, "--strict", "-o", output, status=1)
        self.assertEqual(self.files(), ["cut.data"])
        self.assertIn(b"damaged", perfconv(cut, "-q", "-o", output, status=3).stderr)
        self.assertTrue(decode_pprof(output.read_bytes()).samples)


class Report(StreamCase):
    def report(self, *arguments, status):
        perfconv(*arguments, "--report", self.scratch / "report.json", status=status)
        return json.loads((self.scratch / "report.json").read_text())

    def test_it_is_written_whatever_happens(self):
        self.assertEqual(
            self.report(DEMO, status=0)["samples"], {"read": SAMPLES, "written": SAMPLES, "dropped": 0, "lost": 0}
        )
        for arguments, status, word, found in (
            ([DEMO], 0, "ok", "simpleperf"),
            ([self.cut()], 3, "damaged", "simpleperf"),
            ([self.write("noise", bytes(range(256)))], 1, "failed", None),
            ([DEMO, "--to", "nothing"], 2, "failed", None),
            ([DEMO, os.fsdecode(b'--"\\\x01\xff\xc2\x9b\xe2\x82\xac\xed\xa0\x80')], 2, "failed", None),
        ):
            with self.subTest(word):
                report = self.report(*arguments, status=status)
                self.assertEqual((report["status"], report["format"]), (word, found))
                self.assertLessEqual({"read", "written", "dropped", "lost"}, set(report["samples"]))
        self.assertIn('--"\\\x01\ufffd\x9b€\ufffd', report["error"])

    def test_it_never_replaces_an_input_or_the_output(self):
        source = self.write("in.data", DEMO.read_bytes())
        os.link(source, self.scratch / "link")
        for arguments in (
            "in.data --report in.data",
            "in.data --report link",
            "--wrong --report ./in.data in.data",
            "in.data -o new --report ./new",
            "in.data --report -",
        ):
            with self.subTest(arguments):
                perfconv(*arguments.split(), cwd=self.scratch, status=2)
                self.assertEqual((self.files(), source.read_bytes()), (["in.data", "link"], DEMO.read_bytes()))

    def test_it_can_go_to_standard_output(self):
        result = perfconv(DEMO, "-o", os.devnull, "--report", "-")
        self.assertEqual(json.loads(result.stdout)["status"], "ok")

    def test_without_a_place_for_it_there_is_no_output(self):
        for path in ("no/report", "."):
            with self.subTest(path):
                result = perfconv(DEMO, "-o", "out", "--report", path, status=1, cwd=self.scratch)
                self.assertIn(b"cannot write the report", result.stderr)
                self.assertEqual(self.files(), [])


class Outputs(StreamCase):
    def test_the_input_is_never_replaced(self):
        source = self.write("in.data", DEMO.read_bytes())
        self.assertIn(perfconv(source, "--to", "pprof", "-o", source, status=None).returncode, (1, 2))
        self.assertEqual(source.read_bytes(), DEMO.read_bytes())

    def test_a_fifo_is_written_in_place(self):
        fifo = self.scratch / "fifo"
        os.mkfifo(fifo)
        with subprocess.Popen([PERFCONV, "-q", DEMO, "-o", fifo]):
            self.assertEqual(decode_pprof(fifo.read_bytes()).events(), EVENTS)
        self.assertTrue(stat.S_ISFIFO(fifo.stat().st_mode))

    @unittest.skipUnless(Path("/dev/full").exists(), "needs /dev/full")
    def test_a_full_disk_is_a_failure(self):
        for arguments in (
            [DEMO],
            [DEMO, "--report", "/dev/full", "-o", os.devnull],
            ["info", DEMO, DEMO],
            ["--help"],
            ["batch", "-o", self.scratch, DEMO],
        ):
            with self.subTest(arguments), open("/dev/full", "wb") as full:
                self.assertIn(b"No space left", perfconv(*arguments, stdout=full, status=1).stderr)

    def test_a_file_size_limit_leaves_the_earlier_output(self):
        output = self.write("out.jsonl", "earlier")
        perfconv(DEMO, "-o", output, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))
        self.assertEqual((self.files(), output.read_text()), (["out.jsonl"], "earlier"))

    def test_a_closed_pipe_is_a_failure_with_a_report_but_no_message(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        result = perfconv(DEMO, "--report", self.scratch / "report", stdout=writer, status=1)
        self.assertEqual(result.stderr, b"")
        self.assertIn("Broken pipe", json.loads((self.scratch / "report").read_text())["error"])
        for arguments in (
            ["--help"],
            ["dump", DEMO],
            ["info", DEMO, DEMO],
            ["diff", DEMO, DEMO],
            ["batch", "-o", self.scratch, DEMO],
            [DEMO, "--to", "top", "-o", "/dev/stdout"],
            [DEMO, "-o", os.devnull, "--report", "-"],
        ):
            with self.subTest(arguments):
                self.assertEqual(perfconv(*arguments, stdout=writer, status=1).stderr, b"")

    def test_messages_stay_out_of_the_output_when_standard_error_is_closed(self):
        rows = perfconv("batch", "-o", self.scratch, DEMO, preexec_fn=lambda: os.close(2)).stdout
        self.assertEqual(json.loads(rows)["status"], "ok")
        self.assertNotIn(b"perfconv: ", (self.scratch / ".perfconv-batch").read_bytes())


class Signals(StreamCase):
    def start(self, *arguments, **options):
        """Returns once the command has taken more than a pipe holds, and so is at work."""
        process = subprocess.Popen(
            [PERFCONV, "--from", "folded", "-o", "out.pb.gz", *arguments],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.scratch,
            env=os.environ | {"TMPDIR": str(self.scratch)},
            **options,
        )
        self.addCleanup(process.stdin.close)
        process.stdin.write(b"main;work 1\n" * 200_000)
        process.stdin.flush()
        return process

    def test_it_cleans_up_and_dies_by_the_signal(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number):
                self.write("out.pb.gz", "earlier")
                process = self.start("--report", "report", preexec_fn=lambda n=number: signal.signal(n, signal.SIG_DFL))
                process.send_signal(number)
                process.send_signal(number)
                self.assertEqual(process.wait(harness.HANG_SECONDS), -number)
                self.assertEqual(self.files(), ["out.pb.gz", "report"])
                self.assertEqual((self.scratch / "out.pb.gz").read_text(), "earlier")
                self.assertEqual(json.loads((self.scratch / "report").read_text())["status"], "failed")

    def test_an_ignored_signal_stays_ignored(self):
        process = self.start(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        process.send_signal(signal.SIGHUP)
        process.stdin.close()
        self.assertEqual(process.wait(harness.HANG_SECONDS), 0)


class Terminal(StreamCase):
    def on_terminal(self, *arguments, status=0, feed=None):
        """What the command shows when its output and its messages go to one terminal."""
        screen, device = pty.openpty()
        self.addCleanup(os.close, screen)
        options = {"stdout": device, "stderr": device, "cwd": self.scratch, "env": os.environ | {"TERM": "xterm"}}
        with subprocess.Popen([PERFCONV, *arguments], stdin=subprocess.PIPE if feed else device, **options) as process:
            os.close(device)
            if feed:
                feed(process.stdin, screen)
                process.stdin.close()
            shown = b""
            with contextlib.suppress(OSError):  # Linux's way to say that the other end is closed.
                while chunk := os.read(screen, 1 << 16):
                    shown += chunk
        self.assertEqual(process.returncode, status, shown)
        return shown.replace(b"\r\n", b"\n")

    def test_a_table_fits_the_terminal_and_a_pipe_gets_whole_names(self):
        name = "ns::f(" + "std::vector<int>, " * 20 + "int)"
        base, changed = self.write("a", f"main;{name} 1000\n"), self.write("b", f"main;{name} 2000\n")
        for arguments in (["top", base], ["--to", "top", base], ["diff", base, changed]):
            with self.subTest(arguments):
                self.assertLessEqual(max(map(len, self.on_terminal(*arguments, "-q").splitlines())), 80)
                self.assertIn(name.encode(), self.on_terminal(*arguments, "--full-names"))
                self.assertIn(name.encode(), perfconv(*arguments).stdout)

    def test_a_binary_format_goes_to_a_file_named_after_the_input(self):
        self.assertIn(b"demo.data.pb.gz", self.on_terminal(DEMO))
        self.assertEqual(decode_pprof((self.scratch / "demo.data.pb.gz").read_bytes()).events(), EVENTS)
        self.on_terminal("--to", "hiperf", f"{harness.CORPUS}/perf/directory.data/")
        self.assertEqual(self.files(), ["demo.data.pb.gz", "directory.data.hiperf.data"])

    def test_the_name_that_is_chosen_replaces_nothing(self):
        for number, name in ((1, "perf.data.pb.gz"), (2, "perf.data.2.pb.gz")):
            self.assertIn(name.encode(), self.on_terminal(self.write(f"{number}/perf.data", f"main {number}\n")))
        totals = {path.name: decode_pprof(path.read_bytes()).totals() for path in self.scratch.glob("*.gz")}
        self.assertEqual(totals, {"perf.data.pb.gz": {"samples": 1}, "perf.data.2.pb.gz": {"samples": 2}})

    def test_a_table_is_shown_and_fits(self):
        self.assertEqual(self.on_terminal("top", "-q", DEMO), perfconv("top", "--width", 80, DEMO).stdout)
        self.assertEqual(self.on_terminal("top", "-q", "--full-names", DEMO), perfconv("top", DEMO).stdout)
        self.assertEqual(self.files(), [])

    def test_control_characters_never_arrive_raw(self):
        name = "in\x1b[2J\x9b"
        self.write(name, "main;a\x1b]0;title\x07\x9b§ 5\n")
        for arguments, status in (
            ([name, "--to", "top"], 0),
            ([name, "--to", "folded"], 0),
            ([name, "--to", "perf-script"], 0),
            ([name, "-o", "-"], 0),
            ([name, "--to", "report-sample", "-o", "/dev/stdout"], 0),
            ([name], 0),
            (["info", name, name], 0),
            (["diff", name, name], 0),
            (["batch", "-o", "out", name], 0),
            ([f"missing{name}"], 1),
            ([f"--{name}"], 2),
        ):
            with self.subTest(arguments):
                shown = self.on_terminal(*arguments, status=status).replace(b"\r\x1b[K", b"")
                self.assertNotRegex(shown, rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]")
        self.assertIn("§".encode(), self.on_terminal(name, "--to", "folded"))

    def test_text_formats_hold_no_control_characters_either(self):
        for target in ("folded", "perf-script"):
            output = perfconv("--to", target, "-", stdin="main;a\x1b\x9bb 5\n".encode()).stdout
            self.assertIn(b"a   b", output)

    def test_long_work_shows_progress_and_erases_it(self):
        def feed_until(word, portion):
            def feed(pipe, screen):
                os.set_blocking(screen, False)
                shown, deadline = b"", time.monotonic() + harness.HANG_SECONDS
                while word not in shown and time.monotonic() < deadline:
                    pipe.write(portion)
                    pipe.flush()
                    time.sleep(0.05)
                    with contextlib.suppress(BlockingIOError):
                        shown += os.read(screen, 1 << 16)
                os.set_blocking(screen, True)
                self.assertIn(word, shown)

            return feed

        shown = self.on_terminal("-o", "out.pb.gz", feed=feed_until(b"MiB read", b"main;work 1\n" * 50_000))
        self.assertIn(b"\r\x1b[Kperfconv: ", shown)
        self.on_terminal("batch", "-o", "out", feed=feed_until(b" files", b"%s\n" % bytes(DEMO)))


class PerfToProfile(StreamCase):
    def call(self, *arguments, status=0):
        link = Path(PERFCONV).with_name("perf_to_profile")
        if not link.exists():
            self.skipTest("needs the link perf_to_profile beside the command, which an emulator's wrapper lacks")
        return harness.run(link, *arguments, status=status)

    def test_it_overwrites_only_with_f_and_in_place(self):
        output = self.write("out.data", "earlier")
        self.call("-i", DEMO, "-o", output, status=1)
        with output.open("rb") as opened_before:
            self.call("-i", DEMO, "-o", output, "-f")
            self.assertEqual(decode_pprof(opened_before.read()).events(), EVENTS)

    def test_damage_does_not_make_pprof_give_up(self):
        self.assertIn(b"damaged", self.call("-q", "-i", self.cut(), "-o", self.scratch / "out").stderr)

    def test_failures(self):
        cut = self.cut()
        self.call("-i", cut, "-o", cut, "-f", status=2)
        self.call("-i", DEMO, "-o", self.scratch / "no/out", status=1)
        self.call("-i", self.scratch / "missing", "-o", self.scratch / "out", status=1)
        self.assertEqual(self.files(), ["cut.data"])
        self.assertIn(b"--force", self.call("--help").stdout)
