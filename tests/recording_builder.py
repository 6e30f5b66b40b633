"""Recordings and the binaries that they name, made in code. All are little-endian, for x86-64."""

from struct import pack

from protobuf_builder import field, message

MMAP, COMM, EXIT, FORK, SAMPLE, MMAP2, SWITCH, KSYMBOL, DEFERRED = 1, 3, 4, 7, 9, 10, 14, 17, 22
ATTR, EVENT_TYPE, FINISHED_ROUND, ID_INDEX, AUXTRACE, FEATURE, COMPRESSED, DEBUG = 64, 65, 68, 69, 71, 80, 81, 32778
IP, TID, TIME, READ, CALLCHAIN, PERIOD, REGS_USER, STACK_USER = 1, 2, 4, 16, 32, 256, 1 << 12, 1 << 13
USUAL = IP | TID | TIME | CALLCHAIN | PERIOD
KERNEL, USER, HAS_BUILD_ID = 1, 2, 1 << 14
PAGE = 4096
BUILD_ID = bytes(range(1, 21))

# ---- Records ----


def record(kind: int, body: bytes = b"", misc: int = USER, size: int = 0) -> bytes:
    return pack("<IHH", kind, misc, size or 8 + len(body)) + body


def wide_header(kind: int, size: int) -> bytes:
    """Of one of simpleperf's own records."""
    return pack("<IHH", kind, size >> 16, size & 0xFFFF)


def side_record(kind: int, body: bytes, pid: int = 1, time: int = 1, misc: int = USER) -> bytes:
    return record(kind, body + pack("<iiQ", pid, pid, time), misc)


def padded(name: bytes) -> bytes:
    return name + bytes(8 - len(name) % 8)


def mmap(path: bytes, page: int = 1, pages: int = 1, pid: int = 1, time: int = 1) -> bytes:
    return side_record(MMAP, pack("<ii3Q", pid, pid, page * PAGE, pages * PAGE, 0) + padded(path), pid, time)


def mmap_build(path: bytes, build_id: bytes, time: int = 1) -> bytes:
    body = pack("<ii3QI20sII", 1, 1, PAGE, PAGE, 0, 20, build_id, 5, 2) + padded(path)
    return side_record(MMAP2, body, time=time, misc=USER | HAS_BUILD_ID)


def mmap_kernel(start: int, text: int) -> bytes:
    body = pack("<ii3Q", -1, 0, start, PAGE, text) + padded(b"[kernel.kallsyms]_text")
    return side_record(MMAP, body, -1, misc=KERNEL)


def task(kind: int, pid: int, parent: int, time: int) -> bytes:
    return side_record(kind, pack("<4IQ", pid, parent, pid, parent, time), pid, time)


def sample(*chain: int, pid: int = 1, tid: int = 0, time: int = 1, misc: int = USER, tail: bytes = b"") -> bytes:
    fields = pack(f"<Qii3Q{len(chain)}Q", chain[0] if chain else PAGE, pid, tid or pid, time, 1, len(chain), *chain)
    return record(SAMPLE, fields + tail, misc)


def sample_with_dump(ip: int, stack: bytes = bytes(8), pid: int = 1, time: int = 1) -> bytes:
    dump = pack("<4Q", 2, 0x7000000, ip, len(stack)) + stack + pack("<Q", len(stack))
    return record(SAMPLE, pack("<Qii3Q", ip, pid, pid, time, 1, 0) + dump)


# ---- Features and files ----


def string(text: bytes) -> bytes:
    return pack("<I", len(text) + 1) + text + b"\0"


PERF = {3: string(b"host"), 6: string(b"x86_64")}
SIMPLEPERF = {6: PERF[6], 129: b"simpleperf_version\0001\0"}


def stored_symbols(path: bytes, symbols: list[tuple[int, int, bytes]], kind: int = 2) -> dict[int, bytes]:
    """simpleperf's features for one file, whose symbols are (offset, size, name)."""
    listed = b"".join(pack("<QI", offset, size) + name + b"\0" for offset, size, name in symbols)
    entry = path + pack("<xIQI", kind, 0, len(symbols)) + listed + bytes(8)
    return {**SIMPLEPERF, 128: pack("<I", len(entry)) + entry}


def embedded(images: dict[bytes, bytes]) -> dict[int, bytes]:
    """simpleperf's features for binaries, by path."""
    listed = b"".join(field(1, message(path, len(image))) for path, image in images.items())
    return {**SIMPLEPERF, 130: listed, 131: b"".join(images.values())}


