"""perfconv batch: a row for every input, whatever happens to it."""

import json
import os
import shutil
import signal
import subprocess

import harness
from harness import DEMO, perfconv

SMALL = "main;work 3\n"


class Batch(harness.TestCase):
    def batch(self, *arguments, status=0, output="out", **options):
        result = perfconv("batch", "-o", output, *arguments, status=status, cwd=self.scratch, **options)
        rows = [json.loads(line) for line in result.stdout.splitlines()]
        by_input = {row["input"]: row for row in rows}
        self.assertEqual(len(by_input), len(rows))
        return by_input

    def column(self, rows, name):
        return {path: row[name] for path, row in rows.items()}

    def test_each_input_has_its_row_and_a_bad_one_costs_no_other(self):
        self.write("in/sound.data", DEMO.read_bytes())
        self.write("in/deep/cut.data", DEMO.read_bytes()[: DEMO.stat().st_size // 2])
        self.write("in/noise", bytes(range(256)))
        os.mkfifo(self.scratch / "in/fifo")
        rows = self.batch("in", "missing", status=3)
        failed = dict.fromkeys(["in/noise", "in/fifo", "missing"], "failed")
        self.assertEqual(self.column(rows, "status"), {"in/sound.data": "ok", "in/deep/cut.data": "damaged"} | failed)
        for path in failed:
            self.assertIsNone(rows[path]["output"])
            self.assertIn(path, rows[path]["error"])
        sound = rows["in/sound.data"]
        self.assertEqual((self.scratch / sound["output"]).read_bytes(), perfconv(DEMO).stdout)
        self.assertEqual(sound["samples"]["written"], harness.expected_events(DEMO)["cpu-clock"][0])

    def test_a_row_has_no_key_twice(self):
        def keys(pairs):
            self.assertEqual(len(dict(pairs)), len(pairs))

        json.loads(perfconv("batch", "-o", self.scratch, DEMO).stdout, object_pairs_hook=keys)

    def test_many_files_of_one_name_get_predictable_outputs(self):
        for number in range(1, 201):
            self.write(f"in/{number}/perf.data", f"main {number}\n")
        rows = self.batch("-j", 5, "in/")
        self.assertEqual(len(rows), 200)
        for number in range(1, 201):
            self.assertEqual(rows[f"in/{number}/perf.data"]["output"], f"out/in/{number}/perf.data.pb.gz")
            profile = harness.decode_pprof((self.scratch / f"out/in/{number}/perf.data.pb.gz").read_bytes())
            self.assertEqual(profile.totals(), {"samples": number})

    def test_no_path_leads_out_of_the_folder_or_onto_another(self):
        for name in ("a", "_up/a", "__up/a", "_root"):
            self.write(name, SMALL)
        here = self.scratch.name
        wanted = {
            f"../{here}/a": f"out/_up/{here}/a.jsonl",
            f"{self.scratch}/a": f"out/_root{self.scratch}/a.jsonl",
            "./_up//a": "out/__up/a.jsonl",
            "__up/a": "out/___up/a.jsonl",
            "_root": "out/__root.jsonl",
        }
        self.assertEqual(self.column(self.batch("--to", "jsonl", *wanted, output="out/"), "output"), wanted)

    def test_paths_on_standard_input(self):
        for name in ("a", "b c", "d\ne"):
            self.write(name, SMALL)
        self.assertEqual(set(self.batch(stdin=b"a\r\n\nb c")), {"a", "b c"})
        self.assertEqual(set(self.batch("-0", "a", "-", stdin=b"d\ne\0")), {"a", "d\ne"})
        self.assertEqual(self.batch(stdin=b""), {})

    def test_folders_that_are_not_inputs(self):
        shutil.copytree(harness.CORPUS / "perf/directory.data", self.scratch / "in/threads.data")
        self.write("in/a", SMALL)
        self.write("in/a.symfs/kallsyms", "")
        (self.scratch / "in/circle").symlink_to(".")
        for _ in range(2):
            self.assertEqual(set(self.batch("in", output="in/out")), {"in/threads.data", "in/a"})

    def test_outputs_stay_off_the_inputs(self):
        self.write("in/a", SMALL)
        other = self.write("in/a.pb.gz", SMALL)
        self.assertEqual(self.column(self.batch("in", output=".", status=3), "status"), {"in": "failed"})
        rows = self.batch("in/a", "in/a.pb.gz", output=".", status=3)
        self.assertEqual(self.column(rows, "status"), {"in/a": "failed", "in/a.pb.gz": "ok"})
        self.assertEqual(other.read_text(), SMALL)

    def test_limits_cost_only_their_row(self):
        self.write("small", SMALL)
        self.write("huge", "".join(f"main;{number:0100} 1\n" for number in range(200_000)))
        rows = self.batch("-j1", "--max-memory", "16M", "huge", "small", status=3)
        self.assertEqual(self.column(rows, "status"), {"huge": "failed", "small": "ok"})
        self.assertIn("--max-memory", rows["huge"]["error"])
        self.assertIn("--timeout", self.batch("--timeout", "0.000001", "huge", status=3)["huge"]["error"])
        self.assertEqual(sorted(os.listdir(self.scratch / "out")), [".perfconv-batch", "small.pb.gz"])

    def test_a_second_run_skips_what_is_done_and_still_tells_of_it(self):
        for name in ("kept", "changed", "deleted"):
            self.write(f"in/{name}", SMALL)
        self.write("in/cut", DEMO.read_bytes()[: DEMO.stat().st_size // 2])
        self.write("in/noise", bytes(range(256)))
        first = self.batch("in", status=3)
        self.assertFalse(any(self.column(first, "skipped").values()))
        inode = (self.scratch / "out/in/kept.pb.gz").stat().st_ino

        self.write("in/changed", SMALL * 2)
        (self.scratch / "out/in/deleted.pb.gz").unlink()
        with (self.scratch / "out/.perfconv-batch").open("a") as journal:
            journal.write('"a line that a killed run left')
        second = self.batch("in", "-j3", status=3)
        self.assertEqual({path for path, row in second.items() if row["skipped"]}, {"in/kept", "in/cut"})
        self.assertEqual(second["in/cut"], first["in/cut"] | {"skipped": True})
        self.assertEqual((self.scratch / "out/in/kept.pb.gz").stat().st_ino, inode)

        self.assertEqual(sum(self.column(self.batch("in", status=3), "skipped").values()), 4)
        self.assertFalse(any(self.column(self.batch("in", "--raw", status=3), "skipped").values()))

    def test_an_interrupted_run_can_be_resumed(self):
        self.write("a", SMALL)
        self.write("b", SMALL)
        command = [harness.PERFCONV, "batch", "-q", "-o", "out"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self.scratch) as process:
            process.stdin.write(b"a\n")
            process.stdin.flush()
            self.assertEqual(json.loads(process.stdout.readline())["status"], "ok")
            process.terminate()
            self.assertEqual(process.wait(harness.HANG_SECONDS), -signal.SIGTERM)
        self.assertEqual(self.column(self.batch("a", "b"), "skipped"), {"a": True, "b": False})

    def test_a_fault_of_the_whole_run_gives_no_rows(self):
        self.assertEqual(self.batch(DEMO, "--to", "nothing", status=2), {})
        self.assertEqual(self.batch(DEMO, "--focus", "(", status=2), {})
        self.assertEqual(self.batch(DEMO, output=self.write("file", ""), status=1), {})
