"""Builds ART method traces and SmartPerf's .htrace byte by byte, sharing nothing with the product."""

import struct
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from protobuf_builder import field, message, varint

ENTER, EXIT, THROW = 0, 1, 2


class Record(NamedTuple):
    tid: int
    action: int
    method: int
    cpu_us: int
    wall_us: int


def _signed(number: int) -> bytes:
    low, rest = number & 0x7F, number >> 7
    return bytes([low]) if rest == -(low >> 6) else bytes([low | 0x80]) + _signed(rest)


def _sized(text: str) -> bytes:
    data = text.encode(errors="surrogatepass")
    return struct.pack("<H", len(data)) + data


class MethodTrace:
    """`methods` has "class.name" for each id, which is a multiple of 4."""

    START_US = 5_000_000

    def __init__(self, threads: Mapping[int, str], methods: Mapping[int, str], records: Sequence[Record]) -> None:
        self.threads, self.methods, self.records = threads, methods, records
        self.settings = {"pid": "100", "vm": "art"}

    def _method(self, method: int) -> str:
        owner, name = self.methods[method].rsplit(".", 1)
        return f"{owner}\t{name}\t()V\tApp.java\n"

    def _text(self, version: int, clock: str, has_methods: bool) -> bytes:
        lines = [f"*version\n{version}\nclock={clock}\nnum-method-calls={len(self.records)}\n"]
        lines += [f"{key}={value}\n" for key, value in self.settings.items()]
        lines += ["*threads\n", *(f"{tid}\t{name}\n" for tid, name in self.threads.items()), "*methods\n"]
        lines += [f"{hex(m) if m else 0}\t{self._method(m)}" for m in self.methods if has_methods]
        return "".join([*lines, "*end\n"]).encode(errors="surrogatepass")

    def _header(self, version: int, clock: str) -> bytes:
        size = 0 if version & 15 < 3 else 14 if clock == "dual" else 10
        return struct.pack("<4sHHQH14x", b"SLOW", version, 32, self.START_US, size)

    @staticmethod
    def _record(record: Record, version: int, clock: str) -> bytes:
        times = {"dual": record[3:], "thread-cpu": record[3:4], "wall": record[4:]}[clock]
        start = struct.pack("<BI" if version == 1 else "<HI", record.tid, record.method | record.action)
        return start + b"".join(struct.pack("<I", time % 2**32) for time in times)

    def plain(self, version: int = 3, clock: str = "dual") -> bytes:
        records = b"".join(self._record(record, version, clock) for record in self.records)
        return self._text(version, clock, True) + self._header(version, clock) + records

    def streaming(self, version: int = 3, clock: str = "dual") -> bytes:
        out, threads, methods = self._header(0xF0 | version, clock), dict(self.threads), set(self.methods)
        for record in self.records:
            if record.tid in threads:
                out += b"\0\0\2" + struct.pack("<H", record.tid) + _sized(threads.pop(record.tid))
            if record.method in methods:
                methods.remove(record.method)
                out += b"\0\0\1" + _sized(f"{record.method:#x}\t{self._method(record.method)}")
            out += self._record(record, version, clock)
        text = self._text(version, clock, False)
        return out + b"\0\0\3" + struct.pack("<I", len(text)) + text

    @staticmethod
    def _block(records: Sequence[Record], version: int, ticks_per_us: int) -> bytes:
        out, last = b"", [0, 0, 0]
        for r in records:
            if ticks_per_us:
                now = [r.wall_us * ticks_per_us << 2 | r.action, r.cpu_us * 1000, last[2] if r.action else r.method]
                parts = [_signed(a - b) for a, b in zip(now, last, strict=True)]
                out += parts[0] + (varint(now[1] - last[1]) if version == 5 else b"") + (b"" if r.action else parts[2])
            else:
                now = [r.method | r.action, r.wall_us * 1000, r.cpu_us * 1000]
                out += _signed(now[0] - last[0]) + varint(now[1] - last[1])
                out += varint(now[2] - last[2]) if version == 5 else b""
            last = now
        return (
            struct.pack("<BI", 2, records[0].tid)
            + len(records).to_bytes(3, "little")
            + struct.pack("<I", len(out))
            + out
        )

    def blocks(self, version: int = 5, ticks_per_us: int = 0) -> bytes:
        """With a tick rate it has the later of the two layouts."""
        out = struct.pack("<4sHQQQ2x", b"SLOW", version, self.START_US * 1000, 0, ticks_per_us * 10**6)
        out += b"".join(struct.pack("<BI", 0, tid) + _sized(name) for tid, name in self.threads.items())
        out += b"".join(struct.pack("<BQ", 1, method) + _sized(self._method(method)) for method in self.methods)
        for tid in self.threads:
            own = [record for record in self.records if record.tid == tid]
            out += b"".join(self._block(own[i : i + 3], version, ticks_per_us) for i in range(0, len(own), 3))
        return out + b"\3" + _sized(self._text(version, "dual" if version == 5 else "wall", False).decode())


