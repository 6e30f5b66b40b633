"""libperfconv through ctypes: the declarations of perfconv.h that the binding uses.

ctypes releases the GIL during each call. Handles are plain addresses here, and the other modules own them.
"""

import ctypes
import enum
import os
import sys
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_ssize_t, c_uint, c_uint64, c_void_p
from typing import Any


class Status(enum.IntEnum):
    OK = 0
    USAGE = 1
    FORMAT = 2
    CORRUPT = 3
    UNSUPPORTED = 4
    LIMIT = 5
    NOMEM = 6
    IO = 7
    CANCELLED = 8
    STRICT = 9


class JobKind(enum.IntFlag):
    CONVERT = 1
    DIFF = 2
    INFO = 4


# The library fills these, and may have more fields at their ends.


class FormatInfo(ctypes.Structure):
    _fields_ = [("name", c_char_p)]


class OptionInfo(ctypes.Structure):
    _fields_ = [
        *((name, c_char_p) for name in ("names", "value", "help", "group", "formats")),
        ("jobs", c_uint),
        ("is_list", c_bool),
    ]


class NoteInfo(ctypes.Structure):
    _fields_ = [
        *((name, c_char_p) for name in ("kind", "code", "text", "advice", "input")),
        ("offset", c_uint64),
        ("count", c_uint64),
    ]


class RequestInfo(ctypes.Structure):
    _fields_ = [("kind", c_int), *((name, c_char_p) for name in ("build_id", "path", "app", "version"))]


class ProgressInfo(ctypes.Structure):
    _fields_ = [("bytes_read", c_uint64), ("bytes_total", c_uint64)]


class ColumnInfo(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("type", c_int), *((name, c_void_p) for name in ("values", "offsets", "validity"))]


Read = ctypes.CFUNCTYPE(c_ssize_t, c_void_p, c_void_p, c_size_t, use_errno=True)
ReadAt = ctypes.CFUNCTYPE(c_bool, c_void_p, c_uint64, c_void_p, c_size_t, use_errno=True)
Write = ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t, use_errno=True)
AddSideFile = ctypes.CFUNCTYPE(c_bool, c_void_p, c_char_p, c_void_p, c_size_t, use_errno=True)
OnProgress = ctypes.CFUNCTYPE(c_bool, c_void_p, POINTER(ProgressInfo))
Provide = ctypes.CFUNCTYPE(None, c_void_p, POINTER(RequestInfo))

_handle = c_void_p
_handles = POINTER(c_void_p)  # An array of them, or the place for a result.

# The result, and then the parameters.
_SIGNATURES: dict[str, list[Any]] = {
    "pc_version": [c_char_p],
    "pc_format_to_write": [POINTER(FormatInfo), c_char_p, c_char_p],
    "pc_option_at": [POINTER(OptionInfo), c_size_t],
    "pc_option_find": [POINTER(OptionInfo), c_char_p],
    "pc_input_from_path": [_handle, c_char_p],
    "pc_input_from_memory": [_handle, c_char_p, c_size_t, c_char_p],
    "pc_input_from_callback": [_handle, Read, c_void_p, c_char_p],
    "pc_input_from_fd": [_handle, c_int, c_char_p],
    "pc_input_from_seekable": [_handle, ReadAt, c_uint64, c_void_p, c_char_p],
    "pc_input_destroy": [None, _handle],
    "pc_output_to_path": [_handle, c_char_p],
    "pc_output_to_memory": [_handle],
    "pc_output_to_callback": [_handle, Write, c_void_p, c_char_p],
    "pc_output_set_side_files": [None, _handle, AddSideFile, c_void_p],
    "pc_output_data": [c_void_p, _handle, POINTER(c_size_t)],
    "pc_output_destroy": [None, _handle],
    "pc_report_json": [c_char_p, _handle],
    "pc_report_summary": [c_char_p, _handle],
    "pc_report_error": [c_char_p, _handle],
    "pc_report_note_at": [POINTER(NoteInfo), _handle, c_size_t],
    "pc_report_destroy": [None, _handle],
    "pc_request_answer": [None, POINTER(RequestInfo), _handle],
    "pc_request_fail": [None, POINTER(RequestInfo), c_int, c_char_p],
    "pc_converter_create": [_handle, c_void_p],
    "pc_converter_destroy": [None, _handle],
    "pc_converter_set": [c_int, _handle, c_char_p, c_char_p],
    "pc_converter_set_progress": [None, _handle, OnProgress, c_void_p],
    "pc_converter_set_provider": [None, _handle, Provide, c_void_p],
    "pc_converter_cancel": [None, _handle],
    "pc_converter_convert": [c_int, _handle, _handles, c_size_t, _handle, _handles],
    "pc_converter_diff_runs": [c_int, _handle, _handles, c_size_t, _handles, c_size_t, _handle, _handles],
    "pc_converter_info": [c_int, _handle, _handle, _handle, _handles],
    "pc_converter_read": [c_int, _handle, _handles, c_size_t, _handles, _handles],
    "pc_converter_write": [c_int, _handle, _handle, _handle, _handles],
    "pc_converter_compare": [c_int, _handle, _handle, _handle, _handle, _handles],
    "pc_converter_table": [c_int, _handle, _handle, c_char_p, _handles, _handles],
    "pc_loaded_profile_destroy": [None, _handle],
    "pc_data_table_rows": [c_size_t, _handle],
    "pc_data_table_column": [POINTER(ColumnInfo), _handle, c_size_t],
    "pc_data_table_to_arrow": [c_int, _handle, c_void_p],
    "pc_data_table_destroy": [None, _handle],
}


def _load() -> ctypes.CDLL:
    name = {"win32": "perfconv.dll", "darwin": "libperfconv.dylib"}.get(sys.platform, "libperfconv.so")
    library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "native", name))
    for function, (result, *parameters) in _SIGNATURES.items():
        getattr(library, function).restype = result
        getattr(library, function).argtypes = parameters
    return library


lib = _load()


def decode(text: bytes) -> str:
    """For text from a recording, which need not be UTF-8."""
    return text.decode(errors="replace")


def encode(text: "str | bytes | os.PathLike[str]") -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:  # C would take the first part for the whole.
        raise ValueError(f"{text!r} holds a NUL")
    return encoded


def copy_of(address: int | None, size: int) -> bytes:
    """As ctypes.string_at(), which stops at 2 GiB."""
    return bytes(view_of(address, size))


def view_of(address: int | None, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address) if address and size else b"").cast("B")
