"""A view is made to be passed on, so it does not hold the profiled program's arguments."""

import gzip

import harness

HEADER = "# cmdline : /usr/bin/perf record -F 99 -g ./server --password=hunter2\n"
SAMPLE = "server 7/7 [000] 1.000000: 1000 cpu-clock:\n\t1000 main+0x1 (/srv/server)\n\n"


class Arguments(harness.TestCase):
    def test_no_view_holds_them(self):
        source = self.write("script.txt", HEADER + SAMPLE)
        recording = self.scratch / "perf.data"
        harness.perfconv(source, "--to", "perf", "-o", recording)
        showing_the_command = set()
        for target in set(harness.formats("write")) - {"perf", "simpleperf", "hiperf"}:
            for arguments in ([source], [recording], ["--raw", recording], [source, recording]):
                out = harness.perfconv("--to", target, "-o", "-", *arguments).stdout
                out = gzip.decompress(out) if out.startswith(b"\x1f\x8b") else out
                self.assertNotIn(b"hunter2", out, target)
                showing_the_command |= {target} if b"record -F 99 -g ./server" in out else set()
        self.assertLessEqual({"pprof", "firefox", "jsonl", "flamegraph"}, showing_the_command)

    def test_info_and_recordings_keep_them(self):
        source = self.write("script.txt", HEADER + SAMPLE)
        recording = self.scratch / "perf.data"
        harness.perfconv(source, "--to", "perf", "-o", recording)
        for command in ("info", "dump"):
            self.assertIn(b"hunter2", harness.perfconv(command, recording).stdout)
