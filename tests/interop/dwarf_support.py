"""What the tests of the readers of source lines share: a binary's addresses, and the answers of each tool."""

import json
import random
import re
import struct
from pathlib import Path
from typing import NamedTuple

import harness

SOURCES = Path(__file__).with_name("dwarf_sources")
LOOKUP = harness.BUILD / "tests" / "dwarf_lookup"
SHT_PROGBITS, SHT_SYMTAB, SHT_DYNSYM = 1, 2, 11


class Frame(NamedTuple):
    function: str
    file: str
    line: int
    start_line: int


class Symbol(NamedTuple):
    start: int
    size: int
    name: str


def tool(name: str, *arguments: harness.Argument, cwd: Path | None = None, stdin: bytes | None = None) -> str:
    return harness.run(harness.require(name), *arguments, cwd=cwd, stdin=stdin).stdout.decode()


def functions_of(binary: Path) -> list[Symbol]:
    rows = re.findall(r"(?m)^(\w+) (\w+) [TtW] (.*)", tool("llvm-nm", "-S", "-n", binary))
    return [Symbol(int(start, 16), int(size, 16), name) for start, size, name in rows if int(size, 16)]


def addresses_in(functions: list[Symbol], most_of_each: int | None = None) -> list[int]:
    """Every address of every function; or of each its first, its last and a few between."""
    generator = random.Random(1)
    addresses: set[int] = set()
    for start, size, _ in functions:
        every = range(start, start + size)
        if most_of_each is None or size <= most_of_each:
            addresses.update(every)
        else:
            addresses.update([every[0], every[-1], *generator.sample(every, most_of_each - 2)])
    return sorted(addresses)


def as_input(addresses: list[int]) -> bytes:
    return "".join(f"{address:#x}\n" for address in addresses).encode()


def look_up(reader: str, file: Path, addresses: list[int], *options: harness.Argument) -> list[list[Frame]]:
    """For each address its frames, innermost first, from a reader of tools/bench/dwarf_lookup.c."""
    answers = []
    for line in harness.run(LOOKUP, reader, *options, file, stdin=as_input(addresses)).stdout.decode().splitlines():
        fields = line.split("\t") if line else []
        rows = [fields[at : at + 4] for at in range(0, len(fields), 4)]
        answers.append([Frame(name, path, int(number), int(start)) for name, path, number, start in rows])
    return answers


def without_symbols(elf: bytes) -> bytes:
    """Makes the symbol tables plain sections. llvm-objcopy would garble the section names of older Go binaries."""
    order, is_64 = "<" if elf[5] == 1 else ">", elf[4] == 2
    table, entry_bytes, count = struct.unpack_from(order + ("40xQ10xHH" if is_64 else "32xI10xHH"), elf)
    changed = bytearray(elf)
    for at in range(table + 4, table + count * entry_bytes, entry_bytes):
        if struct.unpack_from(order + "I", elf, at)[0] in (SHT_SYMTAB, SHT_DYNSYM):
            struct.pack_into(order + "I", changed, at, SHT_PROGBITS)
    return bytes(changed)


def llvm_frames(binary: Path, addresses: list[int], scratch: Path) -> list[list[Frame]]:
    """llvm-symbolizer prefers a symbol's name to DWARF's, so it is given a copy without symbols."""
    bare = scratch / "without-symbols"
    bare.write_bytes(without_symbols(binary.read_bytes()))
    command = ["--no-demangle", "--output-style=JSON", f"--obj={bare}"]
    answers = []
    for line in tool("llvm-symbolizer", *command, stdin=as_input(addresses)).splitlines():
        rows = json.loads(line)["Symbol"]
        # LLVM 14 puts the build folder in front of DWARF 5's folder 0, which is that folder, if it is relative.
        paths = [re.sub(r"^([^/].*?/)\1", r"\1", row["FileName"]) for row in rows]
        frames = [
            Frame(row["FunctionName"], path, row["Line"], row["StartLine"])
            for row, path in zip(rows, paths, strict=True)
        ]
        answers.append([] if frames == [Frame("", "", 0, 0)] else frames)
    return answers
