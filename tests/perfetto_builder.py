"""Builds Perfetto traces packet by packet, sharing nothing with the product."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from protobuf_builder import Value, field

CLEARED, NEEDS_STATE = 1, 2
CPU_CLOCK, PAGE_FAULTS, CPU_CYCLES = 1, 2, 10
REAL_TIME, MONOTONIC, MONOTONIC_RAW, BOOT = 1, 3, 5, 6


def fields(values: dict[int, Value | Sequence[Value] | None]) -> bytes:
    """A message, by field number. A list repeats a field, and None leaves it out."""
    return b"".join(
        field(number, value) if isinstance(value, int | str | bytes) else field(number, *value)
        for number, value in values.items()
        if value is not None
    )


def packet(values: dict[int, Value | Sequence[Value] | None]) -> bytes:
    return field(1, fields(values))


def deflated(*packets: bytes) -> bytes:
    return packet({50: zlib.compress(b"".join(packets))})


def snapshot(times: dict[int, int]) -> bytes:
    return packet({6: field(1, *(fields({1: clock, 2: time}) for clock, time in times.items())), 10: 1})


def process_tree(pid: int, command: str, threads: dict[int, str], uid: int | None = None) -> bytes:
    named = [fields({1: tid, 2: name, 3: pid}) for tid, name in threads.items()]
    return packet({2: fields({1: fields({1: pid, 2: 1, 3: [command, "--flag"], 5: uid}), 2: named}), 10: 9})


def symbols(path: str, build_id: bytes, addresses: dict[int, list[tuple[str, str, int]]]) -> bytes:
    """Each address has its lines as (function, file, line), the innermost first."""
    rows = [
        fields({1: address, 2: [fields(dict(enumerate(line, 1))) for line in lines]})
        for address, lines in addresses.items()
    ]
    return packet({61: fields({1: path, 2: build_id, 3: rows})})


def deobfuscation(package: str, obfuscated: str, original: str, methods: list[tuple[str, str]]) -> bytes:
    owner = fields({1: obfuscated, 2: original, 4: [fields({1: old, 2: new}) for old, new in methods]})
    return packet({64: fields({1: package, 3: owner})})


@dataclass(frozen=True)
class Mapping:
    path: str
    build_id: bytes = b""
    start: int = 0x7000_0000
    size: int = 0x10_0000
    exact_offset: int = 0
    start_offset: int = 0
    load_bias: int = 0


@dataclass(frozen=True)
class Frame:
    name: str
    mapping: Mapping = Mapping("/system/lib64/libgame.so")
    rel_pc: int = 0x100


Stack = Sequence[Frame | str]  # From the root.


class Writer:
    """A packet sequence, which interns as traced_perf does. After a reset, it counts its ids from 1 again."""

    def __init__(self, sequence: int = 2) -> None:
        self.sequence = sequence
        self.ids: dict[tuple[int, bytes], int] = {}
        self.pending: list[tuple[int, bytes]] = []

    def reset(
        self, timebase: dict[int, Value | Sequence[Value] | None] | None = None, clock: int | None = None
    ) -> bytes:
        """The timebase is cpu-clock at 1 kHz unless it is given."""
        self.ids.clear()
        defaults = fields({58: clock, 12: field(1, fields(timebase or {2: 1000, 4: CPU_CLOCK}))})
        return packet({13: CLEARED, 59: defaults, 10: self.sequence})

    def intern(self, table: int, definition: bytes) -> int:
        if (table, definition) not in self.ids:
            self.ids[table, definition] = len(self.ids) + 1
            self.pending.append((table, field(1, len(self.ids)) + definition))
        return self.ids[table, definition]

    def mapping(self, of: Mapping) -> int:
        parts = [self.intern(17, field(2, part)) for part in of.path.removeprefix("/").split("/")]
        build_id = self.intern(16, field(2, of.build_id))
        offsets = fields({3: of.start_offset, 4: of.start, 5: of.start + of.size, 6: of.load_bias, 8: of.exact_offset})
        return self.intern(19, field(2, build_id) + offsets + field(7, *parts))

    def frame(self, of: Frame) -> int:
        return self.intern(6, fields({2: self.intern(5, field(2, of.name)), 3: self.mapping(of.mapping), 4: of.rel_pc}))

    def callstack(self, stack: Stack) -> int:
        return self.intern(7, field(2, *(self.frame(Frame(f) if isinstance(f, str) else f) for f in stack)))

    def packet(self, values: dict[int, Value | Sequence[Value] | None]) -> bytes:
        """With the definitions that were made since the last."""
        interned = b"".join(field(table, definition) for table, definition in self.pending)
        self.pending.clear()
        return packet({13: NEEDS_STATE, 12: interned or None, **values, 10: self.sequence})

    def sample(self, time: int, stack: Stack, tid: int = 7, cpu: int = 0, total: int = 0, pid: int = 7) -> bytes:
        callstack = self.callstack(stack) if stack else None
        return self.packet({8: time, 66: fields({1: cpu, 2: pid, 3: tid, 4: callstack, 5: 2, 6: total})})

    def heap_dump(
        self, totals: list[tuple[Stack, int, int, int, int]], heap: str = "libc.malloc", pid: int = 7
    ) -> bytes:
        """Each stack has its allocated bytes and blocks, and its freed bytes and blocks."""
        samples = [
            fields({1: self.callstack(stack), 2: size, 5: blocks, 3: freed_size, 6: freed_blocks})
            for stack, size, blocks, freed_size, freed_blocks in totals
        ]
        return self.packet({8: 1000, 37: field(5, fields({1: pid, 11: heap, 2: samples}))})
