"""A profile that is read once and used many times."""

from __future__ import annotations

import contextlib
import ctypes
import dataclasses
import html
import threading
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, NoReturn, overload

from ._job import Job, with_format
from ._library import JobKind, encode, lib
from ._provider import ProviderBridge
from ._report import Report, UsageError
from ._settings import check_options, merge_options
from ._streams import Output
from ._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import ProfileOptions


@dataclasses.dataclass(frozen=True, slots=True)
class Frame:
    """A row of the table "frames". An `inlined` call lies in the next frame of its stack."""

    id: int
    function: str | None
    file: str | None
    line: int | None
    module: str | None
    build_id: str | None
    address: int
    file_offset: int
    inlined: bool
    kernel: bool


@dataclasses.dataclass(frozen=True, slots=True)
class Thread:
    """A row of the table "threads". A thread that was renamed has several."""

    id: int
    pid: int | None
    tid: int | None
    name: str | None
    process: str | None
    recording: str | None


@dataclasses.dataclass(slots=True)
class Sample:
    """`count` is 1 unless the input holds sums. `frames` run from the leaf to the root."""

    time_ns: int | None
    event: str
    count: int
    period: int
    cpu: int | None
    thread: Thread
    stack_id: int
    frames: tuple[Frame, ...]


class Profile:
    """What perfconv.read() gives.

    An option that is given to a method replaces that of read() for the call. Threads take turns with a profile.
    """

    report: Report
    """Of reading it."""

    def __init__(self, sources: list[Any], options: Mapping[str, Any]) -> None:
        self._lock = threading.RLock()
        self._is_in_call = False
        self._copies = contextlib.ExitStack()
        self._handle = ctypes.c_void_p()
        # An option is used again in each call, and an iterator would be empty by then.
        self._options = options = {key: list(it) if isinstance(it, Iterator) else it for key, it in options.items()}
        self._provider = ProviderBridge(options["provider"]) if options.get("provider") else None
        check_options(options, JobKind.CONVERT, None)
        with Job(options, self._provider) as job:
            self._borrowed = job.streams.borrowed
            inputs = job.streams.held_inputs(sources, None if options.get("no_files") else self._copies)
            self.report = job.run(lib.pc_converter_read, inputs, len(inputs), ctypes.byref(self._handle))

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        """Other threads wait. A callback runs on the thread whose turn it is, while the library uses the profile."""
        with self._lock:
            if self._is_in_call:
                raise UsageError("a profile cannot be used or closed from within one of its own calls")
            try:
                self._is_in_call = True
                yield
            finally:
                self._is_in_call = False

    @contextlib.contextmanager
    def _in_use(self) -> Iterator[ctypes.c_void_p]:
        with self._turn():
            if not self._handle:
                raise UsageError("the profile is closed")
            yield self._handle

    def _job(self, options: Mapping[str, Any]) -> Job:
        return Job(options, self._provider if options.get("provider") is self._options.get("provider") else None)

    @overload
    def write(self, output: None = None, **options: Unpack[ProfileOptions]) -> bytes: ...
    @overload
    def write(self, output: Output, **options: Unpack[ProfileOptions]) -> Report: ...
    def write(self, output: Output | None = None, **options: Unpack[ProfileOptions]) -> Any:
        """Gives what perfconv.convert() would."""
        merged = with_format(merge_options(self._options, options), options, output, JobKind.CONVERT)
        with self._in_use() as handle, self._job(merged) as job:
            return job.write(lib.pc_converter_write, output, handle, warns=self.report.status == "ok")

    def _table(self, name: str, options: Mapping[str, Any]) -> Table:
        table = ctypes.c_void_p()
        with self._in_use() as handle, self._job(merge_options(self._options, options)) as job:
            try:
                job.run(lib.pc_converter_table, handle, encode(name), ctypes.byref(table), warns=False)
            except BaseException:
                lib.pc_data_table_destroy(table)
                raise
        return Table(table.value or 0)

    def top(self, **options: Unpack[ProfileOptions]) -> Table:
        """The table of `perfconv top --csv`, under options such as `by`, `sort`, `rows`, `callers` and `tree`."""
        check_options(options, JobKind.CONVERT, "top")
        return self._table("top", options)

    def table(self, name: Literal["samples", "stacks", "frames", "threads", "events", "top"]) -> Table:
        """The tables refer to each other by `id`, which is the number of the row."""
        return self._table(name, {})

    def samples(self) -> Iterator[Sample]:
        """The samples one by one. For millions of them, table("samples") is far quicker."""
        frames = [Frame(**row) for row in self.table("frames")]
        threads = [Thread(**row) for row in self.table("threads")]
        stacks = [tuple(frames[i] for i in row["frames"]) for row in self.table("stacks")]
        return (
            Sample(
                time_ns=row["time_ns"],
                event=row["event"],
                count=row["count"],
                period=row["period"],
                cpu=row["cpu"],
                thread=threads[row["thread"]],
                stack_id=row["stack"],
                frames=stacks[row["stack"]],
            )
            for row in self.table("samples")
        )

    def close(self) -> None:
        """Frees it now, and not when it is collected. Its tables stay usable."""
        with self._turn():
            lib.pc_loaded_profile_destroy(self._handle)
            self._handle = ctypes.c_void_p()
            self._borrowed = []
            self._copies.close()

    def __del__(self) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Profile cannot be copied or pickled; the bytes of write() can")

    def __enter__(self) -> Profile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<perfconv.Profile of {self.report.samples.written} samples from {self.report.format}>"

    def _repr_html_(self) -> str:
        """The flame graph, for a notebook. The frame keeps its scripts and styles away from the notebook's."""
        page = html.escape(self.write(to="flamegraph").decode(errors="replace"))
        style = "width: 100%; height: 600px; border: none"
        return f'<iframe sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{page}"></iframe>'


def compare(base: Profile, new: Profile, output: object, options: Mapping[str, Any]) -> Any:
    """As Job.write(). One set of options reads both sides, so theirs have to agree unless `options` settles it."""
    merged = merge_options(base._options, options)
    if merged != merge_options(new._options, options):
        raise UsageError("the two profiles were read with different options; give diff() those to compare them with")
    with contextlib.ExitStack() as held:
        for profile in sorted({base, new}, key=id):  # Threads that lock in one order cannot block each other for good.
            held.enter_context(profile._in_use())
        job = held.enter_context(base._job(merged))
        return job.write(lib.pc_converter_compare, output, base._handle, new._handle)
