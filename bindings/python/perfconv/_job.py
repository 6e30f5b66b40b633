"""One call of the library, with a converter of its own: its options, its callbacks, and its report or exception."""

import contextlib
import ctypes
import os
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from . import _library
from ._library import JobKind, Status, decode, encode, lib
from ._provider import ProviderBridge
from ._report import ERRORS, DamageWarning, Report, report_from
from ._settings import check_options, set_options
from ._streams import Streams, data_of, name_of
from ._worker import Worker

_PROGRESS_SECONDS = 0.1


class Job(contextlib.ExitStack):
    def __init__(self, options: Mapping[str, Any], provider: ProviderBridge | None = None) -> None:
        super().__init__()
        self._options = options
        self._provider = provider or (ProviderBridge(options["provider"]) if options.get("provider") else None)
        self._converter = converter = lib.pc_converter_create(None)
        self.callback(lib.pc_converter_destroy, converter)
        self._worker = Worker(lambda: lib.pc_converter_cancel(converter), options.get("timeout"))
        self.streams = Streams(self._worker, self)

    def run(self, function: Callable[..., int], *arguments: object, warns: bool = True) -> Report:
        """Calls `function` with the converter, the arguments and a place for the report."""
        set_options(self._converter, self._options)
        if self._provider:
            self._provider.attach(self._converter, self._worker)
        if self._options.get("progress"):
            self._on_progress = _library.OnProgress(_throttled(self._worker, self._options["progress"]))
            lib.pc_converter_set_progress(self._converter, self._on_progress, None)
        handle = ctypes.c_void_p()
        statuses: list[int] = []
        self.callback(lib.pc_report_destroy, handle)
        self._worker.run(lambda: statuses.append(function(self._converter, *arguments, ctypes.byref(handle))))
        if not handle.value:
            raise ERRORS[Status.NOMEM]("out of memory")
        report = report_from(handle.value)
        if statuses[0] != Status.OK:
            timed_out = statuses[0] == Status.CANCELLED and self._worker.has_timed_out
            message = f"the timeout of {self._options['timeout']} s has passed" if timed_out else report.error
            raise ERRORS[statuses[0]](message or "out of memory", report) from self._worker.callback_error
        if warns and report.status == "damaged":
            warnings.warn(report.summary.strip(), DamageWarning, stacklevel=_callers_level())
        return report

    def write(self, function: Callable[..., int], output: object, *arguments: object, warns: bool = True) -> Any:
        """As run(), with an output after the arguments. Returns its bytes if `output` is None, else the report."""
        handle = self.streams.output(output, self._options.get("side_files"))
        report = self.run(function, *arguments, handle, warns=warns)
        return data_of(handle) if output is None else report


def _throttled(worker: Worker, progress: Callable[[int, int], bool | None]) -> Callable[[int, Any], bool]:
    next_time = 0.0

    def on_progress(_: int, pointer: Any) -> bool:
        nonlocal next_time
        done, total = pointer.contents.bytes_read, pointer.contents.bytes_total
        if not done or time.monotonic() < next_time:
            return True
        next_time = time.monotonic() + _PROGRESS_SECONDS
        return worker.ask(lambda: progress(done, total) is not False, False)

    return on_progress


def _callers_level() -> int:
    """The `stacklevel` of the first frame outside this package."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    return level


def with_format(options: Mapping[str, Any], given: Mapping[str, Any], output: object, kind: JobKind) -> dict[str, Any]:
    """Checks the `given` options, which are among `options`, against the format that will be written.

    The library goes by the extension of a path only, so that of a file object's name is added as `to`.
    """
    to = options.get("to")
    info = lib.pc_format_to_write(encode(to) if isinstance(to, str) else None, name_of(output))
    target = decode(info.contents.name) if info else None
    if kind == JobKind.DIFF:  # What is no picture or pprof is the table, which the library knows by more names.
        check_options(given, kind, target if to else None)
    else:
        check_options(given, kind, target or (None if to or name_of(output) else "pprof"))
    is_file_object = output is not None and not isinstance(output, str | os.PathLike)
    return {**options, "to": target} if is_file_object and target and not to else dict(options)
