#!/usr/bin/env python3
"""Turns a list of recordings into Parquet tables, and one merged pprof for each group.

    spark-submit fleet.py --list paths.txt --output DIR --group-by app_version -- --symdir /mnt/symbols

Spark does the scheduling and the retries. Each task works in a temporary folder and has no other effect,
so a retry changes nothing. See docs/ingestion.md.
"""

import argparse
import contextlib
import fcntl
import gzip
import hashlib
import json
import os
import re
import shutil
import stat
import subprocess
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from pyspark import RDD, StorageLevel
from pyspark.sql import SparkSession, functions

METADATA = (
    *("device", "hostname", "arch", "cpu", "kernel"),
    *("os_version", "os_build", "os_build_type", "sdk_version"),
    *("app", "app_version", "app_type"),
    *("recorder", "recorder_version", "command", "clock"),
)

SCHEMAS = {
    "inputs": "input STRING, status STRING, error STRING, recording STRING, report STRING",
    "recordings": "id STRING, schema_version INT, format STRING, status STRING, salvaged BOOLEAN, samples_read LONG, "
    "samples_lost LONG, start_ns LONG, duration_ns LONG, meta ARRAY<STRUCT<key STRING, value STRING>>, "
    + ", ".join(f"{column} STRING" for column in METADATA),
    "modules": "id STRING, build_id STRING, path STRING, plain_name STRING",
    "frames": "id STRING, module STRING, offset STRING, function STRING, file STRING, line LONG, "
    "plain_name STRING, inline_depth INT, category STRING",
    "stacks": "id STRING, frames ARRAY<STRING>",
    "samples": "recording STRING, stack STRING, event STRING, unit STRING, count LONG, period LONG, pid INT, "
    "tid INT, process STRING, thread STRING, time_ns LONG, cpu INT, fields STRING, "
    "labels ARRAY<STRUCT<key STRING, value STRING, number LONG, unit STRING>>",
}

FAN_IN = 16  # About how many profiles one merge takes.
ALL_SOUND, SOME_UNSOUND = 0, 3  # The exit statuses of a batch that has a row for each input.

# In the output folder: the list of the files that this job wrote, and where it prepares the next ones.
MANIFEST, STAGING = ".perfconv-fleet", ".perfconv-fleet-new"

Row = dict[str, Any]


def with_unused_string(profile: bytes, text: bytes) -> bytes:
    """A merge counts inputs of equal content once, but two recordings can sum to the same profile. One more entry
    in its string table (field 6 of the protobuf message) tells them apart, and means nothing."""
    return gzip.decompress(profile) + bytes([6 << 3 | 2, len(text)]) + text


@dataclass(frozen=True)
class Perfconv:
    program: str
    options: list[str]

    def run(self, *arguments: str | Path, stdin: bytes = b"") -> bytes:
        command = [self.program, *map(str, arguments), "--quiet", "--jobs=1"]
        result = subprocess.run(command, input=stdin, capture_output=True, check=False)
        if result.returncode not in (ALL_SOUND, SOME_UNSOUND):
            raise RuntimeError(f"{command} ended with {result.returncode}: {result.stderr.decode(errors='replace')}")
        return result.stdout

    def batch(self, paths: list[str], folder: str, *arguments: str) -> dict[str, Row]:
        listed = "\0".join(paths).encode()
        options = self.options
        if "--to=jsonl" not in arguments:
            options = [option for option in options if option.replace("_", "-") != "--each-sample"]
        lines = self.run("batch", "-", "--null", "-o", folder, "--unify-events", *options, *arguments, stdin=listed)
        return {row["input"]: row for row in map(json.loads, lines.splitlines())}

    def merge(self, profiles: Iterable[bytes]) -> bytes:
        ordered = sorted(profiles)  # So that the order in which Spark delivers them does not show.
        if len(ordered) == 1:
            return ordered[0]
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, str(index)) for index in range(len(ordered))]
            for path, profile in zip(paths, ordered, strict=True):
                path.write_bytes(with_unused_string(profile, path.name.encode()))
            # Frames were named and hidden already, as the user asked.
            return self.run(*paths, "--to=pprof", "--no-thread-labels", "--show-art-frames", "--symfs", folder)


class Converted(NamedTuple):
    """What became of one input. If it failed, there is only the report."""

    report: Row
    recording: Row
    tables: bytes  # The jsonl output, compressed.
    profile: bytes
    is_private: bool = False  # Not everyone may read the input.


