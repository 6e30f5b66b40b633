"""The Spark job, with executors in processes of their own, against one machine. Start it with ./run."""

import contextlib
import itertools
import re
import runpy
import struct
import unittest

import duckdb

import harness
from harness import DEMO

META_INFO = 129
FLEET = harness.ROOT / "tools/fleet/fleet.py"

# Stands in for the command. Once for each kind of task, it does the work and then fails.
FLAKY = """#!/bin/sh
"{perfconv}" "$@"
status=$?
if [ "$1" = batch ]; then kind=convert; else kind=merge; fi
echo "$kind" >> "{folder}/calls"
mkdir "{folder}/failed-$kind" 2>/dev/null && exit 137
exit $status
"""


def as_upload(recording, **meta):
    """The recording, with more in its META_INFO."""
    data = bytearray(recording.read_bytes())
    features_before = int.from_bytes(data[72:104], "little") % (1 << META_INFO)
    entry = sum(struct.unpack_from("<QQ", data, 40)) + 16 * features_before.bit_count()
    offset, size = struct.unpack_from("<QQ", data, entry)
    section = data[offset : offset + size] + "".join(f"{key}\0{value}\0" for key, value in meta.items()).encode()
    struct.pack_into("<QQ", data, entry, len(data), len(section))
    return bytes(data + section)


class Fleet(harness.TestCase):
    def make_uploads(self):
        """Returns the distinct recordings of each group, and all the paths."""
        groups = {
            f"app_version={name}": [
                self.write(f"in/{name}/{n}/perf.data", as_upload(source, app_versioncode=version, upload=n))
                for n in range(count)
            ]
            for name, version, source, count in (
                ("41", "41", DEMO, 40),
                ("42", "42", DEMO.with_name("slower.data"), 3),
                ("..%2Fx", "../x", DEMO, 1),
            )
        }
        groups["app_version="] = [self.write("in/cut.data", DEMO.read_bytes()[: DEMO.stat().st_size // 2])]
        twice = self.write("in/twice.data", groups["app_version=42"][0].read_bytes())
        failing = [self.write("in/noise", bytes(range(256))), self.scratch / "in/missing", self.scratch / "in/link"]
        failing[-1].symlink_to(self.write("private", "password 1\n"))
        twice.chmod(0o600)
        return groups, [path for paths in groups.values() for path in paths] + [twice, *failing]

    def submit(self, paths):
        flaky = self.write("flaky", FLAKY.format(perfconv=harness.PERFCONV, folder=self.scratch))
        flaky.chmod(0o755)
        settings = ["spark.ui.enabled=false", "spark.sql.shuffle.partitions=2", "spark.log.level=WARN"]
        harness.run(
            *("spark-submit", "--master", "local-cluster[2,1,1024]", *(f"--conf={line}" for line in settings), FLEET),
            *("--list", self.write("paths.txt", "".join(f"{path}\n" for path in paths))),
            *("--output", "out", "--group-by", "app_version", "--partitions", 3, "--perfconv", flaky),
            *("--", "--symfs", harness.SYMFS),
            cwd=self.scratch,
        )
        self.assertEqual({path.name for path in self.scratch.glob("failed-*")}, {"failed-convert", "failed-merge"})

    def query(self, text):
        with contextlib.chdir(self.scratch / "out"):
            return self.database.execute(text).fetchall()

    def check_against_one_machine(self, groups):
        self.assertEqual({path.name for path in self.scratch.glob("out/profiles/*")}, {f"{g}.pb.gz" for g in groups})
        sums = self.query(
            "SELECT coalesce(app_version, ''), sum(count), sum(period)"
            " FROM samples JOIN recordings ON recording = id GROUP BY ALL"
        )
        in_tables = {f"app_version={version.replace('/', '%2F')}": (count, period) for version, count, period in sums}
        for group, paths in groups.items():
            alone = harness.to_pprof("--symfs", harness.SYMFS, *paths, status=None)
            merged = harness.decode_pprof((self.scratch / f"out/profiles/{group}.pb.gz").read_bytes())
            self.assertEqual(merged.stacks("cpu-clock"), alone.stacks("cpu-clock"))
            self.assertEqual(merged.events(), alone.events())
            self.assertEqual(in_tables[group], alone.events()["cpu-clock"])

    def test_only_its_own_files_are_replaced(self):
        fleet, out = runpy.run_path(str(FLEET)), self.scratch / "out"

        def publish(*names):
            for name in names:
                self.write(f"new/profiles/{name}", "ours")
            fleet["publish"](self.scratch / "new", out, private=False)
            return {path.name: path.read_text() for path in out.glob("profiles/*")}

        self.write("out/profiles/device=mine.pb.gz", "the user's")
        publish("a", "b", "c")
        self.write("out/profiles/b", "edited")
        (out / "profiles/c").chmod(0o600)
        self.assertEqual(publish("c"), {"device=mine.pb.gz": "the user's", "b": "edited", "c": "ours"})
        self.assertEqual((out / "profiles/c").stat().st_mode & 0o777, 0o600)
        self.assertRaisesRegex(SystemExit, "in the way", publish, "b")

    def test_a_fleet_with_failures_and_retries(self):
        groups, paths = self.make_uploads()
        self.write("out/recordings/_SUCCESS", "")  # With the next, what release 1.0.0 left.
        self.write("out/profiles/app_version=40.pb.gz", "")
        users = [self.write(f"out/{name}", "the user's") for name in ("profiles/baseline.pb.gz", "samples/README")]
        self.submit(paths)
        for path in users:
            self.assertEqual(path.read_text(), "the user's")
            path.unlink()
        written = [self.scratch / "out/frames", *self.scratch.glob("out/*/*")]
        self.assertEqual({path.stat().st_mode & 0o077 for path in written if path.name != "_SUCCESS"}, {0})
        self.database = duckdb.connect()
        manual = (harness.ROOT / "docs/ingestion.md").read_text()
        views, hottest, slower = re.findall(r"```sql\n(.*?)```", manual, re.S)
        self.query(views)

        self.check_against_one_machine(groups)
        self.assertGreater((self.scratch / "calls").read_text().count("merge"), 5, "no tree")
        statuses = self.query("SELECT status, count(*), count(error), count(recording) FROM inputs GROUP BY ALL")
        self.assertEqual(sorted(statuses), [("damaged", 1, 0, 1), ("failed", 3, 3, 0), ("ok", 45, 0, 45)])
        for table in ("recordings", "modules", "frames", "stacks"):
            self.assertEqual(self.query(f"SELECT count(*) - count(DISTINCT id) FROM {table}"), [(0,)])

        everything = harness.to_pprof("--symfs", harness.SYMFS, *itertools.chain(*groups.values()), status=3)
        function, seconds = self.query(hottest)[0][:2]
        own = [
            sample
            for sample in everything.samples
            if next(f for f in sample.frames if not f.inlined).function == function
        ]
        self.assertAlmostEqual(seconds, sum(sample.values["cpu-clock"] for sample in own) / 1e9, places=2)
        self.assertIn("game::Renderer::shade", self.query(slower)[0][0])


if __name__ == "__main__":
    unittest.main()
