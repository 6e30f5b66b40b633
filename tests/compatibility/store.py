#!/usr/bin/env python3
"""Has a released perfconv write the files that test_stored.py opens, into a folder named after its version.

    PERFCONV=/path/to/release/perfconv SIMPLEPERF=/path/to/simpleperf PYTHONPATH=tests tests/compatibility/store.py

What the files should hold comes from simpleperf's own report of their sources, and goes into stacks.json.
"""

import json
import os
import shutil
from collections import defaultdict
from pathlib import Path

import harness

# For each recording of corpus/simpleperf, the files to write and their options.
FILES = {
    "zstd": {
        "perf.data": "--to perf",
        "perf-z.data": "--to perf -z",
        "simpleperf.data": "--to simpleperf --exclude-tid 1",  # A filter makes it a translation, not a copy.
        "simpleperf-z.data": "--to simpleperf --exclude-tid 1 -z",
        "simpleperf-legacy.data": "--to simpleperf --exclude-tid 1 --legacy-symbols",
        "simpleperf-copy.data.gz": "--to simpleperf --decompress",
        "hiperf.data": "--to hiperf",
        "hiperf-z.data": "--to hiperf -z",
        "profile.pb.gz": "",
        "report-sample.trace": "",
        "script.perf-script.gz": "",
        "stacks.folded": "--raw --no-thread-labels",
        "tables.jsonl.gz": "--raw",
    },
    "offcpu": {
        "perf.data.gz": "--to perf",
        "simpleperf-z.data": "--to simpleperf --exclude-tid 1 -z",
        "hiperf-z.data": "--to hiperf -z",
        "profile.pb.gz": "--raw",
        "report-sample.trace.gz": "--raw",
    },
}
UPLOAD_SECONDS = 1_700_000_000


def stacks_by_simpleperf(recording: Path) -> dict[str, dict[str, list[int]]]:
    """For each event and stack, the samples and their period. A stack has the frames with a name, root first."""
    command = ["report-sample", "--show-callchain", "--remove-gaps", "0", "--symdir", str(harness.CORPUS / "demo")]
    text = harness.run(harness.require("simpleperf"), *command, "-i", recording).stdout.decode()
    events: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    for sample in text.split("\nsample:\n")[1:]:
        pairs = [line.strip().split(": ", 1) for line in sample.splitlines() if ": " in line]
        names = [value for key, value in pairs if key == "symbol" and "[+" not in value]
        fields = dict(pairs)
        totals = events[fields["event_type"]][";".join(reversed(names))]
        totals[0] += 1
        totals[1] += int(fields["event_count"])
    return events


def store_files(folder: Path, source: Path, files: dict[str, str]) -> None:
    folder.mkdir(parents=True)
    for name, options in files.items():
        harness.perfconv(source, "--symfs", harness.CORPUS / "demo", "-o", name, *options.split(), cwd=folder)
    (folder / "stacks.json").write_text(json.dumps(stacks_by_simpleperf(source), indent=1, sort_keys=True) + "\n")


def store_batch(folder: Path, source: Path) -> None:
    """Runs `batch` on a sound upload and on one that is no recording."""
    uploads = folder / "uploads"
    uploads.mkdir(parents=True)
    shutil.copy(source, uploads / "done.data")
    (uploads / "failed.data").write_bytes(b"PERFILE2")
    for upload in uploads.iterdir():
        os.utime(upload, (UPLOAD_SECONDS, UPLOAD_SECONDS))
    for target in ("pprof", "perf"):
        harness.perfconv("batch", "--symfs", "uploads", "--to", target, "-o", target, "uploads", cwd=folder, status=3)


def main() -> None:
    release = Path(__file__).parent / harness.perfconv("--version").stdout.decode().split()[1]
    sources = {name: harness.CORPUS / "simpleperf" / f"{name}.data" for name in FILES}
    for name, files in FILES.items():
        store_files(release / name, sources[name], files)
    # hiperf's stack table has no room for x86-64's addresses, but it has for those that are made up for text.
    text = release / "zstd" / "script.perf-script.gz"
    harness.perfconv(text, "--to", "hiperf", "--dedup-stack", "-o", text.with_name("hiperf-dedup.data"))
    piped = harness.perfconv(sources["zstd"], "--symfs", harness.CORPUS / "demo", "--to", "perf", "-o", "-")
    (release / "perf-pipe.data").write_bytes(piped.stdout)
    store_batch(release / "batch", sources["zstd"])


if __name__ == "__main__":
    main()
