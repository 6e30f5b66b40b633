#!/usr/bin/env python3
"""Checks the includes of the library and the command against the structure in docs/architecture.md.

Includes point down the list of floors, system headers stay in core/os, and no modules include each other in a circle.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the top down. A file may include from its own floor and from those below it.
FLOORS = (
    "core/api/",
    "core/job/",
    "formats/",
    "core/view/",
    "core/aggregate/",
    "core/synthesize/",
    "core/transform/",
    "core/resolve/",
    "core/unwind/",
    "core/symbols/",
    "core/options/",
    "core/model/",
    "core/io/",
    "core/base/",
    "core/os/",
)

# The command converts through the public header, and takes only plumbing from inside the library.
COMMAND = "tools/perfconv/"
COMMAND_MAY_INCLUDE = (COMMAND, "core/io/", "core/base/", "core/os/")

# The folders of formats/ that are no format, but what several of them share.
SHARED_BY_FORMATS = ("formats/json_profile/", "formats/perfdata/", "formats/report_proto/", "formats/text/")

# The registry is the table that core/api declares.
EXCEPTIONS = {("formats/registry.c", "core/api/registry.h")}

MAY_USE_THE_SYSTEM = ("core/os/", "tools/perfconv/posix.c", "tools/perfconv/windows.c")
PORTABLE_HEADER = re.compile(
    r"(assert|ctype|errno|float|inttypes|limits|math|setjmp|stdalign|stdarg|stdatomic|stdbool|stddef|stdint|stdio"
    r"|stdlib|string|time|bzlib|lzma|pcre2|utf8proc|xxhash|zlib|zstd|zstd_errors)\.h"
    r"|(perfconv|isa-l|libiberty|protobuf-c|sanitizer)/.*"
)


def floor_of(path: str) -> int:
    return next(index for index, floor in enumerate(FLOORS) if path.startswith(floor))


def may_include(path: str, header: str) -> bool:
    if path.startswith(COMMAND):
        return header.startswith(COMMAND_MAY_INCLUDE)
    if not header.startswith(FLOORS):
        return False
    if path.startswith("formats/") and header.startswith("formats/") and not header.startswith(SHARED_BY_FORMATS):
        return path.split("/")[1] == header.split("/")[1]  # Formats never meet.
    return floor_of(header) >= floor_of(path) or (path, header) in EXCEPTIONS


def faults(root: Path) -> Iterator[str]:
    uses: dict[str, set[str]] = {}  # A module is a .c file with the header of the same name.
    for file in sorted(file for folder in ("core", "formats", COMMAND) for file in (root / folder).rglob("*.[ch]")):
        path = file.relative_to(root).as_posix()
        for bracket, header in re.findall(r'^#\s*include ([<"])([^>"]+)', file.read_text(), re.MULTILINE):
            if bracket == "<":
                if not PORTABLE_HEADER.fullmatch(header) and not path.startswith(MAY_USE_THE_SYSTEM):
                    yield f"{path}: <{header}> is a system header, which only core/os may include"
                continue
            if (file.parent / header).exists():
                header = (file.parent / header).relative_to(root).as_posix()
            if not (root / header).exists():
                continue  # The build generates it.
            if not may_include(path, header):
                yield f"{path}: may not include {header}"
            if header[:-2] != path[:-2]:
                uses.setdefault(path[:-2], set()).add(header[:-2])
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield "these include each other in a circle: " + " > ".join(reversed(error.args[1]))


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[2]))
    sys.exit("\n".join(found) or 0)