# ---- .htrace ----

MALLOC, FREE, MMAP, PATH, FUNCTION, THREAD_NAME, MAPPING, SYMBOLS, FRAME, STACK, TOTALS = 3, 4, 5, *range(8, 16)


def section(payload: bytes, kind: int = 0, plugin: str = "") -> bytes:
    header = struct.pack("<8sQII32xI48x128s", b"OHOSPROF", 1024 + len(payload), 0x10000, 0, kind, plugin.encode())
    return header.ljust(1024, b"\0") + payload


def hiperf_section(recording: bytes) -> bytes:
    return section(recording, 1, "hiperf-plugin")


def plugin_message(plugin: str, data: bytes) -> bytes:
    body = message(plugin, 0, data)
    return struct.pack("<I", len(body)) + body


def hook(*events: bytes) -> bytes:
    return plugin_message("nativehook", field(1, *events))


def event(kind: int, content: bytes, time_ns: int = 0) -> bytes:
    return message(*divmod(time_ns, 10**9)) + field(kind, content)


def frames(*names: str) -> list[int | str | bytes]:
    return [message(0x1000 + 16 * i, 0, name, "/system/lib/libapp.so") for i, name in enumerate(names)]


def malloc(time_ns: int, address: int, size: int, *names: str, pid: int = 7) -> bytes:
    return event(MALLOC, message(pid, 8, address, size, frames(*names)), time_ns)


def free(time_ns: int, address: int, pid: int = 7) -> bytes:
    return event(FREE, message(pid, 8, address), time_ns)


def mmap(time_ns: int, address: int, size: int, *names: str) -> bytes:
    return event(MMAP, message(7, 8, address, "tag", size, frames(*names)), time_ns)


def packed(*numbers: int) -> bytes:
    return b"".join(map(varint, numbers))


def hook_with_tables() -> bytes:
    """Allocates 10 bytes in [grow main], and 20 in [parse onClick], and has running totals for [grow main]."""
    symbol = struct.pack("<IBxHQQ", 1, 2, 1, 0x5100, 0x40)
    return hook(
        event(MALLOC, message(7, 8, 0xA0, 10, None, 1, 1), 1),
        event(MALLOC, message(7, 8, 0xB0, 20, None, 1, 2), 2),
        event(TOTALS, message(7, 1, 0, 2, 0, 200, 0), 3),
        event(TOTALS, message(7, 1, 0, 5, 3, 500, 300), 4),
        event(PATH, message(1, "/data/libapp.so", 7)),
        *(event(FUNCTION, message(i, name, 7)) for i, name in enumerate(["grow", "main", "onClick"], 1)),
        event(THREAD_NAME, message(1, "worker", 7)),
        *(event(FRAME, message(i, field(1, 0x100 * i) + field(7, i) + field(8, 1), 7)) for i in (1, 2, 3)),
        event(STACK, message(1, packed(1, 2), None, 7)),
        event(STACK, message(2, None, packed(0x70110, 0xFFFFFF << 40 | 20, 0xFFFFFE << 40 | 3), 7)),
        event(MAPPING, message(7, 0x70000, 0x71000, 0x1000, 1)),
        event(SYMBOLS, message(1, 0x5000, 0x1000, 24, symbol, b"\0parse\0", 7)),
    )
