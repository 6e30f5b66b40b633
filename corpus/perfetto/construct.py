#!/usr/bin/env python3
"""Constructs app.pftrace and the fuzz seeds, as traced_perf and heapprofd run only on a device.

The trace is of a pretend app whose native code is corpus/symfs/demo/demo. Its totals follow from the loops below.
"""

import json
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent.parent / "tests"))

from perfetto_builder import (  # noqa: E402
    BOOT,
    CLEARED,
    CPU_CYCLES,
    MONOTONIC_RAW,
    REAL_TIME,
    Frame,
    Mapping,
    Writer,
    deflated,
    deobfuscation,
    fields,
    packet,
    process_tree,
    snapshot,
    symbols,
)
from protobuf_builder import field  # noqa: E402

APP = "/data/app/~~abc==/com.example.game-xyz=="
DEMO = Mapping(f"{APP}/lib/x86_64/demo", bytes.fromhex("ab8c54c928f2b4d42b4e3c91758e1a91a8d20d02"), 0x7100_0000, 0x1000)
ENGINE = Mapping(f"{APP}/lib/x86_64/libengine.so", bytes(range(1, 17)), 0x7200_0000, 0x8000, 0x4000, load_bias=0x1000)
LIBC = Mapping("/apex/com.android.runtime/lib64/bionic/libc.so", bytes(range(2, 18)), 0x7300_0000)
DEX = Mapping(f"{APP}/base.apk", start=0x7400_0000)
KERNEL = Mapping("kernel", start=0, size=0)

THREAD = Frame("__start_thread", LIBC, 0x1040)
STACKS: list[tuple[int, list[Frame]]] = [
    (100, [Frame("__libc_init", LIBC, 0x2040), Frame("a.b.c", DEX, 0x220), Frame("", ENGINE, 0x5010)]),
    (101, [THREAD, Frame("", DEMO, 0xBC0)]),
    (101, [THREAD, Frame("_ZN4game10run_loaderEPv", DEMO, 0x9B0), Frame("do_sys_read", KERNEL, 0)]),
    (101, [Frame("ERROR INVALID_MAP", Mapping("ERROR", start=0, size=0), 0), Frame("memcpy", LIBC, 0x3000)]),
]
SAMPLES, PERIOD_NS = 40, 1_000_000
HEADER = [
    snapshot({BOOT: 2 * 10**9, MONOTONIC_RAW: 10**9, REAL_TIME: 1_700_000_000 * 10**9}),
    packet({33: field(2, field(1, field(1, "linux.perf"))), 10: 1}),
    packet({45: field(1, fields({1: "Linux", 3: "6.1.0", 4: "x86_64"})), 10: 1}),
]
NAMES = [
    process_tree(100, "com.example.game", {100: "example.game", 101: "physics"}, uid=10123),
    symbols(ENGINE.path, ENGINE.build_id, {0x5010: [("blend", "blend.h", 7), ("engine::draw()", "draw.cc", 40)]}),
    deobfuscation("com.example.game", "a.b", "com.example.game.Board", [("c", "paint")]),
]


def app() -> bytes:
    writer = Writer()
    packets = [writer.reset(clock=MONOTONIC_RAW)]
    for i in range(SAMPLES):
        if i == SAMPLES // 2:
            packets.append(writer.reset(clock=MONOTONIC_RAW))
        tid, stack = STACKS[i % len(STACKS)]
        packets.append(writer.sample(10**9 + i * PERIOD_NS, stack, tid, i % 2, (i // 2 + 1) * PERIOD_NS, pid=100))
    return b"".join([*HEADER, *packets[:10], deflated(*packets[10:]), *NAMES])


def seeds() -> dict[str, bytes]:
    heap, chrome, cycles = Writer(3), Writer(4), Writer(5)
    old_dump = field(5, fields({1: 100, 2: fields({1: 1 << 40, 2: 64, 5: 1})}))
    old_tables = {1: fields({1: 1, 2: "malloc"}), 2: fields({1: 1, 2: 1, 3: 1, 4: 16}), 4: fields({1: 1, 7: 1})}
    switch = fields({1: 5, 4: fields({1: "before", 2: 7, 5: "after", 6: 8})})
    return {
        "heap": heap.reset()
        + heap.heap_dump([(STACKS[0][1], 4096, 4, 1024, 1)], pid=100)
        + heap.heap_dump([(STACKS[0][1], 8192, 8, 1024, 1)], "com.android.art", pid=100)
        + packet({37: old_dump + field(6, 1), 10: 6})
        + packet({37: fields({**old_tables, 3: fields({1: 1 << 40, 2: 1}), 7: 1}), 10: 6})
        + packet({47: field(1, fields({1: "com.example.game", 2: 10123})), 10: 9})
        + b"".join(NAMES),
        "streaming": packet({13: CLEARED, 60: field(4, fields({1: 7, 2: 8, 5: "io", 6: 1000})), 10: 4})
        + chrome.packet({54: fields({1: [chrome.callstack(["main", "poll"])] * 2, 2: [10, 10]})}),
        "cycles": cycles.reset({2: 1000, 4: CPU_CYCLES, 12: [1]})
        + cycles.sample(10, ["main"], total=500)
        + cycles.sample(20, ["main", "step"], 8, total=800)
        + cycles.packet({66: fields({1: 0, 17: 3})})
        + packet({1: fields({2: switch, 4: fields({1: b"\x09", 3: b"\x07", 5: "compact", 6: b"\0"})}), 10: 8}),
    }


def main() -> None:
    (HERE / "app.pftrace").write_bytes(app())
    answer = {
        "oracle": "by construction",
        "events": [{"name": "cpu-clock", "samples": SAMPLES, "period": SAMPLES * PERIOD_NS}],
    }
    (HERE / "app.pftrace.json").write_text(json.dumps(answer, indent=2) + "\n")
    for name, content in seeds().items():
        (HERE.parent.parent / "fuzz" / "seeds" / "perfetto" / f"{name}.pftrace").write_bytes(content)


if __name__ == "__main__":
    main()
