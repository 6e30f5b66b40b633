"""The seeds of targets/symfs.c: small recordings, each with the files that it names."""

import sys
import zlib
from pathlib import Path
from struct import pack

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

import recording_builder as build
from recording_builder import BUILD_ID, BUILD_ID_NOTE, PAGE, TEXT, elf, mmap, recording, sample, symbol, symtab

# The indexes of the target's paths.
OUTSIDE, LINKED, LIBRARY, HIDDEN, APK, JITDUMP, PERF_MAP, KALLSYMS, VMLINUX, MODULE, MIRRORED, CACHE, BY_ID = range(13)
KERNEL_START = 2**64 - 2**31


def seed(data: bytes, files: dict[int, bytes]) -> bytes:
    return data + b"".join(b"--file--" + bytes([index]) + content for index, content in files.items())


def binaries() -> dict[str, bytes]:
    named = elf([*symtab(symbol(0, 9)), BUILD_ID_NOTE])
    without_id = elf(symtab(symbol(0, 9)))
    link = build.debug_link(b"d", zlib.crc32(without_id))
    shared = (b".gnu_debugaltlink", 1, 0, 0, b"/d\0" + BUILD_ID)
    by_path = recording([mmap(b"/l"), sample(TEXT)])
    by_id = recording([build.mmap_build(b"/l (deleted)", BUILD_ID), sample(TEXT)])
    root = recording([mmap(b"/x/.."), sample(TEXT)], build.embedded({b"/x/..": elf([BUILD_ID_NOTE, link])}))
    return {
        "link": seed(by_path, {LIBRARY: elf([link]), HIDDEN: without_id}),
        "link-of-root": seed(root, {OUTSIDE: named}),
        "shared": seed(by_path, {LIBRARY: elf([shared]), LINKED: named}),
        "build-id": seed(by_id, {LIBRARY: elf([BUILD_ID_NOTE]), BY_ID: named, MIRRORED: without_id, CACHE: b""}),
    }


def packages() -> dict[str, bytes]:
    library = elf([*symtab(symbol(0, 9)), BUILD_ID_NOTE])
    files = {APK: build.package(build.ENTRY_HEADER + library, [(b"lib/x.so", 0, len(library))])}
    by_offset = build.side_record(build.MMAP, pack("<ii3Q8s", 1, 1, PAGE, PAGE, 30, b"/a.apk"))
    mappings = [mmap(b"/a.apk!/lib/x.so"), build.mmap_build(b"/a.apk!x.so", BUILD_ID), by_offset]
    return {f"package-{i}": seed(recording([mapping, sample(TEXT)]), files) for i, mapping in enumerate(mappings)}


def lists() -> dict[str, bytes]:
    jit = recording([mmap(b"/jit-1.dump"), mmap(b"//anon", 2, 2), sample(2 * PAGE, 3 * PAGE, time=2)])
    module = build.side_record(build.MMAP, pack("<ii3Q8s", -1, 0, PAGE, PAGE, 0, b"/m.ko"), misc=build.KERNEL)
    in_kernel = build.sample(2**64 - 128, KERNEL_START + 1, PAGE + 1, misc=build.KERNEL)
    kernel = [build.mmap_kernel(KERNEL_START, KERNEL_START), module, in_kernel]
    id_of_kernel = build.record(0, bytes(4) + BUILD_ID + bytes(4) + build.padded(b"[kernel.kallsyms]"), build.KERNEL)
    image = elf([*symtab(symbol(0, 9), b"_text"), BUILD_ID_NOTE])
    return {
        "jit": seed(jit, {JITDUMP: build.jitdump([2 * PAGE]), PERF_MAP: b"2fff 9 mapped\n"}),
        "kallsyms": seed(recording(kernel), {KALLSYMS: b"ffffffff80000000 T _text\n1000 t f\t[m]\n"}),
        "vmlinux": seed(recording(kernel, {**build.PERF, 2: id_of_kernel}), {VMLINUX: image, MODULE: image}),
    }


def symfs_seeds() -> dict[str, bytes]:
    return {**binaries(), **packages(), **lists()}
