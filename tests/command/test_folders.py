"""A folder as an input, and the runs of a diff."""

import json
import os
import shutil
import zipfile

import harness
from harness import CORPUS, DEMO, perfconv, to_pprof

SLOWER = DEMO.with_name("slower.data")


class Folders(harness.TestCase):
    def here(self, *arguments, **options):
        return perfconv(*arguments, cwd=self.scratch, **options)

    def folded(self, *arguments, **options):
        return self.here("--to", "folded", *arguments, **options)

    def test_a_folder_is_its_profiles_in_the_order_of_their_paths(self):
        names = ["up/z.data", "up/a/2.data", "up/a/10.data"]
        for name, recording in zip(names, (DEMO, SLOWER, DEMO.with_name("zstd.data")), strict=True):
            self.write(name, recording.read_bytes())
        for target in ("pprof", "top", "jsonl", "perf"):
            with self.subTest(target):
                wanted = self.here("--to", target, *sorted(names)).stdout
                self.assertEqual(self.here("--to", target, "up").stdout, wanted)
        self.assertEqual(self.here("info", "up/").stdout, self.here("info", *sorted(names)).stdout)
        self.assertEqual(self.here("info", "--json", "up").stdout, self.here("info", "--json", *sorted(names)).stdout)

    def test_what_is_no_profile_is_named(self):
        self.write("up/a.txt", "main;a 1\n")
        self.write("up/flat.folded", "main 2\n")
        self.write("up/vmstat", "pgfault 100\n")
        self.write("up/empty.data", b"")
        os.mkfifo(self.scratch / "up/fifo")
        with zipfile.ZipFile(self.scratch / "up/logs.zip", "w") as archive:
            archive.writestr("log", bytes(range(256)))
        with zipfile.ZipFile(self.scratch / "up/runs.zip", "w") as archive:
            archive.writestr("b", "main;b 4\n")
        result = self.folded("up")
        self.assertEqual(result.stdout, b"main 2\nmain;a 1\nmain;b 4\n")
        for said in (result.stderr, self.here("info", "up").stderr):
            self.assertIn(b"no recording or profile: empty.data, fifo, logs.zip, vmstat\n", said)

    def test_flat_profiles_count_where_there_is_nothing_else(self):
        self.write("up/1", "f 1\n")
        self.write("up/2", "f 2\n")
        self.assertEqual(self.folded("up").stdout, b"f 3\n")

    def test_a_folder_without_profiles_fails(self):
        self.write("up/noise", bytes(range(256)))
        (self.scratch / "empty").mkdir()
        self.assertIn(b"only noise", self.folded("up", status=1).stderr)
        self.assertIn(b"empty: the folder has no recording", self.folded("empty", status=1).stderr)

    def test_several_formats_get_a_warning_and_from_takes_one(self):
        self.write("up/a.data", DEMO.read_bytes())
        self.write("up/a.pb.gz", perfconv(DEMO).stdout)
        self.assertIn(b"holds both simpleperf and pprof", self.here("up").stderr)
        self.assertEqual(to_pprof(self.scratch / "up", "--from", "pprof").events(), harness.expected_events(DEMO))

    def test_directory_recordings_and_side_folders_are_not_searched(self):
        recording = CORPUS / "perf/directory.data"
        shutil.copytree(recording, self.scratch / "up/threads.data")
        self.write("up/threads.data.symfs/x.folded", "main;x 1\n")
        wanted = harness.expected_events(recording)
        self.assertEqual(to_pprof(self.scratch / "up").events(), wanted)
        self.assertEqual(to_pprof(*sorted((self.scratch / "up").iterdir())).events(), wanted)
        self.assertIn(b"folder of names", self.folded("up/threads.data.symfs/", status=1).stderr)

    def test_links(self):
        self.write("up/a", "main;a 1\n")
        (self.scratch / "up/again").symlink_to("a")
        (self.scratch / "up/circle").symlink_to(".")
        self.assertEqual(self.folded("up").stdout, b"main;a 1\n")
        secret = self.write("outside/secret", "main;secret 1\n")
        self.write("up/b", "main;b 1\n")
        for name in ("up/out", "up/b.symfs"):
            with self.subTest(name):
                (self.scratch / name).symlink_to(secret)
                self.assertIn(b"symbolic link that leads out", self.folded("up", status=1).stderr)
                self.assertNotIn(b"secret", self.folded("up", "--keep-going", status=3).stdout)
                self.assertIn(b"up/a: folded", self.here("info", "up", status=3).stdout)
                (self.scratch / name).unlink()

    def test_a_profile_that_cannot_be_read(self):
        self.write("up/a.data", DEMO.read_bytes())
        self.write("up/b.data", DEMO.read_bytes()[:20])
        self.assertIn(b"up/b.data", self.here("up", status=1).stderr)
        self.assertEqual(
            to_pprof(self.scratch / "up", "--keep-going", status=3).events(), harness.expected_events(DEMO)
        )
        self.assertEqual(len(self.here("info", "--json", "up", status=3).stdout.splitlines()), 1)

    def test_no_output_replaces_a_profile_in_the_folder_or_is_less_private(self):
        self.write("up/a.folded", "main;a 1\n")
        self.write("up/b.folded", "main;b 1\n").chmod(0o600)
        self.here("up", "-o", "up/a.folded", status=2)
        self.here("up", "-o", "x.folded", "--report", "up/a.folded", status=2)
        self.assertEqual((self.scratch / "up/a.folded").read_text(), "main;a 1\n")
        for _ in range(2):
            self.here("top", "up", "-o", "up/top.csv", "--report", "up/report")
        for name in ("up/top.csv", "up/report"):
            self.assertEqual((self.scratch / name).stat().st_mode & 0o777, 0o600)

    def test_each_file_of_a_side_is_a_run(self):
        for name, weight in (("old/1", 900), ("old/2", 1100), ("new/1", 1900), ("new/2", 2000), ("new/3", 2100)):
            self.write(name, f"main;f {weight}\n")
        wanted = self.here("diff", "--json", "old/", "new/").stdout
        self.assertIsInstance(json.loads(wanted), dict)
        self.assertNotEqual(wanted, self.here("diff", "--json", "old/1", "new/1").stdout)
        for arguments in (
            "--base old --new new",
            "--new new/1 --base old/1 --new new/2 --base old/2 --new new/3",
            "--base old/1 old/2 --new new/1 new/2 new/3",
            "old --new new",
        ):
            with self.subTest(arguments):
                self.assertEqual(self.here("diff", "--json", *arguments.split()).stdout, wanted)
        for arguments in ("--base old", "--new new", "old/1 --base old/2 --new new"):
            with self.subTest(arguments):
                self.here("diff", *arguments.split(), status=2)

    def test_batch_names_a_table_by_its_form(self):
        self.write("up/a", "main;f 1\n")
        for option, ending in (("--rows=9", "top.txt"), ("--json", "top.json"), ("--csv", "csv"), ("--markdown", "md")):
            row = json.loads(self.here("batch", "up", "-o", "out", "--to", "top", option).stdout)
            self.assertEqual(row["output"], f"out/up/a.{ending}")

    def test_batch_includes(self):
        names = ["up/a.data", "up/a.data.txt", "up/v1/b.data", "up/v1/x/c.data", "up/v11/d.data"]
        for name in names:
            self.write(name, "main;f 1\n")
        cases = [
            (["*.data"], [0, 2, 3, 4]),
            (["v1/*"], [2]),
            (["v1/**"], [2, 3]),
            (["[ab].d?ta", "*.txt"], [0, 1, 2]),
            (["*.DATA"], []),
        ]
        for globs, wanted in cases:
            with self.subTest(globs):
                result = self.here("batch", "-o", "out", "up", *(f"--include={glob}" for glob in globs))
                rows = [json.loads(line) for line in result.stdout.splitlines()]
                self.assertEqual(sorted(row["input"] for row in rows), [names[i] for i in wanted])
                self.assertIn(f"; {len(names) - len(wanted)} left out by --include", result.stderr.decode())
                self.assertEqual(b"matches none" in result.stderr, not wanted)
        self.here("batch", "-o", "out", "up", "--include", "[a", status=2)
