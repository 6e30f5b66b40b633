"""Records one program in good and bad ways with the installed perf, and expects the finding that each deserves."""

import json

import harness

PROGRAM = """
#include <time.h>
volatile double sum;
__attribute__((noinline)) void leaf(void) { for (int i = 0; i < 100000; i++) sum += i; }
__attribute__((noinline)) int nest(int n) {
    volatile char pad[256] = {1};
    return n ? nest(n - 1) + pad[0] : (leaf(), 0);
}
int main(void) { while (clock() < CLOCKS_PER_SEC / 5) nest(8); }
"""


class RealRecordings(harness.TestCase):
    def codes(self, pointers, *options):
        perf, program, recording = harness.require("perf"), self.scratch / "program", self.scratch / "perf.data"
        harness.run(harness.require("gcc"), "-O2", pointers, self.write("program.c", PROGRAM), "-o", program)
        record = [perf, "record", "-q", "-N", "-e", "cpu-clock:u", "-F", "999", "-m", "1024", *options, "-o", recording]
        if harness.run(*record, program, status=None).returncode != 0:
            self.skipTest("perf may not record here (see /proc/sys/kernel/perf_event_paranoid)")
        findings = json.loads(harness.perfconv("info", "--json", recording).stdout)["findings"]
        return [each["code"] for each in findings if each["code"] != "lost-samples"]  # That depends on the load.

    def test_each_way(self):
        for pointers, options, expected in (
            ("-fno-omit-frame-pointer", ["-g"], []),
            ("-fno-omit-frame-pointer", [], ["no-call-chains"]),
            ("-fomit-frame-pointer", ["-g"], ["broken-stacks"]),
            ("-fomit-frame-pointer", ["--call-graph", "dwarf"], []),
            ("-fomit-frame-pointer", ["--call-graph", "dwarf,512"], ["cut-stacks"]),
        ):
            with self.subTest(pointers=pointers, options=options):
                self.assertEqual(self.codes(pointers, *options), expected)