def attr(fields: int = USUAL, kind: int = 1, config: int = 0, read_format: int = 0) -> bytes:
    sample_id_all, sp_and_ip = 1 << 18, 0x180
    return pack("<II5Q32xQII", kind, 96, config, 1, fields, read_format, sample_id_all, sp_and_ip, 65528, 0)


WITH_DUMPS = [attr(USUAL | REGS_USER | STACK_USER)]


def recording(records: list[bytes], features: dict[int, bytes] = PERF, attrs: list[bytes] | None = None) -> bytes:
    table, data = b"".join(each + bytes(16) for each in attrs or [attr()]), b"".join(records)
    index, at = b"", 104 + len(table) + len(data) + 16 * len(features)
    for bit in sorted(features):
        index += pack("<QQ", at, len(features[bit]))
        at += len(features[bit])
    header = pack("<8s8Q", b"PERFILE2", 104, 112, 104, len(table), 104 + len(table), len(data), 0, 0)
    bits = sum(1 << bit for bit in features).to_bytes(32, "little")
    return header + bits + table + data + index + b"".join(features[bit] for bit in sorted(features))


def stream(records: list[bytes], event: bytes = attr(), ids: bytes = b"") -> bytes:
    return b"PERFILE2" + pack("<Q", 16) + record(ATTR, event + ids) + b"".join(records)


def zstd_block(data: bytes, first: bool = False) -> bytes:
    """Stored as it is, in a frame that never ends, as perf's does not. At most 128 KiB."""
    return (b"\x28\xb5\x2f\xfd\0\x58" if first else b"") + (len(data) << 3).to_bytes(3, "little") + data


# ---- Binaries ----

Section = tuple[bytes, int, int, int, bytes]  # The name, type, flags, link and content.
TEXT_OFFSET, TEXT_VADDR = 120, 0x1000
TEXT = PAGE + TEXT_OFFSET  # Where `mmap` puts the code of an `elf`.


def elf(sections: list[Section] | None = None, text_bytes: int = 64, empty_sections: int = 0) -> bytes:
    """Section 1 is .text."""
    listed = [(b".text", 1, 6, 0, b"\x90" * text_bytes), *(sections or [])]
    names = b"\0" + b"".join(section[0] + b"\0" for section in listed)
    listed.append((b"", 3, 0, 0, names))
    body, table = b"", bytes(64)
    for name, kind, flags, link, content in listed:
        place = (TEXT_VADDR if name == b".text" else 0, TEXT_OFFSET + len(body), len(content))
        table += pack("<II4QI20x", names.find(name + b"\0"), kind, flags, *place, link)
        body += content
    table += bytes(64 * empty_sections)
    header = pack("<16sHHI3QI", b"\x7fELF\2\1\1", 3, 62, 1, 0, 64, TEXT_OFFSET + len(body), 0)
    sizes = pack("<6H", 64, 56, 1, 64, len(table) // 64, len(listed))
    segment = pack("<II6Q", 1, 5, TEXT_OFFSET, TEXT_VADDR, TEXT_VADDR, text_bytes, text_bytes, 1)
    return header + sizes + segment + body + table


def symbol(offset: int, size: int = 1, name_at: int = 1) -> bytes:
    return pack("<IBxHQQ", name_at, 0x12, 1, TEXT_VADDR + offset, size)


def symtab(symbols: bytes, name: bytes = b"f", flags: int = 0) -> list[Section]:
    """These have to be an `elf`'s first sections."""
    return [(b".symtab", 2, flags, 3, symbols), (b".strtab", 3, 0, 0, b"\0" + name + b"\0")]


BUILD_ID_NOTE: Section = (b".note.gnu.build-id", 7, 0, 0, pack("<III4s", 4, 20, 3, b"GNU") + BUILD_ID)


def debug_link(name: bytes, checksum: int = 0) -> Section:
    return (b".gnu_debuglink", 1, 0, 0, padded(name) + pack("<I", checksum))


def package(body: bytes, entries: list[tuple[bytes, int, int]]) -> bytes:
    """A zip file, whose entries are (name, offset of the header in `body`, size)."""
    listed = b"".join(pack("<4s16xIIH12xI", b"PK\1\2", size, size, len(name), at) + name for name, at, size in entries)
    return body + listed + pack("<4s8xIIH", b"PK\5\6", len(listed), len(body), 0)


ENTRY_HEADER = b"PK\3\4" + bytes(26)


def jitdump(addresses: list[int]) -> bytes:
    loads = (pack("<IIQ16x3Q8s", 0, 64, 0, address, 16, i, b"jitted") for i, address in enumerate(addresses))
    return pack("<III28x", 0x4A695444, 1, 40) + b"".join(loads)
