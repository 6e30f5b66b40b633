#!/usr/bin/env python3
"""Writes hiperf/*.data. No hiperf is published for a host, so these are constructed from its format, not recorded."""

import json
import random
import struct
from pathlib import Path

KERNEL, USER = 2**64 - 128, 2**64 - 512
KERNEL_BASE = 0xFFFFFFC010000000
APP, EVENT_ID, PERIOD = 4000, 11, 250_000
THREADS = {APP: "com.example.notes", APP + 7: "RenderThread"}

# Path: (type, start, symbols). A script's symbols are run-time addresses; each of the others has 0x100 bytes.
MODULES = {
    "[kernel.kallsyms]": (0, KERNEL_BASE, ["el0_sync", "do_futex", "schedule"]),
    "/system/lib64/libace.z.so": (3, 0x7F10000000, ["OHOS::Ace::Layout(int)", "OHOS::Ace::Paint()", "main"]),
    "/system/lib64/module/arkcompiler/stub.an": (3, 0x7F20000000, ["BCStub_HandleCall"]),
    "/data/app/entry.hap!libs/arm64/libnotes.so": (3, 0x7F30000000, ["notes::Search(char const*)"]),
    "/data/app/entry.hap": (
        6,
        0x7F40000000,
        ["onClick:[url:entry/Index.ets:12:5]", "build:[url:entry/Index.ets:40:1]"],
    ),
}
SYMBOLS = {
    name.split(":[")[0]: start + 0x100 * (i + 1) for _, start, names in MODULES.values() for i, name in enumerate(names)
}
STACKS = [
    (["schedule", "do_futex", "el0_sync"], ["OHOS::Ace::Paint()", "main"]),
    ([], ["OHOS::Ace::Layout(int)", "BCStub_HandleCall", "build", "main"]),
    ([], ["notes::Search(char const*)", "BCStub_HandleCall", "onClick", "main"]),
]


def string(text: str) -> bytes:
    return struct.pack("<I", len(text) + 1) + text.encode() + b"\0"


def record(kind: int, misc: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def start_up() -> bytes:
    data = record(1, 1, struct.pack("<IIQQQ", 0, 0, 0, 2**64 - 1, 0) + b"[kernel.kallsyms]\0")
    for tid, name in THREADS.items():
        data += record(3, 0, struct.pack("<II", APP, tid) + name.encode() + b"\0")
    for path, (kind, start, _) in MODULES.items():
        if kind:
            data += record(10, 2, struct.pack("<IIQQ32xII", APP, APP, start, 0x10000, 5, 2) + path.encode() + b"\0")
    return data


def symbol_files() -> bytes:
    data = struct.pack("<I", len(MODULES))
    for path, (kind, start, names) in MODULES.items():
        data += string(path) + struct.pack("<IQQ", kind, 0, 0) + string(f"{start:032x}" if kind == 3 else "")
        data += struct.pack("<I", len(names))
        for i, name in enumerate(names):
            address = 0x100 * (i + 1) + (0 if kind == 3 else start)
            data += struct.pack("<QI", address, 0x100 if kind else 0) + string(name)
    return data


def stack_id(chain: list[int], nodes: dict[int, int]) -> int:
    index = 0
    for entry in reversed(chain):
        index = nodes.setdefault(entry & (1 << 63 | 2**40 - 1) | index << 40, len(nodes) + 1)
    return len(chain) << 23 | index


def samples(count: int, nodes: dict[int, int] | None) -> bytes:
    choose, data = random.Random(1), b""
    for i in range(count):
        kernel, user = choose.choice(STACKS)
        chain = [KERNEL] * bool(kernel) + [SYMBOLS[name] for name in kernel] + [USER] + [SYMBOLS[name] for name in user]
        chain[1] += 4 * choose.randrange(8)
        tid, time = choose.choice(list(THREADS)), 10**10 + i * PERIOD
        body = struct.pack("<QQIIQQQQQ", EVENT_ID, chain[1], APP, tid, time, EVENT_ID, EVENT_ID, i % 4, PERIOD)
        tail = [len(chain), *chain] if nodes is None else [0, stack_id(chain, nodes)]
        data += record(9, 1 if kernel else 2, body + struct.pack(f"<{len(tail)}Q", *tail))
    return data


def write(path: Path, count: int, nodes: dict[int, int] | None) -> None:
    attr = struct.pack("<IIQQQQQ72x", 1, 120, 1, 4000, 0x103E7, 0, 1 << 10)
    data = start_up() + samples(count, nodes)
    features = {
        4: string("5.10.184"),
        6: string("aarch64"),
        11: string("hiperf record -e sw-task-clock -s fp --app com.example.notes"),
        12: struct.pack("<II", 1, len(attr)) + attr + struct.pack("<I", 1) + string("sw-task-clock"),
        192: symbol_files(),
        194: string("Thu Dec  7 08:48:53 2023"),
    }
    features[12] += struct.pack("<Q", EVENT_ID)
    if nodes is not None:
        features[197] = struct.pack("<IIII", 1, APP, 4 << 20, len(nodes))
        features[197] += b"".join(struct.pack("<IQ", index, node) for node, index in nodes.items())
    table, offset = b"", 248 + len(data) + 16 * len(features)
    for content in features.values():
        table += struct.pack("<QQ", offset, len(content))
        offset += len(content)
    header = b"PERFILE2" + struct.pack("<8Q", 104, 136, 112, 136, 248, len(data), 0, 0)
    header += sum(1 << bit for bit in features).to_bytes(32, "little")
    attrs = struct.pack("<Q", EVENT_ID) + attr + struct.pack("<QQ", 104, 8)
    path.write_bytes(header + attrs + data + table + b"".join(features.values()))
    totals = {
        "oracle": "by construction",
        "events": [{"name": "sw-task-clock", "samples": count, "period": count * PERIOD}],
    }
    Path(f"{path}.json").write_text(json.dumps(totals, indent=2) + "\n")


if __name__ == "__main__":
    write(Path(__file__).parent / "hiperf/app.data", 120, None)
    write(Path(__file__).parent / "hiperf/stack-table.data", 120, {})
