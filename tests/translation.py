"""Builds and takes apart recordings for the tests of translation. It shares nothing with the writers."""

import json
import random
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import harness

DIALECTS = ("perf", "simpleperf", "hiperf")
MMAP, LOST, COMM, EXIT, FORK, SAMPLE, MMAP2, SWITCH = 1, 2, 3, 4, 7, 9, 10, 14
KERNEL_MARKER, USER_MARKER = 2**64 - 128, 2**64 - 512
KERNEL = "[kernel.kallsyms]"
READ_FIELD, RAW_FIELD, DUMP_FIELDS = 0x10, 0x400, 0x3000

Symbol = tuple[int, int, str]  # Address, size, name.


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def text(value: str, alignment: int = 1) -> bytes:
    data = value.encode(errors="surrogateescape") + b"\0"
    return data + bytes(-len(data) % alignment)


def sized(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data


@dataclass
class Event:
    name: str
    type: int = 1
    config: int = 0
    period: int = 1000


@dataclass
class Builder:
    """A recording in any dialect. Events are numbered from 1; symbols are at file offsets."""

    dialect: str
    events: list[Event] = field(default_factory=lambda: [Event("cpu-clock")])
    fields: int = 0  # Of sample_type, beyond the usual.
    features: dict[int, bytes] = field(default_factory=dict)
    meta: dict[str, str] = field(default_factory=dict)
    symbols: dict[str, list[Symbol]] = field(default_factory=dict)
    build_ids: dict[str, bytes] = field(default_factory=dict)
    data: bytearray = field(default_factory=bytearray)
    time: int = 1000

    def string(self, value: str) -> bytes:
        return sized(text(value, 1 if self.dialect == "hiperf" else 64))

    def record(self, kind: int, misc: int, body: bytes, pid: int = 0, tid: int = 0) -> None:
        self.time += 1000
        if kind != SAMPLE and kind < 64 and self.dialect != "hiperf":
            body += struct.pack("<iiQQQ", pid, tid, self.time, 1, 0)
        self.data += struct.pack("<IHH", kind, misc, 8 + len(body)) + body

    def comm(self, pid: int, tid: int, name: str) -> None:
        self.record(COMM, 0, struct.pack("<ii", pid, tid) + text(name, 8), pid, tid)

    def fork(self, pid: int, tid: int, parent: int) -> None:
        self.record(FORK, 0, struct.pack("<iiiiQ", pid, parent, tid, parent, self.time), pid, tid)

    def exit(self, pid: int, tid: int) -> None:
        self.record(EXIT, 0, struct.pack("<iiiiQ", pid, pid, tid, pid, self.time), pid, tid)

    def map(self, pid: int, start: int, size: int, offset: int, path: str) -> None:
        head = struct.pack("<iiQQQ", pid, max(pid, 0), start, size, offset)
        if pid == -1:
            self.record(MMAP, 1, head + text(path, 8))
        else:
            self.record(MMAP2, 2, head + bytes(24) + struct.pack("<II", 5, 2) + text(path, 8), pid, pid)

    def sample(
        self,
        tid: tuple[int, int],
        user: Sequence[int],
        kernel: Sequence[int] = (),
        *,
        event: int = 1,
        period: int = 1000,
        read: bytes = b"",
        tail: bytes = b"",
    ) -> None:
        chain = [*([KERNEL_MARKER, *kernel] if kernel else []), *([USER_MARKER, *user] if user else [])]
        head = struct.pack("<QiiQQQQ", chain[1], *tid, self.time + 1000, event, tid[1] % 4, period)
        self.record(SAMPLE, 1 if kernel else 2, head + read + words(len(chain), *chain) + tail)

    def attr(self, event: Event) -> bytes:
        flags = 0 if self.dialect == "hiperf" else 1 << 18
        read_format = 15 if self.fields & READ_FIELD else 7
        head = struct.pack("<II", event.type, 112)
        head += words(event.config, event.period, 0x1E7 | self.fields, read_format, flags, 0, 0, 0, 0)
        return head + (words(0x1C0, 64) if self.fields & DUMP_FIELDS else words(0, 0)) + bytes(16)

    def own_features(self) -> dict[int, bytes]:
        events = list(enumerate(self.events, 1))
        described = b"".join(self.attr(e) + struct.pack("<I", 1) + self.string(e.name) + words(n) for n, e in events)
        features = {12: struct.pack("<II", len(events), 112) + described}
        if self.dialect == "hiperf":
            files = struct.pack("<I", len(self.symbols))
            for path, symbols in self.symbols.items():
                files += self.string(path) + struct.pack("<IQQ", 0 if path == KERNEL else 3, 0, 0)
                files += self.string(self.build_ids.get(path, b"").hex()) + struct.pack("<I", len(symbols))
                files += b"".join(struct.pack("<QI", at, size) + self.string(name) for at, size, name in symbols)
            return features | {192: files}
        if self.dialect == "simpleperf":
            meta = self.meta | {"event_type_info": "\n".join(f"{e.name},{e.type},{e.config}" for e in self.events)}
            features = {129: b"".join(text(key) + text(value) for key, value in meta.items()), 128: b""}
            for path, symbols in self.symbols.items():
                kind = 0 if path == KERNEL else 1 if path.endswith(".ko") else 2
                entry = text(path) + struct.pack("<IQI", kind, 0, len(symbols))
                entry += b"".join(struct.pack("<QI", at, size) + text(name) for at, size, name in symbols)
                features[128] += sized(entry + (words(0) if kind else b""))
        for path, build_id in self.build_ids.items():
            body = struct.pack("<i", -1) + build_id.ljust(24, b"\0") + text(path, 64)
            features[2] = features.get(2, b"") + struct.pack("<IHH", 67, 2, 8 + len(body)) + body
        return features

    def finish(self) -> bytes:
        count = len(self.events)
        attrs = b"".join(self.attr(e) + words(104 + 8 * i, 8) for i, e in enumerate(self.events))
        data_at = 104 + 8 * count + len(attrs)
        features = sorted((self.own_features() | self.features).items())
        out = b"PERFILE2" + words(104, 128, 104 + 8 * count, len(attrs), data_at, len(self.data), 0, 0)
        out += sum(1 << bit for bit, _ in features).to_bytes(32, "little") + words(*range(1, count + 1))
        out += attrs + self.data
        at = len(out) + 16 * len(features)
        for _, content in features:
            out += words(at, len(content))
            at += len(content)
        return out + b"".join(content for _, content in features)


def counting_recording(dialect: str) -> bytes:
    """Two samples, which read 12 instructions along."""
    counter = Event("instructions", 0, 1, 2**64 - 1 if dialect == "hiperf" else 2**62)
    builder = Builder(dialect, [Event("cpu-clock"), counter], READ_FIELD)
    for total in 5, 12:
        builder.sample((1, 1), [0x1234], read=words(2, 0, 0, total * 100, 1, total, 2))
    return builder.finish()


def churning_recording(seed: int) -> bytes:
    """A few ids that fork, exit and are used again in any order, and are sampled whether they are alive or not."""
    pick = random.Random(seed).choice
    builder = Builder("simpleperf", symbols={f"/{n}.so": [(0, 0x4000, f"in_{n}")] for n in "abc"})
    builder.features[6] = builder.string("x86_64")
    process_of = {1: 1}
    builder.comm(1, 1, "init")
    for _ in range(300):
        tid, other = pick(list(process_of)), pick(range(2, 8))
        pid = process_of[tid]
        action = pick(("sample", "sample", "sample", "map", "name", "fork", "exit"))
        if action == "sample":
            builder.sample((pid, tid), [pick(range(0x10010, 0x16000, 0x1000))])
        elif action == "map":
            builder.map(pid, pick(range(0x10000, 0x14000, 0x1000)), pick((0x1000, 0x2000)), 0, pick([*builder.symbols]))
        elif action == "exit":
            builder.exit(pid, tid)
        elif action == "fork" and other not in (tid, pid):
            process_of = {t: p for t, p in process_of.items() if p != other}
            process_of[other] = pick((pid, other))
            builder.fork(process_of[other], other, pid)
        else:
            builder.comm(pid, tid, pick(THREAD_NAMES))
    return builder.finish()


def records(path: Path) -> Iterator[tuple[int, bytes]]:
    """The type and body of each record of a file that is not compressed."""
    data = path.read_bytes()
    at, size = struct.unpack_from("<QQ", data, 40)
    end = at + size
    while at < end:
        kind, _, length = struct.unpack_from("<IHH", data, at)
        yield kind, data[at + 8 : at + length]
        at += length


def features(path: Path) -> dict[int, bytes]:
    data = path.read_bytes()
    table = sum(struct.unpack_from("<QQ", data, 40))
    bits = [bit for bit in range(256) if data[72 + bit // 8] >> bit % 8 & 1]
    sections = [struct.unpack_from("<QQ", data, table + 16 * i) for i in range(len(bits))]
    return {bit: data[at : at + size] for bit, (at, size) in zip(bits, sections, strict=True)}


class Seen(NamedTuple):
    """A sample. A frame is its function or, without one, the letters and digits of its module."""

    time: int
    event: str
    pid: int
    tid: int
    thread: str
    period: int
    stack: tuple[str, ...]


def frame_key(function: str | None, module: str | None) -> str:
    return function or "?" + "".join(c for c in module or "" if c.isascii() and c.isalnum())


def tables(path: Path, *options: harness.Argument) -> dict[str, list[dict[str, Any]]]:
    """What perfconv reads in a file: its rows of JSON lines, by table. Only the file gives names."""
    places = () if "--symfs" in options else ("--symfs", harness.CORPUS / "demo")
    output = harness.perfconv("--raw", "--to", "jsonl", "--each-sample", *places, *options, path).stdout
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in ("modules", "frames", "stacks", "samples")}
    for row in map(json.loads, output.splitlines()):
        rows.setdefault(row["table"], []).append(row)
    return rows


def samples(path: Path, *options: harness.Argument) -> list[Seen]:
    rows = tables(path, "--no-inline", *options)
    paths = {row["id"]: row["path"] for row in rows["modules"]}
    frames = {row["id"]: frame_key(row["function"], paths.get(row["module"])) for row in rows["frames"]}
    stacks = {row["id"]: tuple(frames[frame] for frame in row["frames"]) for row in rows["stacks"]}
    columns = ("time_ns", "event", "pid", "tid", "thread", "period")
    return sorted(Seen._make([*(row[c] for c in columns), stacks[row["stack"]]]) for row in rows["samples"])


def translate(source: Path, target: str, output: Path, *options: harness.Argument) -> dict[str, Any]:
    """Returns the report. The filter lets all samples pass, but rules out a verbatim copy."""
    report = Path(f"{output}.json")
    places = () if "--symfs" in options else ("--symfs", harness.CORPUS / "demo")
    everything = ("--exclude-tid", 99999)
    harness.perfconv("--to", target, "-o", output, "--report", report, *everything, *places, *options, source)
    result: dict[str, Any] = json.loads(report.read_text())
    return result


# Paths that one tool or another drops, renames, or cannot have a file for.
PATHS = (
    "/system/lib64/libc.so",
    "/system/lib64//libc.so",
    "/system/lib64/../../../escape.so",
    "/data/app/base.apk!/lib/arm64-v8a/libgame.so",
    "/memfd:jit-cache (deleted)",
    "/data/storage/entry.hap",
    "/dev/ashmem/dalvik-jit-code-cache",
    "/fonts/code.ttf",
    "/tmp/perf-77.map",
    "/" + "long" * 100,
    "[anon:dalvik-jit]",
    "[anon:v8]",
    "[heap]",
    "[vdso]",
    "kallsyms",
    "sysmgr.elf",
)
KERNEL_START, MODULES = (
    0xFFFFFFC000080000,
    {"/lib/modules/wlan.ko": 0xFFFFFFBFFC000000, "/lib/gpu.ko": 0xFFFFFFBFFC010000},
)
THREAD_NAMES = ("bash", "sh", "Render Thread", "a-very-long-name-of-a-process:remote", "café;bar")


class Story:
    """A random simpleperf recording, full of what the tools disagree on, and the samples that it means."""

    def __init__(self, seed: int, reuses_tids: bool = False) -> None:
        self.random = random.Random(seed)
        self.builder = Builder("simpleperf", [Event("cpu-clock"), Event("page-faults", config=2)])
        self.builder.features[6] = self.builder.string("aarch64")
        self.samples: list[Seen] = []
        self.threads: dict[int, tuple[int, str]] = {}
        self.mappings: dict[int, list[tuple[int, int, int, str]]] = {-1: []}
        self.reuses_tids = reuses_tids
        self.add_symbols(KERNEL, KERNEL_START)
        self.map(-1, 0, 2**64 - 1, 0, KERNEL)
        for path, start in MODULES.items():
            self.add_symbols(path, 0)
            self.map(-1, start, 0x4000, 0, path)
        for path in PATHS:
            self.add_symbols(path, 0)
        self.mappings[100] = []
        self.name(100, 100)
        for _ in range(250):
            pid = self.threads[tid := self.random.choice(list(self.threads))][0]
            self.random.choices([self.sample, self.map_something, self.name, self.fork], [12, 5, 1, 1])[0](pid, tid)

    def add_symbols(self, path: str, base: int) -> None:
        """Functions of 0xc0 bytes, with gaps between them."""
        number = len(self.builder.symbols)
        self.builder.symbols[path] = [(base + at, 0xC0, f"f{number}_{at:x}") for at in range(0x100, 0x8000, 0x100)]

    def map(self, pid: int, start: int, size: int, offset: int, path: str) -> None:
        self.builder.map(pid, start, size, offset, path)
        self.mappings[pid].append((start, size, offset, path))

    def map_something(self, pid: int, _tid: int) -> None:
        start, size, offset = (self.random.randrange(n) * 0x1000 for n in (12, 4, 4))
        self.map(pid, 0x7000000 + start, 0x1000 + size, offset, self.random.choice(PATHS))

    def name(self, pid: int, tid: int) -> None:
        self.threads[tid] = pid, self.random.choice(THREAD_NAMES)
        self.builder.comm(pid, tid, self.threads[tid][1])

    def fork(self, parent: int, _tid: int) -> None:
        others = [tid for tid, (pid, _) in self.threads.items() if pid not in (tid, parent)]
        tid = self.random.choice(others) if self.reuses_tids and others else max(self.threads) + 1
        pid = self.random.choice((parent, parent, tid))
        self.builder.fork(pid, tid, parent)
        self.mappings.setdefault(pid, list(self.mappings[parent]))
        self.threads[tid] = pid, self.threads[parent][1]

    def frame(self, pid: int, address: int) -> str:
        for start, size, offset, path in reversed(self.mappings[pid]):
            if start <= address < start + size:
                at = address - start + offset
                names = [name for first, length, name in self.builder.symbols[path] if first <= at < first + length]
                return frame_key(names[0] if names else None, path)
        return frame_key(None, None)

    def addresses(self, starts: Sequence[int], size: int, count: int) -> list[int]:
        """Many are at the very start or end of a function."""
        edges = (0, 2, 0x40, 0xBE, 0xC0, 0xFE)
        pick = self.random.choice
        return [pick(starts) + self.random.randrange(0, size, 0x100) + pick(edges) for _ in range(count)]

    def sample(self, pid: int, tid: int) -> None:
        user = self.addresses([0x7000000], 0x10000, self.random.randrange(1, 9))
        kernel = self.addresses([KERNEL_START, *MODULES.values()], 0x4000, self.random.choice((0, 0, 1, 4)))
        event, period = self.random.randrange(2), self.random.randrange(1, 2**40)
        self.builder.sample((pid, tid), user, kernel, event=event + 1, period=period)
        stack = (*(self.frame(-1, a) for a in kernel), *(self.frame(pid, a) for a in user))
        name = self.builder.events[event].name
        self.samples.append(Seen(self.builder.time, name, pid, tid, self.threads[tid][1], period, stack))
