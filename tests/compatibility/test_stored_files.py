"""The files that 1.0.0 wrote open whole, and `batch` goes on in the folders that it filled. See README.md."""

import gzip
import json
import os
import shutil
from collections import defaultdict
from pathlib import Path

import harness

STORED = Path(__file__).parent / "1.0.0"
NO_BINARIES = ["--symfs", harness.CORPUS / "demo"]  # So that each name has to come from the stored file.

FORMAT_OF = {
    "zstd/perf.data": "perf",
    "zstd/perf-z.data": "perf",
    "zstd/simpleperf.data": "simpleperf",
    "zstd/simpleperf-z.data": "simpleperf",
    "zstd/simpleperf-legacy.data": "simpleperf",
    "zstd/simpleperf-copy.data.gz": "simpleperf",
    "zstd/hiperf.data": "hiperf",
    "zstd/hiperf-z.data": "hiperf",
    "zstd/hiperf-dedup.data": "hiperf",
    "zstd/profile.pb.gz": "pprof",
    "zstd/report-sample.trace": "report-sample",
    "zstd/script.perf-script.gz": "perf-script",
    "offcpu/perf.data.gz": "perf",
    "offcpu/simpleperf-z.data": "simpleperf",
    "offcpu/hiperf-z.data": "hiperf",
    "offcpu/profile.pb.gz": "pprof",
    "offcpu/report-sample.trace.gz": "report-sample",
}


def expected_stacks(folder="zstd"):
    return json.loads((STORED / folder / "stacks.json").read_text())


def named_frames(sample):
    return ";".join(name for name in reversed(sample.functions) if name not in (None, "[unknown]"))


def stacks_in(path, *options):
    """In the form of stacks.json."""
    profile = harness.to_pprof("--raw", *options, path)
    events = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    for event in profile.events():
        for sample in profile.samples:
            if sample.values[f"{event}_samples"]:
                totals = events[event][named_frames(sample)]
                totals[0] += sample.values[f"{event}_samples"]
                totals[1] += sample.values[event]
    return {event: dict(stacks) for event, stacks in events.items()}