def is_private(path: str) -> bool:
    try:
        return not Path(path).stat().st_mode & stat.S_IROTH
    except OSError:
        return False


def convert_partition(perfconv: Perfconv, listed: Iterable[str]) -> Iterator[Converted]:
    paths = []
    for path in listed:
        # batch follows a link that is named to it, but a list is made from what strangers uploaded.
        if os.path.islink(path):
            error = f"{path}: it is a symbolic link, and is not followed"
            yield Converted({"input": path, "status": "failed", "error": error}, recording={}, tables=b"", profile=b"")
        else:
            paths.append(path)
    with tempfile.TemporaryDirectory() as folder:
        os.umask(0o022)  # Then an output's mode shows what its input and side files allow.
        tables = perfconv.batch(paths, folder, "--to=jsonl")
        readable = [path for path, row in tables.items() if row["output"]]
        profiles = perfconv.batch(readable, folder, "--to=pprof", "--no-thread-labels")
        for path, row in tables.items():
            last = profiles.get(path, row)
            if last["output"]:
                lines = Path(row["output"]).read_bytes()
                recording = json.loads(lines[: lines.index(b"\n")])
                profile = Path(last["output"]).read_bytes()
                yield Converted(row, recording, zlib.compress(lines, 1), profile, is_private(row["output"]))
            else:
                yield Converted(last, recording={}, tables=b"", profile=b"", is_private=is_private(path))


def input_line(converted: Converted) -> str:
    report = {key: value for key, value in converted.report.items() if key not in ("output", "skipped")}
    row = {key: report.get(key) or None for key in ("input", "status", "error")}
    return json.dumps(row | {"recording": converted.recording.get("id"), "report": json.dumps(report)})


def table_lines(converted: Converted) -> list[str]:
    return zlib.decompress(converted.tables).decode().rstrip("\n").split("\n")


def distinct_recordings(converted: "RDD[Converted]") -> "RDD[Converted]":
    """A recording that was uploaded twice counts once."""
    by_id = converted.filter(lambda one: bool(one.recording)).keyBy(lambda one: one.recording["id"])
    return by_id.reduceByKey(lambda a, b: a if a.report["input"] < b.report["input"] else b).values()


def write_tables(spark: SparkSession, converted: "RDD[Converted]", distinct: "RDD[Converted]", output: Path) -> None:
    lines = spark.createDataFrame(distinct.flatMap(table_lines), "string").persist(StorageLevel.DISK_ONLY)
    for name, schema in SCHEMAS.items():
        if name == "inputs":
            source = spark.createDataFrame(converted.map(input_line), "string")
        else:
            source = lines.filter(lines.value.startswith(f'{{"table":"{name}"'))
        table = source.selectExpr(f"from_json(value, '{schema}', map('mode', 'FAILFAST')) AS row").select("row.*")
        if name == "modules":  # One build may be installed under many paths.
            table = table.groupBy("id", "build_id").agg(*(functions.min(c).alias(c) for c in ("path", "plain_name")))
        elif name in ("frames", "stacks"):
            table = table.dropDuplicates(["id"])
        table.write.mode("overwrite").parquet(str(output / name))


def group_name(columns: list[str], recording: Row) -> str:
    """Fit for a file's name, whatever the recording says."""
    name = ",".join(f"{column}={quote(recording[column] or '', safe='')}" for column in columns) or "all"
    return name if len(name) <= 200 else f"{name[:160]}~{hashlib.sha256(name.encode()).hexdigest()[:32]}"


def merge_groups(perfconv: Perfconv, distinct: "RDD[Converted]", columns: list[str]) -> "RDD[tuple[str, bytes]]":
    """A tree for each group: every round merges the profiles whose positions agree but for their last digit."""
    level = distinct.map(
        lambda one: ((group_name(columns, one.recording), zlib.crc32(one.recording["id"].encode())), one.profile)
    )
    width = 1
    largest_group = max(level.map(lambda item: item[0][0]).countByValue().values(), default=0)
    while width * FAN_IN < largest_group:
        width *= FAN_IN
    while width:
        level = level.map(partial(move_up, width)).groupByKey().mapValues(perfconv.merge)
        width //= FAN_IN
    return level.map(lambda item: (item[0][0], item[1]))


def move_up(width: int, item: tuple[tuple[str, int], bytes]) -> tuple[tuple[str, int], bytes]:
    (group, position), profile = item
    return (group, position % width), profile


def write_profiles(merged: "RDD[tuple[str, bytes]]", folder: Path) -> None:
    folder.mkdir()
    for group, profile in merged.toLocalIterator(prefetchPartitions=True):
        (folder / f"{group}.pb.gz").write_bytes(profile)


