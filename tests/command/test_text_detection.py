"""Text that is mostly not stacks is not taken for stacks."""

import json

import harness

SCRIPT = "game 7 5.000000: 9 cycles:\n\t10 draw (/game)\n\t20 main (/game)\n\n"
PROSE = "".join(f"This is sentence {word} of a page about profiles.\n" for word in "abcdefghijkl")

OTHER_TEXT = {
    "JSON": json.dumps({"a": {"calls": 3}, "b": {"calls": 4}, "sizes": [1, 2]}, indent=2),
    "YAML": "replicas: 3\nport: 8080\nlimits:\n  cpu: 2\n  memory: 512\nsizes:\n- 1\n- 2\n",
    "INI": "[pool]\nthreads = 4\nqueue = 128\n",
    "Markdown": f"# Profiles\n\n{PROSE}\nmain;draw 3\n\n{SCRIPT}\n@[\n    main+7\n]: 3\n\n{PROSE}",
    "a log": "2031-02-03 04:05:06 served 17\n2031-02-03 04:05:07 text/html;q=1 200\n",
    "a log in colour": "\x1b[1;32mINFO\x1b[0m served 17\n",
    "a log in sentences": "opened the door of room 12\nthe lift has stopped at floor 3\n",
    "a log with times": "1700000000.250000: started the server\n1700000001.250000: lost the peer\n",
    "a log with ids": "worker 3 error: no route\nworker 4 warning: slow disk\n",
    "C": "#define ROWS 12\n#define COLUMNS 80\nint main(void) {\n    return 0;\n}\n",
    "Python": "width = 12\nheight = width * 2\narea = width * height + 1\n",
    "Python's docstring": '""" Python Character Mapping Codec for a few letters\n"""\n',
    "Perl": "@names[1..2] = (1, 2);\nprint 3;\nprint 4;\n",
    "Go": "\ta := 1\n\tb := 2\n\tif a < b {\n\t\treturn\n\t}\n",
    "numbers": "1 20\n2 40\n3 80\n",
    "metrics": '# HELP requests\nrequests{code="200"} 1027\nrequests{code="500"} 3\n',
    "ftrace": "   bash-812 [002] d..2 51.000200: sched_waking: comm=cat pid=813\n" * 3,
}

STACKS = {
    "sleep 391\n": "folded",
    "[unknown] 3\n:812 1\nvoid game::World::step(int, char const*) const 4\n": "folded",
    "Profile of the game\nmain;draw 3\n": "folded",
    "main; draw 3\nmain; step 4\n": "folded",
    "Warning:\nlost 3 chunks\n" + SCRIPT: "perf-script",
    "game 7 cycles:\n": "perf-script",
    "game 7 sched:sched_waking: comm=cat pid=813\n": "perf-script",
    "Attaching 1 probe...\nTracing; hit Ctrl-C to end.\n@[\n    main+7\n]: 3\n": "bpftrace",
    "goroutine profile: total 1\n1 @ 0x4011\n": "pprof-text",
}


class Detection(harness.TestCase):
    def test_other_text_is_refused(self):
        for kind, text in OTHER_TEXT.items():
            with self.subTest(kind):
                said = harness.perfconv("--to", "top", "-", stdin=text.encode(), status=1).stderr
                self.assertIn(b"it seems to be", said)

    def test_stacks_are_found(self):
        for text, name in STACKS.items():
            with self.subTest(text):
                self.assertEqual(
                    json.loads(harness.perfconv("info", "--json", "-", stdin=text.encode()).stdout)["format"], name
                )

    def test_from_reads_stacks_among_much_else(self):
        result = harness.perfconv("--from", "folded", "--to", "folded", "-", stdin=f"{PROSE}main;draw 3\n".encode())
        self.assertEqual(result.stdout, b"main;draw 3\n")

    def test_a_perfetto_trace_is_no_pprof(self):
        trace = self.write("trace", harness.perfconv("--to", "perfetto", "-o", "-", harness.DEMO).stdout)
        self.assertIn(b"perfetto to top", harness.perfconv("--to", "top", trace).stderr)
