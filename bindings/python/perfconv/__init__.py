"""Reads CPU recordings of Linux perf, Android simpleperf and OpenHarmony hiperf, and converts them.

    perfconv.convert("perf.data", "profile.pb.gz")

    profile = perfconv.read("perf.data", symdir="out/symbols")
    profile.write("flame.html")
    print(profile.top(rows=10))

A source is a path, bytes, or a file object that is open in binary mode. An option is the command's, with `_` for `-`.
"""

from __future__ import annotations

import io
import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

from ._job import Job, with_format
from ._library import JobKind, decode, lib
from ._profile import Frame, Profile, Sample, Thread, compare
from ._provider import Provider, Request
from ._report import (
    CancelledError,
    CorruptError,
    DamageWarning,
    Error,
    FileError,
    FormatError,
    LimitError,
    Note,
    Report,
    SampleCounts,
    StrictError,
    UnsupportedError,
    UsageError,
)
from ._settings import check_options
from ._streams import Output, Source, as_list
from ._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import Options

    Side = Profile | Source | Iterable[Source]

__all__ = [
    "CancelledError",
    "CorruptError",
    "DamageWarning",
    "Error",
    "FileError",
    "FormatError",
    "Frame",
    "LimitError",
    "Note",
    "Output",
    "Profile",
    "Provider",
    "Report",
    "Request",
    "Sample",
    "SampleCounts",
    "Source",
    "StrictError",
    "Table",
    "Thread",
    "UnsupportedError",
    "UsageError",
    "convert",
    "diff",
    "info",
    "info_all",
    "read",
]

__version__ = decode(lib.pc_version())


@overload
def convert(source: Source | Iterable[Source], output: None = None, **options: Unpack[Options]) -> bytes: ...
@overload
def convert(source: Source | Iterable[Source], output: Output, **options: Unpack[Options]) -> Report: ...
def convert(source: Source | Iterable[Source], output: Output | None = None, **options: Unpack[Options]) -> Any:
    """Converts a source, or merges several, and returns the report. Without an output it returns the bytes.

    The format is what `to` names, else what the output's extension means, else pprof.
    """
    with Job(with_format(options, options, output, JobKind.CONVERT)) as job:
        inputs = job.streams.inputs(as_list(source))
        return job.write(lib.pc_converter_convert, output, inputs, len(inputs))


def read(*sources: Source | Iterable[Source], **options: Unpack[Options]) -> Profile:
    """Reads a source, or merges several. File objects may be closed afterwards."""
    return Profile([source for given in sources for source in as_list(given)], options)


def info_all(source: Source, **options: Unpack[Options]) -> list[dict[str, Any]]:
    """As info(), for each profile in a folder or an archive."""
    check_options(options, JobKind.INFO, None)
    with Job({**options, "json": True}) as job:
        lines = job.write(lib.pc_converter_info, None, job.streams.input(source), warns=False)
    return [json.loads(line) for line in lines.splitlines()]


def info(source: Source, **options: Unpack[Options]) -> dict[str, Any]:
    """What is in a recording, and how healthy it is: the object that `perfconv info --json` prints."""
    descriptions = info_all(source, **options)
    if len(descriptions) != 1:
        raise UsageError(f"the source holds {len(descriptions)} profiles; info_all() describes each")
    return descriptions[0]


def _write_difference(base: Side, new: Side, output: Output | None, options: dict[str, Any]) -> Any:
    if isinstance(base, Profile) and isinstance(new, Profile):
        return compare(base, new, output, options)
    if isinstance(base, Profile) or isinstance(new, Profile):
        raise UsageError("diff() takes two profiles, or sources on both sides")
    with Job(options) as job:
        before, after = (job.streams.inputs(as_list(side)) for side in (base, new))
        return job.write(lib.pc_converter_diff_runs, output, before, len(before), after, len(after))


@overload
def diff(base: Side, new: Side, output: None = None, **options: Unpack[Options]) -> dict[str, Any]: ...
@overload
def diff(base: Side, new: Side, output: Output, **options: Unpack[Options]) -> Report: ...
def diff(base: Side, new: Side, output: Output | None = None, **options: Unpack[Options]) -> Any:
    """What changed: the object that `perfconv diff --json` prints. Several sources on a side are runs.

    With `fail_above`, its "gate" has "passed" and "message". With an output, it writes a table, pprof, flamegraph or
    svg there, and returns the report.
    """
    if output is not None:
        return _write_difference(base, new, output, with_format(options, options, output, JobKind.DIFF))
    check_options(options, JobKind.DIFF, "top")
    if options.get("to") not in (None, "top"):
        raise UsageError("to needs an output")
    text = io.BytesIO()
    report = _write_difference(base, new, text, {**options, "to": "top", "json": True})
    return json.loads(text.getvalue()) | ({"gate": report.json["gate"]} if "gate" in report.json else {})
