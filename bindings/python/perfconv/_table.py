"""Tables whose columns stay in the library's memory."""

import ctypes
import html
import itertools
import sys
import threading
from collections.abc import Iterator
from typing import Any, NoReturn, overload

from ._library import ColumnInfo, Status, copy_of, decode, lib, view_of

# By enum pc_value_type: the `struct` codes of the numbers, and then the other types.
_NUMBER_CODES = "iIqQd"
_BOOL, _TEXT, _IDS = 5, 6, 7
_CHUNK_ROWS = 1 << 14
_SHOWN_ROWS, _SHOWN_CHARACTERS = 20, 60


def _numbers(address: int, code: Any, start: int, stop: int) -> list[Any]:
    size = 4 if code in "iI" else 8
    return list(view_of(address + start * size, (stop - start) * size).cast(code).tolist())


def _bits(address: int, start: int, stop: int) -> list[bool]:
    bits = view_of(address, (stop + 7) // 8)
    return [bool(bits[row >> 3] >> (row & 7) & 1) for row in range(start, stop)]


def _values(column: ColumnInfo, start: int, stop: int) -> list[Any]:
    values: list[Any]
    if column.type == _BOOL:
        values = _bits(column.values, start, stop)
    elif column.type in (_TEXT, _IDS):
        offsets = _numbers(column.offsets, "i", start, stop + 1)
        first, last = offsets[0], offsets[-1]
        spans = [slice(begin - first, end - first) for begin, end in itertools.pairwise(offsets)]
        if column.type == _TEXT:
            text = copy_of(column.values + first, last - first)
            values = [text[span].decode() for span in spans]
        else:
            ids = _numbers(column.values, "I", first, last)
            values = [ids[span] for span in spans]
    else:
        values = _numbers(column.values, _NUMBER_CODES[column.type], start, stop)
    if column.validity:
        return [
            value if valid else None for value, valid in zip(values, _bits(column.validity, start, stop), strict=True)
        ]
    return values


class _Stream(ctypes.Structure):
    """struct ArrowArrayStream."""

    _fields_ = [(name, ctypes.c_void_p) for name in ("schema", "next", "error", "release", "private")]


class _Capsules:
    """Hands out Arrow streams in capsules, and frees each once nobody else has its capsule.

    A capsule's own destructor cannot be written in Python: it may be called while an exception is on its way.
    """

    _NAME = b"arrow_array_stream"
    _create = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
        ("PyCapsule_New", ctypes.pythonapi)
    )

    def __init__(self) -> None:
        self._lent: list[tuple[object, _Stream]] = []
        self._lock = threading.Lock()

    def lend(self, table: int) -> object:
        self.sweep()
        stream = _Stream()
        if lib.pc_data_table_to_arrow(table, ctypes.byref(stream)) != Status.OK:
            raise MemoryError
        capsule: object = self._create(ctypes.addressof(stream), self._NAME, None)
        with self._lock:
            self._lent.append((capsule, stream))
        return capsule

    def sweep(self) -> None:
        if not self._lock.acquire(blocking=False):  # The garbage collector may call this at any point.
            return
        try:
            unshared = (object(), None)
            for entry in list(self._lent):
                if sys.getrefcount(entry[0]) <= sys.getrefcount(unshared[0]):
                    self._lent.remove(entry)
                    if entry[1].release:  # A consumer that took the stream has cleared this.
                        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(entry[1].release)(ctypes.addressof(entry[1]))
        finally:
            self._lock.release()


_capsules = _Capsules()


class Table:
    """Named columns of equal length.

    pandas, Polars, DuckDB and pyarrow take it through the Arrow C stream protocol, without a copy for each row.
    Without them, `table["name"]` is a column as a list, `table[0]` a row as a dict, and a loop gives the rows.
    """

    def __init__(self, handle: int) -> None:
        self._handle = handle
        pointers = itertools.takewhile(bool, (lib.pc_data_table_column(handle, i) for i in itertools.count()))
        self._columns: dict[str, ColumnInfo] = {decode(at.contents.name): at.contents for at in pointers}

    def __del__(self) -> None:
        lib.pc_data_table_destroy(self._handle)
        _capsules.sweep()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Table cannot be copied or pickled; list(table) can")

    @property
    def column_names(self) -> list[str]:
        return list(self._columns)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _capsules.lend(self._handle)

    def __len__(self) -> int:
        return int(lib.pc_data_table_rows(self._handle))

    def _tuples(self, start: int, stop: int) -> Iterator[tuple[Any, ...]]:
        for first in range(start, stop, _CHUNK_ROWS):
            last = min(first + _CHUNK_ROWS, stop)
            yield from zip(*(_values(column, first, last) for column in self._columns.values()), strict=True)

    def _rows(self, start: int, stop: int) -> Iterator[dict[str, Any]]:
        return (dict(zip(self._columns, row, strict=True)) for row in self._tuples(start, stop))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self._rows(0, len(self))

    @overload
    def __getitem__(self, key: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, key: slice) -> list[dict[str, Any]]: ...
    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    def __getitem__(self, key: int | slice | str) -> dict[str, Any] | list[Any]:
        if isinstance(key, str):
            return _values(self._columns[key], 0, len(self))
        if isinstance(key, slice):
            return [self[row] for row in range(len(self))[key]]
        row = range(len(self))[key]
        return next(self._rows(row, row + 1))

    def _preview(self) -> list[list[str]]:
        def shown(value: object) -> str:
            text = "" if value is None else repr(value)[1:-1] if isinstance(value, str) else str(value)
            return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 3] + "..."

        rows = [self.column_names, *self._tuples(0, min(len(self), _SHOWN_ROWS))]
        return [[shown(value) for value in row] for row in rows]

    def __repr__(self) -> str:
        rows = self._preview()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, f"({len(self)} rows)"])

    def _repr_html_(self) -> str:
        rows = [
            "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for tag, row in zip(itertools.chain(["th"], itertools.repeat("td")), self._preview(), strict=False)
        ]
        return f"<table>{''.join(rows)}</table><p>{len(self)} rows</p>"