def files_in(root: Path) -> list[str]:
    """Those of the tables and the profiles, as paths from `root`."""
    found = (path for name in (*SCHEMAS, "profiles") for path in (root / name).rglob("*") if not path.is_dir())
    return sorted(str(path.relative_to(root)) for path in found)


def signature(path: Path) -> list[int]:
    status = path.lstat()
    return [status.st_size, status.st_mtime_ns]


def written_earlier(output: Path) -> set[str]:
    """The files that this job wrote, and that no one has changed since."""
    present = files_in(output)
    if (output / MANIFEST).exists():
        listed = json.loads((output / MANIFEST).read_text())
        return {name for name in present if signature(output / name) in listed.get(name, [])}
    if not (output / "recordings/_SUCCESS").exists():
        return set()
    # Release 1.0.0 kept no list. Its files are known by the names that Spark and group_name() give.
    table_file = rf"({'|'.join(SCHEMAS)})/\.?(_SUCCESS|part-\d+-[-0-9a-f]{{36}}.*\.parquet)(\.crc)?"
    profile = rf"profiles/(all|({'|'.join(METADATA)})=.*)\.pb\.gz"
    return {name for name in present if re.fullmatch(f"{table_file}|{profile}", name)}


def publish(staging: Path, output: Path, private: bool) -> None:
    """Replaces this job's earlier files by the staged ones, and leaves all others alone."""
    new, earlier = files_in(staging), written_earlier(output)
    for name in new:
        if name not in earlier and os.path.lexists(output / name):
            raise SystemExit(f"{output / name} is in the way, and this job did not write it; move it")
    # The list has both old and new, so that it stays true wherever this is cut short.
    listed = {name: [signature(output / name)] for name in earlier}
    for name in new:
        listed.setdefault(name, []).append(signature(staging / name))
    (staging / MANIFEST).write_text(json.dumps(listed))
    for name in (*new, MANIFEST):
        path = staging / name
        with path.open("rb") as file:
            os.fsync(file.fileno())
        if (output / name).exists():
            shutil.copymode(output / name, path)
            with contextlib.suppress(PermissionError):
                os.chown(path, -1, (output / name).stat().st_gid)
        elif private:
            path.chmod(0o600)
    (staging / MANIFEST).replace(output / MANIFEST)
    for name in earlier.difference(new):
        (output / name).unlink()
    for name in new:
        (output / name).parent.mkdir(0o700 if private else 0o777, exist_ok=True)
        (staging / name).replace(output / name)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--list", required=True, help="a text file of paths that every executor can read")
    parser.add_argument("--output", required=True, type=Path, help="a folder that driver and executors share")
    parser.add_argument(
        "--group-by",
        action="append",
        default=[],
        choices=METADATA,
        metavar="COLUMN",
        help="a column of recordings, such as app_version or device; repeatable (default: one group)",
    )
    parser.add_argument("--partitions", type=int, help="tasks to convert in (default: Spark's parallelism)")
    parser.add_argument("--perfconv", default="perfconv", help="the command, on the executors")
    parser.add_argument("options", nargs="*", help="after --: options for perfconv batch")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    output = arguments.output.resolve()
    output.mkdir(parents=True, exist_ok=True)
    try:
        fcntl.flock(os.open(output, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)  # Until the driver ends.
    except BlockingIOError:
        raise SystemExit(f"another job is writing to {output}; wait for it, or name another folder") from None
    perfconv = Perfconv(arguments.perfconv, arguments.options)
    spark = SparkSession.builder.appName("perfconv fleet").getOrCreate()
    context = spark.sparkContext

    paths = context.textFile(arguments.list).filter(bool).distinct(arguments.partitions or context.defaultParallelism)
    converted = paths.mapPartitions(partial(convert_partition, perfconv)).persist(StorageLevel.DISK_ONLY)
    distinct = distinct_recordings(converted)
    private = not converted.filter(lambda one: one.is_private).isEmpty()

    staging = output / STAGING
    shutil.rmtree(staging, ignore_errors=True)  # A killed run may have left it.
    staging.mkdir(0o700 if private else 0o777)
    try:
        write_tables(spark, converted, distinct, staging)
        write_profiles(merge_groups(perfconv, distinct, arguments.group_by), staging / "profiles")
        publish(staging, output, private)
    finally:
        shutil.rmtree(staging)
    spark.stop()


if __name__ == "__main__":
    main()
