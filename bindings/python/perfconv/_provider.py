"""Lets a Python function give the library binaries and ProGuard mappings."""

import contextlib
import dataclasses
from collections.abc import Callable
from typing import Any, Literal

from . import _library
from ._library import Status, decode, lib
from ._streams import Source, Streams
from ._worker import Worker

RequestKind = Literal["binary", "debug_file", "kallsyms", "proguard"]
_KINDS: tuple[RequestKind, ...] = ("binary", "debug_file", "kallsyms", "proguard")


@dataclasses.dataclass(frozen=True)
class Request:
    """A file that a job could use. What is unknown is "".

    The texts come from the input, so only `build_id`, which is lower-case hex, is safe to put into a path or a URL.
    """

    kind: RequestKind
    build_id: str
    path: str
    app: str
    version: str


Provider = Callable[[Request], Source | None]


class ProviderBridge:
    """A provider as a C function. A profile keeps its own, since the library knows a provider by its address."""

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._worker: Worker
        self._function = _library.Provide(self._provide)

    def attach(self, converter: int, worker: Worker) -> None:
        self._worker = worker
        lib.pc_converter_set_provider(converter, self._function, None)

    def _provide(self, _: int, pointer: Any) -> None:
        info, worker = pointer.contents, self._worker
        request = Request(_KINDS[info.kind], *map(decode, (info.build_id, info.path, info.app, info.version)))
        cleanup = contextlib.ExitStack()
        streams = Streams(worker, cleanup)

        def open_answer() -> list[int]:
            source = self._provider(request)
            if source is not None and hasattr(source, "close"):
                cleanup.callback(source.close)
            return [] if source is None else [streams.input(source)]

        inputs: list[int] | None = worker.ask(open_answer, None)
        if inputs is None:
            lib.pc_request_fail(pointer, Status.IO, repr(worker.callback_error).encode(errors="replace"))
        elif inputs:
            lib.pc_request_answer(pointer, inputs[0])
        if inputs != []:
            worker.ask(cleanup.close, None)
