"""Turns paths, bytes and file objects into the library's inputs and outputs."""

import contextlib
import ctypes
import errno
import io
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeVar

from . import _library
from ._library import copy_of, decode, encode, lib
from ._worker import Worker

T = TypeVar("T")


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


Source = str | os.PathLike[str] | bytes | bytearray | memoryview | Readable
Output = str | os.PathLike[str] | Writable

# Their files say that they can seek, and do it by unpacking everything again.
_UNPACKING_MODULES = {"gzip", "bz2", "lzma", "zipfile", "tarfile", "compression"}


def as_list(sources: Source | Iterable[Source]) -> list[Any]:
    is_one = isinstance(sources, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(sources, "read")
    return [sources] if is_one or not isinstance(sources, Iterable) else list(sources)


def name_of(file: object) -> bytes | None:
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    return encode(name) if isinstance(name, str | os.PathLike) else None


def _check_binary(file: object, method: str, what: str) -> None:
    if isinstance(file, io.TextIOBase):
        raise TypeError(f"{what} has to be open in binary mode")
    if not hasattr(file, method):
        raise TypeError(f"{what} cannot be of the type {type(file).__name__}")


def _can_seek(file: Any) -> bool:
    return (
        type(file).__module__.split(".")[0] not in _UNPACKING_MODULES and hasattr(file, "seekable") and file.seekable()
    )


def _is_plain_file(file: Any) -> bool:
    """Whether it is what open() gives for a file on disk."""
    raw = file.raw if type(file) in (io.BufferedReader, io.BufferedRandom) else file
    return type(raw) is io.FileIO and raw.readable() and stat.S_ISREG(os.fstat(raw.fileno()).st_mode)


def _leave_at_end(file: Any) -> None:
    """The library reads in any order. From where it stopped, a second call would take a part for the whole."""
    with contextlib.suppress(OSError, ValueError):  # It has failed or been closed, and the job tells of that.
        file.seek(0, os.SEEK_END)


class Streams:
    """The inputs and outputs of one job. `cleanup` destroys them."""

    def __init__(self, worker: Worker, cleanup: contextlib.ExitStack) -> None:
        self._worker = worker
        self._cleanup = cleanup
        self.borrowed: list[bytes] = []  # The library reads these where they are.
        self._callbacks: list[object] = []

    def _keep(self, callback: T) -> T:
        self._callbacks.append(callback)
        return callback

    def _ask(self, function: Callable[[], T], failure: T) -> T:
        result = self._worker.ask(function, failure)
        if result is failure:
            ctypes.set_errno(getattr(self._worker.callback_error, "errno", None) or errno.EIO)
        return result

    def input(self, source: Any, *, may_seek: bool = True) -> int:
        """Without `may_seek`, a file object is read from front to back, and no longer needed afterwards."""
        if isinstance(source, str | os.PathLike):
            handle = lib.pc_input_from_path(encode(source))
        elif isinstance(source, bytes | bytearray | memoryview | io.BytesIO):
            self.borrowed.append(source.read() if isinstance(source, io.BytesIO) else bytes(source))
            handle = lib.pc_input_from_memory(self.borrowed[-1], len(self.borrowed[-1]), name_of(source))
        elif may_seek and _is_plain_file(source):  # By its descriptor, the library sees who may read it.
            position = source.tell()
            source.seek(0, os.SEEK_END)  # This empties its buffer, so that the descriptor can be moved.
            os.lseek(source.fileno(), position, os.SEEK_SET)
            self._cleanup.callback(_leave_at_end, source)
            handle = lib.pc_input_from_fd(source.fileno(), name_of(source))
        else:
            _check_binary(source, "read", "a source")
            handle = self._seekable_input(source) if may_seek and _can_seek(source) else self._stream_input(source)
        self._cleanup.callback(lib.pc_input_destroy, handle)
        return int(handle or 0)

    def held_inputs(self, sources: list[Any], keeper: contextlib.ExitStack | None) -> "ctypes.Array[ctypes.c_void_p]":
        """For a profile, which outlives its file objects. The library copies those, and would not know that one was
        private. So such a file is copied here, into a private file that `keeper` closes; None forbids that."""
        handles = []
        for source in sources:
            if keeper and _is_plain_file(source) and not os.fstat(source.fileno()).st_mode & stat.S_IROTH:
                copy = keeper.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                shutil.copyfileobj(source, copy)
                copy.flush()
                os.lseek(copy.fileno(), 0, os.SEEK_SET)
                handles.append(lib.pc_input_from_fd(copy.fileno(), name_of(source)))
                self._cleanup.callback(lib.pc_input_destroy, handles[-1])
            else:
                handles.append(self.input(source, may_seek=False))
        return (ctypes.c_void_p * len(handles))(*handles)

    def inputs(self, sources: list[Any]) -> "ctypes.Array[ctypes.c_void_p]":
        return (ctypes.c_void_p * len(sources))(*(self.input(source) for source in sources))

    @staticmethod
    def _read_into(file: Readable, address: int, size: int) -> int:
        data = file.read(size)
        if not isinstance(data, bytes | bytearray) or len(data) > size:
            raise TypeError(f"read({size}) has to return at most that many bytes")
        ctypes.memmove(address, bytes(data), len(data))
        return len(data)

    def _stream_input(self, file: Readable) -> Any:
        def read(_: int, address: int, size: int) -> int:
            return self._ask(lambda: self._read_into(file, address, size), -1)

        return lib.pc_input_from_callback(self._keep(_library.Read(read)), None, name_of(file))

    def _seekable_input(self, file: Any) -> Any:
        start = file.tell()
        file.seek(0, os.SEEK_END)
        total = max(file.tell() - start, 0)
        self._cleanup.callback(_leave_at_end, file)

        def read_all(offset: int, address: int, size: int) -> bool:
            file.seek(start + offset)
            end = address + size
            while address < end:
                count = self._read_into(file, address, end - address)
                if not count:
                    raise EOFError("the file has shrunk")
                address += count
            return True

        def read_at(_: int, offset: int, address: int, size: int) -> bool:
            return self._ask(lambda: read_all(offset, address, size), False)

        return lib.pc_input_from_seekable(self._keep(_library.ReadAt(read_at)), total, None, name_of(file))

    def output(self, output: Any, side_files: Callable[[str, bytes], object] | None) -> int:
        """None stands for memory."""
        if output is None:
            handle = lib.pc_output_to_memory()
        elif isinstance(output, str | os.PathLike):
            handle = lib.pc_output_to_path(encode(output))
        else:
            _check_binary(output, "write", "an output")
            handle = self._stream_output(output)
        self._cleanup.callback(lib.pc_output_destroy, handle)
        if side_files:
            self._take_side_files(handle, side_files)
        return int(handle or 0)

    def _stream_output(self, file: Writable) -> Any:
        def write_all(data: bytes) -> bool:
            while data:
                count = file.write(data)
                if not isinstance(file, io.RawIOBase):  # Only a raw file takes a part.
                    break
                if not isinstance(count, int):
                    raise BlockingIOError(errno.EAGAIN, "the output does not block")
                data = data[count:]
            return True

        def write(_: int, address: int, size: int) -> bool:
            return self._ask(lambda: write_all(copy_of(address, size)), False)

        return lib.pc_output_to_callback(self._keep(_library.Write(write)), None, name_of(file))

    def _take_side_files(self, output: int, side_files: Callable[[str, bytes], object]) -> None:
        def store(name: bytes, data: bytes) -> bool:
            side_files(decode(name), data)
            return True

        def add(_: int, name: bytes, address: int, size: int) -> bool:
            return self._ask(lambda: store(name, copy_of(address, size)), False)

        lib.pc_output_set_side_files(output, self._keep(_library.AddSideFile(add)), None)


def data_of(output: int) -> bytes:
    size = ctypes.c_size_t()
    address = lib.pc_output_data(output, ctypes.byref(size))
    return copy_of(address, size.value)
