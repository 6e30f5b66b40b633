"""perfconv batch: a row for every input, whatever happens to it."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time

import harness
from harness import DEMO, perfconv

SMALL = "main;work 3\n"


class BatchCase(harness.TestCase):
    def batch(self, *arguments, status=0, output="out", **options):
        result = perfconv("batch", "-o", output, *arguments, status=status, cwd=self.scratch, **options)
        rows = [json.loads(line) for line in result.stdout.splitlines()]
        by_input = {row["input"]: row for row in rows}
        self.assertEqual(len(by_input), len(rows))
        return by_input

    def column(self, rows, name):
        return {path: row[name] for path, row in rows.items()}


class Batch(BatchCase):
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
        self.assertEqual((self.scratch / sound["output"]).read_bytes(), perfconv(DEMO, "--symfs", "none").stdout)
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
        self.assertEqual(self.batch(DEMO, "--from", "simpleperf", "--focus", "(", status=2), {})
        self.assertEqual(self.batch(DEMO, "--filter-file", "/dev/stdin", stdin=b"GLOBAL_BEGIN 1\n", status=2), {})

    def test_a_list_as_windows_saves_it(self):
        for name in ("a", "b "):
            self.write(name, SMALL)
        for encoding in ("utf-8-sig", "utf-16"):
            with self.subTest(encoding):
                self.assertEqual(set(self.batch(stdin="a \r\n".encode(encoding))), {"a"})
        self.assertEqual(set(self.batch(stdin=b"b \n")), {"b "})

    def test_a_full_disk_is_status_1_and_keeps_the_earlier_output(self):
        self.write("a", SMALL)
        self.batch("a", "--to", "jsonl")
        earlier = (self.scratch / "out/a.jsonl").read_bytes()
        self.write("a", DEMO.read_bytes())

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        row = self.batch("a", "--to", "jsonl", status=1, preexec_fn=limit)["a"]
        self.assertEqual((row["status"], row["output"], row["stale_output"]), ("failed", None, "out/a.jsonl"))
        self.assertEqual((self.scratch / "out/a.jsonl").read_bytes(), earlier)

    def test_names_that_are_not_utf_8_have_rows_of_their_own(self):
        names = {b"in/\xfe": "main 1\n", b"in/\xff": "main 2\n"}
        for name, content in names.items():
            os.utime(self.write(os.fsdecode(name), content), (1, 1))
        for skipped in (False, True):
            rows = self.batch("in", "--to", "folded").values()
            self.assertEqual([row["skipped"] for row in rows], [skipped] * 2)
            outputs = {bytes.fromhex(row["input_hex"]): os.fsdecode(bytes.fromhex(row["output_hex"])) for row in rows}
            self.assertEqual({name: (self.scratch / path).read_text() for name, path in outputs.items()}, names)

    def test_a_batch_that_lives_long_sees_a_binary_that_is_added(self):
        (self.scratch / "symbols").mkdir()
        command = [harness.PERFCONV, "batch", "-q", "--to", "folded", "--symdir", "symbols", "-o", "out"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self.scratch) as process:
            for name, named in (("before", False), ("after", True)):
                self.write(name, (harness.CORPUS / "perf/demo.data").read_bytes())
                process.stdin.write(f"{name}\n".encode())
                process.stdin.flush()
                output = self.scratch / json.loads(process.stdout.readline())["output"]
                self.assertEqual("Renderer::shade" in output.read_text(), named)
                shutil.copy(harness.SYMFS / "demo/demo", self.scratch / "symbols")

    def test_a_second_run_in_the_same_folder_is_refused(self):
        self.write("a", SMALL)
        command = [harness.PERFCONV, "batch", "-q", "-o", "out"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self.scratch) as first:
            first.stdin.write(b"a\n")
            first.stdin.flush()
            first.stdout.readline()
            self.assertIn(b"another batch", perfconv("batch", "-o", "out", "a", status=1, cwd=self.scratch).stderr)
        self.assertTrue(self.batch("a")["a"]["skipped"])


class Resuming(BatchCase):
    """A second run leaves what a run into an empty folder would."""

    def files(self, folder):
        root = self.scratch / folder
        found = (path for path in root.rglob("*") if path.is_file() and path.name != ".perfconv-batch")
        return {path.relative_to(root): path.read_bytes() for path in found}

    def check(self, change, *arguments, status=0):
        self.batch(*arguments)
        self.assertTrue(all(self.column(self.batch(*arguments), "skipped").values()))
        before = self.files("out")
        time.sleep(0.02)  # File times move on in ticks.
        change()
        damaged = self.files("out")
        self.batch(*arguments, status=status)
        self.batch(*arguments, status=status, output="fresh")
        self.assertEqual(self.files("out"), self.files("fresh"))
        self.assertFalse(self.files("out") == before == damaged, "the change has no effect")

    def rewrite(self, name, content):
        """With the same size and date, as `cp -p` may."""
        status = (self.scratch / name).stat()
        os.utime(self.write(name, content), ns=(status.st_atime_ns, status.st_mtime_ns))

    def test_an_input_of_the_same_size_and_date(self):
        self.write("a", "main 1\n")
        self.check(lambda: self.rewrite("a", "main 2\n"), "a")

    def test_a_member_of_a_directory_recording(self):
        folder = shutil.copytree(harness.CORPUS / "perf/directory.data", self.scratch / "threads")
        member = max(folder.glob("data.*"), key=lambda path: path.stat().st_size)
        self.check(lambda: member.write_bytes(b""), "threads", status=None)

    def test_a_file_that_an_option_names(self):
        self.write(
            "a", "prog 1 1.000000: 1 cycles:\n\t1 main (prog)\n\nprog 1 3.000000: 1 cycles:\n\t2 late (prog)\n\n"
        )
        self.write("times", "GLOBAL_BEGIN 2000000000\n")
        self.check(lambda: self.rewrite("times", "GLOBAL_BEGIN 0000000001\n"), "a", "--filter-file", "times")

    def test_a_binary_that_is_added_to_a_symdir(self):
        self.write("a", (harness.CORPUS / "perf/demo.data").read_bytes())
        (self.scratch / "symbols/deep").mkdir(parents=True)
        binary = harness.SYMFS / "demo/demo"
        self.check(lambda: shutil.copy(binary, self.scratch / "symbols/deep"), "a", "--symdir", "symbols")

    def test_the_side_folder_of_an_input(self):
        self.write("a", (harness.CORPUS / "perf/demo.data").read_bytes())
        self.check(lambda: shutil.copytree(harness.SYMFS, self.scratch / "a.symfs"), "a")

    def test_the_side_folder_of_an_output(self):
        self.write("a", SMALL)
        self.check(lambda: shutil.rmtree(self.scratch / "out/a.perf.data.symfs"), "a", "--to", "perf")

    def test_an_input_that_is_refused_now_loses_its_output(self):
        self.write("a", SMALL)
        self.check(lambda: self.write("a", bytes(range(256))), "a", "--to", "perf", status=3)
        self.assertEqual(os.listdir(self.scratch / "out"), [".perfconv-batch"])

    def test_but_not_a_missing_input_or_a_file_that_we_did_not_write(self):
        for name in ("gone", "edited"):
            self.write(name, SMALL)
        self.batch("gone", "edited")
        (self.scratch / "gone").unlink()
        self.write("edited", bytes(range(256)))
        self.write("out/edited.pb.gz", "the user's")
        stale = self.column(self.batch("gone", "edited", status=3), "stale_output")
        self.assertEqual(stale, {"gone": "out/gone.pb.gz", "edited": "out/edited.pb.gz"})
        self.assertTrue(all((self.scratch / path).exists() for path in stale.values()))

    def test_the_journal_of_1_0_0_shows_which_outputs_are_ours(self):
        self.write("a", bytes(range(256)))
        status = self.write("out/a.pb.gz", "earlier").stat()
        self.write(
            "out/.perfconv-batch", f'"a""1.0.0\\u000a" 7 1 {status.st_size} {status.st_mtime_ns}\t0{{"status":"ok"}}\n'
        )
        self.batch("a", status=3)
        self.assertEqual(self.files("out"), {})

    def test_a_damaged_line_of_the_journal_is_not_believed(self):
        self.write("a", SMALL)
        first = self.batch("a")
        journal = self.scratch / "out/.perfconv-batch"
        journal.write_bytes(journal.read_bytes().replace(b'"read":', b'"read":9'))
        self.assertEqual(self.batch("a"), first)

    def test_an_input_that_changes_while_it_is_read(self):
        path = self.write("a", "".join(f"main;f{number} 1\n" for number in range(100_000)))
        command = [harness.PERFCONV, "batch", "-q", "--to", "folded", "-o", "out", "a"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=self.scratch) as first, path.open("a") as file:
            while first.poll() is None:
                file.write("late 1\n")
                file.flush()
                time.sleep(0.001)
        self.batch("a", "--to", "folded")
        self.batch("a", "--to", "folded", output="fresh")
        self.assertEqual(self.files("out"), self.files("fresh"))

    def test_outputs_and_rows_under_a_symdir_are_no_change(self):
        self.write("a", SMALL)
        for skipped in (False, True):
            with (self.scratch / "rows").open("wb") as rows:
                perfconv("batch", "--symdir", ".", "-o", "out", "a", stdout=rows, cwd=self.scratch)
            self.assertEqual(json.loads((self.scratch / "rows").read_text())["skipped"], skipped)


class Uploads(BatchCase):
    """An upload does not choose what is read."""

    def test_no_link_is_followed_out_of_a_folder(self):
        secret = self.write("private/notes", "password 1\n")
        for name in ("sound", "with-symfs", "with-linked-symfs", "linked-within"):
            self.write(f"in/{name}", SMALL)
        self.write("in/linked-within.symfs/usr/lib/x", "")
        self.write("in/with-symfs.symfs/lib/x", "")
        shutil.copytree(harness.CORPUS / "perf/directory.data", self.scratch / "in/threads")
        for link, target in {
            "latest": "sound",
            "linked-within.symfs/lib": "usr/lib",
            "absolute": secret,
            "relative": "../private/notes",
            "indirect": "relative",
            "folder": "../private",
            "nowhere": "../private/missing",
            "with-symfs.symfs/lib/program": secret,
            "with-linked-symfs.symfs": secret.parent,
            "threads/data.99": secret,
        }.items():
            (self.scratch / "in" / link).symlink_to(target)
        rows = self.batch("in", "--to", "folded", status=3)
        self.assertEqual(
            {path for path, row in rows.items() if row["output"]}, {"in/sound", "in/latest", "in/linked-within"}
        )
        refused = {path[3:] for path, row in rows.items() if "symbolic link" in (row["error"] or "")}
        self.assertEqual(
            refused,
            {"absolute", "relative", "indirect", "folder", "nowhere", "with-symfs", "with-linked-symfs", "threads"},
        )

    def test_a_link_that_the_user_names_is_followed(self):
        (self.scratch / "link").symlink_to(self.write("elsewhere/a", SMALL))
        (self.scratch / "folder").symlink_to("elsewhere")
        self.assertEqual(self.column(self.batch("link", "folder"), "status"), {"link": "ok", "folder/a": "ok"})

    def test_files_that_merely_lie_about_take_host_files(self):
        self.write("a", (harness.CORPUS / "perf/demo.data").read_bytes())
        shutil.copytree(harness.SYMFS, self.scratch / "binary_cache")
        for options, named in (([], False), (["--host-files"], True)):
            self.batch("a", "--to", "folded", *options)
            self.assertEqual("Renderer::shade" in (self.scratch / "out/a.folded").read_text(), named)
