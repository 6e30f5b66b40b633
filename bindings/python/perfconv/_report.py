"""What a job reports, and the exceptions that carry a report."""

import dataclasses
import itertools
import json
from typing import Any, Literal

from ._library import Status, decode, lib

_NO_OFFSET = 2**64 - 1


@dataclasses.dataclass(frozen=True)
class Note:
    """Something that was damaged, lost or left out, or is worth knowing.

    No release changes a `kind` or a `code`. The texts may change, and may quote the input.
    """

    kind: str
    code: str
    text: str
    advice: str | None
    input: str | None
    offset: int | None
    count: int


@dataclasses.dataclass(frozen=True)
class SampleCounts:
    """Unless the job failed, read = written + dropped. The recorder lost the `lost` ones."""

    read: int = 0
    written: int = 0
    dropped: int = 0
    lost: int = 0


@dataclasses.dataclass(frozen=True)
class Report:
    """What happened in a job. `json` has all that the command's --report writes."""

    status: Literal["ok", "damaged", "failed"]
    format: str | None = None
    samples: SampleCounts = SampleCounts()
    error: str | None = None
    notes: tuple[Note, ...] = dataclasses.field(default=(), repr=False)
    summary: str = dataclasses.field(default="", repr=False)
    json: dict[str, Any] = dataclasses.field(default_factory=dict, repr=False)


def report_from(handle: int) -> Report:
    data = json.loads(lib.pc_report_json(handle))
    infos = itertools.takewhile(bool, (lib.pc_report_note_at(handle, i) for i in itertools.count()))
    notes = tuple(
        Note(
            kind=decode(info.kind),
            code=decode(info.code),
            text=decode(info.text),
            advice=decode(info.advice) or None,
            input=decode(info.input) or None,
            offset=None if info.offset == _NO_OFFSET else info.offset,
            count=info.count,
        )
        for info in (pointer.contents for pointer in infos)
    )
    counts = data.get("samples", {})
    return Report(
        status=data["status"],
        format=data.get("format"),
        samples=SampleCounts(*(counts.get(field.name, 0) for field in dataclasses.fields(SampleCounts))),
        error=decode(lib.pc_report_error(handle)) or None,
        notes=notes,
        summary=decode(lib.pc_report_summary(handle)),
        json=data,
    )


class Error(Exception):
    """A job has failed. `report` tells what it had found by then."""

    def __init__(self, message: str, report: Report | None = None) -> None:
        super().__init__(message)
        self.report = report or Report("failed", error=message, json={"status": "failed", "error": message})


class UsageError(Error, ValueError):
    """The options or arguments make no sense."""


class FormatError(Error):
    """The input is not of a known format, or not of the one named."""


class CorruptError(Error):
    """The input is damaged, and nothing could be saved."""


class UnsupportedError(Error):
    """The input is sound, but cannot be converted this way."""


class LimitError(Error):
    """A limit was passed, or memory ran out."""


class FileError(Error, OSError):
    """A source, an output or a provider has failed. Any exception that it raised is the `__cause__`."""


class CancelledError(Error):
    """The `timeout` has passed, or `progress` has returned False."""


class StrictError(Error):
    """`strict` is set, and something would have been lost."""


class DamageWarning(UserWarning):
    """An input is damaged, and the result has only what could be saved."""


ERRORS: dict[int, type[Error]] = {
    Status.USAGE: UsageError,
    Status.FORMAT: FormatError,
    Status.CORRUPT: CorruptError,
    Status.UNSUPPORTED: UnsupportedError,
    Status.LIMIT: LimitError,
    Status.NOMEM: LimitError,
    Status.IO: FileError,
    Status.CANCELLED: CancelledError,
    Status.STRICT: StrictError,
}