class Files(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.stored = shutil.copytree(STORED, self.scratch / "stored")

    def test_each_file_is_sound_and_has_every_stack(self):
        report = self.scratch / "report.json"
        for name, format_name in FORMAT_OF.items():
            with self.subTest(name):
                stacks = stacks_in(self.stored / name, *NO_BINARIES, "--report", report)
                self.assertEqual(stacks, expected_stacks(Path(name).parent))
                said = json.loads(report.read_text())
                self.assertEqual((said["status"], said["format"], said["samples"]["dropped"]), ("ok", format_name, 0))

    def test_threads_keep_their_names(self):
        for name in FORMAT_OF:
            with self.subTest(name):
                samples = harness.to_pprof("--raw", *NO_BINARIES, self.stored / name).samples
                self.assertEqual({sample.labels["thread"] for sample in samples}, {"demo", "physics", "asset loader"})

    def test_the_side_folder_is_found_without_any_option_and_by_batch(self):
        # This machine's C library may be the one that was recorded, and add names.
        names = {name for stack in expected_stacks()["cpu-clock"] for name in stack.split(";")}
        self.assertLessEqual(names, harness.to_pprof(self.stored / "zstd/perf.data").functions())
        row = json.loads(harness.perfconv("batch", "-o", "out", "zstd/perf.data", cwd=self.stored).stdout)
        self.assertLessEqual(names, harness.to_pprof(self.stored / row["output"]).functions())

    def test_an_output_and_its_side_folder_can_be_replaced(self):
        output = self.stored / "zstd/perf.data"
        harness.perfconv(self.stored / "offcpu/simpleperf-z.data", *NO_BINARIES, "--to", "perf", "-o", output)
        self.assertEqual(stacks_in(output, *NO_BINARIES), expected_stacks("offcpu"))

    def test_pipe_mode(self):
        profile = harness.to_pprof("--raw", *NO_BINARIES, "-", stdin=(STORED / "perf-pipe.data").read_bytes())
        self.assertEqual(profile.events(), {"cpu-clock": (79, 79_000_000)})

    def test_folded_stacks(self):
        periods = defaultdict(int)
        for sample in harness.to_pprof("--raw", self.stored / "zstd/stacks.folded").samples:
            periods[named_frames(sample)] += sample.values["samples"]
        self.assertEqual(periods, {stack: totals[1] for stack, totals in expected_stacks()["cpu-clock"].items()})

    def test_new_rows_join_the_stored_tables(self):
        """Ids follow from content alone, so a warehouse may hold the rows of both versions."""
        source = self.stored / "batch/uploads/done.data"
        new = harness.perfconv("--raw", "--to", "jsonl", *NO_BINARIES, source).stdout
        old = gzip.decompress((STORED / "zstd/tables.jsonl.gz").read_bytes())
        old_rows, new_rows = ([json.loads(line) for line in text.splitlines()] for text in (old, new))
        for table in ("recordings", "modules", "frames", "stacks", "samples"):
            with self.subTest(table):
                # Columns may be added. A recording's other columns describe it, and may be corrected.
                first = next(row for row in old_rows if row["table"] == table)
                columns = ["id", "schema_version", "samples_read"] if table == "recordings" else list(first)
                stored, written = (
                    sorted(json.dumps([row[column] for column in columns]) for row in rows if row["table"] == table)
                    for rows in (old_rows, new_rows)
                )
                self.assertEqual(written, stored)


class Batch(harness.TestCase):
    OUTPUTS = {"pprof": "{}.pb.gz", "perf": "{}.perf.data"}

    def restore_times(self, folder, target):
        """A key of 1.0.0's journal ends in the size and the time of the input, then those of the output."""
        key = (folder / target / ".perfconv-batch").read_text().split("\t")[0]
        _, input_ns, _, output_ns = map(int, key.split()[-4:])
        os.utime(folder / "uploads/done.data", ns=(input_ns, input_ns))
        os.utime(folder / target / self.OUTPUTS[target].format("uploads/done.data"), ns=(output_ns, output_ns))

    def run_batch(self, folder, target):
        command = ["batch", "--symfs", "uploads", "--to", target, "-o", target, "uploads"]
        rows = map(json.loads, harness.perfconv(*command, cwd=folder).stdout.splitlines())
        return {row["input"]: row for row in rows}

    def check_goes_on(self, folder, target):
        uploads = {"uploads/done.data": "zstd", "uploads/failed.data": "offcpu", "uploads/new.data": "zstd"}
        for upload in ("uploads/failed.data", "uploads/new.data"):
            shutil.copy(STORED / uploads[upload] / "simpleperf-z.data", folder / upload)
        users_file = folder / target / "notes.txt"
        users_file.write_text("mine")
        before = set((folder / target).rglob("*")) - {folder / target / ".perfconv-batch"}

        rows = self.run_batch(folder, target)
        self.assertEqual(set(rows), set(uploads))
        self.assertFalse(rows["uploads/failed.data"]["skipped"] or rows["uploads/new.data"]["skipped"])
        self.assertEqual(rows["uploads/done.data"]["samples"]["written"], 79)
        for upload, row in rows.items():
            self.assertEqual((row["status"], row["output"]), ("ok", f"{target}/{self.OUTPUTS[target].format(upload)}"))
            if target == "perf" or uploads[upload] == "zstd":  # In a pprof, waits are weighted.
                self.assertEqual(stacks_in(folder / row["output"], *NO_BINARIES), expected_stacks(uploads[upload]))
        self.assertEqual([path for path in before if not path.exists()], [])
        self.assertEqual(users_file.read_text(), "mine")
        self.assertEqual([row["skipped"] for row in self.run_batch(folder, target).values()], [True] * 3)

    def test_in_the_folder_as_it_was_left(self):
        for target in self.OUTPUTS:
            with self.subTest(target):
                folder = shutil.copytree(STORED / "batch", self.scratch / target)
                self.restore_times(folder, target)
                self.check_goes_on(folder, target)

    def test_in_a_copy_whose_times_are_new(self):
        for target in self.OUTPUTS:
            with self.subTest(target):
                self.check_goes_on(shutil.copytree(STORED / "batch", self.scratch / target), target)

    def test_an_input_that_changed_since_is_converted_again(self):
        folder = shutil.copytree(STORED / "batch", self.scratch / "batch")
        self.restore_times(folder, "perf")
        (folder / "uploads/failed.data").unlink()
        shutil.copy(STORED / "offcpu/simpleperf-z.data", folder / "uploads/done.data")
        output = self.run_batch(folder, "perf")["uploads/done.data"]["output"]
        self.assertEqual(stacks_in(folder / output, *NO_BINARIES), expected_stacks("offcpu"))
