"""Builds protobuf by field number, sharing nothing with the product."""

import struct

Value = int | str | bytes


def varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def field(number: int, *values: Value) -> bytes:
    """Repeats the field for each value, without packing."""
    out = b""
    for value in values:
        if isinstance(value, int):
            out += varint(number << 3) + varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            out += varint(number << 3 | 2) + varint(len(data)) + data
    return out


def message(*values: Value | list[Value] | None) -> bytes:
    """The values of fields 1, 2 and so on. A list repeats a field, and None leaves it out."""
    lists = [value if isinstance(value, list) else [] if value is None else [value] for value in values]
    return b"".join(field(number, *items) for number, items in enumerate(lists, 1))


def export(magic: bytes, *records: bytes) -> bytes:
    """A whole file of simpleperf's or hiperf's protobuf export."""
    return magic + b"\1\0" + b"".join(struct.pack("<I", len(record)) + record for record in (*records, b""))
