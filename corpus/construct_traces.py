#!/usr/bin/env python3
"""Constructs the files of art-trace/ and htrace/, which only a device can record, and the fuzz seeds for traces and
archives. The totals are worked out in the comments."""

import gzip
import io
import json
import sys
import tarfile
import zipfile
from pathlib import Path

CORPUS = Path(__file__).resolve().parent
SEEDS = CORPUS.parent / "fuzz" / "seeds"
sys.path.insert(0, str(CORPUS.parent / "tests"))

import trace_builder as build  # noqa: E402
from trace_builder import ENTER, EXIT, THROW, Record  # noqa: E402


def save(path: Path, content: bytes, events: dict[str, tuple[int, int]] | None = None) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    if events:
        rows = [{"name": name, "samples": samples, "period": period} for name, (samples, period) in events.items()]
        answer = {"file": path.name, "format": path.parent.name, "oracle": "arithmetic", "events": rows}
        Path(f"{path}.json").write_text(json.dumps(answer | {"lost_samples": 0}, indent=2) + "\n")


def method_traces() -> None:
    methods = {0: "shop.App.main", 4: "shop.Basket.total", 8: "shop.Item.price", 12: "shop.Sync.run"}
    records = [
        Record(100, ENTER, 4, 0, 10),
        Record(101, ENTER, 12, 0, 20),
        Record(100, ENTER, 8, 300, 410),  # CPU 300, wall 400.
        Record(100, THROW, 8, 1300, 1510),  # 1000, 1100.
        Record(101, EXIT, 12, 0, 9020),  # It only waited: wall 9000.
        Record(100, EXIT, 4, 1500, 2010),  # 200, 500.
        Record(100, EXIT, 0, 1600, 2110),  # It ran before the trace began: 100, 100.
    ]
    trace = build.MethodTrace({100: "main", 101: "sync"}, methods, records)
    save(CORPUS / "art-trace/app.trace", trace.streaming(), {"cpu-clock": (4, 1600000), "wall-clock": (5, 11100000)})
    save(SEEDS / "art_trace/plain-3", trace.plain())
    save(SEEDS / "art_trace/plain-1", trace.plain(1, "thread-cpu"))
    save(SEEDS / "art_trace/version-4", trace.blocks(4))
    save(SEEDS / "art_trace/version-5-ticks", trace.blocks(5, 25))


def htraces() -> None:
    calls = build.hook(
        build.malloc(10**9, 0xA0, 100, "malloc", "load", "main"),
        build.malloc(2 * 10**9, 0xB0, 30, "malloc", "draw", "main"),
        build.mmap(3 * 10**9, 0x9000, 4096, "mmap", "load", "main"),
    )
    frees = build.hook(build.free(4 * 10**9, 0xA0))
    totals = {"alloc_space": (2, 130), "inuse_space": (1, 30), "mmap_space": (1, 4096)}
    save(CORPUS / "htrace/native-hook.htrace", build.section(calls + frees), totals)
    save(SEEDS / "htrace/1-tables", build.section(build.hook_with_tables()))
    other = build.section(build.plugin_message("cpu-plugin", b"\x08\x01"))
    save(SEEDS / "htrace/2-hiperf", other + build.hiperf_section((CORPUS / "hiperf/stack-table.data").read_bytes()))


def archives() -> None:
    members = {
        "a.folded": b"main;load 3\n",
        "notes.txt": b"Two runs.\n",
        "b.folded.gz": gzip.compress(b"main;draw 4\n", mtime=0),
    }
    for name, method in (("stored.zip", zipfile.ZIP_STORED), ("deflated.zip", zipfile.ZIP_DEFLATED)):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for member, content in members.items():
                archive.writestr(zipfile.ZipInfo(member), content, method)
        save(SEEDS / "archive" / name, packed.getvalue())
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w") as tar:
        for member, content in {"inner.zip": packed.getvalue(), "c" * 120: b"main;idle 5\n"}.items():
            info = tarfile.TarInfo(member)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
        end = plain.tell() + 1024
    save(SEEDS / "archive/nested.tar", plain.getvalue()[:end])
    save(SEEDS / "archive/nested.tar.gz", gzip.compress(plain.getvalue()[:end], mtime=0))


if __name__ == "__main__":
    method_traces()
    htraces()
    archives()
